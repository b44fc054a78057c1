"""The arrows and circles that a user draws on a position."""

import operator
from collections.abc import Collection
from typing import NamedTuple

from hive_core._errors import HiveError
from hive_core._values import Hex

COLORS = {"green": "#17a35b", "red": "#dc3d3d", "blue": "#2f7fe0", "yellow": "#e6a100"}
FARTHEST = 100
"""How many cells from the hive a shape may end."""


class Shape(NamedTuple):
    """An arrow from the cell `tail` to the cell `head`, or a circle if they are the same cell.

    `color` is `"green"`, `"red"`, `"blue"` or `"yellow"`.
    """

    tail: Hex
    head: Hex
    color: str = "green"


Shape.__module__ = "hive_core.records"


def checked_shape(shape: object, hive: Collection[Hex]) -> Shape:
    """A user's `Shape`, or pair of cells, on a position with these occupied cells."""
    try:
        *ends, color = Shape(*shape)  # type: ignore[misc]
        tail, head = (Hex(*map(operator.index, cell)) for cell in ends)
    except (TypeError, ValueError):
        raise TypeError(f"a shape is two cells and perhaps a colour, not {shape!r}") from None
    if not isinstance(color, str) or color not in COLORS:
        raise HiveError(f"a shape's colour must be one of {', '.join(COLORS)}, not {color!r}")
    check_near(hive, tail)
    check_near(hive, head)
    return Shape(tail, head, color)


def check_near(hive: Collection[Hex], cell: Hex) -> None:
    """A picture grows to hold an arrow, so a stray one would shrink the hive to nothing."""
    if all(max(abs(cell.q - q), abs(cell.r - r)) > FARTHEST for q, r in hive or [Hex(0, 0)]):
        raise HiveError(f"an arrow ends over {FARTHEST} cells from the hive")
