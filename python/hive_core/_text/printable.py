"""Other people's text, made safe to show on a terminal."""

import re

# Controls, line separators, marks that reorder text, and surrogates, which can't be encoded.
UNPRINTABLE = re.compile(
    r"[\x00-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff]"
)


def printable(text: str) -> str:
    r"""`text` on one line, with each control character as an escape such as `\n` or `\x1b`."""
    return UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)
