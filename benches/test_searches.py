"""Nodes a second of a user's own search, and of the engine."""

import pytest
from table import Ratio
from workloads import bot_search, engine_search

UNIT = "a node"


@pytest.fixture
def depth(smoke):
    return 1 if smoke else 3


@pytest.fixture
def nodes(smoke):
    return 100 if smoke else 20_000


def test_released_bot(measure, release, games, depth):
    measure(release.prepare(bot_search, games, depth), UNIT, once=True)


def test_python_bot(measure, games, depth):
    ratio = Ratio("The search of `examples/bot.py`, in Python", "released_bot", "the release")
    measure(bot_search(games, depth), UNIT, ratio, once=True)


def test_released_engine(measure, release, games, nodes):
    measure(release.prepare(engine_search, games, nodes), UNIT)


def test_engine(measure, games, nodes):
    ratio = Ratio("`Engine.search`", "released_engine", "the release")
    measure(engine_search(games, nodes), UNIT, ratio)
