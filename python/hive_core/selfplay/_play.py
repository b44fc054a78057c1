"""Playing one shard. Each is seeded separately, so it can be played anywhere, or played again."""

from collections.abc import Callable
from dataclasses import asdict
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hive_core import encoding
from hive_core._mcts import MCTSResult
from hive_core._native import Board
from hive_core._values import Color
from hive_core.selfplay._folder import Summary, summary_of
from hive_core.selfplay._settings import Guide, Settings
from hive_core.selfplay._shard import Shard, dumps

_RESULTS = {Color.WHITE: 1, Color.BLACK: -1, None: 0}
_Trail = list[tuple[NDArray[np.int8], MCTSResult]]


class Played(NamedTuple):
    """A shard that is ready to be saved."""

    number: int
    contents: bytes
    summary: Summary


def play_shard(
    number: int,
    settings: Settings,
    guide: Guide,
    threads: int = 1,
    on_games: Callable[[int], object] = lambda count: None,
) -> Played:
    """Play the shard's games in one batch. They don't depend on other shards or on `threads`."""
    seeds = np.random.SeedSequence(settings.seed, spawn_key=(number,))
    seed = int(seeds.generate_state(1, np.uint64)[0])
    search = guide.search(seed=seed, threads=threads, **settings.search)
    start = Board(settings.game, tournament=settings.tournament, repetition=settings.repetition)
    boards = [start.copy() for _ in settings.game_numbers(number)]
    trails: list[_Trail] = [[] for _ in boards]
    running = list(zip(boards, trails, strict=True))
    for ply in range(settings.max_plies):
        temperature = None if ply < settings.temperature_plies else 0.0
        found = search.search([board for board, _ in running], temperature=temperature)
        for (board, trail), result in zip(running, found, strict=True):
            trail.append((encoding.observe(board), result))
            board.push(result.move)
        running = [(board, trail) for board, trail in running if not board.outcome]
        on_games(len(found) - len(running))
        if not running:
            break
    on_games(len(running))
    shard = _assemble(number, settings, boards, trails)
    return Played(number, dumps(shard), summary_of(shard))


def _assemble(number: int, settings: Settings, boards: list[Board], trails: list[_Trail]) -> Shard:
    searches = [result for trail in trails for _, result in trail]
    lengths = [len(trail) for trail in trails]
    results = np.array([_RESULTS[b.outcome.winner if b.outcome else None] for b in boards], np.int8)
    plies = np.concatenate(
        [np.arange(b.ply - n, b.ply) for b, n in zip(boards, lengths, strict=True)]
    )
    return Shard(
        settings=asdict(settings),
        game_numbers=np.array(settings.game_numbers(number), np.int64),
        game_strings=np.array([board.game_string() for board in boards], np.bytes_),
        results=results,
        truncated=np.array([not board.outcome for board in boards]),
        game_offsets=np.cumsum([0, *lengths], dtype=np.int64),
        observations=np.array([observation for trail in trails for observation, _ in trail]),
        actions=np.array([result.action for result in searches], np.int16),
        values=np.array([result.value for result in searches], np.float32),
        outcomes=(results.repeat(lengths) * (1 - plies % 2 * 2)).astype(np.int8),
        legal_offsets=np.cumsum([0, *(len(result.actions) for result in searches)], dtype=np.int64),
        legal_actions=np.concatenate([result.actions for result in searches]),
        policies=np.concatenate([result.policy for result in searches]),
    )
