"""Games in a browser: a static page that steps through one, and a live board to play and study on.

Python draws every position and decides every rule. The scripts in `assets/` only show what they
are given. The live board is in `server`, which is imported apart so that pages don't pay for it.
"""

from hive_core._browser.static import notebook, page
from hive_core._browser.tree import Note

__all__ = ["Note", "notebook", "page"]
