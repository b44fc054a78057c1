"""Checks on what callers hand to a board."""

from operator import index
from typing import TypeVar

from hive_core._errors import HiveError, NotationError
from hive_core._values import Color, Hex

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


def as_cell(cell: object) -> Hex:
    """The cell at this pair of coordinates."""
    if not isinstance(cell, tuple | list) or len(cell) != 2:
        raise TypeError("a cell must be a pair of integers (q, r)")
    return Hex(*(in_range("a coordinate", x, -_MAX_COORDINATE, _MAX_COORDINATE) for x in cell))
