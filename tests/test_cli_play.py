"""`hive-core play`, through a pipe and on a terminal."""

import io
import os
import select
import signal
import subprocess
import sys
import time

import pytest
from faulty_engine import IDLE_STUN
from short_games import MUST_PASS, STACKED, WIN_IN_ONE, WINNING_MOVE, WON

from hive_core import Board, records
from hive_core._play._completion import legal_texts
from hive_core.cli import main

COMMAND = [sys.executable, "-m", "hive_core", "play"]


@pytest.fixture
def play(capsys, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)

    def run(lines, *arguments, status=0):
        monkeypatch.setattr("sys.stdin", io.StringIO("\n".join(lines)))
        assert main(["play", *arguments]) == status
        return capsys.readouterr()

    return run


def final_board(out):
    return Board(out.splitlines()[-1])


def saved(name):
    (game,) = records.read(name)
    return game


@pytest.mark.parametrize("word", ["quit", "exit"])
def test_the_engine_answers_and_the_game_string_closes_the_output(play, word):
    out, err = play(["", " wl ", word, "wQ -wL"])
    board = final_board(out)
    assert (board.game_type, board.ply, board.history[0].piece) == ("Base+MLP", 2, "wL")
    assert f"Black plays {board.game_string().split(';')[-1]}\n" in out
    assert err == ""


@pytest.mark.parametrize("level", "12345")
def test_each_level_takes_a_win(play, level):
    out, _ = play([], WIN_IN_ONE, "--side", "black", "--level", level)
    assert final_board(out) == Board(WON)
    assert "White wins: the black Queen is surrounded." in out


def test_the_seed_fixes_a_low_levels_choices(play):
    flags = ["--side", "black", "--level", "1.2", "--seed"]
    first, second = (
        [final_board(play([], *flags, str(seed)).out).peek().piece for seed in range(12)]
        for _ in range(2)
    )
    assert first == second
    assert len(set(first)) > 1


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("bG1 bA1-", "bG1 can't move: the hive would split"),
        ("castle", "type help"),
        ("\x1b[2J", "can't read"),
        ("moves wZ", "as a piece"),
        ("level 9", "from 1 to 5"),
        ("undo 2", "takes nothing"),
        ("save", "name a file"),
        ("save missing/game.pgn", "missing"),
        ("save a\0b", "null"),
    ],
)
def test_a_refused_line_gets_its_reason_and_the_game_goes_on(play, line, cause):
    out, err = play([line, "level"], STACKED, status=1)
    assert cause in err
    assert "\x1b" not in err
    assert "plays at level 2" in out
    assert final_board(out) == Board(STACKED)


def test_a_hint_finds_the_win(play):
    assert f"Hint: {WINNING_MOVE} (you win in 1" in play(["hint"], WIN_IN_ONE).out


def test_moves_lists_every_legal_move(play):
    board = Board(STACKED)
    listed = play(["moves"], STACKED).out.split("to move.\n")[1].split("\n\n")[0]
    texts = [text.strip() for text in listed.replace("\n", ",").split(",") if text.strip()]
    assert list(map(board.parse_uhp, texts)) == board.legal_moves()
    assert "bQ has no legal move" in play(["moves bq"], STACKED).out


def test_undo_returns_to_the_player_s_turn(play):
    assert final_board(play(["bA1 bQ/", "undo"], STACKED).out) == Board(STACKED)
    assert final_board(play([WINNING_MOVE, "undo"], WIN_IN_ONE).out) == Board(WIN_IN_ONE)
    assert "no move to take back" in play(["undo"], "--side", "black", status=1).err


def test_a_stuck_player_is_told_to_pass(play):
    out, _ = play(["pass"], MUST_PASS)
    assert "You have no move: type pass." in out
    assert final_board(out).ply == 8


def test_a_finished_game_can_be_saved_but_not_played(play):
    _, err = play([WINNING_MOVE, "hint", "save my game.pgn"], WIN_IN_ONE, status=1)
    assert "the game is over (White wins" in err
    assert (saved("my game.pgn").board(), saved("my game.pgn").result) == (Board(WON), "WhiteWins")


def test_resigning_is_saved_and_can_be_taken_back(play):
    play(["resign", "save a.pgn", "undo", "save b.pgn", "bA1 bQ/", "save"], STACKED)
    assert (saved("a.pgn").result, len(saved("a.pgn").moves)) == ("WhiteWins", 7)
    assert (saved("b.pgn").result, len(saved("b.pgn").moves)) == (None, 9)


def test_a_game_saved_as_it_goes_can_be_resumed_and_is_never_overwritten(play):
    board = final_board(play(["wL"], "--save", "game.pgn").out)
    assert "it exists" in play([], "--save", "game.pgn", status=1).err
    out, err = play(["undo", "save game.pgn", "wP"], "game.pgn", status=1)
    assert "it exists" in err
    assert final_board(out).history[0].piece == "wP"
    assert saved("game.pgn").board() == board


def test_the_game_cannot_come_from_standard_input(play):
    assert "standard input" in play([STACKED], "-", status=1).err


@pytest.mark.parametrize(
    ("junk", "cause", "plies"),
    [(b"\xff\xfe\x00\x9b\r\nwL\r\n", b"can't read", 2), (b"wL\n" + b"x" * 20_000, b"long", 2)],
    ids=["binary", "endless"],
)
def test_junk_in_a_pipe_loses_nothing(junk, cause, plies):
    done = subprocess.run(COMMAND, input=junk, capture_output=True, timeout=60)
    assert done.returncode == 1
    assert cause in done.stderr
    assert b"Traceback" not in done.stderr
    assert final_board(done.stdout.decode()).ply == plies


def test_completion_gives_each_legal_move_once_in_a_spelling_that_fits():
    board = Board(WIN_IN_ONE)
    assert list(map(board.parse_uhp, legal_texts(board, ""))) == board.legal_moves()
    assert sorted(legal_texts(board, "WQ ")) == ["wQ -bQ", "wQ /wA2"]
    assert legal_texts(board, "wq /bg") == ["wQ /bG2"]
    assert legal_texts(board, "bQ ") == legal_texts(board, "zz z") == []


def test_on_a_terminal_tab_completes_and_ctrl_c_keeps_the_game():
    pytest.importorskip("readline")
    ours, theirs = pytest.importorskip("pty").openpty()
    settings = {**os.environ, "TERM": "xterm", "NO_COLOR": "", "INPUTRC": os.devnull}
    streams = dict.fromkeys(["stdin", "stdout", "stderr"], theirs)
    process = subprocess.Popen([*COMMAND, WIN_IN_ONE], env=settings, **streams)

    def answer(keys, ending):
        os.write(ours, keys.encode())
        shown = ""
        while ending not in shown:
            assert select.select([ours], [], [], 60)[0], shown
            shown += os.read(ours, 1 << 16).decode()
        return shown

    try:
        assert "\x1b[1;48;5;" in answer("", "white> ")
        # libedit, which macOS has in place of readline, lists the choices at the second Tab.
        assert WINNING_MOVE in answer("wQ \t\t", "wQ /wA2")
        answer("-b\t\n", "White wins")
        answer("lev\t\n", "level 2.\r\n")
        time.sleep(0.5)  # readline misses a signal that comes just before it waits for a key.
        process.send_signal(signal.SIGINT)
        assert "Traceback" not in answer("", "Base;WhiteWins;")
        assert process.wait(60) == 130
    finally:
        process.kill()
        process.wait()
        os.close(ours)
        os.close(theirs)


def test_a_repetition_draws_though_an_idle_stun_differs(play):
    game = ";".join(["Base+M;;", *IDLE_STUN[:-1]])
    out, _ = play([IDLE_STUN[-1], "save game.pgn", "undo"], game)
    assert "The game is over" in out
    assert (saved("game.pgn").result, final_board(out).ply) == ("Draw", 12)
