"""`hive_core.verify` and its command, on engines with and without planted faults."""

import os
import subprocess
import sys

import faulty_engine
import pytest
from faulty_engine import IDLE_STUN, Rules

from hive_core import Board, HiveError, Move, reference, verify
from hive_core._sampling.cases import CASES
from hive_core.cli import main
from hive_core.uhp import EngineError
from hive_core.verify._session import GameStoppedError, Session


def test_a_correct_engine_passes_however_it_spells():
    report = verify.check(Rules("odd-spelling"), positions=1400)
    assert report.faults == ()
    assert (report.cases, report.positions, len(report.game_types)) == (len(CASES), 1400, 8)
    assert (report.tournament, report.repetition) == (True, "third")
    assert report.coverage["enemy piece thrown"] > 0


def test_rule_options_are_no_faults():
    report = verify.check(Rules("queen-first", "no-draws"), positions=1400)
    assert (report.ok, report.tournament, report.repetition) == (True, False, "never")
    assert "Queen on the first turn: allowed\n  repetition: never draws" in str(report)


@pytest.mark.parametrize(
    ("planted", "kind", "rule", "most_plies"),
    [
        ("pinned-beetle", "missing move", "on top of a stack is never pinned", 10),
        ("late-queen", "extra move", "the Queen is due on the fourth turn", 6),
        ("twice", "duplicate move", "listed once", 10),
        ("gibberish", "unreadable move", "UHP text", 5),
        ("no-throws", "refused a legal move", "throws a lone neighbour", 10),
        ("moves-covered", "accepted an illegal move", "is on top of it", 12),
        ("early-draw", "wrong result", "only the third occurrence", 12),
        ("no-double-loss", "wrong result", "both at once is a draw", 16),
        ("bad-undo", "wrong after undo", "undo restores", 10),
        ("tower-crash", "crash", "answers in every position", 16),
    ],
)
def test_a_planted_fault_is_found_and_shrunk(planted, kind, rule, most_plies):
    report = verify.check(Rules(planted), positions=0)
    (fault,) = (fault for fault in report.faults if rule in fault.rule)
    assert {fault.kind for fault in report.faults} == {kind}
    assert not report
    board = reference.Board(fault.game)
    assert board.ply <= most_plies
    if kind in ("missing move", "refused a legal move", "extra move", "accepted an illegal move"):
        assert board.is_legal(fault.move) == (kind in ("missing move", "refused a legal move"))
    text = str(report)
    assert all(part in text for part in [kind, rule, fault.game, str(board).splitlines()[1]])
    assert "\x1b" not in text


def test_steered_games_find_what_no_rule_case_shows():
    assert verify.check(Rules("small-board"), positions=0).ok
    faults = verify.check(Rules("small-board"), positions=1200).faults
    assert {fault.kind for fault in faults} == {"missing move"}
    assert all(max(map(abs, f.board().parse_uhp(f.move).to)) > 20 for f in faults)


@pytest.mark.parametrize(
    ("planted", "kind", "most_plies"),
    [
        ("ignores-moves", "wrong after newgame", 1),
        ("ignores-games", "wrong after newgame", 1),
        ("refuses-games", "wrong after newgame", 0),
        ("loads-no-stun", "wrong after newgame", 10),
        ("say=bQ", "wrong bestmove", 0),
        ("say=resign", "wrong bestmove", 0),
        ("say=", "wrong bestmove", 10),
        ("say=err no search", "wrong bestmove", 10),
        ("never-passes", "wrong bestmove", 16),
        ("plays-its-move", "wrong bestmove", 0),
        ("crash", "crash", 0),
    ],
)
def test_loading_and_bestmove_are_checked(planted, kind, most_plies):
    (fault,) = verify.check(faulty_engine.command(planted), positions=0).faults
    assert fault.kind == kind
    assert ("newgame" if "newgame" in kind else "bestmove") in fault.rule
    assert fault.board().ply <= most_plies


def test_an_engine_may_think_only_by_time_or_be_spared_bestmove():
    assert verify.check(faulty_engine.command("no-depth"), positions=50, game_types="Base").ok
    engine = faulty_engine.command_line(faulty_engine.command("crash"))
    assert main(["verify", engine, "--positions=50", "--game=Base", "--no-bestmove"]) == 0


def test_steered_games_overflow_a_buffer_of_256_moves():
    class Small(Rules):
        def validmoves(self):
            return self.board.legal_moves()[:256]

    faults = verify.check(Small(), positions=900).faults
    assert {fault.kind for fault in faults} == {"missing move"}


def test_a_stun_that_takes_no_move_away_does_not_delay_the_draw():
    moves = Board(";".join(["Base+M;;", *IDLE_STUN])).history
    session = Session(lambda: Rules("queen-first"))
    with pytest.raises(GameStoppedError) as stop:
        session.start("Base+M", moves)
    assert (stop.value.fault, session.board.ply, session.repetitions) == (None, 13, {"drew": 1})


def test_an_engine_may_be_spared_illegal_moves():
    assert verify.check(Rules("moves-covered"), positions=100, illegal_moves=False).ok


def test_an_object_needs_only_three_methods():
    class Plain:
        def newgame(self, game_type):
            self.board = Board(game_type)

        def play(self, move):
            self.board.push(move)

        def validmoves(self):
            return map(self.board.uhp, self.board.legal_moves())

    done = []
    verify.assert_correct(Plain(), positions=200, game_types=["Base"], on_progress=done.append)
    assert done[-1] == 200


class ListsMoves(Rules):
    """It gives `Move`s, or text that a board of ours writes. Its Queen may come late."""

    def validmoves(self):
        board = self.board
        moves = board.legal_moves()
        if "late" in self.faults and board.ply == 6 and {"wQ", "wB1"} <= {*board.hand("white")}:
            moves.append(Move("wB1", moves[0].to))
        return map(board.uhp, moves) if "text" in self.faults else moves


@pytest.mark.parametrize("options", [(), ("queen-first",)])
def test_an_engine_may_list_moves_as_objects(options):
    report = verify.check(ListsMoves(*options), positions=100)
    assert (report.ok, report.tournament) == (True, not options)


@pytest.mark.parametrize("form", ["objects", "text"])
def test_an_extra_move_is_no_crash(form):
    (fault,) = verify.check(ListsMoves("late", form), positions=0).faults
    assert (fault.kind, fault.board().ply) == ("extra move", 6)
    assert "the Queen is due" in fault.rule
    assert form == "text" or fault.move.startswith("wB1 ")


def test_an_engine_is_given_no_set_up_position():
    class Strict(Rules):
        def newgame(self, game):
            assert ":" not in game
            return super().newgame(game)

    assert {f.kind for f in verify.check(Strict("pinned-beetle"), positions=100).faults} == {
        "missing move"
    }


def test_assert_correct_fails_with_the_report():
    with pytest.raises(AssertionError, match=r"1\. extra move: wB1"):
        verify.assert_correct(Rules("late-queen"), positions=0)


def test_one_seed_gives_one_report():
    first, again, other = (
        verify.check(Rules(), positions=200, seed=seed, game_types="Base") for seed in (1, 1, 2)
    )
    assert first == again != other


def test_only_the_expansions_that_an_engine_offers_are_played():
    report = verify.check(faulty_engine.command("bugs=Ladybug"), positions=50)
    assert (report.ok, report.game_types) == (True, ("Base", "Base+L"))
    assert 0 < report.cases < len(CASES)


def test_a_process_that_crashes_is_started_again(tmp_path):
    command = faulty_engine.command("tower-crash", "late-queen", f"pids={tmp_path}")
    report = verify.check(command, positions=0, game_types=["Base"])
    assert [fault.kind for fault in report.faults] == ["extra move", "crash"]
    assert "the stack overflowed" in str(report)
    faulty_engine.assert_all_ended(tmp_path, at_least=2)


def test_a_process_that_hangs_ends_the_check(tmp_path):
    command = faulty_engine.command("tower-hang", f"pids={tmp_path}")
    assert [fault.kind for fault in verify.check(command, timeout=2).faults] == ["time-out"]
    faulty_engine.assert_all_ended(tmp_path, at_least=1)


@pytest.mark.parametrize(
    ("engine", "options", "error", "message"),
    [
        (Rules, {}, TypeError, "an instance with newgame"),
        (None, {}, TypeError, "an instance with newgame"),
        (Rules(), {"positions": -1}, HiveError, "positions must be"),
        (Rules(), {"positions": 1.5}, TypeError, "positions must be"),
        (Rules(), {"game_types": []}, HiveError, "game_types is empty"),
        (Rules(), {"game_types": ["Chess"]}, HiveError, "Chess"),
        ("no-such-engine", {}, EngineError, "can't start"),
    ],
)
def test_bad_arguments(engine, options, error, message):
    with pytest.raises(error, match=message):
        verify.check(engine, **options)


@pytest.mark.parametrize(
    ("faults", "status", "verdict"), [((), 0, "no faults"), (("late-queen",), 1, "1 fault")]
)
def test_the_command(faults, status, verdict):
    engine = faulty_engine.command_line(faulty_engine.command(*faults))
    command = [sys.executable, "-m", "hive_core", "verify", engine, "--positions=50", "--game=Base"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert (done.returncode, done.stderr) == (status, "")
    assert f"faulty 1.0: {verdict} in " in done.stdout


def test_our_own_engine_passes():
    verify.assert_correct([sys.executable, "-m", "hive_core", "uhp"], positions=200)


def test_an_independent_engine_agrees_with_the_rule_cases():
    if not (mzinga := os.environ.get("MZINGACPP")):
        pytest.skip("set MZINGACPP to that engine's path")
    verify.assert_correct(mzinga, positions=500)
