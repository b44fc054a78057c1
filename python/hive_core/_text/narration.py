"""Words for a game, its state and its last move, for diagrams, pictures and pages."""

from collections.abc import Mapping
from typing import NamedTuple

from hive_core._native import Board, Move
from hive_core._values import Hex

SPELLINGS = ("{}-", "{}\\", "/{}", "-{}", "\\{}", "{}/")
"""How UHP text names each neighbour of a piece, in the order of `Hex.neighbors`."""


class Step(NamedTuple):
    """A move as it was played. A placement has no `start`, and a pass no `end` either."""

    text: str
    start: Hex | None
    end: Hex | None


def step(board: Board, move: Move) -> Step:
    """Describe a move that is about to be played."""
    return Step(board.uhp(move), board.location(move.piece) if move.piece else None, move.to)


def last_step(board: Board) -> Step | None:
    """Describe the move that led here, if there is one."""
    before = board.copy()
    try:
        move = before.pop()
    except IndexError:
        return None
    is_null = not before.is_legal(move)
    return Step("null move", None, None) if is_null else step(before, move)


def opening(board: Board) -> Board:
    """A board at this game's start, on which all its moves can be replayed, even past a draw."""
    board._check_no_null_move()
    return Board(board.start, tournament=board.tournament, repetition=False)


def status(board: Board) -> str:
    """Whose turn it is, or how the game ended."""
    outcome = board.outcome
    if outcome is None:
        return f"{board.turn.title()} to move"
    if outcome.winner:
        return f"{outcome.winner.title()} wins: the {outcome.winner.other} Queen is surrounded"
    if outcome.reason == "repetition":
        return "Draw by repetition"
    return "Draw: both Queens are surrounded"


def title(tags: Mapping[str, str]) -> str:
    """Who played, as a record's tags name them."""
    return f"{tags.get('White') or 'White'} vs {tags.get('Black') or 'Black'}"
