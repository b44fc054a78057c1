"""`hive-core uhp`: be a UHP engine on standard input and output."""

import argparse

from hive_core.uhp._searcher import Searcher
from hive_core.uhp._stdio import run as run_engine


def configure(parser: argparse.ArgumentParser) -> None:
    """Add the command's arguments. Each sets the first value of a UHP option."""
    parser.add_argument("--threads", type=int, metavar="N", help="NumThreads (default: 1)")
    parser.add_argument("--table-mb", type=int, metavar="N", help="TableSizeMiB (default: 32)")
    parser.add_argument("--level", type=float, metavar="X", help="Level, from 1 to 5 (default: 5)")
    parser.add_argument("--network", metavar="FILE", help="NetworkFile (default: the built-in one)")
    parser.add_argument(
        "--ponder", action="store_true", help="BackgroundPondering: think on the opponent's time"
    )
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
    for option, value in [
        (searcher.table_mb, arguments.table_mb),
        (searcher.threads, arguments.threads),
        (searcher.level, arguments.level),
        (searcher.network, arguments.network),
        (searcher.ponders, arguments.ponder),
    ]:
        if value is not None:
            option.set(str(value))
    run_engine(searcher, tournament=arguments.tournament, repetition=arguments.repetition)
    return 0
