"""A function or an `Engine` as a UHP engine."""

from __future__ import annotations

import traceback
from collections.abc import Callable, Mapping
from typing import Any

from hive_core._engine import Engine
from hive_core._errors import EngineError, HiveError
from hive_core._native import Board, Move, Server
from hive_core._players.base import BadMoveError
from hive_core._players.function import FunctionPlayer, MoveFunction, failure_of, function_name
from hive_core._players.limits import Limit
from hive_core._system.arguments import plain
from hive_core.uhp._stdio import run


def serve(
    player: MoveFunction | Engine,
    *,
    name: str | None = None,
    options: Mapping[str, Any] | None = None,
    tournament: bool = True,
    repetition: bool = True,
    prepare: Callable[[], object] | None = None,
) -> None:
    r"""Run a player as a UHP engine on standard input and output, until the host exits.

    An `Engine` gets the options and commands of `hive-core uhp`, with its settings as the defaults.
    For a function, `bestmove` calls `player(board)` with a copy of the board, and takes a `Move` or
    UHP text. An exception or an illegal move is answered with `err`. SIGINT raises
    `KeyboardInterrupt` in the function, which may catch it to return its best move so far.

    Only replies reach the host. From this call until the process ends, all else that is written to
    standard output goes to standard error, even from C or a child process. `prepare()` is called
    after that and before the greeting, to load a model or compile a search.

    A function is also given these, if it has parameters of their names:

    - `time`, `depth`, `nodes` or `clock`, whichever limits the command has. Without a parameter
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
    if not (callable(player) or isinstance(player, Engine)):
        raise TypeError(f"the player must be a function from board to move, not {player!r}")
    if not isinstance(options, Mapping | None):
        raise TypeError(f"options must map names to defaults, not be a {type(options).__name__}")
    if prepare is not None and not callable(prepare):
        raise TypeError(f"prepare must be a function, not {prepare!r}")
    rules = bool(tournament), bool(repetition)
    if isinstance(player, Engine):
        if options:
            raise HiveError("options are for a function: an Engine has its own")
        # Hosts take our name to mean our scale of scores.
        if (evaluate := player._settings["evaluate"]) is not None:
            name = name or function_name(evaluate)
        return run(Server(player._searcher, name, [], *rules), prepare)
    declared = [_declared(*option) for option in (options or {}).items()]
    served = _Served(player, name, list(options or {}))
    return run(Server(served.choose, served.name, declared, *rules), prepare, served.interrupt)


def _declared(name: str, declaration: Any) -> tuple[str, Any, list[Any]]:
    """An option's name, its default, and its bounds or choices."""
    if not isinstance(name, str) or name.split() != [name]:
        raise HiveError(f"an option's name is one word of ASCII without ';', not {name!r}")
    is_list = isinstance(declaration, tuple | list) and len(declaration) > 0
    values = [plain(f"the option {name}", v) for v in (declaration if is_list else [declaration])]
    kinds = set(map(type, values))
    if len(values) == 1:
        return name, values[0], []
    if kinds == {str}:
        return name, values[0], list(dict.fromkeys(values))
    if kinds <= {int, float} and len(values) == 3:
        default, *bounds = map(float if float in kinds else int, values)
        return name, default, bounds
    raise HiveError(
        f"the option {name} must be a default, (default, least, most) or "
        f"(default, other choice, ...), not {declaration!r}"
    )


class _Served:
    """A function that SIGINT can interrupt."""

    def __init__(self, function: MoveFunction, name: str | None, options: list[str]) -> None:
        self._player = FunctionPlayer(function, dict.fromkeys(options))
        self.name = self._player.name = name or self._player.name
        self._is_thinking = False

    def choose(
        self, board: Board, limit: Any, values: list[object], new_game: bool, is_cancelled: bool
    ) -> Move:
        player = self._player
        player.options = dict(zip(player.options, values, strict=True))
        if new_game:
            player.new_game(board)
        try:
            try:
                self._is_thinking = True
                if is_cancelled:
                    raise KeyboardInterrupt
                return player.choose(board, Limit(*limit)).move
            finally:
                self._is_thinking = False
        except KeyboardInterrupt:
            raise EngineError(f"{self.name} was interrupted before it had a move") from None
        except BadMoveError:
            raise
        except Exception as error:
            traceback.print_exception(error)
            raise failure_of(self.name, error) from None

    def interrupt(self) -> None:
        if self._is_thinking:
            self._is_thinking = False
            raise KeyboardInterrupt
