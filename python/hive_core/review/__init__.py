"""A game's review by the engine: evaluations, turning points, missed wins and better moves."""

from hive_core.review._analysis import analyse
from hive_core.review._review import Review
from hive_core.review._values import Evaluation, ReviewedMove

__all__ = ["Evaluation", "Review", "ReviewedMove", "analyse"]
