"""A set-up board is a full board in every part of the package.

Most tests take a position from a game, set it up far away and late, and expect the game's answers.
"""

import io
import sys
from itertools import islice

import numpy as np
import pytest
import steered_games
from faulty_engine import command
from random_set_ups import set_ups
from short_games import WON

import hive_core
from hive_core import Board, HiveError, Move, encoding, match, records, review, svg, uhp
from hive_core.cli import main

SHIFT, LATER = (900_000_000, -70_000_000), 500_000_000
ENGINE = [sys.executable, "-m", "hive_core", "uhp"]
ODD = [board for board in set_ups(40, seed=12) if not board.outcome]


def far_and_late(played):
    stacks = {(q + SHIFT[0], r + SHIFT[1]): stack for (q, r), stack in played.stacks().items()}
    keywords = {"game": played.game_type, "last_moved": played.stunned, "ply": played.ply + LATER}
    return Board.from_stacks(stacks, turn=played.turn, **keywords)


def shifted(move):
    return Move(move.piece, (move.to.q + SHIFT[0], move.to.r + SHIFT[1])) if move.piece else move


@pytest.fixture(scope="module")
def twins():
    """Positions from games, each with its set-up."""
    played = (b for b in steered_games.positions() if b.ply > 8 and not b.outcome)
    boards = [Board(b.game_string(), repetition=False) for b in islice(played, 0, None, 90)]
    return [(board, far_and_late(board)) for board in boards]


@pytest.fixture
def won_in_one():
    board = Board(WON)
    board.pop()
    return far_and_late(board)


@pytest.fixture
def game():
    """Some moves from a set-up with a stunned piece and like pieces out of order."""
    board = Board("hive1:Base+MP:2,wA2/wQ,wS2+bB2,bP,bQ:white:ply=30:stunned=wA2:at=700,-300")
    for _ in range(4):
        board.push(board.legal_moves()[-1])
    return board


def test_counts_scores_and_arrays_are_those_of_the_played_position(twins):
    for played, board in twins:
        assert board.perft(2) == played.perft(2)
        assert hive_core.evaluate(board) == hive_core.evaluate(Board(played.position_string()))
        assert hive_core.solve(board, 1) == [shifted(move) for move in hive_core.solve(played, 1)]
        assert np.array_equal(encoding.observe(board), encoding.observe(played))
        assert np.array_equal(encoding.legal_actions(board), encoding.legal_actions(played))


def test_the_searches_find_a_win(won_in_one):
    wins = hive_core.solve(won_in_one, 3)
    found = hive_core.search(won_in_one, depth=3)
    assert (found.win_in, found.move in wins) == (1, True)
    assert hive_core.MCTS(seed=0).search(won_in_one, simulations=400).move in wins


def test_the_searches_play_legally_in_positions_that_no_game_reaches():
    engine, tree = hive_core.Engine(table_mb=1), hive_core.MCTS(seed=0)
    for board in ODD:
        assert board.uhp_line(engine.search(board, depth=2).pv)
        assert board.is_legal(tree.search(board, simulations=20).move)
        played = hive_core.playouts(board, 3, max_plies=10, seed=0)
        assert 3 <= played.plies <= 30


def test_an_observation_gives_the_position_back():
    for board in ODD:
        rebuilt = encoding.to_board(encoding.observe(board))
        assert (rebuilt.key, rebuilt.legal_move_count()) == (board.key, board.legal_move_count())


def test_each_game_of_an_environment_has_its_own_start(twins):
    starts = [*ODD, *(board for _, board in twins)]
    env, boards = hive_core.VectorEnv(len(starts), starts, seed=0), [b.copy() for b in starts]
    env.reset()
    actions = env.sample_actions()
    env.step(actions)
    for index, board in enumerate(boards):
        board.push(encoding.decode_move(board, actions[index]))
        assert env.board(index) == board


def test_a_compiled_search_can_take_it(twins):
    pytest.importorskip("numba")
    jit = hive_core.jit

    for board in [*ODD, *(board for _, board in twins)]:
        fast = jit.Board(board)
        assert (fast.key, fast.ply, list(fast.mobility())) == (
            board.key,
            board.ply,
            board.mobility(),
        )
        assert {fast.move(code) for code in fast.legal_moves()} == set(board.legal_moves())
        board = board.copy()
        board.push(board.legal_moves()[0])
        fast.push(fast.code(board.peek()))
        assert fast.board() == board


def test_a_compiled_search_packs_moves_and_gives_turns_away_as_the_board_does(game):
    pytest.importorskip("numba")
    fast = hive_core.jit.Board(game)
    for _ in range(6):
        game.push_null()
        fast.push_null()
        assert (fast.key, fast.is_over) == (game.key, False)
        for move in game.legal_moves():
            assert fast.move(fast.unpack_move(game.pack_move(move))) == move
    assert fast.board() == game


def test_it_is_drawn_and_reviewed(game):
    assert f"ply {game.ply}" in svg.board(game)
    assert svg.board(game) == game._repr_svg_()
    report = review.analyse(game, depth=1)
    assert [move.move for move in report.moves] == Board(game.start).uhp_line(game.history)


@pytest.mark.parametrize("form", ["pgn", "uhp"])
def test_its_game_survives_as_a_record(game, form):
    (recorded,) = records.loads(records.dumps(records.Game.from_board(game), form))
    assert (recorded.board(), recorded.board(0)) == (game, Board(game.start))


@pytest.mark.parametrize("given", ["position", "game", "file", "input"])
def test_every_game_argument_reads_it(game, given, capsys, monkeypatch, tmp_path):
    file = tmp_path / "game.pgn"
    file.write_text(records.dumps(records.Game.from_board(game)))
    texts = {"position": game.position_string(), "game": game.game_string(), "file": str(file)}

    def output(command, *options):
        monkeypatch.setattr(sys, "stdin", io.StringIO(game.position_string()))
        assert main([command, texts.get(given, "-"), *options]) == 0
        return capsys.readouterr().out

    assert output("moves").splitlines() == [game.uhp(move) for move in game.legal_moves()]
    assert f"= {game.perft(2)} in" in output("perft", "--depth", "2")
    assert str(game) in output("show")
    assert game.is_legal(output("bestmove", "--depth", "1").strip())
    assert output("analyse", "--depth", "1")


def test_a_bad_position_argument_is_told_its_fault(capsys):
    assert main(["moves", "hive1:Base:wQ,1,bQ:white"]) == 1
    assert "nothing joins wQ to bQ" in capsys.readouterr().err


def test_our_engine_takes_it_and_another_is_refused(game):
    with uhp.Client(ENGINE) as engine:
        assert engine.newgame(game) == game.game_string()
        assert sorted(map(game.parse_uhp, engine.validmoves()), key=repr) == sorted(
            game.legal_moves(), key=repr
        )
        assert Board(engine.undo(4)) == Board(game.start)
    with uhp.Client(command()) as other, pytest.raises(uhp.RefusedError, match="set-up position"):
        other.newgame(game)


def test_it_opens_a_match(won_in_one, game):
    players = hive_core.Engine(table_mb=1), hive_core.Engine(table_mb=1)
    result = match.play(*players, games=4, depth=1, max_plies=8, openings=[won_in_one, game])
    boards = [Board(played.game_string) for played in result.games]
    assert [board.start for board in boards] == [won_in_one.start] * 2 + [game.start] * 2
    assert boards[0].outcome.winner is won_in_one.turn


def test_a_record_of_a_null_move_is_refused(game):
    game.push_null()
    for form in ("pgn", "uhp"):
        with pytest.raises(HiveError, match="null move"):
            records.dumps(records.Game.from_board(game), form)
    with pytest.raises(HiveError, match="null move"):
        review.analyse(game, depth=1)
