"""`hive-core uhp`: be a UHP engine on standard input and output."""

import argparse

from hive_core._engine import Engine
from hive_core._native import Server
from hive_core.uhp._stdio import run as run_engine


def configure(parser: argparse.ArgumentParser) -> None:
    """Add the command's arguments. Each sets the first value of a UHP option."""
    parser.add_argument("--threads", type=int, metavar="N", help="NumThreads (default: 1)")
    parser.add_argument("--table-mb", type=int, metavar="N", help="TableSizeMiB (default: 32)")
    parser.add_argument("--level", metavar="X", help="Level, from 1 to 5 (default: 5)")
    parser.add_argument("--network", metavar="FILE", help="NetworkFile (default: the built-in one)")
    parser.add_argument("--book", metavar="FILE", help="BookFile: an opening book (default: none)")
    parser.add_argument(
        "--seed",
        type=int,
        metavar="N",
        help="Seed: varies the moves of a book or a weak level (default: 0)",
    )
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
    server = Server(Engine()._searcher, None, [], arguments.tournament, arguments.repetition)
    for name, value in {
        "TableSizeMiB": arguments.table_mb,
        "NumThreads": arguments.threads,
        "Level": arguments.level,
        "NetworkFile": arguments.network,
        "BookFile": arguments.book,
        "Seed": arguments.seed,
        "BackgroundPondering": arguments.ponder,
    }.items():
        if value is not None:
            server.preset(name, str(value))
    run_engine(server)
    return 0
