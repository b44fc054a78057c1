"""Steps of random games, each with its observation and legal actions, beside OpenSpiel."""

from random import Random

import pytest
from table import Ratio
from workloads import ENVIRONMENTS, MAX_PLIES, env_steps

UNIT = "a step"


@pytest.fixture
def steps(smoke):
    return 5 if smoke else MAX_PLIES


@pytest.mark.parametrize("way", ["usual", "buffered"])
def test_open_spiel(measure, open_spiel, steps, way):
    """The usual loop, or one that has the observation written into a NumPy buffer."""
    from open_spiel.python.observation import make_observation

    buffer, is_buffered = make_observation(open_spiel), way == "buffered"

    def work():
        chance, played = Random(0), 0
        for _ in range(6):
            state = open_spiel.new_initial_state()
            while not state.is_terminal() and state.move_number() < steps:
                if is_buffered:
                    buffer.set_from(state, state.current_player())
                else:
                    state.observation_tensor()
                state.apply_action(chance.choice(state.legal_actions()))
                played += 1
        return played

    measure(work, UNIT)


def test_sparse(measure, steps):
    work = "`VectorEnv`, sparse actions"
    measure(
        env_steps(steps),
        UNIT,
        Ratio(work, "open_spiel-usual", "OpenSpiel"),
        Ratio(work, "open_spiel-buffered", "OpenSpiel observing into a buffer"),
    )


def test_masks(measure, steps):
    ratio = Ratio("`VectorEnv`, masks", "open_spiel-usual", "OpenSpiel")
    measure(env_steps(steps, masks=True), UNIT, ratio)


def test_gymnasium(measure, steps):
    """Its step is two plies, the agent's and the reply, and always comes with the masks."""
    envs = pytest.importorskip("hive_core.gymnasium").vector_env(ENVIRONMENTS, max_plies=MAX_PLIES)

    def work():
        envs.reset(seed=0)
        for _ in range(steps):
            envs.step(envs.sample_actions())
        return ENVIRONMENTS * steps

    name = "`gymnasium.vector_env`, against the random opponent"
    like = Ratio(name, "masks", "`VectorEnv` with masks")
    measure(work, UNIT, like, Ratio(name, "sparse", "`VectorEnv` with sparse actions"))
