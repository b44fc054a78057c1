"""A user's function from board to move, as `serve` and matches call it."""

from __future__ import annotations

import inspect
import traceback
from collections.abc import Callable
from typing import TypeAlias

from hive_core._errors import HiveError
from hive_core._native import Board, Move
from hive_core.uhp._errors import EngineError
from hive_core.uhp._limits import Limit

MoveFunction: TypeAlias = Callable[..., Move | str]


def function_name(function: MoveFunction) -> str:
    """What to call a function, or another callable, in reports."""
    return getattr(function, "__name__", type(function).__name__)


def ask(function: MoveFunction, board: Board, limit: Limit) -> Move | str:
    """Call `function` on a copy of the board. What it raises becomes an `EngineError`.

    It gets the limit too, if it has a parameter of that name, `time` or `depth`.
    """
    try:
        parameters = set(inspect.signature(function).parameters)
    except ValueError:  # A native function may have no signature.
        parameters = set()
    given = {name: value for name, value in limit._asdict().items() if value is not None}
    try:
        return function(board.copy(), **{name: given[name] for name in parameters & set(given)})
    except Exception as error:
        place = traceback.extract_tb(error.__traceback__)[-1]
        raise EngineError(
            f"{function_name(function)} raised {error!r} at {place.filename}:{place.lineno}"
        ) from error


def checked_move(board: Board, move: Move | str, player: str) -> str:
    """The move that `player` chose, in the spelling that all engines read, or an `EngineError`."""
    try:
        return board.uhp(move)
    except (HiveError, TypeError) as error:
        raise EngineError(f"{player} chose {move!r:.80}: {error!s:.200}") from None
