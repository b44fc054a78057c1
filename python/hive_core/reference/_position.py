"""A position: all that the rules need to know about a game."""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property

from hive_core._native import Move
from hive_core._values import Bug, Color, Hex, Outcome, Piece
from hive_core.reference._hive import ORIGIN, Hive, lift, neighbors, put, tops_around
from hive_core.reference._one_hive import pinned_pieces

QUEENS = {Color.WHITE: Piece.wQ, Color.BLACK: Piece.bQ}
EXPANSIONS = (Bug.MOSQUITO, Bug.LADYBUG, Bug.PILLBUG)
_PLACEMENT, _MOVEMENT, _PASS = 1, 2, 3  # The kinds of packed move.


@dataclass(frozen=True)
class Rules:
    """The game type and the opening rule."""

    expansions: frozenset[Bug]
    tournament: bool

    @cached_property
    def game_type(self) -> str:
        """The UHP name of the game type."""
        letters = "".join(bug for bug in EXPANSIONS if bug in self.expansions)
        return f"Base+{letters}" if letters else "Base"

    @cached_property
    def pieces(self) -> dict[Color, list[Piece]]:
        """Each side's pieces, in order."""
        used = [p for p in Piece if p.bug in self.expansions or p.bug not in EXPANSIONS]
        return {color: [piece for piece in used if piece.color is color] for color in Color}


@dataclass(frozen=True, eq=False)
class Position:
    """One moment of a game. `last_moved` was moved or thrown, not placed, on the ply before."""

    rules: Rules
    hive: Hive
    ply: int = 0
    last_moved: Piece | None = None

    def after(self, move: Move) -> "Position":
        """The position that a legal move leads to."""
        piece, to = move.piece, move.to
        hive, moved = self.hive, None
        if piece is not None and to is not None:
            if piece in self.locations:
                hive, moved = lift(hive, self.locations[piece]), piece
            hive = put(hive, piece, to)
        return Position(self.rules, hive, self.ply + 1, moved)

    def after_null(self) -> "Position":
        """The position when the side to move gives the turn away."""
        return Position(self.rules, self.hive, self.ply + 1)

    @cached_property
    def turn(self) -> Color:
        """The side to move."""
        return Color.BLACK if self.ply % 2 else Color.WHITE

    @cached_property
    def locations(self) -> dict[Piece, Hex]:
        """The cell of each piece on the board."""
        return {piece: cell for cell, stack in self.hive.items() for piece in stack}

    @cached_property
    def pinned(self) -> set[Piece]:
        """The pieces that can't be lifted without splitting the hive."""
        return pinned_pieces(self.hive)

    @cached_property
    def queen_is_placed(self) -> bool:
        """Whether the side to move has placed its Queen."""
        return QUEENS[self.turn] in self.locations

    @cached_property
    def friendly_cells(self) -> set[Hex]:
        """The empty cells that touch the colour to move and not the other."""
        own: set[Hex] = set()
        enemy: set[Hex] = set()
        for cell, stack in self.hive.items():
            (own if stack[-1].color is self.turn else enemy).update(neighbors(cell))
        return own - enemy - self.hive.keys()

    @cached_property
    def grounded_pillbugs_and_mosquitoes(self) -> list[Piece]:
        """The mover's Pillbug and Mosquito, if they are uncovered and on the ground."""
        pair = (Piece.wP, Piece.wM) if self.turn is Color.WHITE else (Piece.bP, Piece.bM)
        return [piece for piece in pair if self.is_alone(piece)]

    def is_alone(self, piece: Piece) -> bool:
        """Whether the piece is on the board, with nothing above or below it."""
        return piece in self.locations and len(self.hive[self.locations[piece]]) == 1

    def hand(self, color: Color) -> list[Piece]:
        """The side's pieces that aren't placed yet."""
        return [piece for piece in self.rules.pieces[color] if piece not in self.locations]

    def queen_neighbors(self, color: Color) -> int:
        """How many cells beside the side's Queen are occupied."""
        cell = self.locations.get(QUEENS[color])
        return 0 if cell is None else len(tops_around(self.hive, cell))

    @cached_property
    def outcome(self) -> Outcome | None:
        """A surrounded Queen loses; both at once is a draw."""
        losers = [color for color in QUEENS if self.queen_neighbors(color) == 6]
        if len(losers) == 2:
            return Outcome(None, "both_surrounded")
        return Outcome(losers[0].other, "surrounded") if losers else None

    @cached_property
    def stunned(self) -> Piece | None:
        """The piece that last moved, where that can matter to the side to move."""
        piece = self.last_moved
        if piece is None or piece.color is self.turn:
            return piece
        around = neighbors(self.locations[piece])
        near = any(self.locations[own] in around for own in self.grounded_pillbugs_and_mosquitoes)
        return piece if near else None

    @cached_property
    def arrangement(self) -> Hashable:
        """The side to move and the stacks, without drift or the numbers of like pieces."""
        q0, r0 = min(self.hive, default=ORIGIN)
        pieces = frozenset(
            (q - q0, r - r0, level, piece[:2])
            for (q, r), stack in self.hive.items()
            for level, piece in enumerate(stack)
        )
        return self.turn, pieces


def pack(position: Position, move: Move) -> int:
    """A move as a number that means the same in all positions with the same arrangement.

    It holds the kind of move, the bug, the start and the destination, in 2, 3, 12 and 12 bits.
    """
    if move.piece is None or move.to is None:
        return _PASS << 27
    start = position.locations.get(move.piece)
    kind, source = (_PLACEMENT, 0) if start is None else (_MOVEMENT, _cell_code(position, start))
    bug = list(Bug).index(move.piece.bug)
    return kind << 27 | bug << 24 | source << 12 | _cell_code(position, move.to)


def anchor_of(position: Position) -> Hex:
    """Cells are counted from the white Queen, or without her from the first in reading order."""
    first = min(position.hive, key=lambda cell: (cell.r, cell.q), default=ORIGIN)
    return position.locations.get(Piece.wQ, first)


def _cell_code(position: Position, cell: Hex) -> int:
    anchor = anchor_of(position)
    return (cell.r - anchor.r + 32) * 64 + cell.q - anchor.q + 32
