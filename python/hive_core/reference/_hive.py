"""The pieces on the table, and the step that all walking and climbing is made of."""

from functools import lru_cache

from hive_core._values import Hex, Piece

Hive = dict[Hex, tuple[Piece, ...]]
"""The stack on each occupied cell, from the bottom up. A hive is never changed once built."""

ORIGIN = Hex(0, 0)

neighbors = lru_cache(maxsize=4096)(Hex.neighbors)


@lru_cache(maxsize=4096)
def flanks(cell: Hex) -> dict[Hex, tuple[Hex, Hex]]:
    """For each neighbour, the two cells that a step to it passes between."""
    around = neighbors(cell)
    return {around[side]: (around[side - 1], around[(side + 1) % 6]) for side in range(6)}


def height(hive: Hive, cell: Hex) -> int:
    """How many pieces are on the cell."""
    return len(hive.get(cell, ()))


def tops_around(hive: Hive, cell: Hex) -> list[Piece]:
    """The top piece of each occupied neighbour."""
    return [hive[near][-1] for near in neighbors(cell) if near in hive]


def lift(hive: Hive, cell: Hex) -> Hive:
    """The hive without the top piece of the cell."""
    rest = dict(hive)
    if len(hive[cell]) == 1:
        del rest[cell]
    else:
        rest[cell] = hive[cell][:-1]
    return rest


def put(hive: Hive, piece: Piece, cell: Hex) -> Hive:
    """The hive with the piece on top of the cell."""
    return {**hive, cell: (*hive.get(cell, ()), piece)}


def is_gate(hive: Hive, start: Hex, end: Hex) -> bool:
    """Whether both flanks of a step are higher than its level. The mover is already lifted."""
    level = max(height(hive, start), height(hive, end))
    left, right = flanks(start)[end]
    return height(hive, left) > level and height(hive, right) > level


def can_step(hive: Hive, start: Hex, end: Hex) -> bool:
    """Whether a lifted piece can go to a neighbouring cell: by sliding, climbing or descending."""
    if start in hive or end in hive:
        return not is_gate(hive, start, end)
    return end in slides(hive, start)


def slides(hive: Hive, start: Hex) -> list[Hex]:
    """The steps along the ground. Exactly one of a step's two flanks must be occupied.

    Two occupied flanks are a gate. With none, the piece would lose touch with the hive.
    """
    return [
        end
        for end, (left, right) in flanks(start).items()
        if end not in hive and (left in hive) != (right in hive)
    ]
