"""Checks of `jit.Board` in `prange`. `test_jit_threads.py` runs them in a process of their own,
since Numba's threads are fixed at its start and never end."""

import sys
import warnings

import numba
import numpy as np
import pytest
from numba.core.runtime import rtsys
from short_games import STACKED

from hive_core import Board, Engine, HiveError, IllegalMoveError, jit

GAME = Board(STACKED)
parallel = numba.njit(parallel=True, cache=True)


@numba.njit((numba.typeof(jit.Board(GAME)), numba.int64), cache=True)
def perft(board, depth):
    if depth == 1:
        return board.legal_move_count()
    count = 0
    for move in board.legal_moves():
        board.push(move)
        count += perft(board, depth - 1)
        board.pop()
    return count


@numba.njit(cache=True)
def fail_at(wrong, index):
    if index == wrong:
        raise ValueError("at", index)


@parallel
def split(board, wrong):
    moves, count = board.legal_moves(), 0
    for index in numba.prange(len(moves)):
        own = board.copy()
        own.push(0 if index == wrong else moves[index])
        fail_at(-wrong - 2, index)
        count += perft(own, 2) * (own.ply - board.ply)
    return count + perft(board, 1)


@parallel
def share(boards):
    """Every iteration uses the first board. Its properties must be read after the push."""
    board = boards[0]
    moves = board.legal_moves()
    keys = np.zeros(len(moves), np.uint64)
    for index in numba.prange(len(moves)):
        board.push(moves[index])
        keys[index] = board.key
        board.pop()
    return keys


@parallel
def by_thread_then_by_turns(boards):
    count = 0
    for _ in numba.prange(40):
        count += perft(boards[numba.get_thread_id()], 2)
    for index in numba.prange(len(boards)):
        count += perft(boards[len(boards) - 1 - index], 2)
    return count


@numba.njit(cache=True)
def count_replies(board):
    return split(board, -1) % 1000


def live_allocations():
    stats = rtsys.get_allocation_stats()
    return stats.mi_alloc - stats.mi_free


def check_a_copy_for_each_iteration():
    board = jit.Board(GAME)
    assert split(board, -1) == GAME.perft(3) + GAME.perft(1)
    before = live_allocations(), sys.getrefcount(board)
    split(board, -1)
    assert (live_allocations(), sys.getrefcount(board)) == before


def check_that_every_threads_exceptions_arrive():
    board = jit.Board(GAME)
    for index in range(GAME.legal_move_count()):
        with pytest.raises(IllegalMoveError, match="legal move"):
            split(board, index)
        with pytest.raises(ValueError, match=rf"'at', {index}\)"):
            split(board, -index - 2)
    assert board.board() == GAME


def check_a_shared_board():
    board = jit.Board(GAME)
    boards = numba.typed.List([board])
    for _ in range(20):
        with pytest.raises(HiveError, match="another thread"):
            share(boards)
        assert board.board() == GAME
    threads = numba.get_num_threads()
    numba.set_num_threads(1)
    assert share(boards).tolist() == share.py_func(boards).tolist()
    numba.set_num_threads(threads)


def check_boards_that_change_hands():
    boards = numba.typed.List([jit.Board(GAME) for _ in range(numba.get_num_threads())])
    for size in (0, 1):
        with numba.parallel_chunksize(size):
            assert by_thread_then_by_turns(boards) == (40 + len(boards)) * GAME.perft(2)


def check_a_loop_in_an_evaluation():
    def plain(board):
        return (board.perft(3) + board.perft(1)) % 1000

    found, expected = (Engine(evaluate=f).search(Board(), depth=2) for f in (count_replies, plain))
    assert found == expected


if __name__ == "__main__":
    warnings.simplefilter("error", numba.NumbaPerformanceWarning)  # The loops must be parallel.
    check_a_copy_for_each_iteration()
    check_that_every_threads_exceptions_arrive()
    check_a_shared_board()
    check_boards_that_change_hands()
    check_a_loop_in_an_evaluation()
    print("cached" if split.stats.cache_hits else "compiled")
