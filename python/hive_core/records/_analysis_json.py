"""The trees of moves that hivegame.com's analysis board saves, in its current and older export."""

import json
import re
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Any, TypeVar

from hive_core._errors import RecordError
from hive_core.records import _limits
from hive_core.records._game import Game
from hive_core.records._game_type import game_type_named, game_type_shown
from hive_core.records._messages import quoted
from hive_core.records._patterns import many
from hive_core.records._replay import replay

_T = TypeVar("_T")

_VERSION = 1
_STRING = '"' + many(r'[^"\\\n]++|\\.') + '"'
# An object ends at the brace that nothing of it follows, a damaged one where the next begins.
_OBJECT = re.compile(
    many(rf'[^"}}\n]++|\n(?!\{{"(?:format|current_node)")|{_STRING}|"[^\n]*+|\}}(?=\s*+[,\]}}])')
    + r"\}?"
)
_BRACKET = re.compile(rf'{_STRING}|"[^\n]*+|([\[\]{{}}])')
_KINDS = {int: "a whole number", str: "text", list: "a list", dict: "an object"}


@dataclass
class _Node:
    parent: int | None
    move: object
    children: list[int] = field(default_factory=list)


def end_of(text: str, start: int) -> int:
    """Where the JSON object at `start` ends."""
    found = _OBJECT.match(text, start)
    assert found is not None
    return found.end()


def parse(text: str) -> Game:
    """The line from the root through the selected node, and on by each node's first child."""
    document = _load(text)
    if "tree" in document and "format" not in document:
        listed = _field(_field(document, "tree", dict), "nodes", list)
        nodes = _nodes(listed, "node_id", "value")
        current = document.get("current_node")
        selected = None if current is None else _field(current, "node_id", int)
    elif document.get("format") == "hive-analysis":
        if (version := _field(document, "version", int)) != _VERSION:
            raise RecordError(f"the analysis has version {version}, and only {_VERSION} is read")
        nodes = _nodes(_field(document, "nodes", list), "id", "move_delta")
        has_selection = document.get("selected_node_id") is not None
        selected = _field(document, "selected_node_id" if has_selection else "root_id", int)
    else:
        raise RecordError("the JSON isn't an analysis from hivegame.com")
    line = _line_through(nodes, selected)
    if line and line[0].move is None:
        del line[0]
    moves = [_move_text(node.move, ply) for ply, node in enumerate(line, 1)]
    has_type = document.get("game_type") is not None
    name = _field(document, "game_type", str) if has_type else game_type_shown(moves)
    tags = {"GameType": game_type_named(name)}
    return Game._owning(replay(tags["GameType"], moves, tags), tags, {})


def _load(text: str) -> dict[str, Any]:
    steps = (1 if found[1] in "[{" else -1 for found in _BRACKET.finditer(text) if found[1])
    if any(depth > _limits.NESTING for depth in accumulate(steps)):
        raise RecordError(f"the JSON is nested past the limit of {_limits.NESTING}")
    try:
        # A text that is cut short has its error on its last line, not the one after.
        document: dict[str, Any] = json.loads(text.rstrip(), object_pairs_hook=_without_repeats)
    except json.JSONDecodeError as error:
        reason = f"the JSON is damaged at column {error.colno}: {error.msg}"
        raise RecordError(reason, line=error.lineno) from None
    except RecordError:
        raise
    except ValueError:
        raise RecordError("the JSON holds a number that is too long") from None
    return document


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for name, value in pairs:
        if name in fields and fields[name] != value:
            raise RecordError(f"an object has two values for {quoted(name)}")
        fields[name] = value
    return fields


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
        nodes[number] = _Node(parent, entry.get(move_name))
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


def _line_through(nodes: dict[int, _Node], selected: int | None) -> list[_Node]:
    if not nodes and selected is None:
        return []
    line = [_node(nodes, next(iter(nodes)) if selected is None else selected)]
    while (parent := line[-1].parent) is not None:
        line.append(nodes[parent])
        if len(line) > len(nodes):
            raise RecordError("the nodes' parents form a loop")
    line.reverse()
    while line[-1].children:
        line.append(nodes[line[-1].children[0]])
    return line


def _move_text(move: object, ply: int) -> str:
    try:
        return f"{_field(move, 'piece', str)} {_field(move, 'position', str)}".strip()
    except RecordError as error:
        error.ply = ply
        raise
