import re
import subprocess
import sys
from pathlib import Path

EXAMPLES = Path(__file__).resolve().parents[1] / "examples"


def test_the_bot_beats_a_random_player(tmp_path):
    command = [sys.executable, EXAMPLES / "bot_match.py"]
    report = subprocess.check_output(command, cwd=tmp_path, text=True, timeout=120)
    assert report.startswith("crowder against random_player")
    assert "forfeit " not in report
    assert int(re.search(r"Games: 10 \(\+(\d+) ", report)[1]) >= 8
