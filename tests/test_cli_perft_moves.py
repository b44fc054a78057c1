"""`hive-core perft` and `hive-core moves`."""

import re

import pytest

from hive_core import Board
from hive_core.cli import main

SHUFFLE = r";wQ \bQ;bQ wQ-"
DRAWN = "Base;Draw;;wQ;bQ wQ-" + 2 * SHUFFLE


@pytest.mark.parametrize(
    ("arguments", "count"),
    [
        (["Base+MLP", "--depth", "4"], 151686),
        (["Base+MLP", "--depth", "4", "--threads", "2"], 151686),
        (["Base", "--depth", "0"], 1),
        (["Base", "--depth", "2"], 4 * 4 * 6),
        (["Base", "--depth", "2", "--no-tournament"], 5 * 5 * 6),
        (["Base;;;wQ", "--depth", "1"], 5 * 6),
    ],
)
def test_perft_prints_the_count_and_the_rate(capsys, arguments, count):
    assert main(["perft", *arguments]) == 0
    out, err = capsys.readouterr()
    assert re.fullmatch(
        rf"perft\(\d\) = {count} in [\d.]+ s \([\d.]+ million nodes/s, \w+\)\n", out
    )
    assert err == ""


def test_divide_prints_a_line_for_each_first_move(capsys):
    assert main(["perft", "Base", "--depth", "2", "--divide"]) == 0
    *lines, total = capsys.readouterr().out.splitlines()
    assert lines == ["wS1\t24", "wB1\t24", "wG1\t24", "wA1\t24"]
    assert total.startswith("perft(2) = 96 ")


def test_divide_plays_on_past_a_repetition(capsys):
    assert main(["perft", DRAWN, "--depth", "1", "--divide"]) == 0
    assert capsys.readouterr().out.count("\t1\n") == 4 * 3 + 2


def test_moves_lists_one_move_a_line(capsys):
    game = "Base;;;wS1;bS1 wS1-"
    assert main(["moves", game]) == 0
    board = Board(game)
    assert list(map(board.parse_uhp, capsys.readouterr().out.splitlines())) == board.legal_moves()


@pytest.mark.parametrize(("flags", "has_queen"), [([], True), (["--tournament"], False)])
def test_moves_plays_the_printed_rules_unless_told(capsys, flags, has_queen):
    assert main(["moves", "Base", *flags]) == 0
    assert ("wQ" in capsys.readouterr().out) == has_queen


def test_moves_in_a_drawn_game(capsys):
    assert main(["moves", DRAWN]) == 0
    out, err = capsys.readouterr()
    assert out == ""
    assert "the game is over" in err
    assert main(["moves", DRAWN, "--no-repetition"]) == 0
    assert len(capsys.readouterr().out.splitlines()) == 4 * 3 + 2


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["moves", "Base+X"], "Base+X"),
        (["moves", "Base;;;wS1;wS2 wS1-"], "ply 2 ('wS2 wS1-')"),
        (["perft", "Base;;;wQ;wS1 wQ-", "--depth", "1"], "it is black's turn"),
        (["perft", "Base;;;wQ", "--depth", "1", "--tournament"], "tournament rule"),
        (["perft", "Base", "--depth", "-1"], "depth"),
        (["perft", "Base", "--depth", "1", "--threads", "0"], "threads"),
    ],
)
def test_bad_input_exits_with_1_and_names_the_cause(capsys, arguments, cause):
    assert main(arguments) == 1
    out, err = capsys.readouterr()
    assert out == ""
    assert cause in err


@pytest.mark.parametrize("arguments", [["perft", "Base"], ["perft", "Base", "--depth", "x"]])
def test_a_wrong_call_exits_with_2(arguments):
    with pytest.raises(SystemExit) as caught:
        main(arguments)
    assert caught.value.code == 2


@pytest.mark.parametrize(
    "game",
    ["Base;;;wA3;bG1 wA3-", "https://hivegame.com/analysis?uhp=Base%3B%3B%3BwA1%3BbG1%20wA1-"],
)
def test_game_may_be_what_only_the_record_reader_takes(capsys, game):
    assert main(["moves", game]) == 0
    assert "wA2 -wA1" in capsys.readouterr().out.splitlines()
