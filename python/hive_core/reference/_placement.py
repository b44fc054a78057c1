"""Placing a piece from the hand."""

from hive_core._values import Bug, Hex, Piece
from hive_core.reference._hive import ORIGIN, neighbors
from hive_core.reference._position import Position

_LIKE = {piece: [like for like in Piece if like[:2] == piece[:2]] for piece in Piece}


def placements(position: Position, piece: Piece) -> set[Hex]:
    """Where the side to move can place this piece of its hand."""
    if piece is not next_to_enter(position, piece):
        return set()
    if queen_is_banned(position) and piece.bug is Bug.QUEEN:
        return set()
    if queen_is_due(position) and piece.bug is not Bug.QUEEN:
        return set()
    if not position.hive:
        return {ORIGIN}
    if len(position.locations) == 1:
        return set(neighbors(*position.hive))
    return position.friendly_cells


def next_to_enter(position: Position, piece: Piece) -> Piece:
    """The next piece of this kind to be placed. Pieces of one kind enter in order of number."""
    return next(like for like in _LIKE[piece] if like not in position.locations)


def queen_is_banned(position: Position) -> bool:
    """The tournament rule bans the Queen on each side's first turn."""
    return position.rules.tournament and position.ply < 2


def queen_is_due(position: Position) -> bool:
    """From a side's fourth turn on, nothing is placed before its Queen."""
    turn_number = position.ply // 2 + 1
    return turn_number >= 4 and not position.queen_is_placed
