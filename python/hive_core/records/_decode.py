"""From blocks of bytes, as editors really save them, to blocks of whole lines."""

import codecs
import io
from collections.abc import Iterable, Iterator

from hive_core._errors import RecordError
from hive_core.records import _limits

_FALLBACK = "hive_core.latin-1"
# Windows-1252 is Latin-1 with letters and quotes in place of controls that no text holds.
_LATIN_1 = [bytes([byte]).decode("cp1252", "ignore") or chr(byte) for byte in range(256)]
# UTF-32's little-endian mark begins with UTF-16's, so it is tried first.
_WIDE_ENCODINGS = ("utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be")
_END_OF_DOS_FILE = "\x1a"


def decoded(head: bytes, blocks: Iterable[bytes]) -> Iterator[str]:
    """The text of `blocks`, whose first is `head`. Bytes that aren't UTF-8 are read as Latin-1."""
    encoding = _encoding(head)
    if encoding == "utf-8" and b"\0" in head[:1024]:
        raise RecordError("it isn't text, a .zip or a .gz")
    decoder = codecs.getincrementaldecoder(encoding)(_FALLBACK if encoding == "utf-8" else "strict")
    try:
        for block in blocks:
            yield decoder.decode(block)
        yield decoder.decode(b"", final=True)
    except UnicodeDecodeError as error:
        yield error.object[: error.start].decode(encoding)  # It may hold whole games.
        raise RecordError(f"its {encoding[:6].upper()} text is damaged: {error.reason}") from None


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
        if len(unfinished) > _limits.GAME_CHARACTERS:
            yield unfinished
            unfinished = ""
    if unfinished := unfinished.removesuffix(_END_OF_DOS_FILE):
        yield unfinished + "\n"


def _encoding(head: bytes) -> str:
    if 0 not in head[:4] and head[:2] not in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE):
        return "utf-8"
    for encoding in _WIDE_ENCODINGS:
        start = head[:4].decode(encoding, "replace")
        if start.startswith("\ufeff") or (start.isascii() and "\0" not in start):
            return encoding
    return "utf-8"


def _as_latin_1(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return "".join(_LATIN_1[byte] for byte in error.object[error.start : error.end]), error.end


codecs.register_error(_FALLBACK, _as_latin_1)
