"""Game records: PGN, BoardSpace SGF, hivegame.com's JSON and links, game strings and move lists.

`read` and `loads` recognise the format from the content and check every move, in variations too.
`dumps` writes PGN, game strings and links.
"""

from hive_core.records._game import MAX_VARIATION_DEPTH, Game, Variation
from hive_core.records._read import loads, read
from hive_core.records._write import dumps

__all__ = ["MAX_VARIATION_DEPTH", "Game", "Variation", "dumps", "loads", "read"]
