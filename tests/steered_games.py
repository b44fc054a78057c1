"""Seeded games that reach wide hives, stacks, throws and passes, for the tests of learning."""

from functools import cache
from itertools import islice
from random import Random

from short_games import MUST_PASS, REPEATED, TALLEST, WON

from hive_core import Board
from hive_core._sampling.steering import pilots
from hive_core._sampling.styles import STYLES


@cache
def games():
    """The last position of each game. The boards are shared, so copy one to change it."""
    boards = [Board(game) for game in (TALLEST, f"{MUST_PASS};pass", REPEATED, WON)]
    for pilot in islice(pilots(Random(4)), 2 * len(STYLES)):
        board = Board(pilot.game_type)
        while board.ply < min(pilot.style.plies, 90) and not board.outcome:
            board.push(pilot.choose(board, board.legal_moves()))
        boards.append(board)
    return boards


def positions_of(game):
    board = Board(game.game_type)
    yield board.copy()
    for move in game.history:
        board.push(move)
        yield board.copy()


@cache
def positions():
    """Every position of those games."""
    return [board for game in games() for board in positions_of(game)]
