import re
import subprocess
import sys
from pathlib import Path

import pytest
from short_games import WIN_IN_ONE, WINNING_MOVE

from hive_core import Board, match, uhp

EXAMPLES = Path(__file__).resolve().parents[1] / "examples"


def test_the_bot_beats_a_random_player(tmp_path):
    command = [sys.executable, EXAMPLES / "bot_match.py"]
    report = subprocess.check_output(command, cwd=tmp_path, text=True, timeout=120)
    assert report.startswith("crowder against random_player")
    assert "forfeit " not in report
    assert int(re.search(r"Games: 10 \(\+(\d+) ", report)[1]) >= 8


def test_the_competition_bot_compiles_once_and_beats_the_small_one(tmp_path, monkeypatch):
    pytest.importorskip("numba")
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    bots = [[sys.executable, str(EXAMPLES / name)] for name in ("competition_bot.py", "bot.py")]
    with uhp.Client(bots[0], timeout=200) as engine:
        engine.newgame(Board(WIN_IN_ONE))
        assert engine.bestmove(time=5) == WINNING_MOVE
    compiled = {file: file.stat().st_mtime_ns for file in tmp_path.rglob("*.nbc")}
    result = match.play(match.Player(bots[0], depth=4), bots[1], games=6, depth=1, seed=1)
    assert result.wins >= 5
    assert compiled == {file: file.stat().st_mtime_ns for file in tmp_path.rglob("*.nbc")} != {}


def test_the_learned_evaluation_beats_its_untrained_self():
    pytest.importorskip("numba")
    pytest.importorskip("torch")
    command = [sys.executable, EXAMPLES / "learned_evaluation.py", "--positions=5000", "--games=30"]
    report = subprocess.check_output(command, text=True, timeout=300)
    wins, _, losses = map(int, re.findall(r"\d+", report))
    assert wins > 2 * losses
