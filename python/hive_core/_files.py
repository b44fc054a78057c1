"""Output that does no harm: files that are replaced whole, and text that a terminal won't obey."""

import os
import re
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from hive_core._errors import HiveError

# Controls, line separators, marks that reorder text, and surrogates, which can't be encoded.
_UNPRINTABLE = re.compile(
    r"[\x00-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff]"
)


def printable(text: str) -> str:
    r"""`text` on one line, with each control character as an escape such as `\n` or `\x1b`."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)


@contextmanager
def replacing(
    path: str | os.PathLike[str], *, inputs: Iterable[str | os.PathLike[str]] = ()
) -> Iterator[TextIO]:
    """A UTF-8 text file that takes the place of `path` when the block ends without an error.

    Raises `HiveError` if `path` is one of `inputs`, under any name. An input of `-` is standard
    input, and one that names no file is ignored.
    """
    given = Path(path)
    if given.is_dir():
        raise HiveError(f"can't write {printable(str(given))}: it is a folder")
    if given.exists() and not given.is_file():
        # A pipe or a device has no contents to lose, and must stay what it is.
        with given.open("w", encoding="utf-8", newline="\n") as stream:
            yield stream
        return
    if given.exists() and any(_is_same_file(given, source) for source in inputs):
        raise HiveError(f"won't write {printable(str(given))}: it is also an input")
    target = Path(os.path.realpath(given))
    draft = target.with_name(f".hive-core-{os.urandom(6).hex()}.tmp")
    try:
        file = draft.open("x", encoding="utf-8", newline="\n")
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(given)) from None
    try:
        with file:
            if target.exists():
                shutil.copymode(target, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def _is_same_file(path: Path, source: str | os.PathLike[str]) -> bool:
    try:
        return os.path.samestat(path.stat(), os.fstat(0) if source == "-" else os.stat(source))
    except (OSError, ValueError):
        return False
