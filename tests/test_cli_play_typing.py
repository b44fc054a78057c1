"""Moves that are typed with a colour or a number left out."""

import io
import random
import re

import pytest
from short_games import STACKED

from hive_core import Board, HiveError, IllegalMoveError, NotationError
from hive_core._play._completion import meant_move
from hive_core.cli import main

OPENING = "Base+MLP;;;wL;bG1 wL-"
ANTS = OPENING + r";wQ \wL;bQ bG1-;wA1 /wL;bA1 bQ-"


@pytest.mark.parametrize(
    ("game", "typed", "move"),
    [
        (OPENING, "wA -wL", "wA1 -wL"),
        (OPENING, "A1 -wL", "wA1 -wL"),
        (OPENING, "a -l", "wA1 -wL"),
        (OPENING, "b1 -L1", "wB1 -wL"),
        (OPENING, "b /l", "wB1 /wL"),
        ("Base;;;wG1", "bb g-", "bB1 wG1-"),
        ("Base", "g", "wG1"),
        (ANTS, "A -wL", None),
        (ANTS, "A bA-", "wA1 bA1-"),
        (ANTS, "A2 -L", "wA2 -wL"),
        (STACKED + ";bA1 bQ/", "B S.", "wB1 wS1"),
    ],
)
def test_a_short_move(game, typed, move):
    board = Board(game)
    if move:
        assert meant_move(board, typed) == board.parse_uhp(move)
    else:
        with pytest.raises(HiveError, match="can mean wA1 -wL or wA2 -wL"):
            meant_move(board, typed)


@pytest.mark.parametrize(
    ("typed", "error", "words"),
    [
        ("A G-", IllegalMoveError, "touch a black piece"),
        ("wA2 -wL", IllegalMoveError, "wA1"),
        ("A -P", IllegalMoveError, "wP isn't on the board"),
        ("A9 -wL", NotationError, "can't read"),
        ("Q2 -wL", NotationError, "can't read"),
        ("pass", IllegalMoveError, "pass"),
    ],
)
def test_a_refusal_names_the_rule(typed, error, words):
    with pytest.raises(error, match=words):
        meant_move(Board(OPENING), typed)


def test_a_short_move_is_never_taken_for_another():
    board, chance, taken = Board(), random.Random(1), 0
    while board.ply < 60 and not board.outcome:
        moves = board.legal_moves()
        for move in chance.sample(moves, min(5, len(moves))):
            text = board.uhp(move)
            assert meant_move(board, text) == move
            for part in ("[0-9]", r"\b[wb]", r"[0-9]|\b[wb]"):
                try:
                    outcome = meant_move(board, re.sub(part, "", text))
                except HiveError as error:
                    outcome = str(error)
                assert outcome == move or "can mean" in outcome
                taken += outcome == move
        board.push(chance.choice(moves))
    assert taken > 500


def test_the_command_takes_them(capsys, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("wA -wL\n"))
    assert main(["play", OPENING, "--level", "1"]) == 0
    assert ";wA1 -wL;" in capsys.readouterr().out.splitlines()[-1]
