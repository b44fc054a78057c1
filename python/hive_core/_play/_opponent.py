"""The engine, at a chosen strength."""

from random import Random
from typing import NamedTuple

from hive_core import Board, Engine, Move, SearchResult

_HINT_NODES = 300_000
_CANDIDATES = 8


class _Level(NamedTuple):
    """A search's limit, and how far below the best score a randomly chosen move may be."""

    depth: int | None = None
    time: float | None = None
    slack: int = 0


LEVELS = {
    1: _Level(depth=1, slack=200),
    2: _Level(depth=2, slack=60),
    3: _Level(depth=4, slack=15),
    4: _Level(time=0.5),
    5: _Level(time=5),
}


class Opponent:
    """Chooses the engine's moves, and gives hints."""

    def __init__(self, level: int, random: Random) -> None:
        self.level = level
        self._random = random
        self._engine = Engine()

    def move(self, board: Board) -> Move:
        """A move at the present level."""
        if board.legal_move_count() == 1:
            return board.legal_moves()[0]
        depth, time, slack = LEVELS[self.level]
        if not slack:
            return self._engine.search(board, depth=depth, time=time).move
        # What a hint or a higher level left in the table would make this level stronger.
        self._engine.clear()
        best, *others = self._engine.analyse(board, lines=_CANDIDATES, depth=depth, time=time)
        if best.win_in is not None:
            return best.move
        close = [line for line in others if line.score >= best.score - slack]
        return self._random.choice([best, *close]).move

    def hint(self, board: Board) -> SearchResult:
        """The best move, at one strength whatever the level."""
        return self._engine.search(board, nodes=_HINT_NODES)
