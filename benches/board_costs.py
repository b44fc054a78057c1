"""A board's memory, `push` and `pop` deep in a game, and the time to import."""

import random
import resource
import subprocess
import sys
from time import perf_counter
from timeit import repeat

from hive_core import Board

BOARDS = 20_000


def long_game(plies: int) -> Board:
    """A random game that takes back each move that ends it."""
    board, choice = Board(), random.Random(1).choice
    while board.ply < plies:
        board.push(choice(board.legal_moves()))
        if board.outcome:
            board.pop()
            board.pop()
    return board


def bytes_a_board(plies: int) -> float:
    game = long_game(plies).game_string()
    before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    boards = [Board(game) for _ in range(BOARDS)]
    growth = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before
    return growth * (1 if sys.platform == "darwin" else 1024) / len(boards)


def push_and_pop(board: Board) -> float:
    """Seconds for each pair, over the last 40 plies."""
    moves = board.history[-40:]

    def there_and_back() -> None:
        for _ in moves:
            board.pop()
        for move in moves:
            board.push(move)

    return min(repeat(there_and_back, number=200, repeat=20)) / 200 / len(moves)


def start_time(program: str) -> float:
    start = perf_counter()
    subprocess.run([sys.executable, "-c", program], check=True)
    return perf_counter() - start


def main() -> None:
    print(f"a board at ply 50: {bytes_a_board(50):.0f} bytes")
    early, late = (push_and_pop(long_game(plies)) for plies in (100, 100_000))
    print(f"push and pop at ply 100,000: {late / early:.2f}x ply 100 ({early * 1e9:.0f} ns)")
    runs = [(start_time("pass"), start_time("import hive_core")) for _ in range(30)]
    bare, ours = map(min, zip(*runs, strict=True))
    print(f"import hive_core: {ours / bare:.2f}x a bare interpreter ({bare * 1e3:.1f} ms)")


if __name__ == "__main__":
    main()
