"""An `Engine` as a player."""

import threading
from collections.abc import Callable

from hive_core._engine import Engine
from hive_core._native import SCORE_SCALE, Board
from hive_core._players.base import BasePlayer, Choice
from hive_core._players.limits import Limit


class EnginePlayer(BasePlayer):
    """Searches with an engine of its own, which `build` makes, so that no table is shared."""

    def __init__(self, build: Callable[[], Engine], name: str = "hive-core") -> None:
        self.name = name
        self._build = build
        self._engine: Engine | None = None
        self._closed = threading.Event()

    def prepare(self, board: Board) -> None:
        """Build the engine. The scale of a user's own evaluation isn't ours."""
        _, _, evaluation = self._built()._identity()
        self.scale = None if evaluation else SCORE_SCALE

    def check_limit(self, board: Board, limit: Limit) -> None:
        """Only an engine with a level needs no limit."""
        if not limit.given():
            self.choose(board, limit)

    def new_game(self, board: Board) -> None:
        """Clear the table."""
        self._built().clear()

    def choose(self, board: Board, limit: Limit) -> Choice:
        """Search."""
        return Choice.of(self._built().search(board, **limit.given(), stop=self._closed))

    def analyse(
        self, board: Board, limit: Limit, lines: int, on_lines: Callable[[list[Choice]], object]
    ) -> list[Choice]:
        """Search for several lines, and report them after each depth."""
        found = self._built().analyse(
            board,
            lines=lines,
            **limit.without_clock().given(),
            on_info=lambda so_far: on_lines([*map(Choice.of, so_far)]),
            stop=self._closed,
        )
        return [*map(Choice.of, found)]

    def release(self) -> None:
        """Free the table."""
        self._engine = None

    def close(self) -> None:
        """End this search, and any later one, with the best move so far."""
        self._closed.set()

    def _built(self) -> Engine:
        self._engine = self._engine or self._build()
        return self._engine
