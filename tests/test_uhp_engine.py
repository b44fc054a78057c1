import math
import os
import random
import re
import shutil
import signal
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest
from consoles import INTERRUPTIBLE, press_ctrl_c
from faulty_engine import IDLE_STUN, wait_until
from other_network import FIRST_VERSION
from short_games import STACKED, WIN_IN_ONE, WINNING_MOVE, WON

from hive_core import Board, Engine, HiveError, _native, uhp
from hive_core.cli import main
from hive_core.uhp import Client, RefusedError

SCRIPT = [sys.executable, "-c", "from hive_core._uhp_script import main; exit(main())"]
TARGET = Path(__file__).parents[1] / "target"
OPENED = r"Base;InProgress;White[3];wS1;bS1 wS1-;wQ -wS1;bQ bS1-"
SHUFFLE = [r"wQ \wS1", "bQ bS1/", "wQ -wS1", "bQ bS1-"]
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals or a shell")


@pytest.fixture(scope="module")
def program():
    # The suffix keeps Wine from finding the program for Linux.
    built = TARGET / "debug" / f"hive-core-uhp{sysconfig.get_config_var('EXE')}"
    path = Path(os.environ.get("HIVE_CORE_PROGRAM", built))
    if not (found := shutil.which(path)):
        pytest.skip("needs the program: run ./test, or set HIVE_CORE_PROGRAM to its path")
    return [found]


@pytest.fixture(params=["package", "program"])
def command(request):
    return SCRIPT if request.param == "package" else request.getfixturevalue("program")


@pytest.fixture
def engine(command):
    with Client(command, timeout=30) as client:
        yield client


def converse(text, command=SCRIPT):
    """Send everything and close the input. Returns the replies after the greeting, and stderr."""
    done = subprocess.run(command, input=text, capture_output=True, timeout=50, check=True)
    *replies, rest = done.stdout.decode("ascii").split("\nok\n")
    assert rest == ""
    return replies[1:], done.stderr.decode()


def served(source, options=None):
    code = f"from hive_core import uhp\n{source}\nuhp.serve(bot, options={options})"
    return [sys.executable, "-c", code]


def test_info_repeats_the_greeting(engine):
    assert engine.send("info") == [f"id {engine.name}", "Mosquito;Ladybug;Pillbug"]


def test_newgame_defaults_to_base(engine):
    assert engine.send("newgame") == ["Base;NotStarted;White[1]"]


def test_commands_need_a_game(engine):
    for line in ["play wS1", "pass", "undo", "validmoves", "bestmove depth 1"]:
        assert engine.send(line, check=False) == ["err there is no game: send newgame first"]


def test_a_random_game_there_and_back(engine):
    dice, board = random.Random(1), Board(tournament=True)
    engine.newgame(board)
    while board.ply < 40 and board.outcome is None:
        moves = engine.validmoves()
        assert list(map(board.parse_uhp, moves)) == board.legal_moves()
        move = dice.choice(moves)
        board.push(move)
        assert engine.play(move) == board.game_string()
    assert engine.undo(board.ply) == "Base+MLP;NotStarted;White[1]"


def test_a_stuck_side_passes(engine):
    dice, board = random.Random(2), Board("Base", tournament=True)
    while [board.uhp(move) for move in board.legal_moves()[:1]] != ["pass"]:
        if board.outcome or board.ply > 60:
            board = Board("Base", tournament=True)
        board.push(dice.choice(board.legal_moves()))
    engine.newgame(board)
    assert engine.validmoves() == ["pass"]
    assert engine.bestmove(depth=2) == "pass"
    assert engine.send("pass")[0].endswith(";pass")


BAD_LINES = {
    "invalidmove": ["play wA1 bQ-", "play wQ bQ", "pass", "play pass", "newgame Base;;;wS1;wS2"],
    "err": [
        *["", "dance", "play", "play xyz", "pass now", "info x", "validmoves x", "exit now"],
        *["newgame Chess", "undo 5", "undo 0", "undo -1", "undo x", "undo " + "9" * 5000],
        *["bestmove nodes 0", "bestmove clock 1", "bestmove clock -1 0", "extensions x"],
        *[
            "bestmove",
            "bestmove depth",
            "bestmove depth 1 depth 2",
            "analyze",
            "bestmove time 1.:0:0",
        ],
        *["bestmove depth " + "9" * 19, "bestmove depth \N{SUPERSCRIPT TWO}"],
        *["bestmove time 5", "bestmove time 00:00:-1", "bestmove seconds nan"],
        *["bestmove seconds inf", "bestmove seconds -1", "options get", "options get Colour"],
        *["options set NumThreads 0", "options set NumThreads", "options set TournamentRule 2"],
    ],
}


def test_a_bad_line_is_refused_and_changes_nothing(engine):
    engine.newgame(OPENED)
    options = engine.options()
    for word, lines in BAD_LINES.items():
        for line in lines:
            (reply,) = engine.send(line, check=False)
            assert reply.startswith(f"{word} "), line
    assert engine.options() == options
    assert engine.play(SHUFFLE[0]) == Board(f"{OPENED};{SHUFFLE[0]}").game_string()


def test_binary_junk_gets_one_line_and_ok(command):
    dice = random.Random(3)
    starts = [b"", b"play ", b"newgame ", b"newgame Base;;;", b"undo ", b"options get "]
    junk = [dice.choice(starts) + dice.randbytes(20).replace(b"\n", b"\r") for _ in range(300)]
    junk += [b"play \rok\r", b"play " + b"x" * 100_000, b"x" * 40_000_000]
    replies, _ = converse(b"\n".join([f"newgame {OPENED}".encode(), *junk, b"undo 3"]), command)
    assert len(replies) == len(junk) + 2
    assert all(r.startswith("err ") and r.isprintable() and len(r) < 2000 for r in replies[1:-1])
    assert replies[-1] == "Base;InProgress;Black[1];wS1"


def test_a_windows_host_is_understood(command):
    replies, _ = converse(b"\xef\xbb\xbfnewgame Base\r\nPLAY  wS1 \r\nexit\r\nundo\r\n", command)
    assert replies == ["Base;NotStarted;White[1]", "Base;InProgress;Black[1];wS1"]


def test_the_search_finishes_after_the_input_is_closed(command):
    game = "Base+MLP;InProgress;;wA1;bA1 wA1-"
    replies, _ = converse(f"newgame {game}\nbestmove seconds 0.2".encode(), command)
    assert Board(game).is_legal(replies[1])


def test_each_form_of_limit(engine):
    engine.newgame(OPENED)
    times = ["time 00:00:00", "time 0:0:0.02", "seconds .02", "clock 0.2 0.01", "clock 0 0"]
    for limit in [*times, "depth 2", "depth 0", "nodes 100", "time 1.00:00:00 depth 2"]:
        (move,) = engine.send(f"bestmove {limit}")
        assert move in engine.validmoves()
    assert engine.extensions() == {"clock", "limits", "nodes", "setup"}


def test_a_repetition_is_reported_and_the_host_may_play_on(engine):
    engine.newgame(OPENED)
    moves = engine.validmoves()
    drawn = [engine.play(move) for move in SHUFFLE * 2][-1]
    assert drawn.startswith("Base;Draw;")
    assert engine.validmoves() == moves
    assert engine.bestmove(depth=2) in moves
    assert engine.send("play wQ bQ", check=False)[0].startswith("invalidmove ")
    assert engine.play("wA1 -wQ") == drawn.replace("Draw;White", "InProgress;Black") + ";wA1 -wQ"
    assert engine.undo().split(";")[2:] == drawn.split(";")[2:]
    assert engine.validmoves() == moves
    assert engine.play(SHUFFLE[0]).startswith("Base;Draw;")
    engine.set_option("RepetitionDraw", False)
    assert engine.play(SHUFFLE[1]).startswith("Base;InProgress;")


def test_a_stun_that_takes_no_move_away_does_not_delay_the_draw(engine):
    engine.newgame("Base+M")
    states = [engine.play(move).split(";")[1] for move in IDLE_STUN]
    assert states == [*12 * ["InProgress"], "Draw"]
    assert engine.bestmove(depth=2) in engine.validmoves()


def test_a_signal_that_overtakes_its_search_stops_that_one_alone():
    server, said = _native.Server(Engine()._searcher, None, [], True, True), []
    server.preset("ReportIntermediateBestMoves", "True")
    server.answer(f"newgame {OPENED}".encode(), said.append)
    # A signal counts only if its command follows soon, which a busy machine may prevent.
    for _ in range(5):
        server.cancel()
        server.answer(b"bestmove depth 12", said.append)
        if is_stopped := said[-2].split(";")[1] != "12":
            break
    assert is_stopped
    server.answer(b"bestmove depth 4", said.append)
    assert said[-2].split(";")[1] == "4"


def test_a_won_game_stays_over(engine):
    engine.newgame(WON)
    for line in ["validmoves", "bestmove depth 1"]:
        assert engine.send(line, check=False) == ["err the game is over"]


def test_a_host_may_enter_like_pieces_in_any_order(engine):
    game = r"Base;InProgress;White[3];wA2;bG3 wA2-;wQ -wA2;bG1 bG3-"
    assert engine.newgame(game.replace("wA2;", "wa2 ;", 1)) == game
    assert {move[:3] for move in engine.validmoves()} == {"wA1", "wB1", "wG1", "wS1", "wQ "}
    assert engine.send("play wA2 bG1-", check=False)[0].startswith("invalidmove wA2 ")
    assert engine.play("wA3 -wQ") == game.replace("White", "Black") + ";wA3 -wQ"
    assert {move[:3] for move in engine.validmoves() if move[1] == "G"} == {"bG2"}
    engine.set_option("ReportIntermediateBestMoves", True)
    assert {line.split(";")[0] for line in engine.send("bestmove depth 3")} <= {
        *engine.validmoves()
    }
    assert engine.undo(4) == "Base;InProgress;Black[1];wA2"
    assert "bG1 wA2-" in engine.validmoves()
    assert (
        "ply 3 ('wA2 bG1-')" in engine.send("newgame Base;;;wA2;bG1 wA2-;wA2 bG1-", check=False)[0]
    )
    engine.newgame("Base")
    assert engine.send("play wA2", check=False) == [
        "invalidmove wA2 can't be placed: wA1 enters first"
    ]


def test_a_whole_game_in_a_hosts_names(engine):
    """The host numbers like pieces backwards, and sends the game anew or the move alone."""

    def backwards(text):
        return re.sub(r"([wb][AG])(\d)", lambda m: f"{m[1]}{4 - int(m[2])}", text)

    dice, board = random.Random(4), Board("Base;;;wA1", tournament=True)
    engine.newgame(backwards(board.game_string()))
    while board.ply < 60 and board.outcome is None:
        placed = {piece for stack in board.stacks().values() for piece in stack}
        listed = [backwards(move) for move in engine.validmoves()]
        walks = [board.uhp(move) for move in board.legal_moves() if move.piece in placed]
        assert [move for move in listed if move.split()[0] in placed] == walks
        assert len(listed) == board.legal_move_count()
        move = board.uhp(dice.choice(board.legal_moves()))
        board.push(move)
        game = backwards(board.game_string())
        assert (engine.play(backwards(move)) if board.ply % 5 else engine.newgame(game)) == game


def test_a_set_up_position_is_a_game_like_any_other(engine):
    board = Board(Board(STACKED).position_string(), tournament=True)
    assert engine.newgame(board.position_string()) == board.game_string()
    assert list(map(board.parse_uhp, engine.validmoves())) == board.legal_moves()
    board.push(move := engine.bestmove(depth=2))
    assert engine.play(move) == engine.newgame(board) == board.game_string()
    assert engine.send("undo 2", check=False) == ["err can't undo 2 of the 1 moves played"]
    board.pop()
    assert engine.undo() == board.game_string()


def test_the_tournament_rule_is_on_but_a_queen_opening_loads(engine):
    assert engine.newgame("Base;;;wQ") == "Base;InProgress;Black[1];wQ"
    engine.newgame("Base")
    with pytest.raises(RefusedError, match="tournament"):
        engine.play("wQ")
    engine.set_option("TournamentRule", False)
    assert "wQ" in engine.validmoves()


def test_options_are_listed_read_and_set(engine):
    assert "TournamentRule;bool;True;True" in engine.send("options")
    assert engine.send("options set NumThreads 2") == ["NumThreads;int;2;1;1;1024"]
    assert engine.send("options set TableSizeMiB 1") == engine.send("options get TableSizeMiB")
    engine.newgame(OPENED)
    assert engine.bestmove(depth=3) in engine.validmoves()


def test_flags_set_the_options(command):
    flags = ["--threads", "2", "--table-mb", "4", "--no-tournament", "--no-repetition"]
    with Client([*command, *flags]) as engine:
        assert (
            engine.options().items()
            >= {
                "NumThreads": "2",
                "TableSizeMiB": "4",
                "ReportIntermediateBestMoves": "False",
                "RepetitionDraw": "False",
                "TournamentRule": "False",
            }.items()
        )


def test_progress_is_reported_on_request(engine):
    engine.newgame(OPENED)
    engine.set_option("ReportIntermediateBestMoves", True)
    *reports, move = engine.send("bestmove depth 3")
    assert [report.split(";")[1] for report in reports] == ["1", "2", "3"]
    first, _, score, *line = reports[-1].split(";")
    expected = Engine().search(board := Board(OPENED, tournament=True), depth=3)
    assert (first, score, line) == (move, f"{expected.score}.00", board.uhp_line(expected.pv))


def test_the_last_report_is_for_the_move_played(engine):
    engine.set_option("ReportIntermediateBestMoves", True)
    for nodes in range(20, 2000, 97):
        engine.newgame(STACKED)
        *_, report, move = engine.send(f"bestmove nodes {nodes}")
        expected = Engine().search(Board(STACKED, tournament=True), nodes=nodes)
        assert report.split(";")[:3] == [move, str(expected.depth), f"{expected.score}.00"]


def test_analyze_gives_the_movers_chance(engine):
    board = Board(engine.newgame(WIN_IN_ONE))
    best = board.uhp(WINNING_MOVE)
    assert engine.send("analyze nodes 100") == [f"cand {best} | winprob 100.0 | pv {best}"]
    board = Board(engine.newgame(STACKED), tournament=True)
    found = Engine().search(board, depth=4)
    line, chance = board.uhp_line(found.pv), 100 / (1 + math.exp(-found.score / 200))
    expected = f"cand {line[0]} | winprob {chance:.1f} | pv {';'.join(line)}"
    assert engine.send("analyze depth 4") == [expected]


def test_numbers_are_written_for_any_locale(engine):
    assert engine.send("options get Level") == ["Level;double;5;5;1;5"]
    engine.newgame(STACKED)
    board = Board(STACKED, tournament=True)
    for spelling in ["1,5", "1.5", "15E-1"]:
        assert engine.send(f"options set Level {spelling}") == [f"Level;double;{spelling};5;1;5"]
        assert engine.bestmove(time=9) == board.uhp(Engine(level=1.5).search(board).move)


def test_mzingas_options_set_ours(engine):
    for line, ours, value in [
        ("MaxHelperThreads 2", "NumThreads", "3"),
        ("MaxHelperThreads None", "NumThreads", "1"),
        ("PonderDuringIdle SingleThreaded", "BackgroundPondering", "True"),
        ("PonderDuringIdle Disabled", "BackgroundPondering", "False"),
    ]:
        assert engine.send(f"options set {line}")[0].startswith(line.replace(" ", ";enum;"))
        assert engine.options()[ours] == value


def test_a_network_file_is_used_or_refused(engine, tmp_path):
    board = Board(engine.newgame(STACKED), tournament=True)
    engine.set_option("ReportIntermediateBestMoves", True)
    for network in (FIRST_VERSION, None):
        engine.set_option("NetworkFile", str(network or ""))
        (refusal,) = engine.send(f"options set NetworkFile {tmp_path / 'none'}", check=False)
        assert re.match("err can't use .*none' as a network", refusal)
        score = Engine(network=network).search(board, depth=1).score
        assert engine.send("bestmove depth 1")[0].split(";")[2] == f"{score}.00"


def test_the_program_and_the_package_give_the_same_replies(program):
    dice, lines = random.Random(5), ["options", "options set ReportIntermediateBestMoves True"]
    board = Board(tournament=True)
    lines.append("newgame Base+MLP")
    while board.ply < 40 and not board.outcome:
        move = dice.choice(board.legal_moves())
        bad = dice.choice(BAD_LINES["err"])
        lines += [
            bad,
            "validmoves",
            "bestmove nodes 300",
            "analyze depth 2",
            f"play {board.uhp(move)}",
        ]
        board.push(move)
    text = "\n".join(lines).encode()
    assert converse(text, program) == converse(text)


def test_the_table_is_kept_while_one_game_goes_on():
    bot = "def bot(board, new_game): return print(new_game) or board.legal_moves()[0]"
    steps = [f"newgame {OPENED}", "undo", f"newgame {OPENED};{SHUFFLE[0]}", "newgame Base"]
    text = "".join(f"{step}\nbestmove depth 1\n" for step in steps)
    assert converse(text.encode(), served(bot))[1].split() == ["True", "False", "False", "True"]


SERVED_ENGINE = """
import os
from hive_core import Engine, uhp

seen = set()

def evaluate(board):
    if board.ply not in seen:
        seen.add(board.ply)
        os.write(2, b"%d\\n" % board.ply)  # One write, as two threads may be here.
    return 7 // (board.ply != 1)

uhp.serve(Engine(evaluate=evaluate, table_mb=2), name="Mine")
"""


def test_a_served_engine_has_options_and_ponders_with_its_evaluation():
    with Client([sys.executable, "-c", SERVED_ENGINE]) as engine:
        assert (engine.name, engine.options()["TableSizeMiB"]) == ("Mine", "2")
        engine.set_option("NumThreads", 2)
        engine.newgame("Base")
        assert engine.send("bestmove depth 1", check=False)[0].startswith("err ZeroDivisionError")
        engine.newgame(OPENED)
        engine.set_option("ReportIntermediateBestMoves", True)
        assert engine.send("bestmove depth 1")[0].split(";")[1:3] == ["1", "-7.00"]
        assert "6" not in engine.stderr.splitlines()
        engine.set_option("BackgroundPondering", True)
        wait_until(lambda: "7" in engine.stderr.splitlines())
        engine.play(engine.bestmove(depth=1))
        assert engine.send("bestmove depth 2")[-2].split(";")[1] == "2"


def test_the_start_imports_nothing_heavy():
    code = "import sys, hive_core._uhp_script; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"argparse", "subprocess", "tqdm", "dataclasses", "inspect", "numpy"} & set(loaded)


def test_sigint_gives_the_best_move_so_far(command):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, **pipes, **INTERRUPTIBLE) as process:
        try:
            process.stdin.write("options set ReportIntermediateBestMoves True\n")
            process.stdin.write(f"newgame {OPENED}\nbestmove time 01:00:00\n")
            process.stdin.flush()
            assert any(line.split(";")[1:2] == ["2"] for line in process.stdout)
            press_ctrl_c(process)
            process.stdin.close()
            assert process.wait(30) == 0
            *_, move, ok = process.stdout.read().splitlines()
        finally:
            process.kill()
    assert Board(OPENED).is_legal(move)
    assert ok == "ok"


@posix_only
def test_sigint_between_commands_is_ignored(engine):
    os.kill(engine.pid, signal.SIGINT)
    engine.newgame(OPENED)
    engine.set_option("ReportIntermediateBestMoves", True)
    # The signal may be handled late, but then it stops only one search.
    assert 4 in [len(engine.send("bestmove depth 3")) for _ in range(2)]


def test_a_host_that_stops_reading_ends_the_engine_quietly(command):
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen(command, **pipes) as process:
        process.stdout.close()
        process.stdout = None  # Otherwise `communicate` reads it on Windows.
        assert process.communicate(b"info\n", timeout=30)[1] == b""


def test_nokamute_finds_no_fault():
    if not (nokamute := os.environ.get("NOKAMUTE")):
        pytest.skip("set NOKAMUTE to that engine's path")
    report = subprocess.run([nokamute, "uhp-debug", *SCRIPT], capture_output=True, timeout=50)
    assert b"passed" in report.stdout
    assert b"failed" not in report.stdout.lower()
    assert report.returncode == 0, report.stdout


@pytest.mark.parametrize(
    "name", ["GameAI_BlockWinningMoveIsBestMove", "PuzzleCandidate_IsOneBestMoveToForceWinPuzzle"]
)
def test_mzingas_best_move_cases(engine, shared_data, name):
    lines = (shared_data / "mzinga" / "cases" / f"{name}Test.csv").read_text("utf-8-sig")
    cases = [line.split("\t") for line in lines.splitlines() if "\t" in line]
    assert cases
    for game, depth, expected in cases:
        board = Board(engine.newgame(game))
        assert board.parse_uhp(engine.bestmove(depth=int(depth))) == board.parse_uhp(expected), game


@posix_only
def test_a_closed_input_is_an_error_in_words():
    done = subprocess.run(["sh", "-c", '"$@" <&-', "sh", *SCRIPT], capture_output=True, text=True)
    assert done.returncode == 1
    assert done.stderr.startswith("hive-core: a UHP engine needs standard input")


def test_a_served_function_gets_a_copy_and_its_limit_and_may_print():
    bot = """def bot(board, time=None, depth=7):
        print("limits", time, depth)
        board.push("wG1")
        return "wa1"
    """
    text = b"newgame\nbestmove depth 3\nbestmove time 00:01:01\nplay wS1"
    replies, stderr = converse(text, served(bot))
    assert replies[1:] == ["wA1", "wA1", "Base;InProgress;Black[1];wS1"]
    assert stderr.splitlines() == ["limits None 3", "limits 61.0 7"]


NOISY = """
import ctypes, logging, os, subprocess, sys
from hive_core import uhp

logging.basicConfig(stream=sys.stdout, format="%(message)s")
captured = sys.stdout
c = ctypes.cdll.ucrtbase if sys.platform == "win32" else ctypes.CDLL(None)

def chatter():
    print("print")
    logging.warning("logger")
    captured.write("unflushed\\n")
    os.write(1, b"descriptor\\n")
    c.puts(b"C")
    subprocess.run([sys.executable, "-c", "print('child')"], check=True)

print("banner")
uhp.serve(lambda board: chatter() or "wG1", name="Noisy", prepare=chatter)
print("farewell")
"""
ASKED = b"newgame\nbestmove depth 1\n"
REPLIES = b"id Noisy\nMosquito;Ladybug;Pillbug\nok\nBase;NotStarted;White[1]\nok\nwG1\nok\n"


def test_only_replies_reach_the_host(monkeypatch):
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)
    done = subprocess.run([sys.executable, "-c", NOISY], input=ASKED, capture_output=True)
    assert (done.returncode, done.stdout) == (0, REPLIES), done.stderr
    words = 2 * ["print", "logger", "unflushed", "descriptor", "C", "child"]
    assert sorted(done.stderr.decode().split()) == sorted(["banner", *words, "farewell"])


@posix_only
def test_only_replies_reach_a_host_that_has_closed_standard_error(monkeypatch):
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)
    program = NOISY.replace('print("print")', 'os.write(2, b"error")')
    command = ["sh", "-c", '"$@" 2>&-', "sh", sys.executable, "-c", program]
    assert subprocess.check_output(command, input=ASKED) == REPLIES


def test_a_served_function_gets_its_options_its_clock_and_new_games():
    bot = """def bot(board, Noise, options, new_game, time=None, nodes=None):
        print(Noise, *options.values(), new_game, time, nodes, sep="|")
        return board.legal_moves()[0]
    """
    options = {"Noise": (0.5, 0, 1), "Width": -3, "Style": ("calm", "wild"), "Book": "", "On": True}
    with Client(served(bot, options)) as engine:
        assert engine.send("options")[:5] == [
            "Noise;double;5E-1;5E-1;0;1",
            "Width;int;-3;-3",
            "Style;enum;calm;calm;calm;wild",
            "Book;enum;<empty>;<empty>;<empty>",
            "On;bool;True;True",
        ]
        engine.newgame("Base")
        engine.play(engine.bestmove(nodes=5))
        for bad in ["Noise 2", "Noise nan", "Width 1.5", "Style mad", "Book a;b", "On 1"]:
            assert engine.send(f"options set {bad}", check=False)[0].startswith("err "), bad
        for name, value in {"noise": 1e-7, "Width": 9, "Style": "WILD", "Book": "a b"}.items():
            engine.set_option(name, value)
        engine.newgame("Base;;;wS1;bS1 wS1-")
        engine.bestmove(clock=(20, 0.5))
        engine.set_option("Book", "")
        assert engine.options()["Book"] == ""
        for game in ["Base;;;wS1;bS1 wS1-", "Base;;;wA1"]:
            engine.newgame(game)
            engine.bestmove(depth=1)
        wait_until(lambda: len(engine.stderr.splitlines()) == 4)
    assert engine.stderr.splitlines() == [
        "0.5|0.5|-3|calm||True|True|None|5",
        "1e-07|1e-07|9|wild|a b|True|False|1.5|None",
        *["1e-07|1e-07|9|wild||True|True|None|None"] * 2,
    ]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"other": 1}, "needs an unbound parameter of that name"),
        ({"two words": 1}, "one word"),
        ({"width": (9, 1, 5)}, "from 1 to 5, not 9"),
        ({"width": (1, 5)}, "must be a default"),
        ({"width": "a;b"}, "can't hold ';'"),
        ({"TournamentRule": True}, "two options named TournamentRule"),
    ],
)
def test_options_that_cannot_be_served(options, message):
    with pytest.raises(HiveError, match=message):
        uhp.serve(lambda board, width=0, TournamentRule=0: None, options=options)


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("1 / 0", "bot raised ZeroDivisionError"),
        ("'bQ'", "bot chose 'bQ': bQ can't be placed"),
        ("None", "bot raised TypeError('bot must return a Move"),
    ],
)
def test_a_served_functions_fault_is_an_err(body, message):
    text = b"newgame\nbestmove depth 1\nplay wS1"
    replies, _ = converse(text, served(f"def bot(board): return {body}"))
    assert replies[1].startswith(f"err {message}")
    assert replies[2] == "Base;InProgress;Black[1];wS1"


@pytest.mark.parametrize(
    ("caught", "reply"),
    [("KeyboardInterrupt", "wB1"), ("()", "err bot was interrupted before it had a move")],
)
def test_sigint_interrupts_a_served_function(caught, reply):
    bot = f"""def bot(board):
        import signal
        try:
            signal.raise_signal(signal.SIGINT)
        except {caught}:
            return "wB1"
    """
    assert converse(b"newgame\nbestmove depth 1", served(bot))[0][1] == reply


def test_the_bestmove_command(capsys):
    assert main(["bestmove", OPENED, "--depth", "2"]) == 0
    out, err = capsys.readouterr()
    assert Board(OPENED).is_legal(out)
    assert err.splitlines()[-1].startswith("depth 2, score ")


@pytest.mark.parametrize(
    "arguments",
    [["Base", "--time", "-1"], ["Base", "--depth", "0"], [";".join([OPENED, *SHUFFLE * 2])]],
)
def test_the_bestmove_command_refuses_bad_input(arguments, capsys):
    assert main(["bestmove", arguments[0].replace("InProgress", ""), *arguments[1:]]) == 1
    out, err = capsys.readouterr()
    assert out == ""
    assert err.startswith("hive-core: ")
