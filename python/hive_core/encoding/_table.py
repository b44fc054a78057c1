"""The observation: a table with a row for each piece, from which the other views derive."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hive_core import _native
from hive_core._arrays import boards_in
from hive_core._errors import HiveError
from hive_core._native import OBSERVATION_SHAPE, Board
from hive_core._values import Hex, Piece

SLOTS = len(Piece)

Positions = Board | Sequence[Board] | ArrayLike
"""A board, a list of boards, or observations with any leading axes."""


def observe(board: Board | Iterable[Board]) -> NDArray[np.int8]:
    """The observation: a table with a row for each piece. A list of boards gives one for each.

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
    """Rebuild a board from an observation. It has the same legal actions as the original.

    It has no history, and its cells are those of `stacks`. By default `ply` is the least that fits.
    An observation that no position has raises `HiveError`.

    >>> from hive_core import Board, encoding
    >>> board = encoding.to_board(encoding.observe(Board("Base;;;wS1;bG1 wS1-")))
    >>> board.game_type, board.ply, board.history
    ('Base', 2, [])
    """
    return _native.observed_board(as_tables(observation), ply, tournament, repetition)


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
