"""A recorded game: a tree of checked moves, with the tags of its record."""

from collections.abc import Callable, Mapping
from operator import index
from typing import Any, Self, TypeVar

from hive_core._errors import HiveError
from hive_core._frozen import damaged, unpickled
from hive_core._native import Board, Move
from hive_core._tree import Node, Tree, checked_comment, checked_marks
from hive_core.records._old_pickles import branches_of
from hive_core.records._result import Result, result_of

_PICKLE_VERSION = 4

_T = TypeVar("_T")


class Game(Tree):
    """A game from a record, or from `Game.from_board`: a tree of legal moves, which you may edit.

    `root` is its first `Node`. `tags` maps names such as `White` and `Date` to text. `comments` and
    `marks` hold the main line's annotations by ply, and are the same ones that its nodes have.
    `comments[n]` is the comment after ply n, so `comments[0]` comes before the first move.
    `marks[n]` is the mark on ply n, such as `"!?"`. You may change all three dicts.

    `file` and `number` say where `read` found the game. They don't count in a comparison.
    """

    __module__ = "hive_core.records"
    __slots__ = ("_declined", "file", "number", "tags")

    _declined: tuple[Board, list[int]] | None
    tags: dict[str, str]
    comments: dict[int, str]
    marks: dict[int, str]
    file: str | None
    number: int | None

    def __init__(self, *_: object, **__: object) -> None:
        """Not to be called: games come from `read`, `loads` and `Game.from_board`."""
        raise TypeError("make a game with Game.from_board(board)")

    @classmethod
    def _owning(cls, board: Board, tags: dict[str, str]) -> Self:
        """A game that uses these objects without copying them."""
        game = object.__new__(cls)
        game._final = board
        game.tags = tags
        game.comments, game.marks, game._timing, game._shapes = {}, {}, {}, {}
        game._main, game._is_stale = [], False
        game._declined = game.file = game.number = None
        return game

    @classmethod
    def from_board(
        cls,
        board: Board,
        *,
        tags: Mapping[str, str] | None = None,
        comments: Mapping[int, str] | None = None,
        marks: Mapping[int, str] | None = None,
    ) -> Self:
        """The game that was played on `board`, with its rule options. Everything is copied.

        Raises `HiveError` if a mark can't be written.

        >>> from hive_core import Board
        >>> game = Game.from_board(Board("Base+L;;;wL;bG1 -wL"), marks={2: "?!"})
        >>> [node.marks for node in game.root.line()]
        ['', '', '?!']
        """
        if not isinstance(board, Board):
            raise TypeError(f"board must be a hive_core.Board, not {type(board).__name__}")
        board._check_no_null_move()
        game = cls._owning(board.copy(), dict(tags or {}))
        game.comments = dict(comments or {})
        if marks:
            game.marks = _by_ply("mark", marks, 1, len(game.moves), checked_marks)
        return game

    def _with_board(self, board: Board) -> Self:
        """A copy of the game on `board`, which has the same moves, or only the first of them.

        `game._with_board(game._board_at(20))` cuts a game after 20 plies, with its annotations.
        """
        game = self.from_board(board, tags=self.tags)
        plies = len(game.moves)
        if board.start != self._board.start or game.moves != self.moves[:plies]:
            raise HiveError("the board's moves aren't the first moves of this game")
        game.comments, game.marks = _up_to(plies, self.comments), _up_to(plies, self.marks)
        game._timing, game.file, game.number = _up_to(plies, self._times), self.file, self.number
        game._shapes = _up_to(plies, self._shapes)
        game._graft(self._branches(plies))
        return game

    @property
    def root(self) -> Node:
        """The node of the first position. Its `line()` is the main line."""
        return self._root

    @property
    def game_type(self) -> str:
        """`Base` to `Base+MLP`."""
        return self._final.game_type

    @property
    def moves(self) -> list[Move]:
        """The main line, passes included, as a new list."""
        return self._board.history

    @property
    def result(self) -> Result | None:
        """What the `Result` tag says: `"WhiteWins"`, `"BlackWins"`, `"Draw"`, or None if neither.

        Most games end by resignation or on time, so this often differs from `board().outcome`.
        """
        return result_of(self.tags)

    def board(self, ply: int | None = None) -> Board:
        """A new board, at the end of the main line or after its first `ply` plies.

        The game's later moves can be pushed on it. So its `repetition` is off if the players went
        on to decline a draw by repetition.
        """
        board = self._board_at(ply)
        if ply is not None and ply < max(self._declined_draws(), default=0):
            return Board(board.game_string(), tournament=board.tournament, repetition=False)
        return board

    def _board_at(self, ply: int | None) -> Board:
        """As `board`, but always with the game's rule options, to study that position."""
        board = self._board.copy()
        if ply is not None:
            plies = len(board.history)
            if not 0 <= index(ply) <= plies:
                raise HiveError(f"ply must be from 0 to {plies} in this game, not {ply}")
            for _ in range(plies - index(ply)):
                board.pop()
        return board

    def _declined_draws(self) -> list[int]:
        """The plies after which the game was drawn by repetition, but went on."""
        final = self._board
        if self._declined is None or self._declined[0] is not final:
            board, declined = self._start(), []
            moves = final.history
            for ply, move in enumerate(moves, 1):
                board.push(move)
                if board.outcome and (ply < len(moves) or not final.outcome):
                    board.decline_draw()
                    declined.append(ply)
            self._declined = final, declined
        return self._declined[1]

    def _checked_notes(self) -> tuple[dict[int, str], dict[int, str]]:
        """`comments` and `marks`, which users may have filled with anything."""
        plies = len(self.moves)
        comments = _by_ply("comment", self.comments, 0, plies, checked_comment)
        return comments, _by_ply("mark", self.marks, 1, plies, checked_marks)

    def __getstate__(self) -> tuple[object, ...]:
        notes = (
            self.comments,
            self.marks,
            self._times,
            self._shapes,
            [*map(tuple, self._branches())],
        )
        return _PICKLE_VERSION, self._board, self.tags, *notes, self.file, self.number

    def __setstate__(self, state: object) -> None:
        try:
            board, *tables, branches, file, number = _fields_of(state)
            tags, comments, marks, times, shapes = map(dict, tables)
            self._final, self._main, self._is_stale, self._declined = board, [], False, None
            self.tags, self.comments, self.marks, self._timing = tags, comments, marks, times
            self._shapes, self.file, self.number = shapes, file, number
            self._graft(branches)
        except HiveError:
            raise
        except (AttributeError, LookupError, TypeError, ValueError):
            raise damaged("Game") from None

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Game):
            return NotImplemented
        return self._contents() == other._contents()

    def __repr__(self) -> str:
        return f"<Game {self.game_type}, {len(self.moves)} plies, tags={self.tags!r}>"

    def _repr_html_(self) -> str:
        from hive_core import _page  # Here, so that reading records needn't load it.

        return _page.notebook(self.root, self.tags)

    def _repr_svg_(self) -> str:
        """The last position, for notebook viewers that run no scripts."""
        from hive_core import svg

        return svg.board(self._board, arrows=self._shapes.get(len(self.moves), ()))

    def _contents(self) -> tuple[object, ...]:
        tags = self.tags | {"GameType": self.game_type}
        notes = self.comments, self.marks, self._times, self._shapes, self._branches()
        return self._board.start, self.moves, tags, *notes


def _fields_of(state: object) -> list[Any]:
    """The fields of a pickle of any version, as the present version has them."""
    match state:
        case 1, board, tags, comments:
            state = _PICKLE_VERSION, board, tags, comments, {}, {}, {}, [], None, None
        case 2, Board() as board, tags, comments, marks, dict(variations), file, number:
            branches = branches_of(variations, len(board.history))
            state = _PICKLE_VERSION, board, tags, comments, marks, {}, {}, branches, file, number
        case 3, *fields, branches, file, number:
            state = _PICKLE_VERSION, *fields, {}, branches, file, number
    match fields := unpickled("Game", state, _PICKLE_VERSION):
        case Board(), dict(), dict(), dict(), dict(), dict(), list(), _, _:
            return fields
    raise damaged("Game")


def _by_ply(
    what: str, notes: Mapping[int, str], first: int, last: int, check: Callable[[object], str]
) -> dict[int, str]:
    for ply in notes:
        if ply not in range(first, last + 1):
            span = f"from {first} to {last}"
            raise HiveError(f"a {what}'s ply must be {span} in this game, not {ply!r}")
    return {int(ply): check(note) for ply, note in notes.items()}


def _up_to(last: int, notes: Mapping[int, _T]) -> dict[int, _T]:
    return {ply: note for ply, note in notes.items() if ply <= last}
