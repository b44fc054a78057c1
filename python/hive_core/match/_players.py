"""Players, and the seats from which they play their games."""

import threading
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from os import PathLike

from hive_core._errors import HiveError
from hive_core._frozen import Versioned
from hive_core._native import Board, Move
from hive_core._values import Bug
from hive_core.uhp._client import Client
from hive_core.uhp._connection import Command, command_text
from hive_core.uhp._errors import EngineError
from hive_core.uhp._function import MoveFunction, ask, function_name
from hive_core.uhp._limits import Limit


@dataclass(frozen=True)
class Player(Versioned):
    """A UHP engine's command or a function from board to move, with a name and UHP options."""

    __module__ = "hive_core.match"

    engine: Command | MoveFunction
    _: KW_ONLY
    name: str | None = None
    options: Mapping[str, str | float | bool] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if not callable(self.engine) and not isinstance(self.engine, str | PathLike | Sequence):
            raise TypeError(
                "a player is a UHP command, or a function from board to move, "
                f"not {type(self.engine).__name__}"
            )
        if callable(self.engine) and self.options:
            raise HiveError(f"{function_name(self.engine)} is a function, and has no UHP options")


class Seat:
    """A player's place at one board. A fault of the player's raises `EngineError`."""

    name: str
    identity: str
    """What must stay the same when a match is resumed."""

    def prepare(self, board: Board) -> None:
        """Get ready to play this type of game."""

    def begin(self, board: Board) -> None:
        """Start a game from this position."""

    def choose(self, board: Board) -> Move | str:
        """The player's move, not yet checked."""
        raise NotImplementedError

    def observe(self, move: str) -> bool:
        """Take note of a move by either side. Returns whether the player calls the game drawn."""
        return False

    def reset(self) -> None:
        """Start afresh after a fault."""

    def close(self) -> None:
        """Leave for good. Another thread may call this during a game."""


def seat_for(player: Player, limit: Limit, timeout: float) -> Seat:
    """A new seat. No process is started yet."""
    if callable(player.engine):
        return _FunctionSeat(player.engine, player.name, limit)
    return _EngineSeat(player.engine, player, limit.checked(), timeout)


class _FunctionSeat(Seat):
    def __init__(self, function: MoveFunction, name: str | None, limit: Limit) -> None:
        self.name = self.identity = name or function_name(function)
        self._function = function
        self._limit = limit

    def choose(self, board: Board) -> Move | str:
        return ask(self._function, board, self._limit)


class _EngineSeat(Seat):
    """Keeps one process from game to game, and starts another after a fault."""

    def __init__(self, command: Command, player: Player, limit: Limit, timeout: float) -> None:
        options = (f"{name}={value}" for name, value in sorted(player.options.items()))
        self.identity = " ".join([command_text(command), *options])
        self.name = player.name or command_text(command)
        self._command, self._player, self._limit, self._timeout = command, player, limit, timeout
        self._client: Client | None = None
        self._closed = threading.Event()

    def prepare(self, board: Board) -> None:
        if self._client is not None and not self._client.closed:
            return
        self._client = Client(self._command, timeout=self._timeout)
        if self._closed.is_set():
            self._client.close()
        self.name = self._player.name or self._client.name
        for letter in board.game_type.partition("+")[2]:
            if (bug := Bug(letter).name.title()) not in self._client.capabilities:
                raise EngineError(f"{self.name} can't play {board.game_type}: it has no {bug}")
        for name, value in self._player.options.items():
            self._client.set_option(name, value)

    def begin(self, board: Board) -> None:
        self.prepare(board)
        self._running.newgame(board)

    def choose(self, board: Board) -> str:
        return self._running.bestmove(time=self._limit.time, depth=self._limit.depth)

    def observe(self, move: str) -> bool:
        return self._running.play(move).replace(" ", "").split(";")[1:2] == ["Draw"]

    def reset(self) -> None:
        if self._client is not None:
            self._client.close()

    def close(self) -> None:
        self._closed.set()
        self.reset()

    @property
    def _running(self) -> Client:
        assert self._client is not None, "a game starts with begin()"
        return self._client
