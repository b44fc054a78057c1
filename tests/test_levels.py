"""Playing below full strength."""

from itertools import pairwise
from random import Random

from claims import after, finished_game
from short_games import STACKED, WIN_IN_ONE, WINNING_MOVE

from hive_core import Board, Engine, search, solve


def score_of(first, second, games):
    """The first player's share of the points. A player is a function from a board to a move."""
    points = 0
    for number in range(games):
        board, players = Board(), (first, second)[:: 1 if number % 2 else -1]
        while not board.outcome and board.ply < 120:
            board.push(players[board.ply % 2](board, number))
        winner = board.outcome and board.outcome.winner
        points += 0.5 if not winner else (winner == "white") == (players[0] is first)
    return points / games


def level(strength):
    return lambda board, seed: Engine(table_mb=1, level=strength, seed=seed).search(board).move


def test_each_level_beats_the_one_below_and_the_lowest_beats_random_moves():
    random = Random(0)
    players = [lambda board, _: random.choice(board.legal_moves()), *map(level, (1, 2, 3))]
    for weaker, stronger in pairwise(players):
        assert score_of(stronger, weaker, 12) > 0.7


def test_a_weak_level_overlooks_threats_but_not_its_own_win():
    random, threatened = Random(1), []
    while len(threatened) < 15:
        board = finished_game(random)
        board.pop(), board.pop()
        if search(board, depth=2).win_in != -2:
            threatened.append(board)

    def blunders(strength):
        moves = ((board, level(strength)(board, seed)) for board in threatened for seed in range(4))
        later = [after(board, move) for board, move in moves]
        return sum(not board.outcome and bool(solve(board, 1)) for board in later)

    assert blunders(1) > 10
    assert blunders(4) == 0
    board = Board(WIN_IN_ONE)
    assert {board.uhp(level(1)(board, seed)) for seed in range(20)} == {board.uhp(WINNING_MOVE)}


def test_a_limit_only_shortens_a_weak_levels_search():
    board = Board(STACKED)
    assert Engine(level=3).search(board, time=100) == Engine(level=3).search(board)
    assert Engine(level=3).search(board, depth=1).depth == 1
    assert Engine(level=5).search(board, depth=5) == search(board, depth=5)
    efforts = [Engine(level=strength).search(board).nodes for strength in (2, 2.5, 3, 3.2, 3.9)]
    assert efforts == sorted(set(efforts))
