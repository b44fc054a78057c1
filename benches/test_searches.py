"""Nodes a second of a user's own search, and of the engine."""

import pytest
from table import Ratio
from workloads import bot_search, engine_search, example_bot, fruitless_solves

import hive_core

UNIT = "a node"


@pytest.fixture
def depth(smoke):
    return 1 if smoke else 3


@pytest.fixture
def nodes(smoke):
    return 100 if smoke else 20_000


def test_python_bot(measure, games, depth):
    measure(bot_search(games, depth), UNIT, once=True)


def compiled_search(compiled, boards, depth, *, reads_mobility):
    """The work, and the scores that it finds."""
    copies, bound = [hive_core.jit.Board(board) for board in boards], 2 * compiled.WIN

    def results():
        return [compiled.alpha_beta(copy, depth, -bound, bound, reads_mobility) for copy in copies]

    return lambda: sum(nodes for _, nodes in results()), [score for score, _ in results()]


def test_compiled_bot(measure, compiled, boards, depth):
    _, scores = compiled_search(compiled, boards, 2, reads_mobility=False)
    assert scores == [example_bot()[0](board, 2) for board in boards]
    work, _ = compiled_search(compiled, boards, depth, reads_mobility=False)
    name = "The search of `examples/bot.py`, compiled"
    measure(work, UNIT, Ratio(name, "python_bot", "plain Python"))


def test_compiled_mobility(measure, compiled, boards, depth):
    work, _ = compiled_search(compiled, boards, depth, reads_mobility=True)
    name = "A compiled search that reads `mobility()`"
    measure(work, UNIT, Ratio(name, "engine", "`Engine.search`"))


def test_engine(measure, games, nodes):
    measure(engine_search(games, nodes), UNIT)


def test_own_evaluation(measure, compiled, games, nodes):
    ratio = Ratio("`Engine(evaluate=...)`, cheap and compiled", "engine", "its own network")
    measure(engine_search(games, nodes, evaluate=compiled.crowding), UNIT, ratio)


@pytest.fixture
def plies(smoke):
    return 3 if smoke else 7


def test_solver(measure, games, plies):
    measure(fruitless_solves(games, plies), "a position", once=True)
