"""The Pillbug's throw: it lifts a neighbour onto itself, and sets it down on another side."""

from hive_core._values import Bug, Hex, Piece
from hive_core.reference._hive import can_step, lift, neighbors
from hive_core.reference._movement import copied_bugs
from hive_core.reference._position import Position


def throwers_beside(position: Position, cell: Hex) -> list[Piece]:
    """The mover's pieces that touch the cell and have a Pillbug's ability, even if stunned."""
    return [
        piece
        for piece in position.grounded_pillbugs_and_mosquitoes
        if position.locations[piece] in neighbors(cell)
        and (
            piece.bug is Bug.PILLBUG
            or Bug.PILLBUG in copied_bugs(position.hive, position.locations[piece])
        )
    ]


def throws(position: Position, piece: Piece) -> set[Hex]:
    """Where the side to move can throw a piece that is free to be lifted."""
    if not position.is_alone(piece):
        return set()
    start = position.locations[piece]
    ends = set()
    for thrower in throwers_beside(position, start):
        if thrower is position.last_moved:
            continue
        hive, back = lift(position.hive, start), position.locations[thrower]
        if can_step(hive, start, back):
            ends |= {
                end
                for end in neighbors(back)
                if end not in position.hive and can_step(hive, back, end)
            }
    return ends
