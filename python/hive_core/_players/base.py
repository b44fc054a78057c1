"""The interface through which matches, the terminal and the board ask for a move."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from hive_core._errors import EngineError, HiveError, printable
from hive_core._native import Board, Move
from hive_core._players.limits import Limit
from hive_core._values import SearchResult


class Choice(NamedTuple):
    """A legal move, with as much of a `SearchResult` as the player gave."""

    move: Move
    pv: Sequence[Move]
    score: float | None = None
    """For the mover, on the player's own scale. It may be infinite."""
    win_in: int | None = None
    depth: int | None = None
    nodes: int | None = None
    time: float | None = None

    @staticmethod
    def of(found: SearchResult) -> "Choice":
        """The choice that a search made."""
        return Choice(*(getattr(found, name) for name in Choice._fields))


class BasePlayer:
    """An `Engine`, a function or a UHP program. One thread uses it, but any may `close` it.

    Only `choose` is needed for a move. A player takes its memory or its process at first use.
    """

    name: str
    scale: float | None = None
    """The score at which the player expects 73% of the points, if that is known."""
    is_local = True
    """Whether it runs in this process, so that what it raises comes from the user's code."""
    waited = 0.0
    """The seconds for which the last `choose` waited for other games. No clock counts them."""

    def prepare(self, board: Board) -> None:
        """Get ready to play games like this one, or raise the reason why it can't."""

    def check_limit(self, board: Board, limit: Limit) -> None:
        """Raise if the player can't keep to this limit. That may take a trial search."""

    def new_game(self, board: Board) -> None:
        """Forget earlier games, and start one from this position."""

    def reseed(self, seed: str) -> None:
        """Take the seed of the next game, if the player's random choices are ours to fix."""

    def observe(self, move: str, board: Board) -> bool:
        """Take note of the move that led to `board`. Returns whether the player calls it a draw."""
        return False

    def choose(self, board: Board, limit: Limit) -> Choice:
        """The player's move. Raises `BadMoveError` if that is illegal or unreadable."""
        raise NotImplementedError

    def analyse(
        self, board: Board, limit: Limit, lines: int, on_lines: Callable[[list[Choice]], object]
    ) -> list[Choice]:
        """Up to `lines` moves, the best first. A player may report them to `on_lines` meanwhile."""
        return [self.choose(board, limit)]

    def release(self) -> None:
        """Free the process or the memory until the player is next used."""

    def close(self) -> None:
        """Stop for good. An engine's search returns at once, and a program's raises."""


class BadMoveError(EngineError):
    """A player chose an illegal or unreadable move."""


def checked_move(board: Board, move: Move | str, player: str) -> str:
    """The move that `player` chose, in the spelling that all engines read, or an `EngineError`."""
    try:
        return board.uhp(move)
    except (HiveError, TypeError) as error:
        raise BadMoveError(printable(f"{player} chose {move!r:.80}: {error!s:.200}")) from None


def bare_choice(board: Board, move: Move | str, player: str) -> Choice:
    """The choice of a player that gave only a move."""
    legal = board.parse_uhp(checked_move(board, move, player))
    return Choice(legal, [legal])
