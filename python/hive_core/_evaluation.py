"""A user's evaluation, checked and compiled for the core."""

import inspect
import math
import sys
from collections.abc import Callable
from typing import Any, NamedTuple

from hive_core._errors import HiveError


class Evaluation(NamedTuple):
    """The core reads these fields by name."""

    function: Callable[..., object]
    arguments: tuple[object, ...]
    """What the function is given after the board."""
    has_arguments: bool
    scale: float | None
    takes_jit_board: bool = False
    addresses: tuple[int, int] | None = None
    """Those of a C function and of its arguments."""
    owners: object = None
    """What keeps the memory at those addresses alive."""


def prepared(function: Any, arguments: object, scale: float | None) -> Evaluation:
    """Raises at once if the function can't take the arguments, or the scale isn't positive."""
    if not callable(function):
        raise TypeError(f"evaluate must be a function, not {type(function).__name__}")
    if not isinstance(arguments, tuple | list | None):
        raise TypeError(f"arguments must be a tuple, not {type(arguments).__name__}")
    if scale is not None and not (math.isfinite(scale) and scale > 0):
        raise HiveError(f"scale must be a positive number, not {scale}")
    given = tuple(arguments or ())
    try:
        plain = getattr(function, "py_func", function)
        inspect.signature(plain, follow_wrapped=False).bind("board", *given)
    except ValueError:
        pass  # Some built-in functions have no signature.
    except TypeError as error:
        count = f"a board and {len(given)} more argument{'s' * (len(given) != 1)}"
        raise TypeError(f"the evaluation can't be called with {count}: {error}") from None
    evaluation = Evaluation(function, given, bool(given), scale)
    is_jit_disabled = getattr(sys.modules.get("numba.core.config"), "DISABLE_JIT", False)
    if not (is_jit_disabled or type(function).__module__.startswith("numba.")):
        return evaluation
    from hive_core.jit import compiled_evaluation

    if (compiled := compiled_evaluation(function, given)) is None:
        return evaluation
    function, callback = compiled
    addresses = callback and (callback.address, callback.arguments)
    return Evaluation(function, given, bool(given), scale, True, addresses, callback)
