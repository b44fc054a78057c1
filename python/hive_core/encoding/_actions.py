"""Actions: `(piece * 28 + anchor) * 7 + direction`, and one more for the pass."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from hive_core import _native
from hive_core._native import NUM_ACTIONS, Board
from hive_core._values import Hex
from hive_core.encoding._table import boards_in

PASS_ACTION = NUM_ACTIONS - 1
# From the anchor to the destination, by direction. The last is onto the anchor.
STEPS = np.array([*Hex(0, 0).neighbors(), (0, 0)])


def legal_actions(board: Board) -> NDArray[np.int16]:
    """The actions of `board.legal_moves()`, in that order."""
    return np.array(_native.legal_actions(board), np.int16)


def action_mask(board: Board | Iterable[Board]) -> NDArray[np.bool_]:
    """Which of the `NUM_ACTIONS` are legal; for many boards, with a leading axis."""
    boards = [board] if isinstance(board, Board) else boards_in(board)
    masks = np.zeros((len(boards), NUM_ACTIONS), np.bool_)
    for mask, each in zip(masks, boards, strict=True):
        mask[legal_actions(each)] = True
    return masks[0] if isinstance(board, Board) else masks
