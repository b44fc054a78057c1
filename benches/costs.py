"""Memory, `push` and `pop` deep in a game, and the time to import. Linux only."""

import subprocess
import sys
from collections.abc import Iterator
from time import perf_counter
from timeit import repeat

from scale import long_game

from hive_core import Board

TIMES = "\N{MULTIPLICATION SIGN}"


def kilobytes_each(count: int, work: str) -> str:
    """By the growth of a new process's peak memory. `work` may use `game` and `count`."""
    peak = "int(re.search(r'VmHWM:\\s*(\\d+)', open('/proc/self/status').read())[1])"
    game = long_game(50).game_string()
    setup = f"import re\nfrom hive_core import *\ngame, count = {game!r}, {count}"
    program = f"{setup}\nstart = {peak}\n{work}\nprint({peak} - start)"
    grown = int(subprocess.check_output([sys.executable, "-c", program]))
    return f"{1.024 * grown / count:.1f} kB"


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


def rows() -> Iterator[tuple[str, str]]:
    boards = "boards = [Board(game) for _ in range(count)]"
    yield "A board at ply 50, with its history", kilobytes_each(20_000, boards)
    steps = "env = VectorEnv(count, seed=0, copy=False)\n"
    steps += "for _ in range(200): env.step(env.sample_actions())"
    yield "A game of 200 plies in a `VectorEnv`", kilobytes_each(5000, steps)
    simulations = "MCTS(simulations=count).search(Board(game))"
    yield "A simulation of `MCTS`, from ply 50", kilobytes_each(50_000, simulations)
    early, late = (push_and_pop(long_game(plies)) for plies in (100, 100_000))
    yield "`push` and `pop` at ply 100,000", f"{late / early:.1f}{TIMES} their time at ply 100"
    runs = [(start_time("pass"), start_time("import hive_core")) for _ in range(30)]
    bare, ours = map(min, zip(*runs, strict=True))
    yield "`import hive_core`", f"{ours / bare:.1f}{TIMES} a bare interpreter's start"
