"""Positions and moves as NumPy arrays, for learning. `docs/learning.md` has the layouts.

Everything is seen by the side to move. Its pieces have the slots 0 to 13 and the other side's 14 to
27, each in the order of `Piece`. `VERSION` changes if any number changes its meaning.
"""

from hive_core._arrays import Column
from hive_core._native import NUM_ACTIONS, OBSERVATION_SHAPE, decode_move, encode_move
from hive_core.encoding._actions import PASS_ACTION, action_mask, children, legal_actions
from hive_core.encoding._symmetry import (
    NUM_SYMMETRIES,
    inverse_symmetry,
    transform_action,
    transform_observation,
    transform_planes,
    transform_policy,
)
from hive_core.encoding._table import observe, stacks, to_board
from hive_core.encoding._views import (
    NUM_PLANES,
    PLANE_SIZE,
    Plane,
    action_cells,
    min_plane_size,
    neighbors,
    planes,
)

VERSION = 1

__all__ = [
    "NUM_ACTIONS",
    "NUM_PLANES",
    "NUM_SYMMETRIES",
    "OBSERVATION_SHAPE",
    "PASS_ACTION",
    "PLANE_SIZE",
    "VERSION",
    "Column",
    "Plane",
    "action_cells",
    "action_mask",
    "children",
    "decode_move",
    "encode_move",
    "inverse_symmetry",
    "legal_actions",
    "min_plane_size",
    "neighbors",
    "observe",
    "planes",
    "stacks",
    "to_board",
    "transform_action",
    "transform_observation",
    "transform_planes",
    "transform_policy",
]
