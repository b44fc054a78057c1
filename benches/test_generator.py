"""Perft, beside nokamute. A unit is a position whose moves are counted."""

import pytest
from peers import ReportedTime, nokamute_perft, real_positions
from table import Ratio
from workloads import perft

import hive_core
from hive_core import Board, uhp

UNIT = "a position"
REPORTED = ReportedTime()


@pytest.fixture(scope="module")
def depth(smoke):
    return 2 if smoke else 4


@pytest.fixture(scope="module")
def leaves(pytestconfig, smoke, games, depth):
    """The count that each way must reach: the one in perft.tsv, where that applies."""
    if (data := pytestconfig.getoption("--data")) and not smoke:
        return sum(count for _, _, count in real_positions(data))
    return sum(Board(game).perft(depth) for game in games)


def test_counted(measure, games, depth, leaves):
    ratio = Ratio("Perft, the last ply counted", "nokamute", "nokamute")
    measure(perft(games, depth, leaves), UNIT, ratio)


@pytest.mark.benchmark(timer=REPORTED.now)
def test_nokamute(measure, given_path, games, boards, depth, leaves):
    counted = sum(board.perft(depth - 1) for board in boards)

    def work():
        counts, times = zip(*(nokamute_perft(engine, game, depth) for game in games), strict=True)
        assert sum(counts) == leaves
        REPORTED.seconds += sum(times)
        return counted

    with uhp.Client([given_path("--nokamute"), "uhp"]) as engine:
        measure(work, UNIT, once=True)


def test_compiled(measure, compiled, boards, depth, leaves):
    counted = sum(board.perft(depth - 1) for board in boards)
    # Perft ignores repetition.
    copies = [hive_core.jit.Board(Board(board.game_string(), repetition=False)) for board in boards]

    def work():
        assert sum(compiled.perft(board, depth) for board in copies) == leaves
        return counted

    compiled.perft(copies[0], 1)
    measure(work, UNIT, Ratio("Perft, written for Numba", "nokamute", "nokamute"), once=True)


def test_listed(measure, games, depth, leaves):
    ratio = Ratio("Perft, the last ply written to a list", "nokamute", "nokamute")
    measure(perft(games, depth, leaves, "_perft_listed"), UNIT, ratio, once=True)


def test_portable(measure, portable, games, depth, leaves):
    ratio = Ratio("Perft, counted, portable back end", "nokamute", "nokamute")
    measure(portable.prepare(perft, games, depth, leaves), UNIT, ratio, once=True)
