"""A `jit.Board` among threads, however compiled code reached it."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest
from short_games import STACKED

from hive_core import Board, HiveError

numba = pytest.importorskip("numba")
from hive_core import jit  # noqa: E402

GAME = Board(STACKED)
BOARD = numba.typeof(jit.Board(GAME))
HAS_BEGUN, MAY_END = range(2)


@numba.experimental.jitclass([("board", BOARD)])
class Holder:
    def __init__(self, board):
        self.board = board

    def push_first(self):
        self.board.push(self.board.legal_moves()[0])


@numba.njit(nogil=True)
def wait(flags):
    flags[HAS_BEGUN] = 1
    while not flags[MAY_END]:
        np.random.random()  # An opaque call, so that the flag is read again.


@numba.njit(nogil=True)
def count_after_first(board, flags):
    board.push(board.legal_moves()[0])
    wait(flags)
    count = board.legal_move_count()
    board.pop()
    return count


def nogil(function, *signature):
    return numba.njit(*signature, nogil=True)(function)


# How to wrap a board, and a function that takes it out again.
WAYS = {
    "argument": (lambda board: board, lambda: count_after_first),
    "optional": (
        lambda board: board,
        lambda: nogil(
            lambda board, flags: -1 if board is None else count_after_first(board, flags),
            (numba.optional(BOARD), numba.int64[::1]),
        ),
    ),
    "jitclass": (Holder, lambda: nogil(lambda held, flags: count_after_first(held.board, flags))),
    **{
        name: (wrap, lambda: nogil(lambda held, flags: count_after_first(held[0], flags)))
        for name, wrap in {
            "list": lambda board: [board],
            "typed list": lambda board: numba.typed.List([board]),
            "tuple": lambda board: (board, board),
        }.items()
    },
}


@contextmanager
def waiting(function, held):
    """Runs a function on another thread, which stays in `wait` until the block ends."""
    flags = np.zeros(2, np.int64)
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(function, held, flags)
        try:
            while not flags[HAS_BEGUN] and not running.done():
                pass
            yield running
        finally:
            flags[MAY_END] = 1


def no_wait():
    return np.array([0, 1], np.int64)


@pytest.mark.filterwarnings("ignore::numba.NumbaPendingDeprecationWarning")
@pytest.mark.parametrize("way", WAYS)
def test_a_call_holds_a_board_until_it_returns(way):
    (wrap, make), board = WAYS[way], jit.Board(GAME)
    count, held = make(), wrap(board)
    expected, references = count_after_first.py_func(board, no_wait()), sys.getrefcount(board)
    assert count(held, no_wait()) == expected
    assert sys.getrefcount(board) == references
    with waiting(count, held) as running:
        for use in (board.pop, board.copy, lambda: board.key, lambda: count(held, no_wait())):
            with pytest.raises(HiveError, match="another thread"):
                use()
        assert count(wrap(jit.Board(GAME)), no_wait()) == expected
    assert running.result() == count(held, no_wait()) == expected
    assert board.board() == GAME


def test_an_optional_board_may_be_none():
    assert WAYS["optional"][1]()(None, no_wait()) == -1


def test_every_member_refuses_a_second_thread():
    from hive_core.jit._numba import _METHODS, _PROPERTIES

    uses = [*_PROPERTIES, "copy()"]
    uses += [f"{name}({'0, ' * len(member.parameters)})" for name, member in _METHODS.items()]
    lines = [f"    if number == {number}: board.{use}" for number, use in enumerate(uses)]
    exec("\n".join(["def use(board, number):", *lines]), scope := {})
    board, compiled = jit.Board(GAME), numba.njit(scope["use"])
    compiled(board, -1)
    with waiting(count_after_first, board):
        for number in range(len(uses)):
            for use in (compiled, scope["use"]):
                with pytest.raises(HiveError, match="another thread"):
                    use(board, number)


def test_the_claim_outlasts_the_function_that_touched_the_board():
    @nogil
    def push_and_wait(holder, flags):
        holder.push_first()
        wait(flags)

    holder = Holder(jit.Board(GAME))
    with waiting(push_and_wait, holder), pytest.raises(HiveError, match="another thread"):
        holder.push_first()
    # One thread after another may go on from where the last one stopped.
    holder.push_first()
    with ThreadPoolExecutor(1) as pool:
        pool.submit(holder.push_first).result()
        holder.push_first()
    assert holder.board.ply == GAME.ply + 4


def test_an_exception_frees_the_board():
    board, pop = jit.Board(GAME), nogil(lambda board: board.pop())
    with ThreadPoolExecutor(1) as pool:
        assert isinstance(pool.submit(pop, board).exception(), IndexError)
        assert len(board.legal_moves()) == GAME.legal_move_count()


def test_threads_copy_one_board_at_once_but_cannot_change_it_meanwhile():
    count = nogil(lambda board, flags: count_after_first(board.copy(), flags))
    board = jit.Board(GAME)
    expected = count_after_first(board, no_wait())
    with waiting(count, board) as first, waiting(count, board) as second:
        assert count(board, no_wait()) == expected
        assert (board.key, board.copy().board()) == (GAME.key, GAME)
        with pytest.raises(HiveError, match="another thread"):
            board.push_null()
    assert first.result() == second.result() == expected


def test_python_code_within_a_call_can_use_its_board():
    @numba.njit
    def push_and_look(board):
        board.push_null()
        with numba.objmode(ply="int64"):
            board.push_null()
            ply = board.ply
        return ply, board.ply

    assert push_and_look(jit.Board(GAME)) == (GAME.ply + 2, GAME.ply + 2)


def test_a_generator_goes_on_in_another_thread():
    @numba.njit
    def plies(board):
        while True:
            board.push_null()
            yield board.ply

    steps = plies(jit.Board(GAME))
    with ThreadPoolExecutor(1) as pool:
        found = [next(steps), pool.submit(next, steps).result(), next(steps)]
    assert found == [GAME.ply + 1, GAME.ply + 2, GAME.ply + 3]


def test_prange(tmp_path):
    script = Path(__file__).with_name("parallel_loops.py")
    settings = {"NUMBA_NUM_THREADS": "3", "NUMBA_NRT_STATS": "1", "NUMBA_CACHE_DIR": str(tmp_path)}
    settings["OMP_WAIT_POLICY"] = "passive"  # Threads that spin take minutes on a busy machine.
    for layer, expected in [("default", "compiled\n"), ("workqueue", "cached\n")]:
        environment = os.environ | settings | {"NUMBA_THREADING_LAYER": layer}
        done = subprocess.run(
            [sys.executable, script], capture_output=True, text=True, env=environment
        )
        assert (done.returncode, done.stdout) == (0, expected), done.stderr
