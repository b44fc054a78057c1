"""What a review says of a position and of a move."""

import math
from dataclasses import dataclass
from typing import Literal

from hive_core._frozen import Versioned
from hive_core._values import Color

Verdict = Literal["mistake", "blunder", "missed_win"]

# The engine's scores are log-odds, times this.
_SCORE_SCALE = 200


@dataclass(frozen=True, kw_only=True)
class Evaluation(Versioned):
    """The engine's view of a position. `score` is for White, whoever is to move.

    `winner` is the side that has won, or that the search found a forced win for, `win_in` plies
    from here. `line` is the best play, as UHP text. In a finished game it is empty, and `depth` 0.
    """

    __module__ = "hive_core.review"

    score: int
    winner: Color | None = None
    win_in: int | None = None
    depth: int = 0
    line: tuple[str, ...] = ()

    def expected(self, color: Color | str) -> float:
        """That side's expected result, from 0 for a loss to 1 for a win."""
        for_white = (1 + math.tanh(self.score / _SCORE_SCALE / 2)) / 2
        return for_white if Color(color) is Color.WHITE else 1 - for_white

    def __str__(self) -> str:
        if self.winner is None:
            return f"{self.score:+}" if self.line else "draw"
        return f"{self.winner.title()} wins" + (f" in {self.win_in}" if self.win_in else "")


@dataclass(frozen=True, kw_only=True)
class ReviewedMove(Versioned):
    """A move of the game, as UHP text. The first has `ply` 1.

    `loss` is the expected result that it gave up against the engine's choice. A move with a
    `verdict` is a turning point.
    """

    __module__ = "hive_core.review"

    ply: int
    color: Color
    move: str
    before: Evaluation
    after: Evaluation
    loss: float
    verdict: Verdict | None

    @property
    def better(self) -> str | None:
        """At a turning point, the engine's choice. `before.line` goes on from it."""
        return self.before.line[0] if self.verdict else None
