"""`multiprocessing`, by fork and by spawn, in a process that has used threads."""

import multiprocessing
import os
import sys

import pytest
from short_games import STACKED

import hive_core
from hive_core import MCTS, Board, Engine, IllegalMoveError, RecordError, VectorEnv, records
from hive_core.uhp import Client, EngineError, RefusedError

# Other tests leave threads behind, for which Python 3.12 warns of any fork.
pytestmark = pytest.mark.filterwarnings("ignore:.*multi-threaded.*:DeprecationWarning")
needs_fork = pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
OURS = [sys.executable, "-m", "hive_core", "uhp"]
PATIENCE = 60


@pytest.fixture(scope="module", params=[pytest.param("fork", marks=needs_fork), "spawn"])
def call(request):
    """Calls a function in another process, which starts after threads have run in this one."""
    threaded_work(Board(STACKED))
    with multiprocessing.get_context(request.param).Pool(1) as pool:
        yield lambda function, *arguments: pool.apply_async(function, arguments).get(PATIENCE)


def threaded_work(board):
    env = VectorEnv(600, board, seed=0, threads=2)
    with Client(OURS) as engine:
        engine.newgame(board)
        return (
            board.perft(3, threads=2),
            hive_core.playouts(board, 200, seed=0, threads=2),
            board.is_legal(hive_core.search(board, depth=3, threads=2).move),
            env.step(env.sample_actions())[0].tobytes(),
            [found.move for found in MCTS(simulations=8, seed=0, threads=2).search([board] * 8)],
            engine.validmoves(),
        )


def test_a_child_runs_threads_of_its_own_to_the_same_results(call):
    assert call(threaded_work, Board(STACKED)) == threaded_work(Board(STACKED))


def values(board):
    game = records.Game.from_board(board, tags={"White": "A"}, comments={1: "b"})
    return board, board.legal_moves(), board.stacks(), board.turn, game


def test_values_come_back_from_a_child(call):
    assert call(values, Board(STACKED)) == values(Board(STACKED))


def refused_command():
    with Client(OURS) as engine:
        engine.play("wQ")


@pytest.mark.parametrize(
    ("kind", "job"),
    [
        (IllegalMoveError, (Board, "Base;;;wA1;wA2 -wA1")),
        (RecordError, (records.loads, "\nBase;;;wA1;wA2 -wA1")),
        (RefusedError, (refused_command,)),
    ],
)
def test_an_error_comes_back_from_a_child_with_its_fields(call, kind, job):
    with pytest.raises(kind) as here:
        job[0](*job[1:])
    with pytest.raises(kind) as there:
        call(*job)
    assert (str(there.value), vars(there.value)) == (str(here.value), vars(here.value))


def in_a_fork(work):
    """What `work()` gives in a forked child, which inherits the objects that it uses."""
    context = multiprocessing.get_context("fork")
    results = context.Queue()
    child = context.Process(target=lambda: results.put(work()), daemon=True)
    child.start()
    result = results.get(timeout=PATIENCE)
    child.join()
    return result


@needs_fork
def test_a_fork_goes_on_with_objects_that_have_used_threads():
    board, engine = Board(STACKED), Engine(table_mb=1, threads=2)
    env, mcts = VectorEnv(600, seed=0, threads=2), MCTS(simulations=8, seed=0, threads=2)

    def work():
        return (
            board.is_legal(engine.search(board, depth=3).move),
            env.step(env.sample_actions())[0].tobytes(),
            [found.visits.tolist() for found in mcts.search([board] * 8)],
        )

    work()
    assert in_a_fork(work) == work()


@needs_fork
def test_a_fork_can_neither_use_nor_end_its_parents_engine():
    def work():
        with pytest.raises(EngineError) as refusal, engine:
            engine.newgame()
        return str(refusal.value)

    with Client(OURS) as engine:
        assert "belongs to the process that started it" in in_a_fork(work)
        assert engine.newgame("Base") == "Base;NotStarted;White[1]"
