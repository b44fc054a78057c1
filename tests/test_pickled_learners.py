"""Pickles and copies of `Engine` and the environments."""

import copy
import pickle
import shutil

import numpy as np
import pytest
import stored_samples as samples
from other_network import FIRST_VERSION
from short_games import REPEATED, STACKED, WIN_IN_ONE
from stored_samples import FOLDER

from hive_core import Board, Engine, HiveError, VectorEnv

COPIES = [copy.deepcopy, lambda value: pickle.loads(pickle.dumps(value))]


def weighted_ply(board, weights):
    return int(weights[0]) * (board.key % 7)


@pytest.mark.parametrize("twin", COPIES)
@pytest.mark.parametrize(
    "settings",
    [
        {"table_mb": 2},
        {"level": 1.5, "seed": None},
        {"network": FIRST_VERSION},
        {"evaluate": weighted_ply, "arguments": [np.array([3])], "scale": 50},
    ],
)
def test_an_engine_is_pickled_as_its_settings(twin, settings):
    engine, board = Engine(**settings), Board(STACKED)
    first = engine.search(board, depth=3)
    assert repr(twin(engine)) == repr(engine)
    assert twin(engine).search(board, depth=3) == first


def test_a_network_that_has_changed_or_gone_is_named(tmp_path, monkeypatch):
    shutil.copy(FIRST_VERSION, tmp_path / "mine.network")
    monkeypatch.chdir(tmp_path)
    engine = Engine(network="mine.network")
    monkeypatch.chdir(FOLDER)
    data = pickle.dumps(engine)
    assert pickle.loads(data)._identity() == engine._identity()
    shutil.copy(FOLDER / "network-2.network", tmp_path / "mine.network")
    with pytest.raises(HiveError, match=r"mine\.network.*has changed"):
        pickle.loads(data)
    (tmp_path / "mine.network").unlink()
    with pytest.raises(HiveError, match=r"pickled Engine needs .*mine\.network"):
        pickle.loads(data)


def trace(env, steps=40):
    """What the next steps show."""
    seen = []
    for _ in range(steps):
        masks, (*arrays, _) = env.action_masks().tobytes(), env.step(env.sample_actions())
        seen.append((masks, [array.tolist() for array in arrays], env.board(0), env.board(-1)))
    return seen


def nearly_repeated():
    board = Board(REPEATED)
    board.pop()
    return board


@pytest.mark.parametrize("twin", COPIES)
@pytest.mark.parametrize("kind", ["plain", "random", 1])
def test_a_copy_of_a_vector_goes_on_as_the_original_does(twin, kind):
    starts = [WIN_IN_ONE, nearly_repeated(), "Base"] * 6
    if kind == "plain":
        env = VectorEnv(18, starts, max_plies=5, copy=False)
    else:
        env = pytest.importorskip("hive_core.gymnasium").vector_env(
            18, starts, opponent=kind, max_plies=5
        )
    env.reset(seed=1)
    for _ in range(8):
        other = twin(env)
        assert trace(other, 7) == trace(env, 7)


@pytest.mark.parametrize("name", samples.STATEFUL_PICKLES)
def test_a_stored_one_opens(name):
    if "gymnasium" in name:
        pytest.importorskip("gymnasium")
    found, made = pickle.loads((FOLDER / name).read_bytes()), samples.STATEFUL_PICKLES[name]()
    assert type(found) is type(made)
    assert b"hive_core._" not in pickle.dumps(made)
    show = repr if isinstance(made, Engine) else trace
    assert show(found) == show(made)
    with pytest.raises(HiveError, match="later release"):
        found.__setstate__((made.__getstate__()[0] + 1, *made.__getstate__()[1:]))
    with pytest.raises(HiveError, match="damaged"):
        found.__setstate__((1, None))


@pytest.mark.parametrize("games", [[], [([5488], False)], [([-1], False)], [([2**20], False)], 3])
def test_damaged_games_are_refused(games):
    env = VectorEnv(1)
    version, (starts, _, *settings), *rest = env.__getstate__()
    with pytest.raises(HiveError, match="pickled VectorEnv is damaged"):
        env.__setstate__((version, (starts, games, *settings), *rest))
