"""The same work on one thread and on two."""

import pytest
from table import Ratio
from workloads import MAX_PLIES, env_steps, mcts_simulations, native_playouts

on_one_and_two = pytest.mark.parametrize("threads", [1, 2])


def gain(work, name, threads):
    return [Ratio(f"{work}, two threads", f"{name}-1", "one thread")] * (threads == 2)


@on_one_and_two
def test_perft(measure, boards, smoke, threads):
    board, depth = (boards[0], 3) if smoke else (boards[4], 5)
    counted = board.perft(depth - 1)

    def work():
        board.perft(depth, threads=threads)
        return counted

    measure(work, "a position", *gain(f"Perft({depth})", "perft", threads), once=True)


@on_one_and_two
def test_playouts(measure, threads):
    measure(native_playouts(threads), "a ply", *gain("`playouts`", "playouts", threads))


@on_one_and_two
def test_env(measure, smoke, threads):
    work = env_steps(5 if smoke else MAX_PLIES, threads=threads)
    measure(work, "a step", *gain("`VectorEnv`, sparse actions", "env", threads))


@on_one_and_two
def test_mcts(measure, smoke, threads):
    work = mcts_simulations(*((16, 4) if smoke else (1024, 200)), sparse=True, threads=threads)
    measure(work, "a simulation", *gain("`MCTS`, 1,024 games", "mcts", threads))
