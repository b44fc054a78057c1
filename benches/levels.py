"""The Elo between neighbouring levels. Levels count nodes, so other jobs can't disturb this."""

import argparse
import math
from itertools import pairwise
from random import Random

from hive_core import Board, Engine

MAX_PLIES = 200
OPENING_PLIES = 4


def points(levels: tuple[float, float], number: int) -> float:
    """The second level's points in one game. Games come in pairs, with the colours swapped."""
    random, board = Random(number // 2), Board(tournament=True)
    engines = [Engine(table_mb=8, level=level, seed=number) if level else None for level in levels]
    while not board.outcome and board.ply < MAX_PLIES:
        engine = engines[(board.ply + number) % 2]
        is_random = engine is None or board.ply < OPENING_PLIES
        board.push(random.choice(board.legal_moves()) if is_random else engine.search(board).move)
    if not board.outcome or not board.outcome.winner:
        return 0.5
    return float((board.outcome.winner == "black") != number % 2)


def elo(score: float) -> float:
    return 400 * math.log10(score / (1 - score)) if 0 < score < 1 else (2 * score - 1) * math.inf


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("levels", type=float, nargs="+", help="rising; 0 is a random player")
    parser.add_argument("--games", type=int, default=200, help="for each step (default: 200)")
    arguments = parser.parse_args()
    for levels in pairwise(arguments.levels):
        score = sum(points(levels, number) for number in range(arguments.games)) / arguments.games
        error = 1.96 * math.sqrt(score * (1 - score) / arguments.games)
        interval = f"{elo(score - error):+.0f} to {elo(score + error):+.0f}"
        print(
            f"{levels[1]:g} over {levels[0]:g}: {score:.1%}, {elo(score):+.0f} Elo ({interval})",
            flush=True,
        )


if __name__ == "__main__":
    main()
