"""The tag lines at the head of a PGN game."""

import re

from hive_core._errors import RecordError
from hive_core.records._escapes import unescape_tag
from hive_core.records._messages import line_at, quoted
from hive_core.records._patterns import BLANK, GAP, many

NAME = r"\w[\w.+:=-]*+"

_USUAL = ("GameType", "Event", "Site", "Date", "Round", "White", "Black", "Result")
_BY_LOWER_CASE = {name.lower(): name for name in _USUAL}
# The usual names, or others that can't be one of them in another letter case.
_PLAIN = re.compile(rf'\[({"|".join(_USUAL)}|(?!(?i:{"|".join(_USUAL)}) )\w++) "([^"\\&\n]*+)"\]\n')
_PLAIN_OVERHEAD = len('[ ""]\n')
_OPEN, _CLOSE = rf"\[{BLANK}({NAME}){BLANK}", rf"{BLANK}\]"
_VALUE = many(r'[^"\\\n]++|\\.')
_TAG = re.compile(rf'{_OPEN}"({_VALUE})"{_CLOSE}(?={BLANK}[\n\[{{0-9wW])')
# Quotes that nobody escaped, or that an editor curled.
_LOOSE_TAG = re.compile(rf"""{_OPEN}["'“„](.*)["'”“]{_CLOSE}(?={BLANK}\n)""")
_GAP = re.compile(GAP)


def usual_name(name: str) -> str:
    """The name of a tag, in its usual letter case if it is a standard one."""
    return _BY_LOWER_CASE.get(name.lower(), name)


def read_tags(text: str) -> tuple[dict[str, str], int]:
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
