"""Listing moves and playing random games from Python, beside OpenSpiel and nokamute."""

import random
import subprocess
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from peers import open_spiel_game, open_spiel_state
from timing import Row, in_turns, speed_row, timer

from hive_core import Board, playouts, search

MAX_PLIES = 200
GAMES = 10


def mid_games() -> list[Board]:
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


def random_games() -> int:
    choice, plies = random.Random(1).choice, 0
    for _ in range(GAMES):
        board = Board()
        for _ in range(MAX_PLIES):
            if not (moves := board.legal_moves()):
                break
            board.push(choice(moves))
        plies += board.ply
    return plies


def open_spiel_random_games() -> int:
    game, choice, plies = open_spiel_game(), random.Random(1).choice, 0
    for _ in range(GAMES):
        state = game.new_initial_state()
        for _ in range(MAX_PLIES):
            if not (actions := state.legal_actions()):
                break
            state.apply_action(choice(actions))
        plies += state.move_number()
    return plies


def native_games(threads: int) -> int:
    return playouts(Board(), 2000, max_plies=MAX_PLIES, seed=1, threads=threads).plies


def rows(nokamute_playouts: Path | None, rounds: int) -> Iterator[Row]:
    boards = mid_games()
    states = [open_spiel_state(board) for board in boards]
    ours, peer = in_turns(
        rounds,
        timer(lambda: len([board.legal_moves() for board in boards])),
        timer(lambda: len([state.legal_actions() for state in states])),
    )
    yield speed_row("`legal_moves()`, mid-game", ours, "OpenSpiel", peer, "call")

    one_thread = timer(partial(native_games, 1))
    loop, peer, one, two = in_turns(
        rounds,
        timer(random_games),
        timer(open_spiel_random_games),
        one_thread,
        timer(partial(native_games, 2)),
    )
    yield speed_row("Random games by a Python loop", loop, "OpenSpiel", peer, "ply")
    yield speed_row("`playouts`", one, "OpenSpiel's loop", peer, "ply")
    if nokamute_playouts:
        ours, peer = in_turns(
            rounds, one_thread, lambda: 1 / float(subprocess.check_output([nokamute_playouts]))
        )
        yield speed_row("`playouts`", ours, "nokamute", peer, "ply")
    yield speed_row("`playouts`, two threads", two, "one thread", one, "ply")
