r"""Escaping for PGN tags and comments, in a form that other programs' readers accept.

A backslash can't escape in a comment, where it is part of a move: `{better was wA1 bQ\}`. So what
would end a comment or a line, or act on a terminal, is written by its code point: `&#125;`.

Mzinga and hivegame.com read PGN by lines, and know no variations. We therefore write a move's marks
and variations inside its comment, as the commands `[%mark !?]` and `[%variation 3. wQ wL/]`. A
comment inside such a variation stands in double quotes, because Mzinga drops inner braces. So does
each of its times and shapes, in place of brackets: `"%clk 0:04:58"`.
"""

import re

from hive_core._errors import UNPRINTABLE
from hive_core.records._clocks import TIME
from hive_core.records._shapes import SHAPES
from hive_core.records._syntax import JSON, many

# An unclosed comment ends at the next game's `GameType` tag, so that it spoils only its own game.
_WORDS = r"[^{}\[]++|\[(?!GameType\b)"
# Inner braces that are open at the end of the text may close in the stream's next block.
COMMENT_TEXT = many(rf"{_WORDS}|\{{{many(_WORDS)}(?:\}}|\Z)")

# These are always escaped. hivegame.com finds `[GameType` and `[Result` anywhere in a line.
_ALWAYS = rf"{UNPRINTABLE}|\ufeff|&(?=#[0-9]+;)|\[(?=GameType|Result)"
_IN_TAG = re.compile(_ALWAYS)
# Readers trim a comment, and take a line that starts with a bracket for a tag.
_IN_COMMENT = re.compile(
    rf"\A\s|\s\Z|[{{}}]|\[(?=%(?:mark|variation|clk|emt)|{SHAPES}\])|(?<=\n)\[|(?![\n\t])(?:{_ALWAYS})",
    re.IGNORECASE,
)
_IN_QUOTES = re.compile(rf'\A(?:\s|%(?=clk|emt|cal|csl))|\s\Z|["\[\]{{}}]|{_ALWAYS}')
# hivegame.com takes a line for a move if its first word has a digit.
_LIKE_A_MOVE = re.compile(r"[^\S\n]*+[^\s\d]*+\d")
_REFERENCE = re.compile(r"&#([0-9]{1,7});")
_BACKSLASHED = re.compile(r'\\(["\\])')
_LAST_CODE_POINT = 0x10FFFF

_COMMENT = re.compile(rf"\{{({COMMENT_TEXT})(\}}?)", re.IGNORECASE)
_COMMAND = re.compile(r"\[%(mark|variation)(\s[^\[\]{}]*+)\]")
_QUOTED_COMMAND = re.compile(rf"%(?:clk|emt) {TIME}|{SHAPES}")
_IN_A_VARIATION = re.compile(r'"([^"]*+)"')


def escape_tag(text: str) -> str:
    """`text` as it stands between a tag's quotes."""
    return _IN_TAG.sub(_reference, text).replace("\\", "\\\\").replace('"', '\\"')


def unescape_tag(text: str) -> str:
    """The inverse of `escape_tag`. A backslash that escapes nothing stays."""
    return _REFERENCE.sub(_character, _BACKSLASHED.sub(r"\1", text))


def annotation(
    comment: str | None, marks: str | None, commands: list[str], variations: list[str]
) -> str:
    """A move's annotations as a single PGN comment, because Mzinga keeps only one for a move."""
    text = _escape_comment(comment or "")
    if commands := [f"%mark {marks}"] * bool(marks) + commands:
        text = f"[{'] ['.join(commands)}] {text}".rstrip()
    elif _LIKE_A_MOVE.match(text):
        text = " " + text  # The brace is now the line's first word.
    lines = [text] * bool(text) + [f"[%variation {moves}]" for moves in variations]
    # An empty comment would vanish beside a command.
    return "{}\n" * (comment == "" and bool(lines)) + "{" + "\n".join(lines) + "}"


def inner_comment(text: str) -> str:
    """A comment as it stands inside `[%variation ...]`."""
    return f'"{_IN_QUOTES.sub(_reference, text)}"'


def unescape_comment(text: str) -> str:
    """The text of a comment, from what stands between its braces."""
    return _REFERENCE.sub(_character, text.strip())


def without_commands(movetext: str) -> str:
    """`movetext`, with the commands in its comments turned into standard marks and variations.

    Everything stays on its line, for the sake of error messages.
    """
    return _COMMENT.sub(_unpacked, movetext) if "[%" in movetext else movetext


def _unpacked(comment: re.Match[str]) -> str:
    words, *commands = _COMMAND.split(comment[1])
    if not commands or not comment[2]:
        return comment[0]
    parts = [_braced(words)]
    for name, contents, words in zip(*[iter(commands)] * 3, strict=True):
        if name == "variation":
            contents = "(" + _IN_A_VARIATION.sub(_unquoted, contents) + ")"
        parts += [contents, _braced(words)]
    return f" {' '.join(parts)} "


def _unquoted(quoted: re.Match[str]) -> str:
    return f"{{[{quoted[1]}]}}" if _QUOTED_COMMAND.fullmatch(quoted[1]) else f"{{{quoted[1]}}}"


def _braced(words: str) -> str:
    return f"{{{words}}}" if words.strip() else words


def _escape_comment(text: str) -> str:
    escaped = _IN_COMMENT.sub(_reference, text)
    if any(map(_LIKE_A_MOVE.match, escaped.split("\n")[1:])):
        escaped = escaped.replace("\n", "&#10;")
    looks_like_json = re.match(JSON, "{" + escaped)
    return escaped.replace('"', "&#34;", 1) if looks_like_json else escaped


def _reference(found: re.Match[str]) -> str:
    return f"&#{ord(found[0])};"


def _character(found: re.Match[str]) -> str:
    return chr(int(found[1])) if int(found[1]) <= _LAST_CODE_POINT else found[0]
