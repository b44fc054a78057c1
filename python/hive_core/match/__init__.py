"""Matches and tournaments between UHP engines, Python functions, `Engine`s and `MCTS`."""

from hive_core.match._adjudication import Adjudication
from hive_core.match._match import play
from hive_core.match._players import Player
from hive_core.match._results import Game, MoveStats, Result, Timing
from hive_core.match._statistics import Sprt
from hive_core.match._tournament import Tournament, tournament

__all__ = [
    "Adjudication",
    "Game",
    "MoveStats",
    "Player",
    "Result",
    "Sprt",
    "Timing",
    "Tournament",
    "play",
    "tournament",
]
