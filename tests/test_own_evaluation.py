"""`Engine(evaluate=function)`, compiled and plain."""

import gc
import os
import subprocess
import sys
import weakref
from copy import copy

import numpy as np
import pytest
from claims import after
from other_network import FIRST_VERSION
from short_games import REPEATED, STACKED
from steered_games import positions

from hive_core import Board, Engine, HiveError, evaluate, solve

numba = pytest.importorskip("numba")


def crowding(board):
    return 10 * (board.queen_neighbors(board.turn.other) - board.queen_neighbors(board.turn)) + (
        board.key % 7 + board.ply + sum(board.mobility())
    )


@numba.njit
def compiled_crowding(board):
    return 10 * (board.queen_neighbors(1 - board.turn) - board.queen_neighbors(board.turn)) + (
        numba.int64(board.key % numba.uint64(7)) + board.ply + board.mobility().sum()
    )


def test_a_search_of_one_ply_gives_the_functions_scores():
    boards = [board for board in positions()[::60] if not board.outcome]
    for board in boards:
        for line in Engine(evaluate=compiled_crowding).analyse(board, lines=999, depth=1):
            child = after(board, line.move)
            if not child.outcome and not solve(child, 1):
                assert line.score == -crowding(child)


def test_compiled_and_plain_functions_search_alike():
    for board in [Board(STACKED), *(board for board in positions()[::300] if not board.outcome)]:
        plain, compiled = (
            Engine(evaluate=f).search(board, depth=4) for f in (crowding, compiled_crowding)
        )
        assert plain == compiled
        if plain.win_in is None and len(plain.pv) == 4:
            assert plain.score == crowding(after(board, *plain.pv))


def test_a_plain_function_gets_the_whole_game():
    board, seen = Board(STACKED), []
    Engine(evaluate=lambda leaf: seen.append(leaf) or 0).search(board, depth=2)
    assert {leaf.ply - board.ply for leaf in seen} == {1, 2}
    assert all(leaf == Board(leaf.game_string()) for leaf in seen)
    after(seen[0], seen[0].legal_moves()[0])


@pytest.mark.parametrize("function", [crowding, compiled_crowding])
def test_threads_limits_and_copies(function):
    board, engine = Board(STACKED), Engine(evaluate=function, threads=2)
    assert 2000 <= engine.search(board, nodes=2000).nodes < 2600
    assert board.is_legal(engine.search(board, time=0.01).move)
    alone = Engine(evaluate=function).search(board, depth=3)
    assert copy(engine).search_many([board] * 3, depth=3) == [alone] * 3
    assert "evaluate=" in repr(engine)


@pytest.mark.parametrize(
    ("function", "score"),
    [
        (lambda board: 29_999, -10_000),
        (lambda board: -(10**30), 10_000),
        (numba.njit(lambda board: -(2**63)), 10_000),
        (numba.njit(lambda board: board.key | numba.uint64(2**63)), -10_000),
        (numba.njit(lambda board, weight=3: numba.int8(weight)), -3),
    ],
)
def test_a_score_out_of_range_is_no_proof(function, score):
    result = Engine(evaluate=function).search(Board(STACKED), depth=1)
    assert (result.score, result.win_in) == (score, None)


WEIGHTS = np.array([3])


def test_a_new_engine_gets_the_recompiled_function(monkeypatch):
    function, board = numba.njit(lambda board: WEIGHTS[0]), Board(STACKED)
    old = Engine(evaluate=function)
    monkeypatch.setitem(globals(), "WEIGHTS", np.array([8]))
    function.recompile()
    assert Engine(evaluate=function).search(board, depth=1).score == -8
    assert old.search(board, depth=1).score == -3


@numba.njit
def networks_score(board):
    return (board.evaluate() + board.copy().evaluate()) // 2


def test_a_function_can_ask_the_engines_network():
    board = Board(STACKED)
    for network in (FIRST_VERSION, None):
        for line in Engine(evaluate=networks_score, network=network).analyse(board, depth=1):
            assert line.score == -evaluate(after(board, line.move), network=network)
    assert evaluate(board, network=FIRST_VERSION) != evaluate(board)


def test_a_copy_of_the_board_knows_the_whole_game():
    @numba.njit
    def draws(board):
        own, count = board.copy(), 0
        for move in board.legal_moves():
            own.push(move)
            count += own.is_over
            own.pop()
        return -100 * count

    def plain(board):
        return -100 * sum(bool(after(board, move).outcome) for move in board.legal_moves())

    board = Board(REPEATED)
    board.pop(), board.pop()
    found, expected = (Engine(evaluate=f).analyse(board, lines=99, depth=1) for f in (draws, plain))
    assert found == expected
    assert found[0].score == 100


def test_without_the_compiler_each_function_gets_its_kind_of_board(tmp_path):
    (tmp_path / "bot.py").write_text(f"""
import numba

@numba.njit(cache=True)
def early(board):
    return board.queen_neighbors(1 - board.turn) + board.evaluate()

from hive_core import Board, Engine, evaluate, jit

network = {str(FIRST_VERSION)!r}
late = numba.njit(lambda board: early(board))

def plain(board):
    return board.queen_neighbors(board.turn.other) + evaluate(board, network=network)

for function in (early, late, plain):
    print(Engine(evaluate=function, network=network).search(Board({STACKED!r}), depth=2).score)
""")
    environment = os.environ | {"NUMBA_DISABLE_JIT": "1"}
    scores = subprocess.check_output([sys.executable, tmp_path / "bot.py"], env=environment).split()
    assert scores == [scores[-1]] * 3


def deep_failure(board):
    return 1 // (board.ply != 10)


def push_and_pop(board):
    board.push(board.legal_moves()[0])
    board.pop()
    return 0


def popping(board):
    board.pop()
    return 0


def giving_way(board):
    board.push_null()
    return 0


def with_text(board):
    return len(board.game_string())


FAULTS = [
    (deep_failure, ZeroDivisionError, "division"),
    (lambda board: 0.5, TypeError, "must be an int, not float"),
    (lambda board: None, TypeError, "must be an int"),
    (lambda board: True, TypeError, "must be an int, not bool"),
    *[(function, HiveError, "only read") for function in (push_and_pop, popping, giving_way)],
]


@pytest.mark.parametrize(
    ("function", "error", "words"),
    [
        *FAULTS,
        *[(numba.njit(function), error, words) for function, error, words in FAULTS],
        (numba.njit(with_text), TypeError, "(?s)can't be compiled.*game_string"),
    ],
)
def test_a_fault_ends_the_search_with_its_cause(function, error, words):
    board, engine = Board(STACKED), Engine(evaluate=function, threads=2)
    with pytest.raises(error, match=words):
        engine.search(board, depth=90)
    with pytest.raises(error, match=words):
        engine.search_many([board] * 1000, depth=90)
    assert board == Board(STACKED)


def test_the_engine_is_usable_after_a_fault():
    board, calls = Board(STACKED), []

    def fails_once(leaf):
        calls.append(1)
        return 1 // (len(calls) != 300) * crowding(leaf)

    engine = Engine(evaluate=fails_once)
    with pytest.raises(ZeroDivisionError):
        engine.search(board, depth=4)
    result = engine.search(board, depth=4)
    assert result.score == crowding(after(board, *result.pv))


def test_an_evaluation_must_be_a_function():
    with pytest.raises(TypeError, match="evaluate must be a function"):
        Engine(evaluate=3)


def weighted(board, weights, offset):
    return int(weights[board.ply % 2]) + offset


@pytest.mark.parametrize("function", [weighted, numba.njit(weighted)])
def test_changes_to_the_arguments_are_seen(function):
    board, weights = Board(STACKED), np.array([3, 3])
    engine = Engine(evaluate=function, arguments=(weights, 10), threads=2)
    assert engine.search(board, depth=3).score == -13
    weights[:] = 50
    assert engine.search(board, depth=3).score == -60
    assert [found.score for found in copy(engine).search_many([board] * 2, depth=2)] == [60, 60]


def test_the_engine_keeps_its_arguments_alive():
    @numba.njit
    def nested(board, layers, table):
        return int(layers[0][1, 0] + layers[1].sum()) + table[7]

    table = numba.typed.Dict()
    table[7] = 100
    layers = np.arange(6.0).reshape(2, 3).T, np.ones(100_000, np.float32)[::50_000]
    engine = Engine(evaluate=nested, arguments=[layers, table])
    del layers, table
    gc.collect()
    np.zeros(100_000, np.float32).fill(9)
    assert engine.search(Board(STACKED), depth=2).score == 103


@pytest.mark.parametrize(
    ("function", "options", "error", "words"),
    [
        (weighted, {"arguments": (1,)}, TypeError, "offset"),
        (numba.njit(weighted), {}, TypeError, "weights"),
        (numba.njit(lambda: 0), {}, TypeError, "too many"),
        (numba.njit(weighted), {"arguments": (1, 2)}, TypeError, "can't take a jit.Board and int"),
        (numba.njit(weighted), {"arguments": ([1], 2)}, TypeError, r"arguments\[0\] is a list"),
        (weighted, {"arguments": np.ones(2)}, TypeError, "arguments must be a tuple"),
        *[(crowding, {"scale": s}, HiveError, "positive") for s in (0, -1, np.nan, np.inf)],
        (None, {"scale": 200}, HiveError, "evaluate"),
        (None, {"arguments": (1,)}, HiveError, "evaluate"),
    ],
)
def test_bad_arguments_and_scales_are_refused_at_once(function, options, error, words):
    with pytest.raises(error, match=words):
        Engine(evaluate=function, **options)


@pytest.mark.parametrize("factor", [1, 4])
def test_with_a_scale_our_own_network_searches_as_the_plain_engine_does(factor):
    function = numba.njit(lambda board, factor: factor * board.evaluate())
    for board in (board for board in positions()[::200] if not board.outcome):
        own = Engine(evaluate=function, arguments=(factor,), scale=200 * factor, table_mb=1)
        assert own.search(board, depth=5) == Engine(table_mb=1).search(board, depth=5)


def test_a_bot_that_holds_its_engine_is_collected():
    class Bot:
        def __init__(self):
            self.engine = Engine(evaluate=self.evaluate)

        def evaluate(self, board):
            return 0

    bot = weakref.ref(Bot())
    gc.collect()
    assert bot() is None


def test_ctrl_c_ends_the_search(interrupted):
    call = "hive_core.Engine(evaluate=lambda board: board.key % 99).search(board, depth=90)"
    assert interrupted(STACKED, call) == Board(STACKED).game_string()
