"""The positions from which games start: random ones that a seed fixes, or the user's own."""

import hashlib
import os
import random
import warnings
from collections.abc import Iterable
from typing import TypeAlias

from hive_core import records
from hive_core._errors import HiveError, printable
from hive_core._native import Board
from hive_core._system.arguments import whole

Book: TypeAlias = str | os.PathLike[str] | Iterable[str | Board | records.Game]

_ATTEMPTS = 100
_DEFAULT_GAME = "Base+MLP"
_DEFAULT_PLIES = 4


class Openings:
    """An endless list of unfinished positions."""

    longest: int
    """The number of moves in the longest opening."""

    def __getitem__(self, index: int) -> Board:
        raise NotImplementedError

    def seed(self, seed: int) -> None:
        """Fix the random choices, before the first opening is taken."""

    def samples(self) -> list[Board]:
        """An example of each kind of opening, to check that an engine can play them."""
        return [self[0]]

    def settings(self) -> dict[str, object]:
        """The settings that must stay the same, besides the seed, when a match is resumed."""
        raise NotImplementedError


def choose_openings(book: Book | None, game: str, plies: int | None, games: int) -> Openings:
    """The openings that the arguments of a match describe."""
    start = Board(game, tournament=True)
    plies = None if plies is None else whole("opening_plies", plies, 0)
    if book is None:
        return _RandomOpenings(start, _DEFAULT_PLIES if plies is None else plies)
    if start.ply:
        raise HiveError("the given openings have their own start: leave out game")
    boards, is_cut = _read_book(book, plies or None)
    for number, board in enumerate(boards, 1):
        if start.game_type not in (_DEFAULT_GAME, board.game_type):
            raise HiveError(f"opening {number} is of {board.game_type}, not of {start.game_type}")
    if games > 2 * len(boards):
        warnings.warn(
            f"{games} games repeat the {len(boards)} openings given: a pair of games that the "
            "players repeat too counts only once",
            stacklevel=5,
        )
    return _GivenOpenings(boards, plies if is_cut else None)


class _RandomOpenings(Openings):
    """Openings of `plies` random moves from `start`.

    They are all different, even when rotated or mirrored, until new ones get hard to find.
    """

    def __init__(self, start: Board, plies: int) -> None:
        self.longest = len(start.history) + plies
        self._start = start
        self._plies = plies
        self._random = random.Random()
        self._boards: list[Board] = []
        self._keys: set[int] = set()

    def __getitem__(self, index: int) -> Board:
        while len(self._boards) <= index:
            self._boards.append(self._next())
            self._keys.add(self._boards[-1].canonical_key())
        return self._boards[index].copy()

    def seed(self, seed: int) -> None:
        self._random.seed(str(seed))  # An int would lose its sign.

    def settings(self) -> dict[str, object]:
        return {"openings": None, "game": self._start.game_string(), "opening_plies": self._plies}

    def _next(self) -> Board:
        repeated = None
        for _ in range(_ATTEMPTS):
            board = self._start.copy()
            for _ in range(self._plies):
                if moves := board.legal_moves():
                    # Only `Random.random` is promised to give the same numbers in every Python.
                    board.push(moves[int(self._random.random() * len(moves))])
                    if board.outcome and board.outcome.reason == "repetition":
                        _decline_unless_keys_repeat(board)
            if board.outcome is None:
                if board.canonical_key() not in self._keys:
                    return board
                repeated = board
        if repeated is None:
            raise HiveError(f"the game is over within {self._plies} plies of every opening tried")
        return repeated


def _decline_unless_keys_repeat(board: Board) -> None:
    """A seed's openings never change, and only the third occurrence of a `key` rejects one."""
    earlier, count = board.copy(), 1
    for _ in board.history:
        earlier.pop()
        count += earlier.key == board.key
    if count < 3:
        board.decline_draw()


class _GivenOpenings(Openings):
    """The user's openings, in order. They are repeated when they run out."""

    def __init__(self, boards: list[Board], cut_at: int | None) -> None:
        self.longest = max(len(board.history) for board in boards)
        self._boards, self._cut_at = boards, cut_at

    def __getitem__(self, index: int) -> Board:
        return self._boards[index % len(self._boards)].copy()

    def samples(self) -> list[Board]:
        kinds = {(b.game_type, b.start == b.game_type): b for b in self._boards}
        return [board.copy() for board in kinds.values()]

    def settings(self) -> dict[str, object]:
        text = "\n".join(board.game_string() for board in self._boards)
        digest = hashlib.sha256(text.encode()).hexdigest()[:16]
        summary = f"a list of {len(self._boards)}, with the digest {digest}"
        return {"openings": summary, "game": None, "opening_plies": self._cut_at}


def _read_book(book: Book, plies: int | None) -> tuple[list[Board], bool]:
    """The openings, cut after `plies` moves, and whether that made any shorter."""
    source = ""
    if isinstance(book, str | os.PathLike):
        if isinstance(book, str) and ";" in book and not os.path.exists(book):
            raise HiveError("openings is a list or the path of a file: put a game string in a list")
        source, book = f"{printable(os.fspath(book))}: ", records.read(book)
    elif not isinstance(book, Iterable):
        raise TypeError(f"openings must be a list or a path, not {type(book).__name__}")
    boards, unplayable, is_cut = [], [], False
    for number, opening in enumerate(book, 1):
        try:
            board = _board_of(opening)
        except (HiveError, TypeError) as error:
            raise type(error)(f"{source}opening {number}: {error}") from None
        for _ in board.history[plies:] if plies else ():
            board.pop()
            is_cut = True
        try:
            boards.append(_under_match_rules(board))
        except HiveError as error:
            unplayable.append(type(error)(f"{source}opening {number}: {error}"))
    # An archive of whole games may have some that open with a Queen or end before the cut.
    if unplayable and not (plies and boards):
        raise unplayable[0]
    if unplayable:
        message = f"{len(unplayable)} of the openings are left out, such as {unplayable[0]}"
        warnings.warn(message, stacklevel=6)
    if not boards:
        raise HiveError("the list of openings is empty")
    return boards, is_cut


def _board_of(opening: object) -> Board:
    if isinstance(opening, records.Game):
        return opening.board()
    if isinstance(opening, Board):
        return opening.copy()
    if not isinstance(opening, str):
        raise TypeError(f"it must be text, a Board or a records.Game, not {type(opening).__name__}")
    return Board(opening)


def _under_match_rules(opening: Board) -> Board:
    board = Board(opening.game_string(), tournament=True)
    if board.outcome:
        raise HiveError("the game is over")
    return board
