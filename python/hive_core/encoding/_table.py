"""The observation: a table with a row for each piece, from which the other views derive."""

from collections.abc import Iterable, Sequence
from typing import Any, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hive_core import _native
from hive_core._arrays import boards_in
from hive_core._errors import HiveError
from hive_core._native import OBSERVATION_SHAPE, Board
from hive_core._values import Hex, Piece
from hive_core.encoding._rows import map_rows, one_each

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


@overload
def stacks(observation: Board) -> dict[Hex, tuple[Piece, ...]]: ...
@overload
def stacks(observation: Positions) -> Any: ...
def stacks(observation: Positions) -> Any:
    """`Board.stacks()` of an observation, shifted so that its first placed piece is at (0, 0).

    A batch gives a list.
    """
    if isinstance(observation, Board):
        return _native.observed_stacks(observation)
    tables = as_tables(observation)
    return map_rows(stacks, tables) if tables.ndim > 2 else _native.observed_stacks(tables)


@overload
def to_board(
    observation: Board, *, ply: int | None = None, tournament: bool = False, repetition: bool = True
) -> Board: ...
@overload
def to_board(
    observation: Positions,
    *,
    ply: int | Iterable[int] | None = None,
    tournament: bool = False,
    repetition: bool = True,
) -> Any: ...
def to_board(
    observation: Positions,
    *,
    ply: int | Iterable[int] | None = None,
    tournament: bool = False,
    repetition: bool = True,
) -> Any:
    """Rebuild a board from an observation. It has the same legal actions as the original.

    It has no history, and its cells are those of `stacks`. By default `ply` is the least that fits.
    An observation that no position has raises `HiveError`. A batch gives a list of boards, and
    takes one `ply` for all or one for each.

    >>> from hive_core import Board, encoding
    >>> board = encoding.to_board(encoding.observe(Board("Base;;;wS1;bG1 wS1-")))
    >>> board.game_type, board.ply, board.history
    ('Base', 2, [])
    """

    def rebuilt(tables: NDArray[np.int8], ply: Any) -> Any:
        if tables.ndim == 2:
            return _native.observed_board(tables, ply, tournament, repetition)
        plies = ply if np.iterable(ply) else [ply] * len(tables)
        return map_rows(rebuilt, tables, one_each("ply", plies, len(tables)))

    return rebuilt(as_tables(observation), ply)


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
