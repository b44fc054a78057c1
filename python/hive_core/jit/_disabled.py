"""Recognises `@njit` functions under `NUMBA_DISABLE_JIT=1`, where Numba returns them unchanged."""

import inspect
import re
from collections.abc import Callable
from typing import Any
from weakref import WeakSet

from numba.core import config, decorators

_decorated: WeakSet[object] = WeakSet()
_decorators: Any = decorators  # Its stub has only the public names.
_jit = _decorators._jit


def _noting_jit(*arguments: Any, **options: Any) -> Callable[[Any], Any]:
    decorate = _jit(*arguments, **options)

    def note(function: Any) -> Any:
        result = decorate(function)
        _decorated.add(result)
        return result

    return note


def would_be_compiled(function: object) -> bool:
    """A function from before this module's import wasn't noted, so its source must tell."""
    if not inspect.isfunction(function):
        return False
    if function in _decorated:
        return True
    try:
        source = inspect.getsource(function.__code__)
    except OSError:
        return False
    head = re.split(r"^\s*def ", source, maxsplit=1, flags=re.MULTILINE)[0]
    return re.search(r"^\s*@(\w+\.)?n?jit\b", head, re.MULTILINE) is not None


if config.DISABLE_JIT:
    _decorators._jit = _noting_jit
