"""The conversation that each real host has with an engine, read as strictly as that host reads."""

import re
import signal
import subprocess
import sys
from contextlib import contextmanager

import pytest
from short_games import MUST_PASS, REPEATED, STACKED, WIN_IN_ONE
from test_uhp_engine import OPENED, command, posix_only, program, served  # noqa: F401

from hive_core import Board

PACKAGE = [sys.executable, "-m", "hive_core", "uhp"]
PIECE = r"[wb]([QMLP]|[BS][12]|[AG][123])"
MOVE = rf"(pass|{PIECE}( ([-/\\]{PIECE}|{PIECE}[-/\\]?))?)"
FIRST_MOVE = "def bot(board, noise=0):\n    print('thinking')\n    return board.legal_moves()[0]"


@pytest.fixture
def ours(command):  # noqa: F811
    return command


@pytest.fixture(params=["package", "program", "function"])
def any_engine(request):
    if request.param == "program":
        return request.getfixturevalue("program")
    return served(FIRST_MOVE) if request.param == "function" else PACKAGE


class Host:
    """Unlike `Client`, it forgives nothing and sends nothing of its own."""

    def __init__(self, process):
        self.process = process
        self.greeting = self.reply()

    def send(self, line):
        print(line, file=self.process.stdin, flush=True)

    def line(self):
        line = self.process.stdout.readline()
        assert line, "the engine has ended"
        return line.removesuffix("\n")

    def reply(self):
        return list(iter(self.line, "ok"))

    def ask(self, line):
        self.send(line)
        reply = self.reply()
        assert not any(text.startswith(("err", "invalidmove")) for text in reply), (line, reply)
        return reply


@contextmanager
def hosting(engine):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(engine, **pipes) as process:
        try:
            yield Host(process)
        finally:
            process.kill()


def bot_runners_move(engine, game, limit):
    """hive-hydra sends two lines, waits for the exit, and takes the line after the second `ok`."""
    commands = f"newgame {game}\nbestmove {limit}\n"
    output = subprocess.check_output(engine, input=commands, text=True, timeout=50)
    _greeting, loaded, move, rest = output.split("\nok\n")
    assert (loaded[:4], rest) == ("Base", "")
    return move


@pytest.mark.parametrize(
    ("game", "limit"),
    [
        ("Base+MLP;NotStarted;White[1]", "depth 2"),
        (STACKED.replace(";;;", ";InProgress;;"), "time 00:00:00.050"),
        (MUST_PASS.replace(";;;", ";InProgress;;"), "depth 2"),
    ],
)
def test_hivegames_bot_runner(any_engine, game, limit):
    assert Board(game).is_legal(bot_runners_move(any_engine, game, limit))


def test_hivegames_bot_runner_gets_a_move_in_the_sites_names(any_engine):
    move = bot_runners_move(any_engine, "Base;InProgress;;wA3", "depth 2")
    assert re.fullmatch(r"b[ABGS]1 [-/\\]?wA3[-/\\]?", move)


@pytest.mark.parametrize("budget", ["nodes 200", "depth 2"])
def test_hivegames_reviewer(ours, budget):
    with hosting(ours) as host:
        assert host.greeting[0].startswith("id ")
        host.ask(f"newgame {MUST_PASS}")
        assert host.ask("validmoves") == ["pass"]
        for game in [STACKED, REPEATED, WIN_IN_ONE]:
            board = Board(game, repetition=False)
            host.ask(f"newgame {board.game_string()}")
            [line] = host.ask(f"analyze {budget}")
            fields = dict(field.split(" ", 1) for field in line.split(" | "))
            assert 0 <= float(fields["winprob"]) <= 100
            expected = fields["pv"].split(";")
            assert expected[0] == fields["cand"]
            move = host.ask(f"bestmove {budget}")[-1]
            assert board.is_legal(move)
            host.ask(f"play {move}")
            for text in expected:
                board.push(text)
        assert float(fields["winprob"]) == 100


def viewers_doubles(host, name):
    """An option's numbers, as .NET reads them where the decimal mark is a comma."""
    rows = [line.split(";") for line in host.ask("options")]
    for row in rows:
        assert all(row), "the Viewer drops an empty field"
        assert row[1] in ("bool", "int", "double", "enum")
        assert row[1] != "int" or all(abs(int(text)) < 2**31 for text in row[2:])
    [numbers] = [row[2:] for row in rows if row[:2] == [name, "double"]]
    assert "." not in "".join(numbers), "a point is an error in France, and is skipped in Germany"
    return [float(text.replace(",", ".")) for text in numbers]


def test_mzinga_viewer_sets_a_fraction_with_a_comma(ours):
    with hosting(ours) as host:
        assert viewers_doubles(host, "Level") == [5, 5, 1, 5]
        host.ask("options set Level 2,5")
        assert viewers_doubles(host, "Level") == [2.5, 5, 1, 5]


def test_mzinga_viewer_reads_a_fraction_that_a_flag_has_set(ours):
    with hosting([*ours, "--level", "1.5"]) as host:
        assert viewers_doubles(host, "Level")[0] == 1.5


def test_mzinga_viewer_reads_a_served_functions_fractions():
    with hosting(served(FIRST_MOVE, {"noise": (0.1, -0.25, 2.5)})) as host:
        assert viewers_doubles(host, "noise") == [0.1, 0.1, -0.25, 2.5]
        host.ask("options set noise -0,125")
        assert viewers_doubles(host, "noise")[0] == -0.125


def test_mzinga_viewer_plays_at_depth_0_past_a_repetition(any_engine):
    board = Board(REPEATED, repetition=False)
    with hosting(any_engine) as host:
        host.ask(f"newgame {OPENED}")
        for played in REPEATED.split(";")[7:]:
            [game] = host.ask(f"play {played}")
        assert game.split(";")[1] == "Draw"
        [moves] = host.ask("validmoves")
        assert set(map(board.parse_uhp, moves.split(";"))) == set(board.legal_moves())
        [move] = host.ask("bestmove depth 0")
        board.push(move)
        assert host.ask(f"play {move}")[0].split(";")[2:] == board.game_string().split(";")[2:]


@posix_only
def test_mzinga_viewer_cancels_a_search_and_plays_on(ours):
    with hosting(ours) as host:
        host.ask("options set ReportIntermediateBestMoves True")
        host.ask(f"newgame {OPENED}")
        host.send("bestmove time 1.00:00:00")
        first_report = host.line()
        host.process.send_signal(signal.SIGINT)
        *reports, move = first_report, *host.reply()
        assert all(Board(OPENED).is_legal(line.split(";")[0]) for line in reports)
        host.ask(f"play {move}")
        assert host.ask("bestmove depth 3")[-2].split(";")[1] == "3"
        host.send("exit")
        assert host.process.wait(30) == 0


def test_the_foulbrood_viewer_finds_exactly_one_format_of_scores(ours):
    with hosting(ours) as host:
        # It tries three engines' options, and reviews only if just one set of them works.
        for others in ["ReportFoulBroodScores True", "RandomOpening False"]:
            host.send(f"options set {others}")
            assert host.reply()[0].startswith("err")
        host.ask("options set PonderDuringIdle Disabled")
        host.ask("options set MaxHelperThreads None")
        host.ask("options set ReportIntermediateBestMoves True")
        for game in ["Base", "Base;InProgress;Black[1];wS1", WIN_IN_ONE, MUST_PASS]:
            host.ask(f"newgame {game}")
            [legal] = host.ask("validmoves")
            *reports, move = host.ask("bestmove time 00:00:00.050")
            assert move in legal.split(";")
            assert re.fullmatch(rf"{re.escape(move)};[1-9]\d*;-?\d+\.\d\d(;{MOVE})*", reports[-1])


def test_referhive(any_engine):
    referee = Board("Base+MLP", tournament=True, repetition=False)
    with hosting(any_engine) as white, hosting(any_engine) as black:
        players = [white, black]
        for player in players:
            assert player.greeting[1] == "Mosquito;Ladybug;Pillbug"
            player.ask("newgame Base+MLP")
        while referee.ply < 20 and referee.outcome is None:
            # The whole reply is taken for the move. The real time is 5 s.
            [move] = players[referee.ply % 2].ask("bestmove time 00:00:00.010")
            referee.push(move)
            for player in players:
                [game] = player.ask(f"play {move}")
                assert game.split(";")[2:] == referee.game_string().split(";")[2:]
