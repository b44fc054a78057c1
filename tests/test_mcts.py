import copy
import math
import pickle
import time
from random import Random

import numpy as np
import pytest
from claims import finished_game
from other_network import BUILT_IN, write_other_network
from short_games import MUST_PASS, REPEATED, STACKED, TALLEST, WIN_IN_ONE, WINNING_MOVE, WON
from steered_games import games, positions
from stored_samples import FOLDER, tree_search

from hive_core import MCTS, Board, Color, HiveError, Move, encoding, solve

ACTIONS = np.arange(encoding.NUM_ACTIONS)
WEIGHTS = np.random.default_rng(0).integers(1, 1000, encoding.OBSERVATION_SHAPE)


def scrambled(observations, masks):
    """Priors and values that look random, but depend on the position alone."""
    hashes = (observations * WEIGHTS).sum((1, 2))
    priors = (hashes[:, None] + ACTIONS * 7919) % 5503 + 1  # No two are equal.
    return priors.astype(np.float32), (hashes % 129 - 64) / 128


def uniform(observations, masks):
    return masks, np.zeros(len(masks))


class Recorder:
    def __init__(self, evaluate=scrambled):
        self.evaluate, self.batches = evaluate, []

    def __call__(self, observations, masks):
        self.batches.append(observations)
        return self.evaluate(observations, masks)

    def sizes(self):
        return [len(batch) for batch in self.batches]


def after(board, *moves):
    board = board.copy()
    for move in moves:
        board.push(move)
    return board


def summary(results):
    return [(r.move, r.visits.tolist(), r.policy.tolist(), r.value, r.win_in) for r in results]


def quiet_positions(count):
    """The tallest hive, the longest, and some others that are far from their end."""
    boards = [
        board
        for board in positions()
        if not board.outcome
        and max(map(board.queen_neighbors, Color)) <= 2
        and board.legal_move_count() > 5
    ]
    return [
        Board(TALLEST),
        max(boards, key=encoding.min_plane_size),
        *Random(0).sample(boards, count),
    ]


class ProofInReach(Exception):
    """Plain PUCT knows nothing of proofs, so from here on it differs."""


class Node:
    """Plain PUCT, with virtual loss. `total` is for the side to move."""

    def __init__(self, board, prior=1.0):
        self.board, self.prior, self.children = board, prior, []
        self.visits = self.pending = self.total = 0

    def best_child(self, c_puct, fpu_reduction):
        def score(child):
            bonus = c_puct * math.sqrt(self.visits + self.pending) * child.prior
            if tries := child.visits + child.pending:
                return (-child.total - child.pending) / tries + bonus / (1 + tries)
            return self.total / self.visits - fpu_reduction + bonus

        return max(self.children, key=score)

    def expand(self):
        if self.board.outcome or solve(self.board, 1):
            raise ProofInReach
        (priors,), (value,) = scrambled(encoding.observe([self.board]), None)
        priors = priors[encoding.legal_actions(self.board)].astype(float)
        shares = (priors / priors.sum()).astype(np.float32).tolist()
        boards = (after(self.board, move) for move in self.board.legal_moves())
        self.children = list(map(Node, boards, shares))
        return value

    def search(self, simulations, leaves=1, c_puct=1.5, fpu_reduction=0.2):
        goal = max(self.visits, 1) + simulations
        while self.visits < goal:
            paths = []
            while len(paths) < leaves and self.visits + self.pending < goal:
                path = [self]
                while path[-1].children:
                    path.append(path[-1].best_child(c_puct, fpu_reduction))
                if path[-1].pending:
                    break
                paths.append(path)
                for node in path:
                    node.pending += 1
            for path in paths:
                value = path[-1].expand()
                for node in reversed(path):
                    node.pending, node.visits = node.pending - 1, node.visits + 1
                    node.total, value = node.total + value, -value
        return [child.visits for child in self.children]


@pytest.mark.parametrize(
    "options",
    [{}, {"c_puct": 6.0, "fpu_reduction": -0.1}, {"leaves": 8}, {"leaves": 3, "c_puct": 4.0}],
)
def test_visit_counts_match_plain_puct(options):
    boards, compared = quiet_positions(8), []
    results = MCTS(scrambled, simulations=80, **options).search(boards)
    for board, result in zip(boards, results, strict=True):
        root = Node(board)
        try:
            assert result.visits.tolist() == root.search(80, **options), board.game_string()
        except ProofInReach:
            continue
        compared.append(board)
        assert result.value == pytest.approx(root.total / root.visits)
        assert result.policy == pytest.approx(result.visits / 80, abs=0, rel=1e-6)
        assert result.actions.tolist() == encoding.legal_actions(board).tolist()
        assert result.visits[board.legal_moves().index(result.move)] == result.visits.max()
        assert result.action == encoding.encode_move(board, result.move)
        q = [-c.total / c.visits if c.visits else result.value for c in root.children]
        assert result.q == pytest.approx(q, abs=1e-6)
        assert result.priors == pytest.approx([child.prior for child in root.children])
        assert result.pv[0] == result.move
        for move in result.pv:
            most = max(child.visits for child in root.children)
            root = root.children[root.board.legal_moves().index(move)]
            assert root.visits == most
        assert root.visits == 1
    assert compared[:2] == boards[:2]
    assert len(compared) >= 8


@pytest.mark.parametrize("plies", [0, 1, 2])
def test_a_reused_tree_matches_plain_puct(plies):
    mcts, node = (
        MCTS(scrambled, simulations=100),
        Node(max(positions(), key=encoding.min_plane_size)),
    )
    for turn in range(3):
        visits = mcts.search(node.board).visits
        assert visits.tolist() == node.search(100)
        assert (visits.sum() > 100) == (turn > 0)
        for _ in range(plies):
            node = max(node.children, key=lambda child: child.visits)


def test_trees_follow_their_games_when_others_drop_out_or_are_replaced():
    boards = quiet_positions(4)
    mcts, alone = MCTS(scrambled, simulations=60), [MCTS(scrambled, simulations=60) for _ in boards]
    mcts.search(boards)
    later = [after(b, single.search(b).move) for b, single in zip(boards, alone, strict=True)]
    results = mcts.search([later[1], Board("Base+L"), later[3], later[5]])
    assert results.pop(1).visits.sum() == 60
    assert summary(results) == summary(alone[game].search(later[game]) for game in (1, 3, 5))


def test_a_tree_is_forgotten_on_request_and_for_another_game():
    board = Board(STACKED)
    mcts = MCTS(scrambled, simulations=30, reuse_trees=False)
    assert [mcts.search(board).visits.sum() for _ in range(2)] == [30, 30]
    mcts = MCTS(scrambled, simulations=30)
    mcts.search(board)
    mcts.clear()
    others = (
        Board(STACKED, repetition=False),
        Board(),
        Board("Base"),
        Board("Base", tournament=True),
    )
    assert [mcts.search(other).visits.sum() for other in (board, *others)] == [30] * 5


def test_virtual_loss_fills_batches_with_different_positions():
    recorder = Recorder(uniform)
    MCTS(recorder, simulations=64, leaves=16, cache_mb=0, seed=0).search(
        [Board(STACKED), Board(TALLEST)]
    )
    assert recorder.sizes() == [2, 32, 32, 32, 32]
    assert len(np.unique(recorder.batches[1], axis=0)) == 32


def test_evaluate_gets_observations_with_their_masks_and_may_keep_or_spoil_them():
    board, held = Board(TALLEST), []
    boards = [board, *(after(board, move) for move in board.legal_moves())]
    masks_of = {encoding.observe(b).tobytes(): encoding.action_mask(b) for b in boards}

    def evaluate(observations, masks):
        for observation, mask in zip(observations, masks, strict=True):
            assert np.array_equal(mask, masks_of[observation.tobytes()])
        observations[:], masks[:] = 99, True
        held.append((observations, masks))
        return uniform(observations, masks)

    mcts = MCTS(evaluate, simulations=12, leaves=4, fpu_reduction=0, reuse_trees=False)
    result = mcts.search(board)
    before = summary([result])
    mcts.search(board, simulations=8)
    assert summary([result]) == before
    assert board == Board(TALLEST)
    assert all((observations == 99).all() and masks.all() for observations, masks in held)


def test_sparse_priors_give_the_same_search():
    def sparse(observations, legal):
        priors, values = scrambled(observations, None)
        rows = np.repeat(np.arange(len(observations)), np.diff(legal.offsets))
        return priors[rows, legal.actions], values

    boards = [game for game in games() if not game.outcome]
    expected = MCTS(scrambled, simulations=20, leaves=4, seed=0).search(boards)
    results = MCTS(sparse, simulations=20, leaves=4, sparse=True, seed=0).search(boards)
    assert summary(results) == summary(expected)


@pytest.mark.parametrize(
    "convert",
    [
        lambda priors, values, masks: (priors.tolist(), values.tolist()),
        lambda priors, values, masks: [np.asfortranarray(priors), values[:, None]],
        lambda priors, values, masks: (priors.astype(">f8"), values.astype(np.float16)),
        lambda priors, values, masks: (np.where(masks, priors * 4, np.nan), values),
    ],
)
def test_only_the_proportions_of_the_legal_priors_matter(convert):
    def evaluate(observations, masks):
        return convert(*scrambled(observations, masks), masks)

    boards = quiet_positions(1)
    expected = summary(MCTS(scrambled, simulations=15).search(boards))
    assert summary(MCTS(evaluate, simulations=15).search(boards)) == expected


def test_noise_is_dirichlet_in_its_share():
    # With a huge `c_puct` the visits follow the root's priors.
    options = {"simulations": 200, "c_puct": 1000, "seed": 0, "sparse": True}

    def flat(observations, legal):
        return np.ones(len(legal.actions)), np.zeros(len(observations))

    def policies(**noise):
        return np.array([r.policy for r in MCTS(flat, **options, **noise).search([Board()] * 200)])

    assert policies() == pytest.approx(1 / 8)
    for share, alpha in (1, 0.2), (0.25, 0.2), (1, 3):
        noisy = policies(noise=share, noise_alpha=alpha)
        assert noisy.min() > (1 - share) / 8 - 0.01
        assert noisy.var() == pytest.approx(share**2 * 7 / 64 / (8 * alpha + 1), rel=0.15)


@pytest.mark.parametrize("temperature", [0, 0.5, 1, 100])
def test_the_move_is_drawn_by_its_visits_and_the_temperature(temperature):
    mcts = MCTS(scrambled, simulations=12, c_puct=8, seed=0)
    results = mcts.search([Board()] * 600, temperature=temperature)
    actions, visits = results[0].actions, results[0].visits
    assert visits.min() == 0
    if temperature:
        weights = visits ** (1 / temperature)
    else:
        ranks = 10_000 * visits + scrambled(encoding.observe([Board()]), None)[0][0, actions]
        weights = ranks == ranks.max()
    drawn = np.mean([actions == result.action for result in results], 0)
    assert drawn == pytest.approx(weights / weights.sum(), abs=0.06)
    assert not drawn[visits == 0].any()


@pytest.mark.parametrize("evaluate", [None, scrambled])
@pytest.mark.parametrize("options", [{"noise": 0.3, "leaves": 3}, {"gumbel": True}])
def test_one_seed_gives_one_result_at_any_number_of_threads(evaluate, options):
    def two_plies(seed, threads):
        mcts = MCTS(evaluate, simulations=12, temperature=1, seed=seed, threads=threads, **options)
        boards = quiet_positions(78)
        moved = [
            after(b, result.move) for b, result in zip(boards, mcts.search(boards), strict=True)
        ]
        return summary(mcts.search(moved))

    assert two_plies(1, 1) == two_plies(1, 3) != two_plies(2, 1)


@pytest.mark.parametrize("gumbel", [False, True])
def test_a_win_in_one_is_taken_whatever_the_priors_and_the_temperature(gumbel):
    board = Board(WIN_IN_ONE)
    win = encoding.encode_move(board, WINNING_MOVE)

    def blind(observations, masks):
        return masks & (win != ACTIONS), -np.ones(len(masks))

    recorder = Recorder(blind)
    result = MCTS(recorder, temperature=10, noise=1, gumbel=gumbel).search(board)
    assert (result.action, result.value, result.win_in) == (win, 1, 1)
    assert result.policy[result.actions == win] == 1
    assert recorder.sizes() == [1]


@pytest.mark.parametrize("options", [{}, {"leaves": 8}, {"gumbel": True, "considered": 200}])
def test_proofs_agree_with_the_solver(options):
    boards = [b for b in positions() if not b.outcome and max(map(b.queen_neighbors, Color)) > 3]
    lost = [after(b, move) for b in boards if not solve(b, 1) for move in solve(b, 3)[:1]]
    boards = boards[::4] + lost + [after(b, b.legal_moves()[0]) for b in lost]
    # The policy knows the wins of real games better than those of random ones.
    for seed in range(4):
        boards.append(finished_game(Random(seed)))
        for _ in range(3):
            boards[-1].pop()
    boards = [board for board in boards if not board.outcome]
    mcts, proofs = MCTS(simulations=1500, temperature=1, seed=0, **options), set()
    for board, result in zip(boards, mcts.search(boards), strict=True):
        if result.win_in and abs(result.win_in) <= 4:
            proofs.add(result.win_in)
            assert result.value == math.copysign(1, result.win_in)
            if result.win_in > 0:
                assert result.move in solve(board, result.win_in), board.game_string()
            else:
                replies = (after(board, move) for move in board.legal_moves())
                assert all(b.outcome or solve(b, -result.win_in - 1) for b in replies)
        elif not result.win_in:
            assert not solve(board, 1)
    assert proofs >= {1, -2, 3}


@pytest.mark.parametrize("gumbel", [False, True])
def test_a_move_that_is_proven_to_lose_is_not_played(gumbel):
    board = Board(WIN_IN_ONE)
    blunder = board.pop()
    action = encoding.encode_move(board, blunder)

    def tempted(observations, masks):
        return masks * np.where(action == ACTIONS, 1e6, 1), np.zeros(len(masks))

    for simulations in 1, 2, 30:
        result = MCTS(tempted, simulations=simulations, gumbel=gumbel).search(board)
        assert result.visits[result.actions == action] == 1
        assert result.policy[result.actions == action] == 0
        assert result.move != blunder


@pytest.mark.parametrize("repetition", [True, False])
def test_a_losing_side_finds_the_draw_by_repetition(repetition):
    board = Board(REPEATED, repetition=repetition)
    draw = board.pop()

    def white_wins(observations, masks):
        return masks, np.where(observations[:, 0, encoding.Column.WHITE], 0.9, -0.9)

    result = MCTS(white_wins, simulations=400, fpu_reduction=-1).search(board)
    assert (result.policy[board.legal_moves().index(draw)] > 0.5) == repetition
    assert (result.value > -0.5) == repetition


@pytest.mark.parametrize("gumbel", [False, True])
def test_a_forced_pass_is_searched(gumbel):
    result = MCTS(simulations=10, gumbel=gumbel).search(Board(MUST_PASS))
    assert (result.move, result.policy.tolist()) == (Move.PASS, [1])


@pytest.mark.parametrize("leaves", [1, 5])
def test_gumbel_halves_its_contenders_and_finds_the_best_of_them(leaves):
    board = Board("Base")
    board = after(board, *Board(STACKED).history[:4])
    best = board.legal_moves()[11]
    moved = encoding.observe(after(board, best))
    priors = np.ones(len(ACTIONS))
    priors[encoding.legal_actions(board)[:16]] = 1.01

    def evaluate(observations, masks):
        return masks * priors, np.where((observations == moved).all((1, 2)), -1, 0)

    result = MCTS(evaluate, simulations=64, gumbel=True, considered=16, leaves=leaves).search(board)
    assert sorted(result.visits[:16]) == [1] * 8 + [3] * 4 + [7] * 2 + [15] * 2
    assert result.move == best == board.legal_moves()[result.policy.argmax()]
    assert result.policy.min() > 0
    assert result.policy.sum() == pytest.approx(1)


@pytest.mark.parametrize(("simulations", "considered"), [(1, 16), (5, 16), (20, 4), (30, 999)])
def test_gumbels_policy_follows_the_papers_formula(simulations, considered):
    def evaluate(observations, masks):
        """Below the root only the first move has a prior, so each subtree is one line."""
        priors, values = scrambled(observations, masks)
        is_root = (observations == encoding.observe(board)).all((1, 2))
        return np.where(is_root[:, None], priors**3, masks.argmax(1)[:, None] == ACTIONS), values

    def mean_value(action, visits):
        line, values = board.copy(), []
        for ply in range(visits):
            line.push(encoding.decode_move(line, action))
            values.append((-1) ** (ply + 1) * scrambled(encoding.observe([line]), None)[1][0])
            action = encoding.legal_actions(line).min()
        return np.mean(values)

    for game in "Base", "Base;;;wS1;bG1 wS1-":
        board = Board(game, repetition=False)
        options = {"considered": considered, "fpu_reduction": 2, "temperature": 1, "seed": 0}
        mcts = MCTS(evaluate, simulations=simulations, gumbel=True, **options)
        for result in mcts.search(board), mcts.search(board, simulations=2):
            (priors,), (value,) = evaluate(encoding.observe([board]), encoding.action_mask([board]))
            priors, visits, tried = priors[result.actions], result.visits, result.visits > 0
            q = np.zeros(len(visits))
            q[tried] = list(map(mean_value, result.actions[tried], visits[tried]))
            by_prior = np.average(q[tried], weights=priors[tried])
            q[~tried] = (value + visits.sum() * by_prior) / (1 + visits.sum())
            weights = priors * np.exp((50 + visits.max()) * 0.1 * (q - q.min()) / np.ptp(q))
            assert result.policy == pytest.approx(weights / weights.sum(), rel=1e-4)
            assert result.value == pytest.approx(np.average(q, weights=weights), abs=1e-4)


def test_gumbel_draws_from_the_priors_when_the_values_say_nothing():
    def evaluate(observations, masks):
        return scrambled(observations, masks)[0], np.zeros(len(masks))

    results = MCTS(evaluate, simulations=4, gumbel=True, temperature=1, seed=0).search(
        [Board()] * 800
    )
    actions = results[0].actions
    priors = scrambled(encoding.observe([Board()]), None)[0][0, actions]
    drawn = np.mean([actions == result.action for result in results], 0)
    assert results[0].policy == pytest.approx(priors / priors.sum(), rel=1e-4)
    assert drawn == pytest.approx(priors / priors.sum(), abs=0.04)


def test_without_evaluate_it_beats_a_random_player():
    mcts, random, wins = MCTS(simulations=50), Random(0), 0
    for side in 3 * list(Color):
        board = Board()
        while not board.outcome and board.ply < 150:
            is_ours = board.turn is side
            board.push(mcts.search(board).move if is_ours else random.choice(board.legal_moves()))
        wins += bool(board.outcome) and board.outcome.winner is side
    assert wins >= 5


def test_a_network_file_guides_the_search(tmp_path):
    def found(**options):
        return summary(MCTS(simulations=20, seed=0, **options).search(quiet_positions(2)))

    write_other_network(tmp_path / "other")
    assert found() == found(network=BUILT_IN) != found(network=str(tmp_path / "other"))
    with pytest.raises(HiveError, match=r"can't use .*test_mcts\.py' as a network"):
        MCTS(network=__file__)
    with pytest.raises(HiveError, match="not both"):
        MCTS(uniform, network=BUILT_IN)


def fail(priors, values):
    raise ZeroDivisionError("the user's own")


def interrupt(priors, values):
    raise KeyboardInterrupt("Ctrl-C")


@pytest.mark.parametrize("gumbel", [False, True])
@pytest.mark.parametrize("bad_call", [1, 3])
@pytest.mark.parametrize(
    ("spoil", "error", "words"),
    [
        (fail, ZeroDivisionError, "the user's own"),
        (interrupt, KeyboardInterrupt, "Ctrl-C"),
        (lambda p, v: (p, np.append(v[:-1], np.nan)), HiveError, "game 1: .*the value NaN"),
        (lambda p, v: (p, v + 3), HiveError, "from -1 to 1"),
        (lambda p, v: (p * np.nan, v), HiveError, "game 0: .*the prior NaN"),
        (lambda p, v: (p * np.inf, v), HiveError, "the prior inf"),
        (lambda p, v: (-p, v), HiveError, "not logits"),
        (lambda p, v: (0 * p, v), HiveError, "0 for every legal action"),
        (lambda p, v: (p[:, 1:], v), HiveError, r"priors .* shape \(\d, 5489\), not \(\d, 5488\)"),
        (lambda p, v: (p, v[1:]), HiveError, r"values .* shape \(\d,\), not \(\d,\)"),
        (lambda p, v: (v, p), HiveError, "priors .* 2-dimensional"),
        (lambda p, v: (p, v.astype(complex)), TypeError, "real numbers, not complex128"),
        (lambda p, v: (p, None), TypeError, "real numbers"),
        (lambda p, v: p, TypeError, r"\(priors, values\), not ndarray"),
    ],
)
def test_a_bad_evaluation_is_named_and_the_search_stays_usable(
    spoil, error, words, bad_call, gumbel
):
    def evaluate(observations, masks):
        answer = scrambled(observations, masks)
        return spoil(*answer) if len(recorder.batches) == bad_call else answer

    recorder, boards = Recorder(evaluate), [Board(STACKED), Board(TALLEST)]
    mcts = MCTS(recorder, simulations=20, leaves=4, gumbel=gumbel)
    with pytest.raises(error, match=words):
        mcts.search(boards)
    for board, result in zip(boards, mcts.search(boards), strict=True):
        assert board.is_legal(result.move)
        assert 20 <= result.visits.sum() <= 28
        assert abs(result.value) <= 0.5


def test_sparse_priors_of_the_wrong_length_are_named():
    with pytest.raises(HiveError, match=r"priors .* shape \(8,\), not \(7,\)"):
        MCTS(lambda *_: (np.ones(7), [0]), sparse=True).search(Board())


def test_a_search_inside_its_own_evaluate_is_refused():
    mcts = MCTS(lambda *_: mcts.search(Board()))
    with pytest.raises(HiveError, match="already searching"):
        mcts.search(Board())


@pytest.mark.parametrize(
    ("options", "error"),
    [
        ({"evaluate": 3}, TypeError),
        ({"simulations": 0}, HiveError),
        ({"simulations": 1.5}, TypeError),
        ({"leaves": 10**30}, HiveError),
        ({"c_puct": math.nan}, HiveError),
        ({"c_puct": "1"}, TypeError),
        ({"fpu_reduction": 3}, HiveError),
        ({"noise": 1.1}, HiveError),
        ({"noise_alpha": 0}, HiveError),
        ({"temperature": -1}, HiveError),
        ({"gumbel": 16}, TypeError),
        ({"considered": 0}, HiveError),
        ({"seed": -1}, HiveError),
        ({"threads": 0}, HiveError),
    ],
)
def test_a_bad_setting_is_named(options, error):
    with pytest.raises(error, match=f"{next(iter(options))} must be"):
        MCTS(**options)


def test_a_refused_call_keeps_the_trees():
    mcts, board = MCTS(simulations=10), Board(STACKED)
    mcts.search(board)
    with pytest.raises(HiveError, match="game 1 is over"):
        mcts.search([board, Board(WON)])
    with pytest.raises(TypeError, match=r"Board .*not str"):
        mcts.search("Base")
    with pytest.raises(HiveError, match="temperature"):
        mcts.search(board, temperature=math.nan)
    assert mcts.search(board).visits.sum() == 20
    assert mcts.search([]) == []


@pytest.mark.parametrize("options", [{}, {"leaves": 8}, {"gumbel": True, "threads": 2}])
def test_no_leaf_is_sent_twice_and_the_cache_changes_no_result(options):
    boards = [Board(), Board("Base"), *quiet_positions(10)] * 3
    found, repeats = [], []
    for cache_mb in 0, 256:
        recorder = Recorder()
        mcts = MCTS(recorder, simulations=100, noise=0.3, seed=0, cache_mb=cache_mb, **options)
        found.append(mcts.search(boards))
        sent = [leaf.tobytes() for batch in recorder.batches for leaf in batch]
        repeats.append(len(sent) - len(set(sent)))
    assert found[0] == found[1]
    assert repeats[0] > 100
    assert repeats[1] == 0


def test_a_full_cache_starts_again():
    def search(cache_mb):
        def evaluate(observations, legal):
            sent.append(len(observations))
            return legal.actions + 1, scrambled(observations, None)[1]

        sent, boards = [], quiet_positions(20) * 2
        mcts = MCTS(evaluate, sparse=True, leaves=4, noise=0.3, seed=0, cache_mb=cache_mb)
        return mcts.search(boards), sum(sent)

    (small, more), (large, fewer) = search(1), search(256)
    assert small == large
    assert more > fewer


@pytest.mark.parametrize("part", ["priors", "values"])
@pytest.mark.parametrize("plies", [0, 1])
def test_training_between_searches_needs_no_clear(part, plies):
    def evaluate(observations, masks):
        priors, values = scrambled(observations, masks)
        # The first board's answer stays as it was, so only the other can show the change.
        step = learnt * (observations != encoding.observe(boards[0])).any((1, 2))
        return (
            (priors + step[:, None] * 1e3, values)
            if part == "priors"
            else (priors, values + step / 1e4)
        )

    learnt, boards = 0, quiet_positions(0)
    mcts = MCTS(evaluate, simulations=40)
    results = mcts.search(boards)
    boards = [after(board, *r.pv[:plies]) for board, r in zip(boards, results, strict=True)]
    learnt = 1
    assert mcts.search(boards) == MCTS(evaluate, simulations=40).search(boards)
    assert [result.visits.sum() for result in mcts.search(boards)] == [80, 80]


@pytest.mark.parametrize("evaluate", [None, uniform])
@pytest.mark.parametrize("gumbel", [False, True])
def test_with_seeds_and_its_own_settings_a_board_depends_on_nothing_else(evaluate, gumbel):
    boards = [Board(), Board(), *quiet_positions(1)]
    each = {
        "simulations": np.arange(5, 55, 10),
        "temperature": (1, 0, 2, 0, 1),
        "noise": [0.5, 0, 0, 1, 0],
    }
    mcts = MCTS(evaluate, gumbel=gumbel, leaves=3)
    together = mcts.search(boards, seeds=range(5), **each)
    assert together == mcts.search(boards, seeds=np.arange(5), **each)
    assert together != mcts.search(boards, seeds=range(1, 6), **each)
    for i, board in enumerate(boards):
        alone = MCTS(evaluate, gumbel=gumbel, leaves=3, **{k: v[i] for k, v in each.items()})
        assert alone.search(board, seeds=[i]) == together[i]
        assert together[i].visits.sum() == each["simulations"][i]


@pytest.mark.parametrize(
    ("change", "error", "words"),
    [
        *(
            ({name: [1] * 3}, HiveError, f"{name} .* each board: 2, not 3")
            for name in ("simulations", "temperature", "noise", "seeds")
        ),
        ({"noise": [0, 2]}, HiveError, "noise must be from 0 to 1, not 2"),
        ({"simulations": "12"}, TypeError, "simulations must be an int"),
        ({"seeds": 1}, TypeError, "seeds must have a value for each board"),
        ({"seeds": [1, -1]}, HiveError, "a seed must be 0 or more"),
        ({"time": math.nan}, HiveError, "time must be"),
        ({"time": 1e300}, HiveError, "time must be"),
    ],
)
def test_a_bad_keyword_of_search_is_named(change, error, words):
    with pytest.raises(error, match=words):
        MCTS().search([Board(), Board()], **change)


@pytest.mark.parametrize("evaluate", [None, uniform])
@pytest.mark.parametrize("gumbel", [False, True])
def test_time_takes_the_place_of_simulations(evaluate, gumbel):
    mcts, boards = MCTS(evaluate, simulations=4, gumbel=gumbel, reuse_trees=False), [Board()] * 2
    start = time.monotonic()
    assert all(result.visits.sum() > 4 for result in mcts.search(boards, time=0.25))
    assert time.monotonic() - start >= 0.25
    assert mcts.search(Board(), time=1000, simulations=7).visits.sum() == 7
    assert Board().is_legal(mcts.search(Board(), time=0).move)


@pytest.mark.parametrize("gumbel", [False, True])
def test_a_win_in_three_plies_is_taken_and_played_out(gumbel):
    boards = [b for b in positions() if not b.outcome and solve(b, 3) and not solve(b, 1)]
    assert len(boards) > 5
    for board in boards[:20]:
        mcts = MCTS(uniform, simulations=3, gumbel=gumbel, temperature=1, seed=0)
        result = mcts.search(board)
        assert (result.win_in, result.value, len(result.pv)) == (3, 1, 3)
        assert [board.legal_moves()[i] for i in result.policy.nonzero()[0]] == solve(board, 3)
        assert after(board, *result.pv).outcome.winner == board.turn
        line = after(board, result.move)
        while not line.outcome:
            line.push(mcts.search(line).move)
        assert line.outcome.winner == board.turn


def test_the_built_in_priors_have_a_floor():
    for result in MCTS(simulations=1).search(quiet_positions(20)):
        assert result.priors.min() * len(result.priors) >= 0.0999
        assert result.priors.sum() == pytest.approx(1, abs=1e-5)


@pytest.mark.parametrize("options", [{"simulations": 2}, {"simulations": 8}, {"gumbel": True}])
def test_the_seed_breaks_ties(options):
    results = MCTS(uniform, seed=0, **{"simulations": 4} | options).search([Board()] * 800)
    drawn = np.mean([result.actions == result.action for result in results], 0)
    assert drawn == pytest.approx(1 / 8, abs=0.04)


@pytest.mark.parametrize(
    "clone", [copy.copy, copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))]
)
def test_a_copy_has_the_settings_and_the_network_but_no_trees(clone, tmp_path):
    write_other_network(tmp_path / "other")
    originals = [
        MCTS(simulations=9, noise=0.5, seed=1, **guide)
        for guide in ({}, {"evaluate": scrambled}, {"network": tmp_path / "other"})
    ]
    (tmp_path / "other").unlink()
    for mcts in originals:
        first = mcts.search(Board(STACKED))
        assert clone(mcts).search(Board(STACKED)) == first
        assert clone(mcts)._network == mcts._network


def test_a_stored_pickle_opens_and_a_later_one_is_refused():
    stored = pickle.loads((FOLDER / "mcts-1.pickle").read_bytes())
    assert stored.__getstate__() == tree_search().__getstate__()
    assert stored.search(Board()) == tree_search().search(Board())
    with pytest.raises(HiveError, match="from a later release"):
        stored.__setstate__((2, {}))
    with pytest.raises(HiveError, match="damaged"):
        stored.__setstate__((1, {}))
