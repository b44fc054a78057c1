"""One self-contained HTML page that steps through a game.

A position differs little from the last, so each SVG element is stored once, and the frame of a
position lists its elements by number.
"""

import html
import json
from base64 import b64encode
from collections.abc import Iterator, Mapping, Sequence
from hashlib import sha256
from importlib.resources import files
from string import Template
from typing import Any

from hive_core._drawing import tiles
from hive_core._drawing.geometry import Box, Point
from hive_core._errors import printable
from hive_core._page import frame
from hive_core._page.outline import Note, Outline
from hive_core._text.narration import title
from hive_core._tree import Node
from hive_core._values import Piece

# The view stays still while the hive fits in `_MOST`, and never shows less than `_LEAST`.
_MOST = Point(1250, 1000)
_LEAST = Point(700, 560)


def page(
    root: Node,
    tags: Mapping[str, str],
    *,
    start: int = 0,
    pinned: bool = False,
    notes: Sequence[Note] = (),
) -> str:
    """The page, all in ASCII. It opens after `start` plies.

    `notes` is empty, or has one for each position of the main line, and gives the page a graph.
    """
    outline = Outline(root)
    outline.notes = dict(zip(root.line(), notes, strict=False))
    data = {
        **_frames(outline),
        "nodes": outline.rows(),
        "tags": {"GameType": root.board().game_type, **tags},
        "start": start,
        "pinned": pinned,
    }
    script = asset("shared.js") + asset("page.js")
    return Template(asset("page.html")).substitute(
        title=_heading(tags),
        definitions=tiles.definitions(Piece),
        # Without a "<", no name or comment can close the element that holds it.
        data=json.dumps(data, separators=(",", ":")).replace("<", "\\u003c"),
        style=asset("shared.css") + asset("page.css"),
        script=script,
        script_hash=script_hash(script),
    )


def notebook(root: Node, tags: Mapping[str, str], *, notes: Sequence[Note] = ()) -> str:
    """HTML for a notebook's cell. A frame keeps the page's styles and keys to itself."""
    return (
        f'<iframe title="{_heading(tags)}" sandbox="allow-scripts" '
        'style="width:100%;height:38rem;border:0" '
        f'srcdoc="{html.escape(page(root, tags, notes=notes))}"></iframe>'
    )


def asset(name: str, package: str = "hive_core._page") -> str:
    """One of the package's own templates, styles or scripts."""
    return files(package).joinpath("assets").joinpath(name).read_text("ascii")


def script_hash(script: str) -> str:
    """How a content security policy allows this inline script and no other."""
    return f"'sha256-{b64encode(sha256(script.encode()).digest()).decode()}'"


def _heading(tags: Mapping[str, str]) -> str:
    return html.escape(printable(title(tags))).encode("ascii", "xmlcharrefreplace").decode()


def _frames(outline: Outline) -> dict[str, Any]:
    numbers: dict[str, int] = {}

    def stored(elements: list[str]) -> list[int]:
        return [numbers.setdefault(element, len(numbers)) for element in elements]

    frames, boxes = {}, []
    for node, board in outline.boards():
        elements, box = frame.hive(outline, node, board, best=True)
        frames[outline.id(node)] = {
            "elements": stored(elements),
            "hands": stored(frame.hands(board.hand)),
            **frame.caption(outline, node, board),
        }
        boxes.append(box)
    for shown, view in zip(frames.values(), _views(boxes), strict=True):
        shown["view"] = view
    return {"elements": list(numbers), "frames": frames}


def _views(boxes: Sequence[Box]) -> Iterator[str]:
    """A `viewBox` for each position. Consecutive positions share one for as long as they fit."""
    view, length = boxes[0], 0
    for box in boxes:
        wider = view | box
        if wider.width > max(_MOST.x, view.width) or wider.height > max(_MOST.y, view.height):
            yield from [_roomy(view)] * length
            wider, length = box, 0
        view, length = wider, length + 1
    yield from [_roomy(view)] * length


def _roomy(box: Box) -> str:
    x, y = max(0, _LEAST.x - box.width) / 2, max(0, _LEAST.y - box.height) / 2
    return str(Box(box.left - x, box.top - y, box.right + x, box.bottom + y))
