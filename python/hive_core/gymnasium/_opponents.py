"""An environment's opponent, in the form that the core calls."""

import copy
from collections.abc import Callable
from functools import partial
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hive_core import encoding
from hive_core._arrays import as_actions
from hive_core._errors import HiveError
from hive_core._mcts import MCTS
from hive_core._native import Board, Move
from hive_core._system.arguments import real

Policy = Callable[[NDArray[np.int8], NDArray[np.bool_]], ArrayLike]
Opponent = Literal["random"] | float | Callable[[Board], Move | str] | Policy | MCTS
_Replies = Callable[[list[int], list[Board], list[int]], list[Move | str]]


def native_player(opponent: Opponent, batched: bool) -> float | _Replies | None:
    """None for random moves, a level, or a function of the games' numbers, boards and seeds."""
    if isinstance(opponent, MCTS):
        return partial(_searched, copy.copy(opponent))
    if callable(opponent):
        return partial(_batched if batched else _one_by_one, opponent)
    if batched:
        raise HiveError(f"a batched opponent must be a function or an MCTS, not {opponent!r}")
    if not isinstance(opponent, str):
        return real("the opponent's level", opponent, 1, 5)
    if opponent != "random":
        raise HiveError(
            f"opponent must be 'random', a level, a function or an MCTS, not {opponent!r}"
        )
    return None


def _searched(
    mcts: MCTS, games: list[int], boards: list[Board], seeds: list[int]
) -> list[Move | str]:
    return [result.move for result in mcts.search(boards, seeds=seeds)]


def _one_by_one(
    function: Callable[..., Any], games: list[int], boards: list[Board], seeds: list[int]
) -> list[Move | str]:
    return [function(board) for board in boards]


def _batched(
    policy: Callable[..., Any], games: list[int], boards: list[Board], seeds: list[int]
) -> list[Move | str]:
    chosen = policy(encoding.observe(boards), encoding.action_mask(boards))
    moves: list[Move | str] = []
    try:
        for board, action in zip(boards, as_actions(chosen, len(boards)), strict=True):
            moves.append(encoding.decode_move(board, action))
    except (HiveError, TypeError) as error:
        place = f"game {games[len(moves)]}, " * (np.shape(chosen) == (len(boards),))
        error.args = (f"{place}the opponent's actions: {error}",)
        raise
    return moves
