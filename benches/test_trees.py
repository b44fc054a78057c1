"""`MCTS` beside OpenSpiel's, each with an evaluator that returns constants."""

import numpy as np
import pytest
from peers import open_spiel_state
from table import Ratio
from workloads import mcts_simulations, random_mid_games

UNIT = "a simulation"
GAMES = 256


@pytest.fixture
def simulations(smoke):
    return 4 if smoke else 200


class FreeEvaluator:
    """With `fed` it takes each leaf's observation and mask, as a network needs and `MCTS` gives."""

    def __init__(self, fed):
        self.fed = fed

    def evaluate(self, state):
        if self.fed:
            state.observation_tensor()
            state.legal_actions_mask()
        return 0.0, 0.0

    def prior(self, state):
        actions = state.legal_actions()
        return [(action, 1 / len(actions)) for action in actions]


@pytest.mark.parametrize("way", ["fed", "unfed"])
def test_open_spiel(measure, open_spiel, simulations, way):
    from open_spiel.python.algorithms import mcts

    states = [open_spiel_state(open_spiel, board) for board in random_mid_games(6)]
    bot = mcts.MCTSBot(
        open_spiel,
        uct_c=1.5,
        max_simulations=simulations,
        evaluator=FreeEvaluator(way == "fed"),
        random_state=np.random.RandomState(0),
        child_selection_fn=mcts.SearchNode.puct_value,
    )
    measure(lambda: sum(bot.mcts_search(state).explore_count for state in states), UNIT, once=True)


def test_sparse(measure, simulations):
    work = "`MCTS`, sparse actions"
    measure(
        mcts_simulations(GAMES, simulations, sparse=True),
        UNIT,
        Ratio(work, "open_spiel-fed", "OpenSpiel"),
        Ratio(work, "open_spiel-unfed", "OpenSpiel taking no observations"),
    )


def test_masks(measure, simulations):
    ratio = Ratio("`MCTS`, masks", "open_spiel-fed", "OpenSpiel")
    measure(mcts_simulations(GAMES, simulations, sparse=False), UNIT, ratio)
