"""Checks on what callers hand to a board."""

from collections.abc import Mapping
from operator import index
from typing import TypeVar

from hive_core._errors import HiveError, NotationError
from hive_core._values import Color, Hex, Piece
from hive_core.reference._hive import Hive
from hive_core.reference._notation import read_piece

_T = TypeVar("_T")
_MAX_COORDINATE = 2**30


def checked(name: str, value: object, kind: type[_T]) -> _T:
    """The value, if it has the right type."""
    if not isinstance(value, kind):
        raise TypeError(f"{name} must be a {kind.__name__}, not {type(value).__name__}")
    return value


def in_range(name: str, value: int, least: int, most: int) -> int:
    """The value, if it is an integer within the bounds."""
    if not least <= index(value) <= most:
        raise HiveError(f"{name} must be from {least} to {most}")
    return index(value)


def as_color(color: object) -> Color:
    """The side of this name."""
    name = checked("color", color, str)
    if name not in ("white", "black"):
        raise NotationError(f"can't read '{name}' as a color: use 'white' or 'black'")
    return Color(name)


def as_piece(piece: object) -> Piece:
    """The piece of this name."""
    return read_piece(checked("piece", piece, str))


def as_cell(cell: object) -> Hex:
    """The cell at this pair of coordinates."""
    limit = _MAX_COORDINATE
    return Hex(*(in_range("a coordinate", x, -limit, limit) for x in _as_any_cell(cell)))


def _as_any_cell(cell: object) -> Hex:
    if not isinstance(cell, tuple | list) or len(cell) != 2:
        raise TypeError("a cell must be a pair of integers (q, r)")
    return Hex(*map(index, cell))


def as_hive(stacks: object) -> Hive:
    """A mapping from cells to stacks. A stack is a tuple or a list, or one piece."""
    if not isinstance(stacks, Mapping):
        raise TypeError(f"stacks must be a mapping of cells, not {type(stacks).__name__}")
    hive: Hive = {}
    for given, stack in stacks.items():
        cell = _as_any_cell(given)
        if not isinstance(stack, tuple | list | str):
            kind = type(stack).__name__
            raise TypeError(f"a stack must be a tuple or list of pieces, not {kind}")
        for piece in [stack] if isinstance(stack, str) else stack:
            hive[cell] = (*hive.get(cell, ()), as_piece(piece))
    return hive
