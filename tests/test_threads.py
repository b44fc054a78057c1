"""Threads that share each kind of object. Those that change a board are in test_bad_input.py."""

import gc
import io
import pickle
import subprocess
import sys
import sysconfig
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from threading import Barrier, Event

import numpy as np
import pytest
from short_games import STACKED

import hive_core
from hive_core import MCTS, Board, Engine, HiveError, VectorEnv, encoding, records
from hive_core.uhp import Client

THREADS = 4


@pytest.fixture(autouse=True)
def frequent_switches():
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    yield
    sys.setswitchinterval(interval)


def together(work):
    """What `work(number)` gives on each thread. They all start at once."""
    barrier = Barrier(THREADS)

    def start(number):
        barrier.wait()
        return work(number)

    with ThreadPoolExecutor(THREADS) as pool:
        return list(pool.map(start, range(THREADS)))


free_threaded = pytest.mark.skipif(
    not sysconfig.get_config_var("Py_GIL_DISABLED"), reason="needs free-threaded Python"
)


@free_threaded
def test_importing_leaves_the_gil_off():
    program = "import sys, hive_core; hive_core.MCTS(); assert not sys._is_gil_enabled()"
    subprocess.run([sys.executable, "-W", "error", "-c", program], check=True, timeout=60)


@free_threaded
def test_threads_count_no_references_to_the_values_that_they_share():
    board = Board(STACKED)
    move = board.legal_moves()[0]
    shared = [move, move.piece, move.to, board.turn, min(board.stacks().values(), key=len)]
    counts = [sys.getrefcount(value) for value in shared]
    more = shared * 10
    gc.collect()
    assert [sys.getrefcount(value) for value in more[: len(shared)]] == counts


def test_threads_that_meet_new_moves_at_once_get_the_same_objects():
    # A new process has interned nothing yet.
    program = """
from test_threads import *
def work(_):
    moves = [hive_core.Move("wA1", (q, r)) for q in range(-32, 32) for r in range(-32, 32)]
    return [*moves, *(move.to for move in moves)]
first, *others = together(work)
gc.collect()
assert all(a is b for other in others for a, b in zip(first, other, strict=True))
assert first[-1] == first[4095].to == (31, 31)
"""
    subprocess.run([sys.executable, "-c", program], cwd=Path(__file__).parent, check=True)


def test_threads_with_a_board_each_count_what_one_thread_counts():
    def count(board, depth):
        total = 0
        for move in board.legal_moves():
            board.push(move)
            total += count(board, depth - 1) if depth > 1 else 1
            assert board.pop() == move
        return total

    assert together(lambda _: count(Board(), 3)) == [Board().perft(3)] * THREADS


def test_a_shared_jit_board_serves_each_call_whole_or_refuses_it():
    pytest.importorskip("numba")
    board = hive_core.jit.Board(Board(STACKED), seed=0)

    def work(_):
        pushed = 0
        for _ in range(300):
            # Another thread may hold the board, or make the move stale.
            with suppress(HiveError):
                board.push(board.random_move())
                pushed += 1
            with suppress(HiveError, IndexError):
                board.pop()
                pushed -= 1
        return pushed

    pushed = sum(together(work))
    replayed = Board(board.board().game_string())
    assert (board.ply, board.key) == (Board(STACKED).ply + pushed, replayed.key)


def test_every_job_that_reads_a_board_sees_it_before_or_after_a_move():
    board = Board(STACKED)
    move = board.legal_moves()[0]
    jobs = [
        lambda: board.perft(2, threads=2),
        lambda: hive_core.search(board, depth=1).move,
        lambda: hive_core.playouts(board, 2, seed=0),
        lambda: hive_core.solve(board, 1),
        lambda: MCTS(simulations=4, seed=0).search(board).move,
        lambda: VectorEnv(1, board).reset()[0].tobytes(),
        lambda: encoding.action_mask(board).tobytes(),
        lambda: records.dumps(records.Game.from_board(board)),
        lambda: pickle.dumps(board),
        lambda: str(board),
        lambda: hive_core.svg.board(board, legal=True, pinned=True),
    ]
    before = [job() for job in jobs]
    board.push(move)
    after = [job() for job in jobs]
    done = Event()

    def meddle():
        while not done.is_set():
            board.pop()
            board.push(move)

    with ThreadPoolExecutor(1) as pool:
        meddling = pool.submit(meddle)
        try:
            for job, *expected in zip(jobs, before, after, strict=True):
                assert all(job() in expected for _ in range(10)), jobs.index(job)
        finally:
            done.set()
        meddling.result()


def outcomes_of_searches(search, *chores):
    """What threads that also do the chores got: a legal move, or word that they must wait."""
    board, outcomes = Board(STACKED), set()

    def work(number):
        # The threads go on until they have met, which a busy machine may put off.
        for attempt in range(50_000):
            if attempt >= 20 and len(outcomes) > 1:
                break
            try:
                outcomes.add("legal" if board.is_legal(search(board).move) else "illegal")
                chores[number % len(chores)]()
            except HiveError as error:
                outcomes.add("busy" if "already searching" in str(error) else error)

    together(work)
    return outcomes


def test_an_engine_serves_one_thread_at_a_time_and_tells_the_others():
    engine = Engine(table_mb=1)
    outcomes = outcomes_of_searches(lambda b: engine.search(b, depth=2), engine.clear, engine.stop)
    assert outcomes == {"legal", "busy"}
    engine.clear()
    used, fresh = (each.search(Board(STACKED), depth=3) for each in (engine, Engine(table_mb=1)))
    assert (used.pv, used.nodes) == (fresh.pv, fresh.nodes)


@pytest.mark.parametrize("evaluate", [None, lambda _, masks: (masks, np.zeros(len(masks)))])
def test_a_tree_search_serves_one_thread_at_a_time_and_tells_the_others(evaluate):
    mcts = MCTS(evaluate, simulations=8, seed=0)
    assert outcomes_of_searches(mcts.search, mcts.clear) == {"legal", "busy"}
    mcts.clear()
    assert mcts.search(Board()).visits.sum() == 8


def test_every_call_on_a_shared_environment_sees_all_its_games_at_one_ply():
    env = VectorEnv(8, STACKED, seed=0, threads=2)
    actions = np.full(8, env.sample_actions()[0])

    def work(number):
        for _ in range(50):
            if number == 0:
                env.step(actions)
                env.reset()
            masks, (offsets, _) = env.action_masks(), env.legal_actions()
            assert (masks == masks[0]).all()
            assert len(set(np.diff(offsets))) == 1
            assert env.board(number).ply - Board(STACKED).ply in (0, 1)

    together(work)


def test_each_thread_gets_the_reply_to_its_own_command():
    game_types = ["Base", "Base+M", "Base+L", "Base+P"]
    with Client([sys.executable, "-m", "hive_core", "uhp"]) as engine:
        replies = together(lambda n: {engine.newgame(game_types[n]) for _ in range(200)})
    assert replies == [{f"{game_type};NotStarted;White[1]"} for game_type in game_types]


def test_each_game_of_a_shared_reader_goes_to_one_thread():
    text = "".join(f'[Round "{number}"]\n\n1. wA1\n\n' for number in range(500))
    games = records.read(io.StringIO(text))
    rounds = together(lambda _: [int(game.tags["Round"]) for game in games])
    assert sorted(number for numbers in rounds for number in numbers) == list(range(500))
