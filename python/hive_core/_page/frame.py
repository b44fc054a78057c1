"""What both pages show of one node: the hive, the hands and the words beside them."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from hive_core._drawing import marks, tiles
from hive_core._drawing.geometry import CELL_WIDTH, RADIUS, Point, centre, hexagon, origin_for
from hive_core._drawing.scene import Arrow, Scene, arrows_of, scene
from hive_core._drawing.shapes import COLORS, Shape, checked_shape
from hive_core._native import Board, Move
from hive_core._page.outline import Note, Outline
from hive_core._text.narration import status
from hive_core._tree import Node
from hive_core._values import Color, Hex, Piece

GEOMETRY = {
    "outline": hexagon(RADIUS),
    "pitch": [CELL_WIDTH, centre(Hex(0, 1), Hex(0, 0)).y],
    "colors": COLORS,
}
"""What `Hive.draw` in the scripts needs to know of every position."""


def definitions() -> str:
    """The drawings that the scripts place by themselves: tiles, and a destination's marks."""
    middle = Point(0, 0)
    drawings = {f"tile-{piece}": tiles.tile(piece) for piece in Piece} | {
        "to-empty": marks.destination(middle, occupied=False),
        "to-occupied": marks.destination(middle, occupied=True),
    }
    groups = "".join(f'<g id="{id}">{drawing}</g>' for id, drawing in drawings.items())
    return f"{tiles.definitions(Piece)}<defs>{groups}</defs>"


def drawn(
    stacks: Mapping[Hex, Sequence[Piece]], drawing: Scene, shapes: Iterable[Shape] = ()
) -> dict[str, Any]:
    """What `Hive.draw` in the scripts needs to know of one position, besides `GEOMETRY`."""
    return {
        "elements": drawing.elements,
        "origin": origin_for(stacks),
        "stacks": [[*cell, *pieces] for cell, pieces in sorted(stacks.items())],
        "marked": [cell for cell in drawing.cells if cell not in stacks],
        "shapes": [*shapes],
    }


def destinations(legal: Iterable[Move]) -> dict[Piece, list[Hex]]:
    """Where each piece can go, as `Picking.draw` in the scripts takes it."""
    moves: dict[Piece, list[Hex]] = {}
    for move in legal:
        if move.piece and move.to:
            moves.setdefault(move.piece, []).append(move.to)
    return moves


def toggle_shape(node: Node, shape: object) -> None:
    """Add a shape that the user drew. Drawing it again removes it, or changes its colour."""
    new = checked_shape(shape, node.board().stacks())
    old = node.shapes
    node.shapes = [other for other in old if other != new] if new in old else [*old, new]


def hive(outline: Outline, node: Node, board: Board, *, best: bool) -> Scene:
    """The drawing of a node's position. `board` must be at that node.

    A turning point shows the move that would have been better. With `best`, any other reviewed
    position shows the engine's move from there.
    """
    arrows: list[Arrow] = []
    step, note = outline.step(node), outline.notes.get(node)
    if before := _before_mistake(outline, node):
        earlier = board.copy()
        earlier.pop()
        arrows = arrows_of(earlier, before.best)
    elif best and note:
        arrows = arrows_of(board, note.best)
    last = (step.start, step.end) if step else (None, None)
    return scene(board.stacks(), last=last, pinned=board.pinned(), arrows=arrows)


def hands(held_by: Callable[[Color], Sequence[Piece]]) -> list[str]:
    """An element for White's unplaced pieces, and one for Black's."""
    return [f"<g>{tiles.hand(held_by(color), Point(0, 0))}</g>" for color in Color]


def caption(outline: Outline, node: Node, board: Board) -> dict[str, Any]:
    """The state of the game, what a review says, and how far the last piece travelled."""
    step, note = outline.step(node), outline.notes.get(node)
    words: dict[str, Any] = {"status": status(board)}
    if step and step.start and step.end:
        words["path"] = [round(axis) for axis in centre(step.end, step.start)]
    if note:
        words |= {"score": note.score, "remark": note.remark, "line": note.line}
    if before := _before_mistake(outline, node):
        words["better"] = before.line
    return words


def _before_mistake(outline: Outline, node: Node) -> Note | None:
    note = outline.notes.get(node)
    return outline.notes.get(node.parent) if node.parent and note and note.verdict else None
