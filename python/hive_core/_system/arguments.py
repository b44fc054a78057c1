"""Checks on the arguments of public functions.

Each accepts NumPy's numbers too, and returns a Python number. Always use the returned value,
because arithmetic on an `np.int8` overflows, and JSON can't hold one.
"""

import math
import os
from operator import index
from typing import Any

from hive_core._errors import HiveError


def whole(name: str, value: Any, least: int, most: int = 2**63 - 1) -> int:
    """`value` as an int, if it is one and in range."""
    if _is_truth_value(value) or not hasattr(value, "__index__"):
        raise TypeError(f"{name} must be a whole number, not {type(value).__name__}")
    if index(value) < least:
        raise HiveError(f"{name} must be {least} or more, not {value}")
    if index(value) > most:
        raise HiveError(f"{name} must be {most} or less, not {value}")
    return index(value)


def real(
    name: str,
    value: Any,
    least: float = -math.inf,
    most: float = math.inf,
    *,
    infinite: bool = False,
) -> float:
    """`value` as a float, if it is a number and in range. Infinity passes only on request."""
    if _is_truth_value(value) or isinstance(value, str | bytes) or not hasattr(value, "__float__"):
        raise TypeError(f"{name} must be a number, not {type(value).__name__}")
    try:
        number = float(value)
    except OverflowError:
        number = math.inf if value > 0 else -math.inf
    if math.isnan(number) or (math.isinf(number) and not infinite):
        raise HiveError(f"{name} must be a {'' if infinite else 'finite '}number, not {number}")
    if number < least:
        raise HiveError(f"{name} must be {least:g} or more, not {value}")
    if number > most:
        raise HiveError(f"{name} must be {most:g} or less, not {value}")
    return number


def plain(name: str, value: Any) -> bool | int | float | str:
    """`value` as Python's own bool, int, float or str, whichever it is. A path becomes text."""
    if _is_truth_value(value):
        return bool(value)
    if isinstance(value, str | os.PathLike):
        return str(os.fspath(value))
    if hasattr(value, "__index__"):
        return index(value)
    if hasattr(value, "__float__"):
        return real(name, value)
    raise TypeError(f"{name} must be a bool, a number or text, not {type(value).__name__}")


def _is_truth_value(value: object) -> bool:
    # Compare the type's name, so that NumPy's bool is recognised without importing NumPy.
    return type(value).__name__ in ("bool", "bool_")
