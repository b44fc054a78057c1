"""What a review says of a position and of a move, and the puzzles that it finds."""

import math
from dataclasses import dataclass, field
from typing import Literal

from hive_core._frozen import Versioned
from hive_core._native import SCORE_SCALE, WIN_SCORE
from hive_core._values import Color
from hive_core.records import Game

Verdict = Literal["inaccuracy", "mistake", "blunder", "missed_win"]

# The least fall in the mover's expected result that earns each verdict.
INACCURACY = 0.075
MISTAKE = 0.15
BLUNDER = 0.3
# A missed win is reported only if it was this short, in plies.
_LONGEST_MISSED_WIN = 7
# The score of a position whose best-looking move loses by force, while another may still hold.
ALL_BUT_LOST = 3000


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
    """A position with just one right move, as the solver proves.

    In a win, only that move forces a win within `win_in` plies, and none does sooner. `line` is the
    solution, against the longest defence. In a defence, `win_in` is None: every other move loses
    within `defend_for` plies, and `line` is the one move.

    `game` holds the first `ply` plies of the reviewed game, followed by that line. So
    `game.board(ply)` is the puzzle's position, and `records.dumps(game)` writes the puzzle as PGN.
    """

    __module__ = "hive_core.review"

    game: Game
    ply: int
    win_in: int | None
    line: tuple[str, ...]
    defend_for: int | None = None


def won(winner: Color, line: tuple[str, ...], depth: int) -> Evaluation:
    """A proven win, whose `line` ends the game."""
    score = (WIN_SCORE - len(line)) * (1 if winner is Color.WHITE else -1)
    return Evaluation(score=score, winner=winner, win_in=len(line), depth=max(depth, 0), line=line)


def judged(
    ply: int, color: Color, move: str, before: Evaluation, after: Evaluation
) -> ReviewedMove:
    """A move with the loss and the verdict that its two evaluations give."""
    loss = loss_of(color, before, after)
    verdict: Verdict | None = None
    # The solver can't rule out a longer win. If the score is still overwhelming, one is likely.
    is_short_win = before.winner is color and len(before.line) <= _LONGEST_MISSED_WIN
    if is_short_win and after.score * (1 if color is Color.WHITE else -1) < ALL_BUT_LOST:
        verdict = "missed_win"
    elif loss >= INACCURACY:
        verdict = "blunder" if loss >= BLUNDER else "mistake" if loss >= MISTAKE else "inaccuracy"
    return ReviewedMove(
        ply=ply, color=color, move=move, before=before, after=after, loss=loss, verdict=verdict
    )


def loss_of(mover: Color, before: Evaluation, after: Evaluation) -> float:
    """How far the mover's expected result falls."""
    return max(0.0, before.expected(mover) - after.expected(mover))
