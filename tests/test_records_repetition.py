"""Records and reviews of games that reach a third repetition, and may play on."""

import json
import pickle
from pathlib import Path

import pytest
from game_trees import variations
from short_games import PAST_REPETITION, REPEATED, SHUFFLE, WIN_IN_ONE
from test_records import BENCH

from hive_core import Board, review
from hive_core.cli import main
from hive_core.records import Game, dumps, loads, read

STORED = Path(__file__).with_name("stored")
# The position at ply 13 is there for the third time, once with a stun that takes no move away.
STUNNED = (
    r"Base+M;;;wG1;bM /wG1;wQ \wG1;bQ -bM;wQ -wG1;bM -bQ;wG1 -wQ;bM bQ-;wG1 bM/;bM -bQ;wG1 -wQ;"
    r"bM bQ-;wG1 bM/"
)
GAMES = {
    "drawn": (REPEATED, "repetition"),
    "drawn despite a stun": (STUNNED, "repetition"),
    "played on": (PAST_REPETITION, None),
    "played on despite a stun": (STUNNED + ";bA1 -bQ", None),
    "drawn later": (REPEATED + SHUFFLE, "repetition"),
    "declined at the end": (STUNNED.replace(";;;", ";InProgress;;"), None),
}
WRITERS = {
    "game string": lambda board: board.game_string(),
    "PGN": lambda board: dumps(Game.from_board(board)),
    "JSON": lambda board: json.dumps({"game": board.game_string()}),
}


def assert_replays(game):
    texts = game.board().game_string().split(";")[3:]
    for ply in range(len(game.moves) + 1):
        board = game.board(ply)
        assert board.uhp_line(game.moves[ply:]) == texts[ply:]
        for move in game.moves[ply:]:
            board.push(move)
        assert board.history == game.moves


def reason(board):
    return board.outcome and board.outcome.reason


@pytest.mark.parametrize("form", WRITERS)
@pytest.mark.parametrize("name", GAMES)
def test_the_moves_can_be_pushed_from_any_ply(name, form):
    text, ending = GAMES[name]
    (game,) = loads(WRITERS[form](Board(text)))
    assert (game.board(), reason(game.board())) == (Board(text), ending)
    assert_replays(game)
    assert_replays(pickle.loads(pickle.dumps(game)))


@pytest.mark.parametrize("text", [REPEATED, STUNNED])
def test_a_replayed_game_ends_in_its_draw(text):
    (game,) = loads(text)
    board = game.board(0)
    for move in game.moves:
        board.push(move)
    assert reason(board) == "repetition"


def test_the_rule_is_off_only_before_a_declined_draw():
    (game,) = loads(PAST_REPETITION)
    assert [game.board(ply).repetition for ply in range(14)] == [False] * 12 + [True] * 2


@pytest.mark.parametrize("text", [REPEATED, REPEATED + SHUFFLE, STUNNED + ";bA1 -bQ"])
def test_a_boardspace_log_plays_on(text):
    (game,) = loads(BENCH["as_sgf"](Board(text)).replace("RE[Game won by First]", ""))
    assert game.board() == Board(text)


@pytest.mark.parametrize(
    "text",
    [
        STUNNED.replace(";;;", ";BlackWins;;"),
        STUNNED.removeprefix("Base+M;;;") + " *",
        json.dumps({"game": STUNNED, "winner": "black"}),
    ],
)
def test_a_record_that_says_otherwise_is_not_drawn(text):
    (game,) = loads(text)
    assert (len(game.moves), game.board().outcome) == (13, None)


def test_stored_games_that_reach_a_draw_they_did_not_know_open_whole():
    pickled = pickle.loads((STORED / "game-2-repeated.pickle").read_bytes())
    assert list(read(STORED / "game-repeated.pgn")) == pickled
    assert [reason(game.board()) for game in pickled] == [None, None, "repetition"]
    for game, plies in zip(pickled, (13, 14, 14), strict=True):
        assert (len(game.moves), game.comments, game.marks) == (plies, {plies: "Last"}, {13: "?"})
        assert len(variations(game)[13][0]) == 2
        assert loads(dumps(game)) == [game]
        assert_replays(game)


def test_every_real_game_replays(shared_data):
    for game in read(shared_data / "boardspace"):
        board = game.board(0)
        for move in game.moves:
            board.push(move)
        assert board.stacks() == game.board().stacks()


def test_a_command_keeps_the_rule_at_an_earlier_ply(capsys):
    main(["analyse", PAST_REPETITION, "--ply", "11", "--depth", "1", "--format", "json"])
    cut = json.loads(capsys.readouterr().out)["evaluations"]
    board = Board(REPEATED)
    board.pop()
    assert cut == json.loads(review.analyse(board, depth=1).to_json())["evaluations"]


def test_a_review_judges_the_move_into_a_draw_and_the_moves_after_it():
    board = Board(WIN_IN_ONE)  # White could win at each turn, but goes to and fro.
    board.push("wA3 wG1-")
    board.push("bA1 bG1/")
    to_and_fro = ["wA3 wG1\\", "bA1 bG1-", "wA3 wG1-", "bA1 bG1/"] * 2
    for move in to_and_fro:
        board.push(move)
    draw = board.ply
    board.decline_draw()
    board.push("wG2 wA3-")
    calls = []
    reviewed = review.analyse(board, depth=2, on_progress=lambda *call: calls.append(call))
    assert str(reviewed.evaluations[draw]) == "draw"
    assert reviewed.moves[draw].before.win_in == 1
    assert [move.ply for move in reviewed.moves] == list(range(1, draw + 2))
    assert calls == sorted(calls)
    assert calls[-1] == (draw + 2, draw + 2)
    assert loads(reviewed.to_pgn())[0].moves == board.history
    assert reviewed.to_html().startswith("<!doctype html>")


def test_a_real_move_that_allows_a_draw_misses_the_win(shared_data):
    (game,) = read(shared_data / "boardspace/HV-wayfarer-WeakBot-2020-08-03-1807.sgf")
    # The last moves hold every occurrence, and are quicker to review than the whole game.
    board = Board(game.board(46).position_string())
    moves = game.board().game_string().split(";")[3 + 46 :]
    reviewed = review.analyse(Board(";".join([board.start, "", "", *moves])), depth=5)
    (missed,) = reviewed.missed_wins
    assert (46 + missed.ply, missed.before.win_in, str(missed.after)) == (56, 5, "draw")
