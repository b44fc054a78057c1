"""What both pages show of one node: the hive, the hands and the words beside them."""

from collections.abc import Callable, Sequence
from typing import Any

from hive_core._drawing import tiles
from hive_core._drawing.geometry import Point, centre
from hive_core._drawing.scene import Arrow, Scene, arrows_of, scene
from hive_core._native import Board
from hive_core._page.outline import Note, Outline
from hive_core._text.narration import status
from hive_core._tree import Node
from hive_core._values import Color, Piece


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
