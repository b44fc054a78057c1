"""How well tree search feeds a network, and how well it plays.

    python benches/mcts.py batches    self-play with an evaluator that sleeps 1 ms a call
    python benches/mcts.py free       simulations a second, with an evaluator that costs nothing
    python benches/mcts.py puzzles    wins in three plies
    python benches/mcts.py values     self-play's values beside its outcomes
    python benches/mcts.py gumbel     matches between values of `considered`
    python benches/mcts.py leaves     matches against one leaf a batch
    python benches/mcts.py engine     a match against `Engine` at equal processor time

For another build's figures from the first four, put its package on PYTHONPATH.
"""

import argparse
import math
import tempfile
import time
from collections.abc import Callable
from random import Random

import numpy as np
from workloads import mcts_simulations

from hive_core import MCTS, Board, Color, Engine, Move, selfplay, solve
from hive_core.encoding import Column

Player = Callable[[list[Board]], list[Move]]


def crowding(observations, legal):
    """Even priors, and a value that likes pieces around the other Queen. Its games end."""
    q, r, placed = (observations[..., c] for c in (Column.Q, Column.R, Column.ON_BOARD))

    def around(queen):
        dq, dr = q - q[:, queen, None], r - r[:, queen, None]
        return ((abs(dq) + abs(dr) + abs(dq + dr) == 2) * placed).sum(1) * placed[:, queen]

    return np.ones(len(legal.actions), np.float32), np.tanh((around(14) - around(0)) / 4)


def batches(games: int) -> None:
    sizes = []

    def evaluate(observations, legal):
        ready = time.perf_counter() + 0.001
        sizes.append(len(observations))
        answer = crowding(observations, legal)
        time.sleep(max(0, ready - time.perf_counter()))
        return answer

    options = {"simulations": 16, "gumbel": True, "considered": 16, "sparse": True, "workers": 1}
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        made = selfplay.run(
            folder, games, evaluate=evaluate, shard_games=games // 16, seed=0, **options
        )
        rate = made.positions / (time.perf_counter() - start)
    print(f"{made.positions} positions in {len(sizes)} calls, {rate:.0f} positions a second")
    print(f"{made.positions / len(sizes):.2f} positions a call")
    print(f"mean batch over the largest: {np.mean(sizes) / max(sizes):.3f}")


def free(games: int) -> None:
    for sparse in True, False:
        work, rates = mcts_simulations(games, 200, sparse=sparse), []
        for _ in range(12):
            start = time.process_time()
            rates.append(work() / (time.process_time() - start))
        print(f"{sparse=}: {max(rates):,.0f} simulations a second of processor time")


def opening(random: Random, plies: int) -> Board:
    board = Board()
    while board.ply < plies and not board.outcome:
        board.push(random.choice(board.legal_moves()))
    return board


def puzzles(games: int) -> None:
    found, random = [], Random(0)
    while len(found) < games:
        board = opening(random, 20)
        while not board.outcome and board.ply < 200:
            if solve(board, 3) and not solve(board, 1):
                found.append(board)
                break
            board.push(random.choice(board.legal_moves()))
    results = MCTS(simulations=200, seed=0).search(found)
    solved = sum(r.move in solve(board, 3) for board, r in zip(found, results, strict=True))
    print(f"a quickest win in {solved} of {games}")


def values(games: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        selfplay.run(folder, games, shard_games=games, simulations=32, gumbel=True, seed=0)
        (shard,) = selfplay.load(folder)
    print(f"mean value {shard.values.mean():+.3f}, mean outcome {shard.outcomes.mean():+.3f}")


def searcher(**options) -> Player:
    mcts = MCTS(seed=0, **options)
    return lambda boards: [result.move for result in mcts.search(boards)]


def contest(first: Player, second: Player, games: int, together: bool = True) -> str:
    """Each opening of four random plies is played with both colours. Ply 200 is a draw."""
    scores = []
    for color in Color:
        boards = [opening(Random(number), 4) for number in range(games // 2)]
        for group in [boards] if together else [[board] for board in boards]:
            while running := [b for b in group if not b.outcome and b.ply < 200]:
                moves = (first if running[0].turn == color else second)(running)
                for board, move in zip(running, moves, strict=True):
                    board.push(move)
        winners = (board.outcome and board.outcome.winner for board in boards)
        scores += [0.5 if winner is None else float(winner == color) for winner in winners]
    mean, error = np.mean(scores), 1.96 * np.std(scores) / math.sqrt(len(scores))
    shares = np.clip([mean, mean - error, mean + error], 0.001, 0.999)
    elo, low, high = 400 * np.log10(shares / (1 - shares))
    return f"{mean:.1%} of {len(scores)}, {elo:+.0f} Elo ({low:+.0f} to {high:+.0f})"


def gumbel(games: int) -> None:
    for simulations, considered in (16, 4), (32, 4), (32, 8), (64, 8), (128, 8):
        players = (
            searcher(gumbel=True, simulations=simulations, considered=n) for n in (considered, 16)
        )
        print(f"{simulations} simulations, {considered} against 16:", contest(*players, games))


def leaves(games: int) -> None:
    for count in 8, 32:
        print(f"{count} leaves against 1:", contest(searcher(leaves=count), searcher(), games))


def engine(games: int) -> None:
    """The engine's nodes follow the processor time that each side has spent."""
    tree, opponent = searcher(simulations=1000), Engine(threads=1)
    spent, nodes = {"MCTS": 1e-9, "Engine": 1e-9}, 0

    def timed(name: str, player: Player) -> Player:
        def play(boards: list[Board]) -> list[Move]:
            start = time.process_time()
            moves = player(boards)
            spent[name] += time.process_time() - start
            return moves

        return play

    def alpha_beta(boards: list[Board]) -> list[Move]:
        nonlocal nodes
        budget = (spent["MCTS"] - spent["Engine"]) * max(nodes, 1) / spent["Engine"] if nodes else 0
        result = opponent.search(boards[0], nodes=max(1000, int(budget)))
        nodes += result.nodes
        return [result.move]

    score = contest(timed("MCTS", tree), timed("Engine", alpha_beta), games, together=False)
    print(f"MCTS at 1,000 simulations: {score}")
    print(", ".join(f"{name} took {seconds:.1f} s" for name, seconds in spent.items()))


def main() -> None:
    sizes = {
        batches: 1024,
        free: 256,
        puzzles: 100,
        values: 64,
        gumbel: 400,
        leaves: 200,
        engine: 100,
    }
    jobs = {job.__name__: job for job in sizes}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("job", choices=jobs)
    parser.add_argument("--games", type=int, help="or positions (default: by the job)")
    arguments = parser.parse_args()
    job = jobs[arguments.job]
    job(arguments.games or sizes[job])


if __name__ == "__main__":
    main()
