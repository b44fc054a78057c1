"""A recorded game: a checked board, with what the record says about it."""

from collections.abc import Mapping
from typing import Self

from hive_core._errors import HiveError
from hive_core._frozen import damaged, unpickled
from hive_core._native import Board, Move
from hive_core.records._result import Result, result_of

_PICKLE_VERSION = 1


class Game:
    """A game from a record, or from `Game.from_board`. All its moves are legal.

    `tags` maps names such as `White` and `Date` to text. `comments` maps a number of plies played
    to the text that follows them, so 0 is before the first move. Both may be changed.
    """

    __module__ = "hive_core.records"
    __slots__ = ("_board", "comments", "tags")

    _board: Board
    tags: dict[str, str]
    comments: dict[int, str]

    def __init__(self, *_: object, **__: object) -> None:
        """Not to be called: games come from `read`, `loads` and `Game.from_board`."""
        raise TypeError("make a game with Game.from_board(board)")

    @classmethod
    def _owning(cls, board: Board, tags: dict[str, str], comments: dict[int, str]) -> Self:
        """A game that keeps these very objects."""
        game = object.__new__(cls)
        game._board, game.tags, game.comments = board, tags, comments
        return game

    @classmethod
    def from_board(
        cls,
        board: Board,
        *,
        tags: Mapping[str, str] | None = None,
        comments: Mapping[int, str] | None = None,
    ) -> Self:
        """The game that was played on `board`, with its rule options. Everything is copied."""
        if not isinstance(board, Board):
            raise TypeError(f"board must be a hive_core.Board, not {type(board).__name__}")
        return cls._owning(board.copy(), dict(tags or {}), dict(comments or {}))

    @property
    def game_type(self) -> str:
        """`Base` to `Base+MLP`."""
        return self._board.game_type

    @property
    def moves(self) -> list[Move]:
        """The moves, passes included, as a new list."""
        return self._board.history

    @property
    def result(self) -> Result | None:
        """What the `Result` tag says: `"WhiteWins"`, `"BlackWins"`, `"Draw"`, or None if neither.

        Most games end by resignation or time, so this is apart from `board().outcome`.
        """
        return result_of(self.tags)

    def board(self, ply: int | None = None) -> Board:
        """A new board, at the end of the game or after its first `ply` plies."""
        board = self._board.copy()
        if ply is not None:
            if not 0 <= ply <= board.ply:
                raise HiveError(f"ply must be from 0 to {board.ply} in this game, not {ply}")
            for _ in range(board.ply - ply):
                board.pop()
        return board

    def __getstate__(self) -> tuple[int, Board, dict[str, str], dict[int, str]]:
        return _PICKLE_VERSION, self._board, self.tags, self.comments

    def __setstate__(self, state: object) -> None:
        match unpickled("Game", state, _PICKLE_VERSION):
            case Board() as board, dict(tags), dict(comments):
                self._board, self.tags, self.comments = board, tags, comments
            case _:
                raise damaged("Game")

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Game):
            return NotImplemented
        return self._contents() == other._contents()

    def __repr__(self) -> str:
        return f"<Game {self.game_type}, {self._board.ply} plies, tags={self.tags!r}>"

    def _contents(self) -> tuple[object, ...]:
        return self.moves, self.tags | {"GameType": self.game_type}, self.comments
