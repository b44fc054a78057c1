"""`hive-core analyse`: review a game with the engine."""

import argparse

from hive_core import records, review
from hive_core.cli._game import add_game_argument, load_record
from hive_core.cli._output import add_output_arguments, chosen_format, open_output

_WRITERS = {
    "text": "{}\n".format,
    "json": review.Review.to_json,
    "html": review.Review.to_html,
}


def configure(parser: argparse.ArgumentParser) -> None:
    """Add the command's arguments."""
    add_game_argument(parser)
    add_output_arguments(parser, list(_WRITERS))
    limit = parser.add_mutually_exclusive_group()
    limit.add_argument("--time", type=float, metavar="S", help="seconds a position (default: 0.2)")
    limit.add_argument("--depth", type=int, metavar="N", help="plies of search a position")
    limit.add_argument("--nodes", type=int, metavar="N", help="nodes of search a position")
    parser.add_argument("--threads", type=int, default=1, metavar="N", help="(default: 1)")


def run(arguments: argparse.Namespace) -> int:
    """Review the game up to `--ply`."""
    write = _WRITERS[chosen_format(arguments)]
    whole = load_record(arguments)
    board = whole.board(arguments.ply)
    comments = {ply: text for ply, text in whole.comments.items() if ply <= board.ply}
    game = records.Game.from_board(board, tags=whole.tags, comments=comments)
    limits = {name: getattr(arguments, name) for name in ("time", "depth", "nodes", "threads")}
    # Opened first, so that a path that can't be written costs no search.
    with open_output(arguments) as output:
        output.write(write(review.analyse(game, progress=True, **limits)))
    return 0
