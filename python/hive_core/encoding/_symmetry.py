"""The grid's 12 symmetries: 6 rotations, each with and without a mirror image.

Symmetries 6 to 11 first swap `q` and `r`. All then rotate by `symmetry % 6` sixths clockwise.

A `symmetry` argument is one number, or an array with one for each position of a batch. An
observation's origin and an action's anchor are chosen by slot, which no symmetry changes. So a
symmetry changes only offsets and directions.
"""

from functools import lru_cache
from typing import Any, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hive_core import _native
from hive_core._arrays import SparseActions
from hive_core._errors import HiveError
from hive_core._native import NUM_ACTIONS, Board
from hive_core.encoding._table import Positions, as_tables

NUM_SYMMETRIES = 12

# Each acts on the column vector (q, r).
_MATRICES = np.array(
    [
        np.linalg.matrix_power([[0, -1], [1, 1]], turns) @ mirror
        for mirror in ([[1, 0], [0, 1]], [[0, 1], [1, 0]])
        for turns in range(6)
    ],
    np.int8,
)
_INVERSES = np.array([0, 5, 4, 3, 2, 1, *range(6, NUM_SYMMETRIES)])
_ACTION_IMAGES = _native.action_images().reshape(NUM_SYMMETRIES, NUM_ACTIONS).astype(np.int64)
_ACTION_SOURCES = _ACTION_IMAGES[_INVERSES]


def inverse_symmetry(symmetry: ArrayLike) -> NDArray[np.int64]:
    """The symmetry that undoes each one."""
    return _INVERSES[_numbers("symmetry", symmetry, NUM_SYMMETRIES)]


def transform_observation(observation: Positions, symmetry: ArrayLike) -> NDArray[np.int8]:
    """The observation of the rotated or mirrored position. `symmetry` is from 0 to 11.

    >>> from hive_core import Board, encoding
    >>> board = Board("Base;;;wS1;bG1 wS1-")
    >>> opposite = encoding.transform_observation(board, 3)
    >>> bool((opposite == encoding.observe(Board("Base;;;wS1;bG1 -wS1"))).all())
    True
    """
    if isinstance(observation, Board) and type(symmetry) is int:
        return _native.transform_observation(observation, symmetry)
    tables = as_tables(observation)
    symmetries = np.broadcast_to(_symmetries(symmetry, tables.shape[:-2]), tables.shape[:-2])
    return _native.transform_observation(tables, symmetries.astype(np.int64).ravel())


@overload
def transform_action(actions: SparseActions, symmetry: ArrayLike) -> SparseActions: ...
@overload
def transform_action(actions: ArrayLike, symmetry: ArrayLike) -> NDArray[np.int64]: ...
def transform_action(
    actions: SparseActions | ArrayLike, symmetry: ArrayLike
) -> SparseActions | NDArray[np.int64]:
    """The actions of the same moves in the rotated or mirrored position, in the same shape.

    `SparseActions` take one symmetry for all rows or one for each, and keep their order.
    """
    if isinstance(actions, SparseActions):
        return _transform_sparse(actions, symmetry)
    given = _numbers("actions", actions, NUM_ACTIONS)
    return _ACTION_IMAGES[_symmetries(symmetry, given.shape), given]


def transform_policy(policy: ArrayLike, symmetry: ArrayLike) -> NDArray[Any]:
    """A policy, logits or a mask, `(..., NUM_ACTIONS)`, for the rotated or mirrored position."""
    given = np.asarray(policy)
    if given.shape[-1:] != (NUM_ACTIONS,):
        raise HiveError(f"a policy's last axis must have {NUM_ACTIONS} entries, not {given.shape}")
    return _permuted(given, _ACTION_SOURCES, _symmetries(symmetry, given.shape[:-1]))


def transform_planes(planes: ArrayLike, symmetry: ArrayLike) -> NDArray[Any]:
    """The planes of the rotated or mirrored position, for any `(..., channels, size, size)`.

    Only the hexagon inside the square is transformed. No piece reaches the two corners outside it,
    and they stay as they are.
    """
    given = np.asarray(planes)
    if given.ndim < 3 or given.shape[-1] != given.shape[-2] or given.shape[-1] % 2 == 0:
        raise HiveError(
            f"planes must be (..., channels, size, size) with an odd size, not {given.shape}"
        )
    size, symmetries = given.shape[-1], _symmetries(symmetry, given.shape[:-3])
    flat = given.reshape(*given.shape[:-2], size * size)
    return _permuted(flat, _cell_sources(size), symmetries).reshape(given.shape)


def _transform_sparse(sparse: SparseActions, symmetry: ArrayLike) -> SparseActions:
    actions = _numbers("actions", sparse.actions, NUM_ACTIONS).astype(np.int16)
    offsets = _numbers("offsets", sparse.offsets, actions.size + 1).astype(np.int64)
    if (offsets.ndim, actions.ndim) != (1, 1):
        raise HiveError("offsets and actions must each have one axis")
    if not offsets.size or offsets[0] != 0 or offsets[-1] != actions.size:
        raise HiveError(f"offsets must rise from 0 to {actions.size}")
    rows = (len(offsets) - 1,)
    symmetries = np.broadcast_to(_symmetries(symmetry, rows), rows).astype(np.int64)
    return SparseActions(offsets, _native.transform_sparse(offsets, actions, symmetries))


@lru_cache(maxsize=16)
def _cell_sources(size: int) -> NDArray[np.intp]:
    """For each symmetry and cell, the cell that it comes from."""
    radius, cells = size // 2, np.arange(size * size)
    q, r = cells % size - radius, cells // size - radius
    sources = (1, size) @ (_MATRICES[_INVERSES] @ np.stack([q, r]) + radius)
    return np.where(abs(q + r) <= radius, sources, cells)


def _permuted(
    array: NDArray[Any], sources: NDArray[np.intp], symmetries: NDArray[np.intp]
) -> NDArray[Any]:
    """The array with its last axis permuted: one pass for each symmetry that occurs."""
    if symmetries.size == 1:
        return array.take(sources[symmetries.ravel()].ravel(), -1)
    symmetries = np.broadcast_to(symmetries, array.shape[: symmetries.ndim])
    image = np.empty_like(array)
    for symmetry in np.unique(symmetries):
        chosen = symmetries == symmetry
        image[chosen] = array[chosen].take(sources[symmetry], -1)
    return image


def _symmetries(symmetry: ArrayLike, batch: tuple[int, ...]) -> NDArray[np.intp]:
    """Checked symmetries that broadcast over a batch, lined up with its leading axes."""
    given = _numbers("symmetry", symmetry, NUM_SYMMETRIES)
    if given.shape != batch[: given.ndim]:
        raise HiveError(f"symmetries of shape {given.shape} don't fit a batch of shape {batch}")
    return given.reshape(given.shape + (1,) * (len(batch) - given.ndim))


def _numbers(name: str, numbers: ArrayLike, count: int) -> NDArray[np.intp]:
    given = np.asarray(numbers)
    if given.size and given.dtype.kind not in "iu":
        raise TypeError(f"{name} must be integers, not {given.dtype}")
    outside = given[(given < 0) | (given >= count)]
    if outside.size:
        raise HiveError(f"{name} must be from 0 to {count - 1}, not {outside[0]}")
    return given.astype(np.intp, copy=False)
