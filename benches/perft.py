"""Perft(4) on the real games of perft.tsv, beside nokamute and the processor's limit."""

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import geometric_mean, median
from tempfile import TemporaryDirectory
from time import perf_counter

from peers import nokamute_perft, real_positions
from timing import Row, in_turns, speed_row, timer

from hive_core import Board, uhp

DEPTH = 4
HERE = Path(__file__).parent


def checked(nodes: int, expected: int) -> None:
    if nodes != expected:
        sys.exit(f"counted {nodes}, not {expected}")


def own_time(game: str, expected: int, *, lists: bool = False) -> float:
    board = Board(game)
    start = perf_counter()
    checked(board._perft_listed(DEPTH) if lists else board.perft(DEPTH), expected)
    return perf_counter() - start


def portable_time(game: str, expected: int) -> float:
    """The back end is chosen on import, so this one needs a process of its own."""
    program = f"import perft; print(perft.own_time({game!r}, {expected}))"
    environment = os.environ | {"HIVE_CORE_BACKEND": "portable"}
    command = [sys.executable, "-c", program]
    return float(subprocess.check_output(command, env=environment, cwd=HERE))


def peer_time(engine: uhp.Client, game: str, expected: int) -> float:
    nodes, seconds = nokamute_perft(engine, game, DEPTH)
    checked(nodes, expected)
    return seconds


def rows(nokamute: Path, data: Path, rounds: int) -> Iterator[Row]:
    """A position is one whose moves are counted: its own making is part of the time."""
    positions = real_positions(data)
    by_position = []
    with uhp.Client([nokamute, "uhp"]) as engine:
        ways = partial(peer_time, engine), own_time, partial(own_time, lists=True), portable_time
        for _, game, nodes in positions:
            counted = Board(game).perft(DEPTH - 1)
            times = in_turns(rounds, *(partial(way, game, nodes) for way in ways))
            by_position.append([[seconds / counted for seconds in way] for way in times])
    peer, *ours = (
        tuple(map(geometric_mean, zip(*way, strict=True))) for way in zip(*by_position, strict=True)
    )
    names = "the last ply counted", "the last ply written to a list", "counted, portable back end"
    for name, times_each in zip(names, ours, strict=True):
        yield speed_row(f"Perft, {name}", times_each, "nokamute", peer, "position")

    board = Board(positions[4][1])
    counted = board.perft(DEPTH)

    def deeper(threads: int) -> int:
        board.perft(DEPTH + 1, threads=threads)
        return counted

    one, two = in_turns(rounds, timer(partial(deeper, 1)), timer(partial(deeper, 2)))
    yield speed_row(f"Perft({DEPTH + 1}), two threads", two, "one thread", one, "position")


def instructions(program: str, folder: str) -> int:
    valgrind = ["valgrind", "--tool=cachegrind", "--cache-sim=no"]
    command = [*valgrind, f"--cachegrind-out-file={folder}/out", sys.executable, "-c", program]
    report = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    return int(re.findall(r"I\s+refs:\s+([\d,]+)", report)[-1].replace(",", ""))


def limit(data: Path, rounds: int, width: int) -> str:
    """Cycles a position over all the games, beside the least that its instructions could take."""
    if not (shutil.which("valgrind") and shutil.which("rustc")):
        return "The distance from the processor's limit needs valgrind and rustc."
    games = {game: nodes for _, game, nodes in real_positions(data)}
    counted = sum(Board(game).perft(DEPTH - 1) for game in games)
    with TemporaryDirectory() as folder:
        clock = Path(folder, "clock")
        subprocess.run(["rustc", "-O", HERE / "clock.rs", "-o", clock], check=True)
        cycle_times, times = in_turns(
            rounds,
            lambda: float(subprocess.check_output([clock])),
            lambda: sum(own_time(game, nodes) for game, nodes in games.items()) / counted,
        )
        loop = f"from hive_core import Board\nfor game in {list(games)}: Board(game).perft"
        each = (instructions(f"{loop}({DEPTH})", folder) - instructions(loop, folder)) / counted
    cycles = median(time / cycle for time, cycle in zip(times, cycle_times, strict=True))
    return (
        f"Counted perft takes {cycles:.0f} cycles a position at {1e-9 / median(cycle_times):.1f} "
        f"GHz, for {each:.0f} instructions and {sum(games.values()) / counted:.0f} moves. At "
        f"{width} instructions a cycle it would take {each / width:.0f}, so it is a factor of "
        f"{cycles * width / each:.1f} from the processor's limit."
    )
