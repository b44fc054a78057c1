"""The GAME argument and the rule options, which many commands share."""

import argparse

from hive_core import Board, IllegalMoveError, records


def add_game_argument(parser: argparse.ArgumentParser, *, tournament: bool = False) -> None:
    """Add GAME and the rule options. `tournament` is the command's default for that rule."""
    parser.add_argument("game", metavar="GAME", help="a game type or a UHP game string")
    parser.add_argument("--ply", type=int, metavar="N", help="the position after N plies")
    default = "on, unless the game opened with a Queen" if tournament else "off"
    parser.add_argument(
        "--tournament",
        action=argparse.BooleanOptionalAction,
        help=f"ban the Queen on each side's first turn (default: {default})",
    )
    parser.add_argument(
        "--no-repetition",
        dest="repetition",
        action="store_false",
        help="don't draw the game at the third occurrence of a position",
    )
    parser.set_defaults(prefer_tournament=tournament)


def load_game(arguments: argparse.Namespace) -> Board:
    """The board that the arguments of `add_game_argument` describe, at `--ply`."""
    return load_record(arguments).board(arguments.ply)


def load_record(arguments: argparse.Namespace) -> records.Game:
    """The whole game, with its tags and comments."""
    return records.Game.from_board(_board(arguments))


def _board(arguments: argparse.Namespace) -> Board:
    game, repetition = arguments.game, arguments.repetition
    if arguments.tournament is None and arguments.prefer_tournament:
        try:
            return Board(game, tournament=True, repetition=repetition)
        except IllegalMoveError:
            pass  # Either a Queen opened, or the printed rules refuse the game too.
    return Board(game, tournament=bool(arguments.tournament), repetition=repetition)
