"""UHP game strings, one a line, and the links to hivegame.com's analysis board that hold one."""

import re
from urllib.parse import quote, unquote_plus

from hive_core._errors import HiveError, RecordError
from hive_core._native import Board
from hive_core.records._game import Game
from hive_core.records._replay import game_type_named, game_type_shown, replay_list
from hive_core.records._result import RESULTS
from hive_core.records._syntax import STATE

_RESULTS = {result.lower(): result for result in RESULTS}
_ANALYSIS_BOARD = "https://hivegame.com/analysis?uhp="
_LINKED_GAME = re.compile(r"[?&]uhp=([^&#\n]*+)", re.IGNORECASE)
# The site lets a link leave out any of the first three fields.
_LINKED_FIELDS = re.compile(
    rf"(Base[^;]*+;)?[\s;]*+(?:({STATE})\s*+;)?[\s;]*+(?:(?:White|Black)\[[0-9]++\]\s*+;)?(.*+)",
    re.IGNORECASE | re.DOTALL,
)


def end_of(text: str, start: int) -> int:
    """Where the line at `start` ends."""
    return text.find("\n", start) + 1 or len(text)


def parse(text: str) -> Game:
    """The game on one line. Its state is the record's result."""
    try:
        board = Board(text)
    except HiveError:
        return _parse_loosely(text)
    tags = {"GameType": board.game_type}
    if ";" in text and (result := _RESULTS.get(text.split(";", 2)[1].strip().lower())):
        tags["Result"] = result
    return Game._owning(board, tags)


def parse_link(text: str) -> Game:
    """The game in a link's `uhp` parameter."""
    linked = _LINKED_GAME.search(text)
    fields = _LINKED_FIELDS.match(unquote_plus(linked[1]).strip() + ";") if linked else None
    if fields is None or fields[0] == ";":
        raise RecordError("the link holds no game")
    name, state, moves = fields.groups("")
    # A plus sign that wasn't escaped has become a space.
    name = "+".join(name.rstrip(";").replace("+", " ").split())
    game_type = game_type_named(name) if name else game_type_shown([moves])
    return parse(f"{game_type};{state};;{moves}")


def link(board: Board) -> str:
    """The address that opens a game on hivegame.com's analysis board."""
    if board.start != board.game_type:
        raise HiveError("a link to hivegame.com can't hold a game from a set-up position")
    return _ANALYSIS_BOARD + quote(board.game_string(), safe="")


def _parse_loosely(text: str) -> Game:
    """Tidy and replay a string that the core refused. If it is still bad, raise a precise error."""
    fields = " ".join(text.split()).split(";")  # Web pages give no-break spaces.
    try:
        board = Board(";".join(fields[:3]))
    except HiveError as error:
        raise RecordError(str(error)) from None
    state = "".join(fields[1:2]).strip()
    # The state also says whether a last repetition was claimed as a draw.
    tags = {"GameType": board.game_type, "Result": _RESULTS.get(state.lower(), state)}
    game = replay_list(board.start, fields[3:], tags)
    if game.result is None:
        del game.tags["Result"]
    return game
