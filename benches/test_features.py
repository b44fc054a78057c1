"""How quickly a file of games becomes the features that training fits to."""

import pytest
from table import Ratio

from hive_core import _native

UNIT = "a position"
BATCH = 4096


@pytest.fixture(scope="module")
def labelled_games(smoke):
    network = _native.write_network(*_native.read_network(None))
    return _native.play_games(network, 2 if smoke else 500, 20, 0, 1)


def read(text):
    samples = _native.Samples()
    samples.read(text)
    return samples


def test_replay(measure, labelled_games):
    measure(lambda: len(read(labelled_games)), UNIT)


def test_features(measure, labelled_games):
    def work():
        samples = read(labelled_games)
        samples.shuffle(0)
        return sum(len(samples.values(at, BATCH)[2]) for at in range(0, len(samples), BATCH))

    name = "Training's features, from the text of games"
    measure(work, UNIT, Ratio(name, "replay", "the speed of replaying them alone"))
