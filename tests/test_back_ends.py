"""Each vector back end gives the scores and arrays of the portable one.

Run as a script, it prints a digest of those scores, to compare between machines.
"""

import hashlib
import os
import subprocess
import sys
from random import Random

import pytest

import hive_core
from hive_core import Board, Engine, encoding, evaluate, playouts


def scores():
    """The score and arrays of each position of some games, and searches from every tenth."""
    random, engine, found = Random(0), Engine(table_mb=1), []
    for _ in range(8):
        board = Board()
        while board.ply < 100 and not board.outcome:
            found.append(evaluate(board))
            found += [view(board).tolist() for view in (encoding.observe, encoding.legal_actions)]
            if board.ply % 10 == 0:
                result = engine.search(board, nodes=2000)
                found.append((result.score, result.nodes, board.uhp_line(result.pv)))
                found.append(playouts(board, 4, seed=0).plies)
            board.push(random.choice(board.legal_moves()))
    return found


def summary(found):
    return f"{len(found)} scores, digest {hashlib.sha256(repr(found).encode()).hexdigest()[:16]}"


@pytest.mark.parametrize("backend", sorted({"avx2", "portable"} - {hive_core.backend()}))
def test_the_network_and_the_search_score_alike_on_each_back_end(backend):
    environment = os.environ | {"HIVE_CORE_BACKEND": backend}
    other = subprocess.run([sys.executable, __file__], env=environment, capture_output=True)
    if b"this machine runs" in other.stderr:
        pytest.skip(f"this processor has no {backend}")
    found = scores()
    assert len({score for score in found if isinstance(score, int)}) > 100
    assert other.stdout.decode().strip() == f"{backend}: {summary(found)}"


if __name__ == "__main__":
    print(f"{hive_core.backend()}: {summary(scores())}")
