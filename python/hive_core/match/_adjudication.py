"""Ending a game early, when both players' scores agree on its result."""

from collections.abc import Sequence
from dataclasses import dataclass

from hive_core._errors import HiveError
from hive_core._frozen import Versioned
from hive_core._system.arguments import real, whole


@dataclass(frozen=True, kw_only=True)
class Adjudication(Versioned):
    """When a game is ended by the players' scores. Give `win_score`, `draw_score` or both.

    Scores are on hive-core's scale, where 200 means an expected result of 73%. Each player's own
    are converted by its `Player.scale`. Both players must agree, so no player's mistake is enough.

    >>> Adjudication(win_score=800).win_moves
    3
    """

    __module__ = "hive_core.match"

    win_score: float | None = None
    """A win needs one player to score this or more, and the other as much below zero."""
    win_moves: int = 3
    """For how many moves in a row each player must do so."""
    draw_score: float | None = None
    """A draw needs both players' scores to be within this of zero."""
    draw_moves: int = 8
    """For how many moves in a row each player's must be."""
    draw_after: int = 80
    """No draw is given before the game has this many plies."""

    def __post_init__(self) -> None:
        if self.win_score is None and self.draw_score is None:
            raise HiveError("adjudication needs a score for a win, for a draw, or for both")
        for name, least in ("win_score", 1), ("draw_score", 0):
            if (score := getattr(self, name)) is not None:
                vars(self)[name] = real(name, score, least)
        for name, least in ("win_moves", 1), ("draw_moves", 1), ("draw_after", 0):
            vars(self)[name] = whole(name, getattr(self, name), least)
        if self.win_score and self.draw_score and self.draw_score >= self.win_score:
            raise HiveError("the score for a draw must be less than that for a win")


def adjudicated(
    rule: Adjudication, scores: Sequence[float | None], plies: int
) -> tuple[float, str] | None:
    """White's points and the grounds, given each move's score for White, if the game is decided."""

    def latest(moves: int) -> list[float]:
        known = [score for score in scores[-2 * moves :] if score is not None]
        return known if len(known) == 2 * moves else []

    if rule.win_score is not None and (last := latest(rule.win_moves)):
        for points, color, lead in (1.0, "White", min(last)), (0.0, "Black", -max(last)):
            if lead >= rule.win_score:
                return points, f"both players put {color} {rule.win_score:g} or more ahead"
    if rule.draw_score is not None and plies >= rule.draw_after:
        last = latest(rule.draw_moves)
        if last and max(map(abs, last)) <= rule.draw_score:
            return 0.5, f"both players' scores were within {rule.draw_score:g} of zero"
    return None
