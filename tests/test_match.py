import os
import random
import subprocess
import sys
import threading

import pytest
from consoles import INTERRUPTIBLE, press_ctrl_c
from faulty_engine import assert_all_ended, command, command_line, wait_until
from quirky_engine import quirky

from hive_core import Board, Engine, HiveError, match, records
from hive_core.match._referee import PlayerCodeError
from hive_core.uhp import Client, EngineError

pytestmark = pytest.mark.filterwarnings("ignore:game .* forfeits")

OURS = [sys.executable, "-m", "hive_core", "uhp"]
MATCH = [sys.executable, "-m", "hive_core", "match"]


def wanderer(board):
    return random.Random(board.key).choice(board.legal_moves())


def hunter(board):
    me = board.turn

    def pressure(move):
        board.push(move)
        value = board.queen_neighbors(me.other) - board.queen_neighbors(me)
        board.pop()
        return value

    moves = board.legal_moves()
    random.Random(board.key).shuffle(moves)
    return max(moves, key=pressure)


def quitter(board):
    return "resign"


def crasher(board):
    raise RuntimeError("I resign")


def openings(result, plies=4):
    games = sorted(result.games, key=lambda game: game.number)
    return [tuple(game.game_string.split(";")[3 : 3 + plies]) for game in games]


def essence(result):
    return sorted((game.number, game.score, game.game_string) for game in result.games)


def test_scores_follow_the_board_and_colours_swap():
    result = match.play(hunter, wanderer, games=6, seed=1)
    assert result.names == ("hunter", "wanderer")
    assert result.wins > result.losses
    for game in result.games:
        outcome = Board(game.game_string).outcome
        hunters = "white" if game.number % 2 else "black"
        winner = outcome and outcome.winner
        assert game.score == (0.5 if winner is None else winner == hunters)
        assert game.reason == (outcome.reason if outcome else "ply_cap")
    scores = [game.score for game in result.games]
    points = [a + b for a, b in zip(scores[::2], scores[1::2], strict=True)]
    assert result.pairs == tuple(points.count(half / 2) for half in range(5))
    plies = sum(Board(game.game_string).ply - 4 for game in result.games)
    assert sum(timing.moves for timing in result.timings) == plies
    assert all(0 < timing.mean <= timing.worst for timing in result.timings)


def test_openings_are_paired_distinct_seeded_and_never_start_with_a_queen():
    def drawn(seed):
        settings = {"game": "Base", "games": 24, "opening_plies": 2, "max_plies": 3, "seed": seed}
        return openings(match.play(wanderer, wanderer, **settings), plies=2)

    games = drawn(1)
    assert games[::2] == games[1::2]
    assert len({Board(";".join(["Base;;", *moves])).canonical_key() for moves in games}) == 12
    assert "Q" not in str(games)
    assert games == drawn(1) != drawn(-1)


def test_long_openings_are_unfinished():
    result = match.play(quitter, quitter, game="Base", games=40, opening_plies=250, seed=1)
    assert {Board(game.game_string).ply for game in result.games} == {250}
    assert {Board(game.game_string).outcome for game in result.games} == {None}


def test_the_cap_draws_and_an_odd_game_is_left_out_of_the_pairs():
    result = match.play(wanderer, wanderer, games=3, max_plies=6)
    assert [(Board(g.game_string).ply, g.reason) for g in result.games] == [(6, "ply_cap")] * 3
    assert (result.draws, result.pairs, result.elo) == (3, (0, 0, 1, 0, 0), 0)
    assert result.names == ("wanderer (first)", "wanderer (second)")


def test_games_run_side_by_side_with_the_same_results():
    together = threading.Barrier(3, timeout=30)

    def sociable(board):
        if board.ply in (4, 5):
            together.wait()
        return hunter(board)

    settings = {"games": 6, "seed": 2, "max_plies": 40}
    parallel = match.play(sociable, wanderer, concurrency=3, **settings)
    assert essence(parallel) == essence(match.play(hunter, wanderer, **settings))


def test_engines_get_their_options_and_functions_their_limit():
    depths = set()

    def watcher(board, depth):
        depths.add(depth)
        return wanderer(board)

    ours = match.Player(OURS, name="ours", options={"TableSizeMiB": 1})
    result = match.play(ours, watcher, games=2, depth=2, seed=1)
    assert (result.names[0], result.forfeits, result.wins, depths) == ("ours", [], 2, {2})


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("crash", "out of cheese"),
        ("say=bQ wQ", "chose 'bQ wQ': "),
        ("say=hello", "chose 'hello': "),
        ("say=err too hard", "err too hard"),
        ("say=", "empty reply"),
    ],
)
def test_a_faulty_engine_forfeits_and_the_match_goes_on(fault, cause, capsys):
    engine = command(fault, "only=white")
    result = match.play(wanderer, engine, games=3, depth=1, max_plies=8, seed=1, progress=True)
    assert [game.reason for game in result.games] == ["ply_cap", "forfeit", "ply_cap"]
    assert result.forfeits[0].score == 1
    assert cause in result.forfeits[0].detail
    assert "game 2: faulty 1.0 forfeits: " in capsys.readouterr().err
    assert "forfeits 1\nFirst forfeit, in game 2: " in str(result)


def test_a_hung_engine_forfeits_and_is_killed(tmp_path):
    engine = command("hang", "fork", "only=white", f"pids={tmp_path}")
    result = match.play(engine, wanderer, games=2, depth=1, max_plies=8, timeout=4)
    assert [(game.score, game.reason) for game in result.games] == [
        (0, "forfeit"),
        (0.5, "ply_cap"),
    ]
    assert "no 'ok' within 4 s" in result.games[0].detail
    assert_all_ended(tmp_path, at_least=4)


def forgetful(board):
    board.legal_moves()[0]


@pytest.mark.parametrize(
    ("player", "cause"),
    [(crasher, "RuntimeError('I resign') at "), (forgetful, "must return a Move or its text")],
)
def test_a_faulty_function_forfeits_if_that_is_chosen(player, cause):
    result = match.play(player, wanderer, games=2, on_error="forfeit")
    assert result.losses == 2
    assert all(cause in game.detail for game in result.games)


@pytest.mark.parametrize(
    ("player", "error"),
    [(crasher, RuntimeError), (forgetful, TypeError), (lambda _: Client([]), EngineError)],
)
@pytest.mark.parametrize("concurrency", [1, 2])
def test_an_exception_in_a_function_reaches_the_caller(player, error, concurrency):
    with pytest.raises(error):
        match.play(player, wanderer, concurrency=concurrency)
    with pytest.raises(error) as raised:
        match.tournament([wanderer, player], games=2, concurrency=concurrency)
    assert repr(raised.value.result_so_far) == "<Tournament of 2 players, 0 games>"
    assert not isinstance(raised.value.__context__, PlayerCodeError)


def test_an_exception_in_an_engines_evaluation_reaches_the_caller():
    engine = Engine(table_mb=1, evaluate=lambda board: 1 // 0)
    with pytest.raises(ZeroDivisionError):
        match.play(engine, wanderer, depth=1)
    assert match.play(engine, wanderer, depth=1, games=2, on_error="forfeit").losses == 2


def test_the_games_before_an_exception_are_kept(tmp_path):
    starts = []

    def tiring(board, new_game):
        starts.extend([board.ply] * new_game)
        return crasher(board) if len(starts) == 4 else wanderer(board)

    settings = {"games": 6, "max_plies": 8, "output": tmp_path / "games", "resume": True}
    with pytest.raises(RuntimeError, match="I resign") as raised:
        match.play(tiring, wanderer, **settings)
    kept = raised.value.result_so_far.games
    assert [game.reason for game in kept] == ["ply_cap"] * 3
    assert match.play(tiring, wanderer, **settings).games[:3] == kept


@pytest.mark.parametrize("resume", [False, True])
def test_a_bot_that_failed_in_its_first_game_can_be_mended(resume, tmp_path):
    settings = {"games": 2, "max_plies": 8, "output": tmp_path / "games", "resume": resume}
    with pytest.raises(RuntimeError):
        match.play(crasher, wanderer, **settings)
    assert match.play(hunter, wanderer, **settings).draws == 2


def test_a_forfeit_is_never_silent():
    with pytest.warns(UserWarning, match="game 1: quitter forfeits: .*'resign'") as warned:
        assert match.play(quitter, wanderer, games=4).losses == 4
    assert [warning.filename for warning in warned] == [__file__]


# The Queens step to the mirror image of the start, twice: our rule sees no third occurrence.
MIRRORED = r"Base;;;wS1;bS1 wS1-;wQ \wS1;bQ bS1/;wQ -wS1;bQ bS1-;wQ /wS1;bQ bS1\;wQ -wS1;bQ bS1-"


def after_claim(start, move, *faults):
    """Black plays `move`, at which the engine calls the game drawn."""
    ply = Board(start).ply + 1
    engine = quirky(f"claim-at={ply}", *faults)
    settings = {"game": start, "games": 1, "depth": 1, "opening_plies": 0, "max_plies": ply + 3}
    return match.play(engine, lambda b: move if b.ply < ply else wanderer(b), **settings).games[0]


def test_a_draw_by_a_looser_rule_is_granted_only_if_the_engine_cannot_play_on():
    start = rf"{MIRRORED};wQ \wS1"
    assert after_claim(start, "bQ bS1/").reason == "ply_cap"
    game = after_claim(start, "bQ bS1/", "stuck")
    assert Board(game.game_string.replace("InProgress", "")).outcome is None
    assert (game.score, game.reason) == (0.5, "claimed_repetition")


def test_a_draw_claimed_too_early_is_no_excuse():
    start = MIRRORED.rsplit(";", 3)[0]
    assert after_claim(start, "bQ bS1\\").reason == "ply_cap"
    game = after_claim(start, "bQ bS1\\", "stuck")
    assert (game.score, game.reason) == (0, "forfeit")


def test_a_repetition_is_drawn_against_an_engine_without_the_rule():
    # Only the stunned piece tells the first occurrence from the others, and it takes no move away.
    start = r"Base+M;;;wG1;bM /wG1;wQ \wG1;bQ -bM;wQ -wG1;bM -bQ;wG1 -wQ;bM bQ-;wG1 bM/;bM -bQ"
    settings = {"game": f"{start};wG1 -wQ;bM bQ-", "games": 1, "depth": 1, "opening_plies": 0}
    (game,) = match.play(lambda _: "wG1 bM/", quirky(), **settings).games
    assert (game.score, game.reason, Board(game.game_string).ply) == (0.5, "repetition", 13)


def test_nokamute_does_not_forfeit_when_it_overlooks_a_stunned_piece():
    if not (nokamute := os.environ.get("NOKAMUTE")):
        pytest.skip("set NOKAMUTE to that engine's path")
    # bA1 stands beside wP three times. The first time it isn't stunned, since bA2 came last.
    start = r"Base+P;;;wP;bS1 wP-;wQ -wP;bQ bS1-;wA1 -wQ;bA1 bQ-;wA1 \wQ;bA1 \bS1;wA1 -wQ;bA2 bQ-"
    start += r";wA1 \wQ;bA1 /bS1;wA1 -wQ;bA1 \bS1;wA1 \wQ;bA1 /bS1;wA1 -wQ"
    settings = {"game": start, "games": 1, "depth": 1, "opening_plies": 0}

    def returning(board):
        return r"bA1 \bS1" if board.ply == 17 else wanderer(board)

    (game,) = match.play(nokamute, returning, max_plies=22, **settings).games
    assert game.reason != "forfeit"


@pytest.mark.parametrize(
    ("engine", "message"),
    [
        ("no-such-hive-engine", "can't start"),
        (command("bugs=Mosquito"), "it has no Ladybug"),
        (match.Player(OURS, options={"Colour": "red"}), "no option 'Colour'"),
    ],
)
def test_an_engine_that_cannot_be_set_up_stops_the_match_before_it_begins(
    engine, message, tmp_path
):
    with pytest.raises(EngineError, match=message):
        match.play(wanderer, engine, depth=1, output=tmp_path / "games")
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"games": 0}, "games must"),
        ({"concurrency": 0}, "concurrency must"),
        ({"opening_plies": -1}, "opening_plies must"),
        ({"max_plies": 4}, "max_plies must"),
        ({"depth": None}, "a time or a depth"),
        ({"time": 1}, "takes one limit, not time and depth"),
        ({"depth": None, "clock": (0, 1)}, "more than 0 seconds"),
        ({"depth": None, "clock": (1, -1)}, "increment must be 0 or more"),
        ({"depth": None, "nodes": 100}, "faulty 1.0 can't limit its nodes"),
        ({"openings": []}, "empty"),
        ({"openings": "Base;;;wA1"}, "put a game string in a list"),
        ({"openings": ["Base", "Base;;;wQ"]}, "opening 2: .*tournament"),
        ({"openings": ["Base"], "game": "Base;;;wA1"}, "leave out game"),
        ({"on_error": "ignore"}, "on_error must"),
        ({"openings": ["Base+M"], "game": "Base"}, r"opening 1 is of Base\+M, not of Base"),
        ({"openings": ["Base;;;wA1"], "max_plies": 1, "games": 2}, "max_plies must be 2"),
        ({"timeout": 0}, "time-out"),
        ({"stop_after": -1}, "stop_after must"),
        ({"resume": True}, "output file"),
        ({"game": "Chess"}, "Chess"),
    ],
)
def test_bad_settings(settings, message):
    with pytest.raises(HiveError, match=message):
        match.play(command(), wanderer, **{"depth": 1, **settings})


@pytest.mark.parametrize("concurrency", [1, 3])
def test_the_sprt_stops_on_whole_pairs(concurrency, tmp_path):
    settings = {"games": 1000, "sprt": match.Sprt(0, 100), "concurrency": concurrency}
    won = match.play(wanderer, quitter, output=tmp_path / "games", **settings)
    assert won.verdict == "H1"
    assert len(won.games) == 2 * sum(won.pairs) < 1000
    assert "H1 accepted" in str(won)
    assert match.play(wanderer, quitter, output=tmp_path / "games", resume=True, **settings) == won
    assert match.play(quitter, wanderer, **settings).verdict == "H0"


def saved_match(path, **settings):
    return match.play(hunter, wanderer, **{"max_plies": 20, "games": 2, **settings}, output=path)


def test_each_game_is_saved_as_it_ends(tmp_path):
    path, on_disk = tmp_path / "games", []
    result = saved_match(path, on_game=lambda _: on_disk.append(path.read_text().splitlines()))
    strings = [game.game_string for game in result.games]
    assert on_disk == [strings[:1], strings]


@pytest.mark.parametrize("name", ["games.pgn", "GAMES.PGN"])
def test_a_pgn_file_gets_pgn(name, tmp_path):
    saved_match(tmp_path / name)
    result = saved_match(tmp_path / name, games=4, resume=True)
    assert (tmp_path / name).read_text("utf-8").strip() == result.to_pgn().strip()
    whites = [game.tags["White"] for game in records.read(tmp_path / name)]
    assert whites == ["hunter", "wanderer"] * 2


def test_a_match_in_pieces_is_the_match_in_one(tmp_path):
    path = tmp_path / "pieces"
    assert len(saved_match(path, games=3, resume=True).games) == 3
    assert len(saved_match(path, games=8, resume=True, stop_after=0).games) == 4
    pieces = saved_match(path, games=8, resume=True, concurrency=2)
    assert essence(pieces) == essence(saved_match(tmp_path / "whole", games=8, seed=pieces.seed))
    assert path.read_text().splitlines() == [game.game_string for game in pieces.games]


def test_a_half_written_game_is_completed_from_the_ledger(tmp_path):
    path = tmp_path / "games"
    saved_match(path)
    whole = path.read_text()
    path.write_text(whole[:-30])
    saved_match(path, resume=True)
    assert path.read_text() == whole


@pytest.mark.parametrize(
    ("file", "damage", "settings", "message"),
    [
        ("games", str, {"resume": False}, "exists"),
        ("games", str, {"seed": 2}, "seed was 1, not 2"),
        ("games", str, {"depth": 3}, "depth was None, not 3"),
        ("games", lambda text: text + "Base\n", {}, "differs"),
        ("games.match", lambda text: text[:-5] + "\n", {}, "line 3"),
        ("games.match", lambda text: "precious", {}, "isn't a ledger"),
        ("games.match", lambda text: "", {"resume": False}, "exists"),
        ("games", str, {"clock": (60, 1)}, r"clock was None, not \[60.0, 1.0\]"),
        ("games", str, {"openings": ["Base", "Base+M"]}, "openings was None, not 'a list of 2"),
        ("games.match", lambda text: text + text.splitlines(True)[1], {}, "twice"),
        ("games.match", lambda text: text.replace('"version": 2', '"version": 3'), {}, "version"),
        ("games.match", lambda text: text.replace('"None"', "7"), {}, "fingerprints .* damaged"),
        ("games.match", lambda text: text.replace("InProgress;", ";;x"), {}, "line 2"),
        ("games.match", lambda text: text.replace('"score": ', '"score": 7'), {}, "line 2"),
        ("games.match", lambda text: "[]\n", {}, "line 1"),
        ("games.match", lambda text: text.replace('"max_plies"', '"cap"'), {}, "lacks .max_plies"),
    ],
)
def test_saved_files_are_never_harmed(tmp_path, file, damage, settings, message):
    saved_match(tmp_path / "games", seed=1)
    (tmp_path / file).write_text(damage((tmp_path / file).read_text()))
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    with pytest.raises(HiveError, match=message):
        saved_match(tmp_path / "games", **{"games": 4, "resume": True, **settings})
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_a_foreign_file_is_not_resumed(tmp_path):
    (tmp_path / "games").write_text("precious")
    with pytest.raises(HiveError, match="ledger"):
        saved_match(tmp_path / "games", resume=True)
    assert (tmp_path / "games").read_text() == "precious"


def test_the_report_gives_the_cause_of_the_first_forfeit():
    result = match.play(wanderer, lambda board: "7", games=2, seed=1)
    assert str(result).splitlines()[-1].startswith("First forfeit, in game 1: <lambda> chose '7': ")
    assert repr(result) == "<Result of wanderer against <lambda>: +2 =0 -0>"


@pytest.mark.parametrize("player", [None, Board()])
def test_what_is_no_player_is_named(player):
    with pytest.raises(TypeError, match=f"from board to move, not {type(player).__name__}"):
        match.play(wanderer, player, depth=1)


def test_the_command(tmp_path):
    engines = [command_line(OURS), command_line(command("crash"))]
    flags = ["--games", "2", "--time", "0.01", "--seed", "5", "--output", tmp_path / "games"]
    flags += ["--first-option", "NumThreads=1", "--first-name", "ours", "--sprt", "0", "10"]
    done = subprocess.run([*MATCH, *engines, *flags], capture_output=True, text=True, check=True)
    assert done.stdout.startswith("ours against faulty 1.0, seed 5\nGames: 2 (+2 =0 -0)\nElo: ")
    assert " or more (95%)\n" in done.stdout
    assert "undecided" in done.stdout
    assert done.stderr.count("out of cheese") == 2
    assert len((tmp_path / "games").read_text().splitlines()) == 2


@pytest.mark.parametrize(("name", "tables"), [("SIGINT", 1), ("SIGINT", 2), ("SIGTERM", 2)])
def test_an_interrupted_match_leaves_no_process_and_saves_no_forfeit(tmp_path, name, tables):
    if name == "SIGTERM" and sys.platform == "win32":
        pytest.skip("Windows has no SIGTERM: see test_windows.py")
    engine = command_line(command("hang", "fork", f"pids={tmp_path}"))
    flags = ["--depth", "1", "--concurrency", str(tables), "--output", tmp_path / "games"]
    # A shell's background job would hand down an ignored SIGINT.
    code = "import signal as s, hive_core.cli as c; s.signal(2, s.default_int_handler)"
    arguments = [sys.executable, "-c", f"{code}; exit(c.main())", "match", engine, engine, *flags]
    with subprocess.Popen(arguments, stderr=subprocess.PIPE, **INTERRUPTIBLE) as process:
        wait_until(lambda: len(list(tmp_path.glob("thinking-*"))) == tables)
        press_ctrl_c(process) if name == "SIGINT" else process.terminate()
        assert process.communicate(timeout=30)[1] == b""
    assert process.returncode == 130
    assert (tmp_path / "games").read_text() == ""
    assert_all_ended(tmp_path, at_least=4 * tables)
