"""Evaluating positions for a review, on any number of threads.

Each position is searched on one thread, by a cleared engine. So its evaluation depends on neither
the order of the searches nor the number of threads.
"""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from copy import copy
from dataclasses import replace
from math import exp, log, sqrt
from queue import SimpleQueue
from threading import Event
from typing import Self

from hive_core import Board, Color, Engine, SearchResult
from hive_core._native import SCORE_SCALE
from hive_core._players.limits import Limit
from hive_core._system.arguments import whole
from hive_core.review._values import Evaluation, won

_MOST_THREADS = 256
_QUEUED_A_THREAD = 4
_TICK_SECONDS = 0.1


class Searches:
    """Threads with an engine each. Leaving its `with` block stops their searches."""

    def __init__(self, threads: int, network: str | os.PathLike[str] | None) -> None:
        self._threads = whole("threads", threads, 1, _MOST_THREADS)
        engine = Engine(network=network)
        self._idle = SimpleQueue[Engine]()
        for each in engine, *(copy(engine) for _ in range(self._threads - 1)):
            self._idle.put(each)
        self._stop = Event()
        self._pool = ThreadPoolExecutor(self._threads)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stop.set()
        self._pool.shutdown(cancel_futures=True)

    def evaluate(
        self, boards: Iterable[Board], limit: Limit, tick: Callable[[], object]
    ) -> Iterator[Evaluation]:
        """The boards' evaluations, in order. `tick` is called while waiting, and may raise."""
        queued: deque[Future[Evaluation]] = deque()

        def oldest() -> Evaluation:
            tick()
            while wait([queued[0]], _TICK_SECONDS).not_done:
                tick()
            return queued.popleft().result()

        for board in boards:
            queued.append(self._pool.submit(self._evaluation, board.copy(), limit))
            if len(queued) >= self._threads * _QUEUED_A_THREAD:
                yield oldest()
        while queued:
            yield oldest()

    def _evaluation(self, board: Board, limit: Limit) -> Evaluation:
        if board.legal_move_count() != 1:
            return self._searched(board, limit)
        # The engine spends little time on a forced move, so the position after it tells more.
        forced = board.uhp(board.legal_moves()[0])
        board.push(forced)
        return one_ply_before(forced, self._searched(board, limit))

    def _searched(self, board: Board, limit: Limit) -> Evaluation:
        if outcome := board.outcome:
            return won(outcome.winner, (), 0) if outcome.winner else Evaluation(score=0)
        engine, results = self._idle.get(), list[SearchResult]()
        try:
            engine.clear()
            last = engine.search(board, **limit.given(), on_info=results.append, stop=self._stop)
        finally:
            self._idle.put(engine)
        line = tuple(board.uhp_line(last.pv or [last.move]))
        if last.win_in is not None:
            return won(board.turn if last.win_in > 0 else board.turn.other, line, last.depth)
        score = _steady_score([*results, last]) * (1 if board.turn is Color.WHITE else -1)
        return Evaluation(score=score, depth=last.depth, line=line)


def one_ply_before(move: str, view: Evaluation) -> Evaluation:
    """The evaluation of the position before `move`, given `view` of the position after it."""
    if view.winner:
        return won(view.winner, (move, *view.line), view.depth + 1)
    return replace(view, depth=view.depth + 1, line=(move, *view.line))


def _steady_score(results: list[SearchResult]) -> int:
    """The score of a search's mean expected result. Each depth weighs as the root of its nodes.

    A score swings from one depth to the next by as much as a mistake loses. Judging by the last
    one alone would make a verdict depend on where the limit happened to fall.
    """
    by_depth = {found.depth: found for found in results if found.win_in is None}.values()
    odds = [(sqrt(found.nodes + 1), exp(found.score / SCORE_SCALE)) for found in by_depth]
    wins = sum(weight * ratio / (1 + ratio) for weight, ratio in odds)
    losses = sum(weight / (1 + ratio) for weight, ratio in odds)
    return round(SCORE_SCALE * log(wins / losses))
