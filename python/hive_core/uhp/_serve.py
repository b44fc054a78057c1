"""A Python function as a UHP engine."""

from __future__ import annotations

import traceback
from collections.abc import Sequence

from hive_core._native import Board
from hive_core.uhp._errors import EngineError
from hive_core.uhp._function import MoveFunction, ask, checked_move, function_name
from hive_core.uhp._limits import Limit
from hive_core.uhp._options import Option
from hive_core.uhp._session import Host
from hive_core.uhp._stdio import run


def serve(
    player: MoveFunction,
    *,
    name: str | None = None,
    tournament: bool = True,
    repetition: bool = True,
) -> None:
    """Be a UHP engine on standard input and output, until `exit` or the end of the input.

    `bestmove` calls `player(board)` with a copy of the board, and takes a `Move` or UHP text. A
    player with a parameter `time` (seconds) or `depth` is also given that limit, when the command
    has it. An exception or an illegal move is answered with `err`. What the player prints goes to
    standard error. SIGINT raises `KeyboardInterrupt` in the player, which may catch it to return
    its best move so far.
    """
    if not callable(player):
        raise TypeError(f"the player must be a function from board to move, not {player!r}")
    thinker = _FunctionThinker(player, name or function_name(player))
    run(thinker, tournament=tournament, repetition=repetition)


class _FunctionThinker:
    options: Sequence[Option] = ()

    def __init__(self, function: MoveFunction, name: str) -> None:
        self.name = name
        self._function = function
        self._thinking = False

    def choose(self, board: Board, limit: Limit, host: Host) -> str:
        try:
            try:
                self._thinking = True
                if host.cancelled:
                    raise KeyboardInterrupt
                move = ask(self._function, board, limit)
            finally:
                self._thinking = False
        except KeyboardInterrupt:
            raise EngineError(f"{self.name} was interrupted before it had a move") from None
        except EngineError as error:
            traceback.print_exception(error.__cause__)
            raise
        return checked_move(board, move, self.name)

    def forget(self) -> None:
        pass

    def interrupt(self) -> None:
        if self._thinking:
            self._thinking = False
            raise KeyboardInterrupt
