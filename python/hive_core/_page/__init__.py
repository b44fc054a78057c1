"""A static page that steps through a game, and what the live board shares with it.

Python draws every position. The scripts in `assets/` only show what they are given.
"""

from hive_core._page.outline import Note
from hive_core._page.static import Entry, collection, notebook, page

__all__ = ["Entry", "Note", "collection", "notebook", "page"]
