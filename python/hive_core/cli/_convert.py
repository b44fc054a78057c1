"""`hive-core convert`: write game records as PGN, game strings or links."""

import argparse
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from tqdm import tqdm

from hive_core import HiveError, RecordError, records
from hive_core._system.console import document_output
from hive_core._system.files import is_stdout_among, replacing, with_wildcards_expanded
from hive_core.cli._game import add_encoding_argument, read_files
from hive_core.cli._output import counted, open_parts


def configure(parser: argparse.ArgumentParser) -> None:
    """Add the command's arguments."""
    parser.add_argument(
        "files",
        nargs="+",
        metavar="FILE",
        help="a record file, a folder, a .zip, a .gz, a database, or -",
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
    add_encoding_argument(parser)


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
    with _open_output(path, names, all_or_nothing=arguments.stop) as write:
        shows_bar = sys.stderr.isatty() and not (path is None and sys.stdout.isatty())
        games = read_files(names, arguments.encoding, report)
        for game in tqdm(games, unit=" games", delay=1, leave=False, disable=not shows_bar):
            try:
                text = records.dumps(game, arguments.to)
            except HiveError as error:
                report(RecordError(str(error), file=game.file, game=game.number))
                continue
            if arguments.to != "pgn":
                write(text + "\n")
            else:
                write("\n" + text if converted else text)
            converted += 1
        summary = f"{counted(converted, 'game')} converted, {counted(errors, 'error')}"
        if converted == 0:
            raise HiveError(f"{summary}: nothing was written")
    print(summary, file=sys.stderr)
    return 1 if errors else 0


@contextmanager
def _open_output(
    path: str | None, names: list[str], *, all_or_nothing: bool
) -> Iterator[Callable[[str], object]]:
    if path is None:
        if is_stdout_among(names):
            raise HiveError("won't write to standard output: it is also an input")
        yield document_output().write
    elif "-" in names and not all_or_nothing:
        # Files can be converted again, but the games that came from a pipe would be lost.
        with open_parts(path, names) as add:
            yield add
    else:
        with replacing(path, inputs=names) as file:
            yield file.write
