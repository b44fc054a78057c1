"""A finished review, and what is made from it: reports, an annotated game and puzzles."""

import json
import re
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from statistics import fmean

from hive_core import Board, Move, _page
from hive_core._errors import printable
from hive_core._frozen import Versioned
from hive_core._system.arguments import whole
from hive_core._text.narration import opening, status, title
from hive_core._values import Color
from hive_core.records import Game, dumps
from hive_core.review._proofs import losing_line, quickest_wins
from hive_core.review._values import Evaluation, Puzzle, ReviewedMove

_JSON_VERSION = 2
_SIGNS = {None: "", "mistake": "?", "blunder": "??", "missed_win": "??"}
_REMARK = re.compile(
    r"^(?:White|Black)(?:'s (mistake|blunder)\b| misses a forced win ).*\. Better: \S+(?: \S+)?$",
    re.MULTILINE,
)
_PUZZLE_TAGS = ("Event", "Site", "Date", "Round", "White", "Black")
_BAR_WIDTH = 20
_SHOWN_PLIES = 6
# A move's accuracy halves with each loss of this size, which is the least that a mistake loses.
_HALVING_LOSS = 0.15


@dataclass(frozen=True, repr=False, kw_only=True)
class Review(Versioned):
    """The result of `analyse`. `str(review)` is a report in text.

    `evaluations` has one entry for each position, by the number of plies played, and `start` is the
    first of them. `turning_points` are the moves with a verdict, in the order of play, and
    `missed_wins` those of them that gave up a forced win.
    """

    __module__ = "hive_core.review"

    game: Game
    start: Evaluation
    moves: tuple[ReviewedMove, ...]
    evaluations: list[Evaluation] = field(init=False, compare=False)
    turning_points: list[ReviewedMove] = field(init=False, compare=False)
    missed_wins: list[ReviewedMove] = field(init=False, compare=False)

    def accuracy(self, color: Color | str) -> float | None:
        """How close this side's moves came to the engine's, from 0 to 100.

        It is the mean over the side's moves of `100 * 0.5 ** (loss / 0.15)`. Forced moves don't
        count, nor do moves in positions that are proven lost. If no move counts, it is None.
        """
        color, board, marks = Color(color), opening(self.game.board()), []
        for move in self.moves:
            is_choice = board.legal_move_count() > 1 and move.before.winner is not color.other
            if move.color is color and is_choice:
                marks.append(100 * 0.5 ** (move.loss / _HALVING_LOSS))
            board.push(move.move)
        return fmean(marks) if marks else None

    def annotated(self) -> Game:
        """A copy of the game, with a mark, a comment and the better line at each turning point.

        The record's own annotations stay, and its marks are not replaced. The comments and marks
        of an earlier review are.
        """
        game = self.game._with_board(self.game.board())
        _remove_remarks(game)
        for color in Color:
            if (accuracy := self.accuracy(color)) is not None:
                game.tags[f"{color.title()}Accuracy"] = f"{accuracy:.1f}"
        nodes = game.root.line()
        for move in self.turning_points:
            before, node = nodes[move.ply - 1 : move.ply + 1]
            node.marks = node.marks or _SIGNS[move.verdict]
            node.comment = f"{node.comment}\n" * bool(node.comment) + _remark(move)
            if move.better != move.move:
                before.add_line(_shown_line(move.before))
        return game

    def puzzles(self, plies: int = 5) -> list[Puzzle]:
        """The positions with a forced win within `plies`, and only one move that wins so quickly.

        `solve` proves each, so the review's limit doesn't matter. A position that lies on the
        solution of the puzzle before it is left out.
        """
        plies = whole("plies", plies, 1)
        found: list[Puzzle] = []
        played = [move.move for move in self.moves]
        board = self.game._board_at(0)
        for ply in range(len(played) + 1):
            if ply:
                board.push(played[ply - 1])
            # The players may have gone on past a draw by repetition.
            if board.outcome and (ply < len(played) or not self.game.board().outcome):
                board.decline_draw()
            if not (found and _is_on(found[-1], played[found[-1].ply : ply])):
                win_in, wins = quickest_wins(board, plies)
                if len(wins) == 1:
                    found.append(self._puzzle(board, wins[0], win_in))
        return found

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
            "accuracy": {color: _rounded(self.accuracy(color)) for color in Color},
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
        return _page.page(self.game.root, self.game.tags, notes=list(self._notes()))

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
        return _page.notebook(self.game.root, self.game.tags, notes=list(self._notes()))

    def _tally(self, color: Color) -> str:
        verdicts: list[str | None] = [move.verdict for move in self.moves if move.color is color]
        names = {"mistake": "mistakes", "blunder": "blunders", "missed_win": "missed wins"}
        counts = (f"{name} {verdicts.count(verdict)}" for verdict, name in names.items())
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

    def _puzzle(self, board: Board, solution: Move, win_in: int) -> Puzzle:
        solved, ply = board.copy(), len(board.history)
        solved.push(solution)
        rest = [] if solved.outcome else losing_line(solved, win_in - 1)
        assert rest is not None, "the solver has just proved this win"
        for move in rest:
            solved.push(move)
        tags = {name: text for name, text in self.game.tags.items() if name in _PUZZLE_TAGS}
        tags |= {"Result": f"{board.turn.title()}Wins", "PuzzlePly": str(ply), "WinIn": str(win_in)}
        task = f"{board.turn.title()} to play, and win in {win_in}."
        game = Game.from_board(solved, tags=tags, comments={ply: task}, marks={ply + 1: "!"})
        line = tuple(board.uhp_line([solution, *rest]))
        return Puzzle(game=game, ply=ply, win_in=win_in, line=line)

    def _notes(self) -> Iterator[_page.Note]:
        board = opening(self.game.board())
        # These are `evaluations`, except that they go on from a draw that the players passed by.
        onward = [*(move.before for move in self.moves), self.evaluations[-1]]
        for move, view, ahead in zip([None, *self.moves], self.evaluations, onward, strict=True):
            if move:
                board.push(move.move)
            verdict = move.verdict if move else None
            yield _page.Note(
                expected=round(view.expected(Color.WHITE), 4),
                score=str(view),
                best=board.parse_uhp(ahead.line[0]) if ahead.line else None,
                line=_shown_line(ahead),
                verdict=verdict,
                sign=_SIGNS[verdict],
                remark=_remark(move) if move and verdict else "",
            )


def _remove_remarks(game: Game) -> None:
    """Take out what an earlier review said of each move, with the mark that went with it."""
    for ply, comment in list(game.comments.items()):
        if found := _REMARK.search(comment):
            if game.marks.get(ply) == ("?" if found[1] == "mistake" else "??"):
                del game.marks[ply]
            own = [line for line in comment.split("\n") if not _REMARK.match(line)]
            game.comments[ply] = "\n".join(own)
            if not own:
                del game.comments[ply]


def _shown_line(view: Evaluation) -> tuple[str, ...]:
    """The part of a line to show. The end of an unproven line is unreliable, so it is cut."""
    return view.line if view.winner else view.line[:_SHOWN_PLIES]


def _is_on(puzzle: Puzzle, moves: list[str]) -> bool:
    return puzzle.line[: len(moves)] == tuple(moves)


def _rounded(accuracy: float | None) -> float | None:
    return None if accuracy is None else round(accuracy, 1)


def _row(ply: str, move: str, view: Evaluation) -> str:
    expected = view.expected(Color.WHITE)
    bar = ("#" * round(expected * _BAR_WIDTH)).ljust(_BAR_WIDTH, ".")
    return f"{ply:>4}  {move:<12}  {view!s:>17}  {bar} {expected:>4.0%}"


def _entry(move: ReviewedMove) -> str:
    line = "; ".join(_shown_line(move.before))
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
