"""The programs that the benchmarks compare with, and the games that they share."""

import argparse
import os
import re
from pathlib import Path
from typing import Any

from hive_core import Board, uhp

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
    default = os.environ.get(variable)
    help_text = f"{meaning} (default: ${variable})"
    parser.add_argument(
        flag, type=Path, default=default, required=required and not default, help=help_text
    )


def real_positions(data: Path) -> list[tuple[str, str, int]]:
    """The name, game string and perft(4) of each mid-game position in perft.tsv."""
    rows = (line.split("\t") for line in (data / "perft.tsv").read_text().splitlines())
    return [(row[0], row[1], int(row[2])) for row in rows if not row[0].startswith("#")]


def nokamute_perft(engine: uhp.Client, game: str, depth: int) -> tuple[int, float]:
    """The count at the last depth, and the seconds that nokamute itself reports for it."""
    engine.newgame(game)
    last = engine.send(f"perft {depth}", timeout=600)[-1]
    match = re.match(rf"\s*{depth}\s+(\d+)\s+([\d.]+)(\S+)", last)
    if not match:
        raise ValueError(f"can't read nokamute's perft line {last!r}")
    return int(match[1]), float(match[2]) * _UNITS[match[3]]


def open_spiel_game() -> Any:
    """OpenSpiel's Hive, with all expansions."""
    import pyspiel

    return pyspiel.load_game("hive")


def open_spiel_state(board: Board) -> Any:
    """The board's game, replayed in OpenSpiel."""
    state = open_spiel_game().new_initial_state()
    for text in board.game_string().split(";")[3:]:
        state.apply_action(state.string_to_action(text))
    return state
