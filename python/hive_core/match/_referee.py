"""One game between two seats, judged by our board."""

import contextlib
import threading
from collections.abc import Iterator
from concurrent.futures import CancelledError
from time import perf_counter

from hive_core._native import Board
from hive_core._values import Color
from hive_core.match._players import Seat
from hive_core.match._results import Game, Reason, Timing, total_timing
from hive_core.uhp._errors import EngineError
from hive_core.uhp._function import checked_move
from hive_core.uhp._repetition import loose_occurrences


class _ForfeitError(Exception):
    def __init__(self, seat: Seat, cause: str) -> None:
        super().__init__(cause)
        self.seat = seat


@contextlib.contextmanager
def _at_risk(seat: Seat) -> Iterator[None]:
    try:
        yield
    except EngineError as error:
        raise _ForfeitError(seat, str(error)) from error


class Table:
    """The first player's seat and the second's, for one game at a time."""

    def __init__(self, first: Seat, second: Seat, max_plies: int) -> None:
        self.seats = (first, second)
        self._max_plies = max_plies
        self._closed = threading.Event()

    def close(self) -> None:
        """End the engines, and any game that another thread is playing here."""
        self._closed.set()
        with contextlib.ExitStack() as stack:
            for seat in self.seats:
                stack.callback(seat.close)

    def play(self, number: int, board: Board) -> Game:
        """Play game `number` on from its opening."""
        first, second = self.seats
        first_color = Color.WHITE if number % 2 else Color.BLACK
        timings = {first: Timing(), second: Timing()}
        try:
            reason, detail = self._play_out(
                board, {first_color: first, first_color.other: second}, timings
            )
            winner = board.outcome.winner if board.outcome else None
            score = 0.5 if winner is None else float(winner == first_color)
        except _ForfeitError as forfeit:
            forfeit.seat.reset()
            reason, detail, score = "forfeit", str(forfeit), float(forfeit.seat is second)
        return Game(
            number=number,
            score=score,
            reason=reason,
            detail=detail,
            game_string=board.game_string(),
            timings=(timings[first], timings[second]),
        )

    def _play_out(
        self, board: Board, sides: dict[Color, Seat], timings: dict[Seat, Timing]
    ) -> tuple[Reason, str]:
        for seat in self.seats:
            with _at_risk(seat):
                seat.begin(board)
        while not self._closed.is_set():
            mover = sides[board.turn]
            with _at_risk(mover):
                started = perf_counter()
                choice = mover.choose(board)
                seconds = perf_counter() - started
                move = checked_move(board, choice, mover.name)
            this_move = Timing(moves=1, total=seconds, worst=seconds)
            timings[mover] = total_timing(timings[mover], this_move)
            board.push(move)
            if board.outcome is not None:
                return board.outcome.reason, ""
            if board.ply >= self._max_plies:
                return "ply_cap", ""
            for seat in self.seats:
                with _at_risk(seat):
                    claims_draw = seat.observe(move)
                # An engine that has called a draw can't go on: nokamute crashes if asked to.
                if claims_draw and loose_occurrences(board) >= 3:
                    return "claimed_repetition", f"{seat.name} called the game drawn"
                if claims_draw:
                    raise _ForfeitError(seat, f"{seat.name} called a draw without a repetition")
        raise CancelledError
