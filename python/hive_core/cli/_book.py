"""`hive-core book`: make an opening book from a database."""

import argparse
import sys

from hive_core.cli._output import counted
from hive_core.cli._search import add_search_arguments, filters_of
from hive_core.database import Database


def configure(parser: argparse.ArgumentParser) -> None:
    """Add the command's arguments."""
    add_search_arguments(parser)
    add = parser.add_argument
    add("-o", "--output", required=True, metavar="FILE", help="the book to write")
    add("--plies", type=int, default=12, metavar="N", help="of each game (default: 12)")
    add("--min-games", type=int, default=2, metavar="N", help="that played a move (default: 2)")


def run(arguments: argparse.Namespace) -> int:
    """Write the book, and say how large it is."""
    with Database(arguments.database, create=False) as database:
        moves = database.write_book(
            arguments.output,
            plies=arguments.plies,
            min_games=arguments.min_games,
            **filters_of(arguments),
        )
    print(f"{counted(moves, 'move')} written", file=sys.stderr)
    return 0
