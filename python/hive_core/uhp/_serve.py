"""A Python function as a UHP engine."""

from __future__ import annotations

import re
import traceback
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from hive_core._errors import EngineError, HiveError
from hive_core._native import Board
from hive_core._players.function import FunctionPlayer, MoveFunction, checked_move
from hive_core._players.limits import Limit
from hive_core._system.arguments import plain
from hive_core.uhp._options import Option
from hive_core.uhp._session import Host
from hive_core.uhp._stdio import run


def serve(
    player: MoveFunction,
    *,
    name: str | None = None,
    options: Mapping[str, Any] | None = None,
    tournament: bool = True,
    repetition: bool = True,
    prepare: Callable[[], object] | None = None,
) -> None:
    r"""Run a function as a UHP engine on standard input and output, until the host exits.

    `bestmove` calls `player(board)` with a copy of the board, and takes a `Move` or UHP text. An
    exception or an illegal move is answered with `err`. SIGINT raises `KeyboardInterrupt` in the
    player, which may catch it to return its best move so far.

    Only replies reach the host. From this call until the process ends, all else that is written to
    standard output goes to standard error, even from C or a child process. `prepare()` is called
    after that and before the greeting, to load a model or compile a search.

    The player is also given these, if it has parameters of their names:

    - `time`, `depth`, `nodes` or `clock`, whichever limit the command has. Without a parameter
      `clock`, it gets a share of the clock as `time`.
    - `new_game`: whether this is the first move that it is asked for in a game.
    - Each of `options` under its name, or all of them as the dict `options`.

    `options` maps the name of a UHP option to its default: a bool, a number or text. A number may
    be `(default, least, most)`, and text `(default, other choice, ...)`.

    >>> import subprocess, sys
    >>> bot = "from hive_core import uhp; uhp.serve(lambda board: 'wG1', name='Hopper')"
    >>> commands = "newgame Base\nbestmove depth 1\n"
    >>> output = subprocess.check_output([sys.executable, "-c", bot], input=commands, text=True)
    >>> output.splitlines()[-2:]
    ['wG1', 'ok']
    """
    if not callable(player):
        raise TypeError(f"the player must be a function from board to move, not {player!r}")
    if not isinstance(options, Mapping | None):
        raise TypeError(f"options must map names to defaults, not be a {type(options).__name__}")
    if prepare is not None and not callable(prepare):
        raise TypeError(f"prepare must be a function, not {prepare!r}")
    declared = [_declared(*option) for option in (options or {}).items()]
    thinker = _FunctionThinker(player, name, declared)
    run(thinker, tournament=tournament, repetition=repetition, prepare=prepare)


def _declared(name: str, declaration: Any) -> Option:
    if not isinstance(name, str) or not re.fullmatch("[!-:<-~]+", name):
        raise HiveError(f"an option's name is one word of ASCII without ';', not {name!r}")
    is_list = isinstance(declaration, tuple | list) and len(declaration) > 0
    values = [plain(f"the option {name}", v) for v in (declaration if is_list else [declaration])]
    kinds = set(map(type, values))
    if len(values) == 1:
        option = Option(name, values[0])
    elif kinds == {str}:
        option = Option(name, values[0], tuple(dict.fromkeys(values)))
    elif kinds <= {int, float} and len(values) == 3:
        default, *bounds = map(float if float in kinds else int, values)
        option = Option(name, default, tuple(bounds))
    else:
        raise HiveError(
            f"the option {name} must be a default, (default, least, most) or "
            f"(default, other choice, ...), not {declaration!r}"
        )
    for value in values:
        option.read(str(value))  # Refuses a default out of range, and text that can't be sent.
    return option


class _FunctionThinker:
    def __init__(self, function: MoveFunction, name: str | None, options: list[Option]) -> None:
        self._player = FunctionPlayer(function, [option.name for option in options])
        self.name = name or self._player.name
        self.options: Sequence[Option] = options
        self._thinking = False
        self._new_game = True

    def choose(self, board: Board, limit: Limit, host: Host) -> str:
        values = {option.name: option.value for option in self.options}
        try:
            try:
                self._thinking = True
                if host.cancelled:
                    raise KeyboardInterrupt
                new_game, self._new_game = self._new_game, False
                move = self._player.ask(board, limit, values, new_game=new_game)
            finally:
                self._thinking = False
        except KeyboardInterrupt:
            raise EngineError(f"{self.name} was interrupted before it had a move") from None
        except EngineError as error:
            traceback.print_exception(error.__cause__)
            raise
        return checked_move(board, move, self.name)

    def forget(self) -> None:
        self._new_game = True

    def interrupt(self) -> None:
        if self._thinking:
            self._thinking = False
            raise KeyboardInterrupt
