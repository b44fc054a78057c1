"""Ways to rate moves, each of which leads to positions that uniform play hardly ever reaches."""

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

from hive_core import Board, Hex, Move, Piece
from hive_core._sampling.shapes import (
    NARROW,
    arcs_around,
    distance,
    hole_count,
    neighbors,
    shore,
    span,
)

_ORIGIN = Hex(0, 0)
_CLIMBERS = [piece for piece in Piece if piece[1] in "BM"]
# The offsets from a stack at which a second stack forms a gate with it.
_ACROSS = ((1, 1), (-1, 2), (-2, 1), (-1, -1), (1, -2), (2, -1))


class View:
    """What a style sees when it rates the moves of one position."""

    def __init__(self, board: Board, heading: Hex) -> None:
        self.board = board
        self.heading = heading
        """A direction that is fixed for the game."""
        self.stacks = board.stacks()
        self.cells = set(self.stacks)

    def height(self, cell: Hex) -> int:
        return len(self.stacks.get(cell, ()))

    def touching(self, cell: Hex) -> int:
        return len(self.cells.intersection(neighbors(cell)))

    def after(self, piece: Piece, to: Hex) -> Board:
        """The board one legal move on."""
        board = self.board.copy()
        board.push(Move(piece, to))
        return board

    def shape_after(self, piece: Piece, to: Hex) -> tuple[set[Hex], int]:
        """The occupied cells one legal move on, and how many holes they enclose."""
        start, cells, holes = self.board.location(piece), self.cells.copy(), self.holes
        if start is not None and self.height(start) == 1:
            cells.remove(start)
            holes -= arcs_around(cells, start) - 1
        if cells and to not in cells:
            holes += arcs_around(cells, to) - 1
        cells.add(to)
        return cells, holes

    def progress(self, cell: Hex) -> float:
        """How far the cell lies along the heading."""
        q, r = self.heading
        return cell.q * q + cell.r * r + (cell.q * r + cell.r * q) / 2

    @cached_property
    def rear_to_front(self) -> list[Hex]:
        return sorted(self.cells, key=self.progress)

    @cached_property
    def holes(self) -> int:
        return hole_count(self.cells)

    @cached_property
    def pockets(self) -> list[Hex]:
        """The empty cells that are one-cell holes, or that one more piece can make so."""
        return [cell for cell, touches in shore(self.cells).items() if touches >= 5]

    @cached_property
    def is_wide(self) -> bool:
        return span(self.cells) > NARROW

    @cached_property
    def high(self) -> set[Hex]:
        """The cells of the stacks."""
        return {cell for cell, stack in self.stacks.items() if len(stack) > 1}


def _uniform(view: View, piece: Piece, to: Hex) -> float:
    return 0


def _towers(view: View, piece: Piece, to: Hex) -> float:
    """Beetles and Mosquitoes make for the first piece, while the others keep out of their way."""
    board = view.after(piece, to)
    tower, pinned = board.stack_at(_ORIGIN), board.pinned()
    rating = 3 * len(tower) - 0.3 * distance(to, _ORIGIN) - 2 * (board.ply > 1 and not tower)
    for climber in _CLIMBERS:
        cell = board.location(climber)
        rating -= 6 if cell is None else distance(cell, _ORIGIN) + 2 * (climber in pinned)
    # A Mosquito climbs only beside a Beetle, so the last to go up must be a Beetle.
    waiting = {climber[1] for climber in _CLIMBERS if climber not in tower}
    return rating - 9 * (waiting == {"M"}) - 9 * bool(tower and tower[0] in _CLIMBERS)


def _gates(view: View, piece: Piece, to: Hex) -> float:
    start = view.board.location(piece)
    if start is None:
        return 3 * (piece[1] in "BMLP") - 0.5 * distance(to, _ORIGIN)
    gain = _gate_value(view, to, view.height(to) + 1) - _gate_value(view, start, view.height(start))
    is_between = len(view.high.intersection(neighbors(to)) - {start}) > 1
    return gain + 2 * (is_between and piece[1] in "BMLP")


def _gate_value(view: View, cell: Hex, height: int) -> float:
    crowding = -0.3 * distance(cell, _ORIGIN)
    if height < 2:
        return crowding
    has_partner = any((q - cell.q, r - cell.r) in _ACROSS for q, r in view.high)
    return crowding + 1.5 + 1.5 * has_partner


def _rings(view: View, piece: Piece, to: Hex) -> float:
    is_placement = view.board.location(piece) is None
    return 3 * arcs_around(view.cells, to) - view.touching(to) + 0.7 * is_placement


def _holes(view: View, piece: Piece, to: Hex) -> float:
    """Many holes, the larger the better, with every piece out to build their walls."""
    start, (cells, holes) = view.board.location(piece), view.shape_after(piece, to)
    candidates = {*view.pockets, start or to} - cells
    enclosed = 2 * holes - sum(cells.issuperset(neighbors(cell)) for cell in candidates)
    touching = len(cells.intersection(neighbors(to)))
    return 4 * enclosed + 1.5 * (start is None) - 0.3 * touching - 0.3 * distance(to, _ORIGIN)


def _lasso(view: View, piece: Piece, to: Hex) -> float:
    """Build a ring, then alternately stretch its tails and pull them in again."""
    cells, holes = view.shape_after(piece, to)
    if not holes:
        return _rings(view, piece, to) - 20
    is_placement = view.board.location(piece) is None
    staying = [cell for cell in view.rear_to_front if cell in cells]
    rear, _, front = sorted(map(view.progress, (staying[0], staying[-1], to)))
    pull = -1 if view.board.ply > 45 and view.is_wide else 2
    return 20 + pull * (front - rear - 8) + is_placement + view.height(to)


def _throws(view: View, piece: Piece, to: Hex) -> float:
    if piece.color is not view.board.turn:
        return 2.5
    if view.board.location(piece) is None and piece[1] in "PMQ":
        return 3
    tops = [view.stacks[near][-1] for near in neighbors(to) if near in view.stacks]
    return sum(top[1] in "PM" and top is not piece for top in tops)


def _passes(view: View, piece: Piece, to: Hex) -> float:
    """White takes away Black's moves, and Black helps by keeping its pieces in hand."""
    board = view.board
    if board.ply % 2:
        return -2 * (board.location(piece) is None) - (piece[1] in "AM")
    return -view.after(piece, to).legal_move_count()


def _mobility(view: View, piece: Piece, to: Hex) -> float:
    """Both sides give White as many moves as they can, and Black adds its pieces to the coast."""
    board = view.after(piece, to)
    if board.outcome:
        return -99
    if board.ply % 2 and board.location(Piece.bQ) is not None:
        board.push_null()
    is_placement = view.board.location(piece) is None
    is_runner = piece[0] == "w" and piece[1] in "AM"
    if is_runner and board.ply < 6:
        return -99  # The first pieces end up pinned.
    is_wanted = is_placement and (piece[0] == "b" or is_runner or piece is Piece.wQ)
    return board.legal_move_count() + 30 * is_wanted - 3 * view.touching(to)


def _line(view: View, piece: Piece, to: Hex) -> float:
    """White extends a straight line at one end and Black at the other, with every piece."""
    if view.board.location(piece) is not None:
        return 0
    return 2 + 2 * (to.q * view.heading.r == to.r * view.heading.q)


def _sprawl(view: View, piece: Piece, to: Hex) -> float:
    """Thin, bent hives, which are wide along every axis."""
    if view.board.location(piece) is not None:
        return 0
    return 8 - 2 * view.touching(to)


def _walk(view: View, piece: Piece, to: Hex) -> float:
    """The hindmost pieces go to the front, so that the hive leaves its origin behind."""
    start = view.board.location(piece)
    if start is None:
        return 99 if view.board.ply < 6 and piece[1] in "QA" else -99
    rear = view.progress(view.rear_to_front[0])
    gain = view.progress(to) - view.progress(start)
    pins = len(view.after(piece, to).pinned())
    return 3 * min(gain, 1) - 2 * (view.progress(start) - rear) - 0.5 * pins


def _siege(view: View, piece: Piece, to: Hex) -> float:
    """Both sides crowd both Queens, for wins, self-inflicted losses and double surrounds."""
    start = view.board.location(piece)
    queens = [cell for queen in (Piece.wQ, Piece.bQ) if (cell := view.board.location(queen))]
    if piece[1] == "Q":
        return 5 * any(distance(to, cell) == 1 for cell in queens if cell != start) - 2
    filled = sum(distance(to, cell) == 1 and to not in view.stacks for cell in queens)
    return 2 * (filled - sum(distance(start, cell) == 1 for cell in queens if start))


def _double_siege(view: View, piece: Piece, to: Hex) -> float:
    """The Queens stand side by side, and a cell that they share is filled last."""
    board = view.after(piece, to)
    if board.outcome:
        return 99 if board.outcome.reason == "both_surrounded" else -99
    white, black = board.location(Piece.wQ), board.location(Piece.bQ)
    if white is None or black is None or distance(white, black) > 1:
        return -9 - (distance(white, black) if white and black else 4)
    shared = set(neighbors(white)) & set(neighbors(black))
    crowding = board.queen_neighbors("white") + board.queen_neighbors("black")
    is_placement = view.board.location(piece) is None
    return 2 * crowding + is_placement - 6 * all(map(board.stack_at, shared))


def _shuffle(view: View, piece: Piece, to: Hex) -> float:
    """After a short opening, each side takes its last move back."""
    is_placement = view.board.location(piece) is None
    earlier = view.board.copy()
    for _ in range(min(len(earlier.history), 2)):
        earlier.pop()
    is_return = not is_placement and earlier.location(piece) == to
    return 3 * is_return + 2 * (is_placement == (view.board.ply < 12))


class Style(NamedTuple):
    """A way to play: sample `choices` moves, and play the best rated, for up to `plies` plies."""

    rate: Callable[[View, Piece, Hex], float]
    choices: int
    plies: int
    needs: str = ""
    """The expansions without which the style has little to find."""
    repeats: bool = False
    """Whether it may bring about a third occurrence, when it has another choice."""


STYLES = {
    "uniform": Style(_uniform, 1, 120, repeats=True),
    "towers": Style(_towers, 40, 70, needs="M"),
    "gates": Style(_gates, 30, 120),
    "rings": Style(_rings, 12, 80),
    "holes": Style(_holes, 40, 70, needs="ML"),
    "lasso": Style(_lasso, 40, 90, needs="ML"),
    "throws": Style(_throws, 12, 100, needs="P"),
    "passes": Style(_passes, 60, 50),
    "mobility": Style(_mobility, 150, 60, needs="MLP"),
    "line": Style(_line, 400, 40, needs="MLP"),
    "sprawl": Style(_sprawl, 12, 50),
    "walk": Style(_walk, 100, 280),
    "siege": Style(_siege, 16, 80),
    "double siege": Style(_double_siege, 40, 80),
    "shuffle": Style(_shuffle, 200, 40, repeats=True),
}
