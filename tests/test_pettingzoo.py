import importlib
import sys

import numpy as np
import pytest
from short_games import REPEATED, STACKED, TALLEST, WIN_IN_ONE, WINNING_MOVE, WON
from steered_games import positions

pytest.importorskip("pettingzoo")

from pettingzoo.test import api_test, render_test, seed_test

from hive_core import Board, HiveError, IllegalMoveError, encoding
from hive_core.pettingzoo import env


def started(*arguments, **options):
    game = env(*arguments, **options)
    game.reset()
    return game


def endings(game):
    """Each agent's reward, termination and truncation, as it leaves."""
    told = {}
    for agent in game.agent_iter():
        observation, *told[agent], _ = game.last()
        assert not observation["action_mask"].any()
        game.step(None)
    return told


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("start", ["Base+MLP", "Base", TALLEST, WIN_IN_ONE])
def test_pettingzoos_own_tests_pass(start):
    api_test(env(start), num_cycles=300)
    seed_test(lambda: env(start), num_cycles=100)
    render_test(lambda render_mode: env(start, render_mode=render_mode))


def test_each_agent_sees_its_own_pieces_first_and_only_the_mover_has_actions():
    board, game = Board(STACKED), started(STACKED)
    assert game.agent_selection == "player_1"
    black, white = game.observe("player_1"), game.observe("player_0")
    assert np.array_equal(black["observation"], encoding.observe(board))
    assert np.array_equal(black["action_mask"], encoding.action_mask(board))
    assert not white["action_mask"].any()
    assert white["observation"][:14, encoding.Column.WHITE].all()
    stacks = {(cell.q + 1, cell.r): stack for cell, stack in board.stacks().items()}
    assert encoding.stacks(white["observation"]) == stacks


def test_the_longest_and_tallest_hives_lie_in_the_observation_space():
    for board in Board(TALLEST), max(positions(), key=encoding.min_plane_size):
        game = started(board)
        for agent in game.agents:
            assert game.observation_space(agent).contains(game.observe(agent))


def test_a_win_rewards_both_agents_even_on_the_last_ply():
    game = started(WIN_IN_ONE, max_plies=1)
    game.step(encoding.encode_move(Board(WIN_IN_ONE), WINNING_MOVE))
    assert endings(game) == {"player_0": [1, True, False], "player_1": [-1, True, False]}
    assert game.unwrapped.board() == Board(WON)


def test_a_draw_terminates_and_the_limit_truncates():
    board = Board(REPEATED)
    last = board.pop()
    game = started(board)
    game.step(encoding.encode_move(board, last))
    assert list(endings(game).values()) == [[0, True, False]] * 2
    game = started(max_plies=1)
    game.step(6)
    assert list(endings(game).values()) == [[0, False, True]] * 2


def test_it_renders_as_text(capsys):
    assert started(STACKED, render_mode="ansi").render() == str(Board(STACKED))
    started(render_mode="human").step(6)
    assert capsys.readouterr().out == f"{Board('Base+MLP;;;wQ')}\n"


@pytest.mark.parametrize(
    ("action", "error"), [(0, IllegalMoveError), (None, TypeError), (6.0, TypeError)]
)
def test_a_bad_action_changes_nothing(action, error):
    game = started()
    with pytest.raises(error):
        game.step(action)
    assert (game.agent_selection, game.unwrapped.board()) == ("player_0", Board())


@pytest.mark.parametrize(
    ("options", "words"),
    [({"game": WON}, "over"), ({"max_plies": 0}, "max_plies"), ({"render_mode": "rgb"}, "'rgb'")],
)
def test_bad_settings_are_named(options, words):
    with pytest.raises(HiveError, match=words):
        env(**options)


def test_a_missing_extra_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "pettingzoo", None)
    monkeypatch.delitem(sys.modules, "hive_core.pettingzoo")
    with pytest.raises(ImportError, match="`pettingzoo` extra: run `pip install pettingzoo`"):
        importlib.import_module("hive_core.pettingzoo")
