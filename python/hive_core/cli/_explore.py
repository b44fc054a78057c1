"""`hive-core explore`: show the moves that a database's games played in a position."""

import argparse

from hive_core.cli._output import counted
from hive_core.cli._search import (
    add_position_arguments,
    add_search_arguments,
    filters_of,
    position_of,
)
from hive_core.database import Database
from hive_core.database._report import table


def configure(parser: argparse.ArgumentParser) -> None:
    """Add the command's arguments."""
    add_search_arguments(parser)
    add_position_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    """Print a row for each move, with the most played first."""
    with Database(arguments.database, create=False) as database:
        board, filters = position_of(arguments, database), filters_of(arguments)
        reached, moves = database.count(board, **filters), database.explore(board, **filters)
    print(f"{board.game_type}, {board.turn.title()} to move: {counted(reached, 'game')}")
    rows: list[list[object]] = [["Move", "Games", "White wins", "Draws", "Black wins"]]
    rows += ([board.uhp(m.move), m.games, m.white_wins, m.draws, m.black_wins] for m in moves)
    if moves:
        print(table(rows))
    return 0
