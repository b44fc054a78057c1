"""The commands that make and read a database."""

import sys
from pathlib import Path

import pytest

from hive_core import records, review
from hive_core.cli import _train, main
from hive_core.database import Database

GAMES = """[White "Ann"]\n[Black "Bo"]\n[Date "2024.01.02"]\n[Result "1-0"]\n\n1. wG1\n2. bA1 wG1-

[White "Ann"]\n[Black "Cy"]\n[Date "2024.03.04"]\n[Result "0-1"]\n\n1. wG1\n2. bA1 /wG1\n3. wQ wG1/

[White "Bo"]\n[Black "Cy"]\n\n1. wS1
"""


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    def run(*words):
        return main(words), *capsys.readouterr()

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("hive_core.cli._add.end_like_ctrl_c", lambda: None)
    Path("games.pgn").write_text(GAMES)
    assert run("add", "club.db", "games.pgn")[0] == 0
    return run


def test_add_reports_bad_games_and_skips_the_database_itself(run):
    Path("more.txt").write_text("Base;;;wA1;wA2 -wA1\nBase;;;wB1\n")
    status, _, said = run("add", "club.db", ".", "missing.pgn")
    assert status == 1
    assert "more.txt, game 1" in said
    assert said.endswith("1 game added, 3 already there, 2 errors; 4 in all\n")
    assert "4 games added" in run("add", "copy.db", "club.db")[2]


def test_swapped_arguments_harm_nothing(run):
    assert run("add", "games.pgn", "club.db")[::2] == (
        1,
        "hive-core: games.pgn isn't a hive-core database\n",
    )
    assert Path("games.pgn").read_text() == GAMES
    assert run("explore", "typo.db")[0] == 1
    assert not Path("typo.db").exists()
    assert "also an input" in run("games", "club.db", "-o", "club.db")[2]


def test_games_lists_and_exports(run):
    listed = run("games", "club.db", "--player", "ann")[1].splitlines()
    assert [line.split()[:2] for line in listed[1:]] == [["2", "2024-03-04"], ["1", "2024-01-02"]]
    assert run("games", "club.db", "--moves", "wG1", "bA1 -wG1", "-o", "out.pgn")[0] == 0
    assert list(records.read("out.pgn")) == records.loads(GAMES)[1::-1]


def test_explore_starts_from_the_commonest_game_type(run):
    lines = run("explore", "club.db", "--moves", "wG1")[1].splitlines()
    assert lines[0] == "Base, Black to move: 2 games"
    assert [line.split()[2:] for line in lines[2:]] == [["2", "1", "0", "1"]]


def test_other_commands_read_a_database(run):
    assert run("convert", "club.db", "--to", "pgn") == run("convert", "games.pgn", "--to", "pgn")
    with Database("club.db") as games:
        games.delete(1)
    assert run("show", "club.db", "--game", "2") == run("show", "games.pgn", "--game", "2")
    assert "has no game 1" in run("moves", "club.db", "--game", "1")[2]
    assert "more than one game" in run("moves", "club.db")[2]
    assert len(list(records.read(_train._as_records("club.db", ".")))) == 2
    engines = [f'"{sys.executable}" -m hive_core uhp'] * 2
    options = "--games", "2", "--depth", "1", "--max-plies", "5", "--game", "Base", "-o", "m.pgn"
    assert run("match", *engines, "--openings", "club.db", *options)[0] == 0
    assert {str(game.moves[0].piece) for game in records.read("m.pgn")} <= {"wG1", "wS1"}


def test_reviews_are_stored_and_resume(run, monkeypatch):
    analysed, analyse = [], review.analyse

    def counting(game, **options):
        analysed.append(game.number)
        return analyse(game, **options)

    monkeypatch.setattr(review, "analyse", counting)
    first = run("analyse", "club.db", "--depth", "1", "--player", "Ann")
    assert run("analyse", "club.db", "--depth", "1", "--player", "Ann") == first
    run("analyse", "club.db", "--depth", "1")
    run("analyse", "club.db", "--depth", "2", "--game", "1")
    assert analysed == [1, 2, 3, 1]
    report = run("report", "club.db", "Ann")[1]
    assert "games 2, reviewed 2" in report
    assert "Grasshopper, Queen" in report
    assert "no such games" in run("analyse", "club.db", "--player", "Di")[2]


def test_book(run):
    assert run("book", "club.db", "-o", "club.book") == (0, "", "2 moves written\n")
