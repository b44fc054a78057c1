"""Game records: PGN, BoardSpace SGF, hivegame.com's JSON, game strings and pasted move lists.

`read` and `loads` recognise the format from the content and check every move. `dumps` writes PGN
and game strings.
"""

from hive_core.records._game import Game
from hive_core.records._read import loads, read
from hive_core.records._write import dumps

__all__ = ["Game", "dumps", "loads", "read"]
