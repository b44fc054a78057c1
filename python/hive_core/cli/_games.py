"""`hive-core games`: list or export the games of a database."""

import argparse
import sys
from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from hive_core import HiveError, records
from hive_core._errors import printable
from hive_core._system.arguments import whole
from hive_core._system.console import document_output
from hive_core._system.files import is_stdout_among, replacing
from hive_core.cli._output import counted
from hive_core.cli._search import (
    add_position_arguments,
    add_search_arguments,
    filters_of,
    position_of,
)
from hive_core.database import Database, Entry

_FORMATS = {".pgn": "pgn", ".uhp": "uhp"}
_SCORES = {"WhiteWins": "1-0", "BlackWins": "0-1", "Draw": "draw", None: "-"}


def configure(parser: argparse.ArgumentParser) -> None:
    """Add the command's arguments."""
    add_search_arguments(parser)
    add_position_arguments(parser)
    add = parser.add_argument
    add("--limit", type=int, metavar="N", help="only the newest N games")
    add(
        "--to",
        choices=["list", "pgn", "uhp", "link"],
        help="(default: by FILE's ending, else list)",
    )
    add("-o", "--output", metavar="FILE", help="write here instead of to standard output")


def run(arguments: argparse.Namespace) -> int:
    """Write the games that pass the filters, and that reached the position if there is one."""
    path = None if arguments.output == "-" else arguments.output
    format: Any = arguments.to or _FORMATS.get(Path(path or "").suffix.lower(), "list")
    limit = None if arguments.limit is None else whole("--limit", arguments.limit, 1)
    if path is None and is_stdout_among([arguments.database]):
        raise HiveError("won't write to standard output: it is also an input")
    with Database(arguments.database, create=False) as database:
        board = position_of(arguments, database) if arguments.game or arguments.moves else None
        entries = database.entries(board, limit=limit, **filters_of(arguments))
        if path and not entries:
            raise HiveError("no game was found: nothing was written")
        stream = sys.stdout if format == "list" else document_output()
        inputs = [arguments.database, *filter(None, [arguments.game])]
        with replacing(path, inputs=inputs) if path else nullcontext(stream) as output:
            if format == "list":
                output.writelines(_lines(entries))
            else:
                for entry in entries:
                    print(records.dumps(database.get(entry.id), format), file=output)
    print(counted(len(entries), "game"), file=sys.stderr)
    return 0


def _lines(entries: list[Entry]) -> Iterator[str]:
    players = [printable(f"{e.white or '?'} vs {e.black or '?'}") for e in entries]
    width = max(map(len, ["Players", *players]))
    yield f"{'Id':>6}  {'Date':<10}  {'Players':<{width}}  Result  Plies  Game type\n"
    for entry, names in zip(entries, players, strict=True):
        yield (
            f"{entry.id:>6}  {entry.date or '-':<10}  {names:<{width}}  {_SCORES[entry.result]:<6}"
            f"  {entry.plies:>5}  {entry.game_type}\n"
        )
