"""Games in a browser: a static page that steps through one, and a live board to play and study on.

Python draws every position and decides every rule. The scripts in `assets/` only show what they are
given. The live board is in `server`, which isn't imported here, so that a static page needn't load
it.
"""

from hive_core._browser.static import notebook, page
from hive_core._browser.tree import Note

__all__ = ["Note", "notebook", "page"]
