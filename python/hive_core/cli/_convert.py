"""`hive-core convert`: write game records as PGN, game strings or links."""

import argparse
import sys
from collections.abc import Callable, Iterator
from contextlib import nullcontext

from tqdm import tqdm

from hive_core import HiveError, RecordError, records
from hive_core._system.console import document_output
from hive_core._system.files import is_stdout_among, replacing, with_wildcards_expanded
from hive_core.cli._game import standard_input


def configure(parser: argparse.ArgumentParser) -> None:
    """Add the command's arguments."""
    parser.add_argument(
        "files", nargs="+", metavar="FILE", help="a record file, a folder, a .zip, a .gz, or -"
    )
    parser.add_argument(
        "--to",
        required=True,
        choices=["pgn", "uhp", "link"],
        help="uhp is one game string a line, and link one link to hivegame.com a line",
    )
    parser.add_argument(
        "-o", "--output", metavar="FILE", help="write here instead of to standard output"
    )
    parser.add_argument(
        "--stop", action="store_true", help="stop at the first bad game, and write no file"
    )


def run(arguments: argparse.Namespace) -> int:
    """Write each good game, report each bad one, and sum up. Any bad one makes the status 1."""
    converted = errors = 0

    def report(error: RecordError) -> None:
        nonlocal errors
        if arguments.stop:
            raise error
        errors += 1
        tqdm.write(f"hive-core: {error}", file=sys.stderr)

    names = with_wildcards_expanded(arguments.files)
    path = None if arguments.output == "-" else arguments.output
    output = nullcontext(document_output()) if path is None else replacing(path, inputs=names)
    with output as file:
        if path is None and is_stdout_among(names):
            raise HiveError("won't write to standard output: it is also an input")
        shows_bar = sys.stderr.isatty() and not file.isatty()
        games = _games(names, report)
        for game in tqdm(games, unit=" games", delay=1, leave=False, disable=not shows_bar):
            try:
                text = records.dumps(game, arguments.to)
            except HiveError as error:
                report(RecordError(str(error), file=game.file, game=game.number))
                continue
            if arguments.to != "pgn":
                file.write(text + "\n")
            else:
                file.write("\n" + text if converted else text)
            converted += 1
        summary = f"{_counted(converted, 'game')} converted, {_counted(errors, 'error')}"
        if converted == 0:
            raise HiveError(f"{summary}: nothing was written")
    print(summary, file=sys.stderr)
    return 1 if errors else 0


def _games(names: list[str], report: Callable[[RecordError], None]) -> Iterator[records.Game]:
    for name in names:
        try:
            games = records.read(standard_input() if name == "-" else name, on_error=report)
        except OSError as error:
            report(RecordError(f"can't read it: {error.strerror}", file=name))
        else:
            yield from games


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"
