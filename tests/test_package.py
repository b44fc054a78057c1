"""The package as a whole."""

import subprocess
import sys


def test_importing_loads_nothing_heavy():
    program = "import sys, hive_core; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert "hive_core._native" in loaded
    heavy = {"numpy", "tqdm", "argparse", "dataclasses", "subprocess", "hive_core.reference"}
    assert not heavy & set(loaded)
