"""A finished review, and its three written forms."""

import json
from collections.abc import Iterator
from dataclasses import asdict, dataclass

from hive_core import _browser
from hive_core._frozen import Versioned
from hive_core._printable import printable
from hive_core._text.narration import opening, status, title
from hive_core._values import Color
from hive_core.records import Game
from hive_core.review._values import Evaluation, ReviewedMove

_JSON_VERSION = 1
_SIGNS = {None: "", "mistake": "?", "blunder": "??", "missed_win": "??"}
_BAR_WIDTH = 20
_SHOWN_PLIES = 6


@dataclass(frozen=True, repr=False, kw_only=True)
class Review(Versioned):
    """What `analyse` found. `start` is the view of the empty board. `str` gives a report."""

    __module__ = "hive_core.review"

    game: Game
    start: Evaluation
    moves: tuple[ReviewedMove, ...]

    @property
    def evaluations(self) -> list[Evaluation]:
        """One for each position, by the number of plies played."""
        return [self.start, *(move.after for move in self.moves)]

    @property
    def turning_points(self) -> list[ReviewedMove]:
        """The mistakes, blunders and missed wins, in the order of play."""
        return [move for move in self.moves if move.verdict]

    @property
    def missed_wins(self) -> list[ReviewedMove]:
        """The moves that left a forced win, and after which the search found none."""
        return [move for move in self.moves if move.verdict == "missed_win"]

    def to_json(self) -> str:
        """The review as a JSON document, which names its format and version."""
        document = {
            "format": "hive-core-review",
            "version": _JSON_VERSION,
            "game": self.game.board().game_string(),
            "tags": self.game.tags,
            "evaluations": [
                {"ply": ply, "expected": round(view.expected(Color.WHITE), 4), **asdict(view)}
                for ply, view in enumerate(self.evaluations)
            ],
            "moves": [
                {
                    "ply": move.ply,
                    "color": move.color,
                    "move": move.move,
                    "loss": round(move.loss, 4),
                    "verdict": move.verdict,
                    "better": move.better,
                }
                for move in self.moves
            ],
        }
        return json.dumps(document, indent=1) + "\n"

    def to_html(self) -> str:
        """One self-contained page that steps through the game, with a graph of the evaluation."""
        return _browser.page(self.game, notes=list(self._notes()))

    def __str__(self) -> str:
        board = self.game.board()
        return "\n".join(
            [
                f"{printable(title(self.game.tags))}, {board.game_type}. {status(board)}.",
                "",
                f"{'Ply':>4}  {'Move':<12}  {'Score for White':>17}  White's expected result",
                _row("", "", self.start),
                *(_row(str(m.ply), f"{m.move} {_SIGNS[m.verdict]}", m.after) for m in self.moves),
                "",
                "Turning points" if self.turning_points else "No turning points",
                *map(_entry, self.turning_points),
                "",
                *map(self._tally, Color),
            ]
        )

    def __repr__(self) -> str:
        return f"<Review of {len(self.moves)} plies, {len(self.turning_points)} turning points>"

    def _repr_html_(self) -> str:
        return _browser.notebook(self.game, notes=list(self._notes()))

    def _tally(self, color: Color) -> str:
        verdicts: list[str | None] = [move.verdict for move in self.moves if move.color is color]
        names = {"mistake": "mistakes", "blunder": "blunders", "missed_win": "missed wins"}
        counts = (f"{name} {verdicts.count(verdict)}" for verdict, name in names.items())
        return f"{color.title()}: {', '.join(counts)}"

    def _notes(self) -> Iterator[_browser.Note]:
        board = opening(self.game.board())
        for move, view in zip([None, *self.moves], self.evaluations, strict=True):
            if move:
                board.push(move.move)
            verdict = move.verdict if move else None
            yield _browser.Note(
                expected=round(view.expected(Color.WHITE), 4),
                score=str(view),
                best=board.parse_uhp(view.line[0]) if view.line else None,
                line=view.line[:_SHOWN_PLIES],
                verdict=verdict,
                sign=_SIGNS[verdict],
                remark=_remark(move) if move and verdict else "",
            )


def _row(ply: str, move: str, view: Evaluation) -> str:
    expected = view.expected(Color.WHITE)
    bar = ("#" * round(expected * _BAR_WIDTH)).ljust(_BAR_WIDTH, ".")
    return f"{ply:>4}  {move:<12}  {view!s:>17}  {bar} {expected:>4.0%}"


def _entry(move: ReviewedMove) -> str:
    line = "; ".join(move.before.line[:_SHOWN_PLIES])
    return f"{move.ply:>4}  {move.move:<9}  {_remark(move)}\n{'':17}Best line: {line}"


def _remark(move: ReviewedMove) -> str:
    side = move.color.title()
    if move.verdict == "missed_win":
        fault = f"{side} misses a forced win in {move.before.win_in}"
    elif move.after.winner is move.color.other:
        fault = f"{side}'s {move.verdict} " + (
            f"allows a forced win in {move.after.win_in}" if move.after.win_in else "loses at once"
        )
    else:
        was, now = (view.expected(move.color) for view in (move.before, move.after))
        fault = f"{side}'s {move.verdict}: from {was:.0%} to {now:.0%}"
    return f"{fault}. Better: {move.better}"
