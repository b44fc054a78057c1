"""A game between a person at a terminal and the engine."""

from hive_core._play._game import TerminalGame
from hive_core._play._prompt import converse

__all__ = ["TerminalGame", "converse"]
