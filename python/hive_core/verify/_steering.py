"""Random games, steered toward the positions that uniform play hardly ever reaches."""

from collections.abc import Callable, Iterator
from itertools import cycle
from random import Random
from typing import NamedTuple

from hive_core import Board, Hex, Move, Piece
from hive_core.verify._shapes import arcs_around, distance, holes, span

GAME_TYPES = ("Base", "Base+M", "Base+L", "Base+P", "Base+ML", "Base+MP", "Base+LP", "Base+MLP")

_ORIGIN = Hex(0, 0)
# The cells that lie across a step from a cell: stacks there and here make a gate.
_ACROSS = ((1, 1), (-1, 2), (-2, 1), (-1, -1), (1, -2), (2, -1))


class View(NamedTuple):
    """What a style sees when it rates a move."""

    board: Board
    stacks: dict[Hex, tuple[Piece, ...]]
    heading: Hex
    """A direction that is fixed for the game."""

    def height(self, cell: tuple[int, int]) -> int:
        return len(self.stacks.get(Hex(*cell), ()))

    def progress(self, cell: Hex) -> float:
        """How far the cell lies along the heading."""
        q, r = self.heading
        return cell.q * q + cell.r * r + (cell.q * r + cell.r * q) / 2


def _uniform(view: View, piece: Piece, to: Hex) -> float:
    return 0


def _towers(view: View, piece: Piece, to: Hex) -> float:
    start = view.board.location(piece)
    if piece[1] not in "BM":
        return 0
    if start is None:
        return 3
    tower = max(view.stacks, key=lambda cell: (len(view.stacks[cell]), -distance(cell, _ORIGIN)))
    climb = view.height(to) - (view.height(start) - 1)
    return 2 * (distance(start, tower) - distance(to, tower)) + 0.5 * climb


def _gates(view: View, piece: Piece, to: Hex) -> float:
    start = view.board.location(piece)
    if start is None:
        return 3 * (piece[1] in "BMLP") - 0.5 * distance(to, _ORIGIN)
    return _gate_value(view, to, view.height(to) + 1) - _gate_value(view, start, view.height(start))


def _gate_value(view: View, cell: Hex, height: int) -> float:
    crowding = -0.3 * distance(cell, _ORIGIN)
    if height < 2:
        return crowding
    partners = sum(view.height((cell.q + q, cell.r + r)) > 1 for q, r in _ACROSS)
    return crowding + 1.5 + 1.5 * min(partners, 1)


def _rings(view: View, piece: Piece, to: Hex) -> float:
    touching = sum(near in view.stacks for near in to.neighbors())
    is_placement = view.board.location(piece) is None
    return 3 * arcs_around(view.stacks, to) - touching + 0.7 * is_placement


def _holes(view: View, piece: Piece, to: Hex) -> float:
    """Many holes, the larger the better, with every piece out to build their walls."""
    start = view.board.location(piece)
    cells = {*view.stacks, to}
    if start is not None and view.height(start) == 1:
        cells.remove(start)
    enclosed = sum(min(len(hole), 2) for hole in holes(cells))
    touching = sum(near in cells for near in to.neighbors())
    return 4 * enclosed + 1.5 * (start is None) - 0.3 * touching - 0.3 * distance(to, _ORIGIN)


def _lasso(view: View, piece: Piece, to: Hex) -> float:
    """A long line, and then rings and stacks at its ends."""
    if view.board.ply < 22:
        return _line(view, piece, to) + (piece[1] not in "ABM")
    start = view.board.location(piece)
    reach = span([to, *(cell for cell in view.stacks if cell != start)])
    return _rings(view, piece, to) + 4 * view.height(to) + 3 * min(reach, 15)


def _throws(view: View, piece: Piece, to: Hex) -> float:
    if piece.color is not view.board.turn:
        return 2.5
    if view.board.location(piece) is None and piece[1] in "PMQ":
        return 3
    tops = [view.stacks[near][-1] for near in to.neighbors() if near in view.stacks]
    return sum(top[1] in "PM" and top is not piece for top in tops)


def _passes(view: View, piece: Piece, to: Hex) -> float:
    """White takes away Black's moves, and Black helps by keeping its pieces in hand."""
    board = view.board
    if board.ply % 2:
        return -2 * (board.location(piece) is None) - (piece[1] in "AM")
    board.push(Move(piece, to))
    replies = board.legal_move_count()
    board.pop()
    return -replies


def _line(view: View, piece: Piece, to: Hex) -> float:
    """White extends a straight line at one end and Black at the other, until the hands are empty."""
    if view.board.location(piece) is not None:
        return 0
    return 2 + 2 * (to.q * view.heading.r == to.r * view.heading.q)


def _sprawl(view: View, piece: Piece, to: Hex) -> float:
    """Thin, bent hives, which are wide along every axis."""
    if view.board.location(piece) is not None:
        return 0
    return 8 - 2 * sum(near in view.stacks for near in to.neighbors())


def _walk(view: View, piece: Piece, to: Hex) -> float:
    """The hindmost pieces go to the front, so that the hive leaves its origin behind."""
    start = view.board.location(piece)
    if start is None:
        return 6 * (view.board.ply < 8 and piece[1] in "QAG") - 6
    rear = min(map(view.progress, view.stacks))
    gain = view.progress(to) - view.progress(start)
    return 2 * min(gain, 2) - (view.progress(start) - rear)


def _siege(view: View, piece: Piece, to: Hex) -> float:
    """Both sides crowd both Queens, for wins, self-inflicted losses and double surrounds."""
    start = view.board.location(piece)
    queens = [cell for queen in (Piece.wQ, Piece.bQ) if (cell := view.board.location(queen))]
    if piece[1] == "Q":
        return 5 * any(distance(to, cell) == 1 for cell in queens if cell != start) - 2
    filled = sum(distance(to, cell) == 1 and to not in view.stacks for cell in queens)
    return 2 * (filled - sum(distance(start, cell) == 1 for cell in queens if start))


def _double_siege(view: View, piece: Piece, to: Hex) -> float:
    """A siege in which no Queen falls alone."""
    view.board.push(Move(piece, to))
    outcome = view.board.outcome
    view.board.pop()
    if outcome is None:
        return _siege(view, piece, to)
    return 9 if outcome.reason == "both_surrounded" else -9


def _shuffle(view: View, piece: Piece, to: Hex) -> float:
    """Bugs return to cells that their kind was on lately, for repetitions."""
    recent = view.board.history[-8:]
    return 0.9 * any(move.to == to and move.piece and move.piece[1] == piece[1] for move in recent)


class Style(NamedTuple):
    """A way to play: the best rated of `choices` random moves, for at most `plies` plies."""

    rate: Callable[[View, Piece, Hex], float]
    choices: int
    plies: int
    needs: str = ""
    """The expansions without which the style has little to find."""


STYLES = {
    "uniform": Style(_uniform, 1, 120),
    "towers": Style(_towers, 100, 70, needs="M"),
    "gates": Style(_gates, 12, 120),
    "rings": Style(_rings, 12, 80),
    "holes": Style(_holes, 40, 70, needs="ML"),
    "lasso": Style(_lasso, 100, 70, needs="ML"),
    "throws": Style(_throws, 12, 100, needs="P"),
    "passes": Style(_passes, 60, 50),
    "line": Style(_line, 400, 40, needs="MLP"),
    "sprawl": Style(_sprawl, 12, 50),
    "walk": Style(_walk, 40, 300),
    "siege": Style(_siege, 16, 80),
    "double siege": Style(_double_siege, 40, 60),
    "shuffle": Style(_shuffle, 30, 50),
}


class Pilot:
    """Chooses the moves of one game, for both sides."""

    def __init__(self, style: str, game_type: str, random: Random) -> None:
        self.style = STYLES[style]
        self.game_type = game_type
        self._random = random
        self._heading = random.choice(_ORIGIN.neighbors())

    def choose(self, board: Board, moves: list[Move]) -> Move:
        """One of the board's legal `moves`. The board is left as it was."""
        view = View(board, board.stacks(), self._heading)

        def rating(move: Move) -> float:
            piece, to = move.piece, move.to
            noise = self._random.random()
            return (
                noise if piece is None or to is None else noise + self.style.rate(view, piece, to)
            )

        return max(self._random.sample(moves, min(self.style.choices, len(moves))), key=rating)


def pilots(random: Random, game_types: tuple[str, ...] = GAME_TYPES) -> Iterator[Pilot]:
    """An endless series of games: each style in turn, half of them with every bug there is."""
    fullest = max(game_types, key=len)
    for name, style in cycle(STYLES.items()):
        fitting = [game for game in game_types if set(style.needs) <= set(game)] or [fullest]
        yield Pilot(name, random.choice([fullest, random.choice(fitting)]), random)
