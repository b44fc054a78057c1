"""The observation: a table with a row for each piece, from which the other views derive."""

from collections.abc import Iterable, Sequence
from enum import IntEnum
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hive_core import _native
from hive_core._errors import HiveError
from hive_core._native import OBSERVATION_SHAPE, Board
from hive_core._values import Hex, Piece

SLOTS = len(Piece)
PER_SIDE = SLOTS // 2

Positions = Board | Sequence[Board] | ArrayLike
"""A board, a list of boards, or observations with any leading axes."""


class Column(IntEnum):
    """The columns of an observation. The row of a piece that the game type lacks is zero."""

    __module__ = "hive_core.encoding"

    IN_HAND = 0
    ON_BOARD = 1
    Q = 2
    """With `R`, the piece's cell, counted from that of the placed piece of lowest slot."""
    R = 3
    LEVEL = 4
    """How many pieces lie under it."""
    COVERED = 5
    PINNED = 6
    STUNNED = 7
    PLACEABLE = 8
    """The side to move may take it from the hand now, given a cell for it."""
    WHITE = 9


def observe(board: Board | Iterable[Board]) -> NDArray[np.int8]:
    """The table of pieces, of `OBSERVATION_SHAPE`; for many boards, with a leading axis."""
    if isinstance(board, Board):
        return np.frombuffer(bytearray(_native.observe(board)), np.int8).reshape(OBSERVATION_SHAPE)
    tables = bytearray().join(map(_native.observe, boards_in(board)))
    return np.frombuffer(tables, np.int8).reshape(-1, *OBSERVATION_SHAPE)


def stacks(observation: Positions) -> dict[Hex, tuple[Piece, ...]]:
    """`Board.stacks()` of one observation, shifted so that its first placed piece is at (0, 0)."""
    table = as_tables(observation)
    if table.ndim != 2:
        raise HiveError(f"stacks takes one observation, not a batch of shape {table.shape}")
    pieces = list(Piece)
    if not table[0, Column.WHITE]:
        pieces = pieces[PER_SIDE:] + pieces[:PER_SIDE]
    found: dict[Hex, tuple[Piece, ...]] = {}
    for slot in np.argsort(table[:, Column.LEVEL], kind="stable"):
        if table[slot, Column.ON_BOARD]:
            cell = Hex(int(table[slot, Column.Q]), int(table[slot, Column.R]))
            found[cell] = (*found.get(cell, ()), pieces[slot])
    return found


def boards_in(boards: Iterable[Board]) -> list[Board]:
    """The boards as a list, or a `TypeError` that names what was given in their place."""
    is_collection = isinstance(boards, Iterable) and not isinstance(boards, str | np.ndarray)
    given: list[Any] = list(boards) if is_collection else [boards]
    for board in given:
        if not isinstance(board, Board):
            kind = type(board)
            name = f"{kind.__module__}.{kind.__name__}".removeprefix("builtins.")
            raise TypeError(f"expected a hive_core.Board or a list of them, not {name}")
    return given


def as_tables(positions: Positions) -> NDArray[np.int8]:
    """Checked observations, which may share memory with the argument."""
    given: Any = positions
    is_list = isinstance(given, list | tuple)
    if isinstance(given, Board) or (is_list and (not given or isinstance(given[0], Board))):
        return observe(given)
    tables = np.asarray(given)
    if tables.dtype.kind != "i":
        what = tables.dtype if tables.ndim else type(given).__name__
        raise TypeError(f"expected boards, or observations of signed integers, not {what}")
    if tables.shape[-2:] != OBSERVATION_SHAPE:
        raise HiveError(
            f"observations must end in the shape {OBSERVATION_SHAPE}, not {tables.shape}"
        )
    if tables.size and not -SLOTS < tables.min() <= tables.max() < SLOTS:
        raise HiveError(f"this is no observation: it has a number beyond ±{SLOTS - 1}")
    return tables.astype(np.int8, copy=False)
