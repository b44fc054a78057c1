"""Prints the tables of docs/performance.md, which explains them. Run it on an idle machine."""

import argparse
import platform
from collections.abc import Iterable
from importlib.metadata import version

import costs
import learning
import perft
import python_calls
from peers import add_path

import hive_core

METHOD = """\
Both sides of a ratio take turns, for {rounds} rounds, on one thread unless it says otherwise. The
ratio is the median of the rounds, and the range is their least and greatest. Perft's times are
geometric means over the positions of perft.tsv."""


def print_table(heads: tuple[str, ...], rows: Iterable[tuple[str, ...]]) -> None:
    print("", "| " + " | ".join(heads) + " |", "| --- " * len(heads) + "|", sep="\n")
    for row in rows:
        print("| " + " | ".join(row) + " |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_path(parser, "--nokamute", "NOKAMUTE", "nokamute's executable, built with LTO")
    add_path(parser, "--data", "HIVE_CORE_DATA", "the folder that holds perft.tsv")
    meaning = "a program that prints the plies a second of nokamute's random games"
    add_path(parser, "--nokamute-playouts", "NOKAMUTE_PLAYOUTS", meaning, required=False)
    parser.add_argument("--rounds", type=int, default=5, help="(default: 5)")
    meaning = "the most instructions that the processor starts in a cycle (default: 6, as Zen 3)"
    parser.add_argument("--width", type=int, default=6, help=meaning)
    arguments = parser.parse_args()
    rounds = arguments.rounds

    def speed_rows() -> Iterable[tuple[str, ...]]:
        yield from perft.rows(arguments.nokamute, arguments.data, rounds)
        yield from python_calls.rows(arguments.nokamute_playouts, rounds)
        yield from learning.rows(rounds)

    print(
        f"hive-core {hive_core.__version__} on {hive_core.backend()}, "
        f"Python {platform.python_version()}, OpenSpiel {version('open-spiel')}"
    )
    print(METHOD.format(rounds=rounds))
    print_table(("Work", "Time", "Speed", "Range"), speed_rows())
    print("", perft.limit(arguments.data, rounds, arguments.width), sep="\n")
    print_table(("Cost", "Figure"), costs.rows())


if __name__ == "__main__":
    main()
