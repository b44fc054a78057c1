"""Two Python threads, each searching its own `Board`, against one thread.

    python3.14t benches/free_threads.py

It needs only `hive_core`. With the GIL, only the engine's own search gains from a second thread.
"""

import sys
from concurrent.futures import ThreadPoolExecutor
from statistics import median
from time import perf_counter

from hive_core import Board, Engine

ROUNDS = 7
GAME = (
    r"Base+MLP;;;wL;bP wL-;wQ -wL;bQ bP-;wA1 \wQ;bA1 bQ-;wM /wQ;bB1 bQ/;wA1 bA1-;bM bQ\;wB1 \wQ;"
    r"bA2 \bB1"
)


def negamax(board, depth, alpha=-99, beta=99):
    if depth == 0 or board.outcome:
        side = board.turn
        return board.queen_neighbors(side.other) - board.queen_neighbors(side)
    for move in board.legal_moves():
        board.push(move)
        alpha = max(alpha, -negamax(board, depth - 1, -beta, -alpha))
        board.pop()
        if alpha >= beta:
            break
    return alpha


def python_search():
    return negamax(Board(GAME), 4)


def engine_search():
    return Engine(table_mb=4).search(Board(GAME), nodes=300_000).score


def seconds(pool, search, threads):
    """The time in which so many threads each do the whole search."""
    start = perf_counter()
    scores = [future.result() for future in [pool.submit(search) for _ in range(threads)]]
    assert len(set(scores)) == 1
    return perf_counter() - start


def main():
    has_gil = getattr(sys, "_is_gil_enabled", lambda: True)()
    print(f"Python {sys.version.split()[0]}, {'with' if has_gil else 'without'} the GIL")
    searches = {"alpha-beta in Python": python_search, "Engine.search": engine_search}
    with ThreadPoolExecutor(2) as pool:
        for name, search in searches.items():
            seconds(pool, search, 2)
            times = [(seconds(pool, search, 1), seconds(pool, search, 2)) for _ in range(ROUNDS)]
            gains = sorted(2 * one / two for one, two in times)
            print(
                f"{name}: two threads do {median(gains):.2f} times the work of one"
                f" ({gains[0]:.2f} to {gains[-1]:.2f}; a search takes {min(times)[0]:.2f} s)"
            )


if __name__ == "__main__":
    main()
