"""A position and its marks, as SVG elements in the order that they are painted."""

from collections.abc import Collection, Container, Iterable, Mapping, Sequence
from typing import NamedTuple

from hive_core._drawing import marks, tiles
from hive_core._drawing.geometry import Box, centre, origin_for
from hive_core._native import Board, Move
from hive_core._values import Hex, Piece


class Scene(NamedTuple):
    elements: list[str]
    box: Box
    cells: list[Hex]
    """Every cell that has a piece or a mark."""


class Arrow(NamedTuple):
    """A pointer from one cell to another, or from the hand if `tail` is a piece."""

    tail: Hex | Piece
    head: Hex
    color: str = "green"

    def element(self, hive: Collection[Hex]) -> str:
        """An arrow over these occupied cells, or for a placement a small piece."""
        origin = origin_for(hive)
        head = centre(self.head, origin)
        if isinstance(self.tail, Piece):
            return marks.placement(self.tail, head, occupied=self.head in hive)
        return marks.arrow(centre(self.tail, origin), head, self.color)


def arrows_of(board: Board, move: Move | None) -> list[Arrow]:
    """The arrow of a move that could be played on `board`. A pass has none."""
    if move is None or move.piece is None or move.to is None:
        return []
    return [Arrow(board.location(move.piece) or move.piece, move.to)]


def destinations(board: Board, legal: bool | Piece | str) -> set[Hex]:
    """The cells that the legal moves of one piece reach: of all with True, of none with False."""
    if legal is False:
        return set()
    piece = None if legal is True else Move(legal, (0, 0)).piece
    return {move.to for move in board.legal_moves() if move.to and piece in (None, move.piece)}


def scene(
    stacks: Mapping[Hex, Sequence[Piece]],
    *,
    last: tuple[Hex | None, Hex | None] = (None, None),
    destinations: Iterable[Hex] = (),
    pinned: Container[Piece] = (),
    arrows: Iterable[Arrow] = (),
) -> Scene:
    """Draw any stacks. `last` is the cell that the last move left and the one that it reached."""
    stacks = dict(sorted(stacks.items()))
    cells, origin = list(stacks), origin_for(stacks)
    left, reached = last
    elements = [tiles.stack(pieces, centre(cell, origin)) for cell, pieces in stacks.items()]
    if left is not None:
        cells.append(left)
        elements.append(marks.departure(centre(left, origin)))
    if reached is not None:
        elements.append(marks.arrival(centre(reached, origin)))
    for cell in sorted(destinations):
        cells.append(cell)
        elements.append(marks.destination(centre(cell, origin), occupied=cell in stacks))
    for cell, pieces in stacks.items():
        if len(pieces) > 1:
            elements.append(tiles.covered(pieces, centre(cell, origin)))
        elif pieces[0] in pinned:
            elements.append(marks.pin(centre(cell, origin)))
    for arrow in arrows:
        cells += [end for end in arrow if isinstance(end, Hex)]
        elements.append(arrow.element(stacks))
    return Scene(elements, Box.around(centre(cell, origin) for cell in cells), cells)
