"""Every win and loss that the engine and the solver claim is true."""

from itertools import islice
from random import Random

import claims
import pytest
from claims import after, fault

from hive_core import Board, Engine, SearchResult, search, solve
from hive_core._native import winning_lines

NO_WIN_IN_FOUR = (
    r"Base;;;wQ;bA1 wQ-;wB1 -wQ;bQ bA1-;wA1 /wB1;bG1 bQ-;wG1 wA1-;bG2 bG1\;wA2 wG1\;bB1 bA1\;"
    r"wA1 \bQ;bA2 bG2/;wA2 \bG1;bB1 bA1;wA2 bB1\;bA3 \bA2;wB2 wA1/;bA3 wB2/;wA3 /wA2;bA2 /wA3;"
    r"wG2 -wB2;bS1 bG2/;wG1 -wA1;bB1 wG1;wB1 -bB1;bB1 wB1"
)
NO_LOSS_IN_SIX = (
    r"Base+P;InProgress;Black[24];wP;bP wP/;wA1 -wP;bA1 \bP;wA2 /wA1;bA2 bA1/;wQ -wA2;bQ bA2/;"
    r"wA3 wA2-;bA3 bP/;wQ -wA1;bS1 -bA2;wA2 wP-;bS1 \wA1;wA2 bQ/;bS2 bA3/;wG1 \wA2;bA2 bS2/;"
    r"wQ -wA3;bS1 /wQ;wG1 bS2-;bG1 -bS2;wS1 wA2/;bA2 wS1-;wB1 -wS1;bA2 -wQ;wB1 -wA2;bG2 -bS1;"
    r"wG2 -wS1;bG2 -wA1;wA3 -bQ;bA2 \wG2;wG3 wQ-;bG1 wG1-;wS1 \bA2;bA1 \bG1;wA1 bA1/;bG3 -bS1;"
    r"wA1 -wP;bG3 bS1-;wG3 -bA1;bA1 wP-;wA2 bA1-;bB1 -bA3;wA2 bA1\;bB1 bP;wB2 wG3/"
)


@pytest.fixture(scope="module")
def endings():
    """The last six positions of some games."""
    random, boards = Random(5), []
    for _ in range(25):
        board = claims.finished_game(random)
        for _ in range(6):
            board.pop()
            boards.append(board.copy())
    return boards


def test_every_claim_of_a_sample_is_true():
    faults, checked = claims.check(900, seed=1, repeatable=True)
    assert faults == []
    assert {plies for _, plies in checked} >= {-6, -4, -2, 1, 3, 5, 7}
    assert {how for how, _ in checked} == {"search", "analyse", "reused", "repeating", "level"}


def test_the_check_finds_false_claims(endings):
    board = next(board for board in endings if search(board, depth=4).win_in == 3)
    true = search(board, depth=4)

    def altered(**fields):
        return SearchResult(**{**vars(true), **fields})

    assert fault(board, true) is None
    assert "doesn't end" in fault(board, altered(pv=true.pv[:1]))
    other = next(move for move in board.legal_moves() if move not in solve(board, 3))
    assert "no win" in fault(board, altered(move=other))


def test_a_bound_is_not_taken_for_a_win():
    board = Board(NO_WIN_IN_FOUR)
    assert solve(board, 4) == []
    assert fault(board, search(board, depth=2)) is None


def test_a_loss_is_not_claimed_before_every_move_is_tried():
    board = Board(NO_LOSS_IN_SIX)
    assert not claims.loses(board, board.parse_uhp("bS1 bG3-"), 6)
    for nodes in range(4_000, 40_001, 2_000):
        assert fault(board, search(board, nodes=nodes)) is None, nodes


def test_a_search_that_is_cut_short_anywhere_claims_nothing_false(endings):
    for board in endings[3::6]:
        for nodes in range(100, 2000, 130):
            assert fault(board, Engine(table_mb=1).search(board, nodes=nodes)) is None


def test_threads_that_divide_the_moves_claim_nothing_false(endings):
    # The searches are long enough for the threads to meet, and to put moves off.
    engine, claimed = Engine(table_mb=2, threads=4), set()
    for board in endings[3::6] + endings[4::6] + endings[5::6]:
        result = engine.search(board, nodes=40_000)
        assert fault(board, result) is None
        claimed.add(result.win_in)
    assert claimed >= {-6, -4, 5}


def wins(board, attacker, plies):
    """Plain minimax, but for the last ply, which `test_search.py` compares with it."""
    if board.outcome or plies == 0:
        return bool(board.outcome) and board.outcome.winner is attacker
    if plies == 1 and board.turn is attacker:
        return bool(solve(board, 1))
    results = (wins(after(board, move), attacker, plies - 1) for move in board.legal_moves())
    return any(results) if board.turn is attacker else all(results)


def test_the_solvers_short_cuts_lose_no_win(endings):
    # They act three plies from the end, so five are needed to put them to the test.
    cornered = (b for b in endings[4::6] if b.legal_move_count() < 50 and not solve(b, 3))
    found = 0
    for board in islice(cornered, 6):
        for move in board.legal_moves():
            reply = after(board, move)
            children = (after(reply, answer) for answer in reply.legal_moves())
            is_won = all(
                child.outcome.winner is board.turn if child.outcome else solve(child, 3)
                for child in children
            )
            assert is_won == (move in solve(board, 5)) or reply.outcome
            found += is_won
    assert found
    for board in endings[2::12]:
        expected = [m for m in board.legal_moves() if wins(after(board, m), board.turn, 2)]
        assert solve(board, 3) == expected


def test_the_short_cuts_hold_when_the_defender_has_nothing_to_place():
    # Then its waiting moves are steps of outlying pieces.
    random, checked, found = Random(8), 0, 0
    while checked < 40:
        board = Board("Base+MLP")
        while not board.outcome and board.ply < 28:
            placements = [m for m in board.legal_moves() if not board.location(m.piece or "wQ")]
            board.push(random.choice(placements or board.legal_moves()))
        while not board.outcome and board.ply < 90:
            board.push(search(board, depth=1 + board.ply % 2).move)
        for _ in range(5 if board.outcome else 0):
            board.pop()
            expected = [m for m in board.legal_moves() if wins(after(board, m), board.turn, 2)]
            assert solve(board, 3) == expected
            checked, found = checked + 1, found + bool(expected)
    assert found > 8


def test_a_winning_line_is_the_quickest_win_against_the_longest_defence(endings):
    lengths = set()
    for board in endings[::2]:
        lines = winning_lines(board, 5)
        assert [line[0] for line in lines] == solve(board, 5)
        for line in lines[:3]:
            lengths.add(len(line))
            assert after(board, *line).outcome.winner is board.turn
            assert line[0] in solve(board, len(line))
            assert line[0] not in solve(board, len(line) - 1)
    assert lengths >= {1, 3, 5}
