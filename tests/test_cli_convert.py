"""`hive-core convert`, records as the GAME argument, and safe output."""

import io
import os
import subprocess
import sys
from pathlib import Path

import pytest

from hive_core import Board
from hive_core._errors import printable
from hive_core._system.files import replacing
from hive_core.cli import main

STRING = "Base;InProgress;Black[2];wA1;bG1 -wA1;wQ wA1-"
PGN = '[GameType "Base"]\n[White "Zoë"]\n\n1. wA1\n2. bG1 -wA1\n{fine}\n3. wQ wA1-\n'
BAD = "Base;;;wA1;wA2 -wA1\n"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("one.pgn").write_text(PGN, encoding="utf-8")
    Path("mixed.txt").write_text(f"{STRING}\n{BAD}Base+M;;;wM\n")
    Path("old.txt").write_text("old")


@pytest.fixture
def run(capsys):
    def run(command):
        return main(command.split() if isinstance(command, str) else command), *capsys.readouterr()

    return run


def test_convert(run):
    assert run("convert one.pgn --to uhp") == (0, STRING + "\n", "1 game converted, 0 errors\n")
    assert run("convert one.pgn one.pgn --to pgn")[:2] == (0, f"{PGN}\n{PGN}")
    assert run("convert one.pgn --to pgn -o old.txt")[:2] == (0, "")
    assert Path("old.txt").read_text(encoding="utf-8") == PGN


def test_convert_goes_on_sums_up_and_exits_1(run):
    status, out, err = run("convert missing mixed.txt --to uhp")
    assert (status, out) == (1, f"{STRING}\nBase+M;InProgress;Black[1];wM\n")
    missing, bad, summary = err.splitlines()
    assert missing.startswith("hive-core: missing: can't read it")
    assert bad.startswith("hive-core: mixed.txt, game 2, line 2, ply 2: ")
    assert summary == "2 games converted, 2 errors"


@pytest.mark.parametrize(
    ("inputs", "words"),
    [
        ("missing", "nothing was written"),
        ("mixed.txt --stop", "game 2"),
        ("one.pgn ./old.txt", "also an input"),
        (".", "also an input"),
        ("link", "also an input"),
    ],
)
def test_the_output_is_left_as_it_was(run, inputs, words):
    os.link("old.txt", "link")
    before = sorted(os.listdir())
    status, _, err = run(f"convert {inputs} --to pgn -o old.txt")
    assert (status, Path("old.txt").read_text(), sorted(os.listdir())) == (1, "old", before)
    assert words in err


@pytest.mark.parametrize("arguments", ["- -o one.pgn", "one.pgn"])
def test_a_redirected_file_counts_as_an_input_or_output(arguments):
    command = [sys.executable, "-m", "hive_core", "convert", "--to", "pgn", *arguments.split()]
    with open("one.pgn", "rb") as source, open("one.pgn", "ab") as target:
        done = subprocess.run(command, stdin=source, stdout=target, stderr=subprocess.PIPE)
    assert (done.returncode, Path("one.pgn").read_text(encoding="utf-8")) == (1, PGN)
    assert b"also an input" in done.stderr


@pytest.mark.skipif(os.name != "posix", reason="needs modes and links")
def test_replacing_keeps_a_link_and_the_mode():
    Path("old.txt").chmod(0o640)
    Path("link").symlink_to("old.txt")
    with replacing("link") as file:
        file.write("new")
        assert Path("old.txt").read_text() == "old"
    assert Path("link").is_symlink()
    assert (Path("old.txt").read_text(), Path("old.txt").stat().st_mode & 0o777) == ("new", 0o640)


def test_text_from_a_file_cannot_drive_the_terminal(run):
    assert printable("é\x1b[2J\n\u202e\x9b") == "é\\x1b[2J\\n\\u202e\\x9b"
    Path("odd").write_text('[White "\x1b[2J"]\n1. wA1 {\x07}\n\n[White "a"]\n1. \x1b[2J\n')
    _, out, err = run("convert odd --to pgn")
    assert ("&#27;[2J" in out, "&#7;" in out, "\\x1b[2J" in err) == (True, True, True)
    assert "\x1b" not in out + err


def listing(game):
    board = Board(game)
    return "".join(f"{board.uhp(move)}\n" for move in board.legal_moves())


@pytest.mark.parametrize(
    ("arguments", "game"),
    [
        (["one.pgn"], STRING),
        (["-"], STRING),
        (["one.pgn", "--ply", "1"], "Base;;;wA1"),
        ([STRING, "--ply", "0"], "Base"),
        (["mixed.txt", "--game", "3"], "Base+M;;;wM"),
        (["Base"], "Base"),
        (["./Base"], STRING),
    ],
)
def test_game_is_a_record_too(run, monkeypatch, arguments, game):
    Path("Base").write_text(STRING)
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(PGN.encode("utf-16"))))
    assert run(["moves", *arguments]) == (0, listing(game), "")


def test_rule_options_apply_to_a_record(run):
    Path("queen").write_text("1. wQ\n")
    assert "= 24 " in run("perft one.pgn --ply 1 --depth 1")[1]
    assert "= 30 " in run("perft one.pgn --ply 1 --depth 1 --no-tournament")[1]
    assert "= 30 " in run("perft queen --depth 1")[1]
    assert run("moves queen --tournament")[0] == 1


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("missing.pgn", "no such file"),
        ("old.txt", "found no game"),
        ("one.pgn --ply 4", "--ply must be from 0 to 3"),
        ("one.pgn --ply -1", "--ply must be from 0 to 3"),
        ("mixed.txt", "more than one game: choose one with --game N"),
        ("mixed.txt --game 2", "game 2, line 2, ply 2"),
        ("mixed.txt --game 4", "from 1 to 3"),
        ("mixed.txt --game 0", "1 or more"),
    ],
)
def test_a_bad_game_argument(run, arguments, words):
    status, out, err = run(f"moves {arguments}")
    assert (status, out) == (1, "")
    assert words in err
