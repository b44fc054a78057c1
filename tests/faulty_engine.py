"""A UHP engine for tests, with the faults that its arguments name.

It plays the first legal move. `pids=DIR` makes it leave a file there for each of its processes.
"""

import os
import subprocess
import sys
import time
from pathlib import Path


def command(*faults):
    return [sys.executable, __file__, *map(str, faults)]


def is_running(pid):
    # A killed orphan stays a zombie until init reaps it, which in a container may be never.
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True)
    return state.stdout.strip()[:1] not in ("", "Z")


def wait_until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)


def assert_all_ended(folder, at_least):
    pids = [int(file.name) for file in folder.iterdir() if file.name.isdigit()]
    assert len(pids) >= at_least
    wait_until(lambda: not any(map(is_running, pids)))


def bestmove(board, arguments, faults):
    if "pids" in faults:
        Path(faults["pids"], f"thinking-{os.getpid()}").touch()
    if faults.get("only", board.turn) == board.turn:
        if "crash" in faults:
            sys.exit("out of cheese")
        if "hang" in faults:
            time.sleep(60)
        while "flood" in faults:
            print("thinking " * 1000)
        if "say" in faults:
            return faults["say"]
    if "no-seconds" in faults and arguments.startswith("seconds"):
        return "err no such limit"
    if "no-fraction" in faults and "." in arguments:
        return "err no such time"
    return arguments if "echo" in faults else board.uhp(board.legal_moves()[0])


def main(faults):
    from hive_core import Board

    if "pids" in faults:
        Path(faults["pids"], str(os.getpid())).touch()
    if "fork" in faults:
        child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(60)"])
        Path(faults["pids"], str(child.pid)).touch()
    if "noisy" in faults:
        print("Welcome!\n")
        print("chatter\n" * 100_000 + "last words", file=sys.stderr)
    print(f"id faulty 1.0\n{faults.get('bugs', 'Mosquito;Ladybug;Pillbug')}\nok", flush=True)
    if "deaf" in faults:
        time.sleep(60)
    for line in sys.stdin:
        name, _, arguments = line.strip().partition(" ")
        if name == "newgame":
            board = Board(arguments, tournament=True)
            print(board.game_string())
        elif name == "play":
            board.push(arguments)
            claims = board.ply >= int(faults.get("claim-at", 9999))
            print(board.game_string().replace("InProgress", "Draw" if claims else "InProgress"))
        elif name == "bestmove":
            print(bestmove(board, arguments, faults))
        elif name == "exit":
            time.sleep(60 if "stubborn" in faults else 0)
            return
        print("ok", flush=True)


if __name__ == "__main__":
    main(dict(argument.partition("=")[::2] for argument in sys.argv[1:]))
