"""Fitting a model to files of labelled games, in memory that doesn't grow with them."""

import math
import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random

import torch
from torch import Tensor
from torch.nn import functional
from tqdm import tqdm

from hive_core._errors import HiveError
from hive_core._frozen import Versioned
from hive_core._native import Samples
from hive_core._system.arguments import real, whole
from hive_core.training._model import Model

_BATCH = 4096
# The moves of a position cost several times what its value does, and their model is smaller.
_CHOICES_IN_A_BATCH = 1024
# So many positions are shuffled together. Each takes about 350 bytes.
_POSITIONS_IN_MEMORY = 400_000
# One game in so many is held out, to measure the fit.
_HOLD_OUT = 40
_POLICY_RATE, _POLICY_DECAY = 0.01, 0.05


@dataclass(frozen=True)
class Losses(Versioned):
    """How a model does on games that it wasn't fitted to."""

    __module__ = "hive_core.training"

    value: float
    """The mean squared error of the expected result, which runs from 0 to 1."""
    order: float
    """The cross-entropy of the search's move under the move order, in nats."""
    positions: int
    """How many positions the model was fitted to."""


def fit(
    model: Model,
    files: Iterable[str | os.PathLike[str]],
    *,
    epochs: int = 4,
    learning_rate: float = 0.003,
    weight_decay: float = 0.4,
    seed: int = 0,
    progress: bool = False,
) -> Losses:
    """Fit the value and the move order to `.games` files, on the device that the model is on.

    Weight decay pulls toward the weights that `Model.load` gave, or else toward zero. A loss that
    isn't finite raises `HiveError`.
    """
    if isinstance(files, str | os.PathLike):
        raise TypeError("files must be a list of paths, not one path")
    paths, epochs = list(map(Path, files)), whole("epochs", epochs, 1)
    rate, decay = real("learning_rate", learning_rate, 0), real("weight_decay", weight_decay, 0)
    random, total = Random(whole("seed", seed, 0, 2**64 - 1)), sum(map(count_positions, paths))
    if not total:
        raise HiveError("there are no games to fit the network to")
    groups = [
        ([model._embeddings.factors], rate, decay),
        (
            [table.factors for table in model._policy_tables()],
            min(_POLICY_RATE, 5 * rate),
            _POLICY_DECAY,
        ),
        ([*model._hidden.parameters(), *model._output.parameters()], rate, 0.0),
    ]
    optimizer = torch.optim.AdamW(
        [{"params": params, "weight_decay": decay} for params, _, decay in groups],
        betas=(0.9, 0.995),
        eps=1e-2 / _BATCH,  # It keeps a row that is seldom seen from taking full steps.
        fused=True,
    )
    seen = 0
    with tqdm(
        total=epochs * total,
        desc="fit",
        unit=" positions",
        unit_scale=True,
        disable=not progress,
        leave=False,
    ) as bar:
        for _ in range(epochs):
            order = random.sample(paths, len(paths))
            for values, choices in _batches(model, order, random, held_out=False):
                seen += len(values[-1])
                share = min(1.0, seen / (epochs * total))
                for group, (_, peak, _) in zip(optimizer.param_groups, groups, strict=True):
                    group["lr"] = peak * min(1.0, 30 * share) * (1 - share)
                loss = functional.binary_cross_entropy_with_logits(model(*values[:2]), values[2])
                if len(choices[-1]):
                    loss = loss + model._surprise(choices)
                if not loss.isfinite():
                    raise HiveError("the loss is NaN or infinite: try a lower learning rate")
                optimizer.zero_grad()
                loss.backward()  # type: ignore[no-untyped-call]
                optimizer.step()
                model._keep_exportable()
                bar.update(len(values[-1]))
    return Losses(*_held_out_losses(model, paths), seen // epochs)


def count_positions(path: Path) -> int:
    """The plies in a file of games, without replaying them."""
    with path.open("rb") as file:
        return sum(line.count(b";") // 3 for line in file)


@torch.no_grad()
def _held_out_losses(model: Model, paths: Sequence[Path]) -> tuple[float, float]:
    errors = surprise = 0.0
    positions = decisions = 0
    for values, choices in _batches(model, paths, Random(0), held_out=True):
        errors += (model(*values[:2]).sigmoid() - values[2]).square().sum().item()
        positions += len(values[2])
        if count := len(choices[-1]):
            surprise += model._surprise(choices).item() * count
            decisions += count
    return errors / (positions or math.nan), surprise / (decisions or math.nan)


def _batches(
    model: Model, paths: Sequence[Path], random: Random, *, held_out: bool
) -> Iterator[tuple[list[Tensor], list[Tensor]]]:
    device, samples = model._output.weight.device, Samples()
    for number, path in enumerate(paths, 1):
        _read(path, samples, held_out)
        if len(samples) < _POSITIONS_IN_MEMORY and number < len(paths):
            continue
        samples.shuffle(random.getrandbits(64))
        for start in range(0, len(samples), _BATCH):
            choices = samples.choices(start, _BATCH if held_out else _CHOICES_IN_A_BATCH)
            yield (
                [torch.from_numpy(part).to(device) for part in samples.values(start, _BATCH)],
                [torch.from_numpy(part).to(device) for part in choices],
            )
        samples = Samples()


def _read(path: Path, samples: Samples, held_out: bool) -> None:
    """Add the games that are held out, or the others."""
    header, *games = path.read_text("utf-8", "replace").splitlines(keepends=True) or [""]
    # A game that is left out becomes an empty line, so that an error names the right one.
    kept = (game if (n % _HOLD_OUT == 1) == held_out else "\n" for n, game in enumerate(games))
    try:
        samples.read(header + "".join(kept))
    except HiveError as error:
        raise HiveError(f"can't read the games in {str(path)!r}: {error}") from None
