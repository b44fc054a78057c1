"""A recorded game: a checked board, with the tags, comments, marks and variations of its record."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from operator import index
from typing import Any, Self, TypeVar

from hive_core._errors import HiveError
from hive_core._frozen import Versioned, damaged, unpickled
from hive_core._native import Board, Move
from hive_core._text.narration import opening
from hive_core.records._result import Result, result_of

MAX_VARIATION_DEPTH = 50
"""How deep variations may be nested. The limit keeps pickling and copying within Python's stack."""
TOO_DEEP = f"variations are nested past the limit of {MAX_VARIATION_DEPTH}"

MARK = r"[!?]++|\$[0-9]++"
_GLYPHS = {"$1": "!", "$2": "?", "$3": "!!", "$4": "??", "$5": "!?", "$6": "?!"}
_PICKLE_VERSION = 2

_T = TypeVar("_T")


@dataclass(init=False)
class Variation(Versioned):
    """A line that is played instead of a move. It has comments, marks and variations as a `Game`.

    The keys of those dicts count plies from the start of the game. So the first move of
    `game.variations[5][0]` is ply 5. `moves` may be given as UHP text, which `Game.from_board`
    turns into `Move`s.
    """

    __module__ = "hive_core.records"

    moves: list[Move]
    comments: dict[int, str] = field(default_factory=dict)
    marks: dict[int, str] = field(default_factory=dict)
    variations: "dict[int, list[Variation]]" = field(default_factory=dict)

    def __init__(
        self,
        moves: Iterable[Move | str],
        comments: Mapping[int, str] | None = None,
        marks: Mapping[int, str] | None = None,
        variations: "Mapping[int, Sequence[Variation]] | None" = None,
    ) -> None:
        if isinstance(moves, str):
            raise TypeError("moves must be a list of moves, not one str")
        self.moves = list[Any](moves)
        self.comments, self.marks = dict(comments or {}), dict(marks or {})
        self.variations = dict[int, Any](variations or {})


class Game:
    """A game from a record, or from `Game.from_board`. All its moves are legal.

    `tags` maps names such as `White` and `Date` to text. The annotations are three dicts, whose
    keys count plies from the game's first position. `comments[n]` is the comment after ply n, so
    `comments[0]` comes before the first move. `marks[n]` is the mark on ply n, such as `"!?"`.
    `variations[n]` lists the lines that could be played instead of ply n. You may change all four.

    `file` and `number` say where `read` found the game. They don't count in a comparison.
    """

    __module__ = "hive_core.records"
    __slots__ = ("_board", "_declined", "comments", "file", "marks", "number", "tags", "variations")

    _board: Board
    _declined: list[int] | None
    tags: dict[str, str]
    comments: dict[int, str]
    marks: dict[int, str]
    variations: dict[int, list[Variation]]
    file: str | None
    number: int | None

    def __init__(self, *_: object, **__: object) -> None:
        """Not to be called: games come from `read`, `loads` and `Game.from_board`."""
        raise TypeError("make a game with Game.from_board(board)")

    @classmethod
    def _owning(cls, board: Board, tags: dict[str, str], line: Variation | None = None) -> Self:
        """A game that uses these objects without copying them. `line` holds its annotations."""
        game = object.__new__(cls)
        game._board = board
        game.tags = tags
        game._declined = game.file = game.number = None
        if line is None:
            game.comments, game.marks, game.variations = {}, {}, {}
        else:
            game.comments, game.marks, game.variations = line.comments, line.marks, line.variations
        return game

    @classmethod
    def from_board(
        cls,
        board: Board,
        *,
        tags: Mapping[str, str] | None = None,
        comments: Mapping[int, str] | None = None,
        marks: Mapping[int, str] | None = None,
        variations: Mapping[int, Sequence[Variation]] | None = None,
    ) -> Self:
        """The game that was played on `board`, with its rule options. Everything is copied.

        Raises `HiveError` if a variation has an illegal move, or a mark can't be written.

        >>> from hive_core import Board
        >>> other = Variation(["bA1 wL-", "wQ -wL"], marks={2: "?!"})
        >>> game = Game.from_board(Board("Base+L;;;wL;bG1 -wL"), variations={2: [other]})
        >>> game.board(1).uhp_line(game.variations[2][0].moves)
        ['bA1 wL-', 'wQ -wL']
        """
        if not isinstance(board, Board):
            raise TypeError(f"board must be a hive_core.Board, not {type(board).__name__}")
        board._check_no_null_move()
        line = None
        if marks or variations:
            line = checked_line(opening(board), Variation(board.history, {}, marks, variations))
        game = cls._owning(board.copy(), dict(tags or {}), line)
        game.comments = dict(comments or {})
        return game

    def _with_board(self, board: Board) -> Self:
        """A copy of the game on `board`, which has the same moves, or only the first of them.

        `game._with_board(game._board_at(20))` cuts a game after 20 plies, with its annotations.
        """
        game = self.from_board(board, tags=self.tags)
        plies = len(game.moves)
        if board.start != self._board.start or game.moves != self.moves[:plies]:
            raise HiveError("the board's moves aren't the first moves of this game")
        marks, variations = _up_to(plies, self.marks), _up_to(plies, self.variations)
        if marks or variations:
            game = self.from_board(board, tags=self.tags, marks=marks, variations=variations)
        game.comments, game.file, game.number = _up_to(plies, self.comments), self.file, self.number
        return game

    @property
    def game_type(self) -> str:
        """`Base` to `Base+MLP`."""
        return self._board.game_type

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
        if self._declined is None:
            final, declined = self._board, []
            board = Board(final.start, tournament=final.tournament, repetition=final.repetition)
            moves = final.history
            for ply, move in enumerate(moves, 1):
                board.push(move)
                if board.outcome and (ply < len(moves) or not final.outcome):
                    board.decline_draw()
                    declined.append(ply)
            self._declined = declined
        return self._declined

    def __getstate__(self) -> tuple[object, ...]:
        annotations = self.comments, self.marks, self.variations
        return _PICKLE_VERSION, self._board, self.tags, *annotations, self.file, self.number

    def __setstate__(self, state: object) -> None:
        match state:
            case 1, board, tags, comments:  # Version 1 had none of the later fields.
                state = _PICKLE_VERSION, board, tags, comments, {}, {}, None, None
        match unpickled("Game", state, _PICKLE_VERSION):
            case Board() as board, dict(tags), dict(comments), dict(marks), dict(lines), *place if (
                len(place) == 2
            ):
                self._board, self.tags, self.comments = board, tags, comments
                self.marks, self.variations, self._declined = marks, lines, None
                self.file, self.number = list[Any](place)
            case _:
                raise damaged("Game")

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Game):
            return NotImplemented
        return self._contents() == other._contents()

    def __repr__(self) -> str:
        return f"<Game {self.game_type}, {len(self.moves)} plies, tags={self.tags!r}>"

    def _repr_html_(self) -> str:
        from hive_core import _browser  # Here, because it imports this package.

        return _browser.notebook(self)

    def _repr_svg_(self) -> str:
        """The last position, for notebook viewers that run no scripts."""
        from hive_core import svg

        return svg.board(self._board)

    def _contents(self) -> tuple[object, ...]:
        tags = self.tags | {"GameType": self.game_type}
        return self._board.start, self.moves, tags, self.comments, self.marks, self.variations


def is_repeated(board: Board) -> bool:
    """Whether the board stands at a draw by repetition."""
    return (outcome := board.outcome) is not None and outcome.reason == "repetition"


def usual_marks(marks: Iterable[str]) -> str:
    """One move's marks in normal form: no duplicates, and `$1` to `$6` written as `!` to `?!`."""
    return " ".join(dict.fromkeys(_GLYPHS.get(mark, mark) for mark in marks))


def checked_line(board: Board, line: Variation, first: int = 1, depth: int = 0) -> Variation:
    """A deep copy of `line`, whose first move is ply `first` and is played on `board`.

    It checks that every move is legal, and that every key is a ply of its own line. The board is
    left as it was.
    """
    if not isinstance(line, Variation):
        raise TypeError(f"a variation must be a records.Variation, not {type(line).__name__}")
    if depth > MAX_VARIATION_DEPTH:
        raise HiveError(TOO_DEEP)
    if depth and not line.moves:
        raise HiveError(f"a variation at ply {first} has no move")
    plies = range(first, first + len(line.moves))
    where = "variation" if depth else "game"
    copy = Variation(
        [],
        _keyed("comment", line.comments, range(first - 1, plies.stop), where),
        _keyed("mark", line.marks, plies, where),
    )
    for text in copy.comments.values():
        if not isinstance(text, str):
            raise TypeError(f"a comment must be a str, not {type(text).__name__}")
    copy.marks = {ply: _checked_marks(text) for ply, text in copy.marks.items()}
    branches = _keyed("variation", line.variations, plies, where)
    for ply, move in zip(plies, line.moves, strict=True):
        others = branches.get(ply, ())
        if isinstance(others, Variation):
            raise TypeError(f"variations[{ply}] must be a list of variations")
        for other in others:
            copy.variations.setdefault(ply, []).append(checked_line(board, other, ply, depth + 1))
        try:
            board.push(move)
        except HiveError as error:
            raise type(error)(f"ply {ply} of a variation: {error}") from None
    copy.moves = [board.pop() for _ in plies][::-1]
    return copy


def _keyed(what: str, notes: Mapping[int, _T], plies: range, where: str) -> dict[int, _T]:
    for ply in notes:
        if ply not in plies:
            span = f"from {plies.start} to {plies.stop - 1}"
            raise HiveError(f"a {what}'s ply must be {span} in this {where}, not {ply!r}")
    return {int(ply): note for ply, note in notes.items()}


def _checked_marks(text: object) -> str:
    if not isinstance(text, str):
        raise TypeError(f"a mark must be a str, not {type(text).__name__}")
    if not text.split() or not all(re.fullmatch(MARK, mark) for mark in text.split()):
        raise HiveError(f"a mark must be such as '!', '?!' or '$14', not {text!r}")
    return usual_marks(text.split())


def _up_to(last: int, notes: Mapping[int, _T]) -> dict[int, _T]:
    return {ply: note for ply, note in notes.items() if ply <= last}
