"""Prints the tables of docs/performance.md, which explains them. Run it on an idle machine.

The times are those of `pytest benches`, which this runs unless it is given saved results. It adds
what isn't a time: the count of perft's instructions, and memory, which needs Linux.
"""

import argparse
import json
import platform
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from peers import PATHS, add_path, engine_positions, real_positions
from scale import long_game
from table import Measurement, markdown, ratio_table, seconds_each

import hive_core
from hive_core import Board

PERFT_DEPTH = 4
METHOD = """\
Both sides of a ratio take turns, in rounds, on one thread unless it says otherwise. The ratio is
the median of the rounds, and the range is their least and greatest."""


def run_benchmarks(arguments: argparse.Namespace, results: Path) -> None:
    paths = {flag: getattr(arguments, flag[2:].replace("-", "_")) for flag in PATHS}
    options = [f"{flag}={path}" for flag, path in paths.items() if path]
    options += [f"--rounds={arguments.rounds}", f"--benchmark-json={results}", "-k", arguments.k]
    command = [sys.executable, "-m", "pytest", Path(__file__).parent, "-q", *options]
    if status := subprocess.run(command, stdout=sys.stderr).returncode:
        sys.exit(status)


def instructions(program: str, folder: str) -> int:
    valgrind = ["valgrind", "--tool=cachegrind", "--cache-sim=no"]
    command = [*valgrind, f"--cachegrind-out-file={folder}/out", sys.executable, "-c", program]
    report = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    return int(re.findall(r"I\s+refs:\s+([\d,]+)", report)[-1].replace(",", ""))


def limit(measurements: list[Measurement], games: list[str], width: int) -> str:
    """Perft's cycles a position, beside the least that its instructions could take."""
    times = seconds_each(measurements)
    perft, cycle = times["generator", "counted"], times["generator", "cycle"]
    if not (perft and cycle and shutil.which("valgrind")):
        return "The distance from the processor's limit needs the group `generator`, and valgrind."
    counted, leaves = (
        sum(Board(game).perft(depth) for game in games) for depth in (PERFT_DEPTH - 1, PERFT_DEPTH)
    )
    with TemporaryDirectory() as folder:
        loop = f"from hive_core import Board\nfor game in {games}: Board(game).perft"
        each = instructions(f"{loop}({PERFT_DEPTH})", folder) - instructions(loop, folder)
    each /= counted
    cycles = median(perft[number] / cycle[number] for number in perft)
    return (
        f"Counted perft takes {cycles:.0f} cycles a position at {1e-9 / median(cycle.values()):.1f}"
        f" GHz, for {each:.0f} instructions and {leaves / counted:.0f} moves. At {width}"
        f" instructions a cycle it would take {each / width:.0f}, so it is a factor of"
        f" {cycles * width / each:.1f} from the processor's limit."
    )


def kilobytes_each(count: int, work: str) -> str:
    """By the growth of a new process's peak memory. `work` may use `game` and `count`."""
    peak = "int(re.search(r'VmHWM:\\s*(\\d+)', open('/proc/self/status').read())[1])"
    game = long_game(50).game_string()
    setup = f"import re\nfrom hive_core import *\ngame, count = {game!r}, {count}"
    program = f"{setup}\nstart = {peak}\n{work}\nprint({peak} - start)"
    grown = int(subprocess.check_output([sys.executable, "-c", program]))
    return f"{1.024 * grown / count:.1f} kB"


def memory() -> Iterator[tuple[str, str]]:
    boards = "boards = [Board(game) for _ in range(count)]"
    yield "A board at ply 50, with its history", kilobytes_each(20_000, boards)
    steps = "env = VectorEnv(count, seed=0, copy=False)\n"
    steps += "for _ in range(200): env.step(env.sample_actions())"
    yield "A game of 200 plies in a `VectorEnv`", kilobytes_each(5000, steps)
    simulations = "MCTS(simulations=count).search(Board(game))"
    yield "A simulation of `MCTS`, from ply 50", kilobytes_each(50_000, simulations)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for flag, (variable, meaning) in PATHS.items():
        add_path(parser, flag, variable, meaning, required=False)
    parser.add_argument("--rounds", type=int, default=5, help="(default: 5)")
    meaning = "the most instructions that the processor starts in a cycle (default: 6, as Zen 3)"
    parser.add_argument("--width", type=int, default=6, help=meaning)
    parser.add_argument("-k", default="", metavar="GROUP", help="run only this, as pytest's -k")
    meaning = "run no benchmark, and use these results of pytest's --benchmark-json"
    parser.add_argument("--saved", type=Path, nargs="+", metavar="FILE", help=meaning)
    arguments = parser.parse_args()

    with TemporaryDirectory() as folder:
        files = arguments.saved or [Path(folder, "results.json")]
        if not arguments.saved:
            run_benchmarks(arguments, files[0])
        saved = [json.loads(file.read_text("utf-8")) for file in files]
    measurements = [each for results in saved for each in results["benchmarks"]]
    data = arguments.data
    games = [game for _, game, _ in real_positions(data)] if data else engine_positions()

    python = platform.python_version()
    print(f"hive-core {hive_core.__version__} on {hive_core.backend()}, Python {python}")
    print(METHOD, ratio_table(measurements), sep="\n\n", end="\n\n", flush=True)
    print(limit(measurements, games, arguments.width), end="\n\n")
    if sys.platform == "linux":
        print(markdown(("Memory", "Figure"), memory()))


if __name__ == "__main__":
    main()
