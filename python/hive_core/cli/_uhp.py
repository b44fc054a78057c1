"""`hive-core uhp`: be a UHP engine on standard input and output."""

import argparse

from hive_core.uhp._searcher import Searcher
from hive_core.uhp._stdio import run as run_engine


def configure(parser: argparse.ArgumentParser) -> None:
    """Add the command's arguments. Each sets the first value of a UHP option."""
    parser.add_argument("--threads", type=int, metavar="N", help="NumThreads (default: 1)")
    parser.add_argument("--table-mb", type=int, metavar="N", help="TableSizeMiB (default: 32)")
    for flag, meaning in [
        ("--tournament", "TournamentRule: ban the Queen on each side's first turn"),
        ("--repetition", "RepetitionDraw: draw at the third occurrence of a position"),
    ]:
        parser.add_argument(
            flag,
            action=argparse.BooleanOptionalAction,
            default=True,
            help=f"{meaning} (default: on)",
        )


def run(arguments: argparse.Namespace) -> int:
    """Answer commands until `exit` or the end of the input."""
    searcher = Searcher()
    if arguments.table_mb is not None:
        searcher.table_mb.set(str(arguments.table_mb))
    if arguments.threads is not None:
        searcher.threads.set(str(arguments.threads))
    run_engine(searcher, tournament=arguments.tournament, repetition=arguments.repetition)
    return 0
