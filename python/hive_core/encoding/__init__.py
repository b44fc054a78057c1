"""Positions and moves as NumPy arrays, for machine learning.

An observation is a position as a table with a row for each piece, and an action is a move's number.
Both are from the point of view of the side to move. Each piece has a slot: 0 to 13 for that side's
pieces and 14 to 27 for the other side's, each in the order of `Piece`. `VERSION` changes if any
number changes its meaning. The manual's page "Positions as arrays" has the layouts.
"""

from hive_core._arrays import Column
from hive_core._native import NUM_ACTIONS, OBSERVATION_SHAPE
from hive_core.encoding._actions import (
    PASS_ACTION,
    action_mask,
    children,
    decode_move,
    encode_move,
    legal_actions,
)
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
