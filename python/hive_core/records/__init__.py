"""Game records."""

from hive_core.records._game import Game

__all__ = ["Game"]
