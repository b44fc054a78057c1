"""Puzzles in the course of being solved: a record's own, or a side's mistakes in a review."""

from collections.abc import Callable
from functools import cache, partial
from typing import Literal, NamedTuple

from hive_core._errors import HiveError
from hive_core._native import Board, Move
from hive_core._page.puzzle import Attempt, Puzzle
from hive_core._values import Color
from hive_core.records import Node
from hive_core.review import Review, ReviewedMove, accepts


class Task(NamedTuple):
    """A puzzle at a node of the game."""

    node: Node
    puzzle: Puzzle
    played: str = ""
    """The mistake that was made here."""
    is_as_good: Callable[[Move], bool] | None = None
    """Judges a move that the puzzle doesn't list."""


class Training:
    """Tasks in turn. They are tried on a board of their own, so the game doesn't change."""

    def __init__(self, tasks: list[Task], side: Color | None = None) -> None:
        self.tasks = tasks
        self.side = side
        """Whose mistakes these are, or None for a record's puzzle."""
        self.begin(0)

    @classmethod
    def of_mistakes(cls, review: Review, root: Node, side: Color) -> "Training":
        """One side's turning points, other than inaccuracies, in the order of play."""
        line, tasks = root.line(), []
        for move in mistakes_in(review):
            if move.color is side and move.better and move.better != move.move:
                board = line[move.ply - 1].board()
                puzzle = Puzzle.better(board, [board.parse_uhp(move.better)])
                judge = cache(partial(accepts, review, move.ply))
                tasks.append(Task(line[move.ply - 1], puzzle, move.move, judge))
        if not tasks:
            raise HiveError(f"the review found no mistake by {side.title()}")
        return cls(tasks, side)

    def begin(self, index: int) -> None:
        """Set that task, from its start."""
        self.index, self.task = index, self.tasks[index]
        self.board: Board = self.task.puzzle.board.copy()
        self.state: Literal["asking", "wrong", "right", "answering", "solved"] = "asking"
        self.played: list[str] = []
        self._asked = self.task.puzzle
        self._attempt = Attempt(False)

    @property
    def is_asking(self) -> bool:
        """Whether the user is to move."""
        return self.state not in ("answering", "solved")

    def judge(self, move: Move) -> Attempt:
        """What would come of a move. This may search, but only the first time that it is asked."""
        attempt, is_as_good = self._asked.attempt(move), self.task.is_as_good
        return attempt if attempt.is_accepted or not is_as_good else Attempt(is_as_good(move))

    def attempt(self, move: Move) -> None:
        """Play the user's move if it is accepted."""
        if not (attempt := self.judge(move)).is_accepted:
            self.state = "wrong"
            return
        self._play(move)
        self._attempt, self.state = attempt, "solved" if attempt.answer is None else "answering"

    def answer(self) -> None:
        """Play the defence's move, if one is due. The page asks after the user's has landed."""
        _, move, rest = self._attempt
        if self.state == "answering" and move is not None:
            self._play(move)
            self._asked, self.state = rest or self._asked, "right" if rest else "solved"

    def solution(self) -> list[Move | str]:
        """A line from the task's node that solves it, and begins with the moves found so far."""
        self.answer()
        rest = next(iter(self._asked.lines.values()), ()) if self.is_asking else ()
        return [*self.played, *rest]

    def _play(self, move: Move) -> None:
        self.played.append(self.board.uhp(move))
        self.board.push(move)


def mistakes_in(review: Review | None) -> list[ReviewedMove]:
    """The moves that are worth retrying."""
    return [m for m in review.turning_points if m.verdict != "inaccuracy"] if review else []
