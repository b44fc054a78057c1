"""`review.analyse`. Only forced wins are asked of the real engine; scores come from a script."""

import json
import math
from types import SimpleNamespace

import pytest
from short_games import HOSTILE, MISSED, MUST_PASS, PAST_REPETITION, REPEATED, WINNING_MOVE, WON

from hive_core import Board, Color, HiveError, records, review


@pytest.fixture(scope="module")
def missed():
    return review.analyse(Board(MISSED), depth=2)


def test_a_missed_win_names_the_winning_move(missed):
    (move,) = missed.missed_wins
    assert (move.ply, move.color, move.move) == (9, Color.WHITE, "wQ /wA2")
    assert (move.before.winner, move.before.win_in, move.better) == (Color.WHITE, 1, WINNING_MOVE)
    assert move in missed.turning_points
    assert "   9  wQ /wA2    White misses a forced win in 1. Better: wQ -bQ\n" in str(missed)


def test_a_move_that_allows_a_forced_win_is_a_turning_point(missed):
    move = missed.moves[7]
    assert move.verdict
    assert "allows a forced win in 1" in str(missed)
    board = missed.game.board(7)
    board.push(move.better)
    for reply in board.legal_moves():
        board.push(reply)
        assert board.outcome is None
        board.pop()


def test_a_win_that_is_taken_is_no_fault():
    board = Board(WON)
    won = review.analyse(board, depth=2)
    assert (won.moves[-1].verdict, won.moves[-1].loss, won.moves[-1].better) == (None, 0, None)
    assert list(map(str, won.evaluations[-2:])) == ["White wins in 1", "White wins"]
    assert won.evaluations[-1].expected(Color.BLACK) == 0
    assert board == Board(WON)


@pytest.mark.parametrize("game", ["Base", f"{MUST_PASS};pass", REPEATED, PAST_REPETITION])
def test_each_position_gets_an_evaluation_and_a_legal_line(game):
    final = Board(game)
    reviewed = review.analyse(final, nodes=500)
    assert len(reviewed.evaluations) == final.ply + 1
    texts = final.game_string().split(";")[3:]
    assert [move.move for move in reviewed.moves] == texts
    for ply, view in enumerate(reviewed.evaluations):
        board = Board(";".join(["Base", "", "", *texts[:ply], *view.line]), repetition=False)
        assert board.ply > ply or (game, ply, str(view)) == (REPEATED, final.ply, "draw")


def scripted(monkeypatch, scores):
    """Review `wS1;bS1 wS1-`. The engine would play Ants, and scores for White by the last piece."""

    def search(board, **limits):
        score = scores.get(board.peek().piece if board.ply else "start", 0)
        score *= 1 if board.turn is Color.WHITE else -1
        win_in = int(math.copysign(30000 - abs(score), score)) if abs(score) > 29000 else None
        move = next(move for move in board.legal_moves() if move.piece.bug == "A")
        return SimpleNamespace(move=move, pv=[move], score=score, win_in=win_in, depth=1)

    engine = SimpleNamespace(search=search)
    monkeypatch.setattr("hive_core.review._analysis.Engine", lambda threads: engine)
    return review.analyse(Board("Base;;;wS1;bS1 wS1-"))


@pytest.mark.parametrize(
    ("scores", "verdict", "loss"),
    [
        ({"bS1": -400}, None, 0),
        ({"bS1": 100}, None, 0.122),
        ({"bS1": 150}, "mistake", 0.179),
        ({"bS1": 400}, "blunder", 0.381),
        # The engine's own move looks as bad, once it is searched as far.
        ({"bS1": 400, "bA1": 400}, None, 0),
        ({"wS1": 1500, "bA1": 1500, "bS1": 29997}, None, 0.001),
        ({"wS1": -29997, "bS1": -1500}, "missed_win", 0.001),
        ({"wS1": -29997, "bS1": -29994}, None, 0),
    ],
)
def test_black_s_move_is_judged_by_the_expected_result_it_gives_up(
    monkeypatch, scores, verdict, loss
):
    move = scripted(monkeypatch, scores).moves[1]
    assert (move.verdict, round(move.loss, 3)) == (verdict, loss)
    assert (move.before.score, move.after.score) == (scores.get("wS1", 0), scores["bS1"])


def test_a_forced_move_is_worth_what_follows_it(monkeypatch):
    def search(board, **limits):
        move = board.legal_moves()[0]
        score, win_in = (29997, 3) if board.ply == 7 else (0, None)
        return SimpleNamespace(move=move, pv=[move], score=score, win_in=win_in, depth=3)

    engine = SimpleNamespace(search=search)
    monkeypatch.setattr("hive_core.review._analysis.Engine", lambda threads: engine)
    view = review.analyse(Board(MUST_PASS)).evaluations[-1]
    assert (str(view), view.score, view.line[0]) == ("Black wins in 4", -29996, "pass")


def test_the_report(monkeypatch):
    lines = str(scripted(monkeypatch, {"wS1": -400, "bS1": -400})).splitlines()
    assert lines == [
        "White vs Black, Base. White to move.",
        "",
        " Ply  Move            Score for White  White's expected result",
        "                                   +0  ##########..........  50%",
        "   1  wS1 ??                     -400  ##..................  12%",
        "   2  bS1 wS1-                   -400  ##..................  12%",
        "",
        "Turning points",
        "   1  wS1        White's blunder: from 50% to 12%. Better: wA1",
        "                 Best line: wA1",
        "",
        "White: mistakes 0, blunders 1, missed wins 0",
        "Black: mistakes 0, blunders 0, missed wins 0",
    ]


def test_json_version_1(missed):
    document = json.loads(missed.to_json())
    assert list(document) == ["format", "version", "game", "tags", "evaluations", "moves"]
    assert (document["format"], document["version"]) == ("hive-core-review", 1)
    assert Board(document["game"]) == Board(MISSED)
    view, move = document["evaluations"][8], document["moves"][8]
    assert view.pop("depth") >= 1
    assert view == {
        "ply": 8,
        "expected": 1,
        "score": 29999,
        "winner": "white",
        "win_in": 1,
        "line": [WINNING_MOVE],
    }
    assert 0 <= move.pop("loss") <= 1
    assert move == {
        "ply": 9,
        "color": "white",
        "move": "wQ /wA2",
        "verdict": "missed_win",
        "better": WINNING_MOVE,
    }


def test_names_stay_text():
    game = records.Game.from_board(Board(), tags={"White": HOSTILE})
    reviewed = review.analyse(game, depth=1)
    game.tags.clear()
    assert HOSTILE.replace("\x1b", r"\x1b") in str(reviewed)
    assert json.loads(reviewed.to_json())["tags"] == {"White": HOSTILE}


@pytest.mark.parametrize(
    "limits", [{"time": -1}, {"time": math.nan}, {"depth": -1}, {"threads": 0}]
)
def test_a_bad_limit_is_named(limits):
    with pytest.raises(HiveError, match=next(iter(limits))):
        review.analyse(Board(WON), **limits)


def test_a_game_string_is_not_a_game():
    with pytest.raises(TypeError, match="not str"):
        review.analyse(WON)
