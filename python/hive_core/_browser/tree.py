"""A game with its variations, as numbered nodes that a page can point to."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from hive_core._native import Board, Move
from hive_core._text.narration import Step, opening, step
from hive_core.records import Game

ROOT = 0


class Note(NamedTuple):
    """What a review says of a position, and of the move that led to it."""

    expected: float
    score: str
    best: Move | None
    line: Sequence[str]
    verdict: str | None
    sign: str
    remark: str


@dataclass
class Node:
    """A position, and the move that led to it. The root has no move, and is its own parent."""

    id: int
    parent: int
    ply: int
    move: Move | None = None
    step: Step | None = None
    children: list[int] = field(default_factory=list)
    """The first goes on with this line, and the others begin variations."""
    comment: str = ""
    mark: str = ""
    note: Note | None = None


class Tree:
    """The nodes of a game. Those of the record's main line are numbered by the plies played."""

    def __init__(self, game: Game) -> None:
        self.start = game.board(0)
        board = opening(self.start)
        self.tags = dict(game.tags)
        self.nodes = {ROOT: Node(ROOT, ROOT, board.ply, comment=game.comments.get(0, ""))}
        self._last_id = ROOT
        node = self.nodes[ROOT]
        for move in game.moves:
            node = self.add(node, board, move)
            node.comment = game.comments.get(node.id, "")
            board.push(move)

    def add(self, parent: Node, board: Board, move: Move) -> Node:
        """The child for a legal move, which is made if it is new. `board` is at `parent`."""
        for child in parent.children:
            if self.nodes[child].move == move:
                return self.nodes[child]
        node = Node(self._last_id + 1, parent.id, parent.ply + 1, move, step(board, move))
        self._last_id = node.id
        self.nodes[node.id] = node
        parent.children.append(node.id)
        return node

    def path(self, node: Node) -> list[Node]:
        """The nodes from the root to this one."""
        path = [node]
        while path[-1].id != ROOT:
            path.append(self.nodes[path[-1].parent])
        return path[::-1]

    def main_line(self) -> list[Node]:
        """The root, its first child, and so on."""
        line = [self.nodes[ROOT]]
        while line[-1].children:
            line.append(self.nodes[line[-1].children[0]])
        return line

    def board(self, node: Node) -> Board:
        """A new board at this node, under the game's rule options."""
        # Unlike `push`, a game string may play on past a repetition, as records do.
        moves = [earlier.step.text for earlier in self.path(node) if earlier.step]
        text = ";".join([self.start.game_type, "", "", *moves])
        return Board(text, tournament=self.start.tournament, repetition=self.start.repetition)

    def walk(self) -> Iterator[tuple[Node, Board]]:
        """Each node, a line before its variations, with a board there that is only to be read."""
        board, pending = opening(self.start), [ROOT]
        while pending:
            node = self.nodes[pending.pop()]
            if node.move is not None:
                while board.ply >= node.ply:
                    board.pop()
                board.push(node.move)
            # Only a line's end can be a draw by repetition, which `board` doesn't count.
            yield node, board if node.children else self.board(node)
            pending += reversed(node.children)

    def rows(self) -> dict[int, dict[str, Any]]:
        """What the list of moves and the graph show of each node."""
        return {node.id: _row(node) for node in self.nodes.values()}


def _row(node: Node) -> dict[str, Any]:
    row: dict[str, Any] = {"parent": node.parent, "ply": node.ply, "children": [*node.children]}
    if node.step:
        row["move"] = node.step.text
    if mark := node.mark or (node.note.sign if node.note else ""):
        row["mark"] = mark
    if node.comment:
        row["comment"] = node.comment
    if node.note:
        row["expected"] = node.note.expected
        row["verdict"] = node.note.verdict
    return row
