"""`hive-core report`: show a player's openings and mistakes in a database."""

import argparse
import sys

from hive_core import HiveError
from hive_core._errors import printable
from hive_core.cli._search import add_search_arguments, filters_of
from hive_core.database import Database


def configure(parser: argparse.ArgumentParser) -> None:
    """Add the command's arguments."""
    add_search_arguments(parser, player_flag=False)
    add = parser.add_argument
    add("player", metavar="PLAYER", help="the name, as the games give it")
    add("--opening-moves", type=int, default=3, metavar="N", help="in an opening (default: 3)")


def run(arguments: argparse.Namespace) -> int:
    """Print the report."""
    with Database(arguments.database, create=False) as database:
        report = database.report(opening_moves=arguments.opening_moves, **filters_of(arguments))
    if not report.games:
        raise HiveError(printable(f"{arguments.database} has no such games of {arguments.player}"))
    print(report)
    if report.reviewed < report.games:
        print("\n`hive-core analyse DATABASE --player NAME` reviews the games.", file=sys.stderr)
    return 0
