"""One game between two seats, judged by our board."""

import contextlib
import math
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import CancelledError
from time import perf_counter
from typing import NamedTuple

from hive_core._errors import EngineError
from hive_core._native import SCORE_SCALE, Board
from hive_core._players.base import BadMoveError, BasePlayer, Choice
from hive_core._players.external import loose_occurrences
from hive_core._players.function import failure_of
from hive_core._players.limits import Limit
from hive_core._values import Color
from hive_core.match._adjudication import Adjudication, adjudicated
from hive_core.match._results import Game, MoveStats, Reason, Timing, total_timing


class PlayerCodeError(Exception):
    """The user's code in this process raised `error`."""

    def __init__(self, error: Exception) -> None:
        self.error = error


class Seat(NamedTuple):
    """A player at one table, with its limit and any scale that the user gave it."""

    player: BasePlayer
    limit: Limit
    given_scale: float | None

    @property
    def scale(self) -> float | None:
        """The scale of the player's scores, if it is known."""
        return self.given_scale or self.player.scale


class Rules(NamedTuple):
    """What ends a game, beside the rules of Hive."""

    max_plies: int
    time_margin: float | None
    adjudication: Adjudication | None
    errors_forfeit: bool


class Fixture(NamedTuple):
    """A game to be played: its two players by index, its number between them, opening and seed."""

    pairing: tuple[int, int]
    number: int
    board: Board
    seed: str


class Table:
    """Plays one game at a time. Only the two players in that game keep their processes."""

    def __init__(self, seats: Sequence[Seat], rules: Rules) -> None:
        self.seats = seats
        self._rules = rules
        self._closed = threading.Event()

    def close(self) -> None:
        """End the engines, and any game that another thread is playing here."""
        self._closed.set()
        with contextlib.ExitStack() as stack:
            for seat in self.seats:
                stack.callback(seat.player.close)

    def play(self, fixture: Fixture) -> Game:
        """Play a game on from its opening. Raises `PlayerCodeError`, unless errors forfeit."""
        pairing, number, board, seed = fixture
        for index, seat in enumerate(self.seats):
            if index not in pairing:
                seat.player.release()
        for index in pairing:
            self.seats[index].player.reseed(f"{seed} {index}")
        first, second = (_Side(self.seats[index], self._rules) for index in pairing)
        first_color = Color.WHITE if number % 2 else Color.BLACK
        sides = {first_color: first, first_color.other: second}
        stats: list[MoveStats] = []
        try:
            reason, detail, points = self._play_out(board, sides, stats)
            score = points if first_color is Color.WHITE else 1 - points
        except _LossError as loss:
            if loss.reason == "forfeit":
                loss.side.seat.player.release()
            reason, detail, score = loss.reason, str(loss), float(loss.side is second)
            # Some engines can't go on after their own draw: nokamute crashes if asked to.
            if reason == "forfeit" and loss.side.has_claim:
                reason, score = "claimed_repetition", 0.5
                detail = f"{loss.side.seat.player.name} called the game drawn, and couldn't play on"
        return Game(
            number=number,
            score=score,
            reason=reason,
            detail=detail,
            game_string=board.game_string(),
            timings=(first.timing, second.timing),
            move_stats=tuple(stats),
        )

    def _play_out(
        self, board: Board, sides: dict[Color, "_Side"], stats: list[MoveStats]
    ) -> tuple[Reason, str, float]:
        """How the game ended, any detail, and White's points. Each move adds to `stats`."""
        # A set-up position may come at any ply, and only the moves made since then count.
        last_ply = board.ply - len(board.history) + self._rules.max_plies
        rule = self._rules.adjudication
        scores: list[float | None] = []
        for side in sides.values():
            with side.at_risk():
                side.seat.player.new_game(board)
        while not self._closed.is_set():
            mover = sides[board.turn]
            move, found = mover.move(board)
            stats.append(found)
            scores.append(_whites_score(found, mover.seat.scale, board.turn))
            board.push(move)
            if board.outcome is not None:
                winner = board.outcome.winner
                return board.outcome.reason, "", float(winner is Color.WHITE) if winner else 0.5
            if rule and (verdict := adjudicated(rule, scores, len(board.history))):
                return "adjudication", verdict[1], verdict[0]
            if board.ply >= last_ply:
                return "ply_cap", "", 0.5
            for side in sides.values():
                side.observe(move, board)
        raise CancelledError


def _whites_score(found: MoveStats, scale: float | None, mover: Color) -> float | None:
    """A move's score on our scale. Only a proven result means the same on every scale."""
    if found.score is None:
        return None
    score = found.score if mover is Color.WHITE else -found.score
    if found.win_in or math.isinf(score):
        return math.copysign(math.inf, score)
    return score * SCORE_SCALE / scale if scale else None


class _Side:
    """A player in one game, with its clock."""

    def __init__(self, seat: Seat, rules: Rules) -> None:
        self.seat = seat
        self.timing = Timing()
        self.has_claim = False
        """Whether the player calls the game drawn, by a looser rule of repetition than ours."""
        self._rules = rules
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
            calls_draw = self.seat.player.observe(move, board)
        self.has_claim = calls_draw and (self.has_claim or loose_occurrences(board) >= 3)

    def move(self, board: Board) -> tuple[str, MoveStats]:
        """Ask for a move, and check that it is legal and was made in time."""
        with self.at_risk():
            started = perf_counter()
            try:
                choice = self._choice(board)
            except EngineError:
                self._check_flag(perf_counter() - started - self.seat.player.waited)
                raise
            seconds = perf_counter() - started - self.seat.player.waited
            self._check_flag(seconds)
        self.timing = total_timing(self.timing, Timing(moves=1, total=seconds, worst=seconds))
        if self._limit.clock:
            left, increment = self._limit.clock
            left = max(0.0, left - seconds) + increment
            self._limit = self._limit._replace(clock=(left, increment))
        return board.uhp(choice.move), MoveStats(
            time=seconds,
            score=None if choice.score is None else float(choice.score),
            win_in=choice.win_in,
            depth=choice.depth,
            nodes=choice.nodes,
        )

    def _choice(self, board: Board) -> Choice:
        player = self.seat.player
        try:
            return player.choose(board, self._limit)
        except Exception as error:
            if isinstance(error, BadMoveError) or not player.is_local:
                raise
            if self._rules.errors_forfeit:
                raise failure_of(player.name, error) from error
            raise PlayerCodeError(error) from error

    def _check_flag(self, seconds: float) -> None:
        time, clock, margin = self._limit.time, self._limit.clock, self._rules.time_margin
        took = f"{self.seat.player.name} took {seconds:.3f} s"
        if clock and seconds > clock[0] + (margin or 0):
            raise _LossError(self, "time", f"{took} with {clock[0]:.3f} s left")
        if time is not None and margin is not None and seconds > time + margin:
            raise _LossError(self, "time", f"{took} for a move of {time:g} s")


class _LossError(Exception):
    """A side loses by forfeit or on time."""

    def __init__(self, side: _Side, reason: Reason, cause: str) -> None:
        super().__init__(cause)
        self.side = side
        self.reason: Reason = reason
