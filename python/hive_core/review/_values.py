"""What a review says of a position and of a move, and the puzzles that it finds."""

import math
from dataclasses import dataclass, field
from typing import Literal

from hive_core._frozen import Versioned
from hive_core._native import SCORE_SCALE
from hive_core._values import Color
from hive_core.records import Game

Verdict = Literal["mistake", "blunder", "missed_win"]

# The engine's scores are log-odds, times this.


@dataclass(frozen=True, kw_only=True)
class Evaluation(Versioned):
    """The engine's evaluation of a position. `score` is for White, whoever is to move.

    `winner` is the side that has won, or that can force a win in `win_in` plies. `line` is the best
    play, as UHP text. A winning line runs to the end of the game. In a finished game `line` is
    empty and `depth` is 0.
    """

    __module__ = "hive_core.review"

    score: int
    winner: Color | None = None
    win_in: int | None = None
    depth: int = 0
    line: tuple[str, ...] = ()

    def expected(self, color: Color | str) -> float:
        """That side's expected result, from 0 for a loss to 1 for a win."""
        for_white = (1 + math.tanh(self.score / SCORE_SCALE / 2)) / 2
        return for_white if Color(color) is Color.WHITE else 1 - for_white

    def __str__(self) -> str:
        if self.winner is None:
            return f"{self.score:+}" if self.line else "draw"
        return f"{self.winner.title()} wins" + (f" in {self.win_in}" if self.win_in else "")


@dataclass(frozen=True, kw_only=True)
class ReviewedMove(Versioned):
    """A move of the game, as UHP text. The first has `ply` 1.

    `loss` is how far the mover's expected result falls from `before` to `after`. A move with a
    `verdict` is a turning point. Only then is there a `better` move, which begins `before.line`.
    """

    __module__ = "hive_core.review"

    ply: int
    color: Color
    move: str
    before: Evaluation
    after: Evaluation
    loss: float
    verdict: Verdict | None
    better: str | None = field(init=False, compare=False)

    def __post_init__(self) -> None:
        vars(self).update(self._derived())

    def _derived(self) -> dict[str, object]:
        return {"better": self.before.line[0] if self.verdict else None}


@dataclass(frozen=True, kw_only=True)
class Puzzle(Versioned):
    """A position in which just one move forces a win within `win_in` plies, and none sooner.

    `line` is the solution, against the longest defence. `game` holds the first `ply` plies of the
    reviewed game, followed by that line. So `game.board(ply)` is the puzzle's position, and
    `records.dumps(game)` writes the puzzle as PGN.
    """

    __module__ = "hive_core.review"

    game: Game
    ply: int
    win_in: int
    line: tuple[str, ...]
