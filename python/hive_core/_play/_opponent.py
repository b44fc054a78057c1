"""The engine, at a chosen strength."""

from random import Random

from hive_core import Board, Engine, Move, SearchResult

_HINT_NODES = 300_000


class Opponent:
    """Chooses the engine's moves, and gives hints."""

    def __init__(self, level: float, random: Random) -> None:
        self._seed = random.getrandbits(64)
        self.level = level

    @property
    def level(self) -> float:
        """From 1 to 5. Setting it to anything else raises `HiveError`."""
        return self._level

    @level.setter
    def level(self, level: float) -> None:
        self._engine = Engine(level=level, seed=self._seed)
        self._level = level

    def move(self, board: Board) -> Move:
        """A move at the present level."""
        if board.legal_move_count() == 1:
            return board.legal_moves()[0]
        return self._engine.search(board).move

    def hint(self, board: Board) -> SearchResult:
        """The best move, at one strength whatever the level."""
        return Engine().search(board, nodes=_HINT_NODES)
