"""The engine's network in PyTorch, and the way from there to its file."""

import math
import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from hive_core import _native
from hive_core._errors import HiveError
from hive_core._native import Board
from hive_core._system.arguments import whole
from hive_core._system.files import drafting

_LAYOUT: dict[str, Any] = _native.network_layout()
_POSITION_GROUPS = [sizes for _, sizes in _LAYOUT["position_groups"]]
_MOVE_GROUPS = [sizes for _, sizes in _LAYOUT["move_groups"]]
_CEILING = _LAYOUT["max_activation"] / _LAYOUT["activation_scale"]
_PIECES = 32  # The core numbers so many for each position of a batch of choices.

NUM_FEATURES: int = sum(map(math.prod, _POSITION_GROUPS))
"""How many features there are. A position has about 75 of them."""


class Features(NamedTuple):
    """Some positions' features, as `torch.nn.functional.embedding_bag` takes them."""

    indices: Tensor
    """The numbers of all positions' features, end to end."""
    offsets: Tensor
    """Where each position's begin."""


def features(boards: Iterable[Board]) -> Features:
    """What the network sees of each board."""
    return Features(*map(torch.from_numpy, _native.feature_rows(boards)))


class _Factored(nn.Module):
    """A table whose rows share what they have in common, so that rare rows learn from the rest.

    A row is a fixed base, its own weights, and those of coarser rows: one for its group's first
    axis alone, and one for that axis with each other. The engine sees only the sums.
    """

    base: Tensor
    parts: Tensor
    starts: Tensor

    def __init__(self, groups: Sequence[Sequence[int]], width: int, spread: float) -> None:
        super().__init__()
        rows = used = sum(map(math.prod, groups))
        blocks, first_row = [], 0
        for sizes in groups:
            values = np.indices(sizes).reshape(len(sizes), -1)
            columns = [first_row + np.arange(values.shape[1])]
            for axis, size in enumerate(sizes):
                columns.append(used + (values[0] * size + values[axis] if axis else values[0]))
                used += sizes[0] * (size if axis else 1)
            blocks.append(np.stack(columns, axis=1))
            first_row += values.shape[1]
        lengths = np.concatenate([np.full(*block.shape) for block in blocks])
        self.register_buffer("parts", torch.from_numpy(np.concatenate(blocks, axis=None)))
        self.register_buffer("starts", torch.from_numpy(lengths.cumsum() - lengths))
        self.register_buffer("base", torch.zeros(rows, width))
        coarse = torch.empty(used - rows, width).uniform_(-spread, 1.1 * spread)
        self.factors = nn.Parameter(torch.cat([torch.zeros(rows, width), coarse]))

    def forward(self) -> Tensor:
        return self.base + functional.embedding_bag(
            self.parts, self.factors, self.starts, mode="sum"
        )

    @torch.no_grad()
    def rebase(self, rows: Tensor) -> None:
        """Make these the rows, and what weight decay pulls toward."""
        self.base.copy_(rows.reshape(self.base.shape))
        self.factors.zero_()


class Model(nn.Module):
    """The engine's network, with random weights.

    Each feature adds a row of `width` numbers, and a layer of `hidden` units follows. Beside that
    value, it holds the linear model that orders moves.
    """

    __module__ = "hive_core.training"

    def __init__(self, *, width: int = 32, hidden: int = 32) -> None:
        super().__init__()
        width = whole("width", width, 1, _LAYOUT["max_width"])
        hidden = whole("hidden", hidden, 1, _LAYOUT["max_hidden"])
        self._embeddings = _Factored(_POSITION_GROUPS, width, spread=0.02)
        self._priors = _Factored(_POSITION_GROUPS + _MOVE_GROUPS, 1, spread=0)
        self._hidden = nn.Linear(width, hidden)
        self._output = nn.Linear(hidden, 1, bias=False)

    @classmethod
    def load(cls, path: str | os.PathLike[str] | None = None) -> Self:
        """The model of a network file, or of the built-in network."""
        width, hidden, numbers = _native.read_network(path)
        model = cls(width=width, hidden=hidden)
        with torch.no_grad():
            shapes = model._exported()
            parts = torch.split(torch.from_numpy(numbers), [part.numel() for part, _ in shapes])
            embeddings, priors, *layers = (
                (part / scale).reshape(like.shape)
                for part, (like, scale) in zip(parts, shapes, strict=True)
            )
            model._embeddings.rebase(embeddings)
            model._priors.rebase(priors)
            for (parameter, _), values in zip(shapes[2:], layers, strict=True):
                parameter.copy_(values)
        return model

    def forward(self, indices: Tensor, offsets: Tensor) -> Tensor:
        """For each position of some `Features`, the logit of the mover's expected result."""
        sums = functional.embedding_bag(indices, self._embeddings(), offsets, mode="sum")
        hidden = self._hidden(sums.clamp(0, _CEILING)).clamp(0, _CEILING)
        logits: Tensor = self._output(hidden)[:, 0]
        return logits

    def scores(self, boards: Iterable[Board]) -> Tensor:
        """The boards' scores, as `hive_core.evaluate` gives them but for rounding."""
        device = self._output.weight.device
        scores: Tensor = (
            self(*(part.to(device) for part in features(boards))) * _LAYOUT["score_scale"]
        )
        return scores

    def _surprise(
        self, piece_rows: Tensor, row_pieces: Tensor, moves: Tensor, best: Tensor
    ) -> Tensor:
        """The mean cross-entropy of the best moves under a softmax of the priors."""
        weights, (pieces, *rows) = self._priors()[:, 0], moves.view(-1, 4).T
        by_piece = weights.new_zeros(len(best) * _PIECES)
        by_piece = by_piece.index_add(0, row_pieces, weights.index_select(0, piece_rows))
        logits = by_piece.index_select(0, pieces) + sum(
            weights.index_select(0, row) for row in rows
        )
        logits = logits.clamp(-60, 60)
        totals = weights.new_zeros(len(best)).index_add(0, pieces // _PIECES, logits.exp())
        surprise: Tensor = (totals.log() - logits.index_select(0, best)).mean()
        return surprise

    @torch.no_grad()
    def _keep_exportable(self) -> None:
        """Hold the dense weights where the core's 32-bit sums can't overflow."""
        for layer in (self._hidden, self._output):
            most = min(2**15 - 1, 2**31 // _LAYOUT["max_activation"] // layer.in_features - 1)
            layer.weight.clamp_(-most / _LAYOUT["weight_scale"], most / _LAYOUT["weight_scale"])

    def _exported(self) -> list[tuple[Tensor, int]]:
        """The fields of the file in order, each with its scale."""
        return [
            (self._embeddings(), _LAYOUT["activation_scale"]),
            (self._priors(), _LAYOUT["prior_scale"]),
            (self._hidden.weight, _LAYOUT["weight_scale"]),
            (self._hidden.bias, _LAYOUT["activation_scale"]),
            (self._output.weight, _LAYOUT["weight_scale"]),
        ]


@torch.no_grad()
def file_contents(model: Model) -> bytes:
    """The model's network file."""
    numbers = torch.cat([(part * scale).round().flatten() for part, scale in model._exported()])
    if not numbers.isfinite().all():
        raise HiveError("can't export the network: it has a weight that is NaN or infinite")
    if numbers.min() < -(2**15) or numbers.max() >= 2**15:
        raise HiveError("can't export the network: it has a weight too large for 16 bits")
    hidden, width = model._hidden.weight.shape
    return _native.write_network(width, hidden, numbers.to("cpu", torch.int16).numpy())


def export(model: Model, path: str | os.PathLike[str]) -> None:
    """Round the weights to integers, and write the file that `Engine(network=path)` reads."""
    contents = file_contents(model)
    with drafting(Path(path), ".network-*.tmp") as file:
        file.write(contents)


Features.__module__ = "hive_core.training"
