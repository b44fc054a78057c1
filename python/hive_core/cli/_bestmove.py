"""`hive-core bestmove`: search a position."""

import argparse
import sys

from hive_core import Board, Engine, SearchResult
from hive_core.cli._game import add_game_argument, load_game

_DEFAULT_SECONDS = 1.0


def configure(parser: argparse.ArgumentParser) -> None:
    """Add the command's arguments."""
    add_game_argument(parser)
    limit = parser.add_mutually_exclusive_group()
    limit.add_argument("--time", type=float, metavar="S", help="seconds to search (default: 1)")
    limit.add_argument("--depth", type=int, metavar="N", help="plies to search")
    limit.add_argument("--nodes", type=int, metavar="N", help="positions to search")
    parser.add_argument("--threads", type=int, default=1, metavar="N", help="(default: 1)")
    parser.add_argument(
        "--lines", type=int, metavar="N", help="print the N best moves, with their scores and lines"
    )
    parser.add_argument("--network", metavar="FILE", help="a network in place of the built-in one")


def run(arguments: argparse.Namespace) -> int:
    """Print the move, or the lines. Each finished depth goes to standard error."""
    board = load_game(arguments)
    time, depth, nodes = arguments.time, arguments.depth, arguments.nodes
    lines = Engine(threads=arguments.threads, network=arguments.network).analyse(
        board,
        lines=1 if arguments.lines is None else arguments.lines,
        time=_DEFAULT_SECONDS if (time, depth, nodes) == (None, None, None) else time,
        depth=depth,
        nodes=nodes,
        on_info=lambda lines: print(_progress(board, lines[0]), file=sys.stderr),
    )
    if arguments.lines is None:
        print(board.uhp(lines[0].move))
    else:
        for line in lines:
            print(f"{_verdict(line)}: {';'.join(board.uhp_line(line.pv))}")
    return 0


def _verdict(result: SearchResult) -> str:
    if result.win_in is None:
        return f"score {result.score:+}"
    return f"{'win' if result.win_in > 0 else 'loss'} in {abs(result.win_in)}"


def _progress(board: Board, info: SearchResult) -> str:
    effort = f"{info.nodes} nodes, {info.time:.2f} s"
    return f"depth {info.depth}, {_verdict(info)}, {effort}: {';'.join(board.uhp_line(info.pv))}"
