"""Seats: the adapters through which the referee asks any player for a move."""

import contextlib
import copy
import math
import re
import threading
from collections.abc import Callable
from time import perf_counter

from hive_core._engine import Engine
from hive_core._errors import EngineError, RefusedError, printable
from hive_core._native import Board, Move
from hive_core._players.external import Command, command_text, command_words
from hive_core._players.function import FunctionPlayer, MoveFunction
from hive_core._players.limits import Limit
from hive_core._values import Bug
from hive_core.match._players import Player, identity_of, own_limit
from hive_core.uhp import Client

_TIMEOUT_WITH_TIME = 10.0
_TIMEOUT_WITHOUT_TIME = 120.0
# An engine that answers within this long after its clock ran out isn't restarted.
_SECONDS_AFTER_FLAG = 1.0
_TRIAL_SECONDS = 0.05
# With less on its clock, `Client` has no whole second to give an engine.
_LEAST_CLOCK = 2
_PONDERING = re.compile(r"(?!no|disable).*ponder", re.IGNORECASE)
_OFF = ("false", "disabled", "off", "none", "never")


class PlayerCodeError(Exception):
    """The user's code in this process raised `error`."""

    def __init__(self, error: Exception) -> None:
        self.error = error


class Seat:
    """A player at one table. If it fails, its methods raise `EngineError` or `PlayerCodeError`."""

    def __init__(self, player: Player, limit: Limit) -> None:
        self.name = printable(player.name or identity_of(player))
        self.limit = limit
        self._player = player

    def prepare(self, board: Board) -> None:
        """Get ready to play games like this one."""

    def check_limit(self, board: Board) -> None:
        """Raise if the player can't keep to its limit. This is called once, before any game."""

    def begin(self, board: Board) -> None:
        """Start a game from this position."""

    def choose(self, board: Board, limit: Limit) -> Move | str:
        """The player's move, not yet checked."""
        raise NotImplementedError

    def observe(self, move: str) -> bool:
        """Take note of a move by either side. Returns whether the player calls the game drawn."""
        return False

    def release(self) -> None:
        """Free the process or the memory, after a fault or while other players have the table."""

    def close(self) -> None:
        """Shut down for good. Another thread may call this during a game."""


def seat_for(
    player: Player, limit: Limit, timeout: float | None, on_start: Callable[[str], None] | None
) -> Seat:
    """A new seat, with the match's `limit` unless the player has its own. Nothing is started.

    `on_start` is called with the UHP id of each process that the seat starts.
    """
    limit = own_limit(player) if own_limit(player).given() else limit
    if isinstance(player.engine, Engine):
        return _EngineSeat(player.engine, player, limit)
    if callable(player.engine):
        return _FunctionSeat(player.engine, player, limit)
    if timeout is None:
        timeout = _TIMEOUT_WITHOUT_TIME if limit.depth or limit.nodes else _TIMEOUT_WITH_TIME
    return _ProcessSeat(player.engine, player, limit.checked(), timeout, on_start)


class _FunctionSeat(Seat):
    def __init__(self, function: MoveFunction, player: Player, limit: Limit) -> None:
        super().__init__(player, limit)
        self._function = FunctionPlayer(function, player.options)
        self._new_game = True

    def begin(self, board: Board) -> None:
        self._new_game = True

    def choose(self, board: Board, limit: Limit) -> Move | str:
        new_game, self._new_game = self._new_game, False
        try:
            move: object = self._function.call(
                board, limit, self._player.options, new_game=new_game
            )
            if not isinstance(move, Move | str):
                raise TypeError(f"{self.name} must return a Move or its text, not {move!r:.80}")
        except Exception as error:
            raise PlayerCodeError(error) from error
        return move


class _EngineSeat(Seat):
    """Searches with a copy of the user's `Engine`, so that no two seats share a table."""

    def __init__(self, engine: Engine, player: Player, limit: Limit) -> None:
        super().__init__(player, limit)
        self._original = engine
        self._engine: Engine | None = None
        self._closed = threading.Event()

    def check_limit(self, board: Board) -> None:
        if not self.limit.given():
            copy.copy(self._original).search(board)  # Only an engine with a level needs no limit.

    def begin(self, board: Board) -> None:
        self._engine = self._engine or copy.copy(self._original)
        self._engine.clear()

    def choose(self, board: Board, limit: Limit) -> Move:
        assert self._engine is not None, "a game starts with begin()"
        try:
            return self._engine.search(board, **limit.given(), stop=self._closed).move
        except Exception as error:  # From the user's evaluation.
            raise PlayerCodeError(error) from error

    def release(self) -> None:
        self._engine = None

    def close(self) -> None:
        self._closed.set()


class _ProcessSeat(Seat):
    """Keeps one process from game to game, and starts another after `release`."""

    def __init__(
        self,
        command: Command,
        player: Player,
        limit: Limit,
        timeout: float,
        on_start: Callable[[str], None] | None,
    ) -> None:
        super().__init__(player, limit)
        self._command, self._timeout, self._on_start = command, timeout, on_start
        self._fatal_questions: set[str] = set()
        self._client: Client | None = None
        self._closed = threading.Event()

    def prepare(self, board: Board) -> None:
        client = self._client if self._client and not self._client.closed else self._start()
        for letter in board.game_type.partition("+")[2]:
            if (bug := Bug(letter).name.title()) not in client.capabilities:
                raise EngineError(f"{self.name} can't play {board.game_type}: it has no {bug}")
        if board.start != board.game_type and "setup" not in client.extensions():
            raise EngineError(
                f"{self.name} can't start from a set-up position: it lacks the extension 'setup'"
            )

    def check_limit(self, board: Board) -> None:
        time, clock = self.limit.time, self.limit.clock
        if time is not None and not time.is_integer():
            advice = f"give it a time of {math.ceil(time)}, not {time:g}"
        elif clock and clock[0] < _LEAST_CLOCK and "clock" not in self._running.extensions():
            advice = f"give it a clock of {_LEAST_CLOCK} seconds or more, not {clock[0]:g}"
        else:
            return
        with contextlib.suppress(EngineError):
            self.begin(board)
            # A second trial, because the first move of an engine that is just starting may be slow.
            if any(self._moves_in_fraction(time) for _ in range(2)):
                return
        try:
            self.begin(board)
            self._running.bestmove(time=1)
        except EngineError:  # The fraction wasn't the cause, so the games will show what is.
            self.release()
            return
        raise EngineError(f"{self.name} takes whole seconds only: {advice}")

    def begin(self, board: Board) -> None:
        self.prepare(board)
        self._running.newgame(board)

    def choose(self, board: Board, limit: Limit) -> str:
        timeout = limit.clock[0] + min(self._timeout, _SECONDS_AFTER_FLAG) if limit.clock else None
        return self._running.bestmove(**limit.given(), timeout=timeout)

    def observe(self, move: str) -> bool:
        return self._running.play(move).replace(" ", "").split(";")[1:2] == ["Draw"]

    def release(self) -> None:
        if self._client is not None:
            self._client.close()

    def close(self) -> None:
        self._closed.set()
        self.release()

    def _start(self) -> Client:
        client = self._client = Client(self._command, timeout=self._timeout)
        if self._closed.is_set():
            client.close()
        self.name = printable(self._player.name or client.name)
        if self._on_start:
            self._on_start(
                "" if client.name == printable(command_text(self._command)) else client.name
            )
        # These are asked now, while the clock isn't running.
        client._is_answered |= dict.fromkeys(self._fatal_questions, False)
        for question in ("options", "extensions"):
            try:
                client._query(question)
            except EngineError:  # Some engines crash on a command that they don't know.
                if self._closed.is_set():
                    raise
                self._fatal_questions.add(question)
                return self._start()
        for name, value in (self._without_pondering(client) | dict(self._player.options)).items():
            client.set_option(name, value)
        if self.limit.nodes and "nodes" not in client.extensions():
            raise EngineError(f"{self.name} can't limit its nodes: give it a time or a depth")
        return client

    def _moves_in_fraction(self, time: float | None) -> bool:
        """Whether the engine takes a fraction of a second, and doesn't silently round it up."""
        started = perf_counter()
        move = self._running._move_in_fraction(_TRIAL_SECONDS, self._timeout)
        return move is not None and perf_counter() - started < math.ceil(time or 1) - _TRIAL_SECONDS

    def _without_pondering(self, client: Client) -> dict[str, str | float | bool]:
        """The options that keep an engine idle on its opponent's time, unless the user chose."""
        flags = [word for word in command_words(self._command) if word.startswith("-")]
        if any("ponder" in name.lower() for name in (*flags, *self._player.options)):
            return {}
        try:
            rows = client._option_rows()
        except RefusedError:
            return {}
        settings: dict[str, str | float | bool] = {}
        for name, kind, value, *others in rows:
            choices = ["false" if value.islower() else "False"] if kind == "bool" else others
            off = [choice for choice in choices if choice.lower() in _OFF]
            if off and _PONDERING.match(name) and value.lower() not in _OFF:
                settings[name] = off[0]
        return settings

    @property
    def _running(self) -> Client:
        assert self._client is not None, "a game starts with begin()"
        return self._client
