"""The joint ratings, against simulated players of known strength.

`python tests/test_tournament_ratings.py` prints the figures that the manual gives.
"""

import math
from itertools import combinations

import numpy as np
import pytest

from hive_core import HiveError
from hive_core.match import Game, Result, Timing, Tournament

FIELD = [-250, -100, 0, 50, 300]


def standings(scores):
    """A tournament from the first player's score in each game, by the two players' names."""
    matches = {}
    for names, points in scores.items():
        fields = {
            "reason": "surrounded",
            "detail": "",
            "game_string": "",
            "timings": (Timing(),) * 2,
        }
        games = tuple(Game(number=n, score=score, **fields) for n, score in enumerate(points, 1))
        worths = [a + b for a, b in zip(points[::2], points[1::2], strict=False)]
        pairs = tuple(worths.count(half / 2) for half in range(5))
        matches[names] = Result(
            names=names, seed=0, games=games, pairs=pairs, sprt=None, verdict=None
        )
    names = tuple(dict.fromkeys(name for pairing in scores for name in pairing))
    return Tournament(names=names, seed=0, matches=matches)


def simulated(dice, strengths, games, *, gauntlet=False, draws=0.0, luck="game"):
    """Each game's expected score is what Elo's formula gives.

    `luck` says what shares one throw of the dice: each game has its own, or the two games of a
    pair do, or all games of a player on an opening do.
    """
    form = dice.gumbel(size=(len(strengths), games // 2)).repeat(2, axis=1)
    scores = {}
    for a, b in combinations(range(len(strengths)), 2):
        if gauntlet and a:
            break
        expected = 1 / (1 + 10 ** ((strengths[b] - strengths[a]) / 400))
        throws = {
            "game": dice.random(games),
            "pair": dice.random(games // 2).repeat(2),
            "opening": 1 / (1 + np.exp(form[a] - form[b])),
        }[luck]
        band = draws * min(expected, 1 - expected)
        points = ((throws < expected - band) * 0.5 + (throws < expected + band) * 0.5).tolist()
        scores[str(a), str(b)] = points
    return standings(scores)


def accuracy(runs, games, strengths=FIELD, **model):
    """The share of intervals that hold the truth, the worst bias, and the mean half-width."""
    dice = np.random.default_rng(1)
    truth = np.array(strengths) - np.mean(strengths)
    ratings, ends = [], []
    for _ in range(runs):
        played = simulated(dice, strengths, games, **model)
        ratings.append([played.ratings[name] for name in played.names])
        ends.append([played.intervals[name] for name in played.names])
    low, high = np.moveaxis(np.array(ends), 2, 0)
    covered = ((low <= truth) & (truth <= high)).mean()
    return covered, abs(np.mean(ratings, axis=0) - truth).max(), np.median(high - low) / 2


MODELS = [{}, {"gauntlet": True}, {"draws": 0.6}, {"luck": "pair"}, {"luck": "opening"}]


@pytest.mark.parametrize("model", MODELS, ids=str)
def test_the_intervals_hold_the_true_ratings_19_times_in_20(model):
    covered, bias, half_width = accuracy(60, 100, **model)
    assert 0.9 <= covered <= 0.99
    assert bias < half_width / 3


def test_few_games_give_intervals_that_are_not_too_narrow():
    assert accuracy(60, 4, luck="pair")[0] >= 0.93


def test_each_players_expected_points_are_its_real_points():
    played = simulated(np.random.default_rng(2), FIELD, 50, draws=0.3)
    ratings = played.ratings
    assert sum(ratings.values()) == pytest.approx(0, abs=1e-6)
    assert list(ratings.values()) == sorted(ratings.values(), reverse=True)
    for name, row in played.cross_table.items():
        chances = [1 / (1 + 10 ** ((ratings[other] - ratings[name]) / 400)) for other in row]
        # One imagined draw is spread over the four opponents.
        points = sum(wins + draws / 2 for wins, draws, _ in row.values()) + 0.5
        assert sum(chances) * 50.25 == pytest.approx(points)


def test_two_players_agree_with_their_match():
    played = simulated(np.random.default_rng(3), [100, 0], 4000, draws=0.4)
    result = played.matches["0", "1"]
    assert played.difference("0", "1") == pytest.approx((result.elo, *result.elo_interval), abs=0.3)
    assert played.difference("1", "1") == (0, 0, 0)
    with pytest.raises(HiveError, match="no player 'x'"):
        played.difference("0", "x")


def test_perfect_scores_have_finite_ratings_and_open_intervals():
    played = standings({("a", "b"): [1] * 2000, ("a", "c"): [1] * 2000, ("b", "c"): [1] * 2000})
    assert list(played.ratings) == ["a", "b", "c"]
    assert all(map(math.isfinite, played.ratings.values()))
    ends = [tuple(map(math.isfinite, interval)) for interval in played.intervals.values()]
    assert ends == [(True, False), (True, True), (False, True)]
    _, low, high = played.difference("a", "b")
    assert (low > 400, high) == (True, math.inf)


def test_a_player_without_a_whole_pair_has_no_rating():
    played = standings({("a", "b"): [1, 0.5], ("a", "c"): [0], ("b", "c"): []})
    assert played.ratings["a"] == pytest.approx(-played.ratings["b"])
    assert played.ratings["a"] > 0
    assert math.isnan(played.ratings["c"])
    assert played.intervals["c"] == played.difference("a", "c")[1:] == (-math.inf, math.inf)
    assert "nan" not in str(played) + str(standings({("a", "b"): []}))


if __name__ == "__main__":
    for games in (4, 20, 200):
        for model in MODELS:
            covered, bias, half_width = accuracy(1000, games, **model)
            print(f"{games} games {model}: {covered:.1%} hold, bias {bias:.0f}, ±{half_width:.0f}")
