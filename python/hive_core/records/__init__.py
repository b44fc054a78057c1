"""Game records: PGN, BoardSpace SGF, hivegame.com's JSON and links, game strings and move lists.

`read` and `loads` recognise the format from the content and check every move, in variations too.
`dumps` writes PGN, game strings and links.
"""

from typing import TYPE_CHECKING

from hive_core._drawing.shapes import Shape
from hive_core._tree import MAX_VARIATION_DEPTH, Node
from hive_core.records._game import Game
from hive_core.records._old_pickles import PickledVariation as _PickledVariation
from hive_core.records._read import loads, read
from hive_core.records._write import dumps

__all__ = ["MAX_VARIATION_DEPTH", "Game", "Node", "Shape", "dumps", "loads", "read"]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name == "Variation":  # Pickles of version 2 name this class.
            return _PickledVariation
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
