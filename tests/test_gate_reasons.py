"""A refusal names a gate exactly where a gate is what bars the move."""

import re
from collections import Counter
from random import Random

import pytest
from random_set_ups import set_ups

from hive_core import Board, Hex, IllegalMoveError, Move, reference
from hive_core.reference import _hive, _movement


def slides_through_gates(hive, start):
    ends = _hive.flanks(start).items()
    return [end for end, (a, b) in ends if end not in hive and (a in hive or b in hive)]


def moves_without_gates(board):
    """The legal moves, from the reference's generator with the gate rule taken out."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(_hive, "is_gate", lambda *step: False)
        patch.setattr(_hive, "slides", slides_through_gates)
        patch.setattr(_movement, "slides", slides_through_gates)
        return set(reference.Board(board.position_string()).legal_moves())


def reason(board, move):
    with pytest.raises(IllegalMoveError) as caught:
        board.push(move)
    return caught.value.reason


def crowds(count, random):
    """Small hives with two or three stacks, in which gates of stacks are common."""
    for _ in range(count):
        cells = [Hex(0, 0), *random.sample(Hex(0, 0).neighbors(), random.randint(4, 5))]
        for _ in range(8 - len(cells)):
            cells.append(random.choice([n for c in cells for n in c.neighbors() if n not in cells]))
        ground = random.sample(["wQ", "wP", "wM", "wL", "wS1", "wA1", "bP", "bA1"], 8)
        stacks = {cell: [piece] for cell, piece in zip(cells, ground, strict=True)}
        for climber in ("wB1", "wB2", "bB1", "bB2"):
            stacks[random.choice(cells[1:6])].append(climber)
        yield Board.from_stacks(stacks, turn="white")


def test_a_reason_names_a_gate_if_and_only_if_the_move_is_legal_without_gates():
    random, seen = Random(0), Counter()
    for board in [*set_ups(100, seed=11), *crowds(150, random)]:
        if board.outcome:
            continue
        twin, stacks = reference.Board(board.position_string()), board.stacks()
        legal, ungated = set(board.legal_moves()), moves_without_gates(board)
        cells = {*stacks, *(near for cell in stacks for near in cell.neighbors())}
        tried = [Move(stack[-1], cell) for stack in stacks.values() for cell in sorted(cells)]
        for move in (move for move in tried if move not in legal):
            why = reason(board, move)
            assert ("gate" in why) == (move in ungated), (board, move, why)
            if move in ungated or random.random() < 0.02:
                assert reason(twin, move) == why
            if move in ungated:
                left, right = map(board.location, re.search(r"(\w+) and (\w+)", why).groups())
                assert left not in right.neighbors()
                assert len(set(left.neighbors()) & set(right.neighbors())) == 2
                own_throw = "own" if move.piece.color is board.turn else "enemy"
                seen[own_throw if "thrown" in why else move.piece.bug.value] += 1
    assert seen.keys() == {*"QSBAMLP", "own", "enemy"}
