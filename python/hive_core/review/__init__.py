"""The engine's review of a game: evaluations, turning points, accuracy and puzzles."""

from hive_core.review._analysis import accepts, analyse
from hive_core.review._limits import EFFORTS
from hive_core.review._review import Review
from hive_core.review._values import Evaluation, Puzzle, ReviewedMove

__all__ = ["EFFORTS", "Evaluation", "Puzzle", "Review", "ReviewedMove", "accepts", "analyse"]
