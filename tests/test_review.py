"""`review.analyse`. Exact scores come from a scripted engine, so no test depends on the network."""

import json
import math
import pickle
import random
import threading
from types import SimpleNamespace

import numpy as np
import pytest
import stored_samples
from game_trees import variations
from short_games import HOSTILE, MISSED, MUST_PASS, PAST_REPETITION, REPEATED, WINNING_MOVE, WON

from hive_core import Board, Color, Engine, HiveError, IllegalMoveError, records, review, solve

# White can win at once, and has other moves that win only in five plies.
SLOW_WIN = (
    "hive1:Base+P:1,wS2,wB2+bB2/wA2,bQ/wA3,bA2+wB1/bP/wP,bA1,wS1/wQ,wA1/1,bB1"
    ":white:ply=38:stunned=bA1"
)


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
        assert board.ply > ply or (ply, str(view)) == (Board(REPEATED).ply, "draw")


def use_search(monkeypatch, search):
    engine = SimpleNamespace(search=search, clear=lambda: None)
    monkeypatch.setattr("hive_core.review._searches.Engine", lambda **_: engine)


def scripted(monkeypatch, scores, deeper=None, game="Base;;;wS1;bS1 wS1-"):
    """Review `wS1;bS1 wS1-`. The engine would play Ants, and scores for White by the last piece.

    A search with eight times the nodes takes its scores from `deeper`, where that has them.
    """

    def search(board, *, nodes, **_):
        known = scores | (deeper or {}) if nodes == 800 else scores
        score = known.get(board.peek().piece if board.ply else "start", 0)
        score *= 1 if board.turn is Color.WHITE else -1
        move = next(move for move in board.legal_moves() if move.piece.bug == "A")
        return SimpleNamespace(
            move=move, pv=[move], score=score, win_in=None, depth=1, nodes=1, time=0
        )

    use_search(monkeypatch, search)
    return review.analyse(Board(game), nodes=100)


@pytest.mark.parametrize(
    ("scores", "deeper", "verdict", "shown"),
    [
        ({"bS1": -400}, {}, None, (0, -400)),
        ({"bS1": 40}, {"bS1": 900}, None, (0, 40)),
        ({"bS1": 100}, {}, "inaccuracy", (0, 100)),
        ({"bS1": 150}, {}, "mistake", (0, 150)),
        ({"bS1": 400}, {}, "blunder", (0, 400)),
        # The deeper searches have the last word, and are the ones shown.
        ({"bS1": 400}, {"bS1": 150}, "mistake", (0, 150)),
        ({"bS1": 400}, {"bS1": 20}, None, (0, 20)),
        ({"bS1": 400}, {"wS1": 380, "start": 380}, None, (380, 400)),
    ],
)
def test_black_s_move_is_judged_by_the_scores_that_are_shown(
    monkeypatch, scores, deeper, verdict, shown
):
    move = scripted(monkeypatch, scores, deeper).moves[1]
    assert (move.verdict, (move.before.score, move.after.score)) == (verdict, shown)
    for_black = [1 / (1 + math.exp(score / 200)) for score in shown]
    assert move.loss == pytest.approx(max(0, for_black[0] - for_black[1]))


@pytest.mark.parametrize(
    ("scores", "deeper", "shown"),
    [
        # Both searches are alike, so the later one knows more.
        ({"bA1": 30}, {}, [0, 30, 30]),
        ({"bA1": 400}, {}, [0, 400, 400]),
        # White's move is checked, and a first search doesn't overrule that.
        ({"wS1": -200, "bA1": -180}, {}, [0, -200, -200]),
    ],
)
def test_the_engine_s_own_choice_loses_nothing(monkeypatch, scores, deeper, shown):
    board = Board("Base;;;wS1")
    board.push(next(move for move in board.legal_moves() if move.piece.bug == "A"))
    found = scripted(monkeypatch, scores, deeper, board.game_string())
    assert ([view.score for view in found.evaluations], found.moves[1].loss) == (shown, 0)


@pytest.mark.parametrize("last", [9, 10])
def test_a_score_that_swings_with_the_depth_is_steadied(monkeypatch, last):
    def search(board, *, on_info, **_):
        move = board.legal_moves()[0]
        for depth in range(1, last + 1):
            score = 100 + 80 * (-1) ** depth
            on_info(found := SimpleNamespace(score=score, win_in=None, depth=depth, nodes=2**depth))
        return SimpleNamespace(move=move, pv=[move], **vars(found))

    use_search(monkeypatch, search)
    assert review.analyse(Board(), nodes=100).start.score == pytest.approx(100, abs=20)


def test_a_slow_fall_still_shows_the_costliest_moves(monkeypatch):
    game = "Base;;;wS1;bS1 wS1-;wG1 -wS1;bG1 bS1-;wB1 -wG1"
    found = scripted(
        monkeypatch, {"wS1": -20, "bS1": -20, "wG1": -65, "bG1": -65, "wB1": -95}, {}, game
    )
    assert not found.turning_points
    assert [move.ply for move in found.costliest("white")] == [3, 5, 1]
    assert (found.costliest("white", 1), found.costliest("black")) == ([found.moves[2]], [])
    assert "White's costliest moves: 3. wG1 -wS1 (-6%), 5. " in str(found)
    words = "costly move: from 48% to 42%. Better: wA1"
    assert words in found.annotated().comments[3]
    assert words in found.to_html()
    assert not found.annotated().marks


def test_the_real_game_that_was_lost_without_a_turning_point(shared_data):
    (game,) = records.read(shared_data / "mzinga/games/T!HV-Eucalyx-Jewdoka-2020-12-12-1607.sgf")
    assert len(review.analyse(game, nodes=500).costliest("white")) == 3


def playing(seed):
    """A game between two weak players, which has faults and forced wins in it."""
    board, chance, engine = Board("Base+P"), random.Random(seed), Engine(table_mb=1)
    while board.ply < 40 and not board.outcome:
        is_careless = chance.random() < 0.4
        board.push(
            chance.choice(board.legal_moves())
            if is_careless
            else engine.search(board, depth=1).move
        )
    return board


@pytest.fixture(scope="module", params=[0, 2, 3, 4, 5])
def reviewed(request):
    return review.analyse(playing(request.param), nodes=300)


def test_graph_loss_and_verdict_agree(reviewed):
    for move, before, later in zip(
        reviewed.moves, reviewed.evaluations, reviewed.evaluations[1:], strict=False
    ):
        assert (move.before, move.after) == (before, later)
        assert move.loss == max(0, before.expected(move.color) - later.expected(move.color))
        least = {"blunder": 0.3, "mistake": 0.15, "inaccuracy": 0.075, None: 0}
        by_loss = next(verdict for verdict, loss in least.items() if move.loss >= loss)
        assert move.verdict in (by_loss, "missed_win")
        assert move.better != move.move
        assert move.loss < 1e-6 or before.line[0] != move.move


def test_threads_change_nothing(reviewed):
    assert review.analyse(reviewed.game, nodes=300, threads=3) == reviewed


def test_an_effort_is_a_number_of_nodes():
    board = Board("Base;;;wS1")
    assert review.analyse(board).limit == {"nodes": review.EFFORTS["normal"]}
    assert review.analyse(board, effort="quick") == review.analyse(
        board, nodes=review.EFFORTS["quick"]
    )


def assert_same_findings(kept, found):
    assert (str(kept), kept.limit) == (str(found), found.limit)
    assert [(m.loss, m.verdict, m.better) for m in kept.moves] == [
        (m.loss, m.verdict, m.better) for m in found.moves
    ]


def test_a_saved_game_gives_its_review_back(reviewed):
    (saved,) = records.loads(reviewed.to_pgn())
    assert_same_findings(review.Review.from_annotated(saved), reviewed)
    assert review.Review.from_annotated(reviewed.game) is None


@pytest.mark.parametrize("game", ["Base", f"{MUST_PASS};pass", REPEATED, PAST_REPETITION, WON])
@pytest.mark.parametrize("limit", [{"depth": 1}, {"time": 0.001}])
def test_draws_passes_and_wins_are_saved_too(game, limit):
    found = review.analyse(Board(game), **limit)
    assert_same_findings(review.Review.from_annotated(*records.loads(found.to_pgn())), found)


@pytest.mark.parametrize(
    "comment",
    ["", "[%eval 0.3]", "[%eval x] [%pv pass]", "[%eval 0.3] [%pv wQ wQ]", "[%eval #2] [%pv]"],
)
def test_a_saved_review_ends_where_it_is_missing_or_damaged(missed, comment):
    game = missed.annotated()
    game.comments[5] = comment
    kept = review.Review.from_annotated(game)
    assert [move.loss for move in kept.moves] == [move.loss for move in missed.moves[:4]]
    assert kept.game.moves == game.moves[:4]


def test_a_second_review_leaves_nothing_of_the_first(reviewed):
    second = review.analyse(reviewed.annotated(), depth=1)
    clean = review.analyse(reviewed.game, depth=1)
    assert second.annotated() == clean.annotated() != reviewed.annotated()
    assert second.to_html() == clean.to_html()


def test_a_second_review_keeps_what_a_person_wrote(monkeypatch):
    game = records.Game.from_board(Board("Base;;;wS1;bS1 wS1-"), marks={1: "??"})
    nodes = game.root.line()
    scripted(monkeypatch, {"wS1": -400}).annotate(game)
    assert (game.marks, len(game.root.children)) == ({1: "??", 2: "??"}, 2)
    game.root.children[1].comment = "I like this."
    nodes[2].comment += "\nOuch."
    nodes[2].marks += " $18"
    scripted(monkeypatch, {}).annotate(game)
    assert (game.root.line(), game.marks) == (nodes, {1: "??", 2: "$18"})
    assert nodes[2].comment.endswith("] Ouch.")
    assert [len(node.children) for node in nodes] == [2, 1, 0]


def test_a_review_is_written_only_into_its_own_game(missed):
    other = records.Game.from_board(Board(WON))
    with pytest.raises(HiveError, match="doesn't begin with the moves that were reviewed"):
        missed.annotate(other)
    assert other == records.Game.from_board(Board(WON))


def test_a_retry_accepts_any_move_without_a_verdict(monkeypatch):
    found = scripted(monkeypatch, {"bS1": 400, "bG1": 20}, {"bB1": 200})
    tries = ["bS1 wS1-", found.moves[1].better, "bG1 -wS1", "bB1 -wS1"]
    assert [review.accepts(found, 2, move) for move in tries] == [False, True, True, False]
    with pytest.raises(IllegalMoveError):
        review.accepts(found, 2, "wQ -wS1")
    with pytest.raises(HiveError, match="ply must be 2 or less"):
        review.accepts(found, 3, "bG1 -wS1")


def test_a_retry_of_a_missed_win_accepts_a_slower_win():
    board = Board(SLOW_WIN)
    slow = next(move for move in solve(board, 5) if move not in solve(board, 3))
    found = next(
        found
        for move in board.legal_moves()
        if (found := review.analyse(after(board, move), depth=1)).missed_wins
    )
    assert review.accepts(found, 1, slow)
    assert not review.accepts(found, 1, found.moves[0].move)


def after(board, move):
    board = board.copy()
    board.push(move)
    return board


def test_a_winning_line_runs_to_the_win(reviewed):
    for ply, view in enumerate(reviewed.evaluations):
        if view.winner:
            board = reviewed.game.board(ply)
            for move in view.line:
                board.push(move)
            assert (board.outcome.winner, len(view.line)) == (view.winner, view.win_in)


def test_the_solver_agrees_with_each_missed_win(reviewed):
    for move in reviewed.missed_wins:
        board = reviewed.game.board(move.ply - 1)
        assert board.parse_uhp(move.move) not in solve(board, 5)
        assert move.before.win_in > 5 or board.parse_uhp(move.better) in solve(board, 5)


def loses(board, move, plies):
    board, other = after(board, move), board.turn.other
    return board.outcome.winner is other if board.outcome else bool(solve(board, plies - 1))


def careless(seed):
    """A game in which each side crowds the other's Queen, by no network's advice."""
    board, chance = Board("Base"), random.Random(seed)
    while board.ply < 50 and not board.outcome:
        moves = board.legal_moves()
        some = chance.sample(moves, min(len(moves), 5))
        board.push(max(some, key=lambda m: after(board, m).queen_neighbors(board.turn.other)))
    return records.Game.from_board(board)


def puzzles_of(game, plies):
    return review.Review(game=game, start=review.Evaluation(score=0), moves=()).puzzles(plies)


def test_puzzles_are_exact_and_new():
    kinds = set()
    for game in map(careless, range(25)):
        found = puzzles_of(game, 3)
        solutions = [puzzle.game.moves[puzzle.ply] for puzzle in found]
        assert len(set(solutions)) == len(found)
        turns = {(puzzle.ply, not puzzle.win_in) for puzzle in found}
        assert not turns & {(ply + 2, kind) for ply, kind in turns}
        for puzzle, solution in zip(found, solutions, strict=True):
            kinds.add(puzzle.win_in)
            board, tags = puzzle.game.board(puzzle.ply), puzzle.game.tags
            assert board.history == game.moves[: puzzle.ply]
            assert board.uhp_line(puzzle.game.moves[puzzle.ply :]) == list(puzzle.line)
            if puzzle.win_in:
                assert solve(board, puzzle.win_in) == [solution]
                assert solve(board, puzzle.win_in - 1) == []
                assert puzzle.game.board().outcome.winner is board.turn
                assert len(puzzle.line) == puzzle.win_in == int(tags["WinIn"]) <= 3
                assert puzzle.win_in > 1 or game.moves[puzzle.ply] != solution
            else:
                holding = [m for m in board.legal_moves() if not loses(board, m, puzzle.defend_for)]
                assert holding == [solution]
                assert not loses(board, solution, 8)
                assert tags == {"PuzzlePly": str(puzzle.ply), "DefendFor": str(puzzle.defend_for)}
    assert kinds >= {None, 1, 3}


def test_a_win_in_one_that_was_played_is_no_puzzle():
    assert puzzles_of(records.Game.from_board(Board(WON)), 5) == []


def test_a_slower_win_that_the_search_overlooks_is_no_missed_win():
    board = Board(SLOW_WIN)
    quick, slow = solve(board, 1), solve(board, 5)
    assert quick
    assert set(slow) > set(solve(board, 3))
    for move in [*slow, *board.legal_moves()[::6]]:
        played = Board(board.position_string())
        played.push(move)
        (judged,) = review.analyse(played, depth=1).moves
        assert judged.verdict is None or move not in slow
        assert judged.verdict in (None, "missed_win")
        assert (judged.after.winner is Color.WHITE) == (judged.verdict is None)


def test_no_move_is_blamed_in_a_position_that_is_lost_anyway():
    board = Board(SLOW_WIN)
    board.push(next(move for move in solve(board, 5) if move not in solve(board, 4)))
    quick_losses = 0
    for move in board.legal_moves():
        played = Board(board.position_string())
        played.push(move)
        if not played.outcome and solve(played, 1):
            (judged,) = review.analyse(played, depth=1).moves
            assert (judged.verdict, judged.before.winner) == (None, Color.WHITE)
            quick_losses += 1
    assert quick_losses


def test_the_real_game_whose_slower_win_was_called_missed(shared_data):
    (game,) = records.read(shared_data / "boardspace/HV-TheYeti-WeakBot1-2020-03-30-0515.sgf")
    move = review.analyse(game, depth=3).moves[28]
    assert (move.verdict, move.after.winner) == (None, move.color)


def test_a_puzzle(missed):
    (puzzle,) = missed.puzzles()
    assert (puzzle.ply, puzzle.win_in, puzzle.line) == (8, 1, (WINNING_MOVE,))
    (game,) = records.loads(records.dumps(puzzle.game))
    assert (game.board(), game.result, game.tags["PuzzlePly"]) == (Board(WON), "WhiteWins", "8")
    with pytest.raises(HiveError, match="plies must be 1 or more"):
        missed.puzzles(0)


def test_accuracy(monkeypatch):
    scripted_review = scripted(monkeypatch, {"bS1": 400})
    loss = scripted_review.moves[1].loss
    assert scripted_review.accuracy("white") == 100
    assert scripted_review.accuracy(Color.BLACK) == pytest.approx(100 * 0.5 ** (loss / 0.15))
    assert review.analyse(Board("Base;;;wQ"), nodes=100).accuracy("black") is None


def test_the_annotated_game_keeps_the_record_s_own_notes():
    game = records.Game.from_board(Board(MISSED), comments={9: "Mine"}, marks={8: "!"})
    game.root.add("wQ")
    first = review.analyse(game, depth=2)
    (annotated,) = records.loads(first.to_pgn())
    assert annotated == first.annotated() != first.game == game
    assert (annotated.marks[8], annotated.marks[9]) == ("!", "??")
    assert annotated.comments[9].endswith("] Mine\nWhite misses a forced win in 1. Better: wQ -bQ")
    assert variations(annotated)[9] == [Board(WON).history[8:]]
    assert variations(annotated)[1][0] == variations(game)[1][0]
    assert float(annotated.tags["WhiteAccuracy"]) == round(first.accuracy("white"), 1)
    assert review.analyse(annotated, depth=2).annotated() == annotated


def test_vars_has_every_field_also_after_a_pickle(missed):
    for found in missed, pickle.loads(pickle.dumps(missed)):
        assert found == missed
        assert vars(found.moves[8])["better"] == WINNING_MOVE
        assert vars(found)["missed_wins"] == [found.moves[8]]
        assert {"evaluations", "turning_points"} < vars(found).keys()


def test_progress_is_reported_and_can_stop_a_review():
    calls = []
    review.analyse(Board(MISSED), depth=1, on_progress=lambda *call: calls.append(call))
    assert calls == sorted(calls)
    assert (calls[0], calls[-1]) == ((0, 11), (11, 11))
    assert calls.count((11, 11)) == 1
    with pytest.raises(ZeroDivisionError):
        review.analyse(Board(MISSED), depth=1, on_progress=lambda done, _: 1 / (done < 3))


def test_a_stop_ends_searches_that_are_running():
    calls, threads = [None, None], threading.active_count()
    with pytest.raises(IndexError):
        review.analyse(Board("Base+MLP;;;wL"), depth=90, on_progress=lambda *_: calls.pop())
    assert threading.active_count() <= threads


@pytest.mark.parametrize("limit", [{"depth": np.int8(2)}, {"nodes": np.int8(120)}])
def test_numpy_numbers(limit):
    plain = review.analyse(Board(MISSED), **{name: int(n) for name, n in limit.items()})
    assert review.analyse(Board(MISSED), **limit, threads=np.int64(1)) == plain
    assert plain.puzzles(np.int64(3)) == plain.puzzles(3)
    assert review.analyse(Board(MISSED), time=np.float32(0.001)).missed_wins


def test_a_review_draws_itself_in_a_notebook(missed):
    assert missed._repr_html_().startswith("<iframe")
    assert "misses a forced win" in missed._repr_html_()


def test_a_forced_move_is_worth_what_follows_it(monkeypatch):
    def search(board, **limits):
        move = board.legal_moves()[0]
        score = 77 if board.ply == 7 else 0
        return SimpleNamespace(
            move=move, pv=[move], score=score, win_in=None, depth=3, nodes=1, time=0
        )

    use_search(monkeypatch, search)
    view = review.analyse(Board(MUST_PASS), nodes=1).evaluations[-1]
    assert (view.score, view.depth, view.line[0]) == (-77, 4, "pass")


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
        "White's costliest moves: 1. wS1 (-38%)",
        "Black's costliest moves: none",
        "",
        "White: accuracy 17%, inaccuracies 0, mistakes 0, blunders 1, missed wins 0",
        "Black: accuracy 100%, inaccuracies 0, mistakes 0, blunders 0, missed wins 0",
    ]


def test_json(missed):
    document = json.loads(missed.to_json())
    assert (document["format"], document["version"]) == ("hive-core-review", 3)
    assert document["limit"] == {"depth": 2}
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


def test_json_is_written_as_it_was_and_only_adds_to_version_1():
    text = stored_samples.reviewed().to_json()
    assert text == (stored_samples.FOLDER / "review-3.json").read_bytes().decode()
    first = json.loads((stored_samples.FOLDER / "review-1.json").read_bytes())
    added = {"version": 2, "file": None, "number": None, "accuracy": {"white": 9.9, "black": None}}
    second = json.loads((stored_samples.FOLDER / "review-2.json").read_bytes())
    assert second == first | added
    added = {"version": 3, "limit": None, "costliest": {"white": [1], "black": []}}
    assert json.loads(text) == second | added


def test_a_stored_annotated_game_gives_its_review():
    (game,) = records.read(stored_samples.FOLDER / "game-reviewed.pgn")
    found = stored_samples.reviewed_in_full()
    assert game == found.annotated()
    assert_same_findings(review.Review.from_annotated(game), found)
    assert pickle.loads(pickle.dumps(found)).limit == {"nodes": 100}


def test_a_stored_puzzle_opens(missed):
    assert (
        pickle.loads((stored_samples.FOLDER / "puzzle-1.pickle").read_bytes()) == missed.puzzles()
    )


def test_names_stay_text():
    game = records.Game.from_board(Board(), tags={"White": HOSTILE})
    reviewed = review.analyse(game, depth=1)
    game.tags.clear()
    assert HOSTILE.replace("\x1b", r"\x1b") in str(reviewed)
    assert json.loads(reviewed.to_json())["tags"] == {"White": HOSTILE}


@pytest.mark.parametrize(
    "limits",
    [
        *({"time": -1}, {"time": math.nan}, {"depth": -1}, {"threads": 0}),
        *({"effort": "hard"}, {"effort": "deep", "nodes": 5}),
    ],
)
def test_a_bad_limit_is_named(limits):
    with pytest.raises(HiveError, match=next(iter(limits))):
        review.analyse(Board(WON), **limits)


def test_a_game_string_is_not_a_game():
    with pytest.raises(TypeError, match="not str"):
        review.analyse(WON)


def test_a_second_review_replaces_the_remarks_of_the_first():
    stale = "Black's mistake: from 50% to 30%. Better: bA1 -wG1"
    comments = {2: stale, 8: f"Mine\n{stale}"}
    game = records.Game.from_board(Board(MISSED), comments=comments, marks={2: "?", 8: "!"})
    clean = records.Game.from_board(Board(MISSED), comments={8: "Mine"}, marks={8: "!"})
    assert review.analyse(game, depth=2).annotated() == review.analyse(clean, depth=2).annotated()
