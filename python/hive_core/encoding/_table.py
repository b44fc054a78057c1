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
    """The table of pieces, of `OBSERVATION_SHAPE`; for many boards, with a leading axis.

    >>> from hive_core import Board, encoding
    >>> encoding.observe([Board(), Board("Base")]).shape
    (2, 28, 10)
    """
    if isinstance(board, Board):
        return _native.observe(board)
    return _native.observe_many(boards_in(board))


def stacks(observation: Positions) -> dict[Hex, tuple[Piece, ...]]:
    """`Board.stacks()` of one observation, shifted so that its first placed piece is at (0, 0)."""
    given = observation if isinstance(observation, Board) else as_tables(observation)
    return _native.observed_stacks(given)


def to_board(
    observation: Positions,
    *,
    ply: int | None = None,
    tournament: bool = False,
    repetition: bool = True,
) -> Board:
    """A set-up board that has this observation, and so the legal actions that its position had.

    It has no history, and its cells are those of `stacks`. By default `ply` is the least that fits.
    An observation that no position has raises `HiveError`.

    >>> from hive_core import Board, encoding
    >>> board = encoding.to_board(encoding.observe(Board("Base;;;wS1;bG1 wS1-")))
    >>> board.game_type, board.ply, board.history
    ('Base', 2, [])
    """
    return _native.observed_board(as_tables(observation), ply, tournament, repetition)


def observation_bounds() -> tuple[NDArray[np.int8], NDArray[np.int8]]:
    """The least and the greatest of each number in an observation."""
    low, high = np.zeros(OBSERVATION_SHAPE, np.int8), np.ones(OBSERVATION_SHAPE, np.int8)
    # The longest hive is a line of 28, and the tallest stack has 7 pieces.
    low[:, [Column.Q, Column.R]], high[:, [Column.Q, Column.R]], high[:, Column.LEVEL] = -27, 27, 6
    return low, high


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
    """Checked observations in one contiguous array, which may share memory with the argument."""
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
    return np.ascontiguousarray(tables, np.int8)
