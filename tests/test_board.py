"""The members of a board, on both implementations."""

import copy
import pickle

import pytest

import hive_core
from hive_core import Bug, Color, Hex, IllegalMoveError, Move, Outcome, Piece

STACKED = r"Base+MLP;InProgress;Black[4];wS1;bG1 wS1-;wQ -wS1;bQ bG1-;wB1 \wQ;bA1 bQ-;wB1 wQ"
SHUFFLE = ["wQ \\wS1", "bQ bS1/", "wQ -wS1", "bQ bS1-"]
FOUR_IN_A_ROW = "Base;;;wS1;bS1 wS1-;wQ -wS1;bQ bS1-"
THIRD_OCCURRENCE = ["wS1", "bS1 wS1-", "wQ -wS1", "bQ bS1-", *SHUFFLE, *SHUFFLE]
DRAW = Outcome(None, "repetition")


def test_values_are_strings_and_tuples():
    assert (Color.WHITE.other, Color.BLACK.other) == ("black", "white")
    assert (Piece("bA3").color, Piece("bA3").bug) == (Color.BLACK, Bug.ANT)
    assert len(Piece) == 28
    assert Hex(2, 3).neighbors() == ((3, 3), (2, 4), (1, 4), (1, 3), (2, 2), (3, 2))


def test_a_move_is_an_immutable_value():
    move = Move("WQ1", [1, -2])
    assert move.piece is Piece.wQ
    assert type(move.to) is Hex
    assert {move, Move(Piece.wQ, Hex(1, -2))} == {move}
    assert move != Move("wQ", (1, 2)) != Move("bQ", (1, 2))
    assert (Move.PASS.piece, Move.PASS.to) == (None, None)
    for value in (move, Move.PASS):
        assert pickle.loads(pickle.dumps(value)) == copy.deepcopy(value) == value
    with pytest.raises(AttributeError):
        move.piece = Piece.bQ


def test_the_reference_has_every_member_but_keys_and_pictures():
    def public(cls):
        return {name for name in dir(cls) if not name.startswith("_")}

    assert public(hive_core.Board) - {"key", "canonical_key", "repetition_key"} == public(
        hive_core.reference.Board
    )


def test_a_new_board(board_class):
    board = board_class()
    assert board.game_string() == "Base+MLP;NotStarted;White[1]"
    assert (board.turn, board.ply, board.outcome, board.stunned) == (Color.WHITE, 0, None, None)
    assert (board.tournament, board.repetition) == (False, True)
    assert (board.history, board.stacks(), board.pinned()) == ([], {}, set())
    assert board.hand("white") + board.hand("black") == list(Piece)
    assert board.queen_neighbors("white") == 0
    assert str(board) == "(empty board)"
    for look_back in (board.pop, board.peek):
        with pytest.raises(IndexError):
            look_back()


def test_where_the_pieces_are(board_class):
    board = board_class(STACKED)
    assert board.stacks() == {
        (-1, 0): ("wQ", "wB1"),
        (0, 0): ("wS1",),
        (1, 0): ("bG1",),
        (2, 0): ("bQ",),
        (3, 0): ("bA1",),
    }
    assert board.stack_at((-1, 0)) == (Piece.wQ, Piece.wB1)
    assert board.stack_at([2**30, -(2**30)]) == ()
    assert board.location("wQ") == board.location(Piece.wB1) == Hex(-1, 0)
    assert board.location("wA1") is None
    assert board_class("Base").location("wM") is None
    assert board.pinned() == {"wS1", "bG1", "bQ"}
    assert [board.queen_neighbors(color) for color in Color] == [1, 2]
    assert " ".join(board.hand(Color.WHITE)) == "wS2 wB2 wG1 wG2 wG3 wA1 wA2 wA3 wM wL wP"
    assert board.peek() == board.history[-1] == Move("wB1", (-1, 0))


def test_results_have_the_public_types(board_class):
    board = board_class(STACKED)
    cell, stack = next(iter(board.stacks().items()))
    assert type(cell) is type(board.location("wQ")) is Hex
    assert {type(piece) for piece in (*stack, *board.pinned(), *board.hand("black"))} == {Piece}
    assert board.turn is Color.BLACK


def test_changing_a_result_leaves_the_board_alone(board_class):
    board = board_class(STACKED)
    members = (board.stacks, board.pinned, board.legal_moves, lambda: board.history)
    for member in members:
        member().clear()
    assert all(member() for member in members)


def test_the_diagram_shows_what_lies_under_a_stack(board_class):
    assert str(board_class(STACKED)).splitlines() == [
        "    .     .     .     .     .     .",
        " .    wB1*  wS1   bG1   bQ    bA1    .",
        "    .     .     .     .     .     .",
        "",
        "* wB1 on wQ",
    ]


def test_moves_come_by_piece_then_row_then_column(board_class):
    moves = board_class(STACKED).legal_moves()
    order = list(Piece)
    assert len(moves) > 20
    assert moves == sorted(moves, key=lambda m: (order.index(m.piece), m.to.r, m.to.q))


def test_pop_retraces_the_game(board_class):
    board = board_class(STACKED)
    fields = STACKED.split(";")
    for move in reversed(board.history):
        assert board.pop() == move
        fields.pop()
        earlier = board_class(";".join(fields))
        assert board == earlier
        assert board.legal_moves() == earlier.legal_moves()


@pytest.mark.parametrize(
    "duplicate",
    [lambda b: b.copy(), copy.copy, copy.deepcopy, lambda b: pickle.loads(pickle.dumps(b))],
    ids=["method", "copy", "deepcopy", "pickle"],
)
class TestCopies:
    def test_they_keep_history_and_options_and_are_independent(self, board_class, duplicate):
        board = board_class(STACKED, tournament=True, repetition=False)
        twin = duplicate(board)
        assert twin == board
        assert (twin.tournament, twin.repetition, twin.history) == (True, False, board.history)
        twin.pop()
        assert twin != board
        assert board.game_string() == STACKED

    @pytest.mark.parametrize("state", ["Draw", "InProgress"])
    def test_they_keep_a_draw_claimed_or_unclaimed(self, board_class, duplicate, state):
        board = board_class(";".join(["Base", state, "", *THIRD_OCCURRENCE]))
        assert duplicate(board).outcome == (DRAW if state == "Draw" else None)

    def test_they_remember_earlier_occurrences(self, board_class, duplicate):
        twin = duplicate(board_class(";".join(["Base;;", *THIRD_OCCURRENCE[:-1]])))
        twin.push(THIRD_OCCURRENCE[-1])
        assert twin.outcome == DRAW


def test_equality_covers_type_options_and_history(board_class):
    board = board_class(FOUR_IN_A_ROW)
    assert board == board_class(FOUR_IN_A_ROW)
    assert board != board_class(FOUR_IN_A_ROW.replace("Base", "Base+M"))
    assert board != board_class(FOUR_IN_A_ROW, tournament=True)
    assert board != board_class(FOUR_IN_A_ROW, repetition=False)
    assert board != board_class(";".join([FOUR_IN_A_ROW, *SHUFFLE]))
    assert board != FOUR_IN_A_ROW
    assert hive_core.Board() != hive_core.reference.Board()
    with pytest.raises(TypeError):
        hash(board)


def test_the_third_occurrence_draws_and_the_second_does_not(board_class):
    board = board_class("Base")
    for move in THIRD_OCCURRENCE:
        assert board.outcome is None
        board.push(move)
    assert board.outcome == DRAW
    assert board.game_string().startswith("Base;Draw;White[7];")
    assert (board.legal_moves(), board.legal_move_count()) == ([], 0)
    with pytest.raises(IllegalMoveError, match="the game is over"):
        board.push(SHUFFLE[0])
    board.pop()
    assert board.outcome is None


def test_repetition_can_be_turned_off(board_class):
    assert board_class(";".join(["Base;;", *THIRD_OCCURRENCE]), repetition=False).outcome is None


def test_a_game_that_plays_on_past_a_repetition_loads_whole(board_class):
    board = board_class(";".join(["Base;;", *THIRD_OCCURRENCE, "wA1 -wQ"]))
    assert (board.ply, board.outcome) == (13, None)
    board.pop()
    assert board.outcome is None


def test_a_repetition_counts_wherever_the_hive_has_drifted(board_class):
    # Two Queens leapfrog east; every second position is the first one again, a cell further on.
    board = board_class("Base;;;wQ;bQ wQ-")
    for move in [r"wQ \bQ", "bQ wQ-"] * 2:
        assert board.outcome is None
        board.push(move)
    assert board.location("wQ") == (2, -2)
    assert board.outcome == DRAW


def test_perft_ignores_repetition(board_class):
    drawn = board_class(";".join(["Base;;", *THIRD_OCCURRENCE]))
    assert drawn.outcome == DRAW
    assert drawn.divide(2) == board_class(FOUR_IN_A_ROW).divide(2)
    assert drawn.perft(2) == board_class(FOUR_IN_A_ROW).perft(2) > 0


def test_divide_splits_perft_by_first_move(board_class):
    board = board_class(STACKED)
    counts = board.divide(2)
    assert list(counts) == board.legal_moves()
    assert sum(counts.values()) == board.perft(2) == board.perft(2, threads=3)
    assert board.perft(0) == 1
    assert board.game_string() == STACKED
