"""An `MCTS` as a player. The games that run at once are searched together, in its batches."""

from __future__ import annotations

import math
import queue
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError
from random import Random
from time import perf_counter
from typing import TYPE_CHECKING, NamedTuple

from hive_core._native import SCORE_SCALE, Board
from hive_core._players.base import BasePlayer, Choice
from hive_core._players.limits import Limit

if TYPE_CHECKING:
    from typing_extensions import TypeIs

    from hive_core._mcts import MCTS, MCTSResult

# A value of 1 or -1 would be an infinite score, which stands for a proof.
_MOST_VALUE = 0.9999


def is_mcts(value: object) -> TypeIs[MCTS]:
    """Whether this is an `MCTS`. It doesn't import the class, since NumPy would slow start-up."""
    module = sys.modules.get("hive_core._mcts")
    return module is not None and isinstance(value, module.MCTS)


class Request(NamedTuple):
    """A game's request for a move. The reply is a choice with its seconds, or an exception."""

    mcts: MCTS
    board: Board
    limit: Limit
    seed: int
    replies: queue.SimpleQueue[tuple[Choice, float] | Exception]


class MCTSPlayer(BasePlayer):
    """One table's seat for an `MCTS` that all tables share. `ask` must lead to `answer`."""

    scale = SCORE_SCALE

    def __init__(self, mcts: MCTS, name: str, ask: Callable[[Request], object]) -> None:
        self.name = name
        self._mcts, self._ask = mcts, ask
        self._random = Random(0)
        self._replies = queue.SimpleQueue[tuple[Choice, float] | Exception]()

    def reseed(self, seed: str) -> None:
        """Fix the seeds of this game's searches."""
        self._random.seed(seed)

    def choose(self, board: Board, limit: Limit) -> Choice:
        """Wait for the batch that this position joins."""
        started, seed = perf_counter(), self._random.getrandbits(64)
        self._ask(Request(self._mcts, board, limit.without_clock(), seed, self._replies))
        reply = self._replies.get()
        self.waited = perf_counter() - started
        if isinstance(reply, Exception):
            raise reply
        choice, seconds = reply
        self.waited -= seconds
        return choice

    def close(self) -> None:
        """End the wait."""
        self._replies.put(CancelledError())


def answer(requests: Sequence[Request]) -> None:
    """Search one player's requests together. Their limits differ only in a clock's share."""
    times = [request.limit.time for request in requests if request.limit.time is not None]
    started = perf_counter()
    results = requests[0].mcts.search(
        [request.board for request in requests],
        simulations=requests[0].limit.nodes,
        time=min(times, default=None),
        seeds=[request.seed for request in requests],
    )
    seconds = perf_counter() - started
    for request, result in zip(requests, results, strict=True):
        request.replies.put((_choice(result), seconds))


def answer_or_fail(requests: Sequence[Request]) -> None:
    """Like `answer`, but an exception goes to the games that cause it, and to no others."""
    try:
        return answer(requests)
    except Exception as error:
        if len(requests) == 1:
            return requests[0].replies.put(error)
    for request in requests:
        answer_or_fail([request])
    return None


def _choice(result: MCTSResult) -> Choice:
    # The expected points are (1 + value) / 2, and a score is their logit times the scale.
    score = round(2 * SCORE_SCALE * math.atanh(max(-_MOST_VALUE, min(result.value, _MOST_VALUE))))
    return Choice(result.move, result.pv, score, result.win_in, nodes=int(result.visits.sum()))
