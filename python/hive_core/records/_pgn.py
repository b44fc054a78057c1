"""Reading PGN, and pasted move lists, which are PGN without the tags."""

import re

from hive_core._errors import RecordError
from hive_core._native import Board
from hive_core._tree import is_repeated
from hive_core.records._escapes import COMMENT_TEXT, unescape_tag
from hive_core.records._game import Game
from hive_core.records._movetext import Movetext
from hive_core.records._replay import (
    add_result,
    game_type_named,
    game_type_shown,
    play_on,
    replay,
    replay_plain,
    settled,
)
from hive_core.records._result import RESULTS, result_in, result_of
from hive_core.records._syntax import (
    BLANK,
    GAME_IN_LINE,
    GAME_STRING,
    GAME_TYPE_LINE,
    JSON,
    LINE_COMMENT,
    PIECE,
    REMARK,
    SGF,
    line_at,
    many,
    quoted,
)

NAME = r"\w[\w.+:=-]*+"

_USUAL = ("GameType", "Event", "Site", "Date", "Round", "White", "Black", "Result", "Position")
_BY_LOWER_CASE = {name.lower(): name for name in _USUAL}
# The fast path for tags. It takes a standard name only in its usual letter case, and any other
# name.
_PLAIN = re.compile(rf'\[({"|".join(_USUAL)}|(?!(?i:{"|".join(_USUAL)}) )\w++) "([^"\\&\n]*+)"\]\n')
_PLAIN_OVERHEAD = len('[ ""]\n')
_OPEN, _CLOSE = rf"\[{BLANK}({NAME}){BLANK}", rf"{BLANK}\]"
_VALUE = many(r'[^"\\\n]++|\\.')
_TAG = re.compile(rf'{_OPEN}"({_VALUE})"{_CLOSE}(?={BLANK}[\n\[{{;0-9wW])')
# A tag with unescaped quotes in its value, or with curly quotes from a text editor.
_LOOSE_TAG = re.compile(rf"""{_OPEN}["'“„](.*)["'”“]{_CLOSE}(?={BLANK}\n)""")
# What may stand between two tags.
_BETWEEN_TAGS = many(rf"\s++|{REMARK}|{LINE_COMMENT}")
_GAP = re.compile(_BETWEEN_TAGS, re.IGNORECASE)

_TAG_LINE = rf"{BLANK}\[[^\n]*+\n?"
_TAG_BLOCK = re.compile(_TAG_LINE + many(_TAG_LINE) + _BETWEEN_TAGS, re.IGNORECASE)
_TAG_NAME = re.compile(rf"\[{BLANK}({NAME})")
_TYPE_LINE = re.compile(GAME_TYPE_LINE, re.IGNORECASE)
_POSITION = re.compile(r"\s*+hive[0-9]++:", re.IGNORECASE)

_COMMENT = rf"\{{{COMMENT_TEXT}\}}?"
# A variation on the first ply may have its bracket on the line before, and starts no new game.
_LINE = many(rf"[^\n{{(;]++|{LINE_COMMENT}|;|\((?:\s*+(?=1))?|{_COMMENT}") + r"\n?"
_OTHER_START = (
    rf"{BLANK}(?:\[|{SGF}|{JSON}|{GAME_STRING}|{GAME_TYPE_LINE}|(?![#%])[^\n{{;]*?{GAME_IN_LINE})"
)
_WHITE = rf"(?=w){PIECE}{BLANK}"
_FIRST_PLY = rf"{BLANK}(?:1[.):]*+{BLANK}{_WHITE}(?![-/\\])|{_WHITE}[;,])"
_LONE_PIECE = rf"{BLANK}\n{BLANK}{_WHITE}(?:\n|{PIECE}{BLANK}[-/\\]?{PIECE})"
_NO_MOVE = rf"(?!{_OTHER_START}|[^\n{{]*?\b{PIECE})[^\n{{]++"
# These three take the usual lines quickly, without searching them for another game.
_USUAL_OPENING = rf"1\. {PIECE}\n"
_USUAL_END = rf"\n(?:(?:{'|'.join(RESULTS)})\n|(?=\[))"
_LATER_PLY = r"(?:[2-9]|1[0-9])[0-9]*+\. [wb][^\n{:;]*+\n"
# A game's body: what precedes the first ply, that ply's line, and all up to the next game.
_BODY = re.compile(
    rf"(?>{_USUAL_OPENING}|"
    + many(rf"\s++|{REMARK}|{LINE_COMMENT}|(?!{JSON}){_COMMENT}|{_NO_MOVE}")
    + rf"(?:(?!{_OTHER_START}){_LINE})?)"
    + many(rf"{_LATER_PLY}|{_USUAL_END}|(?!{_OTHER_START}|{_FIRST_PLY}|{_LONE_PIECE}|\Z){_LINE}"),
    re.IGNORECASE,
)
_NUMBERS = [str(ply) for ply in range(1, 1000)]


def end_of(text: str, start: int) -> int:
    """Where the game at `start` ends: at the next one's tags or first move, or another format."""
    at = start
    if block := _TAG_BLOCK.match(text, at):
        at = block.end()
        names = set(_TAG_NAME.findall(block[0])) if text.startswith("[", at) else set()
        # One game's tags may have blank lines between them. A repeated tag starts the next game.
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
    tags, at = _read_tags(text)
    if not tags and (type_line := _TYPE_LINE.match(text)):
        tags["GameType"], at = type_line[0].strip(), type_line.end()
    stated = game_type_named(tags["GameType"]) if tags.get("GameType") else None
    position = tags.pop("Position").strip() if sets_up(tags) else None
    if stated and not position and (board := _replay_numbered(stated, text[at:], tags)):
        tags["GameType"] = stated
        return Game._owning(settled(board, tags), tags)
    written = Movetext(text, at, is_set_up=position is not None)
    if not (tags or position or written.transcript.moves):
        raise RecordError("there is a comment here, but no game")
    if written.closing:
        _close(tags, written.closing, line_at(written.text, written.closing_index))
    if position and ";" in position:
        raise RecordError("the Position tag must hold one position string, and no moves")
    start = position or stated or game_type_shown(written.transcript.moves)
    game = replay(start, written.transcript, tags, written.text)
    if stated not in (None, game.game_type):
        raise RecordError(f"the GameType tag says {stated}, but the Position tag {game.game_type}")
    tags["GameType"] = game.game_type
    written.check_numbers()
    add_result(game, written.actions)
    if written.is_unfinished and game.result is None and is_repeated(game._board):
        play_on(game)
    return game


def sets_up(tags: dict[str, str]) -> bool:
    """Whether the `Position` tag holds a position string. Any other text there is a plain tag."""
    return "Position" in tags and _POSITION.match(tags["Position"]) is not None


def usual_name(name: str) -> str:
    """The name of a tag, in its usual letter case if it is a standard one."""
    return _BY_LOWER_CASE.get(name.lower(), name)


def _read_tags(text: str) -> tuple[dict[str, str], int]:
    """The tags at the start of `text`, and the index after them."""
    end = text.find("\n\n") + 1
    plain = dict(_PLAIN.findall(text, 0, end))
    length = len("".join(plain)) + len("".join(plain.values())) + _PLAIN_OVERHEAD * len(plain)
    tags, at = (plain, end) if length == end else ({}, 0)
    while (gap := _GAP.match(text, at)) and text.startswith("[", start := gap.end()):
        found = _TAG.match(text, start) or _LOOSE_TAG.match(text, start)
        if found is None:
            shown = quoted(text[start:].partition("\n")[0])
            reason = f"""can't read {shown} as a tag, such as [Result "1-0"]"""
            raise RecordError(reason, line=line_at(text, start))
        name, value = usual_name(found[1]), unescape_tag(found[2])
        if tags.setdefault(name, value) != value:
            reason = f"the tag {name} is both {quoted(tags[name])} and {quoted(value)}"
            raise RecordError(reason, line=line_at(text, start))
        at = found.end()
    return tags, at


def _replay_numbered(game_type: str, body: str, tags: dict[str, str]) -> Board | None:
    """The fast path: one numbered ply on each line, and no result but that of the tag."""
    lines, _, closing = body.strip().partition("\n\n")
    if closing and (closing not in RESULTS or closing != tags.get("Result")):
        return None
    fields = lines.replace(". ", "\n").split("\n")
    moves = fields[1::2]
    return replay_plain(game_type, moves) if fields[::2] == _NUMBERS[: len(moves)] else None


def _close(tags: dict[str, str], closing: str, line: int) -> None:
    """Use the result after the moves if the tag gives none. If it does, they must agree."""
    tagged = result_of(tags)
    if tagged is None:
        tags["Result"] = closing
    elif tagged != result_in(closing):
        said = f"the Result tag says {quoted(tags['Result'])}"
        raise RecordError(f"{said}, but the moves close with {quoted(closing)}", line=line)
