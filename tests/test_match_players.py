"""What each player of a match is given: its limit, its clock, its options and its openings."""

import functools
import pickle
import sys
import tracemalloc
from functools import partial
from itertools import count

import pytest
from faulty_engine import command, command_line
from quirky_engine import quirky
from short_games import STACKED, WON
from test_match import OURS, essence, hunter, openings, quitter, wanderer

from hive_core import Board, Engine, HiveError, match, records
from hive_core._players import program
from hive_core.cli import main
from hive_core.match import Player
from hive_core.uhp import EngineError

pytestmark = pytest.mark.filterwarnings("ignore:game .* forfeits")

SHORT = {"games": 2, "max_plies": 8, "seed": 1}


def watcher(board, seen, time=None, depth=None, nodes=None):
    seen.add((time, depth, nodes))
    return wanderer(board)


def test_a_players_limit_replaces_the_matchs():
    own, shared = set(), set()
    first = Player(partial(watcher, seen=own), nodes=50)
    match.play(first, partial(watcher, seen=shared), depth=2, **SHORT)
    assert (own, shared) == ({(None, None, 50)}, {(None, 2, None)})
    with pytest.warns(UserWarning, match="wanderer won't get its depth"):
        Player(wanderer, depth=1)


def decorated(function):
    return functools.wraps(function)(lambda *args, **kwargs: function(*args, **kwargs))


@pytest.mark.parametrize("wrap", [lambda f: f, decorated, lambda f: partial(decorated(f))])
@pytest.mark.parametrize(
    ("bound", "limit", "expected"),
    [
        ({"depth": 3}, {"depth": 2}, (None, 3, None)),
        ({"nodes": 3}, {"nodes": 2}, (None, None, 3)),
        ({"time": 3}, {"time": 2}, (3, None, None)),
        ({"time": 3}, {"clock": (900, 0)}, (3, None, None)),
    ],
)
def test_a_limit_that_the_user_bound_stays(wrap, bound, limit, expected):
    seen = set()
    match.play(wrap(partial(watcher, seen=seen, **bound)), wanderer, **limit, **SHORT)
    assert seen == {expected}


def test_a_clock_runs_down_gains_its_increment_and_loses_the_game(spend, capsys):
    clocks, shares = [], []

    def slow(board, clock):
        clocks.append(clock)
        spend(4)
        return wanderer(board)

    def quick(board, time):
        shares.append(time)
        return wanderer(board)

    result = match.play(slow, Player(quick, clock=(40, 2)), clock=(10, 1), games=2, progress=True)
    assert clocks == [(10, 1), (7, 1), (4, 1), (1, 1)] * 2
    assert shares[:2] == [40 / 20 + 2, 42 / 20 + 2]
    assert {(game.score, game.reason) for game in result.games} == {(0, "time")}
    assert result.games[0].detail == "slow took 4.000 s with 1.000 s left"
    assert Board(result.games[0].game_string).ply == 10
    assert "worst 4000.0 ms, losses on time 2, forfeits 0" in str(result)
    assert "game 2: slow loses on time: " in capsys.readouterr().err


def test_an_engine_that_hangs_loses_on_time_and_plays_the_next_game():
    engine = Player(command("hang", "only=white"), clock=(0.5, 0.5))
    result = match.play(engine, wanderer, **SHORT)
    assert [(game.score, game.reason) for game in result.games] == [(0, "time"), (0.5, "ply_cap")]


@pytest.mark.parametrize("engine", [command("no-seconds", "no-fraction"), quirky("fragile")])
def test_a_time_that_an_engine_cannot_take_is_refused(engine, tmp_path):
    with pytest.raises(EngineError, match=r"whole seconds only: give it a time of 1, not 0\.1"):
        match.play(wanderer, engine, time=0.1, output=tmp_path / "games")
    with pytest.raises(EngineError, match=r"give it a time of 3, not 2\.5"):
        match.tournament([wanderer, hunter, Player(engine, time=2.5)], games=2)
    with pytest.raises(EngineError, match="give it a clock of 2 seconds or more"):
        match.play(wanderer, engine, clock=(1, 0.1))
    assert match.play(wanderer, engine, time=1, output=tmp_path / "games", **SHORT).draws == 2


def test_an_engine_that_silently_rounds_its_time_up_is_refused(monkeypatch):
    monkeypatch.setattr(program, "perf_counter", count().__next__)
    with pytest.raises(EngineError, match="whole seconds only"):
        match.play(wanderer, command(), time=0.1)
    monkeypatch.setattr(program, "perf_counter", iter([0, 5, 5, 5.05]).__next__)
    assert match.play(wanderer, command(), time=0.1, **SHORT).draws == 2


MZINGA = "PonderDuringIdle;enum;SingleThreaded;Disabled;Disabled;SingleThreaded;MultiThreaded"
NOKAMUTE = "BackgroundPondering;bool;True;True"


@pytest.mark.parametrize(
    ("listed", "flags", "options", "expected"),
    [
        (MZINGA, [], {}, ["PonderDuringIdle Disabled"]),
        (NOKAMUTE, [], {"Verbose": False}, ["BackgroundPondering False", "Verbose False"]),
        (NOKAMUTE, [], {"BackgroundPondering": True}, ["BackgroundPondering True"]),
        (NOKAMUTE, ["--ponder"], {}, []),
        ("NoPondering;bool;True;True|Ponder;bool;False;False", [], {}, []),
    ],
)
def test_no_engine_thinks_on_its_opponents_time(listed, flags, options, expected, tmp_path):
    log = tmp_path / "log"
    engine = quirky(f"options={listed}|Verbose;bool;True;True", f"log={log}", "crash", *flags)
    match.play(Player(engine, options=options), wanderer, depth=1, **SHORT)
    lines = log.read_text().splitlines()
    # The engine crashes in each game, so each is played by a new process.
    assert [line[12:] for line in lines if line.startswith("options set")] == expected * 2


@pytest.mark.parametrize("fault", ["terse", "touchy"])
def test_an_engine_that_cannot_answer_unknown_commands_plays(fault):
    result = match.play(quirky(fault), wanderer, clock=(600, 1), **SHORT)
    assert [game.reason for game in result.games] == ["ply_cap"] * 2
    with pytest.raises(EngineError, match="can't limit its nodes"):
        match.play(quirky(fault), wanderer, nodes=5)
    with pytest.raises(EngineError, match="no such option"):
        match.play(Player(quirky(fault), options={"Threads": 1}), wanderer, depth=1)


def test_a_function_is_told_of_new_games_and_gets_its_options():
    calls = []

    def bot(board, new_game, width, options):
        calls.append((board.ply, new_game))
        assert (width, options) == (3, {"width": 3, "Style": "calm"})
        return wanderer(board)

    match.play(Player(bot, options={"width": 3, "Style": "calm"}), wanderer, **SHORT)
    assert calls == [(4, True), (6, False), (5, True), (7, False)]
    with pytest.raises(HiveError, match="can't be given the option 'width'"):
        Player(wanderer, options={"width": 3})


def test_an_engine_object_plays_as_our_uhp_engine_does():
    engine, settings = Engine(table_mb=1), {"games": 4, "max_plies": 16, "seed": 1, "nodes": 300}
    served = Player(OURS, options={"TableSizeMiB": 1})
    itself = match.play(engine, engine, concurrency=2, **settings)
    assert essence(itself) == essence(match.play(served, engine, **settings))
    assert {game.reason for game in itself.games} <= {"ply_cap", "surrounded"}
    with pytest.raises(HiveError, match="needs a limit"):
        match.play(engine, wanderer)
    assert match.play(Engine(level=1), wanderer, **SHORT).draws == 2


BOOK = ["Base;;;wA1;bG1 wA1-", "Base+M;;;wM;bM -wM", "Base;;;wS1;bS1 wS1/"]


@pytest.mark.parametrize("form", ["text", "boards", "games", "lines", "pgn"])
def test_given_openings_are_played_in_order_with_both_colours(form, tmp_path):
    games = [records.loads(text)[0] for text in BOOK]
    (tmp_path / "lines").write_text("\n".join(BOOK))
    (tmp_path / "pgn").write_text("\n".join(map(records.dumps, games)))
    books = {"text": BOOK, "boards": map(Board, BOOK), "games": games}
    result = match.play(quitter, quitter, games=6, openings=books.get(form, tmp_path / form))
    expected = [Board(text).game_string() for text in BOOK for _ in "wb"]
    assert [game.game_string for game in result.games] == expected


def test_too_few_openings_are_repeated_with_a_warning():
    with pytest.warns(UserWarning, match="6 games repeat the 2 openings") as warned:
        result = match.play(quitter, quitter, games=6, openings=BOOK[:2])
    assert warned[0].filename == __file__
    assert openings(result)[4:] == openings(result)[:2] != openings(result)[2:4]


def test_an_archives_games_are_cut_to_make_openings():
    archive = [WON, "Base;;;wQ;bQ wQ-", BOOK[0]]
    with pytest.warns(UserWarning, match="1 of the openings are left out.*opening 2") as warned:
        result = match.play(quitter, quitter, games=4, openings=archive, opening_plies=4)
    assert warned[0].filename == __file__
    boards = [Board(game.game_string) for game in result.games[::2]]
    assert [board.history for board in boards] == [Board(WON).history[:4], Board(BOOK[0]).history]
    whole = Board(STACKED)
    for plies, expected in [(None, whole.ply), (6, 6), (100, whole.ply)]:
        result = match.play(quitter, quitter, games=1, openings=[whole], opening_plies=plies)
        assert Board(result.games[0].game_string).ply == expected
    assert whole == Board(STACKED)


def test_a_bad_opening_is_named(tmp_path):
    (tmp_path / "book").write_text(f"{BOOK[0]}\n{WON}\n")
    with pytest.raises(HiveError, match="book: opening 2: the game is over"):
        match.play(wanderer, wanderer, openings=tmp_path / "book")
    with pytest.raises(TypeError, match=r"opening 1: .* not int"):
        match.play(wanderer, wanderer, openings=[7])


def test_set_up_positions_are_openings_for_engines_that_take_them(tmp_path):
    board = Board(STACKED)
    late = Board.from_stacks(board.stacks(), turn=board.turn, ply=board.ply + 1000)
    (tmp_path / "book").write_text(f"{BOOK[0]}\n{late.position_string()}\n")
    settings = {"games": 4, "depth": 1, "max_plies": 4, "openings": tmp_path / "book"}
    result = match.play(OURS, wanderer, **settings)
    assert {game.reason for game in result.games} == {"ply_cap"}
    boards = [game.board() for game in records.loads(result.to_pgn())]
    assert [(b.start, len(b.history)) for b in boards[1:3]] == [("Base", 4), (late.start, 4)]
    with pytest.raises(EngineError, match=r"faulty 1\.0 can't start from a set-up position"):
        match.play(command(), wanderer, output=tmp_path / "games", **settings)
    assert [path.name for path in tmp_path.iterdir()] == ["book"]
    moved_on = match.play(quitter, quitter, game=late.start, games=1, opening_plies=2)
    assert Board(moved_on.games[0].game_string).ply == late.ply + 2


def test_the_command_gives_each_engine_its_own_limit(tmp_path, capsys):
    (tmp_path / "book").write_text(BOOK[0])
    echo = command_line(command("echo"))
    flags = ["--games", "4", "--openings", str(tmp_path / "book"), "--depth", "7"]
    assert main(["match", echo, echo, *flags, "--second-clock", "100+2"]) == 0
    errors = capsys.readouterr().err
    assert errors.count("chose 'depth 7'") == errors.count("chose 'time 00:00:07'") == 2
    assert "hive-core: warning: 4 games repeat the 1 openings" in errors


@pytest.mark.parametrize("fault", ["crash=\x1b[2J", "say=err \x1b[2J", "say=\x1b[2J"])
@pytest.mark.parametrize("name", ["match", "tournament"])
def test_an_engines_escape_codes_stay_text(name, fault, capsys):
    engine = command_line(command("id=\x1b]0;title\x07\x9b", fault))
    assert main([name, engine, engine, "--games", "1", "--depth", "1"]) == 0
    for text in capsys.readouterr():
        assert r"\x1b]0;title\x07\x9b" in text
        assert text.replace("\n", "").isprintable()


def test_a_result_in_hand_is_not_changed_by_later_games():
    kept = []
    final = match.play(wanderer, quitter, games=5, on_game=kept.append)
    assert [(r.wins, len(r.games)) for r in kept] == [(n, n) for n in range(1, 6)]
    copy = pickle.loads(pickle.dumps(kept[2]))
    assert (copy, str(copy), copy.games) == (kept[2], str(kept[2]), final.games[:3])


def test_reporting_a_game_takes_no_more_work_late_in_a_match(capsys):
    """Work is counted, not timed: as the lines that are run, and the bytes of a kept result."""
    lines, marks, kept = [0], [], []

    def trace(frame, event, argument):
        lines[0] += 1
        return trace

    def report(result):
        kept.append((result, result.wins, result.timings, repr(result)))
        marks.append((lines[0], tracemalloc.get_traced_memory()[0]))

    before = sys.gettrace()
    tracemalloc.start()
    sys.settrace(trace)
    try:
        settings = {"games": 1500, "max_plies": 5, "seed": 1}
        match.play(wanderer, wanderer, progress=True, on_game=report, **settings)
    finally:
        sys.settrace(before)
        tracemalloc.stop()
    for work in zip(*marks, strict=True):
        assert work[1499] - work[1199] < 1.5 * (work[400] - work[100])
