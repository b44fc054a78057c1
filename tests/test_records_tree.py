"""Editing a game through its nodes, and the times that they keep."""

import copy
import pickle
import random
from itertools import islice

import pytest
from short_games import PAST_REPETITION, REPEATED, WON

from hive_core import Board, HiveError, IllegalMoveError, NotationError, records
from hive_core.records import Game, dumps, loads, read

TEXT = "1. wL! {a} 2. bG1 -wL? {b [%clk 0:01:00]} ({Or} 2. bA1 wL-!! {c} 3. wQ -wL) 3. wQ wL/ {d}"


@pytest.fixture
def game():
    return loads(TEXT)[0]


def test_a_game_that_is_only_read_and_written_makes_no_nodes():
    (game,) = loads("1. wL! {a [%clk 0:01:00]} 2. bG1 -wL")
    assert loads(dumps(game)) == [pickle.loads(pickle.dumps(game))] == [game]
    assert not game._main


def test_the_dicts_and_the_nodes_are_the_same_annotations(game):
    comments, (_, first, second, _) = game.comments, game.root.line()
    game.comments[1], second.comment, second.marks = "new", "", "$5"
    assert (first.comment, comments, game.marks) == ("new", {1: "new", 3: "d"}, {1: "!", 2: "!?"})


def test_annotations_go_with_their_moves(game):
    played, other = game.root.children[0].children
    other.children[0].promote()
    assert game.moves == Board("Base+L;;;wL;bA1 wL-;wQ -wL").history
    assert (game.comments, game.marks) == ({1: "a\nOr", 2: "c"}, {1: "!", 2: "!!"})
    assert (played.comment, played.clock, played.is_main, other.clock) == ("b", 60, False, None)
    other.remove()
    assert (game.comments, game.marks) == ({1: "a\nOr", 2: "b", 3: "d"}, {1: "!", 2: "?"})
    assert game.board() == played.children[0].board() == Board("Base+L;;;wL;bG1 -wL;wQ wL/")
    for edit in other.promote, other.remove, lambda: other.children[0].add("bQ bA1-"):
        with pytest.raises(HiveError, match="was removed"):
            edit()


def test_a_move_that_is_there_is_not_added_again(game):
    assert game.root.add_line(["wL", "bA1 wL-"]).comment == "c"
    assert game == loads(TEXT)[0]


@pytest.mark.parametrize(
    ("edit", "error"),
    [
        (lambda root: root.add("bQ"), IllegalMoveError),
        (lambda root: root.add("hello"), NotationError),
        (lambda root: root.add(None), TypeError),
        (lambda root: root.add_line(["wQ", "bQ wQ-", "wA1 bQ-"]), IllegalMoveError),
        (lambda root: root.add_line("wQ"), TypeError),
        (lambda root: root.remove(), HiveError),
        (lambda root: setattr(root, "marks", "!"), HiveError),
        (lambda root: setattr(root, "comment", None), TypeError),
        (lambda root: setattr(root, "clock", float("nan")), HiveError),
        (lambda root: setattr(root.children[0], "preface", "Or"), HiveError),
    ],
)
def test_a_refused_edit_changes_nothing(game, edit, error):
    with pytest.raises(error):
        edit(game.root)
    assert game == loads(TEXT)[0]
    assert game.root.add("wQ").board() == Board("Base+L;;;wQ")


def test_play_goes_on_past_a_repetition_but_not_past_a_win():
    game = Game.from_board(Board(REPEATED))
    tip, plies = game.root.line()[-1], len(game.moves)
    assert tip.board().outcome.reason == "repetition"
    tip.add_line(Board(PAST_REPETITION).history[plies:])
    assert (game.board(), tip.board().outcome) == (Board(PAST_REPETITION), None)
    tip.children[0].remove()
    assert game.board().outcome.reason == "repetition"
    with pytest.raises(IllegalMoveError, match="over"):
        Game.from_board(Board(WON)).root.line()[-1].add("pass")


def test_a_long_game_with_a_long_variation_is_copied_pickled_and_written():
    board, chance = Board("Base;;;wQ;bQ wQ-", repetition=False), random.Random(0)
    game = Game.from_board(board)
    for _ in range(2):
        line = board.copy()
        for _ in range(3000):
            line.push(chance.choice(line.moves_of(f"{line.turn[0]}Q") or line.legal_moves()[:1]))
        tip = game.root.add_line(line.history)
    assert len([*game.root.walk()]) > 5900
    assert loads(dumps(game))[0] == pickle.loads(pickle.dumps(game)) == copy.deepcopy(game) == game
    assert pickle.loads(pickle.dumps(tip)).board() == copy.deepcopy(tip).board() == tip.board()


def test_a_copy_is_edited_apart(game):
    copy.copy(game).root.children[0].remove()
    assert game == loads(TEXT)[0]


def test_the_class_that_old_pickles_name_says_what_replaces_it():
    with pytest.raises(TypeError, match="add_line"):
        records.Variation(["wQ"])


def test_times_are_read_and_other_commands_stay():
    (game,) = loads("1. wL { [%eval 0.3] [%clk 1:02:03.5] [%emt 0:00:07] Good [%csl Ga1] }")
    node = game.root.children[0]
    assert (node.clock, node.elapsed, node.comment) == (3723.5, 7, "[%eval 0.3] Good [%csl Ga1]")
    assert dumps(game).endswith("{[%clk 1:02:03.5] [%emt 0:00:07] [%eval 0.3] Good [%csl Ga1]}\n")


LOG = """(;GM[27]TC[%s]SU[hive]
; P0[1 Pick W 0 wQ]TM[500]; P0[2 Dropb wQ N 13 .]TM[1000]; P0[3 Done ]TM[1500]
; P1[4 Dropb bQ M 13 .]TM[100]; P1[5 Pickb M 13 bQ]TM[200]; P1[6 pdropb bQ O 13 .]TM[300]
; P1[7 Done]TM[4000]; P0[8 OfferDraw]TM[1600]; P0[9 Done]TM[1700]
; P0[10 Dropb wA1 M 13 .]TM[2000]; P0[11 Done ]TM[9000]
; P1[12 Dropb bA1 P 13 .]TM[5000]; P1[13 Done ]TM[70000]; P0[14 Resign]; P0[15 Done]TM[99000])"""


@pytest.mark.parametrize(
    ("control", "tags", "clocks"),
    [
        ("PlusTime 60000 2000", {"TimeControl": "60+2"}, [60.5, 58, 55, 0]),
        ("Fixed 600000", {"TimeControl": "600"}, [598.5, 596, 591, 530]),
        ("None", {}, [None] * 4),
        ("Incremental 9000 10", {"SgfTimeControl": "Incremental 9000 10"}, [None] * 4),
    ],
)
def test_boardspace_s_times_survive_as_pgn(control, tags, clocks):
    (game,) = loads(dumps(loads(LOG % control)[0]))
    assert {name: text for name, text in game.tags.items() if "Time" in name} == tags
    assert [node.clock for node in game.root.line()[1:]] == clocks
    assert [node.elapsed for node in game.root.line()[1:]] == [1.5, 4, 7.5, 66]


def test_real_games_keep_their_times(shared_data):
    games = [*islice(read(shared_data / "boardspace-2024", on_error=lambda error: None), 100)]
    timed = [game for game in games if "TimeControl" in game.tags and game.moves]
    assert len(timed) > 10
    assert all(node.clock is not None for game in timed for node in game.root.line()[1:])
    assert loads("\n".join(map(dumps, games))) == games
