"""The programs that the benchmarks compare with, and the positions that they share."""

import argparse
import json
import os
import re
import subprocess
from collections.abc import Callable
from pathlib import Path
from random import Random
from typing import Any

from hive_core import Board, search, uhp

PATHS = {
    "--data": ("HIVE_CORE_DATA", "the folder that holds perft.tsv"),
    "--nokamute": ("NOKAMUTE", "nokamute's executable, built with LTO"),
    "--nokamute-playouts": (
        "NOKAMUTE_PLAYOUTS",
        "a program that prints the plies a second of nokamute's random games",
    ),
}
"""The flag, variable and meaning of each path that lies outside the project."""

_UNITS = {"s": 1.0, "ms": 1e-3, "µs": 1e-6, "ns": 1e-9}


def add_path(
    parser: argparse.ArgumentParser,
    flag: str,
    variable: str,
    meaning: str,
    *,
    required: bool = True,
) -> None:
    """A path that is given by a flag or a variable, because it lies outside the project."""
    default = os.environ.get(variable) or None
    help_text = f"{meaning} (default: ${variable})"
    parser.add_argument(
        flag, type=Path, default=default, required=required and not default, help=help_text
    )


def real_positions(data: Path) -> list[tuple[str, str, int]]:
    """The name, game string and perft(4) of each mid-game position in perft.tsv."""
    rows = (line.split("\t") for line in (data / "perft.tsv").read_text().splitlines())
    return [(row[0], row[1], int(row[2])) for row in rows if not row[0].startswith("#")]


def engine_positions() -> list[str]:
    """In place of perft.tsv: plies 20 and 36 of the engine's games against itself."""
    games = []
    for seed in range(8):
        board, chance = Board(tournament=True), Random(seed)
        while board.ply <= 36 and not board.outcome:
            if board.ply in (20, 36):
                games.append(board.game_string())
            is_opening = board.ply < 4
            board.push(
                chance.choice(board.legal_moves()) if is_opening else search(board, depth=2).move
            )
    return games


class Worker(subprocess.Popen):
    """Another Python, which does the work of `workloads.py` on request.

    A request and its reply take some tens of microseconds, so the work must be far longer.
    """

    def __init__(self, python: Path | str, **variables: str) -> None:
        command = [python, Path(__file__).with_name("workloads.py")]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        super().__init__(command, env=os.environ | variables, text=True, **pipes)

    def prepare(self, workload: Callable[..., object], *arguments: object) -> Callable[[], int]:
        """What `workload(*arguments)` returns in the other process."""
        self._ask(json.dumps([workload.__name__, *arguments]))
        return lambda: self._ask("")

    def _ask(self, line: str) -> int:
        print(line, file=self.stdin, flush=True)
        if not (reply := self.stdout.readline()):
            raise RuntimeError(f"{self.args[0]} ended with status {self.wait()}")
        return int(reply)


class ReportedTime:
    """A timer for pytest-benchmark that advances by the times that another program reports."""

    def __init__(self) -> None:
        self.seconds = 0.0

    def now(self) -> float:
        return self.seconds


def nokamute_perft(engine: uhp.Client, game: str, depth: int) -> tuple[int, float]:
    """The count at the last depth, and the seconds that nokamute itself reports for it."""
    engine.newgame(game)
    last = engine.send(f"perft {depth}", timeout=600)[-1]
    match = re.match(rf"\s*{depth}\s+(\d+)\s+([\d.]+)(\S+)", last)
    if not match:
        raise ValueError(f"can't read nokamute's perft line {last!r}")
    return int(match[1]), float(match[2]) * _UNITS[match[3]]


def open_spiel_state(game: Any, board: Board) -> Any:
    """The board's game, replayed in OpenSpiel's."""
    state = game.new_initial_state()
    for text in board.game_string().split(";")[3:]:
        state.apply_action(state.string_to_action(text))
    return state
