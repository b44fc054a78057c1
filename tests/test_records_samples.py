"""The files of `records/`: small samples of unusual forms that real archives hold."""

from pathlib import Path

import pytest

from hive_core import Board
from hive_core.records import read

FOLDER = Path(__file__).with_name("records")
SHORT = "wS1;bG1 wS1-;wQ -wS1;bQ bG1-"


@pytest.mark.parametrize(
    ("name", "moves", "result"),
    [
        ("win-on-time.sgf", SHORT, "WhiteWins"),
        ("column-before-A.sgf", SHORT, None),
        ("column-wraps.sgf", SHORT, None),
        ("resign-as-move.txt", SHORT, "BlackWins"),
        ("analysis-link.txt", SHORT, None),
        ("openspiel-piece-order.txt", "wA1;bG1 wA1-;wQ -wA1;bQ bG1-", None),
        (
            "boardspace-climb-dot.txt",
            r"wB1;bG1 wB1-;wQ -wB1;bQ bG1-;wQ \wB1;bB1 bQ-;wQ wB1/;bB1 bQ",
            None,
        ),
    ],
)
def test_moves_and_result(name, moves, result):
    (game,) = read(FOLDER / name)
    assert (game.moves, game.result) == (Board(f"Base;;;{moves}").history, result)


@pytest.mark.parametrize(
    ("name", "result"),
    [
        ("wrong-winner-guest.sgf", "WhiteWins"),
        ("result-lost-chinese-guest.sgf", "WhiteWins"),
        ("result-lost-chinese-draw.sgf", "Draw"),
    ],
)
def test_a_game_that_ended_on_the_board_has_that_result(name, result):
    (game,) = read(FOLDER / name)
    assert game.result == game.board().game_string().split(";")[1] == result


def test_an_analysis_may_start_from_a_position():
    (game,) = read(FOLDER / "start-hop.json")
    assert game.board().start == "hive1:Base+MLP:wQ,wS1,bS1,bQ:white:ply=4"
