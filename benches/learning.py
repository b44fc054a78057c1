"""`VectorEnv` and `MCTS`, beside OpenSpiel and on two threads."""

import random
from collections.abc import Callable, Iterator

import numpy as np
from open_spiel.python.algorithms import mcts as spiel_mcts
from open_spiel.python.observation import make_observation
from peers import open_spiel_game, open_spiel_state
from timing import Row, in_turns, speed_row, timer

from hive_core import MCTS, Board, VectorEnv, encoding

MAX_PLIES = 200
ENVIRONMENTS = 1024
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
        for _ in range(6):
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


def env_steps(*, masks: bool, threads: int = 1) -> Work:
    env = VectorEnv(ENVIRONMENTS, max_plies=MAX_PLIES, threads=threads)
    legal = env.action_masks if masks else env.legal_actions

    def work() -> int:
        env.reset(seed=0)
        for _ in range(MAX_PLIES):
            legal()
            env.step(env.sample_actions())
        return ENVIRONMENTS * MAX_PLIES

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


def rows(rounds: int) -> Iterator[Row]:
    def times(*works: Work) -> list[tuple[float, ...]]:
        return in_turns(rounds, *map(timer, works))

    usual, buffered, sparse, masked, two = times(
        spiel_steps(buffered=False),
        spiel_steps(buffered=True),
        env_steps(masks=False),
        env_steps(masks=True),
        env_steps(masks=False, threads=2),
    )
    yield speed_row("`VectorEnv`, sparse actions", sparse, "OpenSpiel", usual, "step")
    yield speed_row("The same", sparse, "OpenSpiel observing into a buffer", buffered, "step")
    yield speed_row("`VectorEnv`, masks", masked, "OpenSpiel", usual, "step")
    yield speed_row("`VectorEnv`, sparse, two threads", two, "one thread", sparse, "step")

    boards = mid_games(4 * SEARCHED_GAMES)
    searched = boards[:SEARCHED_GAMES]
    fed, unfed, sparse, masked, one, two = times(
        spiel_simulations(boards[:6], fed=True),
        spiel_simulations(boards[:6], fed=False),
        mcts_simulations(searched, sparse=True),
        mcts_simulations(searched, sparse=False),
        mcts_simulations(boards, sparse=True),
        mcts_simulations(boards, sparse=True, threads=2),
    )
    yield speed_row("`MCTS`, sparse actions", sparse, "OpenSpiel", fed, "simulation")
    yield speed_row("The same", sparse, "OpenSpiel taking no observations", unfed, "simulation")
    yield speed_row("`MCTS`, masks", masked, "OpenSpiel", fed, "simulation")
    yield speed_row(
        f"`MCTS`, {len(boards):,} games, two threads", two, "one thread", one, "simulation"
    )
