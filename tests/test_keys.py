"""`key` and `canonical_key()` are equal exactly where the positions are."""

from itertools import islice
from random import Random

import pytest

from hive_core import Board, Move
from hive_core._sampling.steering import pilots


def turned(cell, sixths, mirrored):
    q, r = reversed(cell) if mirrored else cell
    for _ in range(sixths):
        q, r = -r, q + r
    return q, r


SYMMETRIES = [(sixths, mirrored) for sixths in range(6) for mirrored in (False, True)]


def description(board, symmetry=(0, False)):
    """The position as the repetition rule sees it."""
    cells = sorted(
        (turned(cell, *symmetry), [(piece[:2], piece is board.stunned) for piece in stack])
        for cell, stack in board.stacks().items()
    )
    q0, r0 = cells[0][0]
    return board.turn, tuple((q - q0, r - r0, tuple(stack)) for (q, r), stack in cells)


@pytest.fixture(scope="module")
def games():
    boards = []
    for pilot in islice(pilots(Random(1), ("Base+MLP",)), 22):
        board = Board(repetition=False)
        while board.ply < min(pilot.style.plies, 100) and (moves := board.legal_moves()):
            board.push(pilot.choose(board, moves))
        boards.append(board)
    return boards


def assert_one_to_one(pairs):
    assert len({key for key, _ in pairs}) == len({shape for _, shape in pairs}) == len(set(pairs))
    assert all(0 <= key < 2**64 for key, _ in pairs)


def test_keys_match_positions_one_to_one(games):
    plain, canonical = [], []
    for game in games:
        board = game.copy()
        while board.ply:
            plain.append((board.key, description(board)))
            shape = min(description(board, symmetry) for symmetry in SYMMETRIES)
            canonical.append((board.canonical_key(), shape))
            board.pop()
    assert len(set(plain)) < len(plain), "no position came twice"
    assert_one_to_one(plain)
    assert_one_to_one(canonical)


def test_pop_restores_the_key(games):
    for game in games:
        board, keys = Board(repetition=False), []
        for move in game.history:
            keys.append(board.key)
            board.push(move)
        while keys:
            board.pop()
            assert board.key == keys.pop()


def test_the_twelve_symmetries_share_the_canonical_key_only(games):
    for game in games:
        images = [Board(repetition=False) for _ in SYMMETRIES]
        for move in game.history:
            for image, symmetry in zip(images, SYMMETRIES, strict=True):
                image.push(Move(move.piece, turned(move.to, *symmetry)) if move.to else move)
            assert len({image.canonical_key() for image in images}) == 1
        assert_one_to_one([(image.key, description(image)) for image in images])


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("wQ;bQ wQ-", r"wQ;bQ wQ-;wQ \bQ;bQ wQ-"),
        (
            r"wQ;bQ wQ-;wA1 \wQ;bA1 bQ-;wG1 /wQ",
            r"wQ;bQ wQ-;wG1 /wQ;bA1 bQ-;wA1 \wQ",
        ),
        (
            r"wQ;bQ wQ-;wA1 \wQ;bA1 bQ-;wA2 /wQ",
            r"wQ;bQ wQ-;wA1 /wQ;bA1 bQ-;wA2 \wQ",
        ),
    ],
    ids=["drift", "transposition", "like pieces swapped"],
)
def test_one_position_has_one_key(first, second):
    assert Board(f"Base;;;{first}").key == Board(f"Base;;;{second}").key


def test_a_stunned_piece_changes_the_key():
    opening = "Base+P;;;wP;bS1 wP-;wQ -wP;bQ bS1-"
    stunned = Board(rf"{opening};wA1 -wQ;bA1 bQ-;wA1 \wQ;bA2 bQ/;wA1 -wQ;bA1 wP/")
    free = Board(rf"{opening};wA1 -wQ;bA1 bQ-;wA1 \wQ;bA1 wP/;wA1 -wQ;bA2 bQ/")
    assert stunned.stacks() == free.stacks()
    assert (stunned.stunned, free.stunned) == ("bA1", None)
    assert stunned.key != free.key
    assert stunned.canonical_key() != free.canonical_key()
