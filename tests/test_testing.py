"""`hive_core.testing` and `verify.check_moves`, on a generator with and without planted faults."""

import pickle
import subprocess
import sys
from collections import Counter
from random import Random

import pytest
from faulty_generator import FAULTS, Generator
from hypothesis import Phase, find, given, settings

from hive_core import Board, HiveError, Move, reference, testing, verify
from hive_core._sampling.shapes import gates, hole_count
from hive_core.verify._coverage import hard_cases


def examples(strategy, count):
    boards = []

    @settings(max_examples=count, derandomize=True, database=None, deadline=None)
    @given(strategy)
    def collect(board):
        boards.append(board)

    collect()
    return boards


def smallest(strategy, condition, phases=(Phase.generate, Phase.shrink)):
    options = settings(max_examples=200, database=None, phases=phases, deadline=None)
    return find(strategy, condition, settings=options, random=Random(0))


def size(board):
    return sum(map(len, board.stacks().values()))


def positions_of(board):
    board = board.copy()
    yield board.copy()
    while board.history:
        board.pop()
        yield board.copy()


def is_wrong(generator, board):
    legal = {(move.piece, move.to) for move in board.legal_moves() if move.piece}
    return not board.outcome and generator(board) != legal


def kinds_of(board):
    stacks, cases = board.stacks(), set(hard_cases(board))
    thrown = {move.piece for move in board.legal_moves() if move.piece}
    kinds = {
        "stack": any(len(stack) > 1 for stack in stacks.values()),
        "gate": any(stacks.keys().isdisjoint(gate[:2]) for gate in gates(stacks)),
        "gate of stacks": any("gate of stacks" in case for case in cases),
        "ring": hole_count(set(stacks)),
        "throw": any(piece.color != board.turn for piece in thrown),
        "stunned": board.stunned,
        "wide": "over 14 cells wide" in cases,
    }
    return {kind for kind, holds in kinds.items() if holds}


def test_positions_reach_each_hard_kind_often():
    boards = examples(testing.positions(), 500)
    counts = Counter(kind for board in boards for kind in kinds_of(board))
    shares = {kind: count / len(boards) for kind, count in counts.items()}
    print(shares)
    assert len(shares) == 7
    assert min(shares.values()) > 0.07
    assert not any(board.history or board.outcome for board in boards)
    assert len({board.game_type for board in boards}) == 8
    assert len({board.key for board in boards}) > 350


def test_games_reach_each_hard_kind_and_are_legal():
    boards = examples(testing.games(tournament=True), 150)
    counts = Counter(
        kind for board in boards for kind in set().union(*map(kinds_of, positions_of(board)))
    )
    print(counts)
    assert len(counts) == 7
    assert min(counts.values()) >= 3
    for board in boards[::10]:
        twin = reference.Board(board.game_type, tournament=True)
        for move in board.history:
            twin.push(move)
        assert twin.stacks() == board.stacks()


def test_the_options_of_the_strategies_hold():
    options = {"game_types": ["base+pm"], "tournament": True}
    boards = examples(testing.positions(max_pieces=5, **options), 30)
    assert max(map(size, boards)) == 5
    games = examples(testing.games(max_plies=7, set_up=True, **options), 30)
    assert max(len(board.history) for board in games) == 7
    assert {board.start == "Base+MP" for board in games} == {False, True}
    assert all(Board(board.game_string(), tournament=True) == board for board in games)
    assert {(board.game_type, board.tournament) for board in boards + games} == {("Base+MP", True)}


def test_a_test_may_change_the_boards_that_it_is_given():
    def take_back(board):
        before = len(board.history)
        while board.history:
            board.pop()
        return before >= 3

    board = smallest(testing.games(max_plies=6), take_back)
    assert not board.history
    assert len(smallest(testing.games(max_plies=6), lambda game: game.ply >= 3).history) == 3


@pytest.mark.parametrize("fault", FAULTS)
def test_positions_catch_a_planted_fault_and_shrink(fault):
    generator = Generator(fault)
    board = smallest(testing.positions(), lambda board: is_wrong(generator, board))
    assert not is_wrong(Generator(), board)
    assert size(board) <= max(8, FAULTS[fault] + 2)


@pytest.mark.deep
@pytest.mark.parametrize("set_up", [False, True])
@pytest.mark.parametrize("fault", FAULTS)
def test_games_catch_a_planted_fault(fault, set_up):
    def has_fault(game):
        return any(is_wrong(Generator(fault), board) for board in positions_of(game))

    if set_up:
        assert size(smallest(testing.games(set_up=True), has_fault)) <= max(8, FAULTS[fault] + 2)
    else:
        assert has_fault(smallest(testing.games(), has_fault, phases=[Phase.generate]))


@pytest.mark.parametrize("set_up", [False, True])
def test_games_shrink(set_up):
    def has_stack(board):
        return any(len(stack) > 1 for stack in board.stacks().values())

    board = smallest(testing.games(max_plies=30, set_up=set_up), has_stack)
    assert size(board) == 2 if set_up else board.ply <= 12


@pytest.mark.parametrize("case", testing.rule_cases(), ids=str)
def test_the_rule_cases_test_a_generator(case):
    board = case.board()
    if case.mover and not board.outcome:
        found = {cell for piece, cell in Generator()(board) if piece == case.mover}
        assert found == case.destinations()
    assert not any(map(board.is_legal, case.illegal))
    assert pickle.loads(pickle.dumps(case)) == case


def test_only_the_strategies_need_hypothesis():
    program = """
import sys
sys.modules["hypothesis"] = None
from hive_core import testing
print(len(testing.rule_cases()))
testing.positions()
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert int(done.stdout) == len(testing.rule_cases())
    assert done.stderr.endswith("pip install 'hive-core[testing]'\n")


@pytest.mark.parametrize(
    ("call", "options", "error", "message"),
    [
        (testing.positions, {"max_pieces": 0}, HiveError, "max_pieces must be 1 or more"),
        (testing.positions, {"game_types": []}, HiveError, "game_types is empty"),
        (testing.positions, {"tournament": "yes"}, TypeError, "tournament"),
        (testing.games, {"max_plies": 1.5}, TypeError, "max_plies must be"),
        (testing.games, {"game_types": "Chess"}, HiveError, "Chess"),
        (verify.check_moves, {"function": "mine"}, TypeError, "function must be callable"),
        (verify.check_moves, {"function": list, "positions": -1}, HiveError, "positions must be"),
    ],
)
def test_bad_arguments(call, options, error, message):
    with pytest.raises(error, match=message):
        call(**options)


# check_moves


def test_a_right_generator_passes():
    done = []
    report = verify.check_moves(
        Generator(), positions=600, tournament=True, on_progress=done.append
    )
    assert report.faults == ()
    assert (report.engine, report.positions, done[-1]) == ("Generator", 600, 600)
    assert report.cases == sum(not case.board().outcome for case in testing.rule_cases())
    assert sum(count > 0 for count in report.coverage.values()) >= len(report.coverage) - 2


@pytest.mark.parametrize("fault", FAULTS)
def test_check_moves_finds_a_planted_fault_in_its_smallest_position(fault):
    generator = Generator(fault)
    report = verify.check_moves(generator, positions=200)
    boards = [found.board() for found in report.faults]
    assert min(map(size, boards)) == FAULTS[fault]
    for found, board in zip(report.faults, boards, strict=True):
        assert is_wrong(generator, board)
        assert reference.Board(found.game).is_legal(found.move) == (found.kind == "missing move")
        assert all(part in str(report) for part in (found.move, found.rule, found.game))
        assert str(board).splitlines()[1] in str(report)


@pytest.mark.parametrize(("game", "room"), [("Base+MLP", 256), ("Base+MLP", 300), ("Base", 160)])
def test_a_move_buffer_that_is_too_small_is_caught(game, room, monkeypatch):
    monkeypatch.setattr("hive_core.verify._check_moves._TRIES_A_START", 5)  # For speed.

    def cramped(board):
        return board.legal_moves()[:room]

    faults = verify.check_moves(cramped, positions=500, game_types=game).faults
    assert {fault.kind for fault in faults} == {"missing move"}
    assert all(fault.board().legal_move_count() > room for fault in faults)


def test_positions_overflow_a_buffer_of_256_moves():
    found = smallest(testing.positions(), lambda b: b.legal_move_count() > 256, [Phase.generate])
    assert len(reference.Board(found.position_string()).legal_moves()) > 256


def test_a_gate_above_the_ground_is_named_as_the_rule():
    report = verify.check_moves(Generator("a Ladybug ignores gates"), positions=100)
    assert report.faults
    assert all(found.kind == "extra move" and "gate" in found.rule for found in report.faults)


def as_lists(board):
    return [[str(m.piece), list(m.to)] if m.piece else (None, None) for m in board.legal_moves()]


def plays_on_its_board(board):
    moves = board.legal_moves()
    board.push(moves[0])
    yield from moves


@pytest.mark.parametrize(
    "function",
    [Board.legal_moves, as_lists, plays_on_its_board, lambda b: map(b.uhp, b.legal_moves())],
)
def test_moves_come_in_any_form(function):
    assert verify.check_moves(function, positions=50).ok


def test_the_function_sees_no_history_and_only_its_game_types():
    seen = set()

    def look(board):
        seen.add((board.game_type, len(board.history), board.outcome))
        return board.legal_moves()

    assert verify.check_moves(look, positions=50, game_types=["Base", "Base+L"])
    assert seen == {("Base", 0, None), ("Base+L", 0, None)}


def overflows(board):
    if any(len(stack) > 2 for stack in board.stacks().values()):
        raise RuntimeError("the stack overflowed")
    return board.legal_moves()


def adding(*items):
    return lambda board: [*board.legal_moves(), *items]


@pytest.mark.parametrize(
    ("function", "kind", "pieces", "words"),
    [
        (overflows, "crash", 3, "RuntimeError: the stack overflowed"),
        (lambda board: None, "crash", 0, "TypeError"),
        (lambda board: 2 * board.legal_moves(), "duplicate move", 0, "listed once"),
        (adding(("wZ", (0, 0))), "unreadable move", 0, "wZ"),
        (adding(("wQ", (0, 2**70))), "unreadable move", 0, "wQ"),
        (adding(("wQ", 1, 2)), "unreadable move", 0, "(piece, cell) pair"),
        (adding(Move.PASS), "extra move", 0, "can't pass"),
        (adding(("wQ", (500, 0))), "extra move", 0, "wQ to (500, 0)"),
    ],
)
def test_what_else_a_function_can_get_wrong(function, kind, pieces, words):
    report = verify.check_moves(function, positions=20, game_types="Base")
    found = min(
        (each for each in report.faults if each.kind == kind), key=lambda f: size(f.board())
    )
    assert size(found.board()) == pieces
    assert words in str(found)


def test_one_seed_gives_one_report():
    first, again, other = (
        verify.check_moves(Board.legal_moves, positions=50, seed=seed) for seed in (1, 1, 2)
    )
    assert first == again != other
