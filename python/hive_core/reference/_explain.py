"""Words for why a move is illegal. Nothing here decides whether it is.

A gate is blamed for a move that would be legal if there were no gates. To find it, the functions at
the end list routes, which are lists of cells, on the hive with the mover already lifted.
"""

from collections.abc import Iterable
from itertools import pairwise

from hive_core._native import Move
from hive_core._values import Bug, Hex, Piece
from hive_core.reference._hive import Hive, flanks, is_gate, lift, neighbors, tops_around
from hive_core.reference._movement import copied_bugs
from hive_core.reference._placement import next_to_enter, queen_is_banned, queen_is_due
from hive_core.reference._position import Position
from hive_core.reference._throw import throwers_beside

_ONE_STEP_BUGS = {
    Bug.QUEEN: "a Queen Bee",
    Bug.PILLBUG: "a Pillbug",
    Bug.BEETLE: "a Beetle",
    Bug.MOSQUITO: "a Mosquito on top of the hive",
}
_LONG_WALKS = {
    Bug.GRASSHOPPER: "a Grasshopper jumps in a straight line over pieces, to the first empty cell",
    Bug.SPIDER: "a Spider slides exactly three steps, without going back",
    Bug.ANT: "an Ant slides along the hive, and no way leads there",
    Bug.LADYBUG: "a Ladybug takes two steps on top of the hive, then one down",
}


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


def why_illegal(position: Position, move: Move) -> str:
    """The first rule that an illegal move breaks, in a game that isn't over."""
    piece, to = move.piece, move.to
    if piece is None or to is None:
        return f"{position.turn} can't pass: there is a legal move"
    if piece not in position.rules.pieces[piece.color]:
        game_type = position.rules.game_type
        return f"{piece} isn't in this game: {game_type} has no {piece.bug.name.title()}"
    if piece not in position.locations:
        return f"{piece} {_why_not_placed(position, piece, to)}"
    why_not_there = _why_not_walked if piece.color is position.turn else _why_not_thrown
    return f"{piece} {_why_not_lifted(position, piece, to) or why_not_there(position, piece, to)}"


def _why_not_placed(position: Position, piece: Piece, to: Hex) -> str:
    if piece.color is not position.turn:
        return f"can't be placed: it is {position.turn}'s turn"
    if (first := next_to_enter(position, piece)) is not piece:
        return f"can't be placed: {first} enters first"
    if piece.bug is Bug.QUEEN and queen_is_banned(position):
        return "can't be placed: the tournament rule bans the Queen on the first turn"
    if piece.bug is not Bug.QUEEN and queen_is_due(position):
        return "can't be placed: the Queen is due on the fourth turn"
    if position.ply == 0:
        return "can't be placed there: the first piece goes on (0, 0)"
    if to in position.hive:
        return "can't be placed there: the cell is occupied"
    if not tops_around(position.hive, to):
        return "can't be placed there: it wouldn't touch the hive"
    return f"can't be placed there: it would touch a {position.turn.other} piece"


def _why_not_lifted(position: Position, piece: Piece, to: Hex) -> str | None:
    start = position.locations[piece]
    is_own = piece.color is position.turn
    if not is_own and not throwers_beside(position, start):
        return f"can't move: it is {position.turn}'s turn"
    if not position.queen_is_placed:
        return f"can't move: {position.turn}'s Queen isn't placed yet"
    if (top := position.hive[start][-1]) is not piece:
        return f"can't move: {top} is on top of it"
    if piece is position.last_moved:
        if is_own:
            return "can't move: it was thrown on the last ply"
        return "can't be thrown: it moved on the last ply"
    if piece in position.pinned:
        return "can't move: the hive would split"
    if to == start:
        return "can't move there: it is already there"
    return None


def _why_not_thrown(position: Position, piece: Piece, to: Hex) -> str:
    if not position.is_alone(piece):
        return "can't be thrown: it is on a stack"
    if to in position.hive:
        return "can't be thrown there: the cell is occupied"
    beside_start = throwers_beside(position, position.locations[piece])
    throwers = [thrower for thrower in throwers_beside(position, to) if thrower in beside_start]
    if not throwers:
        return "can't be thrown there: the cell isn't beside the thrower"
    if throwers == [position.last_moved]:
        return f"can't be thrown: {position.last_moved} was thrown on the last ply"
    return _gate_in_throw(position, piece, to) or "can't be thrown there"


def _gate_in_throw(position: Position, piece: Piece, to: Hex) -> str | None:
    if not position.is_alone(piece) or to in position.hive:
        return None
    start = position.locations[piece]
    routes = [
        [start, position.locations[thrower], to]
        for thrower in throwers_beside(position, start)
        if thrower is not position.last_moved and thrower in throwers_beside(position, to)
    ]
    if gate := _first_gate(lift(position.hive, start), routes, to):
        sides = " and ".join(gate)
        return f"can't be thrown there: a gate of two stacks blocks the way, between {sides}"
    return None


def _why_not_walked(position: Position, piece: Piece, to: Hex) -> str:
    start = position.locations[piece]
    hive = lift(position.hive, start)
    copies = piece.bug is Bug.MOSQUITO and start not in hive
    bugs = copied_bugs(hive, start) if copies else {Bug.BEETLE if start in hive else piece.bug}
    routes = [route for bug in bugs for route in _walking_routes(hive, bug, start)]
    if gate := _first_gate(hive, routes, to):
        return f"can't move there: the gap is too narrow: {' and '.join(gate)} form a gate"
    if why := _gate_in_throw(position, piece, to):
        return why
    if to in hive and Bug.BEETLE not in bugs:
        return "can't move there: the cell is occupied"
    if to not in hive and not tops_around(hive, to):
        return "can't move there: it wouldn't touch the hive"
    if copies and not bugs:
        return "can't move: it touches only a Mosquito"
    if copies:
        return "can't move there: no bug that it touches moves that way"
    if piece.bug in _ONE_STEP_BUGS:
        return f"can't move there: {_why_not_stepped(piece.bug, start, to)}"
    return f"can't move there: {_LONG_WALKS[piece.bug]}"


def _why_not_stepped(bug: Bug, start: Hex, to: Hex) -> str:
    if to not in neighbors(start):
        return f"{_ONE_STEP_BUGS[bug]} moves one step"
    return "it would lose touch with the hive on the way"


def _walking_routes(hive: Hive, bug: Bug, start: Hex) -> list[_Route]:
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


def _first_gate(hive: Hive, routes: Iterable[_Route], to: Hex) -> list[Piece]:
    """The two pieces of the first gate on the route to `to` that has the fewest gates."""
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
