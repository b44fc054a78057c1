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
_POSITION_GROUPS, _CELL_GROUPS, _MOVE_GROUPS = (
    [sizes for _, sizes in _LAYOUT[f"{kind}_groups"]] for kind in ("position", "cell", "move")
)
_CEILING = _LAYOUT["max_activation"] / _LAYOUT["activation_scale"]
_POLICY_CEILING = _LAYOUT["max_activation"] / _LAYOUT["prior_scale"]
_LANES = _LAYOUT["lanes"]

NUM_FEATURES: int = sum(map(math.prod, _POSITION_GROUPS))
"""How many features there are. A position has about 90 of them."""


class Features(NamedTuple):
    """Some positions' features, as `torch.nn.functional.embedding_bag` takes them."""

    indices: Tensor
    """The numbers of all positions' features, end to end."""
    offsets: Tensor
    """Where each position's begin."""


def features(boards: Iterable[Board]) -> Features:
    """What the network sees of each board.

    >>> from hive_core import Board, training
    >>> len(training.features([Board(), Board("Base")]).offsets)
    2
    """
    return Features(*map(torch.from_numpy, _native.feature_rows(boards)))


class _RowSums(torch.autograd.Function):
    """`embedding_bag`, whose gradient is another. PyTorch's own spends most of its time sorting."""

    @staticmethod
    def forward(context: Any, table: Tensor, indices: Tensor, offsets: Tensor) -> Tensor:
        context.lists = (indices.numpy(), offsets.numpy(), len(table))
        return functional.embedding_bag(indices, table.detach(), offsets, mode="sum")

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None, None]:
        indices, offsets = map(torch.from_numpy, _native.transposed(*context.lists))
        sums = functional.embedding_bag(indices, gradient.contiguous(), offsets, mode="sum")
        return sums, None, None


def _row_sums(table: Tensor, indices: Tensor, offsets: Tensor) -> Tensor:
    # `torch.export` and `torch.compile` can't follow the quick gradient into the core.
    if table.device.type != "cpu" or indices.dtype != torch.int32 or torch.compiler.is_compiling():
        return functional.embedding_bag(indices, table, offsets, mode="sum")
    sums: Tensor = _RowSums.apply(table, indices.contiguous(), offsets.int().contiguous())
    return sums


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
        self.register_buffer("parts", torch.from_numpy(np.concatenate(blocks, axis=None)).int())
        self.register_buffer("starts", torch.from_numpy(lengths.cumsum() - lengths).int())
        self.register_buffer("base", torch.zeros(rows, width))
        coarse = torch.empty(used - rows, width).uniform_(-spread, 1.1 * spread)
        self.factors = nn.Parameter(torch.cat([torch.zeros(rows, width), coarse]))

    def forward(self) -> Tensor:
        return self.base + _row_sums(self.factors, self.parts, self.starts)

    @torch.no_grad()
    def rebase(self, rows: Tensor) -> None:
        """Make these the rows, and what weight decay pulls toward."""
        self.base.copy_(rows.reshape(self.base.shape))
        self.factors.zero_()


class Model(nn.Module):
    """The engine's network, with random weights.

    Each feature adds a row of `width` numbers, and a layer of `hidden` units follows. Beside that
    value, it holds the policy, which orders moves.
    """

    __module__ = "hive_core.training"

    def __init__(self, *, width: int = 32, hidden: int = 32) -> None:
        super().__init__()
        width = whole("width", width, 1, _LAYOUT["max_width"])
        hidden = whole("hidden", hidden, 1, _LAYOUT["max_hidden"])
        self._embeddings = _Factored(_POSITION_GROUPS, width, spread=0.02)
        self._roles = _Factored(_POSITION_GROUPS, 2 * _LANES, spread=0.03)
        self._cells = _Factored(_CELL_GROUPS, _LANES, spread=0.1)
        self._priors = _Factored(_MOVE_GROUPS, 1, spread=0)
        self._hidden = nn.Linear(width, hidden)
        self._output = nn.Linear(hidden, 1, bias=False)

    @classmethod
    def _seeded(cls, width: int, hidden: int, seed: int = 0) -> Self:
        """A new model that leaves the caller's generators as they were."""
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(seed)  # `torch.manual_seed` would seed GPUs too.
            return cls(width=width, hidden=hidden)

    @classmethod
    def load(cls, path: str | os.PathLike[str] | None = None) -> Self:
        """The model of a network file, or of the built-in network."""
        width, hidden, numbers = _native.read_network(path)
        model = cls._seeded(width, hidden)
        with torch.no_grad():
            shapes = model._exported()
            parts = torch.split(torch.from_numpy(numbers), [part.numel() for part, _ in shapes])
            values = (
                (part / scale).reshape(like.shape)
                for part, (like, scale) in zip(parts, shapes, strict=True)
            )
            for table in (model._embeddings, *model._policy_tables()):
                table.rebase(next(values))
            for parameter in (model._hidden.weight, model._hidden.bias, model._output.weight):
                parameter.copy_(next(values))
        return model

    @torch.no_grad()
    def _grown(self, width: int, hidden: int, seed: int = 0) -> Self:
        """A model at least as large. Added units don't affect the scores until they are trained."""
        model = self._seeded(width, hidden, seed)
        old_hidden, old_width = self._hidden.weight.shape
        model._embeddings.base[:, :old_width] = self._embeddings()
        model._embeddings.factors[:, :old_width] = 0
        for new, old in zip(model._policy_tables(), self._policy_tables(), strict=True):
            new.rebase(old())
        model._hidden.weight[:old_hidden] = functional.pad(
            self._hidden.weight, (0, width - old_width)
        )
        model._hidden.bias[:old_hidden] = self._hidden.bias
        model._output.weight.copy_(functional.pad(self._output.weight, (0, hidden - old_hidden)))
        return model

    def _policy_tables(self) -> list[_Factored]:
        return [self._roles, self._cells, self._priors]

    def forward(self, indices: Tensor, offsets: Tensor) -> Tensor:
        """For each position of some `Features`, the logit of the mover's expected result."""
        sums = _row_sums(self._embeddings(), indices, offsets)
        hidden = functional.hardtanh(
            self._hidden(functional.hardtanh(sums, 0, _CEILING)), 0, _CEILING
        )
        logits: Tensor = self._output(hidden)[:, 0]
        return logits

    def scores(self, boards: Iterable[Board]) -> Tensor:
        """The boards' scores, as `hive_core.evaluate` gives them but for rounding."""
        device = self._output.weight.device
        scores: Tensor = (
            self(*(part.to(device) for part in features(boards))) * _LAYOUT["score_scale"]
        )
        return scores

    def _move_logits(self, choices: Sequence[Tensor]) -> Tensor:
        """The priors of the moves of the core's `Choices`, as `src/eval/policy.rs` finds them."""
        most_movers, most_cells = _LAYOUT["choice_grid"]
        moving, touched = torch.split(_row_sums(self._roles(), *choices[:2]), _LANES, dim=1)
        movers = _row_sums(moving.contiguous(), *choices[2:4])
        cells = _row_sums(torch.cat([self._cells(), touched]), *choices[4:6])
        movers = functional.hardtanh(movers, -_POLICY_CEILING, _POLICY_CEILING)
        cells = functional.hardtanh(cells, 0, _POLICY_CEILING)
        grid = torch.bmm(
            movers.view(-1, most_movers, _LANES), cells.view(-1, most_cells, _LANES).mT
        )
        places, *rows = choices[6].view(-1, 4).T.long().contiguous()
        weights = self._priors()[:, 0]
        return sum((weights.gather(0, row) for row in rows), grid.flatten().gather(0, places))

    def _surprise(self, choices: Sequence[Tensor]) -> Tensor:
        """The mean cross-entropy of the best moves under a softmax of the priors."""
        logits, best = self._move_logits(choices), choices[7].long()
        positions = (choices[6][::4] // math.prod(_LAYOUT["choice_grid"])).long()
        odds = (logits - logits.gather(0, best).gather(0, positions)).clamp(max=60).exp()
        return logits.new_zeros(len(best)).scatter_add(0, positions, odds).log().mean()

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
            *((table(), _LAYOUT["prior_scale"]) for table in self._policy_tables()),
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
