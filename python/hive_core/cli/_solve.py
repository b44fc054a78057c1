"""`hive-core solve`: find every forced win."""

import argparse
import sys

from hive_core._native import winning_lines
from hive_core.cli._game import add_game_argument, load_game


def configure(parser: argparse.ArgumentParser) -> None:
    """Add the command's arguments."""
    add_game_argument(parser)
    parser.add_argument(
        "--plies",
        type=int,
        default=5,
        metavar="N",
        help="the longest win to look for, both sides' moves counted (default: 5)",
    )


def run(arguments: argparse.Namespace) -> int:
    """Print a line for each winning move, the quickest first. Having none is no error."""
    board = load_game(arguments)
    lines = sorted(winning_lines(board, arguments.plies), key=len)
    for line in lines:
        print(f"win in {len(line)}: {';'.join(board.uhp_line(line))}")
    if not lines:
        print(
            f"{board.turn.title()} has no forced win within {arguments.plies} plies.",
            file=sys.stderr,
        )
    return 0
