"""Prints the figures of docs/performance.md, and many finer ones. Run it on an idle machine.

The times are those of `pytest benches`, which this runs unless it is given saved results. It adds
the figures for memory, which need Linux.
"""

import argparse
import json
import platform
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from peers import PATHS, add_path
from scale import long_game
from table import markdown, ratio_table

import hive_core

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

    python = platform.python_version()
    print(f"hive-core {hive_core.__version__} on {hive_core.backend()}, Python {python}")
    print(METHOD, ratio_table(measurements), sep="\n\n", end="\n\n", flush=True)
    if sys.platform == "linux":
        print(markdown(("Memory", "Figure"), memory()))


if __name__ == "__main__":
    main()
