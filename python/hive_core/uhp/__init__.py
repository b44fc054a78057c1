"""The Universal Hive Protocol (UHP): `Client` drives any engine, and `serve` makes one."""

from importlib import import_module
from typing import TYPE_CHECKING

from hive_core._errors import EngineError, EngineTimeoutError, RefusedError

__all__ = ["Client", "EngineError", "EngineTimeoutError", "RefusedError", "serve"]

# These are imported on first use. Some hosts start an engine for each move, so its start mustn't
# wait for `subprocess` to be imported.
_HOMES = {"Client": "_players.client", "serve": "uhp._serve"}

if TYPE_CHECKING:
    from hive_core._players.client import Client
    from hive_core.uhp._serve import serve
else:

    def __getattr__(name: str) -> object:
        if name in _HOMES:
            return getattr(import_module(f"hive_core.{_HOMES[name]}"), name)
        raise AttributeError(f"module 'hive_core.uhp' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return sorted(__all__)
