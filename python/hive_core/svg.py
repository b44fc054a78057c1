"""Pictures of positions, as SVG documents that are legible on light and dark pages."""

import math
from collections.abc import Iterable

from hive_core._drawing import tiles
from hive_core._drawing.geometry import CELL_WIDTH, Box, Point, number
from hive_core._drawing.scene import Arrow, Scene, arrows_of, destinations, scene
from hive_core._drawing.shapes import Shape, check_near, checked_shape
from hive_core._errors import HiveError
from hive_core._native import Board, Move
from hive_core._text.narration import last_step, status
from hive_core._values import Color, Piece

__all__ = ["board"]

_Cell = tuple[int, int]
_HAND_HEIGHT = 84


def board(
    board: Board,
    *,
    last_move: bool = True,
    legal: bool | Piece | str = False,
    pinned: bool = False,
    arrows: Iterable[Move | str | Shape | tuple[_Cell, _Cell]] = (),
    hands: bool = False,
    size: float = 60,
) -> str:
    """Draw a position as an SVG document, with east to the right and a transparent background.

    `last_move` puts a ring on the piece that moved, and outlines the cell that it left. `legal`
    marks where one piece can go, or with True where any can. `pinned` puts a padlock on each piece
    that can't move without splitting the hive. Each of `arrows` is a `Move`, a legal move's UHP
    text, a pair of cells, or one of a record's `Node.shapes`. `hands` adds the unplaced pieces.
    `size` is a cell's width in pixels.

    >>> from hive_core import Board, svg
    >>> svg.board(Board("Base;;;wS1;bG1 wS1-"), legal="wQ", hands=True)[:4]
    '<svg'
    """
    if not hasattr(board, "stacks"):
        raise TypeError(f"expected a Board, not {type(board).__name__}")
    if not 0 < size < math.inf:
        raise HiveError(f"the size must be a positive number of pixels, not {size}")
    if isinstance(arrows, str | Move | Shape):
        raise TypeError(f"arrows must be a list, such as [{arrows!r}]")
    board = board.copy()  # Another thread may be playing on it.
    pointers = [pointer for arrow in arrows for pointer in _read_arrow(board, arrow)]
    last = last_step(board) if last_move else None
    drawing = scene(
        board.stacks(),
        last=(last.start, last.end) if last else (None, None),
        destinations=destinations(board, legal),
        pinned=board.pinned() if pinned else (),
        arrows=pointers,
    )
    pieces = [stack[-1] for stack in board.stacks().values()]
    pieces += [tail for tail, *_ in pointers if isinstance(tail, Piece)]
    if hands:
        drawing = _with_hands(board, drawing)
        pieces += [piece for color in Color for piece in board.hand(color)]
    elements, box, _ = drawing
    scale = size / CELL_WIDTH
    return "\n".join(
        [
            '<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" '
            f'viewBox="{box}" width="{number(box.width * scale)}" '
            f'height="{number(box.height * scale)}" font-family="{tiles.FONT}" role="img">',
            f"<title>Hive, ply {board.ply}. {status(board)}.</title>",
            tiles.definitions(pieces),
            *elements,
            "</svg>\n",
        ]
    )


def _read_arrow(board: Board, arrow: Move | str | Shape | tuple[_Cell, _Cell]) -> list[Arrow]:
    if isinstance(arrow, str):
        return arrows_of(board, board.parse_uhp(arrow))
    if isinstance(arrow, Move):
        if arrow.to:
            check_near(board.stacks(), arrow.to)
        return arrows_of(board, arrow)
    try:
        return [Arrow(*checked_shape(arrow, board.stacks()))]
    except TypeError:
        raise TypeError(f"an arrow is a Move, UHP text or a pair of cells, not {arrow!r}") from None


def _with_hands(board: Board, drawing: Scene) -> Scene:
    """Black's hand goes above the hive, and White's below."""
    elements, box, cells = drawing
    middle = (box.left + box.right) / 2
    rows = {Color.BLACK: box.top - _HAND_HEIGHT, Color.WHITE: box.bottom}
    for color, top in rows.items():
        if pieces := board.hand(color):
            reach = (len({piece.bug for piece in pieces}) + 0.25) * tiles.HAND_PITCH / 2
            box |= Box(middle - reach, top, middle + reach, top + _HAND_HEIGHT)
            elements = [*elements, tiles.hand(pieces, Point(middle, top + _HAND_HEIGHT / 2))]
    return Scene(elements, box, cells)
