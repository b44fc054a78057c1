"""The value types of boards and searches. `Move` is native, so that `push` can read it quickly."""

from enum import StrEnum
from functools import lru_cache
from typing import TYPE_CHECKING, Literal, NamedTuple

from hive_core._frozen import Frozen

if TYPE_CHECKING:
    from hive_core._native import Move

# A score of this much multiplies the odds of the expected result by e.
SCORE_SCALE = 200


class Color(StrEnum):
    """A side. White starts."""

    __module__ = "hive_core"

    WHITE = "white"
    BLACK = "black"

    @property
    def other(self) -> "Color":
        """The opponent."""
        return Color.BLACK if self is Color.WHITE else Color.WHITE


class Bug(StrEnum):
    """A kind of piece. The value is its letter in UHP text."""

    __module__ = "hive_core"

    QUEEN = "Q"
    SPIDER = "S"
    BEETLE = "B"
    GRASSHOPPER = "G"
    ANT = "A"
    MOSQUITO = "M"
    LADYBUG = "L"
    PILLBUG = "P"


class Piece(StrEnum):
    """One of the 28 pieces. Its name and its value are both its UHP name.

    >>> Piece.bA2 == "bA2", Piece.bA2.color.name, Piece.bA2.bug.name
    (True, 'BLACK', 'ANT')
    """

    __module__ = "hive_core"

    wQ = "wQ"
    wS1 = "wS1"
    wS2 = "wS2"
    wB1 = "wB1"
    wB2 = "wB2"
    wG1 = "wG1"
    wG2 = "wG2"
    wG3 = "wG3"
    wA1 = "wA1"
    wA2 = "wA2"
    wA3 = "wA3"
    wM = "wM"
    wL = "wL"
    wP = "wP"
    bQ = "bQ"
    bS1 = "bS1"
    bS2 = "bS2"
    bB1 = "bB1"
    bB2 = "bB2"
    bG1 = "bG1"
    bG2 = "bG2"
    bG3 = "bG3"
    bA1 = "bA1"
    bA2 = "bA2"
    bA3 = "bA3"
    bM = "bM"
    bL = "bL"
    bP = "bP"

    @property
    def color(self) -> Color:
        """The side that owns the piece."""
        return _COLORS[self]

    @property
    def bug(self) -> Bug:
        """The kind of piece."""
        return _BUGS[self]


_COLORS = {piece: Color.WHITE if piece[0] == "w" else Color.BLACK for piece in Piece}
_BUGS = {piece: Bug(piece[1]) for piece in Piece}


class Hex(NamedTuple):
    """A cell in axial coordinates.

    The first piece is placed on (0, 0). East is (1, 0), and south-east is (0, 1).

    >>> Hex(0, 0).neighbors()[:2]
    (Hex(q=1, r=0), Hex(q=0, r=1))
    """

    q: int
    r: int

    def neighbors(self) -> tuple["Hex", ...]:
        """The six cells around this one, clockwise from east."""
        return _neighbors(self)


@lru_cache(maxsize=4096)  # Making six cells takes longer than listing a position's moves.
def _neighbors(cell: Hex) -> tuple[Hex, ...]:
    q, r = cell
    return (
        Hex(q + 1, r),
        Hex(q, r + 1),
        Hex(q - 1, r + 1),
        Hex(q - 1, r),
        Hex(q, r - 1),
        Hex(q + 1, r - 1),
    )


class Outcome(NamedTuple):
    """How a game ended. `winner` is None in a draw."""

    winner: Color | None
    reason: Literal["surrounded", "both_surrounded", "repetition"]


class SearchResult(Frozen):
    """What a search found. Results that differ only in `time` are equal."""

    __module__ = "hive_core"

    move: "Move"
    """The best move."""
    score: int
    """For the side to move. Its expected result is about `1 / (1 + exp(-score / 200))`."""
    win_in: int | None
    """The plies to a proven win, negative for a proven loss, or None if nothing is proven."""
    depth: int
    """The depth, in plies, at which the move got its score."""
    nodes: int
    """The number of positions visited."""
    pv: "list[Move]"
    """The principal variation: the expected line of play, which begins with `move`."""
    time: float
    """The seconds spent."""
    stopped: bool = False
    """Whether `Engine.stop()` or the event `stop` cut the search short."""

    def _compared(self) -> tuple[object, ...]:
        return self.move, self.score, self.win_in, self.depth, self.nodes, self.stopped, *self.pv


class PlayoutResult(Frozen):
    """How the random games of `playouts` ended, and how many plies they took in all."""

    __module__ = "hive_core"

    white_wins: int
    black_wins: int
    draws: int
    unfinished: int
    plies: int


# Pickles name a class by its module, so they must hold the public one.
Hex.__module__ = Outcome.__module__ = "hive_core"
