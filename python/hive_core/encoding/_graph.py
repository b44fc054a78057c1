"""The hive as a graph of pieces, for graph networks."""

import numpy as np
from numpy.typing import NDArray

from hive_core.encoding._actions import STEPS
from hive_core.encoding._table import SLOTS, Column, Positions, as_tables

_BELOW, _ABOVE = 6, 7
# A hive and its border span 30 cells at most, so they never meet themselves on this torus.
_TORUS = 32


def neighbors(observation: Positions) -> NDArray[np.int8]:
    """The slots that touch each slot, as `(..., 28, 8)`, with -1 for none.

    Entries 0 to 5 are the top pieces of the cells around, clockwise from east as in an action.
    Entry 6 is the piece directly below, and entry 7 the one directly above.
    """
    given = as_tables(observation)
    tables = given.reshape(-1, *given.shape[-2:])
    is_placed, levels = tables[..., Column.ON_BOARD] != 0, tables[..., Column.LEVEL]
    cells = tables[..., Column.R].astype(np.intp) * _TORUS + tables[..., Column.Q]

    tops = np.full((len(tables), _TORUS**2), -1, np.int8)
    game, slot = np.nonzero(is_placed & (tables[..., Column.COVERED] == 0))
    tops[game, cells[game, slot] % _TORUS**2] = slot

    graph = np.full((len(tables), SLOTS, 8), -1, np.int8)
    game, slot = np.nonzero(is_placed)
    around = cells[game, slot, None] + STEPS[:6] @ (1, _TORUS)
    graph[game, slot, :6] = tops[game[:, None], around % _TORUS**2]

    game, upper = np.nonzero(levels)
    shares_cell = is_placed[game] & (cells[game] == cells[game, upper, None])
    lower = (shares_cell & (levels[game] == levels[game, upper, None] - 1)).argmax(1)
    graph[game, upper, _BELOW] = lower
    graph[game, lower, _ABOVE] = upper
    return graph.reshape(*given.shape[:-1], 8)
