"""Actions: `(piece * 28 + anchor) * 7 + direction`, and one more for the pass."""

from collections.abc import Iterable
from typing import overload

import numpy as np
from numpy.typing import NDArray

from hive_core import _native
from hive_core._arrays import SparseActions, boards_in
from hive_core._native import NUM_ACTIONS, Board

PASS_ACTION = NUM_ACTIONS - 1


@overload
def legal_actions(board: Board) -> NDArray[np.int16]: ...
@overload
def legal_actions(board: Iterable[Board]) -> SparseActions: ...
def legal_actions(board: Board | Iterable[Board]) -> NDArray[np.int16] | SparseActions:
    """The actions of `board.legal_moves()`, in that order; for many boards, as `SparseActions`.

    >>> from hive_core import Board, encoding
    >>> encoding.legal_actions(Board("Base")).tolist()
    [6, 209, 615, 1021, 1630]
    >>> encoding.legal_actions([Board("Base"), Board("Base+MLP")]).offsets.tolist()
    [0, 5, 13]
    """
    if isinstance(board, Board):
        return _native.legal_actions(board)
    return SparseActions(*_native.legal_actions_many(boards_in(board)))


def action_mask(board: Board | Iterable[Board]) -> NDArray[np.bool_]:
    """Which of the `NUM_ACTIONS` actions are legal. A list of boards gives one row for each.

    >>> from hive_core import Board, encoding
    >>> mask = encoding.action_mask(Board("Base"))
    >>> mask.shape, int(mask.sum())
    ((5489,), 5)
    """
    if isinstance(board, Board):
        return _native.action_mask(board)
    return _native.action_mask_many(boards_in(board))


def children(board: Board) -> tuple[NDArray[np.int16], NDArray[np.int8]]:
    """The legal actions, and the observation after each, so that one batch scores every move.

    Both follow the order of `legal_moves()`, and are empty for a finished game. Each observation is
    from the opponent's point of view, so the best move leads to the one with the lowest value.

    >>> from hive_core import Board, encoding
    >>> actions, observations = encoding.children(Board("Base"))
    >>> actions.shape, observations.shape
    ((5,), (5, 28, 10))
    """
    return _native.children(board)
