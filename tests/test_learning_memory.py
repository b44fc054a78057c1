"""Large calls of learning raise `MemoryError` wherever memory ends, and never abort."""

import subprocess
import sys

import pytest
from short_games import STACKED
from steered_games import positions

from hive_core import encoding

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's cap on memory")

# Each cap ends the memory at another allocation. A fork for each spares the imports.
PROGRAM = """
import os, resource, numpy as np, hive_core
from hive_core import MCTS, Board, VectorEnv, encoding
board, wide = Board({stacked!r}), Board({wide!r})
many, tables = [board] * 500_000, encoding.observe([board] * 5000)

def flat(observations, legal):
    return np.ones(len(legal.actions), np.float32), np.zeros(len(observations), np.float32)

def play(env):
    while True:
        env.legal_actions()
        env.step(env.sample_actions())

for room in {rooms}:
    if os.fork() == 0:
        used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_AS, (used + (room << 20),) * 2)
        try:
            {call}
        except MemoryError:
            os._exit(7 if board.perft(1) == Board({stacked!r}).legal_move_count() else 1)
        os._exit(0)
    print(os.waitstatus_to_exitcode(os.wait()[1]))
"""
SMALL = [0, 5, 8, 12, 19]


@pytest.mark.parametrize(
    ("call", "rooms"),
    [
        ("MCTS(simulations=200).search(many[:30_000])", [*SMALL, 45, 90]),
        ("MCTS(simulations=200, threads=2).search(many[:30_000])", [30, 160]),
        ("MCTS(flat, sparse=True, gumbel=True, leaves=4).search(many[:3000])", SMALL),
        ("MCTS(flat, sparse=True, noise=0.5, threads=2).search(many[:20_000])", [160]),
        ("MCTS(simulations=10**6).search(wide)", SMALL[:3]),
        ("kept = [MCTS(simulations=1).search(many[:500]) for _ in many]", SMALL[:3]),
        ("VectorEnv(500_000, many)", SMALL),
        ("VectorEnv(500_000, wide)", SMALL),
        ("play(VectorEnv(2500, max_plies=10**7))", SMALL[:4]),
        ("encoding.observe(many)", SMALL),
        ("encoding.legal_actions(many)", SMALL),
        ("encoding.action_mask(many)", SMALL),
        ("encoding.planes(tables)", SMALL),
        ("encoding.action_cells(tables)", SMALL),
        ("kept = [encoding.children(board) for _ in many]", SMALL),
        ("kept = [encoding.legal_actions(board) for _ in many]", SMALL),
    ],
)
def test_memory_that_runs_out_is_an_exception(call, rooms):
    wide = max(positions(), key=encoding.min_plane_size).game_string()
    program = PROGRAM.format(stacked=STACKED, wide=wide, call=call, rooms=rooms)
    command = [sys.executable, "-W", "ignore::DeprecationWarning", "-u", "-c", program]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert (done.stdout.split(), done.stderr) == (["7"] * len(rooms), "")
