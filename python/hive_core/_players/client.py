"""The protocol's commands, from the side that sends them."""

from __future__ import annotations

import math
import re
import warnings
import weakref
from collections.abc import Callable
from typing import Self

from hive_core._errors import EngineError, HiveError, RefusedError, printable
from hive_core._native import Board
from hive_core._players.connection import Connection, abridge
from hive_core._players.external import Command
from hive_core._players.limits import Limit, share_of, time_text
from hive_core._system.arguments import real, whole

_EXTENSIONS = ("clock", "limits", "nodes", "setup")
_EMPTY_TEXT = "<empty>"
_REFUSALS = ("err", "invalidmove")
_TIME_FORMS = 2
_POSITION_STRING = re.compile(r"\s*hive[0-9]+:", re.IGNORECASE)
_GAME_STRING = re.compile(r"\s*(Base(\+[MLP]+)?|hive[0-9]+:[^;]*)\s*(;|$)", re.IGNORECASE)
_GAME_COMMAND = re.compile(r"\s*(newgame|play|pass|undo)\b", re.IGNORECASE)


class Client:
    """Starts a UHP engine and talks to it. Moves and games are the engine's own text.

    `command` is a path, a list of arguments, or a command line (no shell runs it). The engine has
    `timeout` seconds to start and for each reply, on top of the time that a search is given.

    If the engine answers `err` or `invalidmove`, the call raises `RefusedError`, and the engine
    keeps running. A crash raises `EngineError`, and a time-out raises `EngineTimeoutError`. Both
    close the client. Closing ends the engine and the processes that it started.

    Threads that share a client take turns, a command at a time. A forked process needs its own.

    `log` is called, on other threads, with each line: `[PID] < sent`, `[PID] > received`, or
    `[PID] ! standard error`. It must not raise.

    >>> import sys
    >>> from hive_core import uhp
    >>> with uhp.Client([sys.executable, "-m", "hive_core", "uhp"]) as engine:
    ...     engine.newgame("Base")
    ...     engine.play("wS1")
    'Base;NotStarted;White[1]'
    'Base;InProgress;Black[1];wS1'
    """

    __module__ = "hive_core.uhp"

    name: str
    """What follows `id` in the engine's greeting, with control characters as escapes."""
    capabilities: frozenset[str]
    """The expansions that it plays, out of `Mosquito`, `Ladybug` and `Pillbug`."""

    def __init__(
        self, command: Command, *, timeout: float = 10.0, log: Callable[[str], object] | None = None
    ) -> None:
        self.timeout = _checked_timeout(timeout)
        self._connection = Connection(command, log)
        weakref.finalize(self, self._connection.close, 0)
        self._refused_time_forms = 0
        self._extensions: frozenset[str] | None = None
        self._is_answered: dict[str, bool] = {}
        self._game = "Base"
        greeting = self._connection.exchange(None, self.timeout)
        while greeting and not greeting[0].startswith("id "):
            del greeting[0]
        self.name = printable(greeting[0][3:].strip()) if greeting else self._connection.label
        self.capabilities = frozenset(
            word.strip() for line in greeting[1:2] for word in line.split(";") if word
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """End the engine, by force if `exit` doesn't do it. Another thread may call this."""
        self._connection.close()

    @property
    def closed(self) -> bool:
        """Whether the engine was ended, by `close` or after a failure."""
        return self._connection.closed

    @property
    def pid(self) -> int:
        """The engine's process id."""
        return self._connection.pid

    @property
    def stderr(self) -> str:
        """The last 2,000 bytes of the engine's standard error."""
        return self._connection.stderr

    def extensions(self) -> frozenset[str]:
        """Which of hive-core's extensions it has: `clock`, `limits`, `nodes` and `setup`."""
        if self._extensions is None:
            listed = "".join(self._query("extensions")[-1:]).split(";")
            self._extensions = frozenset(map(str.strip, listed)).intersection(_EXTENSIONS)
        return self._extensions

    def send(self, line: str, *, timeout: float | None = None, check: bool = True) -> list[str]:
        """Send any command, and return the lines of the reply, without blank ones and `ok`.

        With `check=False`, a refusal is returned like any other reply.
        """
        if "\n" in line or "\r" in line:
            raise HiveError(f"a command is one line, not {abridge(line)}")
        seconds = self.timeout if timeout is None else _checked_timeout(timeout)
        reply = self._connection.exchange(line, seconds)
        if _GAME_COMMAND.match(line) and _is_game(reply):
            self._game = reply[-1]
        return self._checked(line, reply) if check else reply

    def _checked(self, line: str, reply: list[str]) -> list[str]:
        for text in reply:
            if text.split()[0] in _REFUSALS:
                message = f"{self.name} refused {abridge(line)}: {printable(text[:1000])}"
                raise RefusedError(message, reply=text)
        return reply

    def _query(self, line: str) -> list[str]:
        """The reply to a command that an engine may lack, and may then not answer at all.

        The first time, the current game is sent after it, since every engine answers `newgame`.
        """
        if line in self._is_answered:
            return self.send(line, check=False) if self._is_answered[line] else []
        marker = f"newgame {self._game}"
        reply = self._connection.exchange_if_known(line, marker, _is_game, self.timeout)
        self._is_answered[line] = reply is not None
        return reply or []

    def newgame(self, game: Board | str = "Base+MLP") -> str:
        """Start from a game type, a game string or a board. Returns the game string.

        A set-up position raises `RefusedError`, unsent, if the engine lacks the extension `setup`.
        """
        text = game if isinstance(game, str) else game.game_string()
        if _POSITION_STRING.match(text) and "setup" not in self.extensions():
            raise RefusedError(
                f"{self.name} can't start from a set-up position: it lacks the extension 'setup'"
            )
        return self._last_line(f"newgame {text}")

    def play(self, move: str) -> str:
        """Play a move in UHP text (see `Board.uhp`), or `pass`. Returns the game string."""
        if not isinstance(move, str):
            raise TypeError(f"a move must be UHP text, as from Board.uhp, not {move!r}")
        return self._last_line(f"play {move}")

    def undo(self, plies: int = 1) -> str:
        """Take moves back. Returns the game string."""
        return self._last_line(f"undo {whole('plies', plies, -(2**63))}")

    def validmoves(self) -> list[str]:
        """The legal moves, in the engine's order and with any duplicates that it lists."""
        moves = (move.strip() for line in self.send("validmoves")[-1:] for move in line.split(";"))
        return [move for move in moves if move]

    def bestmove(
        self,
        *,
        time: float | None = None,
        depth: int | None = None,
        nodes: int | None = None,
        clock: tuple[float, float] | None = None,
        timeout: float | None = None,
    ) -> str:
        """Ask for the engine's move, which isn't played. The first limit reached ends the search.

        The protocol has only whole seconds. A fraction is tried as `seconds 0.1`, then as
        `time 00:00:00.100`; if the engine refuses both, it is rounded up with a warning.

        `clock` is `(seconds_left, increment)`. An engine without that extension is given a share of
        the clock as its time. `nodes` raises `RefusedError` if the engine lacks that extension, and
        so do several limits together if it lacks `limits`.
        """
        reply = self._search(Limit(time, depth, nodes, clock).checked(), timeout)
        return reply[-1].partition(";")[0]

    def _check_limit(self, limit: Limit) -> None:
        if limit.nodes and "nodes" not in self.extensions():
            raise RefusedError(
                f"{self.name} can't limit its nodes: it lacks that extension, "
                "so give it a time or a depth"
            )
        if len(limit.given()) > 1 and "limits" not in self.extensions():
            raise RefusedError(
                f"{self.name} takes one limit, not {' and '.join(limit.given())}: "
                "it lacks the extension 'limits'"
            )

    def _search(self, limit: Limit, timeout: float | None) -> list[str]:
        """The whole reply to `bestmove`: any reports of progress, and then the move."""
        self._check_limit(limit)
        time, depth, nodes, clock = limit
        if timeout is None:
            timeout = self.timeout + math.ceil(clock[0] if clock else time or 0)
        if depth or nodes or len(limit.given()) > 1 or (clock and "clock" in self.extensions()):
            if clock and "clock" not in self.extensions():
                limit = limit.without_clock()
            return self._lines(f"bestmove {_limit_text(limit)}", timeout)
        if clock is None:
            assert time is not None
            return self._timed_move(time, f"time {time_text(math.ceil(time))}", timeout)
        # Some engines hang when they are given no time, and rounding up could lose the game.
        share = max(share_of(clock), 0.001)
        seconds = min(max(1, round(share)), math.floor(clock[0] / 2))
        rounded = f"time {time_text(seconds)}" if seconds else "depth 1"
        return self._timed_move(share, rounded, timeout)

    def _timed_move(self, time: float, rounded: str, timeout: float) -> list[str]:
        """Ask with the first spelling of `time` that the engine takes, or else with `rounded`."""
        if time.is_integer():
            return self._lines(f"bestmove time {time_text(time)}", timeout)
        if (reply := self._move_in_fraction(time, timeout)) is not None:
            return reply
        reply = self._lines(f"bestmove {rounded}", timeout)
        if self._refused_time_forms < _TIME_FORMS:
            self._refused_time_forms = _TIME_FORMS
            message = f"{self.name} takes whole seconds only: it gets '{rounded}' for {time:g} s"
            warnings.warn(message, stacklevel=4)
        return reply

    def _move_in_fraction(self, time: float, timeout: float) -> list[str] | None:
        """The reply, or None if the engine refuses each spelling of a fraction of a second."""
        forms = [f"seconds {time:.6f}", f"time {time_text(time)}"]
        for index in range(self._refused_time_forms, _TIME_FORMS):
            try:
                reply = self._lines(f"bestmove {forms[index]}", timeout)
            except RefusedError:
                continue
            self._refused_time_forms = index
            return reply
        return None

    def options(self) -> dict[str, str]:
        """The engine's options and their present values."""
        return {row[0]: "" if row[2] == _EMPTY_TEXT else row[2] for row in self._option_rows()}

    def _option_rows(self) -> list[list[str]]:
        """Each option's name, type, value, default, and range or choices."""
        rows = (line.split(";") for line in self._checked("options", self._query("options")))
        return [row for row in rows if len(row) > 2]

    def set_option(self, name: str, value: str | float | bool) -> None:
        """Set an option, and check that the engine knows it."""
        line = f"options set {name} {str(value) or _EMPTY_TEXT}"
        is_heard = self._is_answered.get("options", True)
        if not (is_heard and self.send(line)) and name not in self.options():
            raise RefusedError(f"{self.name} ignored {abridge(line)}: it has no such option")

    def _last_line(self, line: str) -> str:
        return self._lines(line)[-1]

    def _lines(self, line: str, timeout: float | None = None) -> list[str]:
        reply = self.send(line, timeout=timeout)
        if not reply:
            raise EngineError(f"{self.name} gave an empty reply to {abridge(line)}")
        return reply


def _limit_text(limit: Limit) -> str:
    texts = limit.given()
    if limit.time is not None:
        texts["time"] = time_text(limit.time)
    if limit.clock:
        texts["clock"] = "{:.6f} {:.6f}".format(*limit.clock)
    return " ".join(f"{name} {text}" for name, text in texts.items())


def _is_game(reply: list[str]) -> bool:
    return bool(reply and _GAME_STRING.match(reply[-1]))


def _checked_timeout(seconds: float) -> float:
    seconds = real("the time-out", seconds, infinite=True)
    if not seconds > 0:
        raise HiveError(f"the time-out must be more than 0 seconds, not {seconds}")
    return seconds
