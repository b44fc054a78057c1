"""Every part that judges repetition, against the rule as it is stated, on games that shuffle."""

import pickle
from random import Random

import numpy as np
import pytest
from short_games import PAST_REPETITION, REPEATED
from shuffles import draws_of, identity, shuffle_game

from hive_core import (
    MCTS,
    Board,
    Engine,
    HiveError,
    Outcome,
    VectorEnv,
    encoding,
    jit,
    playouts,
    reference,
    solve,
)

DRAW = Outcome(None, "repetition")
BOARDS = [Board, reference.Board]
# `stunned` differs between the occurrences, but without a Pillbug it takes no move away.
IDLE_STUN = (
    r"Base+M;;;wG1;bM /wG1;wQ \wG1;bQ -bM;wQ -wG1;bM -bQ;wG1 -wQ;bM bQ-;wG1 bM/;bM -bQ;wG1 -wQ;"
    r"bM bQ-;wG1 bM/"
)

# Black's move would win in three, but it draws. Its position first came up with no Ant stunned.
WIN_BY_REPEATING = (
    "hive1:Base+MLP:3,wA2/3,bQ,wB2/2,bP,bG1/2,bM,bL,bB1/3,wQ,bS1/1,wB1,wM,bA1,bB2/wP,wA1,2,wA3:white"
    r";;;wB1 \wP;bA1 -bM;wB1 -wM;bA1 -bB2;wB1 \wP;bA1 -bM;wB1 -wM"
)
REPEATING_MOVE = "bA1 -bB2"


@pytest.fixture(scope="module")
def games():
    """Each game, with its draws by the plies played."""
    random = Random(0)
    found = [(game, dict(draws_of(game))) for game in (shuffle_game(random) for _ in range(120))]
    assert sum(sum(draws.values()) for _, draws in found) >= 20
    return found


@pytest.fixture(scope="module")
def brinks(games):
    """Boards with a move that draws, although its `key` hasn't come up twice."""
    found = []
    for game, draws in games:
        for played in (played for played, is_missed in draws.items() if is_missed):
            moves = Board(game.start).uhp_line(game.history[: played - 1])
            board = Board(";".join([game.start, "InProgress", "", *moves]))
            found.append((board, game.history[played - 1]))
    return found


def drawing_moves(board):
    def draws(move):
        board.push(move)
        outcome = board.outcome
        board.pop()
        return outcome == DRAW

    return list(filter(draws, board.legal_moves()))


@pytest.mark.parametrize("make", BOARDS)
def test_a_stun_that_takes_no_move_away_tells_no_positions_apart(make):
    board = make(IDLE_STUN)
    assert (board.ply, board.outcome) == (13, DRAW)


@pytest.mark.parametrize("make", BOARDS)
def test_a_board_draws_at_each_third_occurrence_and_nowhere_else(make, games):
    for game, draws in games[: 120 if make is Board else 40]:
        board = make(game.start)
        for played, move in enumerate(game.history, 1):
            board.push(move)
            if played % 7 == 0:
                board.push(board.pop())
            assert (board.outcome == DRAW) == (played in draws), board.game_string()
            if played in draws:
                board.decline_draw()


def test_repetition_keys_are_equal_exactly_for_the_same_position(games):
    for game, _ in games:
        board, seen = game.copy(), set()
        while board.history:
            seen.add((board.repetition_key, identity(board)))
            board.pop()
        assert len(seen) == len({key for key, _ in seen}) == len({same for _, same in seen})


def test_the_games_have_stuns_that_do_tell_positions_apart(games):
    told_apart = 0
    for game, _ in games:
        board, identities = game.copy(), set()
        while board.history:
            identities.add(identity(board))
            board.pop()
        told_apart += len(identities) > len({stacks for stacks, _ in identities})
    assert told_apart >= 10


def test_a_compiled_board_draws_where_the_game_does(games):
    for game, draws in games:
        last = min(draws, default=len(game.history))
        for start in (0, last - 5):
            board = Board(game.start)
            for move in game.history[:start]:
                board.push(move)
            compiled = jit.Board(board)
            for played, move in enumerate(game.history[start:last], start + 1):
                compiled.push(compiled.code(move))
                board.push(move)
                assert compiled.is_over == (played in draws or board.outcome is not None)


def test_an_environment_draws_where_the_game_does(games, brinks):
    for game, draws in games:
        env, board = VectorEnv(1, game.start), Board(game.start)
        env.reset()
        for played, move in enumerate(game.history[: min(draws, default=0)], 1):
            terminated = env.step([encoding.encode_move(board, move)])[2]
            assert terminated[0] == (played in draws)
            board.push(move)
    for board, move in brinks:
        env = VectorEnv(1, board.game_string())
        env.reset()
        assert env.step([encoding.encode_move(board, move)])[2][0]


def test_playouts_draw_as_often_as_the_moves_do(brinks):
    for board, _ in brinks:
        expected = 20_000 * len(drawing_moves(board)) / board.legal_move_count()
        assert playouts(board, 20_000, max_plies=1, seed=0).draws == pytest.approx(
            expected, rel=0.3
        )


def test_the_engine_scores_the_drawing_move_as_a_draw(brinks):
    engine = Engine(table_mb=1, evaluate=lambda board: 77)
    for board, move in brinks:
        scores = {line.move: line.score for line in engine.analyse(board, lines=999, depth=1)}
        assert scores[move] == 0
        assert {other for other in scores if scores[other] == 0} == set(drawing_moves(board))


def test_a_tree_search_never_asks_about_the_drawn_position(brinks):
    for board, move in brinks:
        after, asked = board.copy(), []
        after.push(move)
        after.decline_draw()
        action = encoding.encode_move(board, move)

        def evaluate(observations, masks, action=action, asked=asked):
            asked.extend(observations.copy())
            priors = masks * 1e-6
            priors[:, action] = 1
            return priors, np.zeros(len(masks))

        MCTS(evaluate, simulations=4, seed=0).search(board)
        assert asked
        assert not any(np.array_equal(seen, encoding.observe(after)) for seen in asked)


def test_no_win_is_claimed_through_a_drawn_position():
    board = Board(WIN_BY_REPEATING)
    move = board.parse_uhp(REPEATING_MOVE)
    assert move in solve(Board(WIN_BY_REPEATING, repetition=False), 3)
    assert move in drawing_moves(board)
    assert move not in solve(board, 3)
    scores = {line.move: line.score for line in Engine().analyse(board, lines=999, depth=3)}
    assert scores[move] == 0


@pytest.mark.parametrize("make", BOARDS)
def test_a_game_that_plays_on_past_a_draw_or_waits_at_one_loads_whole(make, games):
    for game, draws in [found for found in games if any(found[1].values())][:5]:
        board = make(game.game_string())
        assert (board.history, board.outcome) == (game.history, game.outcome)
        assert pickle.loads(pickle.dumps(board)) == board
        assert len(make(game.start).uhp_line(game.history)) == len(game.history) >= max(draws)
    waiting = make(IDLE_STUN.replace(";;;", ";InProgress;Black[7];"))
    assert waiting.outcome is None
    assert pickle.loads(pickle.dumps(waiting)) == waiting


@pytest.mark.parametrize("make", BOARDS)
def test_only_a_draw_by_repetition_can_be_declined(make):
    board = make(REPEATED)
    board.decline_draw()
    board.push("wA1 -wQ")
    assert board == make(PAST_REPETITION)
    with pytest.raises(HiveError, match="no draw by repetition to decline"):
        board.decline_draw()
