"""Games a second of a match between two `MCTS` players whose evaluator sleeps 1 ms a call.

    python benches/batched_match.py
    PYTHONPATH=RELEASE python benches/batched_match.py --unbatched --games 8 --concurrency 1

Release 3ab41e9 has no batched players, so there each player is a function that searches one board.
Moves are drawn at temperature 1: at 0, its games soon end by repetition, and can't be compared.
"""

import argparse
import threading
import time
from typing import Any

import numpy as np

from hive_core import MCTS, Board, Move, match

batch_sizes: list[int] = []
# A device takes one call at a time.
device = threading.Lock()


def evaluate(observations: Any, masks: Any) -> tuple[Any, Any]:
    with device:
        time.sleep(0.001)
    batch_sizes.append(len(masks))
    return masks, np.sin(observations.sum(axis=(1, 2))) / 2


def unbatched(simulations: int) -> Any:
    own = threading.local()

    def choose(board: Board) -> Move:
        if not hasattr(own, "mcts"):
            own.mcts = MCTS(evaluate, simulations=simulations, temperature=1)
        return own.mcts.search(board).move

    return choose


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in ("games", 512), ("concurrency", 256), ("simulations", 32), ("plies", 60):
        parser.add_argument(f"--{name}", type=int, default=default)
    parser.add_argument("--unbatched", action="store_true")
    given = parser.parse_args()
    make = unbatched if given.unbatched else lambda n: MCTS(evaluate, simulations=n, temperature=1)
    started, processor = time.perf_counter(), time.process_time()
    result = match.play(
        make(given.simulations),
        make(given.simulations),
        games=given.games,
        concurrency=given.concurrency,
        max_plies=given.plies,
        seed=0,
    )
    seconds, processor = time.perf_counter() - started, time.process_time() - processor
    print(f"{given.games / seconds:.2f} games a second; {processor:.1f} s of processor time")
    moves = sum(timing.moves for timing in result.timings)
    print(f"{moves / seconds:.0f} moves a second, and {moves / given.games:.1f} a game")
    print(f"{len(batch_sizes) / given.games:.1f} calls a game, of {np.mean(batch_sizes):.1f} rows")


if __name__ == "__main__":
    main()
