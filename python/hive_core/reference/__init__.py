"""The rules again, in plain Python, to read beside the rulebook and to test the core against.

`Board` has the constructor and members of `hive_core.Board`, but for keys and pictures. It shares
no rule code with the core, and is far slower.
"""

from hive_core.reference._board import Board

__all__ = ["Board"]
