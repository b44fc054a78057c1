"""Each command, when what reads its output has gone, as in `hive-core moves Base | head -0`."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from faulty_engine import command, command_line
from short_games import STACKED, WIN_IN_ONE

ENGINE = command_line(command())
COMMANDS = [
    ["--help"],
    ["perft", "Base", "--depth", "2", "--divide"],
    ["moves", "Base"],
    ["bestmove", "Base", "--depth", "1"],
    ["uhp"],
    ["match", ENGINE, ENGINE, "--depth", "1", "--games", "1", "--max-plies", "6"],
    ["tournament", ENGINE, ENGINE, "--depth", "1", "--games", "1", "--max-plies", "6"],
    ["solve", WIN_IN_ONE, "--plies", "1"],
    ["verify", ENGINE, "--positions", "0", "--game", "Base", "--no-illegal-moves"],
    ["convert", "-", "--to", "pgn"],
    ["show", STACKED, "--format", "html"],
    ["analyse", STACKED, "--depth", "1"],
    ["selfplay", "shards", "--games", "1", "--simulations", "2", "--max-plies", "4"],
    ["train", "run", "--generations", "0"],
    ["board", "--no-browser"],
    ["play", "Base"],
    ["add", "new.db", "-"],
    ["games", "games.db"],
    ["explore", "games.db"],
    ["report", "games.db", "Zoë"],
    ["book", "games.db", "-o", "games.book"],
]
each_command = pytest.mark.parametrize("words", COMMANDS, ids=lambda words: words[0])


@pytest.fixture
def closed_pipe():
    reader, writer = os.pipe()
    os.close(reader)
    yield writer
    os.close(writer)


def run(words, folder, **streams):
    arguments = [sys.executable, "-m", "hive_core", *words]
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONUNBUFFERED"}
    return subprocess.run(
        arguments, cwd=folder, env=environment, input=STACKED, text=True, timeout=60, **streams
    )


def status_of_a_broken_pipe(words):
    """For an engine, the host's leaving is the usual end. Two commands write only to files."""
    return 0 if words[0] in ("uhp", "add", "book") else 141


def test_no_command_is_left_out(tmp_path):
    listing = run(["--help"], tmp_path, capture_output=True).stdout.partition("COMMAND\n")[2]
    names = {line.split()[0] for line in listing.splitlines() if line[:5].strip()}
    assert names == {words[0] for words in COMMANDS[1:]}


@each_command
def test_a_closed_pipe_ends_it_quietly(tmp_path, closed_pipe, words):
    if words[0] == "train":
        pytest.importorskip("torch")
    shutil.copy(Path(__file__).with_name("stored") / "database-1.db", tmp_path / "games.db")
    done = run(words, tmp_path, stdout=closed_pipe, stderr=subprocess.PIPE)
    assert "pipe" not in done.stderr.lower()
    assert done.returncode == status_of_a_broken_pipe(words)


@pytest.mark.parametrize("words", [COMMANDS[3], ["moves", "Nonsense"]], ids=["progress", "error"])
def test_standard_error_may_share_the_pipe(tmp_path, closed_pipe, words):
    assert run(words, tmp_path, stdout=closed_pipe, stderr=closed_pipe).returncode == 141


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
@pytest.mark.parametrize("words", [["moves", "Base"], ["uhp"]], ids=lambda words: words[0])
def test_a_full_disk_is_an_error_in_one_line(tmp_path, words):
    with open("/dev/full", "w") as full:
        done = run(words, tmp_path, stdout=full, stderr=subprocess.PIPE)
    assert (done.returncode, len(done.stderr.splitlines())) == (1, 1)
    assert "No space left" in done.stderr


@pytest.mark.skipif(os.name != "posix", reason="needs preexec_fn")
def test_having_no_standard_output_is_an_error_in_one_line(tmp_path):
    done = run(["moves", "Base"], tmp_path, stderr=subprocess.PIPE, preexec_fn=lambda: os.close(1))
    assert (done.returncode, done.stderr) == (1, "hive-core: standard output is closed\n")


@pytest.mark.parametrize(
    "words",
    [
        ["convert", "game.pgn", "--to", "pgn"],
        ["show", "game.pgn", "--format", "html"],
        *(["analyse", "game.pgn", "--depth", "1", "--format", f] for f in ("pgn", "json", "html")),
    ],
    ids=lambda words: f"{words[0]}-{words[-1]}",
)
def test_a_document_is_the_same_in_a_pipe_of_any_encoding(tmp_path, monkeypatch, words):
    (tmp_path / "game.pgn").write_text('[White "é 蜂"]\n\n1. wA1 {ü 蜂}\n', "utf-8")
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")  # As in a pipe on Windows.
    piped = run(words, tmp_path, capture_output=True, encoding="utf-8", check=True).stdout
    run([*words, "-o", "saved"], tmp_path, capture_output=True, check=True)
    assert piped == (tmp_path / "saved").read_text("utf-8")
