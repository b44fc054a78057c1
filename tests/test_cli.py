"""What all commands share: usage, wrong calls and errors."""

import io
import sys

import pytest
from short_games import WIN_IN_ONE, WINNING_MOVE

from hive_core import Board, solve
from hive_core.cli import main


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ([], "review a game with the engine"),
        (["moves", "Base", "--depth", "1"], "hive-core moves: error: unrecognized arguments"),
        (["perft", "Base", "--depth", "1", "--thr", "2"], "unrecognized arguments: --thr 2"),
        (["show", "Base", "-o", "board.png"], "give --format text|svg|html"),
    ],
)
def test_a_wrong_call_is_shown_the_right_one(capsys, arguments, words):
    with pytest.raises(SystemExit, match="2"):
        main(arguments)
    assert words in capsys.readouterr().err


def test_a_file_that_cannot_be_written_is_named(capsys, tmp_path):
    path = tmp_path / "missing" / "board.svg"
    assert main(["show", "Base", "-o", str(path)]) == 1
    assert capsys.readouterr().err == f"hive-core: {path}: No such file or directory\n"


def test_a_name_outside_the_outputs_encoding_is_escaped(tmp_path, monkeypatch):
    (tmp_path / "game").write_text('[White "é蜂"]\n1. wS1\n', "utf-8")
    monkeypatch.setattr(sys, "stdout", output := io.TextIOWrapper(io.BytesIO(), "cp1252"))
    assert main(["analyse", str(tmp_path / "game"), "--depth", "1"]) == 0
    assert output.buffer.getvalue().startswith(b"\xe9\\u8702 vs Black")


def test_bestmove_takes_a_node_count(capsys):
    assert main(["bestmove", "Base", "--nodes", "0"]) == 1
    assert "nodes must be" in capsys.readouterr().err
    assert main(["bestmove", WIN_IN_ONE, "--nodes", "500"]) == 0
    board = Board(WIN_IN_ONE)
    assert board.parse_uhp(capsys.readouterr().out) == board.parse_uhp(WINNING_MOVE)


def test_bestmove_prints_several_lines(capsys):
    assert main(["bestmove", WIN_IN_ONE, "--depth", "2", "--lines", "3"]) == 0
    first, *others = capsys.readouterr().out.splitlines()
    board = Board(WIN_IN_ONE)
    assert first == f"win in 1: {board.uhp(WINNING_MOVE)}"
    assert len(others) == 2
    for line in others:
        Board(f"{WIN_IN_ONE};{line.partition(': ')[2]}")


def test_solve_prints_each_win_to_its_end(capsys):
    assert main(["solve", WIN_IN_ONE, "--plies", "3"]) == 0
    lines = capsys.readouterr().out.splitlines()
    assert len(lines) == len(solve(Board(WIN_IN_ONE), 3))
    assert lines[0].startswith("win in 1: ")
    for line in lines:
        assert Board(f"{WIN_IN_ONE};{line.partition(': ')[2]}").outcome.winner == "white"
    assert main(["solve", "Base"]) == 0
    assert capsys.readouterr() == ("", "White has no forced win within 5 plies.\n")
