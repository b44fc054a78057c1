"""A game between a person at a terminal and the engine."""

from hive_core._play._opponent import Opponent
from hive_core._play._prompt import converse
from hive_core._play._session import Session

__all__ = ["Opponent", "Session", "converse"]
