"""Which hard cases a position shows. Counting them tells whether the test games reach them all."""

from collections.abc import Iterator
from operator import countOf

from hive_core import Board, Hex, Move, Piece
from hive_core._sampling.shapes import (
    NARROW,
    arcs_around,
    distance,
    gates,
    hole_count,
    neighbors,
    shore,
    span,
)

HARD_CASES = (
    "stack of 4 or more",
    "stack of 7",
    "Beetle at a gate of stacks",
    "Ladybug near a gate of stacks",
    "thrower at a gate of stacks",
    "one-cell hole",
    "larger hole",
    "several holes",
    "several larger holes",
    "free Ant and a pocket",
    "free Ant beside a pocket",
    "free Ant and a gated bay",
    "free Ant in a ring",
    "enemy piece thrown",
    "stunned piece",
    "forced pass",
    "over 256 moves",
    "over 14 cells wide",
    "over 14 cells wide, with a hole",
    "over 14 cells wide, with a stack",
    "narrowed to 14 cells",
    "28 in a line",
    "over 32 cells from the origin",
    "surrounded",
    "both_surrounded",
    "repetition",
)

HISTORY_CASES = ("narrowed to 14 cells", "over 32 cells from the origin", *HARD_CASES[-3:])
"""The cases that only games reach: random set-ups lie at the origin, and are never finished."""

_Stacks = dict[Hex, tuple[Piece, ...]]


def hard_cases(board: Board) -> Iterator[str]:
    """The members of `HARD_CASES` that this position shows."""
    if board.ply == 0:
        return
    stacks = board.stacks()
    side, held = board.turn[0], {*board.pinned(), board.stunned}
    free = {
        cell: stack[-1]
        for cell, stack in stacks.items()
        if stack[-1][0] == side and stack[-1] not in held
    }
    cells = set(stacks)
    coast, holes = shore(cells), hole_count(cells)
    larger_holes = holes - countOf(coast.values(), 6)
    tallest, width, stunned = max(map(len, stacks.values())), span(stacks), board.stunned
    shown = {
        "stack of 4 or more": tallest >= 4,
        "stack of 7": tallest == 7,
        "one-cell hole": holes > larger_holes,
        "larger hole": larger_holes,
        "several holes": holes > 1,
        "several larger holes": larger_holes > 1,
        "enemy piece thrown": stunned and stunned.color is board.turn,
        "stunned piece": stunned,
        "forced pass": board.is_legal(Move.PASS),
        "over 256 moves": board.legal_move_count() > 256,
        "over 14 cells wide": width > NARROW,
        "over 14 cells wide, with a hole": width > NARROW and holes,
        "over 14 cells wide, with a stack": width > NARROW and tallest > 1,
        "narrowed to 14 cells": width == NARROW and board.history and _span_before(board) > NARROW,
        "28 in a line": len(stacks) == 28 and _is_straight(stacks),
        "over 32 cells from the origin": distance(next(iter(stacks)), Hex(0, 0)) > 32,
    }
    yield from (case for case, holds in shown.items() if holds)
    yield from set(_at_high_gates(stacks, free, side))
    yield from _for_ants(cells, coast, [cell for cell, piece in free.items() if piece[1] == "A"])
    if board.outcome:
        yield board.outcome.reason


def _at_high_gates(stacks: _Stacks, free: dict[Hex, Piece], side: str) -> Iterator[str]:
    """The cases in which one of the mover's pieces faces a step that two stacks block."""
    for *ends, left, right in gates({cell for cell, stack in stacks.items() if len(stack) > 1}):
        lintel = min(len(stacks[left]), len(stacks[right]))
        for start, end in (ends, ends[::-1]):
            here, there = stacks.get(start, ()), stacks.get(end, ())
            if not here or len(there) >= lintel:
                continue
            level = max(len(here) - 1, len(there))
            if start in free and free[start][1] in "BM" and 0 < level < lintel:
                yield "Beetle at a gate of stacks"
            if len(here) < lintel:
                if any(p[1] == "L" and distance(cell, start) <= 2 for cell, p in free.items()):
                    yield "Ladybug near a gate of stacks"
                if here == (f"{side}P",):
                    yield "thrower at a gate of stacks"


def _for_ants(cells: set[Hex], coast: dict[Hex, int], ants: list[Hex]) -> Iterator[str]:
    """The cases that complicate an Ant's walk. A pocket is an empty cell with 5 or 6 neighbours."""
    if not ants:
        return
    pockets = {cell for cell, touches in coast.items() if touches >= 5}
    if pockets:
        yield "free Ant and a pocket"
    if any(pockets.intersection(neighbors(ant)) for ant in ants):
        yield "free Ant beside a pocket"
    # Both ends of a step through a gate touch both of its walls. A step has two ends, so looking in
    # three directions from each cell finds every step.
    ends = {cell for cell, touches in coast.items() if 2 <= touches < 5}
    if any(
        around[side] in ends and around[side - 1] in cells and around[side + 1] in cells
        for around in map(neighbors, ends)
        for side in (0, 1, 2)
    ):
        yield "free Ant and a gated bay"
    if any(arcs_around(cells, ant) > 1 for ant in ants):
        yield "free Ant in a ring"


def _span_before(board: Board) -> int:
    before = board.copy()
    before.pop()
    return span(before.stacks())


def _is_straight(stacks: _Stacks) -> bool:
    axes = zip(*((q, r, q + r) for q, r in stacks), strict=True)
    return any(len(set(axis)) == 1 for axis in axes)
