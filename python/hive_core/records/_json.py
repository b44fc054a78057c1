"""hivegame.com's JSON: the trees that its analysis board saves, and the games of its bot API."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import accumulate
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
    replay_list,
)
from hive_core.records._result import result_in
from hive_core.records._syntax import NESTING, many, quoted

_T = TypeVar("_T")

_VERSION = 1
_STRING = '"' + many(r'[^"\\\n]++|\\.') + '"'
# An object ends at the first closing brace that isn't followed by a comma or another closing
# bracket. A damaged object ends at a line that starts the next one.
_OBJECT = re.compile(
    many(
        rf'[^"}}\n]++|\n(?!\{{"(?:format|current_node|success)")|{_STRING}|"[^\n]*+|\}}(?=\s*+[,\]}}])'
    )
    + r"\}?"
)
_BRACKET = re.compile(rf'{_STRING}|"[^\n]*+|([\[\]{{}}])')
_KINDS = {int: "a whole number", str: "text", list: "a list", dict: "an object"}
_BOT_TAGS = {
    "nanoid": "GameId",
    "white_id": "WhiteId",
    "black_id": "BlackId",
    "conclusion": "Termination",
}
_DATE = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}")
# The site's board is a torus of this width, with the first piece in its middle.
_BOARD_WIDTH = 32


@dataclass
class _Node:
    number: int
    parent: int | None
    move: object
    children: list[int] = field(default_factory=list)


def end_of(text: str, start: int) -> int:
    """Where the JSON object, or the list of objects, at `start` ends."""
    if text[start] == "[":
        depth = 0
        for bracket in _BRACKET.finditer(text, start):
            if bracket[1] and not (depth := depth + (1 if bracket[1] in "[{" else -1)):
                return bracket.end()
        return len(text)
    found = _OBJECT.match(text, start)
    assert found is not None
    return found.end()


def parse(text: str) -> list[Game | RecordError]:
    """The game of an analysis, or each game of a list or of the bot API's reply."""
    document = _load(text)
    if isinstance(document, dict) and "data" in document:
        document = document["data"]
    if isinstance(document, dict) and "games" in document:
        document = _field(document, "games", list)
    if document == []:
        raise RecordError("the JSON's list of games is empty")
    found: list[Game | RecordError] = []
    for entry in document if isinstance(document, list) else [document]:
        try:
            if not isinstance(entry, dict) or not entry.keys() & {"format", "tree", "history"}:
                raise RecordError("the JSON isn't an analysis or a game from hivegame.com")
            found.append(_bot_game(entry) if "history" in entry else _analysis(entry))
        except RecordError as error:
            found.append(error.with_traceback(None))
    return found


def _bot_game(document: dict[str, Any]) -> Game:
    _refuse_set_up(document)
    history = _field(document, "history", str).split(";")
    tags = {"GameType": _game_type(document) or game_type_shown(history)}
    if date := _DATE.match(str(document.get("created_at"))):
        tags["Date"] = date[0].replace("-", ".")
    for key, name in _BOT_TAGS.items():
        if isinstance(value := document.get(key), str):
            tags[name] = value
    # A game that an organiser decided is "Adjudicated", and has its result in the second field.
    said = (str(document.get(key)) for key in ("game_status", "tournament_game_result"))
    if result := next(filter(None, map(result_in, said)), None):
        tags["Result"] = result
    return replay_list(tags["GameType"], history, tags)


def _analysis(document: dict[str, Any]) -> Game:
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
    _refuse_set_up(document)
    has_drawings = document.get("annotations") is not None
    drawings = _field(document, "annotations", dict) if has_drawings else {}
    line = _line(nodes, _rooted(nodes, selected), drawings)
    tags = {"GameType": _game_type(document) or game_type_shown(all_moves(line))}
    return replay(tags["GameType"], line, tags)


def _game_type(document: dict[str, Any]) -> str | None:
    has_type = document.get("game_type") is not None
    return game_type_named(_field(document, "game_type", str)) if has_type else None


def _refuse_set_up(document: dict[str, Any]) -> None:
    for key, value in document.items():
        if value and (key == "hop" or key.startswith("start_")):
            reason = f"it starts from a position ({quoted(key)}) in a notation that we don't read"
            raise RecordError(reason)


def _load(text: str) -> Any:
    steps = (1 if found[1] in "[{" else -1 for found in _BRACKET.finditer(text) if found[1])
    if any(depth > NESTING for depth in accumulate(steps)):
        raise RecordError(f"the JSON is nested past the limit of {NESTING}")
    try:
        # Without the trailing newline, a truncated text reports its error on its own last line.
        return json.loads(text.rstrip(), object_pairs_hook=_without_repeats)
    except json.JSONDecodeError as error:
        reason = f"the JSON is damaged at column {error.colno}: {error.msg}"
        raise RecordError(reason, line=error.lineno) from None
    except RecordError:
        raise
    except ValueError:
        raise RecordError("the JSON holds a number that is too long") from None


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
