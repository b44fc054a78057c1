"""`hive-core show`."""

import re

import pytest
from short_games import HOSTILE, REPEATED, STACKED, WON

from hive_core import Board, records, svg
from hive_core.cli import main


def show(capsys, *arguments):
    assert main(["show", *map(str, arguments)]) == 0
    out, err = capsys.readouterr()
    assert err == ""
    return out


def test_text_has_the_diagram_the_hands_and_the_state(capsys):
    assert show(capsys, STACKED, "--pinned").splitlines() == [
        *str(Board(STACKED)).splitlines(),
        "",
        "White holds: wS2 wB2 wG1 wG2 wG3 wA1 wA2 wA3 wM wL wP",
        "Black holds: bS1 bS2 bB1 bB2 bG2 bG3 bA2 bA3 bM bL bP",
        "After ply 7 (wB1 wQ). Black to move.",
        "Pinned: bG1 bQ wS1",
    ]


@pytest.mark.parametrize(
    ("arguments", "ending"),
    [
        (["Base"], "White to move."),
        ([WON], "White wins: the black Queen is surrounded."),
        ([WON, "--ply", 1], "After ply 1 (wG1). Black to move."),
        ([REPEATED], "Draw by repetition."),
    ],
)
def test_the_last_line_gives_the_state(capsys, arguments, ending):
    assert show(capsys, *arguments).endswith(f"{ending}\n")


def test_colour_adds_only_escape_codes(capsys):
    colored = show(capsys, STACKED, "--color", "always")
    assert re.findall(r";4m(\S+?)\x1b", colored) == ["wB1*"]
    assert re.sub(r"\x1b\[[\d;]+m", "", colored) == show(capsys, STACKED)


@pytest.mark.parametrize(("no_color", "colored"), [("", True), ("1", False)])
def test_a_terminal_gets_colour_unless_it_is_turned_off(capsys, monkeypatch, no_color, colored):
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("NO_COLOR", no_color)
    assert ("\x1b" in show(capsys, STACKED)) == colored


def test_legal_marks_empty_cells_and_names_climbs(capsys):
    out = show(capsys, f"{STACKED};bA1 bQ/", "--legal", "wB1")
    assert out.split().count("o") == 5
    assert "Can climb onto: wS1\n" in out


def test_svg_is_the_library_s_picture(capsys):
    flags = ["--legal", "bA1", "--pinned", "--hands", "--arrow", "bA1 -wB1"]
    picture = svg.board(Board(STACKED), legal="bA1", pinned=True, hands=True, arrows=["bA1 -wB1"])
    assert show(capsys, STACKED, "--format", "svg", *flags) == picture


@pytest.mark.parametrize(
    ("name", "start"), [("a.SVG", "<svg"), ("a.html", "<!doctype html>"), ("a.txt", "(empty")]
)
def test_the_file_s_ending_picks_the_format(capsys, tmp_path, name, start):
    assert show(capsys, "Base", "-o", tmp_path / name) == ""
    assert (tmp_path / name).read_text().startswith(start)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["-o", "a.png"], "'.png'"),
        (["--arrow", "wQ"], "--arrow needs --format svg"),
        (["--legal", "--format", "html"], "--legal needs --format text or svg"),
    ],
)
def test_a_wrong_call_exits_with_2(capsys, arguments, cause):
    with pytest.raises(SystemExit) as caught:
        main(["show", "Base", *arguments])
    assert caught.value.code == 2
    assert cause in capsys.readouterr().err


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [(["--ply", "8"], "0 to 7"), (["--arrow", "wZ"], "wZ"), (["--legal", "wZ"], "wZ")],
)
def test_bad_input_leaves_the_output_file_as_it_was(capsys, tmp_path, arguments, cause):
    output = tmp_path / "a.svg"
    output.write_text("before")
    assert main(["show", STACKED, "-o", str(output), *arguments]) == 1
    assert cause in capsys.readouterr().err
    assert [path.read_text() for path in tmp_path.iterdir()] == ["before"]


def test_a_record_is_shown_and_never_replaced(capsys, tmp_path):
    record = tmp_path / "game.pgn"
    text = records.dumps(records.Game.from_board(Board(STACKED), tags={"White": HOSTILE}))
    record.write_text(text, encoding="utf-8")
    assert show(capsys, record) == show(capsys, STACKED)
    assert main(["show", str(record), "--format", "html", "-o", str(record)]) == 1
    assert "also an input" in capsys.readouterr().err
    assert record.read_text(encoding="utf-8") == text


def test_a_set_up_is_shown_at_any_of_its_plies(capsys):
    board = Board.from_stacks({(0, 0): ["wQ"], (1, 0): ["bQ"]}, turn="white", ply=20)
    start = svg.board(board)
    board.push("wA1 -wQ")
    assert show(capsys, board.game_string()).endswith("After ply 21 (wA1 -wQ). Black to move.\n")
    assert show(capsys, board.game_string(), "--ply", 0, "--format", "svg") == start
