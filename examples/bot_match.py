"""Match the engine in bot.py against a function that plays at random."""

import random
import sys
from pathlib import Path

from hive_core import Board, Move, match

dice = random.Random(1)


def random_player(board: Board) -> Move:
    """Any legal move."""
    return dice.choice(board.legal_moves())


if __name__ == "__main__":
    bot = [sys.executable, Path(__file__).with_name("bot.py")]
    print(match.play(bot, random_player, games=10, depth=2, seed=1, progress=True))
