"""Set-up boards in the encoding, the environments and the tree search."""

from functools import cache

import numpy as np
import pytest
from random_set_ups import set_ups
from short_games import REPEATED, SHUFFLE, WON
from test_encoding import plain_action, slots

from hive_core import MCTS, Board, HiveError, VectorEnv, encoding, reference, solve
from hive_core.encoding import Column


@cache
def boards():
    return [board for board in set_ups(300, seed=7) if not board.outcome]


def twin(board):
    rules = {"tournament": board.tournament, "repetition": board.repetition}
    return reference.Board(board.game_string(), **rules)


def test_actions_are_those_of_the_references_moves():
    for board in boards():
        moves, actions = twin(board).legal_moves(), encoding.legal_actions(board).tolist()
        assert actions == [plain_action(board, move) for move in moves], board
        assert [encoding.encode_move(board, move) for move in moves] == actions
        assert [encoding.decode_move(board, action) for action in actions] == moves


def test_observations_lead_back_to_the_position_and_on_to_its_children():
    for board in boards():
        table, (actions, children) = encoding.observe(board), encoding.children(board)
        rebuilt = encoding.to_board(table)
        assert rebuilt.key == board.key
        assert np.array_equal(encoding.legal_actions(rebuilt), actions)
        for action, child in list(zip(actions, children, strict=True))[::7]:
            rebuilt.push(encoding.decode_move(rebuilt, action))
            assert encoding.stacks(rebuilt) == encoding.stacks(child)
            rebuilt.pop()


def test_the_lowest_like_piece_in_hand_enters_next():
    line = {(q, 0): [piece] for q, piece in enumerate(["wA2", "wG1", "wG3", "wQ", "bQ", "bB2"])}
    board = Board.from_stacks(line, turn="white", game="Base")
    table = encoding.observe(board)
    placeable = [slots(board)[slot] for slot in np.flatnonzero(table[:, Column.PLACEABLE])]
    assert placeable == ["wS1", "wB1", "wG2", "wA1"]
    hands = encoding.planes(table)[encoding.Plane.HANDS : -1, 0, 0]
    assert hands.tolist() == [0, 2, 2, 1, 2, 0, 0, 0, 0, 2, 1, 3, 3, 0, 0, 0]


def test_each_game_of_an_environment_has_its_own_start():
    starts = boards()[:150]
    env = VectorEnv(150, starts, max_plies=3, seed=0, threads=2)
    observations, info = env.reset()
    games, ended = [start.copy() for start in starts], [False] * 150
    for _ in range(9):
        assert np.array_equal(observations, encoding.observe(games))
        assert info["turn"].tolist() == [game.turn == "black" for game in games]
        assert [env.board(i) for i in range(150)] == games
        running = ~np.array(ended)
        assert np.array_equal(env.action_masks()[running], encoding.action_mask(games)[running])
        actions = env.sample_actions()
        observations, _, terminated, truncated, info = env.step(actions)
        for i, action in enumerate(actions):
            if ended[i]:
                games[i] = starts[i].copy()
            else:
                games[i].push(encoding.decode_move(games[i], action))
        ended = terminated | truncated
        assert terminated.tolist() == [bool(game.outcome) for game in games]
        assert ended.tolist() == [bool(g.outcome) or len(g.history) == 3 for g in games]


def test_starts_are_checked():
    with pytest.raises(HiveError, match="game 1: the game to start from is over"):
        VectorEnv(2, ["Base", WON])
    with pytest.raises(HiveError, match="2 games need as many starts, not 0"):
        VectorEnv(2, [])
    with pytest.raises(TypeError, match="not NoneType"):
        VectorEnv(2, ["Base", None])


def test_the_set_up_counts_once_toward_a_repetition():
    start = Board(REPEATED.removesuffix(2 * SHUFFLE)).position_string()
    env, ends = VectorEnv(1, start), []
    for move in (2 * SHUFFLE).split(";")[1:]:
        ends.append(env.step([encoding.encode_move(env.board(0), move)])[2][0])
    assert ends == [False] * 7 + [True]


def test_a_tree_search_keeps_a_tree_only_for_its_own_set_up():
    mcts, games = MCTS(simulations=30, seed=0), boards()[:60]
    results = mcts.search(games)
    for game, result in zip(games, results, strict=True):
        assert np.array_equal(result.actions, encoding.legal_actions(game))
        assert (result.win_in == 1) == bool(solve(game, 1))
    assert max(result.visits.sum() for result in mcts.search(games)) == 60
    others = [*games[1:], games[0]]
    assert [r.visits.sum() for r in mcts.search(others)] == [
        r.visits.sum() for r in MCTS(simulations=30, seed=0).search(others)
    ]


def test_pettingzoo_plays_from_a_set_up():
    pytest.importorskip("pettingzoo")
    from hive_core import pettingzoo

    for start in boards()[:20]:
        env, board = pettingzoo.env(start, max_plies=3), start.copy()
        env.reset()
        while not board.outcome and len(board.history) < 3:
            seen, *_ = env.last()
            assert env.agent_selection == f"player_{int(board.turn == 'black')}"
            assert np.array_equal(seen["action_mask"], encoding.action_mask(board))
            assert all(env.observe(each) in env.observation_space(each) for each in env.agents)
            env.step(seen["action_mask"].argmax())
            board.push(encoding.decode_move(board, seen["action_mask"].argmax()))
        assert env.unwrapped.board() == board
        assert any(env.last()[2:4])
