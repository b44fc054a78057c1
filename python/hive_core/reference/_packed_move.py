"""A move as a number that means the same in all positions that count as a repetition."""

from hive_core._native import Move
from hive_core._values import Bug, Hex, Piece
from hive_core.reference._hive import ORIGIN
from hive_core.reference._position import Position

_PLACEMENT, _MOVEMENT, _PASS = 1, 2, 3


def pack(position: Position, move: Move) -> int:
    """The kind of move, its bug, its start and its destination, in 2, 3, 12 and 12 bits."""
    if move.piece is None or move.to is None:
        return _PASS << 27
    start = position.locations.get(move.piece)
    kind, source = (_PLACEMENT, 0) if start is None else (_MOVEMENT, _cell_code(position, start))
    bug = list(Bug).index(move.piece.bug)
    return kind << 27 | bug << 24 | source << 12 | _cell_code(position, move.to)


def _cell_code(position: Position, cell: Hex) -> int:
    """Cells are counted from the white Queen, or without her from the first in reading order."""
    first = min(position.hive, key=lambda cell: (cell.r, cell.q), default=ORIGIN)
    anchor = position.locations.get(Piece.wQ, first)
    return (cell.r - anchor.r + 32) * 64 + cell.q - anchor.q + 32
