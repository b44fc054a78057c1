"""The vector back end gives the scores of the portable one.

Run as a script, it prints a digest of those scores, to compare between machines.
"""

import hashlib
import os
import subprocess
import sys
from random import Random

import pytest

import hive_core
from hive_core import Board, Engine, evaluate


def scores():
    """The network's score of each position of some games, and a search from every tenth."""
    random, engine, found = Random(0), Engine(table_mb=1), []
    for _ in range(8):
        board = Board()
        while board.ply < 100 and not board.outcome:
            found.append(evaluate(board))
            if board.ply % 10 == 0:
                result = engine.search(board, nodes=2000)
                found.append((result.score, result.nodes, board.uhp_line(result.pv)))
            board.push(random.choice(board.legal_moves()))
    return found


def summary(found):
    return f"{len(found)} scores, digest {hashlib.sha256(repr(found).encode()).hexdigest()[:16]}"


@pytest.mark.skipif(hive_core.backend() == "portable", reason="needs a vector back end")
def test_the_network_and_the_search_score_alike_on_each_back_end():
    environment = os.environ | {"HIVE_CORE_BACKEND": "portable"}
    portable = subprocess.check_output([sys.executable, __file__], env=environment, text=True)
    found = scores()
    assert len({score for score in found if isinstance(score, int)}) > 100
    assert portable == f"portable: {summary(found)}\n"


if __name__ == "__main__":
    print(f"{hive_core.backend()}: {summary(scores())}")
