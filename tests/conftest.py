import os
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

import hive_core


def pytest_addoption(parser):
    parser.addoption("--deep", action="store_true", help="also run the slow tests marked `deep`")


def pytest_configure(config):
    # A background job starts with Ctrl-C ignored, which the programs under test would inherit.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    # No test, and no program that one starts, may use the real data folder.
    home = tempfile.TemporaryDirectory(prefix="hive-core-home-", ignore_cleanup_errors=True)
    os.environ["HIVE_CORE_HOME"] = home.name
    config.add_cleanup(home.cleanup)
    config.addinivalue_line("markers", "deep: a slow count, run only under --deep")


def pytest_collection_modifyitems(config, items):
    if config.getoption("--deep"):
        return
    for item in items:
        if item.get_closest_marker("deep"):
            item.add_marker(pytest.mark.skip(reason="slow: runs under --deep"))


@pytest.fixture(scope="session", autouse=True)
def seeds_decide_the_draws():
    """Hypothesis also draws the constants of imported modules, which vary with the tests run."""
    with pytest.MonkeyPatch.context() as patch:
        if providers := sys.modules.get("hypothesis.internal.conjecture.providers"):
            patch.setattr(providers, "_get_local_constants", providers.Constants)
        yield


@pytest.fixture(scope="session")
def shared_data():
    """The folder of other people's games and cases, which isn't part of the project."""
    beside_checkout = Path(__file__).resolve().parents[2] / "shared" / "data"
    folder = Path(os.environ.get("HIVE_CORE_DATA") or beside_checkout)
    if not folder.is_dir():
        pytest.skip(f"no third-party data in {folder}: set HIVE_CORE_DATA to its folder")
    return folder


@pytest.fixture(scope="session", params=["core", "reference"])
def board_class(request):
    """Runs a test on `hive_core.Board`, and again on `hive_core.reference.Board`."""
    return hive_core.Board if request.param == "core" else hive_core.reference.Board


@pytest.fixture
def spend(monkeypatch):
    """Moves the referee's clock, which otherwise stands still, so replayed games match."""
    spent = []
    monkeypatch.setattr("hive_core.match._referee.perf_counter", lambda: sum(spent))
    return spent.append


@pytest.fixture
def interrupted():
    """Runs a long call on `board` in a new process, sends it Ctrl-C, and gives the game after."""

    def run(game, call):
        # CPU time tells that the call is under way, however loaded the machine is.
        program = f"""
import signal, threading, time, hive_core
board = hive_core.Board({game!r})
signal.signal(signal.SIGINT, signal.default_int_handler)
def press_ctrl_c(at):
    while time.process_time() < at:
        time.sleep(0.01)
    signal.raise_signal(signal.SIGINT)
try:
    threading.Thread(target=press_ctrl_c, args=[time.process_time() + 0.05], daemon=True).start()
    {call}
except KeyboardInterrupt:
    print(board.game_string())
"""
        command = [sys.executable, "-c", program]
        done = subprocess.run(command, capture_output=True, text=True, timeout=30)
        assert done.stderr == ""
        return done.stdout.strip()

    return run
