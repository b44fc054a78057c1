"""A user's function from board to move, as `serve` and matches call it."""

from __future__ import annotations

import inspect
import traceback
from collections.abc import Callable, Mapping
from functools import partial
from typing import TypeAlias

from hive_core._errors import EngineError, HiveError, printable
from hive_core._native import Board, Move
from hive_core._players.base import BasePlayer, Choice, bare_choice, checked_move
from hive_core._players.limits import Limit
from hive_core._values import SearchResult

MoveFunction: TypeAlias = Callable[..., Move | str | SearchResult]


class FunctionPlayer(BasePlayer):
    """Calls a function with those arguments for which it has a parameter.

    They are the fields of the limit, `new_game`, each option by its name, and `options` with them
    all. A keyword that the user bound with `functools.partial` is never replaced.
    """

    def __init__(self, function: MoveFunction, options: Mapping[str, object]) -> None:
        self.name = function_name(function)
        self._function = function
        self.options = dict(options)
        self._is_new_game = True
        self._bound = _bound_keywords(function)
        try:
            others = list(inspect.signature(function).parameters.values())[1:]
        except ValueError:  # A native function may have no signature.
            others = []
        named = (p for p in others if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY))
        self._parameters = {parameter.name for parameter in named} - self._bound
        takes_any = any(parameter.kind is parameter.VAR_KEYWORD for parameter in others)
        self._option_keywords = set()
        for name in options:
            if name in self._parameters or (takes_any and name not in self._bound):
                self._option_keywords.add(name)
            elif "options" not in self._parameters:
                raise HiveError(
                    f"{self.name} can't be given the option {name!r}: "
                    "it needs an unbound parameter of that name, or one named 'options'"
                )

    def takes(self, limit: Limit) -> bool:
        """Whether the function would be told of this limit."""
        return not self._parameters.isdisjoint(self._limit_arguments(limit))

    def new_game(self, board: Board) -> None:
        """Pass `new_game=True` with the next call."""
        self._is_new_game = True

    def choose(self, board: Board, limit: Limit) -> Choice:
        """Call the function. It may return a `SearchResult`, to give its score too."""
        offered = self._limit_arguments(limit) | {"new_game": self._is_new_game}
        self._is_new_game = False
        if self.options:
            offered["options"] = dict(self.options)
        arguments = {name: offered[name] for name in self._parameters & offered.keys()}
        arguments |= {name: self.options[name] for name in self._option_keywords}
        move: object = self._function(board.copy(), **arguments)
        if isinstance(move, SearchResult):
            checked_move(board, move.move, self.name)
            return Choice.of(move)
        if not isinstance(move, Move | str):
            raise TypeError(f"{self.name} must return a Move or its text, not {move!r:.80}")
        return bare_choice(board, move, self.name)

    def _limit_arguments(self, limit: Limit) -> dict[str, object]:
        if "clock" not in self._parameters | self._bound:
            limit = limit.without_clock()
        return limit.given()


def failure_of(player: str, error: Exception) -> EngineError:
    """An error that says what a player's code raised, and where."""
    place = traceback.extract_tb(error.__traceback__)[-1]
    return EngineError(printable(f"{player} raised {error!r} at {place.filename}:{place.lineno}"))


def function_name(function: Callable[..., object]) -> str:
    """What to call a function, or another callable, in reports."""
    if isinstance(function, partial) and not hasattr(function, "__name__"):
        keywords = function.keywords.items()
        shown = [f"{k}={v}" for k, v in keywords if isinstance(v, int | float | str)]
        return function_name(function.func) + (f"({', '.join(shown)})" if shown else "")
    return str(getattr(function, "__name__", type(function).__name__))


def _bound_keywords(function: object) -> set[str]:
    """The keywords of every `partial` in a function, also under decorators and in `__call__`."""
    if isinstance(function, partial):
        return {*function.keywords, *_bound_keywords(function.func)}
    if hasattr(function, "__wrapped__"):
        return _bound_keywords(function.__wrapped__)
    call = getattr(function, "__call__", None)  # noqa: B004
    return _bound_keywords(call) if isinstance(call, partial) else set()
