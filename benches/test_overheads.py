"""The time to start, and what a long history adds to a move."""

import subprocess
import sys
from functools import cache

import pytest
from scale import long_game
from table import cost

UNIT = "a start"


def starting(program, python=sys.executable, **options):
    def work():
        subprocess.run([python, "-c", program], check=True, **options)
        return 1

    return work


def test_interpreter(measure):
    measure(starting("pass"), UNIT)


def test_import(measure):
    ratio = cost("`import hive_core`", "interpreter", "a bare interpreter's start")
    measure(starting("import hive_core"), UNIT, ratio)


def test_released_import(measure, given_path, monkeypatch):
    """The other Python has its own start, which `test_released_interpreter` measures."""
    monkeypatch.delenv("PYTHONPATH", raising=False)
    work = starting("import hive_core", python=given_path("--release-python"))
    called = "a bare interpreter's start"
    measure(work, UNIT, cost("`import hive_core`, the release", "released_interpreter", called))


def test_released_interpreter(measure, given_path):
    measure(starting("pass", python=given_path("--release-python")), UNIT)


game_of = cache(long_game)


@pytest.mark.parametrize("history", ["short", "long"])
def test_push_and_pop(measure, smoke, history):
    plies = 100 if history == "short" or smoke else 100_000
    board = game_of(plies)
    moves = board.history[-40:]

    def work():
        for _ in range(20):
            for _ in moves:
                board.pop()
            for move in moves:
                board.push(move)
        return 20 * len(moves)

    ratio = cost("`push` and `pop` at ply 100,000", "push_and_pop-short", "those at ply 100")
    measure(work, "a pair", *[ratio] * (history == "long"))
