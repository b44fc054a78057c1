"""The trees that hivegame.com's analysis board saves as JSON."""

from collections.abc import Iterator
from functools import partial
from typing import Any, TypeVar

from hive_core._errors import RecordError
from hive_core._native import Board
from hive_core._text.narration import SPELLINGS
from hive_core._values import Hex
from hive_core.records._game import Game
from hive_core.records._replay import (
    Transcript,
    game_type_named,
    game_type_shown,
    replay,
    start_of_hop,
)

_T = TypeVar("_T")

_VERSION = 1
_KINDS = {int: "a whole number", str: "text", list: "a list", dict: "an object"}
# The site's board is a torus of this width, with the first piece in its middle.
_BOARD_WIDTH = 32


def analysis(document: dict[str, Any]) -> Game:
    """The game of an analysis, in the current format or the older one."""
    if "format" not in document:
        listed = _field(_field(document, "tree", dict), "nodes", list)
        id_name, move_name = "node_id", "value"
        current = document.get("current_node")
        selected = None if current is None else _field(current, "node_id", int)
    elif document["format"] == "hive-analysis":
        if (version := _field(document, "version", int)) != _VERSION:
            raise RecordError(f"the analysis has version {version}, and only {_VERSION} is read")
        listed, id_name, move_name = _field(document, "nodes", list), "id", "move_delta"
        has_selection = document.get("selected_node_id") is not None
        selected = _field(document, "selected_node_id" if has_selection else "root_id", int)
    else:
        raise RecordError("the JSON isn't an analysis from hivegame.com")
    children = _children(listed, id_name, selected)
    moves = {entry[id_name]: entry.get(move_name) for entry in listed}
    has_drawings = document.get("annotations") is not None
    drawings = _field(document, "annotations", dict) if has_drawings else {}
    written = _transcript(children, moves, drawings)
    start = stated_start(document) or stated_game_type(document) or game_type_shown(written.moves)
    game = replay(start, written, {})
    game.tags["GameType"] = game.game_type
    return game


def stated_game_type(document: dict[str, Any]) -> str | None:
    """The game type in the field that hivegame.com has for it."""
    has_type = document.get("game_type") is not None
    return game_type_named(_field(document, "game_type", str)) if has_type else None


def stated_start(document: dict[str, Any]) -> str | None:
    """The position string of the set-up position that the game starts from, if it has one."""
    if not document.get("start_hop"):
        return None
    start = start_of_hop(_field(document, "start_hop", str))
    stated, shown = stated_game_type(document), Board(start).game_type
    if stated not in (None, shown):
        raise RecordError(f"'game_type' says {stated}, but 'start_hop' {shown}")
    return start


def _field(holder: object, name: str, kind: type[_T]) -> _T:
    value = holder.get(name) if isinstance(holder, dict) else None
    if not isinstance(value, kind) or isinstance(value, bool):
        raise RecordError(f"'{name}' is missing, or isn't {_KINDS[kind]}")
    return value


def _children(listed: list[Any], id_name: str, selected: int | None) -> dict[int | None, list[int]]:
    """Each node's children, in an order that leads to `selected`. Under None are the top nodes."""
    parents: dict[int, int | None] = {}
    for entry in listed:
        number = _field(entry, id_name, int)
        if number in parents:
            raise RecordError(f"node {number} is there twice")
        parents[number] = None if entry.get("parent") is None else _field(entry, "parent", int)
    children: dict[int | None, list[int]] = {number: [] for number in (None, *parents)}
    for named in (*parents.values(), selected):
        if named not in children:
            raise RecordError(f"node {named} is missing")
    for number, parent in parents.items():
        children[parent].append(number)
    # The older export lists no children: they are in the order of the nodes.
    for entry, number in zip(listed, parents, strict=True):
        if entry.get("children") is not None:
            stated = _field(entry, "children", list)
            if any(type(child) is not int for child in stated):
                raise RecordError(f"a child of node {number} isn't a whole number")
            if sorted(stated) != sorted(children[number]):
                raise RecordError(f"node {number} and its children disagree on the tree")
            children[number] = stated
    reached = list(children[None])
    for number in reached:
        reached += children[number]
    if len(reached) < len(parents):
        raise RecordError("the nodes' parents form a loop")
    while selected is not None:
        siblings = children[parents[selected]]
        siblings.insert(0, siblings.pop(siblings.index(selected)))
        selected = parents[selected]
    return children


def _transcript(
    children: dict[int | None, list[int]], moves: dict[int, object], drawings: dict[str, Any]
) -> Transcript:
    # The oldest exports have no node for the empty board, and file its drawings under node -1.
    tops = children[None]
    root = tops[0] if len(tops) == 1 and moves[tops[0]] is None else None
    written, pending = Transcript(), [(root, 0, 0)]
    while pending:
        node, parent, ply = pending.pop()
        if ply and node is not None:
            if parent != len(written.moves):
                written.parents[len(written.moves) + 1] = parent
            written.moves.append(_move_text(moves[node], ply))
        number, drawn = len(written.moves), drawings.get(str(-1 if node is None else node))
        if drawn and (shapes := list(_shapes(drawn))):
            written.drawings[number] = partial(_in_words, shapes)
        pending += [(child, number, ply + 1) for child in reversed(children[node])]
    return written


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
