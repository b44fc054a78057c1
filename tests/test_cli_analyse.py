"""`hive-core analyse`."""

import json
import zipfile
from pathlib import Path
from statistics import fmean
from unittest.mock import Mock

import pytest
from short_games import MISSED, WINNING_MOVE, WON

from hive_core import Board, records, review
from hive_core.cli import main


def test_text_goes_to_standard_output(capsys):
    assert main(["analyse", MISSED, "--depth", "2"]) == 0
    out, err = capsys.readouterr()
    assert "White misses a forced win in 1. Better: wQ -bQ" in out
    assert err == ""


def test_a_terminal_gets_progress_apart_from_the_result(capsys, monkeypatch):
    monkeypatch.setattr("sys.stderr.isatty", lambda: True)
    assert main(["analyse", MISSED, "--time", "0.01", "--format", "json"]) == 0
    out, err = capsys.readouterr()
    assert len(json.loads(out)["evaluations"]) == 11
    assert "/11" in err


def test_ply_ends_the_review_of_a_record(tmp_path):
    game = records.Game.from_board(Board(MISSED), tags={"Event": "Test"}, comments={9: "Oh"})
    record, output = tmp_path / "game.pgn", tmp_path / "review.json"
    record.write_text(records.dumps(game))
    assert main(["analyse", str(record), "--ply", "3", "--nodes", "200", "-o", str(output)]) == 0
    document = json.loads(output.read_text())
    assert (len(document["moves"]), document["tags"]["Event"]) == (3, "Test")


def test_the_page(tmp_path):
    assert main(["analyse", MISSED, "--depth", "2", "-o", str(tmp_path / "a.html")]) == 0
    html = (tmp_path / "a.html").read_text()
    assert html.startswith("<!doctype html>")
    assert "misses a forced win" in html


def test_a_path_that_cannot_be_written_costs_no_search(capsys, monkeypatch, tmp_path):
    monkeypatch.setattr("hive_core.review.analyse", lambda *_, **__: pytest.fail("searched"))
    assert main(["analyse", MISSED, "-o", str(tmp_path / "missing" / "a.html")]) == 1
    assert "missing" in capsys.readouterr().err


def test_a_bad_limit_leaves_the_output_file_as_it_was(capsys, tmp_path):
    output = tmp_path / "a.json"
    output.write_text("before")
    assert main(["analyse", MISSED, "--time", "-1", "-o", str(output)]) == 1
    assert "time" in capsys.readouterr().err
    assert [path.read_text() for path in tmp_path.iterdir()] == ["before"]


@pytest.mark.parametrize("arguments", [["--time", "1", "--depth", "1"], ["-o", "a.svg"]])
def test_a_wrong_call_exits_with_2(arguments):
    with pytest.raises(SystemExit) as caught:
        main(["analyse", "Base", *arguments])
    assert caught.value.code == 2


def played(game, white, black):
    return records.Game.from_board(Board(game), tags={"White": white, "Black": black})


GAMES = [played(MISSED, "Ann", "Bo"), played(WON, "Bo", "Cy\x1b")]


@pytest.fixture(params=["folder", "zip", "file"])
def many(request, tmp_path):
    """Two good games, with a bad one between them."""
    texts = [records.dumps(GAMES[0]), "Base;;;wA1;wA2 -wA1\n", records.dumps(GAMES[1])]
    path = tmp_path / "games"
    if request.param == "file":
        path.write_text("\n".join(texts))
    elif request.param == "zip":
        with zipfile.ZipFile(path, "w") as archive:
            for number, text in enumerate(texts):
                archive.writestr(str(number), text)
    else:
        path.mkdir()
        for number, text in enumerate(texts):
            (path / str(number)).write_text(text)
    return str(path)


def test_many_games_give_each_player_s_accuracy(capsys, many):
    assert main(["analyse", many, "--depth", "2"]) == 1
    out, err = capsys.readouterr()
    first, second = (review.analyse(game, depth=2) for game in GAMES)
    rows = {line.split()[0]: line.split()[1:] for line in out.splitlines()[4:]}
    accuracy = fmean([first.accuracy("black"), second.accuracy("white")])
    assert (rows["Bo"][:2], rows["Ann"][-1]) == (["2", f"{accuracy:.1f}%"], "1")
    assert sorted(rows) == ["Ann", "Bo", r"Cy\x1b"]
    assert "Ann vs Bo" in out.splitlines()[0]
    assert "ply 2: 'wA2 -wA1'" in err
    assert err.endswith("games: 2, errors: 1\n")


def test_many_games_as_annotated_pgn_with_their_puzzles(capsys, many, tmp_path):
    output, puzzles = tmp_path / "out.pgn", tmp_path / "puzzles.pgn"
    main(["analyse", many, "--depth", "2", "-o", str(output), "--puzzles", str(puzzles)])
    assert list(records.read(output)) == [review.analyse(g, depth=2).annotated() for g in GAMES]
    assert [game.moves[8:] for game in records.read(puzzles)] == [Board(WON).history[8:]]
    assert WINNING_MOVE in output.read_text()
    assert "Accuracy" in capsys.readouterr().err


def test_many_games_as_json_lines_up_to_a_ply(capsys, many):
    main(["analyse", many, "--depth", "1", "--format", "json", "--ply", "10"])
    documents = list(map(json.loads, capsys.readouterr().out.splitlines()))
    assert [len(document["moves"]) for document in documents] == [10, 9]
    assert all(document["file"].startswith(many) for document in documents)


def test_a_page_needs_one_game_of_many(capsys, many):
    assert main(["analyse", many, "--depth", "1", "--format", "html"]) == 1
    assert "--game N" in capsys.readouterr().err
    assert main(["analyse", many, "--depth", "1", "--format", "html", "--game", "3"]) == 0


@pytest.mark.parametrize("name", ["game.pgn", "out.pgn"])
def test_puzzles_replace_neither_the_input_nor_the_output(monkeypatch, tmp_path, name):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "game.pgn").write_text(MISSED)
    assert main(["analyse", "game.pgn", "--depth", "1", "-o", "out.pgn", "--puzzles", name]) == 1
    assert [path.read_text() for path in tmp_path.iterdir()] == [MISSED]


@pytest.mark.parametrize("older", [None, "older reviews"])
@pytest.mark.parametrize(("error", "status"), [(KeyboardInterrupt, 130), (MemoryError, 1)])
def test_finished_reviews_survive_a_stop(capsys, monkeypatch, tmp_path, error, status, older):
    first = review.analyse(GAMES[0], depth=2)
    monkeypatch.setattr("hive_core.review.analyse", Mock(side_effect=[first, error]))
    monkeypatch.chdir(tmp_path)
    Path("games").write_text(f"{MISSED}\n{WON}\n")
    if older:
        Path("notes.pgn").write_text(older)
        Path("notes.pgn.old").write_text("oldest")
    assert main(["analyse", "games", "-o", "notes.pgn", "--puzzles", "puzzles.pgn"]) == status
    assert list(records.read("notes.pgn")) == [first.annotated()]
    assert list(records.read("puzzles.pgn")) == [puzzle.game for puzzle in first.puzzles()]
    assert "stopped early: notes.pgn holds what was finished" in capsys.readouterr().err
    kept = sorted(path.read_text() for path in tmp_path.glob("*.old*"))
    assert kept == ([older, "oldest"] if older else [])
