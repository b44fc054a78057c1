"""Which gate bars a move. A gate bars it if the move would be legal were there no gates.

Each function takes the hive with the mover already lifted. A route is a list of cells.
"""

from collections.abc import Iterable
from itertools import pairwise

from hive_core._values import Bug, Hex, Piece
from hive_core.reference._hive import Hive, flanks, is_gate

_Route = list[Hex]
_ORDER = {piece: number for number, piece in enumerate(Piece)}

# For each step of a bug's walks, whether it ends on top of the hive.
_CLIMBS = {
    Bug.QUEEN: [[False]],
    Bug.PILLBUG: [[False]],
    Bug.BEETLE: [[False], [True]],
    Bug.SPIDER: [[False, False, False]],
    Bug.LADYBUG: [[True, True, False]],
}


def walking_routes(hive: Hive, bug: Bug, start: Hex) -> list[_Route]:
    """The routes that a bug could walk if gates didn't count. A Grasshopper doesn't walk."""
    if bug is Bug.ANT:
        return _ant_routes(hive, start)
    found = []
    for climbs in _CLIMBS.get(bug, []):
        routes = [[start]]
        for onto_hive in climbs:
            routes = [longer for route in routes for longer in _steps(hive, route, onto_hive)]
        found += routes
    return found


def first_gate(hive: Hive, routes: Iterable[_Route], to: Hex) -> list[Piece]:
    """The two pieces of the first gate, on the route to the cell that has the fewest, or none."""
    costs = [_cost(hive, route) for route in routes if route[-1] == to]
    return [list(Piece)[number] for number in min(costs)[1]] if costs else []


def _cost(hive: Hive, route: _Route) -> tuple[int, list[int]]:
    gates = [flanks(start)[end] for start, end in pairwise(route) if is_gate(hive, start, end)]
    return len(gates), sorted(_ORDER[hive[side][-1]] for side in gates[0]) if gates else []


def _steps(hive: Hive, route: _Route, onto_hive: bool) -> list[_Route]:
    return [
        [*route, end]
        for end, sides in flanks(route[-1]).items()
        if (end in hive) == onto_hive
        and end not in route
        and any(cell in hive for cell in (route[-1], end, *sides))
    ]


def _ant_routes(hive: Hive, start: Hex) -> list[_Route]:
    """An Ant has too many routes to list, so this keeps the cheapest to each cell."""
    best: dict[Hex, _Route] = {}
    improved = [[start]]
    for route in improved:
        for longer in _steps(hive, route, onto_hive=False):
            if longer[-1] not in best or _cost(hive, longer) < _cost(hive, best[longer[-1]]):
                best[longer[-1]] = longer
                improved.append(longer)
    return list(best.values())
