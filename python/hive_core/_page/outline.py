"""What a page adds to a game's nodes: a number to point to each, and a review's notes."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from hive_core._native import Board, Move
from hive_core._text.narration import Step, step
from hive_core._tree import Cursor, Node


class Note(NamedTuple):
    """What a review says of a position, and of the move that led to it."""

    expected: float
    score: str
    best: Move | None
    line: Sequence[str]
    verdict: str | None
    sign: str
    remark: str


class Outline:
    """Numbers for the nodes under `root`. Those of the first main line are its plies."""

    def __init__(self, root: Node) -> None:
        self.root = root
        self.notes: dict[Node, Note] = {}
        self._cursor = Cursor(root)
        self._steps: dict[Node, Step] = {}
        self._ids = {node: id for id, node in enumerate(root.walk())}
        self._count = len(self._ids)

    def for_copy(self, root: Node) -> "Outline":
        """The same numbers and notes, for a copy of the game."""
        outline = Outline(root)
        twins = dict(zip(self.root.walk(), root.walk(), strict=True))
        outline._ids = {twin: self.id(node) for node, twin in twins.items()}
        outline.notes = {twins[node]: note for node, note in self.notes.items() if node in twins}
        outline._count = self._count
        return outline

    def id(self, node: Node) -> int:
        """The node's number, which no other node ever gets."""
        if node not in self._ids:
            self._ids[node] = self._count
            self._count += 1
        return self._ids[node]

    def nodes(self) -> dict[int, Node]:
        """The nodes that are in the game now, by number."""
        return {self.id(node): node for node in self.root.walk()}

    def step(self, node: Node) -> Step | None:
        """The node's move as it was played, or None at the root."""
        if node not in self._steps and node.parent and node.move is not None:
            self._steps[node] = step(self._cursor.at(node.parent), node.move)
        return self._steps.get(node)

    def sign(self, node: Node) -> str:
        """The move's own marks, or else the review's."""
        return node.marks or (self.notes[node].sign if node in self.notes else "")

    def boards(self) -> Iterator[tuple[Node, Board]]:
        """Yield each node with a board at it, which is only to be read. Main lines come first."""
        cursor = Cursor(self.root)
        for node in self.root.walk():
            # Only a line's end can be a draw by repetition, which the cursor doesn't count.
            yield node, cursor.at(node) if node.children else node.board()

    def rows(self) -> dict[int, dict[str, Any]]:
        """What the list of moves and the graph show of each node."""
        first_ply = self.root.board().ply
        return {id: self._row(node, first_ply) for id, node in self.nodes().items()}

    def _row(self, node: Node, first_ply: int) -> dict[str, Any]:
        row: dict[str, Any] = {
            "parent": self.id(node.parent or node),
            "ply": first_ply + node.ply,
            "children": [*map(self.id, node.children)],
        }
        words = {
            "move": played.text if (played := self.step(node)) else "",
            "mark": self.sign(node),
            "preface": node.preface,
            "comment": node.comment,
        }
        row |= {name: text for name, text in words.items() if text}
        if note := self.notes.get(node):
            row |= {"expected": note.expected, "verdict": note.verdict}
        return row
