"""A board that works inside `@numba.njit` functions, so that your own search runs at native speed.

It needs the `numba` extra.

>>> import numba
>>> from hive_core import Board, jit
>>> @numba.njit
... def count_replies(board):
...     total = 0
...     for move in board.legal_moves():
...         board.push(move)
...         total += board.legal_move_count()
...         board.pop()
...     return total
>>> count_replies(jit.Board(Board("Base")))
150
"""

from hive_core._native import JitBoard as Board

try:
    from hive_core.jit import _calls, _disabled, _numba  # noqa: F401  # They extend Numba.
    from hive_core.jit._evaluation import compiled_evaluation as compiled_evaluation
except ModuleNotFoundError as error:
    if error.name not in ("numba", "llvmlite"):
        raise
    raise ModuleNotFoundError(
        "hive_core.jit needs Numba: run `pip install numba`, or install hive-core with its "
        "`numba` extra",
        name="numba",
    ) from None

__all__ = ["MAX_LINE", "NUM_CELLS", "NUM_CODES", "PASS", "Board"]

MAX_LINE: int = Board._constants()["MAX_LINE"]
"""How many moves can be pushed and not yet popped."""
NUM_CELLS: int = Board._constants()["NUM_CELLS"]
"""Every cell's number is less than this."""
NUM_CODES: int = Board._constants()["NUM_CODES"]
"""Every move's code is less than this, so a code can index a history table. No move has code 0."""
PASS: int = Board._constants()["PASS"]
"""The code of the pass."""
