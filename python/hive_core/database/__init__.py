"""A database of games in one SQLite file, with an explorer, stored reviews and opening books."""

from hive_core.database._database import ConflictError, Database, Entry, ExploredMove
from hive_core.database._file import is_database
from hive_core.database._filters import Filters
from hive_core.database._report import Mistakes, Opening, Report

Filters.__module__ = __name__  # A TypedDict can hold no attribute in its body.

__all__ = [
    "ConflictError",
    "Database",
    "Entry",
    "ExploredMove",
    "Filters",
    "Mistakes",
    "Opening",
    "Report",
    "is_database",
]
