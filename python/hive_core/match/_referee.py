"""One game between two seats, judged by our board."""

import contextlib
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import CancelledError
from time import perf_counter
from typing import NamedTuple

from hive_core._errors import EngineError
from hive_core._native import Board
from hive_core._players.external import loose_occurrences
from hive_core._players.function import checked_move, failure_of
from hive_core._values import Color
from hive_core.match._results import Game, Reason, Timing, total_timing
from hive_core.match._seats import PlayerCodeError, Seat


class Fixture(NamedTuple):
    """A game to be played: its two players by index, its number between them, and its opening."""

    pairing: tuple[int, int]
    number: int
    board: Board


class Table:
    """Plays one game at a time. Only the two players in that game keep their processes."""

    def __init__(self, seats: Sequence[Seat], max_plies: int, *, errors_forfeit: bool) -> None:
        self.seats = seats
        self._errors_forfeit = errors_forfeit
        self._max_plies = max_plies
        self._closed = threading.Event()

    def close(self) -> None:
        """End the engines, and any game that another thread is playing here."""
        self._closed.set()
        with contextlib.ExitStack() as stack:
            for seat in self.seats:
                stack.callback(seat.close)

    def play(self, fixture: Fixture) -> Game:
        """Play a game on from its opening. Raises `PlayerCodeError`, unless errors forfeit."""
        pairing, number, board = fixture
        for index, seat in enumerate(self.seats):
            if index not in pairing:
                seat.release()
        first, second = (_Side(self.seats[index], self._errors_forfeit) for index in pairing)
        first_color = Color.WHITE if number % 2 else Color.BLACK
        try:
            reason, detail = self._play_out(board, {first_color: first, first_color.other: second})
            winner = board.outcome.winner if board.outcome else None
            score = 0.5 if winner is None else float(winner == first_color)
        except _LossError as loss:
            if loss.reason == "forfeit":
                loss.side.seat.release()
            reason, detail, score = loss.reason, str(loss), float(loss.side is second)
            # Some engines can't go on after their own draw: nokamute crashes if asked to.
            if reason == "forfeit" and loss.side.has_claim:
                reason, score = "claimed_repetition", 0.5
                detail = f"{loss.side.seat.name} called the game drawn, and couldn't play on"
        return Game(
            number=number,
            score=score,
            reason=reason,
            detail=detail,
            game_string=board.game_string(),
            timings=(first.timing, second.timing),
        )

    def _play_out(self, board: Board, sides: dict[Color, "_Side"]) -> tuple[Reason, str]:
        # A set-up position may come at any ply, and only the moves made since then count.
        last_ply = board.ply - len(board.history) + self._max_plies
        for side in sides.values():
            with side.at_risk():
                side.seat.begin(board)
        while not self._closed.is_set():
            move = sides[board.turn].move(board)
            board.push(move)
            if board.outcome is not None:
                return board.outcome.reason, ""
            if board.ply >= last_ply:
                return "ply_cap", ""
            for side in sides.values():
                side.observe(move, board)
        raise CancelledError


class _Side:
    """A player in one game, with its clock."""

    def __init__(self, seat: Seat, errors_forfeit: bool) -> None:
        self.seat = seat
        self.timing = Timing()
        self.has_claim = False
        """Whether the player calls the game drawn, by a looser rule of repetition than ours."""
        self._errors_forfeit = errors_forfeit
        self._limit = seat.limit

    @contextlib.contextmanager
    def at_risk(self) -> Iterator[None]:
        """Turn an `EngineError` in the block into a forfeit by this side."""
        try:
            yield
        except EngineError as error:
            raise _LossError(self, "forfeit", str(error)) from error

    def observe(self, move: str, board: Board) -> None:
        """Tell the player of the move that led to `board`."""
        with self.at_risk():
            calls_draw = self.seat.observe(move)
        self.has_claim = calls_draw and (self.has_claim or loose_occurrences(board) >= 3)

    def move(self, board: Board) -> str:
        """Ask for a move, and check that it is legal and was made in time."""
        with self.at_risk():
            started = perf_counter()
            try:
                choice = self.seat.choose(board, self._limit)
            except PlayerCodeError as failure:
                if not self._errors_forfeit:
                    raise
                raise failure_of(self.seat.name, failure.error) from failure.error
            except EngineError:
                self._check_flag(perf_counter() - started)
                raise
            seconds = perf_counter() - started
            self._check_flag(seconds)
            move = checked_move(board, choice, self.seat.name)
        self.timing = total_timing(self.timing, Timing(moves=1, total=seconds, worst=seconds))
        if self._limit.clock:
            left, increment = self._limit.clock
            self._limit = self._limit._replace(clock=(left - seconds + increment, increment))
        return move

    def _check_flag(self, seconds: float) -> None:
        if self._limit.clock and seconds > (left := self._limit.clock[0]):
            cause = f"{self.seat.name} took {seconds:.3f} s with {left:.3f} s left"
            raise _LossError(self, "time", cause)


class _LossError(Exception):
    """A side loses by forfeit or on time."""

    def __init__(self, side: _Side, reason: Reason, cause: str) -> None:
        super().__init__(cause)
        self.side = side
        self.reason: Reason = reason
