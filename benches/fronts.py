"""The program, the crate and WebAssembly, against the package, a bare Python and nokamute.

Build the program and the WebAssembly package first. Speeds are in processor time, which this reads
as only Linux allows. The start is in wall time, so it needs an idle machine.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

import peers

from hive_core import Board, Engine

ROOT = Path(__file__).resolve().parents[1]
PROGRAM = ROOT / "target" / "release" / "hive-core-uhp"
PACKAGE = ROOT / "target" / "wasm" / "hive-core"
NODES = 20_000
DEPTH = 4
NODE_PERFT = f"""
import {{ createInterface }} from "node:readline";
import {{ createServer }} from {json.dumps((PACKAGE / "hive-core.js").as_uri())};
const server = await createServer();
for await (const game of createInterface({{ input: process.stdin }}))
  console.log(String(server.perft(game, {DEPTH}, {{ tournament: true }})));
"""


class Child(subprocess.Popen):
    def __init__(self, *command: object) -> None:
        super().__init__(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)

    def ask(self, line: str) -> str:
        print(line, file=self.stdin, flush=True)
        return self.stdout.readline()

    def ask_uhp(self, line: str) -> list[str]:
        print(line, file=self.stdin, flush=True)
        return self.reply()

    def reply(self) -> list[str]:
        return list(iter(lambda: next(self.stdout), "ok\n"))

    def seconds(self) -> float:
        """The processor time of all its threads, from the clock that clock_getcpuclockid names."""
        return time.clock_gettime(~self.pid << 3 | 2)


def compare(title: str, rounds: int, sides: dict[str, tuple[Callable, Callable]]) -> None:
    """Each side is a clock, and work that gives a count. They take turns, after a warm-up."""
    rates, counts = {name: [] for name in sides}, set()
    for _ in range(rounds + 1):
        for name, (clock, work) in sides.items():
            started = clock()
            counts.add(count := work())
            rates[name].append(count / (clock() - started))
    if len(counts) != 1:
        raise ValueError(f"{title}: the counts differ: {counts}")
    first = next(iter(rates.values()))
    for name, own in rates.items():
        ratios = [rate / other for rate, other in zip(own[1:], first[1:], strict=True)]
        spread = f"{median(ratios):.2f}x ({min(ratios):.2f} to {max(ratios):.2f})"
        print(f"{title}, {name}: {median(own[1:]) / 1e6:.2f} M/s, {spread}", flush=True)


def positions(arguments: argparse.Namespace) -> list[str]:
    return [game for _, game, _ in peers.real_positions(arguments.data)]


def start(arguments: argparse.Namespace) -> None:
    # Without -S, Python would also run whatever is installed in its site-packages.
    commands = {"program": [PROGRAM], "bare Python": [sys.executable, "-I", "-S", "-c", "pass"]}
    session = b"newgame Base+MLP\nbestmove depth 1\nexit\n"
    times = {name: [] for name in commands}
    for _ in range(10 * arguments.rounds):
        for name, command in commands.items():
            started = time.perf_counter()
            subprocess.run(command, input=session, stdout=subprocess.DEVNULL, check=True)
            times[name].append(time.perf_counter() - started)
    for name, own in times.items():
        print(f"start, {name}: {median(own) * 1e3:.1f} ms")
    for file in (PROGRAM, PACKAGE / "hive-core.wasm"):
        print(f"size, {file.name}: {file.stat().st_size / 1e6:.1f} MB")


def build_user() -> Path:
    """Outside the checkout, so that neither its profile nor its .cargo/config.toml applies."""
    target = ROOT / "target" / "user"
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "src").mkdir()
        shutil.copy(ROOT / "benches" / "crate_user.rs", Path(folder, "src", "main.rs"))
        Path(folder, "Cargo.toml").write_text(
            '[package]\nname = "user"\nedition = "2024"\n'
            f"[dependencies]\nhive-core = {{ path = {json.dumps(str(ROOT))} }}\n"
        )
        environment = os.environ | {"CARGO_TARGET_DIR": str(target)}
        subprocess.run(["cargo", "build", "-q", "-r"], cwd=folder, env=environment, check=True)
    return target / "release" / "user"


def native(arguments: argparse.Namespace) -> None:
    games, engine = positions(arguments), Engine()
    with Child(build_user()) as user, Child(PROGRAM, "--no-tournament") as program:
        program.reply()

        def package_search() -> int:
            return sum(engine.clear() or engine.search(Board(g), nodes=NODES).nodes for g in games)

        def package_perft() -> int:
            return sum(Board(game).perft(DEPTH) for game in games)

        def crate(work: str) -> int:
            return sum(int(user.ask(f"{work} {game}")) for game in games)

        # UHP reports no nodes, but a cleared engine's search is the same everywhere.
        nodes = package_search()

        def program_search() -> int:
            for game in games:
                for line in ("newgame Base", f"newgame {game}", f"bestmove nodes {NODES}"):
                    if (reply := program.ask_uhp(line)[0]).startswith(("err", "invalidmove")):
                        raise ValueError(reply)
            return nodes

        searches = {
            "package": (time.process_time, package_search),
            "program": (program.seconds, program_search),
            "crate": (user.seconds, partial(crate, f"search {NODES}")),
        }
        compare("search", arguments.rounds, searches)
        perfts = {
            "package": (time.process_time, package_perft),
            "crate": (user.seconds, partial(crate, f"perft {DEPTH}")),
        }
        compare("perft", arguments.rounds, perfts)


def wasm(arguments: argparse.Namespace) -> None:
    games = positions(arguments)
    with (
        Child("node", "--input-type=module", "-e", NODE_PERFT) as node,
        Child(arguments.nokamute, "uhp") as nokamute,
    ):
        nokamute.reply()

        # It counts each lesser depth too, which adds a percent or two to its time.
        def nokamute_perft(game: str) -> int:
            nokamute.ask_uhp(f"newgame {game}")
            return int(nokamute.ask_uhp(f"perft {DEPTH}")[-1].split()[1])

        sides = {
            "nokamute": (nokamute.seconds, lambda: sum(map(nokamute_perft, games))),
            "WebAssembly": (node.seconds, lambda: sum(int(node.ask(game)) for game in games)),
        }
        compare("perft", arguments.rounds, sides)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    parts = parser.add_subparsers(required=True)
    for part in (start, native, wasm):
        own = parts.add_parser(part.__name__)
        own.set_defaults(run=part)
        if part is not start:
            peers.add_path(own, "--data", *peers.PATHS["--data"])
        if part is wasm:
            peers.add_path(own, "--nokamute", *peers.PATHS["--nokamute"])
    arguments = parser.parse_args()
    arguments.run(arguments)


if __name__ == "__main__":
    main()
