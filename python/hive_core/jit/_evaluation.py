"""Turns a user's `@njit` evaluation into a C function that the engine's threads can call."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple, NoReturn

import numba
from numba import types
from numba.core.errors import NumbaError
from numba.extending import intrinsic, is_jitted

from hive_core.jit import _arguments
from hive_core.jit._disabled import would_be_compiled
from hive_core.jit._numba import BOARD, fields


@intrinsic
def _lent_board(typing_context: Any, handle: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        board = fields(context, builder)
        board.handle = arguments[0]
        return board._getvalue()

    return BOARD(types.voidptr), generate


class _Callback(NamedTuple):
    """The addresses of a C function and of its other arguments, and what keeps both alive."""

    address: int
    arguments: int
    owners: object


def compiled_evaluation(
    function: Any, arguments: tuple[object, ...]
) -> tuple[Callable[..., object], _Callback | None] | None:
    """The function to call from Python, and the C function, or None if there is none.

    Arguments that the function can't take are refused here. For any other fault, this returns a
    function that raises, so the fault reaches the user in the search. For a function that isn't
    Numba's, and so wants a `Board`, the whole result is None.
    """
    if not type(function).__module__.startswith("numba."):
        return (function, None) if would_be_compiled(function) else None
    if not is_jitted(function):
        return _refused("a compiled evaluation must be made by numba.njit")
    kinds = _arguments.type_of(arguments)
    try:
        result = _result_type(function, kinds)
    except (NumbaError, TypeError, RuntimeError) as error:
        if arguments:
            given = ", ".join(map(str, kinds))
            raise TypeError(f"the evaluation can't take a jit.Board and {given}: {error}") from None
        return _refused(f"the evaluation can't be compiled for a jit.Board: {error}")
    if not isinstance(result, types.Integer):
        return _refused(f"the result of an evaluation must be an int, not {result}")
    versions = tuple(overload.entry_point for overload in function.overloads.values())
    code, stored = _c_function(function, kinds, result, versions), _arguments.stored(arguments)
    return function, _Callback(code.address, stored.ctypes.data, (code, stored, arguments))


# Compiling takes a good part of a second, and a program may make an engine for each game.
@lru_cache(maxsize=32)
def _c_function(function: Any, kinds: Any, result: Any, versions: tuple[object, ...]) -> Any:
    """`versions` is only for the cache: it changes when the function is recompiled."""
    # The score is passed as a signed integer, so clamp an unsigned one that would wrap round.
    most = numba.uint64(2**62) if result == types.uint64 else 2**63 - 1
    load = _arguments.loader(kinds)

    @numba.njit
    def evaluate(handle: Any, arguments: Any) -> Any:
        return function(_lent_board(handle), *load(arguments))

    def call(handle: Any, arguments: Any, score: Any) -> int:
        try:
            score[0] = min(evaluate(handle, arguments), most)
        except Exception:
            return 0
        return 1

    return numba.cfunc(types.int32(types.voidptr, types.voidptr, types.CPointer(types.int64)))(call)


def _result_type(function: Any, kinds: Any) -> Any:
    """Compiles the function for a board and those types. Other parameters keep their defaults."""
    context = function.typingctx
    context.refresh()
    found = context.resolve_function_type(types.Dispatcher(function), (BOARD, *kinds), {})
    if found is None:
        raise TypeError("its signature has other types")
    return types.unliteral(found.return_type)


def _refused(message: str) -> tuple[Callable[..., NoReturn], None]:
    def fail(*arguments: object) -> NoReturn:
        raise TypeError(message)

    return fail, None
