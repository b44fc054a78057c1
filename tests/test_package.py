"""The package as a whole."""

import subprocess
import sys

import hive_core
from hive_core import Board


def test_importing_loads_nothing_heavy():
    program = "import sys, hive_core; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert "hive_core._native" in loaded
    assert not {"numpy", "tqdm", "argparse", "subprocess", "hive_core.reference"} & set(loaded)


def test_every_public_name_has_a_docstring():
    for name in hive_core.__all__:
        if not name.startswith("_"):
            assert getattr(hive_core, name).__doc__, name
    for cls in (hive_core.Board, hive_core.Engine, hive_core.MCTS, hive_core.VectorEnv):
        for name in dir(cls):
            assert name.startswith("_") or getattr(cls, name).__doc__, name


def test_keys_never_change():
    board = Board(r"Base+MLP;;;wP;bS1 wP-;wQ -wP;bQ bS1-;wB1 \wQ;bA1 bQ-;wB1 wQ;bA1 wP/")
    assert board.stunned == "bA1"
    assert (board.key, board.canonical_key()) == (0xBC85212D3C13BE13, 0x17479DC7F717D54C)
    board = Board("Base;;;wS1;bG1 wS1-;wA1 -wS1")
    assert (board.key, board.canonical_key()) == (0x979535F3317058BD, 0x193E41692A6DF0BC)
