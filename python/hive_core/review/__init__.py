"""The engine's review of a game: evaluations, turning points, accuracy and puzzles."""

from hive_core.review._analysis import analyse
from hive_core.review._review import Review
from hive_core.review._values import Evaluation, Puzzle, ReviewedMove

__all__ = ["Evaluation", "Puzzle", "Review", "ReviewedMove", "analyse"]
