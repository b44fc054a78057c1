"""What both pages show of one node: the hive, the hands and the words beside them."""

from collections.abc import Callable, Sequence
from typing import Any

from hive_core._browser.tree import Node, Note, Tree
from hive_core._drawing import tiles
from hive_core._drawing.geometry import Point, centre
from hive_core._drawing.scene import Arrow, Scene, arrows_of, scene
from hive_core._native import Board
from hive_core._text.narration import status
from hive_core._values import Color, Piece


def hive(tree: Tree, node: Node, board: Board, *, best: bool) -> Scene:
    """The drawing of a node's position. `board` must be at that node.

    A turning point shows the move that would have been better. With `best`, any other reviewed
    position shows the engine's move from there.
    """
    arrows: list[Arrow] = []
    if before := _before_mistake(tree, node):
        earlier = board.copy()
        earlier.pop()
        arrows = arrows_of(earlier, before.best)
    elif best and node.note:
        arrows = arrows_of(board, node.note.best)
    last = (node.step.start, node.step.end) if node.step else (None, None)
    return scene(board.stacks(), last=last, pinned=board.pinned(), arrows=arrows)


def hands(held_by: Callable[[Color], Sequence[Piece]]) -> list[str]:
    """An element for White's unplaced pieces, and one for Black's."""
    return [f"<g>{tiles.hand(held_by(color), Point(0, 0))}</g>" for color in Color]


def caption(tree: Tree, node: Node, board: Board) -> dict[str, Any]:
    """The state of the game, what a review says, and how far the last piece travelled."""
    words: dict[str, Any] = {"status": status(board)}
    if node.step and node.step.start and node.step.end:
        words["path"] = [round(axis) for axis in centre(node.step.end, node.step.start)]
    if node.note:
        words |= {"score": node.note.score, "remark": node.note.remark, "line": node.note.line}
    if before := _before_mistake(tree, node):
        words["better"] = before.line
    return words


def _before_mistake(tree: Tree, node: Node) -> Note | None:
    return tree.nodes[node.parent].note if node.note and node.note.verdict else None
