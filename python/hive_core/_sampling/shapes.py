"""The geometry of a set of occupied cells."""

from collections import Counter
from collections.abc import Collection
from functools import cache, lru_cache
from itertools import chain, islice

from hive_core import Hex

NARROW = 14
"""The greatest span that the core holds in its small window."""

neighbors = lru_cache(maxsize=4096)(Hex.neighbors)


def distance(a: Hex, b: Hex) -> int:
    """The steps between two cells."""
    q, r = a.q - b.q, a.r - b.r
    return (abs(q) + abs(r) + abs(q + r)) // 2


def span(cells: Collection[Hex]) -> int:
    """How many columns or rows the cells cover, whichever is more."""
    columns, rows = [q for q, _ in cells], [r for _, r in cells]
    return max(max(columns) - min(columns), max(rows) - min(rows)) + 1


def arcs_around(cells: set[Hex], cell: Hex) -> int:
    """The separate runs of occupied neighbours. A piece set down between two closes a ring."""
    return _arcs(tuple(map(cells.__contains__, neighbors(cell))))


@cache
def _arcs(occupied: tuple[bool, ...]) -> int:
    return sum(occupied[side] and not occupied[side - 1] for side in range(6))


def shore(cells: set[Hex]) -> dict[Hex, int]:
    """The empty cells that touch the hive, and how many occupied neighbours each has."""
    touches = Counter(chain.from_iterable(map(neighbors, cells)))
    return {cell: count for cell, count in touches.items() if cell not in cells}


def hole_count(cells: set[Hex]) -> int:
    """How many empty regions a connected hive encloses, by Euler's formula.

    Join the cells that touch. The faces of that graph are triangles of cells, and holes.
    """
    if not cells:
        return 0
    sides = zip(*map(neighbors, cells), strict=True)
    east, south_east, south_west = map(cells.intersection, islice(sides, 3))
    edges = len(east) + len(south_east) + len(south_west)
    triangles = len(east & south_east) + len(south_east & south_west)
    return 1 - len(cells) + edges - triangles


def gates(walls: Collection[Hex]) -> set[tuple[Hex, Hex, Hex, Hex]]:
    """Each step that passes between two of the walls: its two ends, then its two flanks."""
    return {
        (around[side - 1], around[side], wall, across)
        for wall in walls
        for around in [neighbors(wall)]
        for side in range(3)
        if (across := neighbors(around[side - 1])[side]) in walls
    }


def parts(cells: Collection[Hex]) -> list[list[Hex]]:
    """The groups of cells that are connected."""
    left, found = set(cells), []
    for first in cells:
        if first in left:
            left.remove(first)
            part = [first]
            for cell in part:
                part += [near for near in neighbors(cell) if near in left]
                left.difference_update(neighbors(cell))
            found.append(part)
    return found
