"""The benchmarks still run, and their table says what was measured. Nothing here is timed."""

import json
import os
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

from hive_core import Board, Engine, HiveError

BENCHES = Path(__file__).parents[1] / "benches"
TABLE = runpy.run_path(str(BENCHES / "table.py"))
PEERS = ("HIVE_CORE_DATA", "NOKAMUTE", "NOKAMUTE_PLAYOUTS")


def run_benches(folder, *options):
    """With no peer, so that the run is the same on every machine."""
    pytest.importorskip("pytest_benchmark")
    pytest.importorskip("resource", reason="the benchmarks need POSIX")
    # pytest-benchmark turns itself off in a worker of pytest-xdist.
    dropped = *PEERS, "PYTEST_XDIST"
    environment = {k: value for k, value in os.environ.items() if not k.startswith(dropped)}
    command = [sys.executable, "-m", "pytest", BENCHES, "--smoke", "-p", "no:cacheprovider"]
    done = subprocess.run(
        [*command, *options], cwd=folder, env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr


def test_the_benchmarks_run_and_can_be_compared(tmp_path):
    """But for the slowest to start: OpenSpiel's, and those that compile in a new process."""
    output = run_benches(
        tmp_path, "--rounds=1", "--benchmark-autosave", "-k", "not open_spiel and not cached"
    )
    assert "needs nokamute's executable, built with LTO: give --nokamute=PATH" in output
    assert "| Perft, the last ply counted |" in output
    (file,) = tmp_path.glob(".benchmarks/*/*.json")
    saved = json.loads(file.read_text())["benchmarks"]
    groups = {path.stem.removeprefix("test_") for path in BENCHES.glob("test_*.py")}
    assert {each["group"] for each in saved} == groups
    assert all(line in output for line in TABLE["ratio_table"](saved).splitlines())

    options = "--rounds=2", "-k", "two_threads and env", "--benchmark-compare", "-v"
    output = run_benches(tmp_path, *options)
    assert "(0001_" in output
    assert "(NOW)" in output
    order = [line.split("[")[1].split("]")[0] for line in output.splitlines() if "PASSED" in line]
    assert [case.count("round2") for case in order] == [0, 0, 1, 1]


def test_a_ratio_compares_the_times_of_one_round():
    def measured(name, seconds, units, *ratios):
        info = {"name": name, "units": units, "unit": "a call", "ratios": ratios}
        return [
            {"group": "calls", "stats": {"median": each}, "extra_info": info | {"round": number}}
            for number, each in enumerate(seconds)
        ]

    faster, slower = TABLE["Ratio"]("A", "peer", "it"), TABLE["cost"]("A", "peer", "it")
    absent = TABLE["Ratio"]("A", "other", "another")
    ours = measured("ours", [1e-6, 9e-6, 2e-6], 10, faster, slower, absent)
    peer = measured("peer", [8e-6, 54e-6, 20e-6], 20)
    times = TABLE["TIMES"]
    assert list(TABLE["rows"](ours + peer)) == [
        ("A", "200 ns a call", f"4{times} it", "3 to 5"),
        ("A", "200 ns a call", f"0.25{times} the time of it", "0.2 to 0.333"),
        ("A", "200 ns a call", "No measurement of another", ""),
    ]


@pytest.fixture(scope="module")
def tuning():
    return runpy.run_path(str(BENCHES / "tune.py"))


def test_a_margin_changes_the_search_and_a_wrong_name_is_refused(tuning):
    engine, board = Engine(), Board("Base+MLP;;;wL;bP wL-;wQ -wL;bQ bP-")
    usual = engine._with_margins([(name, x[0]) for name, x in tuning["MARGINS"].items()])
    narrow = engine._with_margins([("surprise_base", 0), ("surprise_per_ply", 0)])
    found = engine.search(board, depth=6)
    assert usual.search(board, depth=6) == found != narrow.search(board, depth=6)
    with pytest.raises(HiveError, match="no parameter"):
        engine._with_margins([("luck", 1)])


def test_the_sprt_tells_a_crippled_engine_from_a_whole_one(tuning):
    class Counted(tuning["Contestant"]):
        def play(self, board):
            self.nodes, self.spent = 1, 1  # So `seconds` counts nodes, and nothing is timed.
            return super().play(board)

    strong, weak = (Counted(Engine(table_mb=1), {}, nodes) for nodes in (1500, 1))
    test = tuning["Sprt"](0, 150)
    assert tuning["judge"](strong, weak, test, 60, 1).startswith("better")
    assert tuning["judge"](weak, strong, test, 60, 1).startswith("not better")


def test_spsa_climbs_toward_the_better_margin_and_resumes(tuning, tmp_path, monkeypatch):
    def pair_points(first, second, _):
        return 2 * (abs(first["killer_bonus"] - 700) < abs(second["killer_bonus"] - 700))

    tune, start = tuning["tune"], {"killer_bonus": 300}
    monkeypatch.setitem(tune.__globals__, "Contestant", lambda engine, margins, seconds: margins)
    monkeypatch.setitem(tune.__globals__, "pair_points", pair_points)
    assert 300 < tune(None, tmp_path / "state", start, 20, 0, 0)["killer_bonus"] < 400
    assert 690 < tune(None, tmp_path / "state", {}, 400, 0, 0)["killer_bonus"] < 710
