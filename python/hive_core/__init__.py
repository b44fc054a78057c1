"""The board game Hive, with Mosquito, Ladybug and Pillbug, on a Rust core.

`Board` is the place to start. The submodules, such as `match`, `records` and `encoding`, are
imported when they are first used.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from hive_core._engine import Engine, search
from hive_core._errors import HiveError, IllegalMoveError, NotationError, RecordError
from hive_core._native import (
    Board,
    Move,
    __version__,
    backend,
    evaluate,
    playouts,
    solve,
)
from hive_core._values import Bug, Color, Hex, Outcome, Piece, PlayoutResult, SearchResult

__all__ = [
    "MCTS",
    "Board",
    "Bug",
    "Color",
    "Engine",
    "Hex",
    "HiveError",
    "IllegalMoveError",
    "MCTSResult",
    "Move",
    "NotationError",
    "Outcome",
    "Piece",
    "PlayoutResult",
    "RecordError",
    "SearchResult",
    "SparseActions",
    "VectorEnv",
    "__version__",
    "backend",
    "evaluate",
    "playouts",
    "search",
    "solve",
]


def _picture(board: Board) -> str:
    from hive_core import svg

    return svg.board(board)


Board._repr_svg_ = _picture  # type: ignore[attr-defined]  # For notebooks.

# Imported on first use, so that `import hive_core` stays quick.
_SUBMODULES = {
    "database",
    "encoding",
    "gymnasium",
    "jit",
    "match",
    "pettingzoo",
    "records",
    "reference",
    "review",
    "selfplay",
    "svg",
    "testing",
    "training",
    "uhp",
    "verify",
}
_HOMES = {
    "MCTS": "_mcts",
    "MCTSResult": "_mcts",
    "SparseActions": "_arrays",
    "VectorEnv": "_vector_env",
}

if TYPE_CHECKING:
    from hive_core import database as database
    from hive_core import encoding as encoding
    from hive_core import gymnasium as gymnasium
    from hive_core import jit as jit
    from hive_core import match as match
    from hive_core import pettingzoo as pettingzoo
    from hive_core import records as records
    from hive_core import reference as reference
    from hive_core import review as review
    from hive_core import selfplay as selfplay
    from hive_core import svg as svg
    from hive_core import testing as testing
    from hive_core import training as training
    from hive_core import uhp as uhp
    from hive_core import verify as verify
    from hive_core._arrays import SparseActions
    from hive_core._mcts import MCTS, MCTSResult
    from hive_core._vector_env import VectorEnv
else:

    def __getattr__(name: str) -> object:
        if name in _SUBMODULES:
            return import_module(f"hive_core.{name}")
        if name in _HOMES:
            return getattr(import_module(f"hive_core.{_HOMES[name]}"), name)
        raise AttributeError(f"module 'hive_core' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return sorted({*__all__, *_SUBMODULES, *(name for name in globals() if name[0] == "_")})
