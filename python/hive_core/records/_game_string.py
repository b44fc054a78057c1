"""Game strings and positions, one a line, and the links to hivegame.com that hold one."""

import re
from urllib.parse import quote, unquote, unquote_plus

from hive_core._errors import HiveError, RecordError
from hive_core._native import Board
from hive_core.records._game import Game
from hive_core.records._replay import (
    game_type_named,
    game_type_shown,
    replay_list,
    settled,
    start_of_hop,
)
from hive_core.records._result import RESULTS
from hive_core.records._syntax import (
    ACTION,
    BLANK,
    GAME_TYPE,
    HOP_IN_LINE,
    LINK,
    PIECE,
    POSITION,
    STATE,
    many,
    quoted,
)

_RESULTS = {result.lower(): result for result in RESULTS}
_ANALYSIS_BOARD = "https://hivegame.com/analysis"
_LINKED_GAME = re.compile(r"[?&]uhp=([^&#\n]*+)", re.IGNORECASE)
_LINKED_HOP = re.compile(r"[?&]hop=([^&#\n]++)", re.IGNORECASE)
# The site lets a link leave out any of the first three fields.
_LINKED_FIELDS = re.compile(
    rf"(Base[^;]*+;)?[\s;]*+(?:({STATE})\s*+;)?[\s;]*+(?:(?:White|Black)\[[0-9]++\]\s*+;)?(.*+)",
    re.IGNORECASE | re.DOTALL,
)
_MOVE = re.compile(rf"\b{PIECE}|;{BLANK}(?:pass\b|{ACTION})", re.IGNORECASE)
# Quotes, brackets and the separators of a table's cells end a game. So does a space in a link, and
# a tab anywhere, unless more of the moves follow.
_INSIDE = r"""[^\s,|"'`“”„<>()*{}]++"""
_BETWEEN_MOVES = rf"[^\S\n]++(?=;|[-/\\]?{PIECE})|(?<=;)[^\S\n]++"
# A HOP has commas and parentheses of its own, which a link may leave unescaped.
_HOP_IN_LINK = r"[-+=!()%,\w]{0,999}?,(?-i:[wb])[0-5]?m?\b(?![-+=!(%]|,[wb][0-5]?m?\b)"
_GAME_IN_LINE = re.compile(
    rf"(?P<link>{LINK})(?:(?<=hop=){_HOP_IN_LINK})?{many(f'{_INSIDE}|{_BETWEEN_MOVES}')}"
    rf"|{HOP_IN_LINE}(?!{BLANK};)"
    rf"|(?:{HOP_IN_LINE}|\b{POSITION}(?:[^:;\s]*+:[^:;\n]*+:)?|\b{GAME_TYPE}{BLANK};)"
    + many(rf"{_INSIDE}|{_BETWEEN_MOVES}|[^\S\t\n]++"),
    re.IGNORECASE,
)


def end_of(text: str, start: int) -> int:
    """Where the line at `start` ends."""
    return text.find("\n", start) + 1 or len(text)


def parse_line(text: str) -> Game | list[Game | RecordError]:
    """The games on one line, which may stand among labels, quotes and a table's other cells."""
    try:
        return _game(Board(text), text)
    except HiveError:
        written = list(_GAME_IN_LINE.finditer(text))
    if not written:
        return _parse_loosely(text)  # Its error says how the game type is damaged.
    # A move outside every game may have been cut off one, so no game of the line can be trusted.
    if stray := _MOVE.search(rest := unquote_plus(_GAME_IN_LINE.sub(" ", text))):
        raise RecordError(f"can't read {quoted(rest[stray.start() :].strip())} as part of a game")
    found: list[Game | RecordError] = []
    for game in written:
        try:
            found.append(parse_link(game[0]) if game["link"] else parse(game[0]))
        except RecordError as error:
            found.append(error.with_traceback(None))
    return found


def parse(text: str) -> Game:
    """The game of a game string or a position string. Its state is the record's result."""
    try:
        return _game(Board(text), text)
    except HiveError:
        return _parse_loosely(text)


def parse_link(text: str) -> Game:
    """The game in a link's `uhp` parameter, or the position in its `hop` parameter."""
    linked = _LINKED_GAME.search(text)
    if hop := _LINKED_HOP.search(text):
        if linked and linked[1].strip():
            raise RecordError("the link holds both a position ('hop') and a game ('uhp')")
        return parse(start_of_hop(unquote(hop[1])))
    fields = _LINKED_FIELDS.match(unquote_plus(linked[1]).strip() + ";") if linked else None
    if fields is None or fields[0] == ";":
        raise RecordError("the link holds no game")
    name, state, moves = fields.groups("")
    # A plus sign that wasn't escaped has become a space.
    name = "+".join(name.rstrip(";").replace("+", " ").split())
    game_type = game_type_named(name) if name else game_type_shown([moves])
    return parse(f"{game_type};{state};;{moves}")


def link(board: Board) -> str:
    """The address that opens a game, or a set-up position, on hivegame.com's analysis board."""
    if board.start == board.game_type:
        return f"{_ANALYSIS_BOARD}?uhp={quote(board.game_string(), safe='')}"
    if board.history:
        raise HiveError("a link to hivegame.com can hold a set-up position, but no moves from it")
    return f"{_ANALYSIS_BOARD}?hop={quote(board.hop(), safe='')}"


def _game(board: Board, text: str) -> Game:
    tags = {"GameType": board.game_type}
    if ";" in text and (result := _RESULTS.get(text.split(";", 2)[1].strip().lower())):
        tags["Result"] = result
        settled(board, tags)
    return Game._owning(board, tags)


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
