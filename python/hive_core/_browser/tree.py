"""A game with its variations, as numbered nodes that a page can point to."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self

from hive_core._errors import HiveError
from hive_core._native import Board, Move
from hive_core._text.narration import Step, opening, step
from hive_core.records import MAX_VARIATION_DEPTH, Game, Variation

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


@dataclass(eq=False)
class Node:
    """A position, and the move that led to it. The root has no move, and is its own parent."""

    id: int
    parent: int
    ply: int
    """The plies played since the root."""
    move: Move | None = None
    step: Step | None = None
    children: list[int] = field(default_factory=list)
    """The first child continues this line, and the others begin variations."""
    preface: str = ""
    """The comment that stands before the move, where it begins a variation."""
    comment: str = ""
    mark: str = ""
    note: Note | None = None
    ends_unfinished: bool = False
    """Whether the record ends here with the game in progress, even if the position repeats."""

    @property
    def sign(self) -> str:
        """The move's own mark, or else the review's."""
        return self.mark or (self.note.sign if self.note else "")


class Tree:
    """The nodes of a game. Those of the record's main line are numbered by the plies played."""

    def __init__(self, game: Game) -> None:
        self.start = game._board_at(0)
        self.tags = dict(game.tags)
        self.nodes = {ROOT: Node(ROOT, ROOT, 0, comment=game.comments.get(0, ""))}
        self._last_id = ROOT
        self._add_recorded(self.nodes[ROOT], opening(self.start), game)
        self.main_line()[-1].ends_unfinished = game.board().outcome is None

    def copy(self) -> Self:
        """A tree that later changes to this one leave alone."""
        tree = object.__new__(type(self))
        tree.start, tree.tags, tree._last_id = self.start, dict(self.tags), self._last_id
        tree.nodes = {n.id: replace(n, children=[*n.children]) for n in self.nodes.values()}
        return tree

    def play(self, node: Node, moves: Iterable[Move | str]) -> Node:
        """Follow moves from a node, adding those that are new. If one is refused, none is added."""
        board, steps = opening(self.start), []
        for earlier in self.path(node):
            if earlier.move is not None:
                board.push(earlier.move)
        for move in moves:
            move = board.parse_uhp(move) if isinstance(move, str) else move
            steps.append((move, step(board, move)))
            board.push(move)
        for move, described in steps:
            known = (self.nodes[id] for id in node.children if self.nodes[id].move == move)
            if child := next(known, None):
                node = child
                continue
            if node.children:
                _check_depth(self.depth(node) + 1)
            node = self._add(node, move, described)
        return node

    def promote(self, node: Node) -> None:
        """Make the line through this node the main line."""
        if not self.depth(node):
            return
        order = {n.parent: [n.id] for n in self.path(node)[1:]}
        for parent, children in order.items():
            children += [id for id in self.nodes[parent].children if id != children[0]]
        # The old main line becomes a variation, so its own variations are nested one deeper.
        pending = [(ROOT, 0)]
        while pending:
            id, depth = pending.pop()
            _check_depth(depth)
            children = order.get(id, self.nodes[id].children)
            pending += [(child, depth + (child != children[0])) for child in children]
        for parent, children in order.items():
            self.nodes[parent].children = children

    def remove(self, node: Node) -> None:
        """Delete a move and all that follows it."""
        self.nodes[node.parent].children.remove(node.id)
        pending = [node.id]
        while pending:
            pending += self.nodes.pop(pending.pop()).children

    def path(self, node: Node) -> list[Node]:
        """The nodes from the root to this one."""
        path = [node]
        while path[-1].id != ROOT:
            path.append(self.nodes[path[-1].parent])
        return path[::-1]

    def depth(self, node: Node) -> int:
        """How many variations this node is inside."""
        return sum(self.nodes[n.parent].children[0] != n.id for n in self.path(node)[1:])

    def main_line(self) -> list[Node]:
        """The root, its first child, and so on."""
        return self._line_from(self.nodes[ROOT])

    def board(self, node: Node) -> Board:
        """A new board at this node, under the game's rule options.

        A draw by repetition is declined if the players passed it by.
        """
        # Unlike `push`, a game string may play on past a repetition, as records do.
        moves = [earlier.step.text for earlier in self.path(node) if earlier.step]
        text = ";".join([self.start.start, "", "", *moves])
        board = Board(text, tournament=self.start.tournament, repetition=self.start.repetition)
        if board.outcome and (node.children or node.ends_unfinished):
            board.decline_draw()
        return board

    def walk(self) -> Iterator[tuple[Node, Board]]:
        """Yield each node with a board at it, which is only to be read. Main lines come first."""
        board, pending = opening(self.start), [ROOT]
        while pending:
            node = self.nodes[pending.pop()]
            if node.move is not None:
                while board.ply >= self.start.ply + node.ply:
                    board.pop()
                board.push(node.move)
            # Only a line's end can be a draw by repetition, which `board` doesn't count.
            yield node, board if node.children else self.board(node)
            pending += reversed(node.children)

    def game(self) -> Game:
        """The whole tree as a record, with a review's marks and remarks."""
        root, *played = self.main_line()
        line, board, tags = self._variation(played), self.board([root, *played][-1]), self.tags
        if opening_words := _joined(root.comment, line.comments.pop(0, "")):
            line.comments[0] = opening_words
        if board.outcome and board.outcome.reason != "repetition":
            winner = board.outcome.winner
            tags = tags | {"Result": f"{winner.title()}Wins" if winner else "Draw"}
        return Game.from_board(
            board, tags=tags, comments=line.comments, marks=line.marks, variations=line.variations
        )

    def rows(self) -> dict[int, dict[str, Any]]:
        """What the list of moves and the graph show of each node."""
        return {node.id: self._row(node) for node in self.nodes.values()}

    def _add(self, parent: Node, move: Move, described: Step) -> Node:
        self._last_id += 1
        node = Node(self._last_id, parent.id, parent.ply + 1, move, described)
        self.nodes[node.id] = node
        parent.children.append(node.id)
        return node

    def _add_recorded(self, parent: Node, board: Board, line: Game | Variation) -> None:
        """Add a line and then its variations. `board` is at `parent`, and ends there."""
        nodes = [parent]
        for move in line.moves:
            node = self._add(nodes[-1], move, step(board, move))
            node.comment, node.mark = line.comments.get(node.ply, ""), line.marks.get(node.ply, "")
            nodes.append(node)
            board.push(move)
        if isinstance(line, Variation):
            nodes[1].preface = line.comments.get(parent.ply, "")
        for node in reversed(nodes[:-1]):
            board.pop()
            for variation in line.variations.get(node.ply + 1, ()):
                self._add_recorded(node, board, variation)

    def _line_from(self, node: Node) -> list[Node]:
        line = [node]
        while line[-1].children:
            line.append(self.nodes[line[-1].children[0]])
        return line

    def _variation(self, nodes: Sequence[Node]) -> Variation:
        line = Variation([node.move for node in nodes if node.move is not None])
        for node in nodes:
            if before := _joined(line.comments.get(node.ply - 1, ""), node.preface):
                line.comments[node.ply - 1] = before
            if after := _joined(node.comment, node.note.remark if node.note else ""):
                line.comments[node.ply] = after
            if node.sign:
                line.marks[node.ply] = node.sign
            first, *others = self.nodes[node.parent].children
            if first == node.id and others:
                lines = (self._line_from(self.nodes[other]) for other in others)
                line.variations[node.ply] = [self._variation(other) for other in lines]
        return line

    def _row(self, node: Node) -> dict[str, Any]:
        row: dict[str, Any] = {
            "parent": node.parent,
            "ply": self.start.ply + node.ply,
            "children": [*node.children],
        }
        move = node.step.text if node.step else ""
        words = {"move": move, "mark": node.sign, "preface": node.preface, "comment": node.comment}
        row |= {name: text for name, text in words.items() if text}
        if node.note:
            row |= {"expected": node.note.expected, "verdict": node.note.verdict}
        return row


def _check_depth(depth: int) -> None:
    """Refuse variations that are nested too deep to be saved."""
    if depth > MAX_VARIATION_DEPTH:
        raise HiveError(f"variations can't be nested more than {MAX_VARIATION_DEPTH} deep")


def _joined(first: str, second: str) -> str:
    """Join two comments, unless the first already holds the second, from an earlier review."""
    return first if second in first else f"{first}\n{second}" if first else second
