import math
import shlex
import subprocess
import sys
import threading

import pytest
from faulty_engine import assert_all_ended, command, wait_until
from quirky_engine import quirky

from hive_core import Board, HiveError
from hive_core.uhp import Client, EngineError, EngineTimeoutError, RefusedError

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs scripts that begin with #!")
OURS = [sys.executable, "-m", "hive_core", "uhp"]


def test_every_command():
    with Client(OURS) as engine:
        assert engine.name.startswith("hive-core ")
        assert engine.capabilities == {"Mosquito", "Ladybug", "Pillbug"}
        assert engine.newgame("Base") == "Base;NotStarted;White[1]"
        assert engine.validmoves() == ["wS1", "wB1", "wG1", "wA1"]
        assert engine.play("wS1") == "Base;InProgress;Black[1];wS1"
        assert engine.bestmove(depth=1) in engine.validmoves()
        assert engine.undo() == "Base;NotStarted;White[1]"
        assert engine.newgame(Board("Base+P;;;wP")) == "Base+P;InProgress;Black[1];wP"
        engine.set_option("RepetitionDraw", False)
        assert engine.options()["RepetitionDraw"] == "False"
    assert engine.closed
    with pytest.raises(EngineError, match="is closed"):
        engine.validmoves()


def test_a_refusal_leaves_the_engine_running():
    with Client(OURS) as engine:
        engine.newgame("Base")
        with pytest.raises(RefusedError, match="refused 'play bQ'") as refusal:
            engine.play("bQ")
        assert refusal.value.reply.startswith("invalidmove ")
        assert engine.send("dance", check=False)[0].startswith("err ")
        assert engine.play("wS1").endswith("wS1")


def test_bad_arguments_never_reach_the_engine():
    with Client(command()) as engine:
        with pytest.raises(HiveError, match="one line"):
            engine.send("undo\nundo")
        with pytest.raises(TypeError, match="UHP text"):
            engine.play(Board().legal_moves()[0])
        for limit in [{}, {"time": 1, "depth": 1}, {"time": -1}, {"time": math.nan}, {"depth": 0}]:
            with pytest.raises(HiveError, match=r"time|depth"):
                engine.bestmove(**limit)
        assert engine.newgame("Base") == "Base;NotStarted;White[1]"
    with pytest.raises(HiveError, match="time-out"):
        Client(command(), timeout=0)


@pytest.mark.parametrize("bad", ["", [], "no-such-hive-engine", "nul\0byte"])
def test_a_command_that_cannot_start(bad):
    with pytest.raises(EngineError, match="can't start the engine"):
        Client(bad)


@posix_only
def test_a_command_line_is_split_but_a_path_is_not(tmp_path):
    script = tmp_path / "my engine"
    script.write_text(f"#!/bin/sh\nexec {shlex.join(command())}\n")
    script.chmod(0o755)
    for form in (shlex.join(command()), script, str(script)):
        with Client(form) as engine:
            assert engine.name == "faulty 1.0"


@posix_only
def test_a_file_in_the_current_folder_is_run_or_the_cure_is_named(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    script = tmp_path / "bot.py"
    script.write_text(f"#!/bin/sh\nexec {shlex.join(command())}\n")
    with pytest.raises(EngineError, match=r"Permission denied .* 'python bot\.py'"):
        Client("bot.py")
    script.chmod(0o755)
    with Client("bot.py") as engine:
        assert engine.name == "faulty 1.0"


def test_a_banner_and_much_standard_error_do_no_harm():
    with Client(command("noisy")) as engine:
        assert engine.name == "faulty 1.0"
        wait_until(lambda: engine.stderr.endswith("last words"))
        assert len(engine.stderr) <= 2000


@pytest.mark.parametrize(
    ("faults", "seconds", "sent"),
    [
        ([], 3725, "time 01:02:05"),
        ([], 0.1, "seconds 0.100000"),
        (["no-seconds"], 1.25, "time 00:00:01.250"),
    ],
)
def test_a_time_is_sent_in_a_form_that_the_engine_takes(faults, seconds, sent):
    with Client(command("echo", *faults)) as engine:
        engine.newgame()
        assert [engine.bestmove(time=seconds) for _ in range(2)] == [sent, sent]


def test_rounding_a_time_up_warns():
    with Client(command("echo", "no-seconds", "no-fraction")) as engine:
        engine.newgame()
        with pytest.warns(UserWarning, match="whole seconds only"):
            assert engine.bestmove(time=0.1) == "time 00:00:01"


def test_a_plain_engine_gets_a_share_of_a_clock_and_no_other_extension():
    with Client(command("echo")) as engine:
        engine.newgame()
        assert engine.extensions() == set()
        assert engine.bestmove(clock=(10, 0.25)) == "seconds 0.750000"
        assert engine.bestmove(clock=(1, 30)) == "seconds 0.250000"
        with pytest.raises(RefusedError, match="can't limit its nodes"):
            engine.bestmove(nodes=100)
        position = Board("Base;;;wA1;bA1 wA1-").position_string()
        for game in (position, Board(position)):
            with pytest.raises(RefusedError, match="can't start from a set-up position"):
                engine.newgame(game)


def test_whole_seconds_never_use_up_a_clock():
    with Client(command("echo", "no-seconds", "no-fraction")) as engine:
        engine.newgame()
        with pytest.warns(UserWarning, match="whole seconds only"):
            sent = [engine.bestmove(clock=(left, 0)) for left in (45, 3, 1.9)]
    assert sent == ["time 00:00:02", "time 00:00:01", "depth 1"]


@pytest.mark.parametrize("started", [command(), quirky("terse")])
def test_asking_for_what_an_engine_lacks_leaves_its_game_alone(started):
    with Client(started) as engine:
        engine.newgame("Base+P")
        engine.play("wP")
        assert (engine.extensions(), engine.options(), engine.options()) == (set(), {}, {})
        assert engine.play("bP wP-") == "Base+P;InProgress;White[2];wP;bP wP-"


def test_an_ignored_option_is_an_error():
    with Client(command()) as engine, pytest.raises(RefusedError, match="no such option"):
        engine.set_option("NumThreads", 1)


@pytest.mark.parametrize(
    ("fault", "timeout", "error", "message"),
    [
        ("crash", 30, EngineError, r"(?s)status 1 after 'bestmove depth 1'.*out of cheese"),
        ("hang", 0.2, EngineTimeoutError, r"no 'ok' within 0.2 s of 'bestmove depth 1'"),
        ("flood", 30, EngineError, "wrote without end"),
    ],
)
def test_a_failure_is_explained_and_closes_the_client(fault, timeout, error, message):
    with Client(command(fault)) as engine:
        engine.newgame()
        with pytest.raises(error, match=message):
            engine.bestmove(depth=1, timeout=timeout)
        assert engine.closed


def test_an_engine_that_does_not_read_times_out():
    with Client(command("deaf")) as engine, pytest.raises(EngineTimeoutError):
        engine.send("x" * 1_000_000, timeout=0.2)


def test_an_engine_that_never_greets_times_out():
    with pytest.raises(EngineTimeoutError, match="its start"):
        Client([sys.executable, "-c", "input()"], timeout=0.2)


@pytest.mark.parametrize("faults", [["fork"], ["fork", "stubborn"], ["fork", "deaf"]])
def test_no_process_outlives_the_client(tmp_path, faults):
    with Client(command(f"pids={tmp_path}", *faults)):
        pass
    assert_all_ended(tmp_path, at_least=2)


def test_no_process_outlives_a_program_that_forgot_to_close(tmp_path):
    engine = command(f"pids={tmp_path}", "fork", "stubborn")
    code = f"from hive_core.uhp import Client; engine = Client({engine!r})"
    subprocess.run([sys.executable, "-c", code], check=True, timeout=30)
    assert_all_ended(tmp_path, at_least=2)


def test_another_thread_can_close_a_waiting_client(tmp_path):
    engine = Client(command("hang", f"pids={tmp_path}"))
    engine.newgame()

    def close_once_it_thinks():
        wait_until(lambda: any(tmp_path.glob("thinking-*")))
        engine.close()

    threading.Thread(target=close_once_it_thinks).start()
    with pytest.raises(EngineError, match="ended with"):
        engine.bestmove(depth=1, timeout=50)
