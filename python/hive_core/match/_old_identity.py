"""How a ledger of version 1 describes its players: by their names, and the values bound to them.

What is computed here must stay exactly what those ledgers hold.
"""

import hashlib
import sys
from collections.abc import Iterator
from enum import Enum
from functools import partial, reduce
from itertools import count
from numbers import Number
from pathlib import PurePath
from types import FunctionType, MethodType, ModuleType
from typing import Any

from hive_core._engine import Engine
from hive_core.match._players import Player, command_of, identity_of

_UNKNOWN = "?"
_MAX_DEPTH = 8
_MAX_VALUES = 10_000
_MAX_LENGTH = 200


class _OpaqueError(Exception):
    """A value that can't be described in a way that would be the same in another process."""


class _Plain:
    """A class with the memory layout of any that is written in plain Python."""


def old_difference(player: Player, saved_name: object, saved_source: object) -> str | None:
    """How `player` differs from the ledger's player, or None if it is the same one."""
    name = identity_of(player)
    if name != saved_name:
        return f"it was {saved_name!r}, not {name!r}"
    if player.name or command_of(player) is not None:
        return None
    if saved_source is None and _is_known_by_name(player.engine):
        return None
    source = _source_of(player.engine)
    if saved_source is None or _UNKNOWN in (source, saved_source):
        return f"the ledger has only its name, {name!r}, which others share"
    return None if source == saved_source else f"it was {saved_source}, not {source}"


def _source_of(player: object) -> str:
    """Where a function is defined and the plain values bound to it, or else `_UNKNOWN`."""
    try:
        text = _described(player, _MAX_DEPTH, count())
    except _OpaqueError:
        return _UNKNOWN
    if len(text) <= _MAX_LENGTH:
        return text
    digest = hashlib.sha256(text.encode(errors="replace")).hexdigest()
    return f"{text[:_MAX_LENGTH]}... {digest[:16]}"


def _is_known_by_name(player: object) -> bool:
    """Whether the player is a function with no bound values, which its name identifies."""
    if isinstance(player, FunctionType) and not _is_importable(player):
        return player.__name__ != "<lambda>" and not _bound_values(player)
    return _is_importable(player)


def _described(value: Any, depth: int, visited: Iterator[int]) -> str:
    def listed(*values: object, **named: object) -> str:
        parts = [_described(item, depth - 1, visited) for item in values]
        parts += [f"{name}={_described(named[name], depth - 1, visited)}" for name in sorted(named)]
        return ", ".join(parts)

    if depth == 0 or next(visited) > _MAX_VALUES:
        raise _OpaqueError
    match value:
        case Number():
            return str(value)
        case None | str() | bytes() | Enum() | PurePath():
            return repr(value)
        case tuple() | list():
            return f"[{listed(*value)}]"
        case dict():
            return f"{{{listed(*value.items())}}}"
        case set() | frozenset():
            return f"{{{', '.join(sorted(map(listed, value)))}}}"
        case ModuleType():
            return value.__name__
        case Engine() if "<" not in repr(value):
            return repr(value)
        case FunctionType() if _is_importable(value):
            # Other defaults, such as a cache, don't help to identify the function.
            defaults = [*(value.__defaults__ or ()), *(value.__kwdefaults__ or {}).values()]
            plain = listed(*(item for item in defaults if isinstance(item, Number | str)))
            return _full_name(value) + (plain and f"[defaults {plain}]")
        case _ if _is_importable(value):
            return _full_name(value)
        case partial():
            return f"{listed(value.func)}({listed(*value.args, **value.keywords)})"
        case MethodType():
            return f"{listed(value.__self__)}.{value.__name__}"
        case FunctionType() if value.__name__ != "<lambda>":
            return f"{_full_name(value)}({listed(**_bound_values(value))})"
        case _ if _keeps_all_in_its_dict(type(value)):
            return f"{_full_name(type(value))}({listed(**vars(value))})"
    raise _OpaqueError


def _full_name(value: Any) -> str:
    return f"{value.__module__}.{value.__qualname__}"


def _is_importable(value: Any) -> bool:
    """Whether the value can be found again by its module and its name."""
    try:
        module = sys.modules[value.__module__]
        return reduce(getattr, value.__qualname__.split("."), module) is value
    except (AttributeError, KeyError):
        return False


def _bound_values(function: FunctionType) -> dict[str, object]:
    """A function's closure and defaults, which tell apart the functions from one factory."""
    values = dict(function.__kwdefaults__ or {})
    if function.__defaults__:
        values["defaults"] = function.__defaults__
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        try:
            values[name] = cell.cell_contents
        except ValueError:  # The variable isn't assigned yet.
            continue
    return values


def _keeps_all_in_its_dict(kind: type) -> bool:
    """Whether the instances of a class have no state in slots or in native code."""
    return (kind.__basicsize__, kind.__dictoffset__) == (
        _Plain.__basicsize__,
        _Plain.__dictoffset__,
    )
