"""`hive-core play`: a game against the engine in the terminal."""

import argparse
from random import Random

from hive_core import Color, HiveError
from hive_core._play import TerminalGame, converse
from hive_core.cli._game import add_game_argument, load_game


def configure(parser: argparse.ArgumentParser) -> None:
    """Add the command's arguments."""
    add_game_argument(parser, default="Base+MLP")
    add = parser.add_argument
    add("--side", choices=("white", "black", "random"), help="yours (default: the side to move)")
    add("--level", type=float, default=2, help="the engine's strength, from 1 to 5 (default: 2)")
    add("--save", metavar="FILE", help="a new file, which holds the game as PGN after each move")
    add("--seed", type=int, metavar="N", help="fixes what a weak level overlooks")


def run(arguments: argparse.Namespace) -> int:
    """Play. However that ends, print the game string, from which the game can go on."""
    if arguments.game == "-":
        raise HiveError("play reads your moves from standard input, so GAME can't be -")
    board, random = load_game(arguments), Random(arguments.seed)
    side = random.choice(list(Color)) if arguments.side == "random" else arguments.side
    game = TerminalGame(
        board, Color(side or board.turn), arguments.level, random.getrandbits(64), arguments.save
    )
    try:
        game.begin()
        return 0 if converse(game) else 1
    finally:
        if board.ply:
            print(f"\n{board.game_string()}")
