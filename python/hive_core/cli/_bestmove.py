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


def run(arguments: argparse.Namespace) -> int:
    """Print the move. Each finished depth goes to standard error."""
    board = load_game(arguments)
    time, depth, nodes = arguments.time, arguments.depth, arguments.nodes
    result = Engine(threads=arguments.threads).search(
        board,
        time=_DEFAULT_SECONDS if (time, depth, nodes) == (None, None, None) else time,
        depth=depth,
        nodes=nodes,
        on_info=lambda info: print(_describe(board, info), file=sys.stderr),
    )
    print(board.uhp(result.move))
    return 0


def _describe(board: Board, info: SearchResult) -> str:
    if info.win_in is None:
        verdict = f"score {info.score:+}"
    else:
        verdict = f"{'win' if info.win_in > 0 else 'loss'} in {abs(info.win_in)}"
    effort = f"{info.nodes} nodes, {info.time:.2f} s"
    return f"depth {info.depth}, {verdict}, {effort}: {';'.join(board.uhp_line(info.pv))}"
