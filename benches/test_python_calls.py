"""Calls from Python beside OpenSpiel's: `pytest benches`. The ratios follow the table of times."""

import random

import pytest
from peers import open_spiel_game, open_spiel_state

from hive_core import Board, playouts, search

MAX_PLIES = 200
GAMES = 10


@pytest.fixture(scope="module")
def mid_game():
    """Positions at plies 20 and 36 of the engine's games against itself."""
    boards = []
    for seed in range(8):
        board, chance = Board(tournament=True), random.Random(seed)
        while board.ply <= 36 and not board.outcome:
            if board.ply in (20, 36):
                boards.append(board.copy())
            is_opening = board.ply < 4
            board.push(
                chance.choice(board.legal_moves()) if is_opening else search(board, depth=2).move
            )
    return boards


@pytest.mark.benchmark(group="legal moves, mid-game")
def test_legal_moves(timed, mid_game):
    timed(lambda: len([board.legal_moves() for board in mid_game]))


@pytest.mark.benchmark(group="legal moves, mid-game")
def test_open_spiel_legal_actions(timed, mid_game):
    states = [open_spiel_state(board) for board in mid_game]
    timed(lambda: len([state.legal_actions() for state in states]))


@pytest.mark.benchmark(group="random games")
def test_random_games(timed):
    def play():
        choice, plies = random.Random(1).choice, 0
        for _ in range(GAMES):
            board = Board()
            for _ in range(MAX_PLIES):
                if not (moves := board.legal_moves()):
                    break
                board.push(choice(moves))
            plies += board.ply
        return plies

    timed(play)


@pytest.mark.benchmark(group="random games")
def test_playouts(timed):
    timed(lambda: playouts(Board(), 2000, max_plies=MAX_PLIES, seed=1).plies)


@pytest.mark.benchmark(group="random games")
def test_playouts_on_two_threads(timed):
    timed(lambda: playouts(Board(), 2000, max_plies=MAX_PLIES, seed=1, threads=2).plies)


@pytest.mark.benchmark(group="random games")
def test_open_spiel_random_games(timed):
    game = open_spiel_game()

    def play():
        choice, plies = random.Random(1).choice, 0
        for _ in range(GAMES):
            state = game.new_initial_state()
            for _ in range(MAX_PLIES):
                if not (actions := state.legal_actions()):
                    break
                state.apply_action(choice(actions))
            plies += state.move_number()
        return plies

    timed(play)
