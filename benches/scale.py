"""How CPU time and peak memory grow when a job is made ten times as large. Linux only.

    python benches/scale.py [WORD ...]

Words choose among the jobs. Each job runs at each size in a new process, under a cap on memory and
time. Memory is the growth of the process from before its input is loaded. The status is 1 if a job
fails, or if either ratio is over 20, which leaves room for noise and for buffers that double.
"""

import contextlib
import io
import pickle
import re
import resource
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from random import Random

import hive_core
from hive_core import MCTS, Board, VectorEnv, cli, records, uhp

CAP_BYTES = 4 << 30
CAP_SECONDS = 120
WORST_RATIO = 20
PLIES = 10_000
MIDDLE_GAME = r"Base+MLP;;;wL;bP wL-;wQ -wL;bQ bP-;wA1 \wQ;bA1 bQ/;wM /wL;bB1 bP/"


def long_game(plies: int) -> Board:
    """A random game that avoids every ending."""
    board, chance = Board(), Random(0)
    while board.ply < plies:
        board.push(chance.choice(board.legal_moves()))
        if board.outcome:
            board.pop()
    return board


def push_and_pop(board: Board) -> None:
    for move in reversed([board.pop() for _ in range(board.ply)]):
        board.push(move)


def step(env: VectorEnv, plies: int) -> None:
    env.reset()
    for _ in range(plies):
        env.step(env.sample_actions())


def step_with_masks(games: int) -> None:
    env = VectorEnv(games, seed=0)
    step(env, 50)
    env.action_masks()


def serve(board: Board) -> None:
    commands = f"newgame {board.game_string()}\nbestmove depth 1\nundo {board.ply}\n"
    sys.stdin = io.TextIOWrapper(io.BytesIO(commands.encode()))
    with contextlib.redirect_stdout(io.TextIOWrapper(replies := io.BytesIO())):
        uhp.serve(lambda board: board.legal_moves()[0])
        assert replies.getvalue().endswith(b"NotStarted;White[1]\nok\n")


def command(words: str, board: Board) -> None:
    with tempfile.TemporaryDirectory() as folder, contextlib.redirect_stderr(io.StringIO()) as said:
        game = Path(folder, "game")
        game.write_text(board.game_string())
        assert cli.main([*words.split(), str(game), "-o", f"{folder}/output"]) == 0, said.getvalue()


ON_A_LONG_GAME: dict[str, Callable[..., object]] = {
    "pop and push": push_and_pop,
    "copy": Board.copy,
    "game string and back": lambda board: Board(board.game_string()),
    "pickle and back": lambda board: pickle.loads(pickle.dumps(board)),
    "PGN and back": lambda board: records.loads(records.dumps(records.Game.from_board(board))),
    "search": lambda board: hive_core.search(board, nodes=20_000),
    "MCTS": lambda board: MCTS(seed=0).search([board] * 16),
    "playouts": lambda board: hive_core.playouts(board, 200, seed=0),
    "VectorEnv": lambda board: step(VectorEnv(1000, board, seed=0), 20),
    "UHP": serve,
    "hive-core show": partial(command, "show"),
    "hive-core show --format html": partial(command, "show --format html"),
    "hive-core convert": partial(command, "convert --to pgn"),
}
# Each has its smaller size.
BY_SIZE: dict[str, tuple[int, Callable[[int], object]]] = {
    "environments": (10_000, step_with_masks),
    "steps of an environment": (1000, lambda n: step(VectorEnv(64, max_plies=n, seed=0), n)),
    "nodes of search": (500_000, lambda n: hive_core.search(Board(MIDDLE_GAME), nodes=n)),
    "simulations": (20_000, lambda n: MCTS(simulations=n, seed=0).search(Board(MIDDLE_GAME))),
    "playouts": (3000, lambda n: hive_core.playouts(Board(), n, seed=0)),
    "plies a playout": (1000, lambda n: hive_core.playouts(Board(), 500, max_plies=n, seed=0)),
}


def megabytes(field: str) -> float:
    found = re.search(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())
    assert found
    return int(found[1]) / 1000


def measure(name: str, given: str | int) -> tuple[float, float]:
    """The mean CPU time of some runs, and the first one's memory. `given` is a game or a size."""
    resource.setrlimit(resource.RLIMIT_AS, (CAP_BYTES, CAP_BYTES))
    resource.setrlimit(resource.RLIMIT_CPU, (CAP_SECONDS, CAP_SECONDS))
    before = megabytes("VmRSS")
    if isinstance(given, str):
        job = partial(ON_A_LONG_GAME[name], Board(given))
    else:
        job = partial(BY_SIZE[name][1], given)
    start, runs = time.process_time(), 1
    job()
    memory = megabytes("VmHWM") - before
    while (spent := time.process_time() - start) < 0.2:
        job()
        runs += 1
    return spent / runs, memory


def report(title: str, name: str, inputs: Sequence[str | int]) -> bool:
    """Print a row of the table, and tell whether the job scales."""
    try:
        with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
            small, large = pool.map(partial(measure, name), inputs)
    except Exception as error:
        print(f"| {title} | failed: {error!r} |", flush=True)
        return False
    # Less than a megabyte is the allocator's noise.
    slower, larger = large[0] / small[0], max(large[1], 1) / max(small[1], 1)
    cells = f"{large[0]:.2g} | {slower:.1f} | {large[1]:.0f} | {larger:.1f}"
    print(f"| {title} | {cells} |", flush=True)
    return max(slower, larger) <= WORST_RATIO


def main() -> int:
    games = [long_game(plies).game_string() for plies in (PLIES, 10 * PLIES)]
    jobs: list[tuple[str, str, Sequence[str | int]]]
    jobs = [(f"{10 * PLIES:,} plies: {name}", name, games) for name in ON_A_LONG_GAME]
    jobs += [(f"{10 * n:,} {name}", name, [n, 10 * n]) for name, (n, _) in BY_SIZE.items()]
    chosen = [job for job in jobs if all(word in job[0] for word in sys.argv[1:])]
    print("| Job | CPU seconds | Times a tenth of it | MB | Times a tenth of it |")
    print("| --- | --- | --- | --- | --- |")
    failures = [job for job in chosen if not report(*job)]
    return 1 if failures or not chosen else 0


if __name__ == "__main__":
    sys.exit(main())
