"""Elo, its interval and the sequential test, all from the likelihood of the pairs' scores.

The two games of a pair share an opening, so a pair is one trial, worth 0, 1/4, 1/2, 3/4 or 1.
`pairs` counts the trials of each worth. Unlike the normal approximation, the likelihood stays valid
when there are few pairs, or when all had the same result.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass
from statistics import NormalDist
from typing import Literal

from hive_core._errors import HiveError
from hive_core._frozen import Versioned
from hive_core._system.arguments import real

_WORTHS = (0.0, 0.25, 0.5, 0.75, 1.0)
_MISFIT_AT_95_PERCENT = NormalDist().inv_cdf(0.975) ** 2 / 2
_MAX_ELO = 2000


@dataclass(frozen=True)
class Sprt(Versioned):
    """A sequential probability ratio test, which stops a match once its result is clear.

    It decides between two hypotheses: that the first player leads by `elo0` (H0), or by `elo1`
    (H1). These are logistic Elo, as in the report, and not normalised Elo.

    `alpha` is the chance of accepting H1 when H0 is true, and `beta` the reverse.
    """

    __module__ = "hive_core.match"

    elo0: float
    elo1: float
    _: KW_ONLY
    alpha: float = 0.05
    beta: float = 0.05

    def __post_init__(self) -> None:
        if not -_MAX_ELO <= self.elo0 < self.elo1 <= _MAX_ELO:
            raise HiveError(f"an SPRT needs -{_MAX_ELO} <= elo0 < elo1 <= {_MAX_ELO}: {self}")
        if not (0 < self.alpha < 0.5 and 0 < self.beta < 0.5):
            raise HiveError(f"an SPRT needs alpha and beta between 0 and 0.5: {self}")
        for name, value in vars(self).items():
            vars(self)[name] = real(name, value)

    @property
    def bounds(self) -> tuple[float, float]:
        """The log-likelihood ratios at which H0 and H1 are accepted."""
        return math.log(self.beta / (1 - self.alpha)), math.log((1 - self.beta) / self.alpha)

    def llr(self, pairs: Sequence[float]) -> float:
        """The log-likelihood ratio of H1 to H0, for counts like `Result.pairs`."""
        pairs = [real("a count of pairs", count, 0) for count in pairs]
        return _misfit(pairs, _score(self.elo0)) - _misfit(pairs, _score(self.elo1))

    def verdict(self, pairs: Sequence[int]) -> Literal["H0", "H1"] | None:
        """The hypothesis that these counts accept, if either."""
        lower, upper = self.bounds
        llr = self.llr(pairs)
        return "H0" if llr <= lower else "H1" if llr >= upper else None


def elo(pairs: Sequence[int]) -> float:
    """The Elo difference that the mean score implies; NaN without pairs."""
    return _elo(_mean(pairs)) if any(pairs) else math.nan


def elo_interval(pairs: Sequence[int]) -> tuple[float, float]:
    """The Elo differences that a likelihood-ratio test at 95% doesn't reject."""
    if not any(pairs):
        return -math.inf, math.inf
    mean = _mean(pairs)
    low, high = 0.0, 1.0
    if mean > 0:
        low = _bisect(0, mean, lambda score: _misfit(pairs, score) > _MISFIT_AT_95_PERCENT)
    if mean < 1:
        high = _bisect(mean, 1, lambda score: _misfit(pairs, score) < _MISFIT_AT_95_PERCENT)
    return _elo(low), _elo(high)


def interval_text(low: float, high: float) -> str:
    """An interval of Elo in words. A clean sweep leaves one of its ends open."""
    if math.isinf(high):
        return "any" if math.isinf(low) else f"{low:+.0f} or more"
    return f"{high:+.0f} or less" if math.isinf(low) else f"{low:+.0f} to {high:+.0f}"


def _mean(pairs: Sequence[int]) -> float:
    return sum(count * worth for count, worth in zip(pairs, _WORTHS, strict=True)) / sum(pairs)


def _score(elo: float) -> float:
    return 1 / (1 + math.pow(10, -elo / 400))


def _elo(score: float) -> float:
    if not 0 < score < 1:
        return math.copysign(math.inf, score - 0.5)
    return 400 * math.log10(score / (1 - score))


def _misfit(pairs: Sequence[float], score: float) -> float:
    """The log-likelihood that is lost by requiring the mean score to be `score`.

    The most likely distribution with that mean divides each observed frequency by 1 + tilt * (worth
    - score). The tilt is a Lagrange multiplier. It is the value that makes the loss greatest while
    all five divisors stay positive.
    """
    seen = [(count, worth - score) for count, worth in zip(pairs, _WORTHS, strict=True) if count]
    tilt = _bisect(
        -1 / (1 - score),
        1 / score,
        lambda tilt: sum(count * gap / (1 + tilt * gap) for count, gap in seen) > 0,
    )
    return sum(count * math.log1p(tilt * gap) for count, gap in seen)


def _bisect(low: float, high: float, too_low: Callable[[float], bool]) -> float:
    for _ in range(40):
        middle = (low + high) / 2
        low, high = (middle, high) if too_low(middle) else (low, middle)
    return (low + high) / 2
