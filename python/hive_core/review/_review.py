"""A finished review, and what is made from it: reports, an annotated game and puzzles."""

import json
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from statistics import fmean

from hive_core import _page
from hive_core._errors import HiveError, printable
from hive_core._frozen import Versioned
from hive_core._system.arguments import whole
from hive_core._text.narration import opening, status, title
from hive_core._values import Color
from hive_core.records import Game, dumps
from hive_core.review import _annotations
from hive_core.review._annotations import SIGNS, remark, shown_line
from hive_core.review._puzzles import puzzles_of
from hive_core.review._values import MISTAKE, Evaluation, Puzzle, ReviewedMove

_JSON_VERSION = 3
_VERDICT_NAMES = {
    "inaccuracy": "inaccuracies",
    "mistake": "mistakes",
    "blunder": "blunders",
    "missed_win": "missed wins",
}
_BAR_WIDTH = 20
# A smaller loss wouldn't show in whole percentages.
_LEAST_COST = 0.01


@dataclass(frozen=True, repr=False, kw_only=True)
class Review(Versioned):
    """The result of `analyse`. `str(review)` is a report in text.

    `evaluations` has one entry for each position, by the number of plies played, and `start` is the
    first of them. `turning_points` are the moves with a verdict, in the order of play, and
    `missed_wins` those of them that gave up a forced win. `limit` is that of each position's first
    search, such as `{"nodes": 10000}`, or None if a stored review doesn't say.
    """

    __module__ = "hive_core.review"

    game: Game
    start: Evaluation
    moves: tuple[ReviewedMove, ...]
    limit: dict[str, float] | None = None
    evaluations: list[Evaluation] = field(init=False, compare=False)
    turning_points: list[ReviewedMove] = field(init=False, compare=False)
    missed_wins: list[ReviewedMove] = field(init=False, compare=False)

    @classmethod
    def from_annotated(cls, game: Game) -> "Review | None":
        """The review that `annotate` left in a game, or None if it has none. Nothing is searched.

        If the main line has changed since, the review ends before the first new move.
        """
        if not isinstance(game, Game):
            raise TypeError(f"game must be a records.Game, not {type(game).__name__}")
        start, moves = _annotations.read(game)
        if start is None or (game.moves and not moves):
            return None
        reviewed = game._with_board(game._board_at(len(moves)))
        return cls(game=reviewed, start=start, moves=moves, limit=_annotations.read_limit(game))

    def accuracy(self, color: Color | str) -> float | None:
        """How close this side's moves came to the engine's, from 0 to 100.

        It is the mean over the side's moves of `100 * 0.5 ** (loss / 0.15)`. Forced moves don't
        count, nor do moves in positions that are proven lost. If no move counts, it is None.
        """
        color, board, marks = Color(color), opening(self.game.board()), []
        for move in self.moves:
            is_choice = board.legal_move_count() > 1 and move.before.winner is not color.other
            if move.color is color and is_choice:
                marks.append(100 * 0.5 ** (move.loss / MISTAKE))
            board.push(move.move)
        return fmean(marks) if marks else None

    def costliest(self, color: Color | str, count: int = 3) -> list[ReviewedMove]:
        """This side's moves that lost the most, the worst first, with or without a verdict.

        A move that lost less than 0.01 is left out. The engine's choice begins `move.before.line`.
        """
        color, count = Color(color), whole("count", count, 0)
        costly = (move for move in self.moves if move.color is color and move.loss >= _LEAST_COST)
        return sorted(costly, key=lambda move: -move.loss)[:count]

    def annotated(self) -> Game:
        """A copy of the game, with this review written into it by `annotate`."""
        game = self.game._with_board(self.game.board())
        self.annotate(game)
        return game

    def annotate(self, game: Game) -> None:
        """Write this review into a game whose main line begins with the reviewed moves.

        Each position gets its evaluation. Each turning point gets a mark, a comment and the better
        line, and each side's costliest moves a comment. All that an earlier review wrote is
        replaced, and all that a person wrote stays.
        """
        if not isinstance(game, Game):
            raise TypeError(f"game must be a records.Game, not {type(game).__name__}")
        starts = {each.board().start for each in (game, self.game)}
        if len(starts) > 1 or game.moves[: len(self.moves)] != self.game.moves:
            raise HiveError("the game's main line doesn't begin with the moves that were reviewed")
        _annotations.erase(game)
        _annotations.write(game, self._onward(), self._remarked(), self.limit)
        for color in Color:
            if (accuracy := self.accuracy(color)) is not None:
                game.tags[f"{color.title()}Accuracy"] = f"{accuracy:.1f}"

    def puzzles(self, plies: int = 5) -> list[Puzzle]:
        """The game's positions with only one quickest win, or only one defence against a win.

        A win takes up to `plies`. `solve` proves each puzzle, so the review's limit doesn't matter.
        """
        return puzzles_of(self.game, whole("plies", plies, 1))

    def to_pgn(self) -> str:
        """The annotated game as PGN."""
        return dumps(self.annotated())

    def to_json(self) -> str:
        """The review as a JSON document, which names its format and version."""
        document = {
            "format": "hive-core-review",
            "version": _JSON_VERSION,
            "game": self.game.board().game_string(),
            "tags": self.game.tags,
            "file": self.game.file,
            "number": self.game.number,
            "limit": self.limit,
            "accuracy": {color: _rounded(self.accuracy(color)) for color in Color},
            "costliest": {color: [move.ply for move in self.costliest(color)] for color in Color},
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
        game = self._unannotated()
        return _page.page(game.root, game.tags, notes=list(self._notes()))

    def __str__(self) -> str:
        board = self.game.board()
        return "\n".join(
            [
                f"{printable(title(self.game.tags))}, {board.game_type}. {status(board)}.",
                "",
                f"{'Ply':>4}  {'Move':<12}  {'Score for White':>17}  White's expected result",
                _row("", "", self.start),
                *(_row(str(m.ply), f"{m.move} {SIGNS[m.verdict]}", m.after) for m in self.moves),
                "",
                "Turning points" if self.turning_points else "No turning points",
                *map(_entry, self.turning_points),
                "",
                *map(self._costs, Color),
                "",
                *map(self._tally, Color),
            ]
        )

    def __repr__(self) -> str:
        return f"<Review of {len(self.moves)} plies, {len(self.turning_points)} turning points>"

    def _repr_html_(self) -> str:
        game = self._unannotated()
        return _page.notebook(game.root, game.tags, notes=list(self._notes()))

    def _costs(self, color: Color) -> str:
        costs = (f"{m.ply}. {m.move} (-{m.loss:.0%})" for m in self.costliest(color))
        return f"{color.title()}'s costliest moves: {', '.join(costs) or 'none'}"

    def _tally(self, color: Color) -> str:
        verdicts: list[str | None] = [move.verdict for move in self.moves if move.color is color]
        counts = (f"{name} {verdicts.count(verdict)}" for verdict, name in _VERDICT_NAMES.items())
        accuracy = self.accuracy(color)
        start = "" if accuracy is None else f"accuracy {accuracy:.0f}%, "
        return f"{color.title()}: {start}{', '.join(counts)}"

    def __post_init__(self) -> None:
        vars(self).update(self._derived())

    def _derived(self) -> dict[str, object]:
        return {
            "evaluations": [self.start, *(move.after for move in self.moves)],
            "turning_points": [move for move in self.moves if move.verdict],
            "missed_wins": [move for move in self.moves if move.verdict == "missed_win"],
        }

    def _unannotated(self) -> Game:
        """The game without an earlier review, whose marks would contradict this one's."""
        game = self.game._with_board(self.game.board())
        _annotations.erase(game)
        return game

    def _onward(self) -> list[Evaluation]:
        """`evaluations`, except that they go on from a draw that the players passed by."""
        return [*(move.before for move in self.moves), self.evaluations[-1]]

    def _remarked(self) -> dict[int, ReviewedMove]:
        """The moves that get a comment, by ply."""
        costliest = (move for color in Color for move in self.costliest(color))
        return {move.ply: move for move in (*self.turning_points, *costliest)}

    def _notes(self) -> Iterator[_page.Note]:
        board = opening(self.game.board())
        onward, remarked = self._onward(), self._remarked()
        for move, view, ahead in zip([None, *self.moves], self.evaluations, onward, strict=True):
            if move:
                board.push(move.move)
            verdict = move.verdict if move else None
            yield _page.Note(
                expected=round(view.expected(Color.WHITE), 4),
                score=str(view),
                best=board.parse_uhp(ahead.line[0]) if ahead.line else None,
                line=shown_line(ahead),
                verdict=verdict,
                sign=SIGNS[verdict],
                remark=remark(move) if move and move.ply in remarked else "",
            )


def _rounded(accuracy: float | None) -> float | None:
    return None if accuracy is None else round(accuracy, 1)


def _row(ply: str, move: str, view: Evaluation) -> str:
    expected = view.expected(Color.WHITE)
    bar = ("#" * round(expected * _BAR_WIDTH)).ljust(_BAR_WIDTH, ".")
    return f"{ply:>4}  {move:<12}  {view!s:>17}  {bar} {expected:>4.0%}"


def _entry(move: ReviewedMove) -> str:
    line = "; ".join(shown_line(move.before))
    return f"{move.ply:>4}  {move.move:<9}  {remark(move)}\n{'':17}Best line: {line}"
