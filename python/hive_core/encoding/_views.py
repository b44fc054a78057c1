"""The hive as an image, for convolutional networks, and as a graph, for graph networks.

The image is centred on the most central piece: the one whose farthest piece is nearest. Only the
hexagon inside the square is used. A symmetry changes neither, so it only permutes the cells.
"""

from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from hive_core import _native
from hive_core._native import Board
from hive_core.encoding._table import Positions, as_tables

# A line of 28 reaches 14 cells from its middle, and a destination lies one farther.
PLANE_SIZE = 31
NUM_PLANES = 50


class Plane(IntEnum):
    """The index of each plane. `PIECES` and `HANDS` are each the first of several."""

    __module__ = "hive_core.encoding"

    PIECES = 0
    """28 planes, one for each slot, with the piece's level plus 1 on its cell."""
    OWN_TOP = 28
    OTHER_TOP = 29
    HEIGHT = 30
    PINNED = 31
    STUNNED = 32
    HANDS = 33
    """16 constant planes: how many of each `Bug` the side to move holds, then the other side."""
    WHITE_TO_MOVE = 49


def planes(observation: Positions, *, size: int = PLANE_SIZE) -> NDArray[np.int8]:
    """The position as `(..., NUM_PLANES, size, size)`, with rows along `r` and columns along `q`.

    The default size holds any hive. A size that is too small for the pieces and the cells beside
    them raises `HiveError`.

    >>> from hive_core import Board, encoding
    >>> encoding.planes(Board("Base;;;wS1;bG1 wS1-"), size=9).shape
    (50, 9, 9)
    """
    given = observation if isinstance(observation, Board) else as_tables(observation)
    return _native.planes(given, size)


def action_cells(observation: Positions, *, size: int = PLANE_SIZE) -> NDArray[np.int64]:
    """Where each action lies in a convolutional policy head, as `(..., NUM_ACTIONS)`.

    The head is 28 planes, flattened, and one more number for the pass. An action's entry is
    `(slot * size + row) * size + column`, for its piece and its destination in `planes`. Legal
    actions have different entries. Those of illegal actions are in range, and mean nothing.
    """
    given = observation if isinstance(observation, Board) else as_tables(observation)
    return _native.action_cells(given, size)


def min_plane_size(observation: Positions) -> int:
    """The smallest size at which `planes` holds the position, or every position of a batch."""
    given = observation if isinstance(observation, Board) else as_tables(observation)
    return _native.min_plane_size(given)


def neighbors(observation: Positions) -> NDArray[np.int8]:
    """The position as a graph: for each slot, the slots that it touches. It is `(..., 28, 8)`.

    Entries 0 to 5 are the top pieces of the neighbouring cells, clockwise from east. Entry 6 is the
    piece directly below, and entry 7 the one directly above. -1 stands for no piece.
    """
    given = observation if isinstance(observation, Board) else as_tables(observation)
    return _native.piece_graph(given)
