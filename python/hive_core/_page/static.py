"""One self-contained HTML page that steps through games, and on which puzzles are solved.

A position differs little from the last, so each SVG element and stack is stored once, and the frame
of a position lists them by number.
"""

import html
import json
import re
from base64 import b64encode
from collections.abc import Iterable, Mapping, Sequence
from hashlib import sha256
from importlib.resources import files
from string import Template
from typing import Any, NamedTuple

from hive_core._drawing.scene import Scene, scene
from hive_core._drawing.shapes import Shape
from hive_core._errors import HiveError, printable
from hive_core._native import Board, Move
from hive_core._page import frame
from hive_core._page.outline import Note, Outline
from hive_core._page.puzzle import Puzzle, recorded
from hive_core._text.narration import last_step, title
from hive_core._tree import Node

SCRIPTS = ("shared", "camera", "picture", "hive", "picking")
"""The modules in `assets/` that both pages use. Each imports only from those before it."""
MOST_ENTRIES = 500
MOST_STEPS = 40
"""The positions of one puzzle in which a page asks for a move, besides those of one solution."""

_IMPORT = re.compile(r"^import [^;]*;\n", re.MULTILINE)


class Entry(NamedTuple):
    """A game on a page. It opens on the puzzle that its tags describe, if they do.

    `puzzle` sets another task, at the node that is given with it. `notes` is empty, or has one for
    each position of the main line, and gives the game a graph.
    """

    root: Node
    tags: Mapping[str, str]
    puzzle: tuple[Node, Puzzle] | None = None
    notes: Sequence[Note] = ()


def page(
    root: Node,
    tags: Mapping[str, str],
    *,
    start: int | None = None,
    pinned: bool = False,
    notes: Sequence[Note] = (),
) -> str:
    """The page of one game, all in ASCII. It opens after `start` plies, or else on its puzzle."""
    return _document([Entry(root, tags, notes=notes)], title(tags), start, pinned)


def collection(entries: Iterable[Entry], heading: str = "", *, pinned: bool = False) -> str:
    """The page of several games or puzzles, with a list to choose from, all in ASCII."""
    listed = [entry for _, entry in zip(range(MOST_ENTRIES + 1), entries, strict=False)]
    if not listed:
        raise HiveError("there are no games to put on the page")
    if len(listed) > MOST_ENTRIES:
        raise HiveError(f"a page holds at most {MOST_ENTRIES} games or puzzles")
    usual = "Hive" if listed[1:] else title(listed[0].tags)
    return _document(listed, heading or usual, None, pinned)


def notebook(root: Node, tags: Mapping[str, str], *, notes: Sequence[Note] = ()) -> str:
    """HTML for a notebook's cell. A frame keeps the page's styles and keys to itself."""
    return (
        f'<iframe title="{_heading(title(tags))}" sandbox="allow-scripts" '
        'style="width:100%;height:38rem;border:0" '
        f'srcdoc="{html.escape(page(root, tags, notes=notes))}"></iframe>'
    )


def asset(name: str, package: str = "hive_core._page") -> str:
    """One of the package's own templates, styles or scripts."""
    return files(package).joinpath("assets").joinpath(name).read_text("ascii")


def script_hash(script: str) -> str:
    """How a content security policy allows this inline script and no other."""
    return f"'sha256-{b64encode(sha256(script.encode()).digest()).decode()}'"


def _heading(text: str) -> str:
    return html.escape(printable(text)).encode("ascii", "xmlcharrefreplace").decode()


def _document(entries: list[Entry], heading: str, start: int | None, pinned: bool) -> str:
    parts = _Parts()
    games = [_game(entry, start, parts) for entry in entries]
    data = {"games": games, "parts": parts.listed, "geometry": frame.GEOMETRY, "pinned": pinned}
    modules = (*SCRIPTS, "solving", "page")
    script = "".join(_IMPORT.sub("", asset(f"{name}.js")) for name in modules)
    return Template(asset("page.html")).substitute(
        title=_heading(heading),
        definitions=frame.definitions(),
        # Without a "<", no name or comment can close the element that holds it.
        data=json.dumps(data, separators=(",", ":")).replace("<", "\\u003c"),
        style=asset("shared.css") + asset("hive.css") + asset("page.css"),
        script=script,
        script_hash=script_hash(script),
    )


class _Parts:
    """The elements and stacks of a page's frames, each of which is stored once."""

    def __init__(self) -> None:
        self.listed: list[object] = []
        self._numbers: dict[str, int] = {}

    def frame(self, board: Board, drawing: Scene, shapes: Iterable[Shape] = ()) -> dict[str, Any]:
        shown = frame.drawn(board.stacks(), drawing, shapes) | {"hands": frame.hands(board.hand)}
        for name in "elements", "stacks", "hands":
            shown[name] = [*map(self._number, shown[name])]
        return shown

    def _number(self, part: object) -> int:
        number = self._numbers.setdefault(str(part), len(self.listed))
        if number == len(self.listed):
            self.listed.append(part)
        return number


def _game(entry: Entry, start: int | None, parts: _Parts) -> dict[str, Any]:
    root, tags, found, notes = entry
    outline = Outline(root)
    outline.notes = dict(zip(root.line(), notes, strict=False))
    frames = {
        outline.id(node): parts.frame(
            board, frame.hive(outline, node, board, best=True), node.shapes
        )
        | frame.caption(outline, node, board)
        for node, board in outline.boards()
    }
    game = {
        "title": title(tags),
        "frames": frames,
        "nodes": outline.rows(),
        "tags": {"GameType": root.board().game_type, **tags},
        "start": start or 0,
    }
    if found is None and start is None and not notes:
        found = recorded(root, tags)
    if found and found[1].lines:
        node, puzzle = found
        game |= {"start": outline.id(node), "task": puzzle.task, "steps": _steps(puzzle, parts)}
    return game


def _steps(puzzle: Puzzle, parts: _Parts) -> list[dict[str, Any]]:
    """Each position in which the student moves, with what comes of each accepted move.

    Past `MOST_STEPS`, a winning move ends the puzzle. The first solution is always played out.
    """

    def shown(board: Board) -> dict[str, Any]:
        last = last_step(board)
        ends = (last.start, last.end) if last else (None, None)
        drawing = scene(board.stacks(), last=ends, pinned=board.pinned())
        return parts.frame(board, drawing) | {"move": last.text if last else ""}

    steps: list[dict[str, Any]] = []
    pending = [(puzzle, True)]
    for asked, is_first in pending:
        accepted: list[dict[str, Any]] = []
        for move in asked.lines:
            _, answer, rest = asked.attempt(move)
            board = asked.board.copy()
            board.push(move)
            result: dict[str, Any] = {"piece": move.piece, "to": move.to, "frames": [shown(board)]}
            leads = is_first and not accepted
            if answer is not None and (not rest or leads or len(pending) < MOST_STEPS):
                board.push(answer)
                result["frames"].append(shown(board))
                if rest:
                    result["next"] = len(pending)
                    pending.append((rest, leads))
            accepted.append(result)
        legal = asked.board.legal_moves()
        steps.append(
            {
                "frame": shown(asked.board),
                "turn": asked.board.turn,
                "moves": frame.destinations(legal),
                "mustPass": legal == [Move.PASS],
                "accepted": accepted,
            }
        )
    return steps
