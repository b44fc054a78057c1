"""The one game tree: its nodes, and how they are edited. `records.Game` is its public face."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise
from threading import Lock
from typing import Any, Generic, NamedTuple, TypeVar

from hive_core._drawing.shapes import Shape, checked_shape
from hive_core._errors import HiveError
from hive_core._native import Board, Move
from hive_core._system.arguments import real
from hive_core._text.narration import opening

MAX_VARIATION_DEPTH = 50
"""How deep variations may be nested."""
TOO_DEEP = f"variations are nested past the limit of {MAX_VARIATION_DEPTH}"

MARK = r"[!?]++|\$[0-9]++"
_GLYPHS = {"$1": "!", "$2": "?", "$3": "!!", "$4": "??", "$5": "!?", "$6": "?!"}
MOST_SECONDS = 3_599_999_999  # Six digits of hours.
_FIRST_NODES = Lock()  # Threads that only read one game must get the same nodes.

_T = TypeVar("_T")

Times = tuple[float | None, float | None]
"""A move's `clock` and `elapsed`."""
NO_TIMES: Times = (None, None)


class Branch(NamedTuple):
    """A node off the main line, as a row of a flat table.

    `parent` is a ply of the main line. Higher numbers go on through the rows.
    """

    parent: int
    move: Move | str
    preface: str
    notes: dict[str, Any]


def usual_marks(marks: Iterable[str]) -> str:
    """One move's marks in normal form: no duplicates, and `$1` to `$6` written as `!` to `?!`."""
    return " ".join(dict.fromkeys(_GLYPHS.get(mark, mark) for mark in marks))


def checked_marks(text: object) -> str:
    """A user's marks in normal form."""
    if not isinstance(text, str):
        raise TypeError(f"a mark must be a str, not {type(text).__name__}")
    if not text.split() or not all(re.fullmatch(MARK, mark) for mark in text.split()):
        raise HiveError(f"a mark must be such as '!', '?!' or '$14', not {text!r}")
    return usual_marks(text.split())


def checked_comment(text: object) -> str:
    """A user's comment."""
    if not isinstance(text, str):
        raise TypeError(f"a comment must be a str, not {type(text).__name__}")
    return text


def is_repeated(board: Board) -> bool:
    """Whether the board stands at a draw by repetition."""
    return (outcome := board.outcome) is not None and outcome.reason == "repetition"


class _Note(Generic[_T]):
    """One kind of annotation. The tree holds the main line's by ply, and other nodes their own."""

    def __init__(self, table: str, absent: _T) -> None:
        self.table, self._absent = table, absent

    def of(self, node: "Node") -> _T:
        holder, key = self._place(node)
        return holder.get(key, self._absent)

    def set(self, node: "Node", value: _T) -> None:
        holder, key = self._place(node)
        if value == self._absent:
            holder.pop(key, None)
        else:
            holder[key] = value

    def _place(self, node: "Node") -> tuple[dict[Any, _T], object]:
        if node.is_main:
            return getattr(node._tree, self.table), node._ply
        return node._notes, self.table


_COMMENT, _MARKS, _TIMES = _Note("comments", ""), _Note("marks", ""), _Note("_times", NO_TIMES)
_SHAPES: _Note[tuple[Shape, ...]] = _Note("_shapes", ())


class Node:
    """A position in a game's tree, with the move that led to it and that move's annotations.

    Nodes come from `Game.root` and `add`. An edit that raises leaves the game as it was.

    >>> from hive_core import records
    >>> (game,) = records.loads("1. wL 2. bG1 -wL")
    >>> other = game.root.children[0].add("bA1 wL-")
    >>> other.comment = "Sharper."
    >>> other.promote()
    >>> game.board().game_string(), game.comments
    ('Base+L;InProgress;White[2];wL;bA1 wL-', {2: 'Sharper.'})
    """

    __module__ = "hive_core.records"
    __slots__ = (
        "_children",
        "_is_removed",
        "_move",
        "_notes",
        "_parent",
        "_plays_on",
        "_ply",
        "_preface",
        "_tree",
    )

    _tree: "Tree"
    _parent: "Node | None"
    _children: "list[Node]"
    _move: Move | None
    _ply: int
    _notes: dict[str, Any]
    _preface: str
    _is_removed: bool
    _plays_on: bool
    """Whether the record ends here with the game in progress, even if the position repeats."""

    def __init__(self, *_: object, **__: object) -> None:
        """Not to be called: nodes come from `Game.root` and `add`."""
        raise TypeError("make a node with game.root.add(move)")

    @staticmethod
    def _new(tree: "Tree", parent: "Node | None", move: Move | None) -> "Node":
        node = object.__new__(Node)
        node._tree, node._parent, node._move = tree, parent, move
        node._ply = parent._ply + 1 if parent else 0
        node._children, node._notes, node._preface = [], {}, ""
        node._is_removed = node._plays_on = False
        if parent:
            parent._children.append(node)
        return node

    @property
    def move(self) -> Move | None:
        """The move that led here, or None at the root."""
        return self._move

    @property
    def parent(self) -> "Node | None":
        """The node before the move, or None at the root."""
        return self._parent

    @property
    def children(self) -> "list[Node]":
        """The next moves, as a new list. The first continues this line; the rest are variations."""
        return [*self._children]

    @property
    def ply(self) -> int:
        """The plies played since the root."""
        return self._ply

    @property
    def is_main(self) -> bool:
        """Whether the node is on the game's main line."""
        main = self._tree._main
        return self._ply < len(main) and main[self._ply] is self

    @property
    def comment(self) -> str:
        """The text after the move, or `""`. At the root, it comes before the first move."""
        return _COMMENT.of(self)

    @comment.setter
    def comment(self, text: str) -> None:
        _COMMENT.set(self, checked_comment(text))

    @property
    def preface(self) -> str:
        """The text before a move that starts a variation, or `""`."""
        return self._preface

    @preface.setter
    def preface(self, text: str) -> None:
        if checked_comment(text) and not self._starts_variation():
            raise HiveError("only a move that starts a variation has a preface")
        self._preface = text

    @property
    def marks(self) -> str:
        """The move's marks, such as `"!?"` or `"? $18"`, or `""`."""
        return _MARKS.of(self)

    @marks.setter
    def marks(self, text: str) -> None:
        marks = "" if text == "" else checked_marks(text)
        if marks and not self._parent:
            raise HiveError("the root has no move to mark")
        _MARKS.set(self, marks)

    @property
    def clock(self) -> float | None:
        """The seconds that the mover had left after the move, or None."""
        return _TIMES.of(self)[0]

    @clock.setter
    def clock(self, seconds: float | None) -> None:
        _TIMES.set(self, (_checked_seconds("clock", seconds), self.elapsed))

    @property
    def elapsed(self) -> float | None:
        """The seconds that the move took, or None."""
        return _TIMES.of(self)[1]

    @elapsed.setter
    def elapsed(self, seconds: float | None) -> None:
        _TIMES.set(self, (self.clock, _checked_seconds("elapsed", seconds)))

    @property
    def shapes(self) -> tuple[Shape, ...]:
        """The arrows and circles on this position, in the coordinates of `board()`.

        Set it to any `Shape`s or pairs of cells. Of those with the same ends, the last counts.
        """
        return _SHAPES.of(self)

    @shapes.setter
    def shapes(self, shapes: Iterable[Shape | tuple[tuple[int, int], tuple[int, int]]]) -> None:
        self._check_in_game()
        hive = self._tree._cursor.at(self).stacks()
        checked = (checked_shape(shape, hive) for shape in shapes)
        _SHAPES.set(self, tuple({shape[:2]: shape for shape in checked}.values()))

    def board(self) -> Board:
        """A new board at this node, with the game's rule options.

        A draw by repetition is declined where the line goes on past it.
        """
        board = self._tree._start()
        for node in self._path()[1:]:
            assert node._move is not None
            if board.outcome:
                board.decline_draw()
            board.push(node._move)
        if (self._children or self._plays_on) and board.outcome:
            board.decline_draw()
        return board

    def line(self) -> "list[Node]":
        """This node, its first child, and so on. From the root, it is the main line by ply."""
        line = [self]
        while line[-1]._children:
            line.append(line[-1]._children[0])
        return line

    def walk(self) -> "Iterator[Node]":
        """Yield this node and all that follow it, depth first: each line before its variations."""
        pending = [self]
        while pending:
            yield (node := pending.pop())
            pending += reversed(node._children)

    def add(self, move: Move | str) -> "Node":
        """The child that plays `move`. If there is none yet, it is added as the last child.

        Raises `IllegalMoveError` or `NotationError`, as `Board.push` does.
        """
        return self.add_line([move])

    def add_line(self, moves: Iterable[Move | str]) -> "Node":
        """Add a line of moves, and return its last node. If one move is refused, none is added."""
        if isinstance(moves, str):
            raise TypeError("moves must be a list of moves, not one str")
        self._check_in_game()
        node = self
        for move in self._tree._checked(self, [*moves]):
            if known := next((child for child in node._children if child._move == move), None):
                node = known
                continue
            if node._children and node._depth() >= MAX_VARIATION_DEPTH:
                raise HiveError(TOO_DEEP)
            node = self._tree._attach(node, move)
        return node

    def promote(self) -> None:
        """Make the line through this node the main line. The old one becomes a variation."""
        self._check_in_game()
        if self.is_main:
            return
        path = self._path()
        order = {
            parent: [child, *(other for other in parent._children if other is not child)]
            for parent, child in pairwise(path)
        }
        # The old main line's own variations are now nested one deeper.
        pending = [(path[0], 0)]
        while pending:
            node, depth = pending.pop()
            if depth > MAX_VARIATION_DEPTH:
                raise HiveError(TOO_DEEP)
            children = order.get(node, node._children)
            pending += [(child, depth + (child is not children[0])) for child in children]
        for parent, children in order.items():
            parent._children = children
            parent._take_preface()
        self._tree._follow_main_line(next(node for node in reversed(path) if node.is_main))

    def remove(self) -> None:
        """Delete this move and all that follows it. The next variation, if any, takes its place."""
        self._check_in_game()
        if not (parent := self._parent):
            raise HiveError("the root has no move to remove")
        for node in self.walk():
            node._is_removed = True
        parent._children.remove(self)
        parent._take_preface()
        if self.is_main:
            self._tree._follow_main_line(parent)

    def __repr__(self) -> str:
        return (
            f"<Node at ply {self._ply}, {self._move!r}>" if self._parent else "<Node at the root>"
        )

    def __reduce__(self) -> tuple[object, ...]:
        """A node is stored as its game and its place there, so no length overflows the stack."""
        self._check_in_game()
        place = next(n for n, node in enumerate(self._tree._root.walk()) if node is self)
        return Node._at, (self._tree, place)

    @staticmethod
    def _at(tree: "Tree", place: int) -> "Node":
        return [*tree._root.walk()][place]

    def _path(self) -> "list[Node]":
        """The nodes from the root to this one."""
        path = [self]
        while parent := path[-1]._parent:
            path.append(parent)
        return path[::-1]

    def _starts_variation(self) -> bool:
        return self._parent is not None and self._parent._children[:1] != [self]

    def _depth(self) -> int:
        """How many variations this node is inside."""
        node, depth = self, 0
        while node._parent and not node.is_main:
            node, depth = node._parent, depth + node._starts_variation()
        return depth

    def _take_preface(self) -> None:
        """A first child has no place for a preface, which therefore joins this node's comment."""
        if self._children and (first := self._children[0])._preface:
            self.comment = "\n".join(filter(None, [self.comment, first._preface]))
            first._preface = ""

    def _check_in_game(self) -> None:
        if self._is_removed:
            raise HiveError("this move was removed from its game")


Node._at.__module__ = Node.__module__  # Pickles name the public module.


class Cursor:
    """One board that moves between a tree's nodes, so that visiting them all takes linear time.

    It has no repetition rule, so it plays on past any draw.
    """

    def __init__(self, root: Node) -> None:
        self._node, self._board = root, opening(root._tree._start())

    def at(self, target: Node) -> Board:
        """The board, moved to `target`. The caller must leave it there."""
        here, there, ahead = self._node, target, []
        while here is not there:
            if here._ply >= there._ply:
                assert here._parent is not None
                here = here._parent
                self._board.pop()
            else:
                assert there._parent is not None
                assert there._move is not None
                ahead.append(there._move)
                there = there._parent
        for move in reversed(ahead):
            self._board.push(move)
        self._node = target
        return self._board


class Tree:
    """What a game's nodes share.

    Most games are only read, so the main line is held as a board, with its annotations by ply.
    Nodes are made when they are first asked for.
    """

    __slots__ = (
        "_cursor",
        "_final",
        "_is_stale",
        "_main",
        "_shapes",
        "_timing",
        "comments",
        "marks",
    )

    comments: dict[int, str]
    marks: dict[int, str]
    _shapes: dict[int, tuple[Shape, ...]]
    _final: Board
    _is_stale: bool
    """Whether the main line has changed since `_final` was played."""
    _main: list[Node]
    """The main line's nodes by ply. It is empty until they are asked for."""
    _cursor: Cursor
    _timing: dict[int, Times] | Callable[[], dict[int, Times]]
    """`_times`, or what works them out."""

    @property
    def _board(self) -> Board:
        """The board at the end of the main line."""
        if self._is_stale:
            self._final, self._is_stale = self._main[-1].board(), False
        return self._final

    @property
    def _times(self) -> dict[int, Times]:
        timing = self._timing
        if callable(timing):
            self._timing = timing = timing()
        return timing

    @property
    def _root(self) -> Node:
        if not self._main:
            main = [Node._new(self, None, None)]
            for move in self._final.history:
                main.append(Node._new(self, main[-1], move))
            main[-1]._plays_on = self._final.outcome is None
            with _FIRST_NODES:
                if not self._main:
                    self._cursor, self._main = Cursor(main[0]), main
        return self._main[0]

    def _start(self) -> Board:
        final = self._final
        return Board(final.start, tournament=final.tournament, repetition=final.repetition)

    def _checked(self, node: Node, moves: list[Move | str]) -> list[Move]:
        """The moves, if they can be played one after another from `node`."""
        board, played = self._cursor.at(node), []
        try:
            for move in moves:
                board.push(move)
                played.append(board.peek())
        finally:
            for _ in played:
                board.pop()
        return played

    def _attach(self, parent: Node, move: Move) -> Node:
        """Add a legal move as the last child, even if another child has it, as records may."""
        node = Node._new(self, parent, move)
        if parent is self._main[-1]:
            self._main.append(node)
            self._is_stale = True
        return node

    def _follow_main_line(self, fork: Node) -> None:
        """Bring the main line up to date, after the children of `fork` have changed."""
        old, new = self._main[fork._ply + 1 :], fork.line()[1:]
        for note in _COMMENT, _MARKS, _TIMES, _SHAPES:
            table = getattr(self, note.table)
            for node in old:
                if value := table.pop(node._ply, None):
                    node._notes[note.table] = value
            for node in new:
                if note.table in node._notes:
                    table[node._ply] = node._notes.pop(note.table)
        self._main[fork._ply + 1 :] = new
        self._is_stale = True

    def _branches(self, plies: int | None = None) -> list[Branch]:
        """The variations, or those that replace one of the first `plies` moves."""
        main = self._main if plies is None else self._main[: plies + 1]
        numbers, rows = {node: node._ply for node in main}, []
        for fork in main[:-1]:
            for first in fork._children[1:]:
                for node in first.walk():
                    assert node._parent is not None
                    assert node._move is not None
                    numbers[node] = len(numbers)
                    parent = numbers[node._parent]
                    rows.append(Branch(parent, node._move, node._preface, dict(node._notes)))
        return rows

    def _graft(self, branches: Iterable[Branch]) -> None:
        """Check and add the variations of `_branches`."""
        nodes: list[Node] = []
        for parent, move, preface, notes in branches:
            nodes = nodes or self._root.line()
            (checked,) = self._checked(nodes[parent], [move])
            node = self._attach(nodes[parent], checked)
            node._preface, node._notes = preface, dict(notes)
            nodes.append(node)


def _checked_seconds(name: str, seconds: float | None) -> float | None:
    """Seconds, to the millisecond that a record keeps."""
    return None if seconds is None else round(real(name, seconds, 0, MOST_SECONDS), 3)
