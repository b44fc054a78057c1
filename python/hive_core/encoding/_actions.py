"""Actions: `(piece * 28 + anchor) * 7 + direction`, and one more for the pass."""

from collections.abc import Iterable
from typing import Any, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hive_core import _native
from hive_core._arrays import SparseActions, boards_in
from hive_core._native import NUM_ACTIONS, Board, Move
from hive_core.encoding._rows import map_rows, one_each

PASS_ACTION = NUM_ACTIONS - 1


@overload
def encode_move(board: Board, move: Move | str) -> int: ...
@overload
def encode_move(board: Iterable[Board], move: Iterable[Move | str]) -> NDArray[np.int64]: ...
def encode_move(board: Board | Iterable[Board], move: Any) -> int | NDArray[np.int64]:
    """The action of a legal move. A list of boards takes a move for each, and gives an array."""
    if isinstance(board, Board):
        return _native.encode_move(board, move)
    boards = boards_in(board)
    moves = one_each("move", move, len(boards))
    return np.array(map_rows(_native.encode_move, boards, moves), np.int64)


@overload
def decode_move(board: Board, action: int) -> Move: ...
@overload
def decode_move(board: Iterable[Board], action: ArrayLike) -> list[Move]: ...
def decode_move(board: Board | Iterable[Board], action: Any) -> Move | list[Move]:
    """The legal move of an action. Any other action raises `IllegalMoveError`.

    A list of boards takes an action for each, and gives a list.
    """
    if isinstance(board, Board):
        return _native.decode_move(board, action)
    boards = boards_in(board)
    return map_rows(_native.decode_move, boards, one_each("action", action, len(boards)))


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


@overload
def children(board: Board) -> tuple[NDArray[np.int16], NDArray[np.int8]]: ...
@overload
def children(board: Iterable[Board]) -> tuple[SparseActions, NDArray[np.int8]]: ...
def children(
    board: Board | Iterable[Board],
) -> tuple[NDArray[np.int16] | SparseActions, NDArray[np.int8]]:
    """The legal actions, and the observation after each, so that one batch scores every move.

    Both follow the order of `legal_moves()`, and are empty for a finished game. Each observation is
    from the opponent's point of view, so the best move leads to the one with the lowest value.
    For a list of boards the actions are `SparseActions`, whose offsets fit the observations too.

    >>> from hive_core import Board, encoding
    >>> actions, observations = encoding.children(Board("Base"))
    >>> actions.shape, observations.shape
    ((5,), (5, 28, 10))
    """
    if isinstance(board, Board):
        return _native.children(board)
    actions, observations = _native.children_many(boards_in(board))
    return SparseActions(*actions), observations
