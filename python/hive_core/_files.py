"""Files: written whole or not at all, never over an input, and found under folders."""

import io
import os
import shutil
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, TextIO

from hive_core._errors import HiveError
from hive_core._printable import printable

_CLUTTER = {"__MACOSX", "Thumbs.db", "desktop.ini"}


@contextmanager
def replacing(
    path: str | os.PathLike[str], *, inputs: Iterable[str | os.PathLike[str]] = ()
) -> Iterator[TextIO]:
    """A UTF-8 text file that takes the place of `path` when the block ends without an error.

    Raises `HiveError` if `path` is one of `inputs`, under any name, or a file in a folder among
    them. An input of `-` is standard input, and one that names no file is ignored.
    """
    given = Path(path)
    if given.is_dir():
        raise HiveError(f"can't write {printable(str(given))}: it is a folder")
    if given.exists() and not given.is_file():
        # A pipe or a device has no contents to lose, and must stay what it is.
        with given.open("w", encoding="utf-8", newline="\n") as stream:
            yield stream
        return
    if given.exists() and _is_among(given.stat(), inputs):
        raise HiveError(f"won't write {printable(str(given))}: it is also an input")
    with drafting(given, ".hive-core-*.tmp") as draft:
        file = io.TextIOWrapper(draft, encoding="utf-8", newline="\n", write_through=True)
        try:
            yield file
        finally:
            file.detach()


@contextmanager
def drafting(path: Path, pattern: str) -> Iterator[BinaryIO]:
    """A new file beside `path`, named by `pattern`, that becomes `path` if the block ends well."""
    target = Path(os.path.realpath(path))
    draft = target.with_name(pattern.replace("*", os.urandom(6).hex()))
    try:
        file = draft.open("xb")
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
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


def is_stdout_among(inputs: Iterable[str | os.PathLike[str]]) -> bool:
    """Whether standard output goes to one of `inputs`, so that reading it might never end."""
    try:
        output = os.fstat(sys.stdout.fileno())
    except (OSError, ValueError):
        return False
    return stat.S_ISREG(output.st_mode) and _is_among(output, inputs)


def is_hidden(name: str) -> bool:
    """Whether a file or folder is one that the system made and the user doesn't see."""
    return name in _CLUTTER or (name.startswith(".") and name not in (".", ".."))


def files_under(folder: str | os.PathLike[str]) -> Iterator[str | OSError]:
    """The paths under `folder` by name, but hidden ones; an error for a folder that won't list.

    A link to a folder is given as it is, and not followed.
    """
    pending = [(os.fspath(folder), True)]
    while pending:
        path, is_folder = pending.pop()
        if not is_folder:
            yield path
            continue
        try:
            with os.scandir(path) as entries:
                shown = (entry for entry in entries if not is_hidden(entry.name))
                found = [(entry.path, entry.is_dir(follow_symlinks=False)) for entry in shown]
            pending += sorted(found, reverse=True)
        except OSError as error:
            yield error


def _is_among(file: os.stat_result, inputs: Iterable[str | os.PathLike[str]]) -> bool:
    for source in inputs:
        is_folder = source != "-" and os.path.isdir(source)
        for path in files_under(source) if is_folder else [source]:
            with suppress(OSError, ValueError):
                if not isinstance(path, OSError) and os.path.samestat(file, _stat(path)):
                    return True
    return False


def _stat(path: str | os.PathLike[str]) -> os.stat_result:
    return os.fstat(sys.stdin.fileno() if sys.stdin else 0) if path == "-" else os.stat(path)
