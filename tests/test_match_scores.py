"""What a match keeps and decides by its players' times and scores, and its log."""

import json
import math
import pickle
import re

import pytest
from faulty_engine import command_line
from quirky_engine import quirky
from test_match import OURS, hunter, wanderer

from hive_core import Board, Engine, HiveError, match, records, search
from hive_core._players.limits import Limit, time_text
from hive_core._players.program import ProgramPlayer
from hive_core.cli import main
from hive_core.match import Adjudication, Player
from hive_core.uhp import Client, RefusedError

SHORT = {"games": 2, "max_plies": 12, "seed": 1, "depth": 2}


def scoring(white, black, scale=None):
    return Player(quirky(f"scores={white}|{black}"), scale=scale)


def test_each_move_is_recorded_and_survives_resuming(tmp_path):
    players, path = (Engine(table_mb=1), scoring("∞", "-1,50")), tmp_path / "games.pgn"
    result = match.play(*players, output=path, **SHORT)
    game = next(records.read(path))
    assert sorted(game.comments) == list(range(5, 13))
    found, first = search(game.board(4), depth=2), result.games[0].move_stats[0]
    assert (first.score, first.depth) == (found.score, 2)
    assert game.comments[5] == f"{found.score:+}/2 {first.time:.3f}s, n={first.nodes}"
    assert re.fullmatch(r"-1\.5/2 \d+\.\d{3}s", game.comments[6])
    assert result.games[1].move_stats[0].score == math.inf
    for line in (tmp_path / "games.pgn.match").read_text().splitlines():
        json.loads(line, parse_constant=pytest.fail)
    resumed = match.play(*players, output=path, resume=True, **SHORT)
    assert resumed.games == result.games == pickle.loads(pickle.dumps(result)).games
    assert resumed.to_pgn().strip() == path.read_text().strip()


def test_our_program_and_a_function_give_the_engines_scores():
    engine = Engine()
    players = [engine, OURS, lambda board: Engine().search(board, depth=2)]
    results = [match.play(p, hunter, **SHORT | {"games": 1, "max_plies": 5}) for p in players]
    stats = [result.games[0].move_stats[0] for result in results]
    assert len({(move.score, move.depth) for move in stats}) == 1
    assert stats[0].depth == 2


@pytest.mark.parametrize(
    ("text", "score"),
    [("12,50", 12.5), ("\u22123.00", -3), ("-∞", -math.inf), ("Infinity", math.inf), ("NaN", 0)],
)
def test_a_program_is_read_in_any_locale_and_needs_no_new_game(text, score):
    player = ProgramPlayer(quirky(f"scores=1|{text}"), {}, timeout=30)
    board = Board("Base;;;wA1")
    try:
        choice = player.choose(board, Limit(depth=1))
    finally:
        player.close()
    assert (choice.score, choice.pv) == (score, [board.legal_moves()[0]])


@pytest.mark.parametrize(
    ("first", "second", "endings"),
    [
        (scoring(500, -500, 200), scoring(5, -5, 2), [(1, 8), (0, 8)]),
        (scoring(-500, 500, 200), scoring(-5, 5, 2), [(0, 8), (1, 8)]),
        (scoring(500, 500, 200), scoring(500, -500, 200), [(1, 8), None]),
        (scoring(500, -500, 200), scoring(500, -500, 1000), [None, None]),
        (scoring(10, -10, 200), scoring(40, 40, 1000), [(0.5, 10), (0.5, 10)]),
        (scoring(0, 0, 200), scoring(1, 1, 2), [None, None]),
        (scoring(0, 0, 200), Player(wanderer, scale=200), [None, None]),
    ],
)
def test_a_game_is_adjudicated_when_both_players_agree(first, second, endings):
    rule = Adjudication(win_score=500, win_moves=2, draw_score=10, draw_moves=2, draw_after=10)
    games = match.play(first, second, adjudication=rule, **SHORT).games
    assert endings == [
        (game.score, Board(game.game_string).ply) if game.reason == "adjudication" else None
        for game in games
    ]


@pytest.mark.parametrize(("score", "reason"), [(9000, "ply_cap"), ("∞", "adjudication")])
def test_on_an_unknown_scale_only_proofs_count(score, reason):
    player = scoring(score, f"-{score}")
    with pytest.warns(UserWarning, match="scale of quirky's scores is unknown") as warned:
        result = match.play(player, player, adjudication=Adjudication(win_score=500), **SHORT)
    assert warned[0].filename == __file__
    assert {game.reason for game in result.games} == {reason}


@pytest.mark.parametrize(
    ("limit", "margin", "moves"),
    [({"time": 3}, None, 4), ({"time": 3}, 1, 4), ({"time": 3}, 0.5, 0), ({"clock": (6, 1)}, 2, 2)],
)
def test_an_overrun_past_the_margin_loses(limit, margin, moves, spend):
    def slow(board):
        spend(4)
        return wanderer(board)

    result = match.play(slow, wanderer, games=1, max_plies=12, seed=1, time_margin=margin, **limit)
    assert result.timings[0].moves == moves
    assert result.games[0].reason == ("ply_cap" if moves == 4 else "time")


def test_several_limits_reach_every_kind_of_player(tmp_path):
    seen, log = set(), tmp_path / "log"

    def bot(board, time, depth):
        seen.add((time, depth))
        return wanderer(board)

    players = [Engine(table_mb=1), bot, quirky("extensions=limits")]
    result = match.tournament(players, time=86400, log=log, **SHORT)
    assert seen == {(86400, 2)}
    assert next(iter(result.matches.values())).games[0].move_stats[0].depth == 2
    assert re.search(r"player 3 \[\d+\] < bestmove time 1\.00:00:00 depth 2\n", log.read_text())
    with pytest.raises(RefusedError, match="not time and depth: it lacks the extension 'limits'"):
        match.play(bot, quirky(), time=1, **SHORT)
    with Client(quirky()) as engine, pytest.raises(RefusedError, match="'limits'"):
        engine.bestmove(depth=1, clock=(9, 1))
    assert [*map(time_text, (86399.5, 86399.9999))] == ["23:59:59.500", "1.00:00:00"]


def test_the_command_adjudicates_and_logs(tmp_path, capsys):
    engine, log, games = command_line(quirky("scores=5|-5")), tmp_path / "log", tmp_path / "g.pgn"
    flags = [
        "--games",
        "2",
        "--depth",
        "1",
        "--first-scale",
        "1",
        "--second-scale",
        "1",
        "--time-margin",
        "1",
    ]
    arguments = ["match", engine, engine, *flags, "-o", str(games), "--resume"]
    assert main([*arguments, "--win-score", "900", "--log", str(log)]) == 0
    assert "Endings: adjudication 2" in capsys.readouterr().out
    assert games.read_text().count("both players put White 900 or more ahead") == 2
    assert re.search(r"player 2 \[\d+\] > id quirky\n", log.read_text())
    for more, cause in [([], "adjudication was"), (["--log", str(games)], "a file of its own")]:
        assert main([*arguments, *more]) != 0
        assert cause in capsys.readouterr().err


def test_a_player_joins_a_saved_tournament(tmp_path):
    settings = {"games": 2, "max_plies": 8, "output": tmp_path / "games", "resume": True}
    before = match.tournament([wanderer, hunter], **settings)
    saved = (tmp_path / "games").read_text()
    with pytest.raises(HiveError, match="would share the name 'hunter'"):
        match.tournament([wanderer, hunter, hunter], **settings)
    field, played = [wanderer, hunter, Player(Engine(table_mb=1), name="new", depth=1)], []
    after = match.tournament(field, on_game=played.append, **settings)
    assert len(played) == 4
    assert after.matches["wanderer", "hunter"] == before.matches["wanderer", "hunter"]
    assert (tmp_path / "games").read_text().startswith(saved)
    assert match.tournament(field, on_game=pytest.fail, **settings) == after
    with pytest.raises(HiveError, match="its players were"):
        match.tournament(field[:2], **settings)


@pytest.mark.parametrize(
    "settings",
    [{}, {"win_score": -5}, {"win_score": 9, "draw_score": 9}, {"draw_score": 0, "draw_moves": 0}],
)
def test_a_senseless_adjudication_is_refused(settings):
    with pytest.raises(HiveError):
        Adjudication(**settings)
