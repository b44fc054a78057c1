"""The time to start, and what a long history adds to a move."""

import shutil
import subprocess
import sys
from functools import cache

import pytest
from scale import long_game
from table import cost

UNIT = "a start"


def starting(program, **options):
    def work():
        subprocess.run([sys.executable, "-c", program], check=True, **options)
        return 1

    return work


def test_interpreter(measure):
    measure(starting("pass"), UNIT)


def test_import(measure):
    ratio = cost("`import hive_core`", "interpreter", "a bare interpreter's start")
    measure(starting("import hive_core"), UNIT, ratio)


CACHED = {
    "bare": "@numba.njit(cache=True)\ndef double(n):\n    return 2 * n\ndouble(1)",
    "board": "import compiled, hive_core as h\ncompiled.perft(h.jit.Board(h.Board()), 2)",
}


@pytest.fixture(scope="module")
def cached_starts(compiled, tmp_path_factory):
    """Each program has been run once, so that Numba has cached its function."""
    folder = tmp_path_factory.mktemp("cached")
    shutil.copy(compiled.__file__, folder)
    starts = {}
    for name, program in CACHED.items():
        (folder / f"{name}.py").write_text(f"import numba\n{program}\n", "utf-8")
        starts[name] = starting(f"import {name}", cwd=folder)
        starts[name]()
    return starts


@pytest.mark.parametrize("program", CACHED)
def test_cached(measure, cached_starts, program):
    called = "`import numba` and one cached call"
    ratio = cost("A second start of a compiled perft", "cached-bare", called)
    measure(cached_starts[program], UNIT, *[ratio] * (program == "board"), once=True)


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
