from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from short_games import PAST_REPETITION, REPEATED, STACKED, WIN_IN_ONE, WINNING_MOVE, WON
from steered_games import games, positions_of

from hive_core import Board, Color, HiveError, IllegalMoveError, VectorEnv, encoding, reference

PASS = encoding.PASS_ACTION


def action_lists(env):
    offsets, actions = env.legal_actions()
    return [part.tolist() for part in np.split(actions, offsets[1:-1])]


def everything(env, steps):
    """All the arrays that some random steps give."""
    observations, info = env.reset()
    yield from (observations, *info.values())
    for _ in range(steps):
        actions = env.sample_actions()
        *arrays, info = env.step(actions)
        yield from (actions, *arrays, *info.values(), env.action_masks(), *env.legal_actions())


def step_beside(env, twins, actions, start, max_plies):
    """Steps the games, plays the same moves on their reference boards, and compares."""
    before = [env.board(index) for index in range(env.num_envs)]
    observations, rewards, terminated, truncated, info = env.step(actions)
    masks, lists, last_ply = env.action_masks(), action_lists(env), Board(start).ply + max_plies
    for index, twin in enumerate(twins):
        mover = twin.turn
        if twin.outcome or twin.ply == last_ply:
            twin = twins[index] = reference.Board(start)
        else:
            twin.push(encoding.decode_move(before[index], actions[index]))
        board, outcome = env.board(index), twin.outcome
        assert (board.history, board.outcome) == (twin.history, outcome)
        assert np.array_equal(observations[index], encoding.observe(board))
        assert rewards[index] == {None: 0, mover: 1, mover.other: -1}[outcome and outcome.winner]
        assert terminated[index] == bool(outcome)
        assert truncated[index] == (not outcome and twin.ply == last_ply)
        assert list(Color)[info["mover"][index]] is mover
        assert list(Color)[info["turn"][index]] is twin.turn
        assert np.flatnonzero(masks[index]).tolist() == sorted(lists[index])
        if terminated[index] or truncated[index]:
            assert lists[index] == [PASS]
        else:
            moves = [encoding.decode_move(board, action) for action in lists[index]]
            assert moves == twin.legal_moves()
    return rewards, terminated, truncated


def test_steered_games_agree_step_by_step_with_the_reference():
    endings = set()
    for game in games():
        env, twins = VectorEnv(1, game.game_type), [reference.Board(game.game_type)]
        for board, move in zip(positions_of(game), game.history, strict=False):
            actions = [encoding.encode_move(board, move)]
            rewards, terminated, _ = step_beside(env, twins, actions, game.game_type, 200)
        if terminated[0]:
            endings.add((game.outcome.reason, rewards[0]))
    assert endings >= {("surrounded", 1), ("surrounded", -1), ("repetition", 0)}


@pytest.mark.parametrize("start", ["Base+MLP", STACKED, WIN_IN_ONE])
def test_random_games_agree_with_the_reference_across_resets(start):
    env = VectorEnv(6, start, max_plies=15, seed=1)
    observations, info = env.reset()
    assert (observations == encoding.observe(Board(start))).all()
    assert (info["turn"] == Board(start).ply % 2).all()
    twins = [reference.Board(start) for _ in range(6)]
    steps = [step_beside(env, twins, env.sample_actions(), start, 15) for _ in range(35)]
    assert np.sum(steps, (0, 2))[1:].sum() >= 12


def test_a_game_that_has_ended_is_reset_by_the_next_step_whatever_its_action():
    env, board = VectorEnv(2, WIN_IN_ONE, max_plies=1), Board(WIN_IN_ONE)
    actions = [encoding.encode_move(board, move) for move in (WINNING_MOVE, "wQ /wA2")]
    _, *report, _ = env.step(actions)
    assert [part.tolist() for part in report] == [[1, 0], [True, False], [False, True]]
    assert env.board(0) == Board(WON)
    observations, *report, _ = env.step([-1, 10**9])
    assert not np.any(report)
    assert (observations == encoding.observe(board)).all()
    assert env.board(0) == env.board(-1) == board


@pytest.mark.parametrize("plies_back", [1, 3, 8])
@pytest.mark.parametrize("repetition", [True, False])
def test_repetition_counts_the_history_of_the_start(plies_back, repetition):
    board = Board(REPEATED, repetition=repetition)
    moves = [board.pop() for _ in range(plies_back)]
    env, ended = VectorEnv(1, board), []
    for move in reversed(moves):
        ended.append(env.step([encoding.encode_move(board, move)])[2][0])
        board.push(move)
    assert ended == [False] * (plies_back - 1) + [repetition]


def test_the_rule_options_and_an_unclaimed_draw_carry_over():
    assert 6 in action_lists(VectorEnv(1))[0]
    assert 6 not in action_lists(VectorEnv(1, tournament=True))[0]
    assert not VectorEnv(1, repetition=False).board(0).repetition
    assert VectorEnv(1, PAST_REPETITION).board(0) == Board(PAST_REPETITION)


@pytest.mark.parametrize("options", [{"threads": 2}, {"threads": 5}, {"copy": False}])
def test_one_seed_gives_one_result(options):
    envs = VectorEnv(700, max_plies=12, seed=3), VectorEnv(700, max_plies=12, seed=3, **options)
    for plain, other in zip(*(everything(env, 20) for env in envs), strict=True):
        assert np.array_equal(plain, other)


def test_reset_seeds_as_gymnasium_does():
    env = VectorEnv(100)

    def sample(**seed):
        env.reset(**seed)
        return env.sample_actions().tolist()

    first, unseeded = sample(seed=1), sample()
    assert first != unseeded
    assert (sample(seed=1), sample()) == (first, unseeded)
    assert sample(seed=2) != first


def test_sampled_actions_are_uniform():
    actions, counts = np.unique(VectorEnv(8000, seed=0).sample_actions(), return_counts=True)
    assert actions.tolist() == encoding.legal_actions(Board()).tolist()
    assert 880 < counts.min() <= counts.max() < 1120


def test_arrays_that_the_user_holds_never_change():
    held = [(array, array.copy()) for array in everything(VectorEnv(8, max_plies=5, seed=0), 10)]
    assert all(np.array_equal(array, copy) for array, copy in held)


def test_reuse_shares_the_buffers_and_survives_what_is_done_to_them():
    env = VectorEnv(4, copy=False, seed=0)
    first, mask = env.reset()[0], env.action_masks()
    first[:], mask[:] = 99, True
    first.flags.writeable = False
    assert np.shares_memory(env.step(env.sample_actions())[0], first)
    assert np.shares_memory(env.action_masks(), mask)
    boards = [env.board(index) for index in range(4)]
    assert np.array_equal(first, encoding.observe(boards))
    assert np.array_equal(mask, encoding.action_mask(boards))


def test_boards_given_and_taken_are_independent():
    board = Board(STACKED)
    env = VectorEnv(1, board)
    board.pop()
    env.board(0).pop()
    assert env.board(0) == Board(STACKED)


@pytest.mark.parametrize(
    ("actions", "error", "words"),
    [
        ([6, 6, 7], IllegalMoveError, "game 2, action 7: .*anchor wS1"),
        ([6, PASS, 6], IllegalMoveError, "game 1, action 5488: .*pass"),
        ([6, 6, -1], IllegalMoveError, "game 2, action -1: .*from 0 to 5488"),
        ([6, 6, 6 + 2**16], IllegalMoveError, "game 2, action 65542"),
        (np.array([6, 6, 2**64 - 1], np.uint64), IllegalMoveError, "game 2, .*from 0 to 5488"),
        ([6, 6], HiveError, r"shape \(3,\), not \(2,\)"),
        ([[6], [6], [6]], HiveError, r"not \(3, 1\)"),
        (6, HiveError, r"not \(\)"),
        ([6.0, 6.0, 6.0], TypeError, "not float64"),
        ([True, True, True], TypeError, "not bool"),
        ([6, 6, None], TypeError, "not object"),
    ],
)
def test_bad_actions_step_no_game(actions, error, words):
    env = VectorEnv(3, copy=False)
    observations, _ = env.reset()
    with pytest.raises(error, match=words):
        env.step(actions)
    assert [env.board(index) for index in range(3)] == [Board()] * 3
    assert (observations == encoding.observe(Board())).all()
    env.step(np.full(6, 6, np.uint8)[::2])
    assert env.board(2) == Board("Base+MLP;;;wQ")


def test_the_first_illegal_action_is_named_whatever_the_threads():
    env, actions = VectorEnv(2000, threads=3), np.full(2000, 6)
    actions[[900, 1999]] = 0
    with pytest.raises(IllegalMoveError, match="game 900, action 0"):
        env.step(actions)
    assert not any(env.board(index).ply for index in range(2000))


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda: VectorEnv(0), HiveError, "n must be from 1"),
        (lambda: VectorEnv(10**12), HiveError, "n must be from 1"),
        (lambda: VectorEnv(2.0), TypeError, "float"),
        (lambda: VectorEnv(2, WON), HiveError, "over"),
        (lambda: VectorEnv(2, "Chess"), HiveError, "Chess"),
        (lambda: VectorEnv(2, max_plies=0), HiveError, "max_plies"),
        (lambda: VectorEnv(2, threads=0), HiveError, "threads"),
        (lambda: VectorEnv(2, seed=-1), HiveError, "seed"),
        (lambda: VectorEnv(2).reset(seed="1"), TypeError, "seed"),
        (lambda: VectorEnv(2).reset(options={"mask": 1}), HiveError, "'mask'"),
        (lambda: VectorEnv(2).board(2), IndexError, "no game 2"),
    ],
)
def test_bad_settings_are_named(call, error, words):
    with pytest.raises(error, match=words):
        call()


def test_threads_that_share_an_environment_leave_it_whole():
    env = VectorEnv(300, max_plies=1000, seed=0, threads=2)

    def steps_made(_):
        try:
            env.step(env.sample_actions())
        except IllegalMoveError:
            return 0
        return 1

    with ThreadPoolExecutor(4) as pool:
        made = sum(pool.map(steps_made, range(60)))
    plies = [env.board(index).ply for index in range(300)]
    assert max(plies) == np.median(plies) == made > 0
