"""`hive-core add`: add game records to a database."""

import argparse
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

from tqdm import tqdm

from hive_core import RecordError, records
from hive_core._system.exit import end_like_ctrl_c
from hive_core._system.files import is_hidden, with_wildcards_expanded
from hive_core.cli._game import add_encoding_argument, read_files
from hive_core.cli._output import counted
from hive_core.database import Database


def configure(parser: argparse.ArgumentParser) -> None:
    """Add the command's arguments."""
    add = parser.add_argument
    add("database", metavar="DATABASE", help="is made if it is missing")
    add("files", nargs="+", metavar="FILE", help="a record file, folder, archive, database, or -")
    add_encoding_argument(parser)


def run(arguments: argparse.Namespace) -> int:
    """Add each good game, report each bad one, and sum up. Any bad one makes the status 1."""
    good = errors = 0
    names = with_wildcards_expanded(arguments.files)

    def report(error: RecordError) -> None:
        nonlocal errors
        errors += 1
        tqdm.write(f"hive-core: {error}", file=sys.stderr)

    def refused(error: RecordError) -> None:
        nonlocal good
        good -= 1
        report(error)

    def games() -> Iterator[records.Game]:
        nonlocal good
        found = read_files(list(_beside(arguments.database, names)), arguments.encoding, report)
        for game in tqdm(found, unit=" games", leave=False, disable=None):
            good += 1
            yield game

    end_like_ctrl_c()
    with Database(arguments.database) as database:
        added = database.add(games(), on_error=refused)
        summary = f"{counted(added, 'game')} added, {good - added} already there"
        print(f"{summary}, {counted(errors, 'error')}; {len(database)} in all", file=sys.stderr)
    return 1 if errors else 0


def _beside(database: str, names: Iterable[str]) -> Iterator[str]:
    """`names` without the database's own files, even where a folder holds them.

    Reading them as records would fail, and would drop SQLite's locks on them.
    """
    own = Path(database).resolve()
    own_files = {Path(f"{own}{ending}") for ending in ("", "-wal", "-shm", "-journal")}
    for name in names:
        path = Path(name)
        if path.resolve() in own.parents:
            inside = (entry for entry in sorted(path.iterdir()) if not is_hidden(entry.name))
            # A link to a folder could lead back here.
            kept = (entry for entry in inside if not (entry.is_symlink() and entry.is_dir()))
            yield from _beside(database, map(str, kept))
        elif path.resolve() not in own_files:
            yield name
