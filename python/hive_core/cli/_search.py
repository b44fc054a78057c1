"""The DATABASE argument, the filters and the position, which the database's commands share."""

import argparse
from typing import cast

from hive_core import Board
from hive_core.cli._game import add_game_argument, load_game
from hive_core.database import Database, Filters


def add_search_arguments(parser: argparse.ArgumentParser, *, player_flag: bool = True) -> None:
    """Add DATABASE and the filters."""
    parser.add_argument("database", metavar="DATABASE", help="a file that `hive-core add` made")
    add = parser.add_argument_group("filters").add_argument
    if player_flag:
        add("--player", metavar="NAME", help="games of this player")
    add("--color", choices=("white", "black"), type=str.lower, help="the player's side")
    add("--opponent", metavar="NAME", help="the player's opponent")
    results = ("WhiteWins", "BlackWins", "Draw", "win", "loss")
    add("--result", choices=results, help="a win or a loss is the player's")
    add("--since", metavar="DATE", help="from this day, month or year, such as 2024-05")
    add("--until", metavar="DATE", help="up to the end of this one")
    add("--game-type", metavar="TYPE", help="such as Base+MLP")
    add("--text", metavar="TEXT", help="part of any tag, such as the event")


def add_position_arguments(parser: argparse.ArgumentParser) -> None:
    """Add GAME, which may be left out, and the moves that follow it."""
    add_game_argument(parser, optional=True)
    parser.add_argument(
        "--moves",
        nargs="+",
        default=[],
        metavar="MOVE",
        help="play these after GAME, or on the empty board of the commonest game type",
    )


def filters_of(arguments: argparse.Namespace) -> Filters:
    """The filters that were given."""
    return cast(Filters, {k: v for k, v in vars(arguments).items() if k in Filters.__annotations__})


def position_of(arguments: argparse.Namespace, database: Database) -> Board:
    """The board that GAME and `--moves` describe."""
    if arguments.game is None:
        commonest = next(iter(database.game_types(**filters_of(arguments))), None)
        arguments.game = arguments.game_type or commonest or "Base+MLP"
    board = load_game(arguments)
    for move in arguments.moves:
        board.push(move)
    return board
