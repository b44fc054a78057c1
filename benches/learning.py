"""`VectorEnv` and `MCTS` beside OpenSpiel, on two threads, and their memory.

    python benches/learning.py

All play Base+MLP, on one thread unless stated. The environments play random games of up to 200
plies, and each step gives an observation and the legal actions. The searches start from mid-game
positions, with an evaluator that gives equal priors and the value 0.
"""

import random
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial

import numpy as np
from open_spiel.python.algorithms import mcts as spiel_mcts
from open_spiel.python.observation import make_observation
from peers import open_spiel_game, open_spiel_state

from hive_core import MCTS, Board, VectorEnv, encoding

MAX_PLIES = 200
SIMULATIONS = 200
SEARCHED_GAMES = 256


Work = Callable[[], int]


def mid_games(count: int) -> list[Board]:
    """Random positions after 20 to 40 plies, which fit on OpenSpiel's board."""
    chance, boards = random.Random(0), []
    while len(boards) < count:
        board, plies = Board(tournament=True), chance.randint(20, 40)
        while board.ply < plies and not board.outcome:
            board.push(chance.choice(board.legal_moves()))
        cells = [move.to for move in board.history if move.to]
        fits = all(max(abs(q), abs(r), abs(q + r)) < 7 for q, r in cells)
        if fits and max(map(board.queen_neighbors, ("white", "black"))) < 5:
            boards.append(board)
    return boards


def spiel_steps(*, buffered: bool) -> Work:
    """The usual loop, or one that has the observation written into a NumPy buffer."""
    game = open_spiel_game()
    buffer = make_observation(game)

    def work() -> int:
        chance, steps = random.Random(0), 0
        for _ in range(12):
            state = game.new_initial_state()
            while not state.is_terminal() and state.move_number() < MAX_PLIES:
                if buffered:
                    buffer.set_from(state, state.current_player())
                else:
                    state.observation_tensor()
                state.apply_action(chance.choice(state.legal_actions()))
                steps += 1
        return steps

    return work


def env_steps(games: int, *, masks: bool, threads: int = 1, copy: bool = False) -> Work:
    env = VectorEnv(games, max_plies=MAX_PLIES, threads=threads, copy=copy)
    legal = env.action_masks if masks else env.legal_actions

    def work() -> int:
        env.reset(seed=0)
        for _ in range(MAX_PLIES):
            legal()
            env.step(env.sample_actions())
        return games * MAX_PLIES

    return work


class FreeEvaluator(spiel_mcts.Evaluator):
    """With `fed` it takes each leaf's observation and mask, as a network needs and `MCTS` gives."""

    def __init__(self, fed: bool) -> None:
        self.fed = fed

    def evaluate(self, state):  # type: ignore[no-untyped-def]
        if self.fed:
            state.observation_tensor()
            state.legal_actions_mask()
        return 0.0, 0.0

    def prior(self, state):  # type: ignore[no-untyped-def]
        actions = state.legal_actions()
        return [(action, 1 / len(actions)) for action in actions]


def spiel_simulations(boards: list[Board], *, fed: bool) -> Work:
    states = [open_spiel_state(board) for board in boards]
    bot = spiel_mcts.MCTSBot(
        open_spiel_game(),
        uct_c=1.5,
        max_simulations=SIMULATIONS,
        evaluator=FreeEvaluator(fed),
        random_state=np.random.RandomState(0),
        child_selection_fn=spiel_mcts.SearchNode.puct_value,
    )
    return lambda: sum(bot.mcts_search(state).explore_count for state in states)


def mcts_simulations(boards: list[Board], *, sparse: bool, threads: int = 1) -> Work:
    ones = np.ones((len(boards), encoding.NUM_ACTIONS), np.float32)
    zeros = np.zeros(len(boards), np.float32)

    def evaluate(observations, legal):  # type: ignore[no-untyped-def]
        priors = ones.ravel()[: len(legal.actions)] if sparse else ones[: len(observations)]
        return priors, zeros[: len(observations)]

    mcts = MCTS(
        evaluate, simulations=SIMULATIONS, sparse=sparse, threads=threads, reuse_trees=False
    )
    return lambda: sum(int(result.visits.sum()) for result in mcts.search(boards))


def rates(*works: Work, rounds: int = 3) -> list[float]:
    """Each one's best rate. They take turns, so that a slow spell of the machine hits all."""

    def rate(work: Work) -> float:
        start = time.perf_counter()
        return work() / (time.perf_counter() - start)

    return list(np.max([list(map(rate, works)) for _ in range(rounds)], 0))


def beside_peers(title: str, peers: dict[str, Work], ours: dict[str, Work]) -> None:
    measured = rates(*peers.values(), *ours.values())
    print(f"{title}, and the ratio to each OpenSpiel row")
    for name, rate in zip(peers | ours, measured, strict=True):
        ratios = [f"{rate / peer:>8.0f}x" for peer in measured[: len(peers)] if name in ours]
        print(f"  {name:<44}{rate:>12,.0f}{''.join(ratios)}")


def on_two_threads(name: str, make: Callable[..., Work]) -> None:
    one, two = rates(make(threads=1), make(threads=2), rounds=2)
    print(f"  {name:<44}{two:>12,.0f}{two / one:>8.2f}x")


def memory(name: str, count: int, setup: str, work: str) -> None:
    """The growth of a new process's peak resident memory, which Linux reports in kB."""
    peak = "int(re.search(r'VmHWM:\\s*(\\d+)', open('/proc/self/status').read())[1])"
    imports = "import re\nfrom hive_core import *"
    program = f"{imports}\n{setup}\nstart = {peak}\n{work}\nprint({peak} - start)"
    grown = 1024 * int(subprocess.check_output([sys.executable, "-c", program]))
    print(f"  {name:<44}{grown / count:>12,.0f}")


def main() -> None:
    boards = mid_games(4 * SEARCHED_GAMES)
    searched = boards[:SEARCHED_GAMES]
    beside_peers(
        "Steps a second, 1,024 games",
        {
            "OpenSpiel, observation_tensor()": spiel_steps(buffered=False),
            "OpenSpiel, observation into a buffer": spiel_steps(buffered=True),
        },
        {
            "VectorEnv, sparse actions": env_steps(1024, masks=False, copy=True),
            "VectorEnv, reused masks": env_steps(1024, masks=True),
            "VectorEnv, new masks": env_steps(1024, masks=True, copy=True),
        },
    )
    beside_peers(
        f"Simulations a second, {SIMULATIONS} a search, {SEARCHED_GAMES} games",
        {
            "OpenSpiel, with observations and masks": spiel_simulations(boards[:6], fed=True),
            "OpenSpiel, without either": spiel_simulations(boards[:6], fed=False),
        },
        {
            "MCTS, sparse": mcts_simulations(searched, sparse=True),
            "MCTS, dense": mcts_simulations(searched, sparse=False),
        },
    )
    print("Two threads, and the ratio to one")
    for games in 1024, 4096:
        for masks in False, True:
            name = f"VectorEnv, {'reused masks' if masks else 'sparse actions'}, {games:,} games"
            on_two_threads(name, partial(env_steps, games, masks=masks))
    for sparse in True, False:
        name = f"MCTS, {'sparse' if sparse else 'dense'}, {len(boards):,} games"
        on_two_threads(name, partial(mcts_simulations, boards, sparse=sparse))
    if sys.platform == "linux":
        print("Bytes of memory")
        steps = f"for _ in range({MAX_PLIES}): env.step(env.sample_actions())"
        work = f"env = VectorEnv(5_000, seed=0, copy=False)\n{steps}"
        memory("VectorEnv, a game with its observation", 5_000, "", work)
        setup = f"board = Board({boards[0].game_string()!r})"
        work = "MCTS(simulations=50_000).search(board)"
        memory("MCTS, a simulation", 50_000, setup, work)


if __name__ == "__main__":
    main()
