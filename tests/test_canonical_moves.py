"""Canonical packed moves, and the rows of positions that a database stores."""

import json
from collections import defaultdict
from itertools import islice
from random import Random

import numpy as np
import pytest
import stored_samples as samples
from short_games import MUST_PASS, REPEATED, TALLEST, WON
from test_keys import SYMMETRIES, description, turned

from hive_core import Board, HiveError, Move, _native, reference
from hive_core._sampling.steering import pilots

STUNNED = "hive1:Base+P:2,wA1/wQ,wS1+bB1,bP,bQ:white:ply=20:stunned=wA1"


@pytest.fixture(scope="module")
def games():
    boards = [*map(Board, [MUST_PASS, REPEATED, TALLEST, WON, STUNNED, "Base"])]
    boards[0].push("pass")
    for pilot in islice(pilots(Random(2), ("Base+MLP",)), 10):
        board = Board()
        while board.ply < min(pilot.style.plies, 70) and (moves := board.legal_moves()):
            board.push(pilot.choose(board, moves))
        boards.append(board)
    return boards


def moments(game):
    board = Board(game.start)
    for move in game.history:
        yield board.copy(), move
        board.push(move)
    yield board, None


def image(board, symmetry):
    """The board turned and drifted, and the same map for cells."""

    def mapped(cell):
        q, r = turned(cell, *symmetry)
        return q + 10**8, r - 7

    stacks = {mapped(cell): stack for cell, stack in board.stacks().items()}
    settings = {"turn": board.turn, "ply": board.ply, "last_moved": board.stunned}
    return Board.from_stacks(stacks, game=board.game_type, **settings), mapped


def test_a_number_means_the_same_in_every_orientation(games):
    chance, stuns = Random(0), 0
    for board, move in (moment for game in games for moment in moments(game)):
        if move is None or not board.ply:
            continue
        number = board.pack_move(move, canonical=True)
        other, mapped = image(board, chance.choice(SYMMETRIES))
        twin = move if move == Move.PASS else Move(move.piece, mapped(move.to))
        assert other.pack_move(twin, canonical=True) == number
        stuns += board.stunned is not None
        other.push(other.unpack_move(number, canonical=True))
        board.push(move)
        assert other.canonical_key() == board.canonical_key()
    assert stuns > 10


@pytest.mark.parametrize(
    ("game", "count"),
    [("Base", 5), ("Base;;;wS1", 5), ("Base;;;wS1;bS1 wS1-", 10), ("Base;;;wQ;bQ wQ-", 9)],
)
def test_twins_get_one_number(game, count):
    board, groups = Board(game), defaultdict(list)
    for move in board.legal_moves():
        groups[board.pack_move(move, canonical=True)].append(move)
    assert len(groups) == count
    for number, twins in groups.items():
        assert board.unpack_move(number, canonical=True) == twins[0]
        results = set()
        for move in twins:
            board.push(move)
            results.add(min(description(board, symmetry) for symmetry in SYMMETRIES))
            board.pop()
        assert len(results) == 1


def test_like_pieces_on_mirrored_cells_have_the_same_moves():
    board = Board("hive1:Base+P:1,wQ/wA1,wA2/bP:white")
    first, second = (
        {board.pack_move(move, canonical=True) for move in board.moves_of(ant)}
        for ant in ("wA1", "wA2")
    )
    assert first == second != set()


def test_the_reference_agrees(games):
    for game in games:
        for board, move in islice(moments(game), 0, None, 5):
            if move is not None:
                slow = reference.Board(board.position_string())
                number = board.pack_move(move, canonical=True)
                assert slow.pack_move(move, canonical=True) == number
                assert slow.unpack_move(number, canonical=True) == board.unpack_move(
                    number, canonical=True
                )


@pytest.mark.parametrize("number", [0, -1, 1, 3 << 27, 2**32, 2**70])
def test_a_number_of_no_legal_move_gives_none(number):
    assert Board("Base;;;wS1").unpack_move(number, canonical=True) is None


def test_the_numbers_never_change():
    stored = json.loads((samples.FOLDER / "canonical-moves-1.json").read_text())
    assert {game: samples.canonical_moves(game) for game in stored} == stored


def test_rows_are_the_first_visits_of_each_game(games):
    expected = {}
    for index, game in enumerate(games):
        for board, move in moments(game):
            key = int(np.uint64(board.canonical_key()).astype(np.int64))
            number = 0 if move is None else board.pack_move(move, canonical=True)
            expected.setdefault((index, key), (index, board.ply, key, number))
    assert len(expected) < sum(len(game.history) + 1 for game in games)
    columns = _native.position_rows(games)
    assert list(zip(*(c.tolist() for c in columns), strict=True)) == list(expected.values())


def test_rows_of_no_boards_and_of_bad_ones():
    assert [column.shape for column in _native.position_rows([])] == [(0,)] * 4
    with pytest.raises(TypeError, match=r"boards\[1\]"):
        _native.position_rows([Board(), "Base"])
    board = Board("Base;;;wQ;bQ wQ-")
    board.push_null()
    with pytest.raises(HiveError, match=r"boards\[0\].*null move"):
        _native.position_rows([board])
