"""`Client` lives with the players, which are built on it."""

from hive_core._players.client import Client

__all__ = ["Client"]
