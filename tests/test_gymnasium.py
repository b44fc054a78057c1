import copy
import os
import pickle
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from short_games import REPEATED, STACKED, WIN_IN_ONE, WINNING_MOVE, WON

from hive_core import MCTS, Board, Color, HiveError, IllegalMoveError, encoding, reference

gym = pytest.importorskip("gymnasium")

from gymnasium.error import ResetNeeded  # noqa: E402
from gymnasium.utils.env_checker import check_env, data_equivalence  # noqa: E402
from gymnasium.vector import AutoresetMode, SyncVectorEnv  # noqa: E402
from gymnasium.wrappers import vector as wrappers  # noqa: E402

from hive_core.gymnasium import HiveVectorEnv, env, sb3_env, vector_env  # noqa: E402

COLORS = list(Color)


def last_move(board):
    return board.legal_moves()[-1]


each_opponent = pytest.mark.parametrize("opponent", ["random", last_move, 1.5])


@each_opponent
@pytest.mark.filterwarnings("error")
def test_gymnasiums_checker_has_no_complaint(opponent):
    check_env(env(opponent=opponent))
    check_env(gym.make("hive_core/Hive-v1", game=STACKED, opponent=opponent).unwrapped)
    assert isinstance(gym.make_vec("hive_core/Hive-v1", 3, opponent=opponent), HiveVectorEnv)


@each_opponent
def test_every_step_agrees_with_the_reference(opponent):
    starts = [WIN_IN_ONE, "Base+M", REPEATED.rsplit(";", 2)[0]] * 6
    envs, endings = vector_env(18, starts, opponent=opponent, max_plies=9), Counter()
    envs.reset(seed=0)
    ended = np.zeros(18, bool)
    for _ in range(40):
        before, actions = [envs.board(i) for i in range(18)], envs.sample_actions()
        observations, rewards, terminated, truncated, info = envs.step(actions)
        for i, start in enumerate(map(Board, starts)):
            board, color = envs.board(i), COLORS[info["color"][i]]
            outcome, played = reference.Board(board.game_string()).outcome, board.ply - start.ply
            if ended[i]:
                assert (played, rewards[i]) == (start.turn is not color, 0)
                assert not terminated[i] | truncated[i]
            else:
                if not before[i].outcome:
                    before[i].push(encoding.decode_move(before[i], actions[i]))
                assert board.history[: before[i].ply] == before[i].history
                assert board.ply == before[i].ply + (not before[i].outcome)
                winner = outcome and outcome.winner
                assert rewards[i] == (0 if not winner else 1 if winner is color else -1)
                assert (terminated[i], truncated[i]) == (bool(outcome), not outcome and played >= 9)
                endings[rewards[i], terminated[i], truncated[i]] += 1
            assert observations[i, 0, encoding.Column.WHITE] == (color is Color.WHITE)
            if board.turn is color:
                assert np.array_equal(observations[i], encoding.observe(board))
            else:
                origin = board.location(f"{color[0]}Q")
                shifted = {(q - origin.q, r - origin.r): s for (q, r), s in board.stacks().items()}
                assert outcome
                assert encoding.stacks(observations[i]) == shifted
            legal = [5488] if outcome or truncated[i] else sorted(encoding.legal_actions(board))
            assert np.flatnonzero(info["action_mask"][i]).tolist() == legal
        ended = terminated | truncated
    assert endings[0, False, True]
    assert endings[1, True, False] + endings[-1, True, False]


@each_opponent
@pytest.mark.parametrize("mode", AutoresetMode)
def test_the_vector_is_gymnasiums_vector_of_single_environments(opponent, mode):
    options = {"opponent": opponent, "max_plies": 7}
    ours = vector_env(5, WIN_IN_ONE, autoreset_mode=mode, **options)
    theirs = SyncVectorEnv([lambda: env(WIN_IN_ONE, **options)] * 5, autoreset_mode=mode)

    def assert_same(first, second):
        if isinstance(first, dict):
            assert first.keys() == second.keys()
            for key, present in ((key, second[f"_{key}"]) for key in first if key[0] != "_"):
                assert first[f"_{key}"][present].all()
                if key == "final_info":
                    assert_same(first[key], second[key])
                else:
                    assert np.array_equal(*(list(each[key][present]) for each in (first, second)))
        else:
            assert np.array_equal(first, second)

    list(map(assert_same, ours.reset(seed=3), theirs.reset(seed=3)))
    for step in range(30):
        actions = ours.sample_actions()
        actions[step % 5] *= step % 4 > 0  # Some are illegal.
        results = ours.step(actions)
        list(map(assert_same, results, theirs.step(actions)))
        if mode is AutoresetMode.DISABLED and (ended := results[2] | results[3]).any():
            with pytest.raises(ResetNeeded, match=f"game {ended.argmax()} has ended"):
                ours.step(actions)
            resets = (each.reset(options={"reset_mask": ended}) for each in (ours, theirs))
            list(map(assert_same, *resets))


@each_opponent
def test_one_seed_gives_one_result_at_any_number_of_threads(opponent):
    def play(seed, threads):
        envs = vector_env(130, opponent=opponent, max_plies=5, threads=threads)
        return [envs.reset(seed=seed), *(envs.step(envs.sample_actions()) for _ in range(6))]

    first = play(1, 1)
    assert data_equivalence(first, play(np.int8(1), 3), exact=True)
    assert data_equivalence(first, play(list(range(1, 131)), 2), exact=True)
    assert not data_equivalence(first, play(2, 1), exact=True)


def test_colours_and_the_random_opponents_moves_are_uniform():
    envs = vector_env(6000, STACKED)
    _, info = envs.reset(seed=0)
    assert info["color"].mean() == pytest.approx(0.5, abs=0.03)
    replies = Counter(envs.board(i).peek() for i in np.flatnonzero(info["color"] == 0))
    assert replies.keys() == set(Board(STACKED).legal_moves())
    expected = replies.total() / len(replies)
    chi_squared = sum((count - expected) ** 2 / expected for count in replies.values())
    assert chi_squared < 2 * len(replies)
    assert not vector_env(50, color=Color.WHITE).reset()[1]["color"].any()


def test_a_level_beats_random_moves_and_varies_its_own():
    envs, rewards, ended = vector_env(8, opponent=3, color="black", threads=2), 0, False
    envs.reset(seed=0)
    while not np.all(ended):
        _, reward, terminated, truncated, _ = envs.step(envs.sample_actions())
        rewards, ended = rewards + reward * ~np.array(ended), ended | terminated | truncated
    assert rewards.tolist() == [-1] * 8
    envs = vector_env(8, STACKED, opponent=1, color="white")
    envs.reset(seed=0)
    assert len({envs.board(i).peek() for i in range(8)}) > 1


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX timers")
def test_ctrl_c_ends_the_engines_replies_and_changes_no_game():
    program = f"""
import signal, hive_core.gymnasium
envs = hive_core.gymnasium.vector_env(10_000, {STACKED!r}, opponent=5, color="black", threads=2)
envs.reset()
signal.signal(signal.SIGVTALRM, signal.default_int_handler)
signal.setitimer(signal.ITIMER_VIRTUAL, 0.05)
try:
    envs.step(envs.sample_actions())
except KeyboardInterrupt:
    print(envs.board(0).game_string())
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, timeout=60)
    assert Board(done.stdout.decode().strip()) == Board(STACKED)


def test_a_game_that_the_opponents_first_move_ends_is_reported_by_the_next_step():
    game = env(WIN_IN_ONE, opponent=lambda board: WINNING_MOVE, color="black", on_illegal="raise")
    assert np.flatnonzero(game.reset()[1]["action_mask"]).tolist() == [encoding.PASS_ACTION]
    assert game.step(encoding.PASS_ACTION)[1:4] == (-1, True, False)
    with pytest.raises(ResetNeeded):
        game.step(encoding.PASS_ACTION)


def test_an_illegal_action_loses_and_is_logged_once(caplog):
    game = env(color="white")
    for _ in range(2):
        game.reset()
        _, *results, info = game.step(7)
        assert (results, info["illegal_action"], game.board()) == ([-1, True, False], True, Board())
    (message,) = caplog.messages
    assert "illegal action 7: its anchor wS1 isn't on the board" in message


@pytest.mark.parametrize(
    ("options", "action", "reply", "error", "words"),
    [
        ({"on_illegal": "raise"}, 7, None, IllegalMoveError, "game 1, action 7: .*anchor"),
        ({}, 5489, None, IllegalMoveError, "game 1, action 5489: .*from 0 to 5488"),
        ({}, 209, lambda board: 1 / 0, ZeroDivisionError, "division"),
        ({}, 209, lambda board: "wQ wS1-", IllegalMoveError, "game 1, the opponent's move: "),
        ({}, 209, lambda board: None, TypeError, "NoneType"),
    ],
)
def test_a_step_that_fails_changes_no_game(options, action, reply, error, words):
    def opponent(board):
        move = reply(board) if board.location("wS1") else last_move(board)
        board.pop()  # The board is the function's own.
        return move

    envs = vector_env(2, opponent=opponent, color="white", **options)
    envs.reset()
    with pytest.raises(error, match=words):
        envs.step([6, action])
    assert envs.board(0) == envs.board(1) == Board()
    envs.step([6, 6])
    assert envs.board(0).ply == envs.board(1).ply == 2


def test_it_works_under_gymnasiums_vector_wrappers():
    # Before this version, DictInfoToList fails on what RecordEpisodeStatistics adds to the infos.
    pytest.importorskip("gymnasium", minversion="1.2.2")
    games = envs = vector_env(8, WIN_IN_ONE, max_plies=20)
    envs = wrappers.DtypeObservation(wrappers.RecordEpisodeStatistics(envs), np.float32)
    envs = wrappers.NormalizeObservation(wrappers.FlattenObservation(envs))
    envs = wrappers.DictInfoToList(wrappers.NormalizeReward(envs))
    envs.reset(seed=0)
    episodes = []
    for _ in range(60):
        observations, *_, infos = envs.step(games.sample_actions())
        assert observations.shape == (8, 280)
        assert np.array_equal([info["action_mask"] for info in infos], games.action_masks())
        episodes += [info["episode"] for info in infos if "episode" in info]
    assert {episode["r"] for episode in episodes} == {-1, 0, 1}
    assert max(episode["l"] for episode in episodes) == 10


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda: env(opponent="strong"), HiveError, "'random', a level, a function or an MCTS"),
        (lambda: env(opponent=6), HiveError, "level must be 5 or less"),
        (lambda: env(opponent=None), TypeError, "level must be a number"),
        (lambda: env(color="red"), HiveError, "color must be one of"),
        (lambda: env(on_illegal=True), HiveError, "on_illegal must be one of"),
        (lambda: env(render_mode="video"), HiveError, "render_mode"),
        (lambda: env(WON), HiveError, "over"),
        (lambda: env().step(6), ResetNeeded, "before the first step"),
        (lambda: env().reset(seed=-1), HiveError, "seed"),
        (lambda: env().reset(options={"game": "Base"}), HiveError, "no option 'game'"),
        (lambda: vector_env(0), HiveError, "must be from 1"),
        (lambda: vector_env(3, ["Base"] * 2), HiveError, "3 games need as many starts, not 2"),
        (lambda: vector_env(3).reset(seed=[1, 2]), HiveError, "as many seeds, not 2"),
        (lambda: vector_env(2).reset(seed="12"), TypeError, "seed"),
        (lambda: vector_env(2).reset(options={"reset_mask": [0, 1]}), HiveError, "one bool"),
        (lambda: vector_env(2).reset(options={"reset_mask": [True, False]}), ResetNeeded, "all"),
    ],
)
def test_bad_input_names_its_cause(call, error, words):
    with pytest.raises(error, match=words):
        call()


def test_without_gymnasium_the_message_says_what_to_install():
    program = "import sys; sys.modules['gymnasium'] = None; import hive_core.gymnasium"
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert "run `pip install gymnasium`" in done.stderr


def by_name(**options):
    from stable_baselines3.common.env_util import make_vec_env

    return make_vec_env("hive_core/Hive-v1", 2, env_kwargs=options)


@pytest.mark.parametrize("make", [env, lambda **options: sb3_env(4, **options), by_name])
def test_maskable_ppo_trains_with_no_glue(make):
    sb3_contrib = pytest.importorskip("sb3_contrib")
    options = {"n_steps": 16, "batch_size": 16, "n_epochs": 1, "policy_kwargs": {"net_arch": [8]}}
    games = make(max_plies=10, on_illegal="raise")
    model = sb3_contrib.MaskablePPO("MlpPolicy", games, seed=0, **options)
    before = model.policy.parameters_to_vector()
    model.learn(32)
    assert not np.array_equal(model.policy.parameters_to_vector(), before)
    assert {episode["l"] for episode in model.ep_info_buffer} == {5}


def test_stable_baselines_takes_the_name_and_gets_images():
    sb3_contrib = pytest.importorskip("sb3_contrib")
    model = sb3_contrib.MaskablePPO("MlpPolicy", "hive_core/Hive-v1", n_steps=8, batch_size=8)
    for games in model.learn(8).env, sb3_env(1, STACKED, render_mode="rgb_array"):
        assert games.render().shape == (384, 384, 3)


def test_an_image_shows_each_position_differently():
    game, images = env(render_mode="rgb_array", color="white"), set()
    _, info = game.reset(seed=0)
    game.action_space.seed(0)
    for _ in range(12):
        images.add(game.render().tobytes())
        *_, info = game.step(game.action_space.sample(info["action_mask"]))
    assert len(images) == 12


def test_the_form_for_stable_baselines_is_its_own_vector_of_single_environments():
    vec_env = pytest.importorskip("stable_baselines3.common.vec_env")
    ours = sb3_env(4, WIN_IN_ONE, max_plies=7)
    theirs = vec_env.DummyVecEnv([lambda: env(WIN_IN_ONE, max_plies=7)] * 4)
    ours = ours.venv
    assert ours.seed(5) == theirs.seed(5)
    assert np.array_equal(ours.reset(), theirs.reset())
    random = np.random.default_rng(0)
    for _ in range(30):
        masks = ours.env_method("action_masks")
        assert np.array_equal(masks, theirs.env_method("action_masks"))
        actions = np.array([random.choice(np.flatnonzero(mask)) for mask in masks])
        assert data_equivalence(ours.step(actions), theirs.step(actions), exact=True)
        assert ours.env_method("board", indices=[1, 3]) == theirs.env_method("board")[1::2]


@pytest.mark.deep
def test_the_example_learns_to_beat_the_random_opponent():
    pytest.importorskip("sb3_contrib")
    example = Path(__file__).parents[1] / "examples" / "maskable_ppo.py"
    report = subprocess.check_output([sys.executable, example, "--games=50"], text=True)
    before, after = map(int, re.findall(r"\+(\d+)", report))
    assert before < 15
    assert after > 40


def first_moves(games, steps=4):
    """The boards after the agent has played its first legal action a few times."""
    for _ in range(steps):
        games.step(games.action_masks().argmax(axis=-1))
    return [games.board(i) for i in range(3)] if hasattr(games, "num_envs") else games.board()


@pytest.mark.parametrize("make", [lambda: env(repetition=False), lambda: vector_env(3)])
def test_seeding_is_as_in_gymnasiums_own_environments(make):
    games = make()
    games.reset()
    unseeded = first_moves(games)
    games.reset(seed=games.np_random_seed)
    assert first_moves(games) == unseeded

    played = []
    for seed, each in (1, games), (1, make()), (2, make()):
        each.np_random = generator = np.random.default_rng(seed)
        each.reset()
        assert (each.np_random, each.np_random_seed) == (generator, -1)
        played.append(first_moves(each))
    assert played[0] == played[1] != played[2]


@pytest.mark.parametrize("opponent", ["random", 1, MCTS(simulations=4, temperature=1)])
def test_a_wrapped_environment_can_be_pickled_and_copied(opponent):
    game = gym.make("hive_core/Hive-v1", opponent=opponent, repetition=False)
    game.reset(seed=1)
    first_moves(game.unwrapped)
    twins = [game, copy.deepcopy(game), pickle.loads(pickle.dumps(game))]
    one, *others = (first_moves(each.unwrapped) for each in twins)
    assert others == [one, one]
    assert one.ply > 15


@pytest.mark.parametrize("mode", ["vector_entry_point", "sync"])
def test_max_episode_steps_counts_the_agents_steps(mode):
    games = gym.make_vec("hive_core/Hive-v1", 8, mode, max_episode_steps=3)
    _, info = games.reset(seed=0)
    assert set(info["color"]) == {0, 1}
    for step in range(1, 8):
        *_, truncated, info = games.step(info["action_mask"].argmax(axis=1))
        assert truncated.tolist() == [step in (3, 7)] * 8


def test_a_batched_opponent_is_asked_once_a_step_from_its_own_side():
    calls = []

    def batched(observations, masks):
        calls.append(len(masks))
        return [choose(*row) for row in zip(observations, masks, strict=True)]

    def choose(observation, mask):
        return np.flatnonzero(mask)[observation[:14].sum() % mask.sum()]

    def single(board):
        action = choose(encoding.observe(board), encoding.action_mask(board))
        return encoding.decode_move(board, action)

    ours, theirs = vector_env(3, opponent=batched, batched=True), vector_env(3, opponent=single)
    assert data_equivalence(ours.reset(seed=2), theirs.reset(seed=2))
    calls.clear()
    assert first_moves(ours) == first_moves(theirs)
    assert calls == [3] * 4


def test_an_mcts_opponent_searches_the_games_together():
    sizes = []

    def evaluate(observations, masks):
        sizes.append(len(masks))
        return masks, np.zeros(len(masks))

    mcts = MCTS(evaluate, simulations=3, temperature=1)
    games = vector_env(3, ["Base", "Base+L", STACKED], opponent=mcts, repetition=False)
    game = env("Base+L", opponent=mcts, repetition=False)
    games.reset(seed=4)
    game.reset(seed=5)
    assert first_moves(games)[1] == first_moves(game)
    assert max(sizes) == 3


@pytest.mark.parametrize(
    ("reply", "error", "words"),
    [
        (lambda legal: legal[:1], HiveError, r"opponent's actions: .* shape \(2,\)"),
        (lambda legal: legal / 1, TypeError, "opponent's actions: .* integers"),
        (lambda legal: [legal[0], 5488], IllegalMoveError, "game 1, the opponent's"),
    ],
)
def test_a_batched_opponents_bad_reply_changes_no_game(reply, error, words):
    games = vector_env(
        2, color="white", opponent=lambda _, masks: reply(masks.argmax(axis=1)), batched=True
    )
    games.reset()
    with pytest.raises(error, match=words):
        games.step(games.sample_actions())
    assert games.board(0).ply == games.board(1).ply == 0
