"""The rules again, in plain Python, to read beside the rulebook and to test the core against.

`Board` has the same constructors and members as `hive_core.Board`, except keys and pictures. It
shares no rule code with the core, and is far slower.
"""

from hive_core.reference._board import Board

__all__ = ["Board"]
