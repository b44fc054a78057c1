"""`batches`: the positions of shards, shuffled and under random symmetries, in bounded memory."""

import os
import re
import sys
import zlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from hive_core import _native, encoding
from hive_core._frozen import Versioned
from hive_core._system.arguments import whole
from hive_core.selfplay._shard import Shard, ShardError, SparsePolicies, read_each, shard_files

_PER_POSITION = "observations", "actions", "values", "outcomes", "has_outcome"


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Batch(SparsePolicies, Versioned):
    """Positions to train on, which `len` counts. The arrays are those of a `Shard`."""

    __module__ = "hive_core.selfplay"

    observations: NDArray[np.int8]
    """Each position, as `encoding.observe` gives it."""
    actions: NDArray[np.int16]
    """The action that was played in each position."""
    values: NDArray[np.float32]
    """The search's value of each position, for the side to move."""
    outcomes: NDArray[np.int8]
    """For each position, its game's result for the side to move."""
    has_outcome: NDArray[np.bool_]
    """For each position, whether its game has a result. If not, its outcome of 0 is no draw."""
    legal_offsets: NDArray[np.int64]
    """Position `p` has the legal actions from `legal_offsets[p]` up to `legal_offsets[p + 1]`."""
    legal_actions: NDArray[np.int16]
    """The legal actions of all positions, end to end. A symmetry leaves each in its place."""
    policies: NDArray[np.float32]
    """The search's probability of each legal action."""

    def __len__(self) -> int:
        return len(self.actions)

    def __repr__(self) -> str:
        return f"<Batch of {len(self)} positions>"


def batches(
    path: str | os.PathLike[str],
    size: int,
    *,
    symmetries: bool = True,
    seed: int | None = None,
    window: int | None = None,
    buffer: int = 50_000,
    part: tuple[int, int] | None = None,
    on_error: Callable[[ShardError], object] | None = None,
) -> Iterator[Batch]:
    """Yield each position of the shards under `path` once, shuffled, in batches of `size`.

    Only the last batch may be smaller. With `symmetries`, each position is rotated and mirrored at
    random, with its actions. `window` keeps only that many shards, those written last. Shards are
    read in a random order, and their positions are mixed in a pool of about `buffer`.

    In a worker of PyTorch's `DataLoader`, only that worker's share of the shards is read. To share
    them out yourself, pass `part=(index, count)`. `on_error` is as for `load`.

    >>> from hive_core import selfplay
    >>> summary = selfplay.run("replay", 2, simulations=4, max_plies=5)
    >>> [len(batch) for batch in selfplay.batches("replay", 4)]
    [4, 4, 2]
    """
    size, buffer = whole("size", size, 1), whole("buffer", buffer, 1)
    entropy = None if seed is None else whole("seed", seed, 0, 2**64 - 1)
    chosen_part = None if part is None else _checked_part(part)
    source = Path(path)
    files = shard_files(source)
    if window is not None:
        files = sorted(files, key=_recency)[-whole("window", window, 1) :]

    def epoch() -> Iterator[Batch]:
        # Workers are looked for only now, because the call may have come before the fork.
        index, count = chosen_part or _worker_part()
        random = np.random.default_rng(np.random.SeedSequence(entropy, spawn_key=(index,)))
        own = [file for file in files if _ticket(file.relative_to(source)) % count == index]
        shards = read_each([own[i] for i in random.permutation(len(own))], on_error)
        # A generator of their own leaves the order the same with and without symmetries.
        turns = np.random.default_rng(random.integers(2**63))
        for batch in _shuffled(shards, size, buffer, random):
            yield _transformed(batch, turns) if symmetries else batch

    return epoch()


def _checked_part(part: tuple[int, int]) -> tuple[int, int]:
    if not isinstance(part, tuple | list) or len(part) != 2:
        raise TypeError(f"part must be a pair (index, count), not {part!r}")
    count = whole("part's count", part[1], 1)
    return whole("part's index", part[0], 0, count - 1), count


def _worker_part() -> tuple[int, int]:
    """This process's place among a `DataLoader`'s workers. A worker has imported PyTorch."""
    data = sys.modules.get("torch.utils.data")
    worker = data and data.get_worker_info()
    return (worker.id, worker.num_workers) if worker else (0, 1)


def _ticket(name: Path) -> int:
    """The number that assigns a shard to a worker. A run's shards get consecutive ones.

    It depends on the name alone, because workers that list a growing folder see different files.
    """
    text = os.fsencode(name.as_posix())
    return zlib.crc32(re.sub(rb"\d+", b"", text)) + sum(map(int, re.findall(rb"\d+", text)))


def _recency(file: Path) -> tuple[int, str]:
    """When a shard was written. Ties go by name, with `round-9` before `round-10`."""
    name = re.sub(r"\d+", lambda digits: digits[0].zfill(20), file.as_posix())
    try:
        return file.stat().st_mtime_ns, name
    except FileNotFoundError:  # Another job is deleting old shards.
        return 0, name


def _shuffled(
    shards: Iterable[Shard], size: int, buffer: int, random: np.random.Generator
) -> Iterator[Batch]:
    """Whenever the pool is full, a random half leaves. The rest mixes with the next shards."""
    held: list[Shard | Batch] = []
    count = 0

    def drain(leaving: int) -> Iterator[Batch]:
        pool, order = _joined(held), random.permutation(count)
        held.clear()
        for start in range(0, leaving, size):
            yield _rows(pool, order[start : start + size])
        held.append(_rows(pool, order[leaving:]))

    for shard in shards:
        held.append(shard)
        count += len(shard)
        if count >= max(buffer, 2 * size):
            leaving = (count - buffer // 2) // size * size
            yield from drain(leaving)
            count -= leaving
    if count:
        yield from drain(count)


def _joined(parts: list[Shard | Batch]) -> Batch:
    counts = np.concatenate([[0], *(np.diff(part.legal_offsets) for part in parts)])
    names = *_PER_POSITION, "legal_actions", "policies"
    arrays = {name: np.concatenate([getattr(part, name) for part in parts]) for name in names}
    return Batch(legal_offsets=counts.cumsum(), **arrays)


def _rows(pool: Batch, rows: NDArray[np.int64]) -> Batch:
    (offsets, actions), policies = _native.gather_sparse(
        pool.legal_offsets, pool.legal_actions, pool.policies, rows
    )
    arrays = {name: getattr(pool, name).take(rows, axis=0) for name in _PER_POSITION}
    return Batch(legal_offsets=offsets, legal_actions=actions, policies=policies, **arrays)


def _transformed(batch: Batch, random: np.random.Generator) -> Batch:
    chosen = random.integers(encoding.NUM_SYMMETRIES, size=len(batch))
    return replace(
        batch,
        observations=_native.transform_observation(batch.observations, chosen),
        actions=encoding.transform_action(batch.actions, chosen).astype(np.int16),
        legal_actions=_native.transform_sparse(batch.legal_offsets, batch.legal_actions, chosen),
    )
