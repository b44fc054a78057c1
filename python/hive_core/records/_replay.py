"""Checking a record's moves. The core does a whole game string in one call."""

import re
from collections.abc import Mapping, Sequence

from hive_core._errors import HiveError, RecordError
from hive_core._native import Board
from hive_core.records._messages import quoted
from hive_core.records._result import leaves_draw_unclaimed

_PLACE = re.compile(r"ply ([0-9]+) \(('.*?')\): ")


def replay(game_type: str, moves: Sequence[str], tags: Mapping[str, str]) -> Board:
    """The board after `moves`, each of which is UHP text."""
    board = checked(f"{game_type};;;{';'.join(moves)}")
    if board.ply != len(moves):
        ply, move = next((n, m) for n, m in enumerate(moves, 1) if ";" in m or not m.strip())
        raise RecordError(f"can't read {quoted(move)} as a move", ply=ply)
    return settled(board, tags)


def checked(game_string: str) -> Board:
    """The board of a game string, or a `RecordError` with the ply."""
    try:
        return Board(game_string)
    except HiveError as error:
        message = str(error)
    if place := _PLACE.match(message):
        cause = message[place.end() :]
        reason = cause if place[2] in cause else f"{place[2]}: {cause}"
        raise RecordError(reason, ply=int(place[1]))
    raise RecordError(message)


def settled(board: Board, tags: Mapping[str, str]) -> Board:
    """`board`, without a last draw by repetition that the record shows nobody to have claimed."""
    outcome = board.outcome
    if outcome and outcome.reason == "repetition" and leaves_draw_unclaimed(tags):
        return Board(board.game_string().replace(";Draw;", ";InProgress;", 1))
    return board
