"""What a new user does first. The Python under test runs this, outside the checkout."""

import importlib.util
import json
import os
import re
import subprocess
import sys
import sysconfig
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import hive_core

SCRIPTS = sysconfig.get_path("scripts")
COMMAND = os.path.join(SCRIPTS, "hive-core")


def count_moves() -> None:
    # With nothing else on the path, Rust is out of reach.
    words = [COMMAND, "perft", "Base+MLP", "--depth", "6"]
    printed = subprocess.check_output(words, env=os.environ | {"PATH": SCRIPTS}, text=True)
    assert "192353904" in printed, printed
    print(f"perft: right, on the back end {hive_core.backend()}")


def search_in_compiled_code() -> None:
    from numba import njit

    from hive_core import jit

    def negamax(board, depth):
        if depth == 0 or board.is_over:
            return board.queen_neighbors(1 - board.turn) - board.queen_neighbors(board.turn)
        best = -99
        for move in board.legal_moves():
            board.push(move)
            best = max(best, -search(board, depth - 1))
            board.pop()
        return best

    board = hive_core.Board("Base;;;wS1;bS1 wS1-;wQ -wS1;bQ bS1-;wA1 -wQ;bA1 bQ-")
    search = negamax
    plain = [search(jit.Board(board), depth) for depth in (1, 2, 3)]
    search = njit(negamax)
    assert [search(jit.Board(board), depth) for depth in (1, 2, 3)] == plain, plain
    print(f"compiled search: the scores {plain}, as in plain Python")


def open_the_board() -> None:
    fetch = build_opener(ProxyHandler({})).open
    words = [sys.executable, "-m", "hive_core", "board", "Base;;;wS1", "--no-browser"]
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            address = server.stdout.readline().decode().strip()
            site, query = address.split("/?")
            scripts = set(re.findall(r'"(/\w+\.js)\?token', fetch(address).read().decode()))
            assert scripts
            assert all(fetch(f"{site}{script}?{query}").read() for script in scripts)
            comment = json.dumps({"do": "comment", "node": 1, "text": "Solid"}).encode()
            assert "Solid" in json.dumps(json.load(fetch(f"{site}/do?{query}", comment))["view"])
        finally:
            server.kill()
    print(f"browser board: the page and its {len(scripts)} scripts are served, and it answers")


if __name__ == "__main__":
    assert Path(hive_core.__file__).is_relative_to(sys.prefix), hive_core.__file__
    count_moves()
    open_the_board()
    if importlib.util.find_spec("numba"):
        search_in_compiled_code()
    else:
        print("compiled search: NOT RUN, since Numba has no wheel for this Python")
