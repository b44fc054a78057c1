"""The geometry of a set of occupied cells."""

from collections.abc import Collection
from functools import lru_cache

from hive_core import Hex

NARROW = 14
"""The greatest span that the core holds in its small window."""

neighbors = lru_cache(maxsize=4096)(Hex.neighbors)


def distance(a: Hex, b: Hex) -> int:
    """The steps between two cells."""
    return max(abs(a.q - b.q), abs(a.r - b.r), abs(a.q + a.r - b.q - b.r))


def span(cells: Collection[Hex]) -> int:
    """How many columns or rows the cells cover, whichever is more."""
    axes = [cell.q for cell in cells], [cell.r for cell in cells]
    return max(max(axis) - min(axis) + 1 for axis in axes)


def arcs_around(cells: Collection[Hex], cell: Hex) -> int:
    """The separate runs of occupied neighbours. A piece set down between two closes a ring."""
    occupied = [near in cells for near in neighbors(cell)]
    return sum(occupied[side] and not occupied[side - 1] for side in range(6))


def shore(cells: Collection[Hex]) -> set[Hex]:
    """The empty cells that touch the hive."""
    return {near for cell in cells for near in neighbors(cell)}.difference(cells)


def holes(cells: Collection[Hex]) -> list[set[Hex]]:
    """The shore of each empty region that a connected hive encloses."""
    unseen, regions = shore(cells), []
    while unseen:
        # The least cell is outside the hive, so the first region is not a hole.
        region = [min(unseen)]
        unseen.remove(region[0])
        for cell in region:
            found = unseen.intersection(neighbors(cell))
            unseen -= found
            region += found
        regions.append(set(region))
    return regions[1:]


def gates(walls: Collection[Hex]) -> set[tuple[Hex, Hex, Hex, Hex]]:
    """Each step that passes between two of the walls: its two ends, then its two flanks."""
    return {
        (around[side - 1], around[side], wall, across)
        for wall in walls
        for around in [neighbors(wall)]
        for side in range(3)
        if (across := neighbors(around[side - 1])[side]) in walls
    }
