"""The hive as an image, for convolutional networks.

The image is centred on the piece that is nearest to its farthest piece, and only the hexagon inside
the square is used. A symmetry changes neither, so it only permutes the cells.
"""

from enum import IntEnum
from operator import index

import numpy as np
from numpy.typing import NDArray

from hive_core._errors import HiveError
from hive_core._native import NUM_ACTIONS
from hive_core._values import Piece
from hive_core.encoding._actions import PASS_ACTION, STEPS
from hive_core.encoding._table import SLOTS, Column, Positions, as_tables

# A line of 28 reaches 14 cells from its middle, and a destination lies one farther.
PLANE_SIZE = 31
NUM_PLANES = 50
_MAX_SIZE = 255
_FIRST_SLOT_OF_EACH_BUG = [slot for slot, piece in enumerate(Piece) if piece[-1] not in "23"]


class Plane(IntEnum):
    """The planes, or the first of a run of them."""

    __module__ = "hive_core.encoding"

    PIECES = 0
    """28 planes, one a slot: the piece's level plus 1, on its cell."""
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

    The default size holds any hive. One that lacks room for a piece or a cell beside it raises
    `HiveError`.
    """
    given = as_tables(observation)
    tables = given.reshape(-1, *given.shape[-2:])
    cells = _cells(tables, size)
    image = np.zeros((len(tables), NUM_PLANES, size * size), np.int8)

    game, slot = np.nonzero(tables[..., Column.ON_BOARD])
    rows = tables[game, slot]
    image[game, Plane.PIECES + slot, cells[game, slot]] = rows[:, Column.LEVEL] + 1

    is_top = rows[:, Column.COVERED] == 0
    game, slot, rows = game[is_top], slot[is_top], rows[is_top]
    cell = cells[game, slot]
    image[game, Plane.OWN_TOP + 2 * slot // SLOTS, cell] = 1
    image[game, Plane.HEIGHT, cell] = rows[:, Column.LEVEL] + 1
    image[game, Plane.PINNED, cell] = rows[:, Column.PINNED]
    image[game, Plane.STUNNED, cell] = rows[:, Column.STUNNED]

    hands = np.add.reduceat(tables[..., Column.IN_HAND], _FIRST_SLOT_OF_EACH_BUG, 1, np.int8)
    image[:, Plane.HANDS : Plane.WHITE_TO_MOVE] = hands[..., None]
    image[:, Plane.WHITE_TO_MOVE] = tables[:, 0, Column.WHITE, None]
    return image.reshape(*given.shape[:-2], NUM_PLANES, size, size)


def action_cells(observation: Positions, *, size: int = PLANE_SIZE) -> NDArray[np.int64]:
    """Where each action lies in a convolutional policy head, as `(..., NUM_ACTIONS)`.

    The head is 28 planes, flattened, and one more number for the pass. An action's entry is
    `(slot * size + row) * size + column`, for its piece and its destination in `planes`. Legal
    actions have different entries. Those of illegal actions are in range, and mean nothing.
    """
    given = as_tables(observation)
    tables = given.reshape(-1, *given.shape[-2:])
    destinations = _cells(tables, size)[..., None] + STEPS @ (1, size)
    entries = np.empty((len(tables), NUM_ACTIONS), np.int64)
    by_piece = entries[:, :PASS_ACTION].reshape(len(tables), SLOTS, SLOTS, len(STEPS))
    np.add(np.arange(SLOTS)[:, None, None] * size**2, destinations[:, None], out=by_piece)
    entries[:, PASS_ACTION] = SLOTS * size**2
    return entries.reshape(*given.shape[:-2], NUM_ACTIONS)


def min_plane_size(observation: Positions) -> int:
    """The smallest size at which `planes` holds the position, or every position of a batch."""
    given = as_tables(observation)
    _, sizes = _centred(given.reshape(-1, *given.shape[-2:]))
    return int(sizes.max(initial=3))


def _cells(tables: NDArray[np.int8], size: int) -> NDArray[np.intp]:
    """Each piece's `row * size + column`. One in hand is at the centre, as the first placed is."""
    size = index(size)
    if size % 2 == 0 or not 3 <= size <= _MAX_SIZE:
        raise HiveError(f"size must be odd, and from 3 to {_MAX_SIZE}, not {size}")
    (q, r), sizes = _centred(tables)
    if (sizes > size).any():
        worst = sizes.argmax()
        raise HiveError(
            f"position {worst} needs planes of size {sizes[worst]}, not {size}: "
            f"{PLANE_SIZE} holds any hive"
        )
    cells: NDArray[np.intp] = (r + size // 2) * size + q + size // 2
    return cells


def _centred(tables: NDArray[np.int8]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Each piece's `q` and `r` from the central piece, and the size that each position needs."""
    is_placed = tables[..., Column.ON_BOARD] != 0
    q, r = tables[..., Column.Q], tables[..., Column.R]
    # A piece in hand has the cell (0, 0), which is occupied, so it doesn't widen the hive.
    cube = np.stack([q, r, q + r])
    farthest = np.maximum(cube.max(2, keepdims=True) - cube, cube - cube.min(2, keepdims=True))
    reach = farthest.max(0).astype(np.intp)
    game, centre = np.arange(len(tables)), np.where(is_placed, reach, _MAX_SIZE).argmin(1)
    offsets = (cube[:2] - cube[:2, game, centre, None]) * is_placed
    return offsets.astype(np.intp), 2 * reach[game, centre] + 3
