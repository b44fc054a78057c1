"""`hive-core moves`: list the legal moves."""

import argparse
import sys

from hive_core.cli._game import add_game_argument, load_game


def configure(parser: argparse.ArgumentParser) -> None:
    """Add the command's arguments."""
    add_game_argument(parser)


def run(arguments: argparse.Namespace) -> int:
    """Print each legal move as UHP text, one a line."""
    board = load_game(arguments)
    if board.outcome:
        print("hive-core: the game is over, so there are no moves", file=sys.stderr)
    for move in board.legal_moves():
        print(board.uhp(move))
    return 0
