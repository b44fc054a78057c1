r"""Any text inside a PGN tag or comment.

A backslash can't escape in a comment, where it is part of a move: `{better was wA1 bQ\}`. So what
would end a comment or a line, or act on a terminal, is written by its code point: `&#125;`.
"""

import re

from hive_core._printable import UNPRINTABLE
from hive_core.records import _patterns

_ALWAYS = rf"{UNPRINTABLE.pattern}|\ufeff|&(?=#[0-9]+;)"
_IN_TAG = re.compile(_ALWAYS)
# Readers trim a comment, and take a line that starts with a bracket for a tag.
_IN_COMMENT = re.compile(
    rf"\A\s|\s\Z|[{{}}]|\[(?=GameType)|(?<=\n)\[|(?![\n\t])(?:{_ALWAYS})", re.I
)
_REFERENCE = re.compile(r"&#([0-9]{1,7});")
_BACKSLASHED = re.compile(r'\\(["\\])')
_LAST_CODE_POINT = 0x10FFFF


def escape_tag(text: str) -> str:
    """`text` as it stands between a tag's quotes."""
    return _IN_TAG.sub(_reference, text).replace("\\", "\\\\").replace('"', '\\"')


def unescape_tag(text: str) -> str:
    """The inverse of `escape_tag`. A backslash that escapes nothing stays."""
    return _REFERENCE.sub(_character, _BACKSLASHED.sub(r"\1", text))


def escape_comment(text: str) -> str:
    """`text` as it stands between braces."""
    escaped = _IN_COMMENT.sub(_reference, text)
    looks_like_json = re.match(_patterns.JSON, "{" + escaped)
    return escaped.replace('"', "&#34;", 1) if looks_like_json else escaped


def unescape_comment(text: str) -> str:
    """The inverse of `escape_comment`."""
    return _REFERENCE.sub(_character, text.strip())


def _reference(found: re.Match[str]) -> str:
    return f"&#{ord(found[0])};"


def _character(found: re.Match[str]) -> str:
    return chr(int(found[1])) if int(found[1]) <= _LAST_CODE_POINT else found[0]
