"""A pair of games that is played again is no new evidence."""

import pytest
from test_match import hunter, quitter, wanderer
from test_match_resume import nth

from hive_core import match

pytestmark = pytest.mark.filterwarnings("ignore:game .* forfeits", "ignore:.* games repeat the")


def test_a_repeated_pair_counts_once_in_elo_its_interval_and_the_test(tmp_path):
    settings = {"opening_plies": 0, "sprt": match.Sprt(0, 100)}
    once = match.play(wanderer, quitter, games=2, **settings)
    settings |= {"output": tmp_path / "games", "resume": True}
    match.play(wanderer, quitter, games=40, **settings)
    often = match.play(wanderer, quitter, games=100, **settings)
    assert (often.wins, often.pairs, often.repeated_pairs) == (100, (0, 0, 0, 0, 1), 49)
    assert (often.elo_interval, often.verdict) == (once.elo_interval, None)
    assert "Distinct pairs: 1 of 50" in str(often)
    assert "Distinct" not in str(once)


def test_turned_mirrored_and_transposed_games_are_repeats():
    book = [
        r"Base;;;wS1;bS1 wS1-;wQ \wS1;bQ bS1/;wA1 /wS1",
        r"Base;;;wS1;bS1 -wS1;wQ wS1\;bQ /bS1;wA1 wS1/",
        r"Base;;;wS1;bS1 wS1-;wQ /wS1;bQ bS1\;wA1 \wS1",
        r"Base;;;wS1;bS1 wS1-;wA1 /wS1;bQ bS1/;wQ \wS1",
        r"Base;;;wS1;bS1 wS1-;wQ \wS1;bQ bS1\;wA1 /wS1",
    ]
    result = match.play(quitter, quitter, games=10, openings=book)
    assert (sum(result.pairs), result.repeated_pairs) == (2, 3)


def test_different_games_on_one_opening_all_count():
    choices = iter([0, 0, 0, 1, 1, 0, 0, 1])
    settings = {"games": 8, "openings": ["Base;;;wS1;bS1 wS1-"], "max_plies": 4}

    def varying(board):
        moves = {move.piece.bug: move for move in board.legal_moves()}
        return moves["AB"[next(choices)]]

    result = match.play(varying, nth, **settings)
    assert (sum(result.pairs), result.repeated_pairs) == (3, 1)


def test_repeats_do_not_move_a_tournaments_ratings():
    field, book = [hunter, wanderer, quitter], ["Base;;;wS1;bS1 wS1-", "Base;;;wA1;bG1 wA1-"]
    once, often = (match.tournament(field, games=n, openings=book, max_plies=60) for n in (4, 10))
    assert (often.ratings, often.intervals) == (once.ratings, once.intervals)
    assert "Distinct pairs: 6 of 15" in str(often)
