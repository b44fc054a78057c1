"""Playing shards. Each game has its own seed, so it can be played anywhere, or played again."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict, dataclass
from itertools import chain, islice
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hive_core._native import OBSERVATION_SHAPE, Board
from hive_core.selfplay._folder import Summary, summary_of
from hive_core.selfplay._settings import Guide, Settings
from hive_core.selfplay._shard import Shard, dumps


@dataclass(frozen=True)
class Job:
    """All that it takes to play a run's shards."""

    settings: Settings
    guide: Guide
    starts: list[Board]
    concurrency: int
    cache_mb: int

    def start(self, game: int) -> Board:
        return self.starts[game % len(self.starts)]

    def seed(self, game: int) -> int:
        seeds = np.random.SeedSequence(self.settings.seed, spawn_key=(game,))
        return int(seeds.generate_state(1, np.uint64)[0])


class Played(NamedTuple):
    """A shard that is ready to be saved."""

    number: int
    contents: bytes
    summary: Summary


class _Game(NamedTuple):
    """A finished game, as the core recorded it."""

    number: int
    text: str
    result: int
    truncated: bool
    observations: NDArray[np.int8]
    actions: NDArray[np.int16]
    values: NDArray[np.float32]
    legal_counts: NDArray[np.int64]
    legal_actions: NDArray[np.int16]
    policies: NDArray[np.float32]


def play_shards(
    numbers: Iterable[int],
    job: Job,
    threads: int = 1,
    on_games: Callable[[int], object] = lambda count: None,
) -> Iterator[Played]:
    """Each shard as its last game ends. A finished game makes way for the next, of any shard."""
    settings = job.settings
    search = job.guide.search(threads=threads, cache_mb=job.cache_mb, **settings.search)
    resign = -math.inf if settings.resign is None else settings.resign
    plan = settings.max_plies, settings.temperature_plies, resign, settings.play_out or 0.0
    waiting = chain.from_iterable(map(settings.game_numbers, numbers))
    shards: defaultdict[int, list[_Game]] = defaultdict(list)
    running = 0
    while (new := list(islice(waiting, job.concurrency - running))) or running:
        search._forest.add_games(list(map(job.start, new)), [(n, job.seed(n)) for n in new], plan)
        search._run()
        finished = [_Game(*fields) for fields in search._forest.finished_games()]
        running += len(new) - len(finished)
        on_games(len(finished))
        for game in finished:
            number = game.number // settings.shard_games
            shards[number].append(game)
            if len(shards[number]) == len(settings.game_numbers(number)):
                shard = _assemble(job, sorted(shards.pop(number)))
                yield Played(number, dumps(shard), summary_of(shard))


def _assemble(job: Job, games: list[_Game]) -> Shard:
    def joined(name: str) -> NDArray[Any]:
        return np.concatenate([getattr(game, name) for game in games])

    lengths = [len(game.actions) for game in games]
    results = np.array([game.result for game in games], np.int8)
    plies = np.concatenate([job.start(g.number).ply + np.arange(len(g.actions)) for g in games])
    return Shard(
        settings=asdict(job.settings),
        game_numbers=np.array([game.number for game in games], np.int64),
        game_strings=np.array([game.text for game in games], np.bytes_),
        results=results,
        truncated=np.array([game.truncated for game in games]),
        game_offsets=np.cumsum([0, *lengths], dtype=np.int64),
        observations=joined("observations").reshape(-1, *OBSERVATION_SHAPE),
        actions=joined("actions"),
        values=joined("values"),
        outcomes=(results.repeat(lengths) * (1 - plies % 2 * 2)).astype(np.int8),
        legal_offsets=np.insert(joined("legal_counts").cumsum(), 0, 0),
        legal_actions=joined("legal_actions"),
        policies=joined("policies"),
    )
