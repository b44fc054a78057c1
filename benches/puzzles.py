"""`solve` and `search` on hivegame.com's puzzles, and the memory of a long search."""

import argparse
import re
import resource
from time import perf_counter

from peers import add_path

from hive_core import Board, Engine, search, solve

TABLE_MB = 64


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_path(parser, "--data", "HIVE_CORE_DATA", "the folder that holds hivegame/puzzles.txt")
    parser.add_argument("--long", type=float, default=20, metavar="S", help="(default: 20)")
    arguments = parser.parse_args()
    lines = (arguments.data / "hivegame" / "puzzles.txt").read_text().splitlines()
    solved, won, slowest = 0, 0, 0.0
    for number, line in enumerate(lines, 1):
        game, plies, solution = re.split(r" (\d) ", line)
        board, start = Board(game), perf_counter()
        winners = solve(board, int(plies))
        slowest = max(slowest, perf_counter() - start)
        is_solved = board.parse_uhp(solution.split(";")[0]) in winners
        result = search(board, time=1)
        is_won = result.move in winners
        if not (is_solved and is_won):
            print(f"line {number}: {is_solved=}, {board.uhp(result.move)}, {result.win_in=}")
        solved, won = solved + is_solved, won + is_won
    print(f"solve finds the listed move in {solved} of {len(lines)}; slowest {slowest:.2f} s")
    print(f"search plays a quickest win in {won} of {len(lines)}, within 1 s each")

    result = Engine(table_mb=TABLE_MB).search(Board(), time=arguments.long)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"{result.nodes / result.time / 1e6:.2f} million nodes/s from the start")
    print(f"peak memory of the process: the table's {TABLE_MB} MiB + {peak - TABLE_MB:.0f} MiB")


if __name__ == "__main__":
    main()
