import math
import random

import pytest

from hive_core import HiveError
from hive_core.match import Result, Sprt

WORTHS = [0, 0.25, 0.5, 0.75, 1]


def result(*pairs):
    return Result(names=("a", "b"), seed=0, games=(), pairs=pairs, sprt=None, verdict=None)


def elo_of(score):
    return -400 * math.log10(1 / score - 1)


def test_three_points_in_four_are_191_elo():
    assert result(0, 0, 5, 0, 5).elo == pytest.approx(190.85, abs=0.01)
    assert result(5, 0, 5, 0, 0).elo == pytest.approx(-190.85, abs=0.01)


def test_a_sweep_is_reported_as_a_bound():
    assert "\nElo: +685 or more (95%)\n" in str(result(0, 0, 0, 0, 100))
    assert "\nElo: -685 or less (95%)\n" in str(result(100, 0, 0, 0, 0))


def test_many_pairs_agree_with_the_normal_approximation():
    pairs = [500, 2000, 4000, 2500, 1000]
    mean = sum(n * w for n, w in zip(pairs, WORTHS, strict=True)) / 10_000
    variance = sum(n * (w - mean) ** 2 for n, w in zip(pairs, WORTHS, strict=True)) / 10_000
    margin = 1.96 * math.sqrt(variance / 10_000)
    expected = (elo_of(mean - margin), elo_of(mean + margin))
    assert result(*pairs).elo_interval == pytest.approx(expected, abs=0.05)
    s0, s1 = (1 / (1 + 10 ** (-elo / 400)) for elo in (20, 25))
    llr = 10_000 * (s1 - s0) * (2 * mean - s0 - s1) / (2 * variance)
    assert Sprt(20, 25).llr(pairs) == pytest.approx(llr, rel=0.01)


def test_a_sweep_has_a_finite_lower_bound():
    low, high = result(0, 0, 0, 0, 10).elo_interval
    assert low == pytest.approx(elo_of(math.exp(-3.8415 / 2 / 10)), abs=0.01)
    assert high == result(0, 0, 0, 0, 10).elo == math.inf
    assert result(10, 0, 0, 0, 0).elo_interval == pytest.approx((-high, -low))


def test_a_few_even_pairs_prove_little():
    low, high = result(0, 0, 3, 0, 0).elo_interval
    assert -low == pytest.approx(high)
    assert high > 100


def test_no_pairs_say_nothing():
    assert math.isnan(result(0, 0, 0, 0, 0).elo)
    assert result(0, 0, 0, 0, 0).elo_interval == (-math.inf, math.inf)
    assert Sprt(0, 10).llr([0] * 5) == 0


def test_the_interval_covers_the_truth_19_times_in_20():
    dice, covered = random.Random(1), 0
    for _ in range(200):
        draws = dice.choices(range(5), [0.05, 0.1, 0.25, 0.2, 0.4], k=40)
        low, high = result(*map(draws.count, range(5))).elo_interval
        covered += low < elo_of(0.7) < high
    assert 182 <= covered <= 198


def test_the_sprt_seldom_accepts_a_false_h1():
    dice, sprt, verdicts = random.Random(1), Sprt(0, 100), []
    for _ in range(100):
        pairs = [0] * 5
        while not (verdict := sprt.verdict(pairs)):
            pairs[dice.choices(range(5), [1, 2, 4, 2, 1])[0]] += 1
        verdicts.append(verdict)
    assert verdicts.count("H1") <= 10


@pytest.mark.parametrize("bad", [(5, 5), (math.nan, 5), (0, math.inf), (0, 5, 0), (0, 5, 0.1, 1)])
def test_a_senseless_sprt_is_refused(bad):
    with pytest.raises(HiveError, match="an SPRT needs"):
        Sprt(**dict(zip(("elo0", "elo1", "alpha", "beta"), bad, strict=False)))
