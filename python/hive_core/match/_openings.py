"""Random openings that a seed fixes."""

import random

from hive_core._errors import HiveError
from hive_core._native import Board

_ATTEMPTS = 100


class Openings:
    """An endless list of unfinished positions, `plies` random moves on from `start`.

    No two are alike, even when turned or mirrored, until new ones get hard to find.
    """

    def __init__(self, start: Board, plies: int, seed: int) -> None:
        self._start = start
        self._plies = plies
        self._random = random.Random(str(seed))  # An int would lose its sign.
        self._boards: list[Board] = []
        self._keys: set[int] = set()

    def __getitem__(self, index: int) -> Board:
        while len(self._boards) <= index:
            self._boards.append(self._next())
            self._keys.add(self._boards[-1].canonical_key())
        return self._boards[index].copy()

    def _next(self) -> Board:
        repeated = None
        for _ in range(_ATTEMPTS):
            board = self._start.copy()
            for _ in range(self._plies):
                if moves := board.legal_moves():
                    # Of the generator's methods, only `random` is the same in every Python.
                    board.push(moves[int(self._random.random() * len(moves))])
            if board.outcome is None:
                if board.canonical_key() not in self._keys:
                    return board
                repeated = board
        if repeated is None:
            raise HiveError(f"the game is over within {self._plies} plies of every opening tried")
        return repeated
