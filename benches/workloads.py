"""Work that is timed both here and in another process, such as one with another back end.

Each function prepares the work, and returns a call that does it and gives the number of units done.
As a program, this file serves `peers.Worker`.
"""

import json
import runpy
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from random import Random

import numpy as np

from hive_core import MCTS, Board, Engine, VectorEnv, encoding, playouts, solve

Work = Callable[[], int]

MAX_PLIES = 200
ENVIRONMENTS = 1024
BOT = Path(__file__).parents[1] / "examples" / "bot.py"


def perft(games: list[str], depth: int, leaves: int, method: str = "perft") -> Work:
    """A unit is a position whose moves are counted. They must come to `leaves`."""
    boards = [Board(game) for game in games]
    counted = sum(board.perft(depth - 1) for board in boards)

    def work() -> int:
        assert sum(getattr(board, method)(depth) for board in boards) == leaves
        return counted

    return work


def example_bot() -> tuple[Callable[[Board, int], int], dict]:
    """The score by the search of examples/bot.py, and the global names of that search."""
    names = runpy.run_path(str(BOT))["alpha_beta"].__globals__
    bound = 2 * names["WIN"]
    return lambda board, depth: names["alpha_beta"](board, depth, -bound, bound)[0], names


def bot_search(games: list[str], depth: int) -> Work:
    """A unit is a node. They are counted beforehand, so that counting isn't timed."""
    boards, nodes = [Board(game) for game in games], 0
    score, names = example_bot()
    plain = names["alpha_beta"]

    def counting(*arguments: object) -> object:
        nonlocal nodes
        nodes += 1
        return plain(*arguments)

    def work() -> int:
        for board in boards:
            score(board, depth)
        return nodes

    names["alpha_beta"] = counting
    work()
    names["alpha_beta"] = plain
    return work


def engine_search(games: list[str], nodes: int, **options: object) -> Work:
    """The table is small, so that clearing it takes next to none of the time."""
    boards, engine = [Board(game) for game in games], Engine(table_mb=2, **options)

    def work() -> int:
        engine.clear()
        return sum(engine.search(board, nodes=nodes).nodes for board in boards)

    return work


def fruitless_solves(games: list[str], plies: int) -> Work:
    """A unit is a position. Those with a short win are left out, as it ends the work early."""
    boards = [board for board in map(Board, games) if not solve(board, min(plies, 5))]
    return lambda: sum(not solve(board, plies) for board in boards)


def native_playouts(threads: int = 1) -> Work:
    return lambda: playouts(Board(), 2000, max_plies=MAX_PLIES, seed=1, threads=threads).plies


def env_steps(steps: int, *, masks: bool = False, threads: int = 1) -> Work:
    env = VectorEnv(ENVIRONMENTS, max_plies=MAX_PLIES, threads=threads)
    legal = env.action_masks if masks else env.legal_actions

    def work() -> int:
        env.reset(seed=0)
        for _ in range(steps):
            legal()
            env.step(env.sample_actions())
        return ENVIRONMENTS * steps

    return work


@cache
def random_mid_games(count: int) -> list[Board]:
    """Random positions after 20 to 40 plies, which fit on OpenSpiel's board."""
    chance, boards = Random(0), []
    while len(boards) < count:
        board, plies = Board(tournament=True), chance.randint(20, 40)
        while board.ply < plies and not board.outcome:
            board.push(chance.choice(board.legal_moves()))
        cells = [move.to for move in board.history if move.to]
        fits = all(max(abs(q), abs(r), abs(q + r)) < 7 for q, r in cells)
        if fits and max(map(board.queen_neighbors, ("white", "black"))) < 5:
            boards.append(board)
    return boards


def mcts_simulations(games: int, simulations: int, *, sparse: bool, threads: int = 1) -> Work:
    """The evaluator is a Python function that returns constants."""
    boards = random_mid_games(games)
    ones, zeros = np.ones((games, encoding.NUM_ACTIONS), np.float32), np.zeros(games, np.float32)

    def evaluate(observations, legal):
        priors = ones.ravel()[: len(legal.actions)] if sparse else ones[: len(observations)]
        return priors, zeros[: len(observations)]

    options = {"sparse": sparse, "threads": threads, "reuse_trees": False}
    mcts = MCTS(evaluate, simulations=simulations, **options)
    return lambda: sum(int(result.visits.sum()) for result in mcts.search(boards))


def serve() -> None:
    """A line of JSON prepares a work. An empty line does the last one, and prints its units."""

    @cache
    def prepared(request: str) -> Work:
        name, *arguments = json.loads(request)
        return globals()[name](*arguments)

    for line in sys.stdin:
        if line.strip():
            work = prepared(line)
        print(0 if line.strip() else work(), flush=True)


if __name__ == "__main__":
    serve()
