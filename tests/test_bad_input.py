"""Bad input raises the matching error, and leaves the board as it was."""

import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from random import Random

import pytest

from hive_core import Board, HiveError, IllegalMoveError, Move, NotationError, Piece

GAME = r"Base+MLP;InProgress;White[4];wS1;bG1 wS1-;wQ -wS1;bQ bG1-;wA1 \wQ;bA1 bQ-"
BAD_CELLS = [
    *[(cell, TypeError) for cell in (None, 0, "ab", (0,), (0, 0, 0), (0.0, 0), ("0", "0"), {0, 1})],
    *[(cell, HiveError) for cell in ((2**30 + 1, 0), (0, -(2**30) - 1), (2**32, 0), (0, 10**40))],
]


@pytest.mark.parametrize(
    ("member", "argument", "error"),
    [
        *[
            (member, argument, TypeError)
            for member in ("push", "is_legal", "uhp", "parse_uhp", "location", "hand")
            for argument in (None, 3, b"wQ", ("wA2", (-2, 0)))
        ],
        ("parse_uhp", Move("wA2", (-2, 0)), TypeError),
        ("location", "wA4", NotationError),
        ("hand", "red", NotationError),
        ("queen_neighbors", "w", NotationError),
        ("queen_neighbors", 0, TypeError),
        *[("stack_at", cell, error) for cell, error in BAD_CELLS],
        *[(count, depth, HiveError) for count in ("perft", "divide") for depth in (-1, 65, 10**40)],
        *[(count, depth, TypeError) for count in ("perft", "divide") for depth in (1.0, "1", None)],
        ("divide", 0, HiveError),
        ("push", Move.PASS, IllegalMoveError),
        ("push", "wS1 bQ/", IllegalMoveError),
    ],
    ids=repr,
)
def test_a_bad_argument(board_class, member, argument, error):
    board = board_class(GAME)
    with pytest.raises(error, match=r"\w"):
        getattr(board, member)(argument)
    assert board == board_class(GAME)
    assert board.legal_moves() == board_class(GAME).legal_moves()


@pytest.mark.parametrize(
    ("threads", "error"), [(0, HiveError), (-1, HiveError), (1025, HiveError), (1.5, TypeError)]
)
def test_a_bad_thread_count(board_class, threads, error):
    for count in (board_class().perft, board_class().divide):
        with pytest.raises(error):
            count(1, threads=threads)


def test_bad_constructor_arguments(board_class):
    for arguments in ((None,), (b"Base",), ("Base", True)):
        with pytest.raises(TypeError):
            board_class(*arguments)
    with pytest.raises(TypeError):
        board_class(tournament="no")


@pytest.mark.parametrize(
    ("piece", "cell", "error"),
    [("wZ", (0, 0), NotationError), (None, (0, 0), TypeError), *[("wQ", *c) for c in BAD_CELLS]],
    ids=repr,
)
def test_a_bad_move_value(piece, cell, error):
    with pytest.raises(error):
        Move(piece, cell)


@pytest.mark.parametrize("far", [16, 32, 64, 256, 2**16, 2**29])
def test_a_far_cell_is_never_taken_for_a_near_one(board_class, far):
    board = board_class(GAME)
    for q, r in ((far, 0), (0, -far), (far, -far), (-far, 1)):
        assert board.stack_at((q, r)) == ()
        for move in board.legal_moves():
            with pytest.raises(IllegalMoveError, match="it wouldn't touch the hive"):
                board.push(Move(move.piece, (move.to.q + q, move.to.r + r)))


def test_errors_can_cross_between_processes(board_class):
    with pytest.raises(IllegalMoveError) as caught:
        board_class("Base;;;bQ")
    twin = pickle.loads(pickle.dumps(caught.value))
    assert (str(twin), twin.reason) == (str(caught.value), caught.value.reason)


@pytest.mark.parametrize(
    ("good", "damaged"),
    [(b"Base+MLP", b"Base+MXP"), (b"wQ -wS1", b"wQ -bG1"), (b"K\x01", b"K\x63")],
    ids=["game type", "illegal move", "version"],
)
def test_a_damaged_pickle(board_class, good, damaged):
    data = pickle.dumps(board_class(GAME))
    assert good in data
    with pytest.raises(HiveError):
        pickle.loads(data.replace(good, damaged))


def test_a_pickle_damaged_into_another_legal_game():
    data = pickle.dumps(Board(GAME))
    with pytest.raises(HiveError):
        pickle.loads(data.replace(b"bA1 ", b"bB1 "))


@pytest.mark.parametrize("state", [None, (), (1,), "Base", (1, 2, 3, 4), (1, 2, 3, 4, 5)], ids=repr)
def test_a_pickle_state_of_the_wrong_shape(board_class, state):
    board = board_class(GAME)
    with pytest.raises(HiveError):
        board.__setstate__(state)
    assert board == board_class(GAME)


@pytest.mark.parametrize("call", ["perft(30)", "perft(30, threads=2)", "divide(30)"])
def test_ctrl_c_ends_a_long_perft(interrupted, call):
    assert interrupted(GAME, f"board.{call}") == GAME


@pytest.mark.parametrize("call", ["perft(64)", "divide(64)"])
def test_the_deepest_perft_of_a_long_hive_needs_no_large_stack(call):
    pieces = ["wQ", *(piece for piece in Piece if piece[1] in "SBG"), "bQ"]
    board = Board.from_stacks({(q, 0): [piece] for q, piece in enumerate(pieces)}, turn="white")
    program = f"""
import os, threading, time
from hive_core import Board
threading.stack_size(1 << 20)
threading.Thread(target=lambda: {board!r}.{call}).start()
end = time.process_time() + 0.1
while time.process_time() < end:
    time.sleep(0.01)
os._exit(0)
"""
    assert subprocess.run([sys.executable, "-c", program], timeout=60).returncode == 0


def test_threads_that_share_a_board_leave_it_whole():
    board = Board(GAME)

    def meddle(seed):
        random = Random(seed)
        for _ in range(1500):
            # Another thread may get in between, so a move can go stale and the game run empty.
            with suppress(IllegalMoveError, IndexError):
                board.push(random.choice(board.legal_moves()))
                board.perft(2)
            with suppress(IndexError):
                board.pop()
            assert str(board)

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(meddle, range(4)))
    finally:
        sys.setswitchinterval(interval)
    replayed = Board(board.game_string())
    assert (board.key, board.legal_moves()) == (replayed.key, replayed.legal_moves())
