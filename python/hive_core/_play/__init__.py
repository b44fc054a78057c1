"""A game between a person at a terminal and the engine."""

from hive_core._play._opponent import LEVELS, Opponent
from hive_core._play._prompt import converse
from hive_core._play._session import Session

__all__ = ["LEVELS", "Opponent", "Session", "converse"]
