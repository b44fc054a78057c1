"""Players, and their seats: the adapters through which the referee asks any player for a move."""

import copy
import threading
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from os import PathLike
from typing import Any, TypeAlias

from hive_core._errors import EngineError, HiveError, printable
from hive_core._frozen import Versioned
from hive_core._native import Board, Engine, Move
from hive_core._players.external import Command, command_text
from hive_core._players.function import FunctionPlayer, MoveFunction, function_name
from hive_core._players.limits import Limit
from hive_core._values import Bug
from hive_core.uhp import Client

_TIMEOUT_WITH_TIME = 10.0
_TIMEOUT_WITHOUT_TIME = 120.0
# An engine that answers within this long after its clock ran out isn't restarted.
_SECONDS_AFTER_FLAG = 1.0


@dataclass(frozen=True)
class Player(Versioned):
    """A player with its own name, options and limit, for a match or a tournament.

    `engine` is a UHP engine's command, a function from a board to a move, or an `Engine`. `options`
    are UHP options, which a function gets as it does from `uhp.serve`. If you give one of `time`,
    `depth`, `nodes` and `clock`, it replaces the match's limit for this player.

    >>> from hive_core import match
    >>> match.Player("hive-core-uhp", name="quick", depth=2, options={"TableSizeMiB": 4}).depth
    2
    """

    __module__ = "hive_core.match"

    engine: Command | MoveFunction | Engine
    _: KW_ONLY
    name: str | None = None
    options: Mapping[str, str | float | bool] = field(default_factory=dict)
    time: float | None = None
    depth: int | None = None
    nodes: int | None = None
    clock: tuple[float, float] | None = None

    def __post_init__(self) -> None:
        limit = match_limit(*own_limit(self))
        vars(self).update(limit._asdict())
        if callable(self.engine):
            function = FunctionPlayer(self.engine, self.options)
            if limit.given() and not limit.clock and not function.takes(limit):
                (kind,) = limit.given()
                message = f"{function.name} won't get its {kind}: it has no such unbound parameter"
                warnings.warn(message, stacklevel=3)
        elif isinstance(self.engine, Engine):
            if self.options:
                raise HiveError("an Engine has no UHP options: give its settings to Engine(...)")
        elif not isinstance(self.engine, str | PathLike | Sequence):
            raise TypeError(
                "a player is a UHP command, an Engine, or a function from board to move, "
                f"not {type(self.engine).__name__}"
            )


Entrant: TypeAlias = Player | Command | MoveFunction | Engine


def as_player(entrant: Entrant) -> Player:
    """`entrant`, with the default settings if it has none."""
    return entrant if isinstance(entrant, Player) else Player(entrant)


def match_limit(time: Any, depth: Any, nodes: Any, clock: Any) -> Limit:
    """The checked limit of a match or a player. It may be empty."""
    limit = Limit(time, depth, nodes, clock)
    limit = limit.checked() if limit.given() else limit
    if limit.clock and limit.clock[0] == 0:
        raise HiveError("a clock must start with more than 0 seconds")
    return limit


def own_limit(player: Player) -> Limit:
    """The limit that a player was given for itself, if any."""
    return Limit(player.time, player.depth, player.nodes, player.clock)


def identity_of(player: Player) -> str:
    """What a ledger calls a player: its command and options, or else its name."""
    if isinstance(player.engine, Engine):
        return player.name or repr(player.engine)
    if callable(player.engine):
        return player.name or function_name(player.engine)
    options = (f"{name}={value}" for name, value in sorted(player.options.items()))
    return " ".join([command_text(player.engine), *options])


class Seat:
    """A player at one table. If the player fails, its methods raise `EngineError`."""

    def __init__(self, player: Player, limit: Limit) -> None:
        self.name = printable(player.name or identity_of(player))
        self.limit = limit
        self._player = player

    def prepare(self, board: Board) -> None:
        """Get ready to play games like this one."""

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


def seat_for(player: Player, limit: Limit, timeout: float | None) -> Seat:
    """A new seat, with the match's `limit` unless the player has its own. Nothing is started."""
    limit = own_limit(player) if own_limit(player).given() else limit
    if isinstance(player.engine, Engine):
        return _EngineSeat(player.engine, player, limit)
    if callable(player.engine):
        return _FunctionSeat(player.engine, player, limit)
    if timeout is None:
        timeout = _TIMEOUT_WITHOUT_TIME if limit.depth or limit.nodes else _TIMEOUT_WITH_TIME
    return _ProcessSeat(player.engine, player, limit.checked(), timeout)


class _FunctionSeat(Seat):
    def __init__(self, function: MoveFunction, player: Player, limit: Limit) -> None:
        super().__init__(player, limit)
        self._function = FunctionPlayer(function, player.options)
        self._new_game = True

    def begin(self, board: Board) -> None:
        self._new_game = True

    def choose(self, board: Board, limit: Limit) -> Move | str:
        new_game, self._new_game = self._new_game, False
        return self._function.ask(board, limit, self._player.options, new_game=new_game)


class _EngineSeat(Seat):
    """Searches with a copy of the user's `Engine`, so that no two seats share a table."""

    def __init__(self, engine: Engine, player: Player, limit: Limit) -> None:
        super().__init__(player, limit)
        self._original = engine
        self._engine: Engine | None = None

    def prepare(self, board: Board) -> None:
        if not self.limit.given():
            copy.copy(self._original).search(board)  # Only an engine with a level needs no limit.

    def begin(self, board: Board) -> None:
        self._engine = self._engine or copy.copy(self._original)
        self._engine.clear()

    def choose(self, board: Board, limit: Limit) -> Move:
        assert self._engine is not None, "a game starts with begin()"
        try:
            return self._engine.search(board, **limit.given()).move
        except Exception as error:  # From the user's evaluation.
            raise EngineError(printable(f"{self.name} raised {error!r}")) from error

    def release(self) -> None:
        self._engine = None

    def close(self) -> None:
        if engine := self._engine:
            engine.stop()


class _ProcessSeat(Seat):
    """Keeps one process from game to game, and starts another after `release`."""

    def __init__(self, command: Command, player: Player, limit: Limit, timeout: float) -> None:
        super().__init__(player, limit)
        self._command, self._timeout = command, timeout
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
        for name, value in self._player.options.items():
            client.set_option(name, value)
        if self.limit.clock:
            client.extensions()  # Asked now, while the clock isn't running.
        if self.limit.nodes and "nodes" not in client.extensions():
            raise EngineError(f"{self.name} can't limit its nodes: give it a time or a depth")
        return client

    @property
    def _running(self) -> Client:
        assert self._client is not None, "a game starts with begin()"
        return self._client
