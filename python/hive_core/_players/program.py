"""A UHP program as a player."""

import contextlib
import math
import re
import threading
from collections.abc import Callable, Mapping
from time import perf_counter

from hive_core._errors import EngineError, HiveError, RefusedError, printable
from hive_core._native import SCORE_SCALE, WIN_SCORE, Board
from hive_core._players.base import BasePlayer, Choice, bare_choice
from hive_core._players.client import Client
from hive_core._players.external import Command, command_text, command_words
from hive_core._players.limits import Limit
from hive_core._values import Bug

# An engine that answers within this long after its clock ran out isn't restarted.
_SECONDS_AFTER_FLAG = 1.0
_TRIAL_SECONDS = 0.05
# With less on its clock, `Client` has no whole second to give an engine.
_LEAST_CLOCK = 2
_PONDERING = re.compile(r"(?!no|disable).*ponder", re.IGNORECASE)
_OFF = ("false", "disabled", "off", "none", "never")
_REPORTS = "ReportIntermediateBestMoves"
_OUR_ID = re.compile(r"hive-core [0-9]")
_LONGEST_WIN = 1000
# .NET writes a number in the user's locale, which may have a decimal comma or a true minus sign.
_PLAIN_NUMBER = str.maketrans(
    {",": ".", "\u066b": ".", "\u2212": "-", "\u221e": "inf"} | dict.fromkeys("\u061c\u200e\u200f")
)


class ProgramPlayer(BasePlayer):
    """Keeps one process from game to game, and starts another after `release`.

    It raises `EngineError` if the program fails, or is silent for `timeout` seconds beyond its
    limit and `margin`. `on_start` gets the UHP id of each new process, and `log` each line.
    """

    is_local = False

    def __init__(
        self,
        command: Command,
        options: Mapping[str, str | float | bool],
        *,
        timeout: float,
        margin: float = 0.0,
        name: str | None = None,
        on_start: Callable[[str], None] | None = None,
        log: Callable[[str], object] | None = None,
    ) -> None:
        self.name = printable(name or command_text(command))
        self._command, self._options, self._given_name = command, options, name
        self._timeout, self._margin, self._on_start, self._log = timeout, margin, on_start, log
        self._fatal_questions: set[str] = set()
        self._client: Client | None = None
        self._game: str | None = None
        self._closed = threading.Event()

    def prepare(self, board: Board) -> None:
        """Start the program, and check that it has the expansions and extensions for this game."""
        client = self._client if self._client and not self._client.closed else self._start()
        for letter in board.game_type.partition("+")[2]:
            if (bug := Bug(letter).name.title()) not in client.capabilities:
                raise EngineError(f"{self.name} can't play {board.game_type}: it has no {bug}")
        if board.start != board.game_type and "setup" not in client.extensions():
            raise EngineError(
                f"{self.name} can't start from a set-up position: it lacks the extension 'setup'"
            )

    def check_limit(self, board: Board, limit: Limit) -> None:
        """Check the extensions that the limit needs, and try any fraction of a second."""
        self.prepare(board)
        self._running._check_limit(limit.checked())
        time, clock = limit.time, limit.clock
        if time is not None and not time.is_integer():
            advice = f"give it a time of {math.ceil(time)}, not {time:g}"
        elif clock and clock[0] < _LEAST_CLOCK and "clock" not in self._running.extensions():
            advice = f"give it a clock of {_LEAST_CLOCK} seconds or more, not {clock[0]:g}"
        else:
            return
        with contextlib.suppress(EngineError):
            self.new_game(board)
            # A second trial, because the first move of an engine that is just starting may be slow.
            if any(self._moves_in_fraction(time) for _ in range(2)):
                return
        try:
            self.new_game(board)
            self._running.bestmove(time=1)
        except EngineError:  # The fraction wasn't the cause, so the games will show what is.
            self.release()
            return
        raise EngineError(f"{self.name} takes whole seconds only: {advice}")

    def new_game(self, board: Board) -> None:
        """Send the game, to a new process if the last one has ended."""
        self.prepare(board)
        self._running.newgame(board)
        self._game = board.game_string()

    def choose(self, board: Board, limit: Limit) -> Choice:
        """Ask for a move. The game is sent first, unless the program has followed it."""
        if self._game != board.game_string():
            self.new_game(board)
        if limit.clock:
            timeout = limit.clock[0] + min(self._timeout, _SECONDS_AFTER_FLAG)
        else:
            timeout = math.ceil(limit.time or 0) + self._timeout
        reply = self._running._search(limit, timeout + self._margin)
        choice = _reported(board, bare_choice(board, reply[-1].partition(";")[0], self.name), reply)
        score = choice.score
        if score and self.scale and 0 < (plies := WIN_SCORE - abs(score)) < _LONGEST_WIN:
            return choice._replace(win_in=round(math.copysign(plies, score)))
        return choice

    def observe(self, move: str, board: Board) -> bool:
        """Play the move in the program's game."""
        state = self._running.play(move).replace(" ", "").split(";")[1:2]
        self._game = board.game_string()
        return state == ["Draw"]

    def release(self) -> None:
        """End the process."""
        self._game = None
        if self._client is not None:
            self._client.close()

    def close(self) -> None:
        """End the process, and any that is started later."""
        self._closed.set()
        self.release()

    def _start(self) -> Client:
        client = self._client = Client(self._command, timeout=self._timeout, log=self._log)
        if self._closed.is_set():
            client.close()
        self.name = printable(self._given_name or client.name)
        self.scale = SCORE_SCALE if _OUR_ID.match(client.name) else None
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
        for name, value in (self._default_options(client) | dict(self._options)).items():
            client.set_option(name, value)
        return client

    def _moves_in_fraction(self, time: float | None) -> bool:
        """Whether the engine takes a fraction of a second, and doesn't silently round it up."""
        started = perf_counter()
        move = self._running._move_in_fraction(_TRIAL_SECONDS, self._timeout)
        return move is not None and perf_counter() - started < math.ceil(time or 1) - _TRIAL_SECONDS

    def _default_options(self, client: Client) -> dict[str, str | float | bool]:
        """Turn reports on, for the scores, and pondering off, unless the user chose it."""
        flags = [word for word in command_words(self._command) if word.startswith("-")]
        may_ponder = any("ponder" in name.lower() for name in (*flags, *self._options))
        try:
            rows = client._option_rows()
        except RefusedError:
            return {}
        settings: dict[str, str | float | bool] = {}
        for name, kind, value, *others in rows:
            choices = ["false" if value.islower() else "False"] if kind == "bool" else others
            off = [choice for choice in choices if choice.lower() in _OFF]
            if off and not may_ponder and _PONDERING.match(name) and value.lower() not in _OFF:
                settings[name] = off[0]
            if name == _REPORTS and kind == "bool":
                settings[name] = "true" if value.islower() else "True"
        return settings

    @property
    def _running(self) -> Client:
        assert self._client is not None, "prepare() starts the process"
        return self._client


def _reported(board: Board, choice: Choice, reply: list[str]) -> Choice:
    """`choice`, with the last line `MOVE;DEPTH;SCORE[;PV…]` of the reply that is about its move."""
    for line in reversed(reply):
        try:
            move, depth_text, score_text, *rest = map(str.strip, line.split(";"))
            depth, score = int(depth_text), float(score_text.translate(_PLAIN_NUMBER))
            if board.parse_uhp(move) != choice.move or math.isnan(score):
                continue
        except ValueError:  # Programs print other things too.
            continue
        later, pv = board.copy(), []
        # A line may repeat the move or go on from it. It is kept as far as it is legal.
        with contextlib.suppress(HiveError):
            for text in rest if rest[:1] == [move] else [move, *rest]:
                later.push(text)
                pv.append(later.peek())
        return choice._replace(pv=pv or choice.pv, score=score, depth=depth)
    return choice
