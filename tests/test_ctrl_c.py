"""Ctrl-C in the long calls and commands.

Perft, `search`, `solve`, `playouts`, `match` and `uhp` also have tests in their own files.
"""

import subprocess
import sys

import pytest
from faulty_engine import assert_all_ended, command, command_line
from short_games import STACKED

from hive_core import Board, records

# CPU time tells that the work is under way, however loaded the machine is.
PRELUDE = f"""
import io, os, signal, sys, threading, time
import hive_core

def press_ctrl_c(when=None):
    start = time.process_time()
    def watch():
        while not (when() if when else time.process_time() > start + 0.15):
            time.sleep(0.01)
        if os.name == "nt":
            signal.raise_signal(signal.SIGINT)
        else:
            os.kill(os.getpid(), signal.SIGINT)
    threading.Thread(target=watch, daemon=True).start()

board = hive_core.Board({STACKED!r})
"""


def run(program, folder, **options):
    arguments = [sys.executable, "-c", PRELUDE + program]
    return subprocess.run(
        arguments, cwd=folder, capture_output=True, text=True, timeout=30, **options
    )


def assert_ends(call, folder, *, setup="", when="", after="True"):
    """Ctrl-C raises `KeyboardInterrupt` in `call`, and then `after` holds."""
    program = f"""
{setup}
press_ctrl_c({when})
try:
    {call}
except KeyboardInterrupt:
    print(board == hive_core.Board({STACKED!r}) and {after})
"""
    done = run(program, folder)
    assert (done.stdout, done.stderr) == ("True\n", "")


@pytest.mark.parametrize(
    "call", ["search(board, time=1e6, on_info=id)", "analyse(board, lines=50, nodes=10**15)"]
)
@pytest.mark.parametrize("threads", [1, 2])
def test_an_engine_stops_and_searches_again(tmp_path, call, threads):
    setup = f"engine = hive_core.Engine(threads={threads})"
    after = "engine.search(board, depth=2).depth == 2"
    assert_ends(f"engine.{call}", tmp_path, setup=setup, after=after)


@pytest.mark.parametrize("options", ["", "threads=2", "gumbel=True", "lambda o, m: (m, m[:, 0])"])
def test_a_tree_search_stops_and_searches_again(tmp_path, options):
    setup = f"mcts = hive_core.MCTS({options})"
    after = "all(board.is_legal(found.move) for found in mcts.search([board] * 4, simulations=5))"
    assert_ends("mcts.search([board] * 4, simulations=10**7)", tmp_path, setup=setup, after=after)


@pytest.mark.parametrize(
    ("setup", "call"),
    [
        ("", "board.divide(30, threads=2)"),
        ("", "hive_core.playouts(board, 10**15, max_plies=0)"),
        ("env = hive_core.VectorEnv(999, threads=2)", "while 1: env.step(env.sample_actions())"),
        ("from hive_core import review", "review.analyse(board, depth=90)"),
        ("from hive_core import selfplay", "selfplay.run('.', 9, simulations=10**6, workers=1)"),
        ("from hive_core import selfplay", "selfplay.run('.', 99, simulations=10**6, workers=2)"),
    ],
)
def test_a_long_call(tmp_path, setup, call):
    assert_ends(call, tmp_path, setup=setup)


@pytest.mark.parametrize("concurrency", [1, 2])
def test_a_match_of_functions(tmp_path, concurrency):
    setup = "from hive_core import match; bot = lambda board: hive_core.search(board, depth=2).move"
    call = f"match.play(bot, bot, games=10**6, depth=1, concurrency={concurrency})"
    assert_ends(call, tmp_path, setup=setup)


@pytest.mark.parametrize("game", ["Base;;;wA1\n", "Base;;;bA1\n", "(;GM[27];P0[0 Start P0])\n"])
def test_reading_records_even_when_errors_are_passed_over(tmp_path, game):
    setup = f"""
from hive_core import records
class Endless(io.TextIOBase):
    def read(self, size):
        return {game!r} * 1000
"""
    assert_ends("all(records.read(Endless(), on_error=id))", tmp_path, setup=setup)


def test_a_client_that_waits_ends_its_engine(tmp_path):
    engine = command("hang", "fork", f"pids={tmp_path}")
    setup = f"from hive_core import uhp; engine = uhp.Client({engine!r}); engine.newgame()"
    when = "lambda: any('thinking' in name for name in os.listdir())"
    call = "engine.bestmove(depth=1, timeout=1e6)"
    assert_ends(call, tmp_path, setup=setup, when=when, after="engine.closed")
    assert_all_ended(tmp_path, at_least=2)


def test_verifying_ends_its_engine(tmp_path):
    call = f"verify.check({command(f'pids={tmp_path}')!r}, positions=10**9)"
    assert_ends(call, tmp_path, setup="from hive_core import verify")
    assert_all_ended(tmp_path, at_least=1)


ENGINE = command_line(command())
COMMANDS = [
    ["perft", "Base", "--depth", "30"],
    ["perft", "Base", "--depth", "30", "--divide", "--threads", "2"],
    ["moves", "-", "--game", "999999999"],
    ["bestmove", STACKED, "--depth", "90"],
    ["match", ENGINE, ENGINE, "--depth", "1", "--games", "999999"],
    ["verify", ENGINE, "--positions", "999999999"],
    ["convert", "-", "--to", "pgn", "-o", "kept.txt"],
    ["show", "-", "--game", "999999999", "-o", "kept.txt"],
    ["analyse", STACKED, "--depth", "90", "-o", "kept.txt"],
    ["selfplay", "shards", "--simulations", "1000000", "--games", "2"],
    ["play", STACKED, "--level", "5", "--side", "white"],
]


@pytest.mark.parametrize("words", COMMANDS, ids=lambda words: words[0])
def test_a_command_ends_quietly_and_spoils_no_file(tmp_path, words):
    (tmp_path / "kept.txt").write_text("as it was")
    program = f"""
from hive_core import cli
import hive_core.cli._{words[0]}
press_ctrl_c()
sys.exit(cli.main({words!r}))
"""
    endless = [sys.executable, "-c", f"while True: print({STACKED!r})"]
    with subprocess.Popen(endless, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as games:
        done = run(program, tmp_path, stdin=games.stdout)
    assert done.returncode == 130
    assert "Traceback" not in done.stderr
    files = {file.name: file.read_text() for file in tmp_path.iterdir() if file.is_file()}
    if words[0] == "convert":  # The finished games are kept, and so is the file that they replace.
        games = records.loads(files.pop("kept.txt"))
        assert {game.board().game_string() for game in games} == {Board(STACKED).game_string()}
    assert list(files.values()) == ["as it was"]
