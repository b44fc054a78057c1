"""How soon the UHP engine says its first `ok`, and how far it overruns a time limit.

Run `python benches/uhp_latency.py` on an idle machine.
"""

import argparse
import random
import statistics
import subprocess
import sys
from time import perf_counter

from hive_core import Board
from hive_core.uhp import Client

BARE = [sys.executable, "-c", "print('ok')"]
ENGINES = {
    "hive-core-uhp": "from hive_core._uhp_script import main; main()",
    "hive-core uhp": "from hive_core.cli import main; main(['uhp'])",
}


def seconds_to_first_ok(command: list[str]) -> float:
    """From just before the process is started."""
    started = perf_counter()
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        if not any(line.strip() == b"ok" for line in process.stdout):
            raise SystemExit(f"{command} never said ok")
        return perf_counter() - started


def report_start(runs: int) -> None:
    """Medians, with the commands taking turns so that drift hits all alike."""
    commands = {"bare interpreter": BARE}
    commands |= {name: [sys.executable, "-c", code] for name, code in ENGINES.items()}
    rounds = [[seconds_to_first_ok(command) for command in commands.values()] for _ in range(runs)]
    medians = [statistics.median(times) for times in zip(*rounds, strict=True)]
    for name, median in zip(commands, medians, strict=True):
        print(f"{name:<17} {median * 1000:6.1f} ms to the first ok  {median / medians[0]:4.1f}x")


def midgames(count: int) -> list[Board]:
    """Seeded positions, 10 to 40 random plies in."""
    dice = random.Random(1)
    boards = []
    while len(boards) < count:
        board = Board(tournament=True)
        for _ in range(dice.randint(10, 40)):
            if board.outcome is None:
                board.push(dice.choice(board.legal_moves()))
        if board.outcome is None:
            boards.append(board)
    return boards


def report_overrun(limit: float, positions: int, threads: int) -> None:
    """From sending `bestmove` to reading `ok`, less the limit."""
    overruns = []
    with Client([sys.executable, "-c", ENGINES["hive-core-uhp"]]) as engine:
        if threads > 1:
            engine.set_option("NumThreads", threads)
        for board in midgames(positions):
            engine.newgame(board)
            started = perf_counter()
            engine.bestmove(time=limit)
            overruns.append((perf_counter() - started - limit) * 1000)
    print(
        f"{limit:g} s a move, {threads} thread(s), {positions} positions: "
        f"overrun median {statistics.median(overruns):+.1f} ms, worst {max(overruns):+.1f} ms"
    )


def main() -> None:
    """Print both reports."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=30, help="starts of each command")
    parser.add_argument("--threads", type=int, default=1, help="the engine's NumThreads")
    arguments = parser.parse_args()
    report_start(arguments.runs)
    for limit, positions in [(0.01, 100), (0.1, 40), (1.0, 5)]:
        report_overrun(limit, positions, arguments.threads)


if __name__ == "__main__":
    main()
