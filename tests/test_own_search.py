"""What `Board` gives a search in plain Python: mobility, null moves, lines and table moves."""

import copy
import pickle
from collections import Counter
from random import Random

import pytest
import steered_games
from differential import Pair
from random_set_ups import set_ups
from short_games import MUST_PASS, REPEATED, WON

import hive_core
from hive_core import Board, Hex, HiveError, IllegalMoveError, Move, Piece

ROW = "hive1:Base:wQ,wS1,bS1,bQ:white"
SHUFFLE = ["wQ \\wS1", "bQ bS1/", "wQ -wS1", "bQ bS1-"]


def boards():
    return [*steered_games.positions()[::3], *set_ups(300, seed=7)]


def test_moves_of_divides_the_legal_moves_among_the_pieces():
    for board in boards():
        moves = [move for piece in Piece for move in board.moves_of(piece)]
        assert moves == [move for move in board.legal_moves() if move.piece]


def test_mobility_counts_each_sides_moves_on_its_own_turn():
    throws_of_the_enemy = 0
    for board in boards():
        expected = Counter()
        sides = [board]
        if not board.outcome and board.stacks():
            sides.append(Board.from_stacks(board.stacks(), turn=board.turn.other))
        for side in sides:
            moved = [m.piece for m in side.legal_moves() if m.piece and board.location(m.piece)]
            expected.update(piece for piece in moved if piece.color is side.turn)
            throws_of_the_enemy += any(piece.color is not side.turn for piece in moved)
        assert board.mobility() == [expected[piece] for piece in Piece], board.game_string()
    assert throws_of_the_enemy > 20


@pytest.mark.parametrize("game", [WON, REPEATED])
def test_a_finished_game_has_no_mobility_and_takes_no_null_move(board_class, game):
    board = board_class(game)
    assert board.mobility() == [0] * 28
    assert not any(board.moves_of(piece) for piece in Piece)
    with pytest.raises(IllegalMoveError, match="the game is over"):
        board.push_null()


def test_both_boards_agree_through_null_moves():
    random, nulls = Random(8), 0
    for start in set_ups(60, seed=8):
        pair = Pair(start.position_string())
        moves = pair.compare()
        for _ in range(12):
            action = random.choice(["push", "push", "push_null", "pop"] if moves else ["pop"])
            answer = pair.ask(action, *([random.choice(moves)] if action == "push" else []))
            nulls += action == "push_null" and answer is None
            moves = pair.compare()
            for name in ("mobility", "history", "ply", "position_string"):
                pair.ask(name)
        while pair.ask("pop") is not IndexError:
            pass
        assert pair.core == Board(start.position_string())
    assert nulls > 50


def test_a_null_move_frees_the_stunned_piece_until_it_is_taken_back(board_class):
    board = board_class("hive1:Base+P:wQ,bQ,bP,wA1:white:stunned=wA1")
    before = board.copy()
    board.push_null()
    assert (board.turn, board.ply, board.stunned) == ("black", 5, None)
    assert board.moves_of("wA1")
    assert [board.peek()] == board.history == [board.pop()] == [Move.PASS]
    assert (board, board.stunned) == (before, "wA1")


def test_a_null_move_needs_the_movers_queen(board_class):
    board = board_class("Base;InProgress;Black[1];wQ")
    with pytest.raises(IllegalMoveError, match="black's Queen isn't placed"):
        board.push_null()
    assert board.ply == 1


def test_null_moves_never_make_a_repetition(board_class):
    board = board_class(ROW)
    for _ in range(4):
        for move in SHUFFLE[::2]:
            board.push(move)
            board.push_null()
        board.push_null()
        board.push_null()
    assert board.outcome is None


def test_the_count_of_repetitions_returns_when_a_null_move_is_taken_back(board_class):
    board = board_class(ROW)
    for move in SHUFFLE:
        board.push(move)
    board.push_null()
    board.push_null()
    for move in [*SHUFFLE, *SHUFFLE, SHUFFLE[0]]:
        assert board.outcome is None
        board.push(move)
    assert board.outcome == (None, "repetition")
    for _ in range(11):
        board.pop()
    for move in SHUFFLE:
        board.push(move)
    assert board.outcome == (None, "repetition")


def test_a_game_with_a_null_move_is_copied_but_not_written(board_class):
    board = board_class(ROW)
    board.push_null()
    board.push("bQ bS1/")
    for write in (board_class.game_string, pickle.dumps):
        with pytest.raises(HiveError, match="ply 5 is a null move"):
            write(board)
    assert copy.deepcopy(board) == board
    assert board.position_string() in repr(board)


def test_a_null_move_is_not_a_pass(board_class):
    passed, skipped = board_class(MUST_PASS), board_class(MUST_PASS)
    passed.push("pass")
    skipped.push_null()
    assert passed != skipped


def test_the_engines_take_a_board_after_a_null_move():
    board = Board(WON)
    board.pop()
    alone = Board(board.position_string())
    tree = hive_core.MCTS(seed=0)
    tree.search(board, simulations=50)
    board.push_null()
    assert board.is_legal(tree.search(board, simulations=50).move)
    assert board.is_legal(hive_core.search(board, depth=2).move)
    assert "<svg" in board._repr_svg_()
    board.push_null()
    assert hive_core.solve(board, 1) == hive_core.solve(alone, 1) != []
    assert hive_core.search(board, depth=2).win_in == 1
    assert hive_core.playouts(board, 20, seed=0) == hive_core.playouts(alone, 20, seed=0)
    assert hive_core.VectorEnv(1, board).board(0) == board


def test_a_line_is_written_as_the_game_string_writes_it(board_class):
    for game in steered_games.games()[:8]:
        board = board_class(game.game_type)
        assert board.uhp_line(iter(game.history)) == game.game_string().split(";")[3:]
        assert board.ply == 0


def test_a_bad_line_is_refused(board_class):
    board = board_class()
    with pytest.raises(IllegalMoveError, match="move 2 of the line: wQ can't be placed") as caught:
        board.uhp_line(["wS1", "wQ wS1-"])
    assert caught.value.reason == "wQ can't be placed: it is black's turn"
    for moves in ("wS1", [1], None):
        with pytest.raises(TypeError):
            board.uhp_line(moves)
    assert board.ply == 0


def test_a_packed_move_is_the_same_move_wherever_the_key_is_the_same():
    random = Random(9)
    for board in boards():
        if board.outcome or not board.stacks():
            continue
        names = {}
        for kind in {piece[:2] for piece in Piece}:
            like = [piece for piece in Piece if piece.startswith(kind)]
            names |= zip(like, Random(board.key).sample(like, len(like)), strict=True)
        dq, dr = random.randint(-50, 50), random.randint(-50, 50)
        twin = Board.from_stacks(
            {(q + dq, r + dr): [names[p] for p in s] for (q, r), s in board.stacks().items()},
            turn=board.turn,
            game=board.game_type,
            last_moved=names.get(board.stunned),
            ply=board.ply,
            tournament=board.tournament,
        )
        assert twin.key == board.key
        for move in board.legal_moves()[::5]:
            code = board.pack_move(move)
            assert 0 < code < 2**29
            assert board.unpack_move(code) == move
            found = twin.unpack_move(code)
            if move.piece:
                assert (found.piece[:2], found.to) == (
                    move.piece[:2],
                    Hex(move.to.q + dq, move.to.r + dr),
                )
                assert not board.location(move.piece) or found.piece == names[move.piece]


def test_any_other_number_unpacks_to_nothing():
    random, others = Random(10), [0, -1, 2**32, -(2**70), 2**70]
    for board in boards()[::4]:
        codes = {board.pack_move(move): move for move in board.legal_moves()}
        flipped = [code ^ 1 << random.randrange(34) for code in codes]
        for code in others + flipped:
            assert board.unpack_move(code) == codes.get(code)
        others = others[:5] + list(codes)


def test_only_a_legal_move_is_packed(board_class):
    with pytest.raises(IllegalMoveError):
        board_class().pack_move(Move("wQ", (5, 5)))
    with pytest.raises(TypeError):
        board_class().unpack_move(1.0)
