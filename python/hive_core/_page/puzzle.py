"""Solving a puzzle: which moves are accepted, and how the defence answers."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

from hive_core._native import Board, Move, solve, winning_lines
from hive_core._tree import Node

MOST_SOLVED_PLIES = 7
"""A longer win could take the solver hours, so it follows its record until this many are left."""


class Attempt(NamedTuple):
    """What comes of a move. If it is accepted and there is a `rest`, `answer` leads there."""

    is_accepted: bool
    answer: Move | None = None
    """The longest defence. It may end the game, where the defender must surround its own Queen."""
    rest: "Puzzle | None" = None

    @property
    def is_solved(self) -> bool:
        return self.is_accepted and self.rest is None


@dataclass(frozen=True)
class Puzzle:
    """A task for the side to move on `board`, which is only to be read.

    A win takes at most `plies`. `given` has the accepted lines that aren't left to the solver.
    """

    board: Board
    kind: Literal["win", "defence", "better"]
    plies: int = 1
    given: tuple[tuple[Move, ...], ...] = ()

    @classmethod
    def better(cls, board: Board, accepted: Iterable[Move]) -> "Puzzle":
        """The task of finding one of these moves, in place of the one that was played."""
        return cls(board.copy(), "better", given=tuple((move,) for move in accepted))

    @property
    def task(self) -> str:
        """The task in words."""
        goal = {
            "win": f"win in {self.plies}",
            "defence": "find the only defence",
            "better": "find a better move",
        }[self.kind]
        return f"{self.board.turn.title()} to play, and {goal}."

    @cached_property
    def lines(self) -> dict[Move, tuple[Move, ...]]:
        """Each accepted move, with the solution that begins with it."""
        if self.kind == "win" and self.plies <= MOST_SOLVED_PLIES:
            board = self.board.copy()
            for plies in range(1, self.plies + 1):
                if solve(board, plies):
                    return {line[0]: tuple(line) for line in winning_lines(board, plies)}
        return {line[0]: line for line in self.given}

    def attempt(self, move: Move | str) -> Attempt:
        """Judge a move. An illegal one raises what `Board.push` does."""
        board = self.board.copy()
        board.push(move)
        if (line := self.lines.get(board.peek())) is None:
            return Attempt(False)
        if len(line) == 1:
            return Attempt(True)
        board.push(line[1])
        rest = Puzzle(board, self.kind, len(line) - 2, (line[2:],)) if line[2:] else None
        return Attempt(True, line[1], rest)


def recorded(root: Node, tags: Mapping[str, str]) -> tuple[Node, Puzzle] | None:
    """The node at which a record's puzzle begins, and that puzzle. None for any other record."""
    ply, win_in, defend_for = (_count(tags, name) for name in ("PuzzlePly", "WinIn", "DefendFor"))
    if ply is None or not (win_in or defend_for) or len(line := root.line()[ply:]) < 2:
        return None
    start, solution = line[0], tuple(node.move for node in line[1:] if node.move is not None)
    if win_in:
        return start, Puzzle(start.board(), "win", win_in, (solution[:win_in],))
    return start, Puzzle(start.board(), "defence", given=(solution[:1],))


def _count(tags: Mapping[str, str], name: str) -> int | None:
    text = str(tags.get(name, "")).strip()
    return int(text) if re.fullmatch("[0-9]{1,9}", text) else None
