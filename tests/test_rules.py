"""Each rule of docs/rules.md, on both implementations.

Rules that one position can show are the cases in `hive_core/verify/_cases.toml`, and run under
their own names: `pytest tests/test_rules.py -k spider`.
"""

from itertools import pairwise

import pytest

from hive_core import Board, Hex, IllegalMoveError, Move, Outcome
from hive_core._sampling.cases import CASES

BY_NAME = {case.name: case for case in CASES}
FOUR_IN_A_ROW = "Base;;;wS1;bS1 wS1-;wQ -wS1;bQ bS1-"
SHUFFLE = ["wQ \\wS1", "bQ bS1/", "wQ -wS1", "bQ bS1-"]
BASE_HAND = ["Q", "S1", "S2", "B1", "B2", "G1", "G2", "G3", "A1", "A2", "A3"]


def read_diagram(diagram, board):
    """The stacks and the marked cells, shifted onto the board's coordinates."""
    rows = enumerate(diagram.splitlines())
    cells = {(q, r): text for r, row in rows for q, text in enumerate(row.split())}
    stacks = {cell: text.strip("*.").split("/") for cell, text in cells.items() if text.strip("*.")}
    (q0, r0), (q1, r1) = min(stacks), min(board.stacks())
    moved = {(q, r): Hex(q - q0 + q1, r - r0 + r1) for q, r in cells}
    return (
        {moved[cell]: tuple(reversed(stack)) for cell, stack in stacks.items()},
        [moved[cell] for cell, text in cells.items() if text.startswith("*")],
    )


def refusal(board, move):
    before = board.game_string()
    assert not board.is_legal(move)
    with pytest.raises(IllegalMoveError) as error:
        board.push(move)
    assert board.game_string() == before
    return error.value.reason


def holds(board_class, *names):
    for case in map(BY_NAME.__getitem__, names):
        board = board_class(case.game, tournament=True)
        stacks, marked = read_diagram(case.diagram, board)
        assert board.stacks() == stacks
        assert board.game_string().split(";")[:3] == case.game.split(";")[:3]
        assert board.stunned == case.stunned
        moves = board.legal_moves()
        assert board.legal_move_count() == board.perft(1) == len(moves)
        if case.mover:
            assert sorted(move.to for move in moves if move.piece == case.mover) == sorted(marked)
            around = {near for cell in stacks for near in cell.neighbors()}
            assert {to for to in around if board.is_legal(Move(case.mover, to))} == set(marked)
        assert {text: refusal(board, text) for text in case.illegal} == case.illegal


def played(board, moves):
    for move in moves:
        board.push(move)
    return board


@pytest.mark.parametrize("name", BY_NAME)
def test_rule(board_class, name):
    holds(board_class, name)


# Pieces and placing


@pytest.mark.parametrize("bugs", ["", "M", "L", "P", "ML", "MP", "LP", "MLP"])
def test_each_game_type_has_its_pieces(board_class, bugs):
    board = board_class(f"Base+{bugs}".rstrip("+"))
    for color in ("white", "black"):
        assert board.hand(color) == [color[0] + name for name in [*BASE_HAND, *bugs]]


def test_white_starts_with_any_bug_on_the_origin(board_class):
    board = board_class("Base+MLP")
    firsts = ["wQ", "wS1", "wB1", "wG1", "wA1", "wM", "wL", "wP"]
    assert board.legal_moves() == [Move(piece, (0, 0)) for piece in firsts]
    reason = "wS1 can't be placed there: the first piece goes on (0, 0)"
    assert refusal(board, Move("wS1", (1, 0))) == reason


def test_the_printed_rules_let_the_queen_open(board_class):
    assert board_class("Base;;;wQ;bQ wQ-").stacks() == {(0, 0): ("wQ",), (1, 0): ("bQ",)}


def test_the_tournament_rule_bans_the_queen_on_each_first_turn(board_class):
    board = board_class("Base", tournament=True)
    ban = "can't be placed: the tournament rule bans the Queen on the first turn"
    assert refusal(board, "wQ") == f"wQ {ban}"
    board.push("wS1")
    assert refusal(board, "bQ wS1-") == f"bQ {ban}"
    assert played(board, ["bS1 wS1-", "wQ -wS1", "bQ bS1-"]).ply == 4


def test_a_new_piece_touches_the_hive(board_class):
    reason = "wA1 can't be placed there: it wouldn't touch the hive"
    assert refusal(board_class(FOUR_IN_A_ROW), Move("wA1", (-3, 0))) == reason


def test_a_destination_is_named_by_a_piece_on_the_board(board_class):
    board = board_class(FOUR_IN_A_ROW)
    assert refusal(board, "wA1") == "wA1 needs a destination after the first move"
    assert refusal(board, "wA1 -wG1") == "wG1 isn't on the board"


# Throws, passing and the end


def test_a_piece_that_was_just_placed_is_not_stunned(board_class):
    assert board_class("Base+P;;;wP;bS1 wP-").stunned is None


def test_a_thrown_piece_is_free_again_on_its_next_turn(board_class):
    board = board_class(BY_NAME["the_piece_that_was_just_thrown_does_not_move"].game)
    assert not board.is_legal("wA1 /bP")
    assert played(board, ["wG1 wA2-", "bG1 bP/"]).is_legal("wA1 /bP")


def test_the_pass_is_then_the_one_legal_move(board_class):
    assert board_class(BY_NAME["a_side_with_no_move_passes"].game).legal_moves() == [Move.PASS]


@pytest.mark.parametrize(
    ("name", "outcome"),
    [
        ("a_surrounded_queen_loses", Outcome("black", "surrounded")),
        ("a_covered_queen_can_be_surrounded", Outcome("white", "surrounded")),
        ("both_queens_surrounded_at_once_is_a_draw", Outcome(None, "both_surrounded")),
    ],
)
def test_a_finished_game_has_no_legal_moves(board_class, name, outcome):
    board = board_class(BY_NAME[name].game)
    assert (board.outcome, board.legal_moves()) == (outcome, [])


# Repetition. Drift, unclaimed draws, perft and the option are in test_board.py.


def test_like_pieces_are_interchangeable_in_a_repetition(board_class):
    board = board_class(f"{FOUR_IN_A_ROW};wA1 \\wQ;bA1 bQ-;wA2 /wQ;bA2 bA1-")
    black = ["bA2 bA1/", "bA2 bA1\\", "bA2 bA1-"]
    for one, other in [("wA1", "wA2"), ("wA2", "wA1")]:
        swap = [f"{one} -wQ", f"{other} \\wQ", f"{one} /wQ"]
        for move in (move for pair in zip(swap, black, strict=True) for move in pair):
            assert board.outcome is None
            board.push(move)
    assert board.outcome == Outcome(None, "repetition")


def test_the_side_to_move_tells_positions_apart(board_class):
    board = board_class(f"{FOUR_IN_A_ROW};wA1 -wQ;bA1 bQ-")
    start = board.stacks()
    played(board, ["wA1 \\wQ", "bA1 bQ/", "wA1 /wQ", "bA1 bQ-", "wA1 -wQ"])
    assert board.stacks() == start
    played(board, ["bA1 bQ/", "wA1 \\wQ", "bA1 bQ-", "wA1 -wQ"])
    assert (board.stacks(), board.outcome) == (start, None)


@pytest.mark.parametrize(("near", "is_drawn"), [("wP", False), ("wM", True), ("wG1", True)])
def test_the_last_move_counts_only_if_it_prevents_a_throw(board_class, near, is_drawn):
    board = board_class(f"Base+MP;;;wS1;bS1 wS1-;wQ -wS1;bQ bS1-;{near} -wQ;bA1 bQ-;wA1 /wS1")
    start = played(board, [f"bA1 -{near}", "wB1 \\wS1", "bB1 bQ-"]).stacks()
    # The start follows a placement, but each lap ends with a move of the Ant.
    played(board, ["wA1 wS1\\", f"bA1 \\{near}", "wA1 /wS1", f"bA1 -{near}"] * 2)
    assert board.stacks() == start
    assert (board.outcome is not None) == is_drawn


# Where other engines went wrong


def test_a_spiders_visited_cells_are_not_shared_between_its_paths(board_class):
    holds(board_class, "a_spiders_visited_cells_are_kept_per_path")


def test_a_beetle_on_a_stack_is_not_counted_as_pinned(board_class):
    assert board_class(BY_NAME["the_top_of_a_stack_is_never_pinned"].game).pinned() == {"bQ"}


def test_a_beetle_on_the_ground_does_not_step_between_two_empty_flanks(board_class):
    holds(board_class, "a_beetle_on_the_ground_stays_in_touch_during_its_step")


def test_a_ladybug_does_not_pass_between_two_higher_stacks(board_class):
    ways = ("up", "across", "down")
    holds(board_class, *(f"two_stacks_stop_a_ladybug_going_{way}" for way in ways))


def test_no_move_is_listed_twice(board_class):
    for case in CASES:
        moves = board_class(case.game).legal_moves()
        assert len(set(moves)) == len(moves), case.name


def test_a_covered_piece_named_as_the_mover_is_an_illegal_move(board_class):
    holds(board_class, "naming_a_covered_piece_does_not_move_the_one_on_top")


@pytest.mark.parametrize("color", ["white", "black"])
def test_the_queen_is_due_on_her_own_sides_fourth_turn(board_class, color):
    board = board_class(BY_NAME[f"{color}s_queen_is_due_on_the_fourth_turn"].game)
    assert {move.piece for move in board.legal_moves()} == {f"{color[0]}Q"}


def test_the_second_occurrence_is_no_draw(board_class):
    board = played(board_class(FOUR_IN_A_ROW), SHUFFLE)
    assert board.outcome is None
    assert played(board, SHUFFLE).outcome == Outcome(None, "repetition")
    assert refusal(board, SHUFFLE[0]) == "the game is over"


@pytest.mark.parametrize(
    ("back", "ahead", "end"),
    [("-{}", "{}-", (15, 0)), ("\\{}", "{}\\", (0, 15)), ("/{}", "{}/", (15, -15))],
)
def test_the_grid_does_not_wrap_under_a_line_of_28(board_class, back, ahead, end):
    order = ["S1", "Q", "S2", "B1", "B2", "A1", "A2", "M", "L", "P", "G1", "G2", "G3", "A3"]
    board = board_class(f"Base+MLP;;;wS1;bS1 {ahead.format('wS1')}")
    for last, name in pairwise(order):
        played(board, [f"w{name} {back.format('w' + last)}", f"b{name} {ahead.format('b' + last)}"])
    assert len(board.pinned()) == 26
    # The other 27 have 2 * 27 + 4 cells round them, and the Ant stands on one.
    assert [move.piece for move in board.legal_moves()] == ["wA3"] * 57
    assert board.is_legal(Move("wA3", end))


def test_a_hive_walks_away_for_ever(board_class):
    board = played(board_class("Base;;;wQ;bQ wQ-", repetition=False), ["wQ \\bQ", "bQ wQ-"] * 1000)
    assert board.stacks() == {(1000, -1000): ("wQ",), (1001, -1000): ("bQ",)}
    assert board.outcome is None
    # Two steps of the Queen, and four other bugs on three cells.
    assert board.legal_move_count() == 2 + 4 * 3


def test_perft_is_right_at_depth_7():
    """The count is Mzinga's. test_published.py has the others, and depth 8 under `--deep`."""
    assert Board("Base", tournament=True).perft(7) == 181_641_900


@pytest.mark.parametrize("name", ["a_side_with_no_move_passes", "a_stack_may_be_seven_high"])
def test_perft_is_right_in_the_middle_game(board_class, name):
    def count(board, depth):
        total = 0
        for move in board.legal_moves():
            board.push(move)
            total += count(board, depth - 1) if depth > 1 else board.legal_move_count()
            board.pop()
        return total

    game = BY_NAME[name].game
    assert board_class(game).perft(3) == count(Board(game, repetition=False), 2)


def test_a_spider_may_end_one_step_from_its_start_by_going_round_a_hole(board_class):
    board = board_class(
        r"Base+ML;;;wS1;bA1 wS1-;wM -wS1;bG1 bA1/;wA1 wM\;bM \bG1;wQ wA1\;bQ bA1\;wM wQ-;bL -bM;"
        r"wA2 -wA1;bB1 bG1-;wG1 \wA2;bA2 bQ-;wL wG1/;bG2 bA2/"
    )
    # From (0, 0), the paths run both ways round the hole: by (-1, 0), (0, -1) and (1, -1).
    assert {move.to for move in board.legal_moves() if move.piece == "wS1"} == {(1, -1), (-1, 0)}
