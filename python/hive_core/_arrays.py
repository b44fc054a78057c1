"""The array types and argument checks that the encoding, environments and tree search share."""

from collections.abc import Iterable
from enum import IntEnum
from operator import index
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hive_core._errors import HiveError
from hive_core._native import OBSERVATION_SHAPE, Board

Starts = str | Board | Iterable[str | Board]
"""One starting position for all games, or one for each game."""


class Column(IntEnum):
    """The columns of an observation. The row of a piece that the game type lacks is zero."""

    __module__ = "hive_core.encoding"

    IN_HAND = 0
    ON_BOARD = 1
    Q = 2
    """`Q` and `R` are the piece's cell, relative to the placed piece with the lowest slot."""
    R = 3
    LEVEL = 4
    """How many pieces lie under it."""
    COVERED = 5
    PINNED = 6
    STUNNED = 7
    PLACEABLE = 8
    """The side to move may place this piece now, if there is a cell for it."""
    WHITE = 9


class SparseActions(NamedTuple):
    """The legal actions of a batch: `actions[offsets[i]:offsets[i + 1]]` are those of row `i`."""

    offsets: NDArray[np.int64]
    actions: NDArray[np.int16]


SparseActions.__module__ = "hive_core"


def observation_bounds() -> tuple[NDArray[np.int8], NDArray[np.int8]]:
    """The least and the greatest of each number in an observation."""
    low, high = np.zeros(OBSERVATION_SHAPE, np.int8), np.ones(OBSERVATION_SHAPE, np.int8)
    # The longest hive is a line of 28, and the tallest stack has 7 pieces.
    low[:, [Column.Q, Column.R]], high[:, [Column.Q, Column.R]], high[:, Column.LEVEL] = -27, 27, 6
    return low, high


def boards_in(boards: Iterable[Board]) -> list[Board]:
    """The boards as a list. Anything else raises a `TypeError` that names its type."""
    is_collection = isinstance(boards, Iterable) and not isinstance(boards, str | np.ndarray)
    given: list[Any] = list(boards) if is_collection else [boards]
    for board in given:
        if not isinstance(board, Board):
            kind = type(board)
            name = f"{kind.__module__}.{kind.__name__}".removeprefix("builtins.")
            raise TypeError(f"expected a hive_core.Board or a list of them, not {name}")
    return given


def starting_boards(game: Starts, tournament: bool, repetition: bool) -> list[Board]:
    """The starting positions as a list of boards."""
    is_list = isinstance(game, Iterable) and not isinstance(game, str | bytes)
    given: Any = game if is_list else [game]
    rules = {"tournament": tournament, "repetition": repetition}
    return [each if isinstance(each, Board) else Board(each, **rules) for each in given]


def as_actions(actions: ArrayLike, games: int) -> NDArray[np.int64]:
    """One integer for each game, in the form that the core reads."""
    chosen = np.asarray(actions)
    if chosen.shape != (games,):
        raise HiveError(f"actions must have the shape ({games},), not {chosen.shape}")
    if chosen.dtype.kind not in "iu":
        raise TypeError(f"actions must be integers, not {chosen.dtype}")
    if chosen.dtype == np.uint64:
        chosen = np.minimum(chosen, np.uint64(2**63 - 1))  # More would turn negative.
    return chosen.astype(np.int64)


def game_number(i: int, games: int) -> int:
    """A checked index into `games` games. A negative one counts from the end."""
    if not -games <= index(i) < games:
        raise IndexError(f"there is no game {i} among {games}")
    return index(i) % games
