"""`hive-core analyse`."""

import json

import pytest
from short_games import MISSED

from hive_core import Board, records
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
