"""A position and its marks, as SVG elements in the order that they are painted."""

from collections.abc import Iterable
from typing import NamedTuple

from hive_core._native import Board, Move
from hive_core._values import Hex
from hive_core.svg import _marks, _tiles
from hive_core.svg._geometry import Box, centre


class Scene(NamedTuple):
    elements: list[str]
    box: Box


def scene(
    board: Board,
    *,
    last: tuple[Hex | None, Hex | None] = (None, None),
    destinations: Iterable[Hex] = (),
    pinned: bool = False,
    arrows: Iterable[Move | tuple[Hex, Hex]] = (),
) -> Scene:
    """Draw the hive. `last` is the cell that the last move left and the one that it reached."""
    stacks = dict(sorted(board.stacks().items()))
    cells = list(stacks)
    left, reached = last
    elements = [_tiles.stack(pieces, centre(cell)) for cell, pieces in stacks.items()]
    if left is not None:
        cells.append(left)
        elements.append(_marks.departure(centre(left)))
    if reached is not None:
        elements.append(_marks.arrival(centre(reached)))
    for cell in sorted(destinations):
        cells.append(cell)
        elements.append(_marks.destination(centre(cell), occupied=cell in stacks))
    held = board.pinned() if pinned else set()
    for cell, pieces in stacks.items():
        if len(pieces) > 1:
            elements.append(_tiles.covered(pieces, centre(cell)))
        elif pieces[0] in held:
            elements.append(_marks.pin(centre(cell)))
    for arrow in arrows:
        if not isinstance(arrow, Move):
            cells += arrow
            elements.append(_marks.arrow(*map(centre, arrow)))
        elif arrow.piece is not None and arrow.to is not None:
            cells.append(arrow.to)
            start, end = board.location(arrow.piece), centre(arrow.to)
            elements.append(
                _marks.arrow(centre(start), end) if start else _marks.placement(arrow.piece, end)
            )
    return Scene(elements, Box.around(cells))
