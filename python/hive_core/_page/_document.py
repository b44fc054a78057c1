"""The page's template, filled in."""

import html
import json
from base64 import b64encode
from collections.abc import Sequence
from hashlib import sha256
from importlib.resources import files
from string import Template

from hive_core._narration import title
from hive_core._page._frames import Note, frames
from hive_core._printable import printable
from hive_core._values import Piece
from hive_core.records import Game
from hive_core.svg import _tiles


def page(game: Game, *, start: int = 0, pinned: bool = False, notes: Sequence[Note] = ()) -> str:
    """The page, all in ASCII. It opens after `start` plies, and has a graph if it has `notes`."""
    template, style, script = (
        files("hive_core._page").joinpath(f"page.{kind}").read_text("ascii")
        for kind in ("html", "css", "js")
    )
    data = {
        **frames(game, notes),
        "tags": {"GameType": game.game_type, **game.tags},
        "start": start,
        "pinned": pinned,
    }
    heading = html.escape(printable(title(game.tags)))
    return Template(template).substitute(
        title=heading.encode("ascii", "xmlcharrefreplace").decode(),
        definitions=_tiles.definitions(Piece),
        # Without a "<", no name or comment can close the element that holds it.
        data=json.dumps(data, separators=(",", ":")).replace("<", "\\u003c"),
        style=style,
        script=script,
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),
    )
