"""PGN, and pasted move lists, which are PGN without the tags."""

import re

from hive_core._errors import RecordError
from hive_core._native import Board
from hive_core.records._game import Game
from hive_core.records._game_type import game_type_named, game_type_shown
from hive_core.records._messages import line_at, quoted
from hive_core.records._movetext import COMMENT_TEXT, Movetext, renumbered
from hive_core.records._patterns import (
    BLANK,
    GAME_STRING,
    GAME_TYPE_LINE,
    GAP,
    JSON,
    PIECE,
    REMARK,
    SGF,
    many,
)
from hive_core.records._replay import replay
from hive_core.records._result import RESULTS, result_in, result_of
from hive_core.records._tags import NAME, read_tags

_TAG_LINE = rf"{BLANK}\[[^\n]*+\n?"
_TAG_BLOCK = re.compile(_TAG_LINE + many(_TAG_LINE) + GAP)
_TAG_NAME = re.compile(rf"\[{BLANK}({NAME})")
_TYPE_LINE = re.compile(GAME_TYPE_LINE, re.IGNORECASE)

_COMMENT = rf"\{{{COMMENT_TEXT}\}}?"
_LINE = many(rf"[^\n{{]++|{_COMMENT}") + r"\n?"
_OTHER_START = rf"{BLANK}(?:\[|{SGF}|{JSON}|{GAME_STRING}|{GAME_TYPE_LINE})"
_WHITE = rf"(?=w){PIECE}{BLANK}"
_FIRST_PLY = rf"{BLANK}(?:1[.):]*+{BLANK}{_WHITE}(?![-/\\])|{_WHITE}[;,])"
_LONE_PIECE = rf"{BLANK}\n{BLANK}{_WHITE}(?:\n|{PIECE}{BLANK}[-/\\]?{PIECE})"
_NO_MOVE = rf"(?!{_OTHER_START}|[^\n{{]*?\b{PIECE})[^\n{{]++"
_LATER_PLY = r"(?:[2-9]|1[0-9])[^\n{]*+\n"
# Up to the first ply's line, that line, and then on to a line that starts another game.
_BODY = re.compile(
    many(rf"\s++|{REMARK}|(?!{JSON}){_COMMENT}|{_NO_MOVE}")
    + rf"(?:(?!{_OTHER_START}){_LINE})?"
    + many(rf"{_LATER_PLY}|(?!{_OTHER_START}|{_FIRST_PLY}|{_LONE_PIECE}|\Z){_LINE}"),
    re.IGNORECASE,
)
_NUMBERS = [str(ply) for ply in range(1, 1000)]


def end_of(text: str, start: int) -> int:
    """Where the game at `start` ends: at the next one's tags or first move, or another format."""
    at = start
    if block := _TAG_BLOCK.match(text, at):
        at = block.end()
        names = set(_TAG_NAME.findall(block[0])) if text.startswith("[", at) else set()
        # Blank lines may part one game's tags. A tag that repeats belongs to the next game.
        while names and (block := _TAG_BLOCK.match(text, at)):
            more = _TAG_NAME.findall(block[0])
            if not names.isdisjoint(more):
                return at
            names.update(more)
            at = block.end()
    elif type_line := _TYPE_LINE.match(text, at):
        at = type_line.end()
    body = _BODY.match(text, at)
    assert body is not None
    return max(body.end(), start + 1)


def parse(text: str) -> Game:
    """The one game in `text`."""
    tags, at = read_tags(text)
    is_pasted = not tags
    if is_pasted and (type_line := _TYPE_LINE.match(text)):
        tags["GameType"], at = type_line[0].strip(), type_line.end()
    stated = game_type_named(tags["GameType"]) if tags.get("GameType") else None
    if stated and (board := _replay_plain(stated, text[at:], tags)):
        tags["GameType"] = stated
        return Game._owning(board, tags, {})
    written = Movetext(text, at)
    if not tags and not written.moves:
        raise RecordError("there is a comment here, but no game")
    if written.closing:
        _close(tags, written.closing, line_at(text, written.closing_index))
    tags["GameType"] = stated or game_type_shown(written.moves)
    moves = renumbered(written.moves) if is_pasted else written.moves
    try:
        board = replay(tags["GameType"], moves, tags)
    except RecordError as error:
        index = (error.ply or 1) - 1
        error.line = line_at(text, written.indexes[index])
        if moves[index] != written.moves[index]:
            error.reason += f" (renumbered from {quoted(written.moves[index])})"
        raise
    written.check_numbers()
    return Game._owning(board, tags, written.comments)


def _replay_plain(game_type: str, body: str, tags: dict[str, str]) -> Board | None:
    """The quick way, for nothing but numbered plies, one a line, and the tag's own result."""
    lines, _, closing = body.strip().partition("\n\n")
    if closing and (closing not in RESULTS or closing != tags.get("Result")):
        return None
    fields = lines.replace(". ", "\n").split("\n")
    moves = fields[1::2]
    if fields[::2] != _NUMBERS[: len(moves)]:
        return None
    try:
        return replay(game_type, moves, tags)
    except RecordError:
        return None


def _close(tags: dict[str, str], closing: str, line: int) -> None:
    """Take the result that closes the moves, where the tag gives none."""
    tagged = result_of(tags)
    if tagged is None:
        tags["Result"] = closing
    elif tagged != result_in(closing):
        said = f"the Result tag says {quoted(tags['Result'])}"
        raise RecordError(f"{said}, but the moves close with {quoted(closing)}", line=line)
