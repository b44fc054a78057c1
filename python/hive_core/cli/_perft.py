"""`hive-core perft`: count the move sequences of a given length."""

import argparse
from time import perf_counter

from hive_core import backend
from hive_core.cli._game import add_game_argument, load_game


def configure(parser: argparse.ArgumentParser) -> None:
    """Add the command's arguments."""
    add_game_argument(parser, tournament=True)
    parser.add_argument("--depth", type=int, required=True, metavar="N", help="plies to count")
    parser.add_argument("--threads", type=int, default=1, metavar="N", help="(default: 1)")
    parser.add_argument(
        "--divide", action="store_true", help="also print the count under each first move"
    )


def run(arguments: argparse.Namespace) -> int:
    """Print the count, with its time and rate."""
    board = load_game(arguments)
    depth, threads = arguments.depth, arguments.threads
    start = perf_counter()
    counts = board.divide(depth, threads=threads) if arguments.divide else {}
    nodes = sum(counts.values()) if arguments.divide else board.perft(depth, threads=threads)
    seconds = max(perf_counter() - start, 1e-9)
    if counts and board.outcome:
        # Perft plays on past a repetition, but a drawn board won't write moves.
        board.decline_draw()
    for move, count in counts.items():
        print(f"{board.uhp(move)}\t{count}")
    rate = f"{nodes / seconds / 1e6:.1f} million nodes/s"
    print(f"perft({depth}) = {nodes} in {seconds:.3f} s ({rate}, {backend()})")
    return 0
