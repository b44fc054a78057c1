"""Checks on the arguments of public functions."""

from operator import index
from typing import Any

from hive_core._errors import HiveError


def whole(name: str, value: Any, least: int, most: int = 2**63 - 1) -> int:
    """`value` as an int, if it is one and in range."""
    if isinstance(value, bool) or not hasattr(value, "__index__"):
        raise TypeError(f"{name} must be a whole number, not {type(value).__name__}")
    if index(value) < least:
        raise HiveError(f"{name} must be {least} or more, not {value}")
    if index(value) > most:
        raise HiveError(f"{name} must be {most} or less, not {value}")
    return index(value)
