"""Which hard cases a position holds: the proof that steering reaches them."""

from collections.abc import Iterator
from itertools import combinations

from hive_core import Board, Hex, Move, Piece
from hive_core.verify._steering import arcs_around, distance

HARD_CASES = (
    "stack of 4 or more",
    "stack of 7",
    "gate above the ground",
    "ring closed",
    "enemy piece thrown",
    "stunned piece",
    "forced pass",
    "28 in a line",
    "over 32 cells from the origin",
    "surrounded",
    "both_surrounded",
    "repetition",
)


def hard_cases(board: Board) -> Iterator[str]:
    """The members of `HARD_CASES` that this position shows."""
    if board.ply == 0:
        return
    stacks, last = board.stacks(), board.peek()
    tallest = max(map(len, stacks.values()))
    if tallest >= 4:
        yield "stack of 4 or more"
    if tallest == 7:
        yield "stack of 7"
    if tallest > 1 and _has_high_gate(stacks):
        yield "gate above the ground"
    if last.to and len(stacks[last.to]) == 1 and arcs_around(stacks, last.to) > 1:
        yield "ring closed"
    if last.piece and last.piece.color is board.turn:
        yield "enemy piece thrown"
    if board.stunned:
        yield "stunned piece"
    if board.is_legal(Move.PASS):
        yield "forced pass"
    if len(stacks) == 28 and _is_straight(stacks):
        yield "28 in a line"
    if distance(next(iter(stacks)), Hex(0, 0)) > 32:
        yield "over 32 cells from the origin"
    if board.outcome:
        yield board.outcome.reason


def _has_high_gate(stacks: dict[Hex, tuple[Piece, ...]]) -> bool:
    """Whether two stacks bar a step up, across or down between two lower cells."""
    towers = [cell for cell, stack in stacks.items() if len(stack) > 1]
    for left, right in combinations(towers, 2):
        between = set(left.neighbors()) & set(right.neighbors())
        if len(between) == 2 and distance(left, right) == 2:
            level = max(len(stacks.get(cell, ())) for cell in between)
            if 0 < level < min(len(stacks[left]), len(stacks[right])):
                return True
    return False


def _is_straight(stacks: dict[Hex, tuple[Piece, ...]]) -> bool:
    axes = zip(*((q, r, q + r) for q, r in stacks), strict=True)
    return any(len(set(axis)) == 1 for axis in axes)
