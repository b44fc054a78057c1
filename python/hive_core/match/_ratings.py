"""Ratings for many players at once: the Bradley-Terry model, of which Elo is the usual scale.

A trial is a pair of games on one opening, worth 0 to 1. The ratings are those under which each
player's expected points equal its real points.
"""

import math
from collections.abc import Iterable, Mapping
from statistics import NormalDist
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]

_ELO_PER_LOGIT = 400 / math.log(10)
_Z_AT_95_PERCENT = NormalDist().inv_cdf(0.975)
# Each player is given one imaginary drawn game, which keeps a perfect score's rating finite.
_IMAGINED_TRIALS = 0.5
# The prior's weight: with this many openings, the measured variance counts as much as the greatest
# possible variance.
_CAUTION = 4


class Fit:
    """The ratings of `players` players, from each pairing's trials and its first player's points.

    The pairings must connect all players, even those that have no trials yet.
    """

    def __init__(self, players: int, scores: Mapping[tuple[int, int], tuple[int, float]]) -> None:
        self._rows = {pairing: row for row, pairing in enumerate(scores)}
        self._signs = np.zeros((len(scores), players))
        for (one, other), row in self._rows.items():
            self._signs[row, [one, other]] = 1, -1
        self._trials, points = np.array(list(scores.values()), dtype=float).T
        plays_in = abs(self._signs)
        self._imagined = plays_in @ (_IMAGINED_TRIALS / 2 / plays_in.sum(axis=0))
        self.is_rated: NDArray[np.bool_] = self._trials @ plays_in > 0
        self._logits = self._solved(points + self._imagined / 2)

    def elo(self, weights: Floats) -> float:
        """A weighted sum of the ratings. Only differences are known, so the weights add up to 0."""
        return float(weights @ self._logits) * _ELO_PER_LOGIT

    def covariance(self, trials: Iterable[tuple[tuple[int, int], int, float]]) -> Floats:
        """The covariance of the ratings, from each trial's pairing, opening and worth.

        This is the sandwich estimate, clustered by opening, because the games on one opening may be
        correlated. With few openings it is unreliable, so it is blended with the greatest variance
        that a trial can have.
        """
        expected = self._expected(self._logits)
        surprises: dict[int, Floats] = {}
        for pairing, opening, worth in trials:
            row = self._rows[pairing]
            surprises[opening] = surprises.get(opening, 0) + self._signs[row] * (
                worth - expected[row]
            )
        by_opening = np.array([*surprises.values(), np.zeros(len(self._logits))])
        count = len(surprises)
        freedom = max(count - 1, 0)
        measured = by_opening.T @ by_opening * (count if freedom else 0)
        greatest = self._summed(self._trials * expected * (1 - expected))
        spread = (measured + _CAUTION * greatest) / (freedom + _CAUTION)
        inverse = np.linalg.pinv(self._curvature(expected), rcond=1e-13, hermitian=True)
        covariance: Floats = inverse @ (spread + self._summed(self._imagined / 4)) @ inverse
        return covariance

    def _solved(self, points: Floats) -> Floats:
        """Maximise the log-likelihood by Newton's method, halving each step until it improves."""
        trials = self._trials + self._imagined

        def likelihood(logits: Floats) -> float:
            leads = self._signs @ logits
            return float(points @ leads - trials @ np.logaddexp(0, leads))

        logits: Floats = np.zeros(self._signs.shape[1])
        for _ in range(200):
            expected = self._expected(logits)
            slope = (points - trials * expected) @ self._signs
            # Shifting all ratings changes nothing, so the matrix is singular. Adding 1 mends that.
            step = np.linalg.solve(self._curvature(expected) + 1, slope)
            while abs(step).max() > 1e-4 and likelihood(logits + step) < likelihood(logits):
                step /= 2
            logits = logits + step
            if abs(step).max() < 1e-9:
                break
        return logits

    def _expected(self, logits: Floats) -> Floats:
        return 0.5 + 0.5 * np.tanh(self._signs @ logits / 2)

    def _curvature(self, expected: Floats) -> Floats:
        return self._summed((self._trials + self._imagined) * expected * (1 - expected))

    def _summed(self, variances: Floats) -> Floats:
        """The covariance of the players' points, from the variance of each pairing's."""
        return (self._signs.T * variances) @ self._signs


def margin(covariance: Floats, weights: Floats) -> float:
    """Half the width of the 95% interval of a weighted sum of the ratings, in Elo."""
    variance = float(weights @ covariance @ weights)
    return _Z_AT_95_PERCENT * math.sqrt(max(variance, 0)) * _ELO_PER_LOGIT
