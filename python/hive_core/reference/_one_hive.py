"""The one-hive rule: the pieces stay connected, also while the mover is lifted."""

from hive_core._values import Hex, Piece
from hive_core.reference._hive import Hive, neighbors


def pinned_pieces(hive: Hive) -> set[Piece]:
    """The lone pieces on cut vertices. Lifting the top of a stack leaves its cell occupied."""
    return {hive[cell][0] for cell in cut_vertices(hive) if len(hive[cell]) == 1}


def cut_vertices(hive: Hive) -> set[Hex]:
    """The cells whose removal splits the hive, by Hopcroft and Tarjan's depth-first search."""
    depths: dict[Hex, int] = {}
    cuts: set[Hex] = set()

    def visit(cell: Hex, depth: int) -> int:
        """Search below `cell`, and return the least depth that its subtree touches."""
        depths[cell] = low = depth
        children = 0
        for near in neighbors(cell):
            if near not in hive:
                continue
            if near in depths:
                reached = depths[near]
            else:
                children += 1
                reached = visit(near, depth + 1)
                if depth > 0 and reached >= depth:
                    cuts.add(cell)
            if reached < low:
                low = reached
        if depth == 0 and children > 1:
            cuts.add(cell)
        return low

    if hive:
        visit(next(iter(hive)), 0)
    return cuts
