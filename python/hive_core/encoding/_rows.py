"""Calls that the core answers for one position, repeated over the rows of a batch."""

from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from hive_core._errors import HiveError

T = TypeVar("T")


def one_each(name: str, given: Any, count: int) -> list[Any]:
    """The argument `name` as a list, which must have an entry for each of `count` positions."""
    if isinstance(given, str) or not isinstance(given, Iterable):
        raise TypeError(f"a batch needs one {name} for each position, not a {type(given).__name__}")
    entries = list(given)
    if len(entries) != count:
        raise HiveError(f"{name} has {len(entries)} entries for {count} positions")
    return entries


def map_rows(call: Callable[..., T], *columns: Iterable[Any]) -> list[T]:
    """Like `map`, but an error names its row."""
    results: list[T] = []
    try:
        for arguments in zip(*columns, strict=True):
            results.append(call(*arguments))
    except (HiveError, TypeError) as error:
        error.args = (f"position {len(results)}: {error}", *error.args[1:])
        raise
    return results
