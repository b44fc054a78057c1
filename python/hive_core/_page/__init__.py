"""One self-contained HTML page that steps through a game."""

from hive_core._page._document import page
from hive_core._page._frames import Note

__all__ = ["Note", "page"]
