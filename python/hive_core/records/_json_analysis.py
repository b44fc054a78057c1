"""The trees that hivegame.com's analysis board saves as JSON."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Any, TypeVar

from hive_core._errors import RecordError
from hive_core._native import Board
from hive_core._text.narration import SPELLINGS
from hive_core._values import Hex
from hive_core.records._game import MAX_VARIATION_DEPTH, TOO_DEEP, Game
from hive_core.records._replay import (
    WrittenLine,
    all_moves,
    game_type_named,
    game_type_shown,
    replay,
)
from hive_core.records._syntax import quoted

_T = TypeVar("_T")

_VERSION = 1
_KINDS = {int: "a whole number", str: "text", list: "a list", dict: "an object"}
# The site's board is a torus of this width, with the first piece in its middle.
_BOARD_WIDTH = 32


@dataclass
class _Node:
    number: int
    parent: int | None
    move: object
    children: list[int] = field(default_factory=list)


def analysis(document: dict[str, Any]) -> Game:
    """The game of an analysis, in the current format or the older one."""
    if "format" not in document:
        listed = _field(_field(document, "tree", dict), "nodes", list)
        nodes = _nodes(listed, "node_id", "value")
        current = document.get("current_node")
        selected = None if current is None else _field(current, "node_id", int)
    elif document["format"] == "hive-analysis":
        if (version := _field(document, "version", int)) != _VERSION:
            raise RecordError(f"the analysis has version {version}, and only {_VERSION} is read")
        nodes = _nodes(_field(document, "nodes", list), "id", "move_delta")
        has_selection = document.get("selected_node_id") is not None
        selected = _field(document, "selected_node_id" if has_selection else "root_id", int)
    else:
        raise RecordError("the JSON isn't an analysis from hivegame.com")
    refuse_set_up(document)
    has_drawings = document.get("annotations") is not None
    drawings = _field(document, "annotations", dict) if has_drawings else {}
    line = _line(nodes, _rooted(nodes, selected), drawings)
    tags = {"GameType": stated_game_type(document) or game_type_shown(all_moves(line))}
    return replay(tags["GameType"], line, tags)


def stated_game_type(document: dict[str, Any]) -> str | None:
    """The game type in the field that hivegame.com has for it."""
    has_type = document.get("game_type") is not None
    return game_type_named(_field(document, "game_type", str)) if has_type else None


def refuse_set_up(document: dict[str, Any]) -> None:
    """Raise if the game starts from a position in the site's own notation."""
    for key, value in document.items():
        if value and key in ("hop", "start_hop"):
            reason = f"it starts from a position ({quoted(key)}) in a notation that we don't read"
            raise RecordError(reason)


def _field(holder: object, name: str, kind: type[_T]) -> _T:
    value = holder.get(name) if isinstance(holder, dict) else None
    if not isinstance(value, kind) or isinstance(value, bool):
        raise RecordError(f"'{name}' is missing, or isn't {_KINDS[kind]}")
    return value


def _nodes(listed: list[Any], id_name: str, move_name: str) -> dict[int, _Node]:
    nodes: dict[int, _Node] = {}
    for entry in listed:
        number = _field(entry, id_name, int)
        if number in nodes:
            raise RecordError(f"node {number} is there twice")
        parent = None if entry.get("parent") is None else _field(entry, "parent", int)
        nodes[number] = _Node(number, parent, entry.get(move_name))
    for number, node in nodes.items():
        if node.parent is not None:
            _node(nodes, node.parent).children.append(number)
    # The older export lists no children: they are in the order of the nodes.
    for entry, node in zip(listed, nodes.values(), strict=True):
        if entry.get("children") is not None:
            children = _field(entry, "children", list)
            if any(type(child) is not int for child in children):
                raise RecordError(f"a child of node {entry[id_name]} isn't a whole number")
            if sorted(children) != sorted(node.children):
                raise RecordError(f"node {entry[id_name]} and its children disagree on the tree")
            node.children = children
    return nodes


def _node(nodes: dict[int, _Node], number: int) -> _Node:
    if number not in nodes:
        raise RecordError(f"node {number} is missing")
    return nodes[number]


def _rooted(nodes: dict[int, _Node], selected: int | None) -> _Node:
    """The tree's root, with children reordered so that the main line goes through `selected`."""
    tops = [node for node in nodes.values() if node.parent is None]
    reached = list(tops)
    for node in reached:
        reached += [nodes[child] for child in node.children]
    if len(reached) < len(nodes):
        raise RecordError("the nodes' parents form a loop")
    # The oldest exports have no node for the empty board, and file its drawings under node -1.
    has_root = len(tops) == 1 and tops[0].move is None
    root = tops[0] if has_root else _Node(-1, None, None, [node.number for node in tops])
    if selected is not None:
        node = _node(nodes, selected)
        while node is not root:
            parent = root if node.parent is None else nodes[node.parent]
            parent.children.remove(node.number)
            parent.children.insert(0, node.number)
            node = parent
    return root


def _line(
    nodes: dict[int, _Node], node: _Node, drawings: dict[str, Any], ply: int = 0, depth: int = 0
) -> WrittenLine:
    """The line from `node`, which is ply `ply`, by first children. The others start variations."""
    if depth > MAX_VARIATION_DEPTH:
        raise RecordError(TOO_DEEP, ply=ply)
    line = WrittenLine()
    while True:
        if ply:
            line.moves.append(_move_text(node.move, ply))
        if (drawn := drawings.get(str(node.number))) and (shapes := list(_shapes(drawn))):
            line.drawings[ply] = partial(_in_words, shapes)
        if not node.children:
            return line
        ply += 1
        node, *others = (nodes[child] for child in node.children)
        if others:
            line.variations[ply] = [_line(nodes, n, drawings, ply, depth + 1) for n in others]


def _move_text(move: object, ply: int) -> str:
    try:
        return f"{_field(move, 'piece', str)} {_field(move, 'position', str)}".strip()
    except RecordError as error:
        error.ply = ply
        raise


def _shapes(drawn: object) -> Iterator[tuple[str, list[Hex]]]:
    """What was drawn on one position: for each shape, its name and its one or two cells."""
    for kind in ("arrows", "markers", "highlights"):
        is_absent = isinstance(drawn, dict) and drawn.get(kind) is None
        for shape in [] if is_absent else _field(drawn, kind, list):
            name = _field(shape, "shape", str) if kind == "markers" else kind.removesuffix("s")
            ends = ("from", "to") if kind == "arrows" else ("position",)
            cells = [_field(shape, end, dict) for end in ends]
            yield (
                f"{_field(shape, 'color', str)} {name}".capitalize(),
                [Hex(_field(cell, "q", int), _field(cell, "r", int)) for cell in cells],
            )


def _in_words(shapes: list[tuple[str, list[Hex]]], board: Board) -> str:
    """A comment such as "Red arrow from wA1 to -bQ." """
    tops = {_on_torus(cell): stack[-1] for cell, stack in board.stacks().items()}

    def named(place: Hex) -> str:
        cell = Hex(place.q - _BOARD_WIDTH // 2, place.r - _BOARD_WIDTH // 2)
        if piece := tops.get(_on_torus(cell)):
            return piece
        # A cell is named from a neighbour, which sees it in the opposite direction.
        for side, neighbor in enumerate(cell.neighbors()):
            if piece := tops.get(_on_torus(neighbor)):
                return SPELLINGS[(side + 3) % 6].format(piece)
        return f"the cell ({cell.q}, {cell.r})"

    return " ".join(
        f"{name} {'from' if len(cells) > 1 else 'at'} {' to '.join(map(named, cells))}."
        for name, cells in shapes
    )


def _on_torus(cell: Hex) -> tuple[int, int]:
    return cell.q % _BOARD_WIDTH, cell.r % _BOARD_WIDTH
