"""Very large jobs work, and those too large are refused. benches/scale.py measures their cost."""

import pickle
import subprocess
import sys
from random import Random

import numpy as np
import pytest
from short_games import REPEATED, SHUFFLE, STACKED

import hive_core
from hive_core import MCTS, Board, HiveError, VectorEnv, cli, encoding, records
from hive_core.uhp import Client

PLIES = 100_000


@pytest.fixture(scope="module")
def long_game():
    """A random game that avoids every ending. It is shared, so copy it to change it."""
    board, chance = Board(), Random(0)
    while board.ply < PLIES:
        board.push(chance.choice(board.legal_moves()))
        if board.outcome:
            board.pop()
    return board


def test_a_long_game_is_taken_back_to_the_start(long_game):
    board = long_game.copy()
    assert [board.pop() for _ in range(PLIES)][::-1] == long_game.history
    assert (board, board.key, board.legal_moves()) == (Board(), Board().key, Board().legal_moves())


def test_a_long_game_survives_each_format(long_game):
    (game,) = records.loads(records.dumps(records.Game.from_board(long_game)))
    assert game.board() == Board(long_game.game_string()) == long_game
    assert pickle.loads(pickle.dumps(long_game)) == long_game


def test_a_long_game_is_searched_and_played_on(long_game):
    assert long_game.is_legal(hive_core.search(long_game, depth=3).move)
    assert long_game.is_legal(MCTS(simulations=20).search(long_game).move)
    assert 0 < hive_core.playouts(long_game, 10, max_plies=20).plies <= 200
    env = VectorEnv(2, long_game)
    env.step(env.sample_actions())
    assert env.board(1).history[:-1] == long_game.history


def test_a_long_game_passes_through_the_engine_and_the_commands(long_game, tmp_path, capsys):
    text = long_game.game_string()
    with Client([sys.executable, "-m", "hive_core", "uhp"], timeout=60) as engine:
        assert engine.newgame(long_game) == text
        assert long_game.is_legal(engine.bestmove(depth=1))
    (tmp_path / "game").write_text(text)
    assert cli.main(["convert", str(tmp_path / "game"), "--to", "uhp"]) == 0
    assert capsys.readouterr().out == f"{text}\n"
    assert cli.main(["show", str(tmp_path / "game")]) == 0
    shown = capsys.readouterr().out
    assert all(stack[-1] in shown for stack in long_game.stacks().values())


def test_each_of_100_000_environments_plays_its_own_action():
    env = VectorEnv(100_000, STACKED, seed=0, threads=2)
    actions = env.sample_actions()
    observations = env.step(actions)[0]
    for number in range(0, 100_000, 3333):
        board = Board(STACKED)
        board.push(encoding.decode_move(board, int(actions[number])))
        assert env.board(number) == board
        assert np.array_equal(observations[number], encoding.observe(board))


def test_too_many_boards_for_a_tree_search_are_refused():
    with pytest.raises(HiveError, match=r"262,?144"):
        MCTS().search([Board()] * 262_145)


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's cap on memory")
@pytest.mark.parametrize(
    "call",
    [
        "VectorEnv(2**22)",
        "VectorEnv(20_000).action_masks()",
        "Engine(table_mb=1000)",
        "MCTS(simulations=10**7).search(board)",
        "MCTS(simulations=1).search([Board(shuffle(10_000))] * 1000)",
        "list(map(Board.copy, [Board(shuffle(10_000))] * 1000))",
        "Board(text)",
    ],
)
def test_memory_that_the_system_refuses_is_an_exception(call):
    program = f"""
import resource, hive_core, numpy
from hive_core import Board, Engine, MCTS, VectorEnv
board = Board({STACKED!r})
shuffle = lambda times: {REPEATED!r} + times * {SHUFFLE!r} + ";wA1 -wQ"
text = shuffle(1_000_000)
cap = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize() + (20 << 20)
resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
try:
    {call}
except MemoryError:
    print(board.perft(2))
"""
    done = subprocess.run(
        [sys.executable, "-c", program], capture_output=True, text=True, timeout=60
    )
    assert (done.stdout, done.stderr) == (f"{Board(STACKED).perft(2)}\n", "")
