"""Matches between two players, each a UHP engine or a Python function."""

from hive_core.match._match import play
from hive_core.match._players import Player
from hive_core.match._results import Game, Result, Timing
from hive_core.match._statistics import Sprt

__all__ = ["Game", "Player", "Result", "Sprt", "Timing", "play"]
