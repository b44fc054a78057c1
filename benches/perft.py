"""Perft(4) on the real games of perft.tsv, beside nokamute: one thread, no table."""

import argparse
import os
import subprocess
import sys
from collections.abc import Callable
from statistics import geometric_mean
from time import perf_counter

from peers import add_path, nokamute_perft, real_positions

from hive_core import Board, backend, uhp

DEPTH = 4
REPEATS = 3


def timed(count: Callable[[], int], expected: int) -> float:
    start = perf_counter()
    nodes = count()
    seconds = perf_counter() - start
    if nodes != expected:
        sys.exit(f"counted {nodes}, not {expected}")
    return seconds


def in_turns(*timings: Callable[[], float]) -> list[float]:
    """Each one's best time. They take turns, so that a slow spell of the machine hits all."""
    rounds = [[timing() for timing in timings] for _ in range(REPEATS)]
    return [min(times) for times in zip(*rounds, strict=True)]


def portable_time(game: str, expected: int) -> float:
    """The back end is chosen on import, so this one needs a process of its own."""
    program = (
        "import sys, perft; board = perft.Board(sys.argv[1]);"
        f"print(perft.timed(lambda: board.perft({DEPTH}), {expected}))"
    )
    done = subprocess.run(
        [sys.executable, "-c", program, game],
        env=os.environ | {"HIVE_CORE_BACKEND": "portable"},
        cwd=os.path.dirname(__file__),
        capture_output=True,
        check=True,
    )
    return float(done.stdout)


def compare(engine: uhp.Client, name: str, game: str, nodes: int) -> list[float]:
    """Print one position's line, and return its ratios: counted, listed and portable."""
    board = Board(game)

    def peer_time() -> float:
        count, seconds = nokamute_perft(engine, game, DEPTH)
        if count != nodes:
            sys.exit(f"nokamute's count for {name} isn't {nodes}")
        return seconds

    peer, *times = in_turns(
        peer_time,
        lambda: timed(lambda: board.perft(DEPTH), nodes),
        lambda: timed(lambda: board._perft_listed(DEPTH), nodes),
        lambda: portable_time(game, nodes),
    )
    rates = "".join(f"{nodes / seconds / 1e6:10.0f}" for seconds in (peer, *times))
    print(f"{name:32}{rates}{times[0] / board.perft(DEPTH - 1) * 1e9:10.0f}", flush=True)
    return [peer / seconds for seconds in times]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_path(parser, "--nokamute", "NOKAMUTE", "nokamute's executable, built with LTO")
    add_path(parser, "--data", "HIVE_CORE_DATA", "the folder that holds perft.tsv")
    arguments = parser.parse_args()
    positions = real_positions(arguments.data)
    columns = "".join(f"{name:>10}" for name in ("nokamute", "counted", "listed", "portable"))
    print(f"{'million nodes/s':32}{columns}  ns/position")
    with uhp.Client([arguments.nokamute, "uhp"]) as engine:
        ratios = [compare(engine, *position) for position in positions]
    labels = (f"{backend()}, counted", f"{backend()}, listed", "portable, counted")
    for label, column in zip(labels, zip(*ratios, strict=True), strict=True):
        print(f"{label}: {geometric_mean(column):.1f}x nokamute (geometric mean)")
    board = Board(positions[0][1])
    nodes = board.perft(DEPTH + 1)
    one, two = in_turns(
        lambda: timed(lambda: board.perft(DEPTH + 1), nodes),
        lambda: timed(lambda: board.perft(DEPTH + 1, threads=2), nodes),
    )
    print(f"perft({DEPTH + 1}) on 2 threads: {one / two:.2f}x one thread")


if __name__ == "__main__":
    main()
