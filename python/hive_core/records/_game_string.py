"""UHP game strings, one a line."""

from hive_core._errors import RecordError
from hive_core.records._game import Game
from hive_core.records._replay import checked
from hive_core.records._result import RESULTS

_RESULTS = {result.lower(): result for result in RESULTS}


def end_of(text: str, start: int) -> int:
    """Where the line at `start` ends."""
    return text.find("\n", start) + 1 or len(text)


def parse(text: str) -> Game:
    """The game on one line. Its state is the record's result."""
    try:
        board = checked(text)
    except RecordError:
        if text.isascii():
            raise
        board = checked(" ".join(text.split()))  # Web pages give no-break spaces.
    tags = {"GameType": board.game_type}
    if result := _RESULTS.get(text.split(";", 2)[1].strip().lower()):
        tags["Result"] = result
    return Game._owning(board, tags, {})
