"""Positions without a history: `from_stacks` and position strings, on both boards."""

import copy
import pickle
import shlex
from pathlib import Path
from random import Random
from types import MappingProxyType

import pytest
import steered_games
from differential import Pair
from random_set_ups import random_arguments, set_ups

from hive_core import Board, HiveError, IllegalMoveError, Move, NotationError, Piece, reference
from hive_core.verify._probes import doubtful_move

STORED = Path(__file__).with_name("stored")
EXAMPLE = "hive1:Base+MLP:1,wA1/wQ,wS1+bB1,bQ:white:ply=8:stunned=bB1:at=-1,-1"
QUEENS = {(0, 0): ["wQ"], (1, 0): ["bQ"]}


def row(*stacks):
    return {(q, 0): stack.split("+") for q, stack in enumerate(stacks)}


def outcome_of(make, *arguments, **keywords):
    try:
        return make(*arguments, **keywords).game_string()
    except HiveError as error:
        return type(error), str(error)


def test_both_boards_accept_and_refuse_the_same_set_ups():
    random, refused = Random(0), 0
    for _ in range(1500):
        stacks, keywords = random_arguments(random)
        if random.random() < 0.2:
            cell = random.choice(list(stacks))
            stacks[cell] = random.choice([(), (*stacks[cell], random.choice(list(Piece)))])
        expected = outcome_of(reference.Board.from_stacks, stacks, **keywords)
        assert outcome_of(Board.from_stacks, stacks, **keywords) == expected
        refused += isinstance(expected, tuple)
    assert 300 < refused < 1200


def test_both_boards_play_alike_from_a_set_up_and_undo_to_it():
    random = Random(1)
    for start in set_ups(200, seed=1):
        pair = Pair(start.position_string(), tournament=start.tournament)
        moves = pair.compare()
        pair.compare_thoroughly(moves)
        for _ in range(4):
            if moves:
                pair.try_move(doubtful_move(random, pair.core, moves))
                pair.ask("push", pair.ask("uhp", random.choice(moves)))
                moves = pair.compare()
        assert Board(pair.ask("game_string"), **pair.options) == pair.core
        while pair.ask("pop") is not IndexError:
            pair.compare()
        assert pair.core == start
        assert (pair.core.key, pair.core.stunned) == (start.key, start.stunned)


def test_every_played_position_can_be_set_up():
    for played in steered_games.positions():
        if played.outcome and played.outcome.reason == "repetition":
            continue
        board = Board.from_stacks(
            played.stacks(),
            turn=played.turn,
            game=played.game_type,
            last_moved=played.stunned,
            ply=played.ply,
        )
        assert board == Board(played.position_string())
        for name in ("key", "ply", "stunned", "outcome"):
            assert getattr(board, name) == getattr(played, name)
        assert (board.stacks(), board.legal_moves()) == (played.stacks(), played.legal_moves())


@pytest.mark.parametrize("shift", [(2**25 - 1, 2**25 - 1), (3, -(2**25)), (10**9 - 40, 40 - 10**9)])
def test_keys_ignore_where_the_hive_is(shift):
    for board in set_ups(100, seed=2):
        q0, r0 = min(board.stacks())
        keys = set()
        for dq, dr in (0, 0), shift:
            stacks = {(q - q0 + dq, r - r0 + dr): s for (q, r), s in board.stacks().items()}
            moved = Board.from_stacks(stacks, turn=board.turn, last_moved=board.stunned)
            keys.add((moved.key, moved.canonical_key()))
        assert keys == {(board.key, board.canonical_key())}


@pytest.mark.parametrize(
    ("stacks", "turn", "ply"),
    [
        ({}, "white", 0),
        (row("wQ"), "black", 1),
        (row("wQ"), "white", 2),
        (row("bQ"), "white", 2),
        (row("bQ"), "black", 3),
        (row("wQ", "bQ+wB1", "wA1"), "black", 5),
        (row("wQ", "bQ+wB1", "wA1"), "white", 6),
    ],
)
def test_the_default_ply_is_the_least_that_fits(board_class, stacks, turn, ply):
    assert board_class.from_stacks(stacks, turn=turn).ply == ply
    with pytest.raises(HiveError, match="ply"):
        board_class.from_stacks(stacks, turn=turn, ply=ply - 2)


def test_no_pieces_is_the_usual_start(board_class):
    board = board_class.from_stacks({}, turn="white", game="Base+L")
    assert board == board_class("Base+L") == board_class(board.position_string())
    assert (board.start, board.game_string()) == ("Base+L", "Base+L;NotStarted;White[1]")


def test_the_lowest_of_like_pieces_in_hand_enters_next(board_class):
    board = board_class.from_stacks(row("wA2", "wG2", "wQ", "bQ"), turn="white", game="Base")
    assert {move.piece for move in board.legal_moves()} & set(board.hand("white")) == {
        "wS1", "wB1", "wG1", "wA1",
    }  # fmt: skip
    with pytest.raises(IllegalMoveError, match="wA1 enters first"):
        board.push("wA3 -wA2")


def test_a_late_queen_is_due_and_a_side_with_no_piece_passes(board_class):
    board = board_class.from_stacks(row("wA1", "wA2"), turn="white", ply=40)
    assert {move.piece for move in board.legal_moves()} == {"wQ"}
    board.push("wQ -wA1")
    assert board.legal_moves() == [Move.PASS]


def test_the_second_piece_goes_beside_the_first_wherever_that_is(board_class):
    board = board_class.from_stacks({(50, -7): "bQ"}, turn="white")
    assert {move.to for move in board.moves_of("wA1")} == set(board.location("bQ").neighbors())


def test_a_finished_position_can_be_set_up(board_class):
    board = board_class("hive1:Base:1,wA1,wA2/wA3,bQ,wG1/wG2,wQ:black")
    assert (board.outcome, board.legal_moves()) == (("white", "surrounded"), [])
    assert board_class(board.game_string()) == board
    with pytest.raises(IndexError):
        board.pop()


def test_the_start_counts_toward_a_repetition(board_class):
    board = board_class.from_stacks(row("wQ", "wS1", "bS1", "bQ"), turn="white")
    for move in ["wQ \\wS1", "bQ bS1/", "wQ -wS1", "bQ bS1-"] * 2:
        assert board.outcome is None
        board.push(move)
    assert board.outcome == (None, "repetition")


def test_a_stunned_piece_is_stunned_again_after_an_undo(board_class):
    board = board_class.from_stacks(row("wQ", "bQ", "bP", "wA1"), turn="white", last_moved="wA1")
    board.push(board.legal_moves()[0])
    board.pop()
    assert (board.stunned, board.moves_of("wA1")) == ("wA1", [])


def test_a_set_up_board_is_copied_pickled_and_shown(board_class):
    board = board_class(EXAMPLE, tournament=True)
    board.push("wA2 \\wA1")
    shown = eval(repr(board), {"Board": Board, "reference": reference})
    for twin in (copy.deepcopy(board), pickle.loads(pickle.dumps(board)), shown):
        assert twin == board
        twin.pop()
        assert twin == board_class(board.start, tournament=True) != board


def test_boards_from_other_starts_differ(board_class):
    others = [{"turn": "black"}, {"ply": 4}, {"game": "Base"}, {"repetition": False}]
    board = board_class.from_stacks(QUEENS, turn="white")
    for other in others:
        assert board != board_class.from_stacks(QUEENS, **{"turn": "white"} | other)
    assert board != board_class.from_stacks({(1, 0): ["wQ"], (2, 0): ["bQ"]}, turn="white")
    assert board != board_class("Base+MLP;InProgress;White[2];wQ;bQ wQ-")
    loose = MappingProxyType({(0, 0): "WQ", (1, 0): ("bq",), (9, 9): []})
    assert board == board_class.from_stacks(loose, turn="white")


@pytest.mark.parametrize(
    ("stacks", "keywords", "message"),
    [
        (QUEENS | {(3, 0): ["wA1"], (4, 0): ["bA2"]}, {}, "nothing joins wQ, bQ to wA1, bA2"),
        ({(0, 0): ["wQ"], (1, 1): ["bQ"]}, {}, "nothing joins wQ to bQ"),
        ({(-(10**9), 10**9): ["wQ"], (10**9, -(10**9)): ["bQ"]}, {}, "nothing joins wQ to bQ"),
        (row("wQ", "wB1+wB1"), {}, "wB1 is on the board twice"),
        (row("wQ", "wM", "bP"), {"game": "Base+L"}, r"Base\+L has no wM, bP"),
        (row("wQ+bB1+wL"), {}, "wL can't be on top of bB1"),
        ({(10**9 + 1, 0): ["wQ"]}, {}, "coordinates of wQ must be"),
        ({(0, 0): ["wQ"], (2**32 + 1, 0): ["bQ"]}, {}, "coordinates of bQ must be"),
        ({(0, -(10**30)): ["wQ"]}, {}, "coordinates of wQ must be"),
        (QUEENS, {"ply": 3}, "ply 3 is black's turn, not white's"),
        (QUEENS, {"ply": -2}, "ply must be 2 or more, to place wQ"),
        (row("wQ", "bQ", "bA1"), {"ply": 2}, "ply must be 4 or more, to place bQ, bA1"),
        (QUEENS, {"ply": 2**70}, "ply must be 1000000000 or less"),
        ({}, {"turn": "black"}, "an empty board is the start"),
        ({}, {"ply": 2}, "an empty board is the start"),
        (QUEENS, {"last_moved": "bA1"}, "bA1 can't have moved last: it isn't on the board"),
        (row("wQ", "bQ+wB1"), {"last_moved": "bQ"}, "wB1 is on top of it"),
        (row("wQ", "bA1"), {"last_moved": "bA1"}, "bQ isn't placed"),
        (row("bQ"), {"last_moved": "bQ"}, "it is the only piece"),
        (row("wQ", "bA1", "bQ"), {"last_moved": "bA1"}, "would have been split"),
        (QUEENS, {"last_moved": "wQ"}, "nothing that could have thrown it"),
        (row("wQ", "bM", "bQ"), {"last_moved": "wQ"}, "nothing that could have thrown it"),
        (row("wQ+wB1", "bP", "bQ"), {"last_moved": "wB1"}, "nothing that could have thrown it"),
        (row("wX"), {}, "can't read 'wX' as a piece"),
        (QUEENS, {"turn": "red"}, "can't read 'red' as a color"),
        (QUEENS, {"game": "Base;NotStarted"}, "as a game type"),
    ],
)
def test_an_impossible_set_up_is_refused(board_class, stacks, keywords, message):
    with pytest.raises(HiveError, match=message):
        board_class.from_stacks(stacks, **{"turn": "white"} | keywords)


@pytest.mark.parametrize(
    ("stacks", "keywords"),
    [
        ([((0, 0), ["wQ"])], {}),
        ({0: ["wQ"]}, {}),
        ({(0, 0, 0): ["wQ"]}, {}),
        ({(0.5, 0): ["wQ"]}, {}),
        ({(0, 0): {"wQ"}}, {}),
        ({(0, 0): [1]}, {}),
        *[(QUEENS, {name: 2.0}) for name in ("turn", "game", "last_moved", "ply", "tournament")],
    ],
)
def test_a_wrong_type_is_refused(board_class, stacks, keywords):
    with pytest.raises(TypeError):
        board_class.from_stacks(stacks, **{"turn": "white"} | keywords)


def test_a_position_string_means_what_the_manual_says(board_class):
    board = board_class(EXAMPLE)
    stacks = {(0, -1): ("wA1",), (-1, 0): ("wQ",), (0, 0): ("wS1", "bB1"), (1, 0): ("bQ",)}
    assert (board.stacks(), board.turn, board.ply) == (stacks, "white", 8)
    # No white thrower is beside the Beetle, so its last move doesn't matter.
    assert board.position_string() == EXAMPLE.replace(":stunned=bB1", "")
    loose = " HIVE1 : base+plm : 1, WA1 / wq,ws1 + bb1,bq,3 : White : AT = -1, -1 : ply=8\n"
    assert board_class(loose) == board


def test_a_position_string_needs_no_quotes():
    for board in set_ups(100, seed=3):
        assert shlex.quote(board.position_string()) == board.position_string()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("hive2:Base:wQ:black", "version '2'.*later release"),
        ("hive:Base:wQ:black", "as a position string"),
        ("hive1:Base:wQ", "as a position string"),
        ("hive1:Chess:wQ:black", "'Chess' as a game type"),
        ("hive1:Base:wQ:b", "'b' as a color"),
        ("hive1:Base::white", "'' as a piece"),
        ("hive1:Base:3:white", "'3' as rows of pieces"),
        ("hive1:Base:wQ,0,bQ:white", "'0' as a number of empty cells"),
        ("hive1:Base:wQ:black:ply=x", "'ply=x' as a field"),
        ("hive1:Base:wQ:black:at=1", "'at=1' as a field"),
        ("hive1:Base:wQ:black:moved=wQ", "'moved=wQ' as a field"),
        ("hive1:Base:wQ:black:ply=1:ply=3", "gives ply twice"),
    ],
)
def test_an_unreadable_position_string_is_refused(board_class, text, message):
    with pytest.raises(NotationError, match=message):
        board_class(text)


def test_both_boards_read_damaged_position_strings_alike():
    random, read = Random(4), 0
    scraps = [*":/,+-=;0129 wbQé", "", "9" * 5000, "ply=", "at=", "wB1"]
    for board in set_ups(100, seed=4):
        for _ in range(20):
            text = board.position_string()
            at = random.randrange(len(text))
            text = text[:at] + random.choice(scraps) + text[at + random.randint(0, 2) :]
            answers = [outcome_of(kind, text) for kind in (Board, reference.Board)]
            if isinstance(answers[0], str) or isinstance(answers[1], str):
                assert answers[0] == answers[1]
                read += 1
    assert read > 100


def test_a_game_that_passes_the_limits_says_so_and_is_still_a_game_string(board_class):
    edge = {(10**9 - 1, 0): ["bQ"], (10**9, 0): ["wQ"]}
    for keywords in {"stacks": edge}, {"stacks": row("bQ", "wQ"), "ply": 10**9}:
        board = board_class.from_stacks(**keywords, turn="white")
        board.push("wA1 wQ-")
        with pytest.raises(HiveError, match="has gone further"):
            board.position_string()
        assert board_class(board.game_string()) == board


def stored_board(board_class):
    board = board_class("hive1:Base+MP:2,wA2/wQ,wS1+bB1,bP,bQ:white:ply=30:stunned=wA2:at=7,-3")
    board.push("wA1 -wQ")
    return board


def test_a_stored_set_up_opens(board_class):
    board = stored_board(board_class)
    assert (STORED / "set-up-1.uhp").read_text() == board.game_string()
    assert board_class((STORED / "set-up-1.uhp").read_text()) == board
    assert board in pickle.loads((STORED / "set-up-boards-1.pickle").read_bytes())
