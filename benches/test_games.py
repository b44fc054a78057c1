"""Random games, beside OpenSpiel and nokamute."""

import subprocess
from random import Random

import pytest
from peers import ReportedTime
from table import Ratio
from workloads import MAX_PLIES, native_playouts

from hive_core import Board

UNIT = "a ply"
GAMES = 10
REPORTED = ReportedTime()


@pytest.mark.parametrize("plies", [100, MAX_PLIES])
def test_open_spiel(measure, open_spiel, plies):
    def work():
        choice, played = Random(1).choice, 0
        for _ in range(GAMES):
            state = open_spiel.new_initial_state()
            for _ in range(plies):
                if not (actions := state.legal_actions()):
                    break
                state.apply_action(choice(actions))
            played += state.move_number()
        return played

    measure(work, UNIT)


@pytest.mark.parametrize("plies", [100, MAX_PLIES])
def test_loop(measure, plies):
    def work():
        choice, played = Random(1).choice, 0
        for _ in range(GAMES):
            board = Board()
            for _ in range(plies):
                if not (moves := board.legal_moves()):
                    break
                board.push(choice(moves))
            played += board.ply
        return played

    name = f"Random games of {plies} plies in a Python loop"
    measure(work, UNIT, Ratio(name, f"open_spiel-{plies}", "OpenSpiel"))


def test_playouts(measure):
    measure(
        native_playouts(),
        UNIT,
        Ratio("`playouts`", f"open_spiel-{MAX_PLIES}", "OpenSpiel's loop"),
        Ratio("`playouts`", "nokamute", "nokamute"),
    )


@pytest.mark.benchmark(timer=REPORTED.now)
def test_nokamute(measure, given_path):
    program = given_path("--nokamute-playouts")

    def work():
        REPORTED.seconds += 10**6 / float(subprocess.check_output([program]))
        return 10**6

    measure(work, UNIT, once=True)
