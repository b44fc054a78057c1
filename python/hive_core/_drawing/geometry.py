"""Where cells lie in a picture. A cell is a hexagon with a corner at the top."""

import math
from collections.abc import Iterable
from typing import NamedTuple

from hive_core._values import Hex

RADIUS = 50
CELL_WIDTH = RADIUS * math.sqrt(3)
_MARGIN = 8
_ORIGIN_SPACING = 1000


class Point(NamedTuple):
    x: float
    y: float

    def __str__(self) -> str:
        return f"{number(self.x)} {number(self.y)}"

    def toward(self, other: "Point", distance: float) -> "Point":
        """The point at this distance along the way to `other`."""
        share = distance / math.dist(self, other)
        return Point(self.x + (other.x - self.x) * share, self.y + (other.y - self.y) * share)


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @classmethod
    def around(cls, centres: Iterable[Point]) -> "Box":
        """The box that holds the cells at these points, or one at the origin if there are none."""
        xs, ys = zip(*(list(centres) or [Point(0, 0)]), strict=True)
        reach = RADIUS + _MARGIN
        return cls(min(xs) - reach, min(ys) - reach, max(xs) + reach, max(ys) + reach)

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    def __or__(self, other: "Box") -> "Box":
        return Box(*map(min, self[:2], other[:2]), *map(max, self[2:], other[2:]))

    def __str__(self) -> str:
        """The value of a `viewBox` attribute."""
        return " ".join(map(number, (self.left, self.top, self.width, self.height)))


def origin_for(hive: Iterable[Hex]) -> Hex:
    """The cell to draw at the picture's origin: (0, 0), unless the hive is far from there.

    Browsers draw with 32-bit floats, so large coordinates would distort the tiles.
    """
    cell = min(hive, default=Hex(0, 0))
    return Hex(*(round(axis / _ORIGIN_SPACING) * _ORIGIN_SPACING for axis in cell))


def centre(cell: Hex, origin: Hex) -> Point:
    """The middle of a cell."""
    q, r = cell.q - origin.q, cell.r - origin.r
    return Point(CELL_WIDTH * (q + r / 2), RADIUS * 1.5 * r)


def hexagon(radius: float) -> str:
    """The path of a hexagon about the origin, with rounded corners."""
    angles = [math.radians(30 + 60 * step) for step in range(6)]
    corners = [Point(radius * math.cos(angle), radius * math.sin(angle)) for angle in angles]
    cut = radius * 0.14
    bends = (
        f"{corner.toward(corners[i - 1], cut)}Q{corner} {corner.toward(corners[i - 5], cut)}"
        for i, corner in enumerate(corners)
    )
    return f"M{'L'.join(bends)}Z"


def number(value: float) -> str:
    """A coordinate in few characters."""
    return f"{value:z.1f}".removesuffix(".0")
