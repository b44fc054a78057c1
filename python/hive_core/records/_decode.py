"""From a stream's bytes to whole lines of text."""

import codecs
import io
import re
from collections.abc import Iterable, Iterator
from itertools import chain

from hive_core._errors import HiveError, RecordError
from hive_core.records._syntax import GAME_CHARACTERS

# With more candidates, such as Windows-1250, chardet misreads Western names.
_CANDIDATES = (
    *("utf-8", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be"),
    *("cp1252", "latin-1", "cp1251", "gb18030", "cp932"),
)
_SAMPLE_BYTES = 1 << 15
# A NUL this early is a sign of UTF-16, UTF-32 or a binary file. A later one is only damage.
_HEAD_BYTES = 1024
_NOT_PLAIN = re.compile(rb"[\0\x80-\xff]")
# The second byte of a Chinese or Japanese character may be in the range of ASCII.
_WORD = re.compile(rb"[A-Za-z]{0,20}+(?:[\x80-\xff][\x40-\x7e]*)+")
_END_OF_DOS_FILE = "\x1a"


def check_encoding(encoding: str | None) -> None:
    """Raise unless `encoding` is None, or Python's name for a text encoding."""
    if encoding is not None:
        try:
            "a".encode(encoding)
        except (LookupError, ValueError):
            raise HiveError(f"encoding must be a name such as 'cp1250', not {encoding!r}") from None


def decoded(blocks: Iterator[bytes], encoding: str | None) -> Iterator[str]:
    """The text of `blocks`, whose first has at least four bytes unless it is the only one."""
    if encoding is None:
        # ASCII reads the same in every candidate, so the choice waits for the first other byte.
        before = b""
        for block in blocks:
            if not block.isascii() or 0 in block:
                break
            before = (before + block)[-_HEAD_BYTES:]
            yield block.decode("ascii")
        else:
            return
        size = next(_NOT_PLAIN.finditer(block)).start() + _SAMPLE_BYTES
        blocks = _with_first_enlarged(block, blocks, size)
        block = next(blocks)
        encoding = _detected(before + block[:size], is_whole=len(block) < size)
        blocks = chain([block], blocks)
    decoder = codecs.getincrementaldecoder(encoding)()
    try:
        for block in blocks:
            yield decoder.decode(block)
        yield decoder.decode(b"", final=True)
    except UnicodeDecodeError as error:
        # The text before the damage may hold whole games.
        decoder.setstate((b"", decoder.getstate()[1]))
        yield decoder.decode(error.object[: error.start])
        reason = f"its {encoding.upper()} text is damaged, or in another encoding: {error.reason}"
        raise RecordError(reason) from None


def whole_lines(blocks: Iterable[str]) -> Iterator[str]:
    r"""`blocks`, cut again so that each ends a line, with `\n` for every kind of line end.

    A line over the size limit is given out unfinished, for the scanner to refuse.
    """
    newlines = io.IncrementalNewlineDecoder(None, translate=True)
    unfinished = ""
    for block in blocks:
        # Files that were joined together have byte-order marks in the middle too.
        lines, end, rest = newlines.decode(block).replace("\ufeff", "").rpartition("\n")
        if end:
            yield unfinished + lines + end
            unfinished = ""
        unfinished += rest
        if len(unfinished) > GAME_CHARACTERS:
            yield unfinished
            unfinished = ""
    if unfinished := unfinished.removesuffix(_END_OF_DOS_FILE):
        yield unfinished + "\n"


def _with_first_enlarged(first: bytes, rest: Iterator[bytes], size: int) -> Iterator[bytes]:
    """The same bytes, with `size` or more in the first block, however a pipe has cut them."""
    try:
        while len(first) < size and (block := next(rest, None)):
            first += block
    except Exception:
        yield first  # It may hold whole games.
        raise
    yield first
    yield from rest


def _detected(sample: bytes, *, is_whole: bool) -> str:
    import chardet  # Here, because it is slow to import and most records are ASCII.

    text = sample[:_HEAD_BYTES]
    if 0 not in text:
        # chardet compares text with natural languages, and moves would outweigh the names. So it
        # gets the words that aren't ASCII, in a phrase that favours Windows-1252 in a close call.
        words = dict.fromkeys(_WORD.findall(sample) or [b""])
        # A cut sample may stop inside a character, which chardet allows only at the end.
        text = b"\n".join(b"Game won by " + word for word in words) + b"\n" * is_whole
    found = chardet.detect(
        text, include_encodings=_CANDIDATES, prefer_superset=True, compat_names=False
    )
    if found["encoding"] is None:
        raise RecordError("it isn't text, a .zip or a .gz")
    return found["encoding"]
