"""The board game Hive, with Mosquito, Ladybug and Pillbug, on a Rust core."""

from importlib import import_module
from typing import TYPE_CHECKING

from hive_core._errors import HiveError, IllegalMoveError, NotationError, RecordError
from hive_core._native import Board, Engine, Move, __version__, backend, playouts, search, solve
from hive_core._values import Bug, Color, Hex, Outcome, Piece, PlayoutResult, SearchResult

__all__ = [
    "Board",
    "Bug",
    "Color",
    "Engine",
    "Hex",
    "HiveError",
    "IllegalMoveError",
    "Move",
    "NotationError",
    "Outcome",
    "Piece",
    "PlayoutResult",
    "RecordError",
    "SearchResult",
    "__version__",
    "backend",
    "playouts",
    "search",
    "solve",
]

# Imported on first use, so that `import hive_core` stays quick.
_SUBMODULES = {
    "match",
    "records",
    "reference",
    "review",
    "svg",
    "uhp",
    "verify",
}

if TYPE_CHECKING:
    from hive_core import match as match
    from hive_core import records as records
    from hive_core import reference as reference
    from hive_core import review as review
    from hive_core import svg as svg
    from hive_core import uhp as uhp
    from hive_core import verify as verify
else:

    def __getattr__(name: str) -> object:
        if name in _SUBMODULES:
            return import_module(f"hive_core.{name}")
        raise AttributeError(f"module 'hive_core' has no attribute {name!r}")
