"""Single calls from Python, beside `legal_moves()`, and that beside OpenSpiel."""

import pytest
from peers import open_spiel_state
from table import Ratio, cost

from hive_core import Board, encoding, evaluate

UNIT = "a call"
REPEATS = 20
"""Each position is used so often in one timing, which is then far longer than reading the clock."""


def against_legal_moves(work):
    return cost(work, "legal_moves", "`legal_moves()`")


def calling(function, *columns):
    """Work that calls the function on each row of the columns."""
    rows = list(zip(*columns, strict=True)) * REPEATS

    def work():
        for row in rows:
            function(*row)
        return len(rows)

    return work


def calling_method(name, objects):
    return calling(getattr(type(objects[0]), name), objects)


def test_open_spiel(measure, open_spiel, boards):
    states = [open_spiel_state(open_spiel, board) for board in boards]
    measure(calling_method("legal_actions", states), UNIT)


def test_legal_moves(measure, boards):
    ratio = Ratio("`legal_moves()`", "open_spiel", "OpenSpiel")
    measure(calling_method("legal_moves", boards), UNIT, ratio)


@pytest.mark.parametrize("name", ["mobility", "stacks"])
def test_board(measure, boards, name):
    measure(calling_method(name, boards), UNIT, against_legal_moves(f"`{name}()`"))


def test_neighbors(measure, boards):
    cells = [cell for board in boards for cell in board.stacks()]
    measure(calling_method("neighbors", cells), UNIT, against_legal_moves("`Hex.neighbors()`"))


@pytest.mark.parametrize("name", ["observe", "legal_actions", "action_mask"])
def test_encoding(measure, boards, name):
    ratio = against_legal_moves(f"`encoding.{name}`")
    measure(calling(getattr(encoding, name), boards), UNIT, ratio)


def test_encode_move(measure, boards):
    moves = [board.legal_moves()[-1] for board in boards]
    ratio = against_legal_moves("`encoding.encode_move`")
    measure(calling(encoding.encode_move, boards, moves), UNIT, ratio)


def test_decode_move(measure, boards):
    actions = [int(encoding.legal_actions(board)[-1]) for board in boards]
    ratio = against_legal_moves("`encoding.decode_move`")
    measure(calling(encoding.decode_move, boards, actions), UNIT, ratio)


@pytest.mark.parametrize("name", ["planes", "neighbors", "action_cells", "stacks"])
def test_view(measure, boards, name):
    """These take a board or its observation."""
    ratio = against_legal_moves(f"`encoding.{name}`")
    measure(calling(getattr(encoding, name), boards), UNIT, ratio)


def test_evaluate(measure, boards):
    measure(calling(evaluate, boards), UNIT, against_legal_moves("`evaluate`"))


def test_evaluate_many(measure, boards):
    many = boards * REPEATS
    ratio = against_legal_moves("`evaluate` of a list")
    measure(lambda: len(evaluate(many)), "a position", ratio)


def test_children(measure, boards):
    many = boards * REPEATS
    ratio = against_legal_moves("`encoding.children`")
    measure(lambda: sum([len(encoding.children(board)[0]) for board in many]), "a child", ratio)


def test_from_stacks(measure, boards):
    set_ups = [(board.stacks(), board.turn, board.stunned) for board in boards] * REPEATS

    def work():
        for stacks, turn, stunned in set_ups:
            Board.from_stacks(stacks, turn=turn, last_moved=stunned)
        return len(set_ups)

    measure(work, UNIT, against_legal_moves("`from_stacks`"))


def test_position_string(measure, boards):
    texts = [board.position_string() for board in boards]
    measure(calling(Board, texts), UNIT, against_legal_moves("Reading a position string"))
