"""Writing files atomically, locking them for one job, and listing the files under a folder."""

import errno
import glob
import io
import os
import shutil
import signal
import stat
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from time import sleep
from typing import Any, BinaryIO, TextIO, TypeVar

from hive_core._errors import HiveError, printable
from hive_core._system.exit import unhandled_end_signals

_T = TypeVar("_T")

_CLUTTER = {"__MACOSX", "Thumbs.db", "desktop.ini"}
# The temporary files that are being written, each with the id of its process, so that a forked
# child doesn't remove its parent's.
_drafts: dict[Path, int] = {}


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
        device = io.BufferedWriter(_NamedFile(given, "w", given))
        with io.TextIOWrapper(device, encoding="utf-8", newline="\n") as stream:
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
def accumulating(
    path: str,
    *,
    inputs: Iterable[str | os.PathLike[str]],
    on_stop: Callable[[str | None], object],
) -> Iterator[Callable[[str], object]]:
    """As `replacing`, for costly work: it gives a function that adds one finished part.

    If an error, Ctrl-C or SIGTERM ends the block after a part, the whole parts replace `path` all
    the same. An older file there is then renamed, and `on_stop` is called with its name, or None.
    """
    whole_bytes, failure, older = 0, None, None
    with _end_signals_raised():
        with replacing(path, inputs=inputs) as file:

            def add(part: str) -> None:
                nonlocal whole_bytes
                # Unbuffered, so that a failed write leaves nothing to be written later.
                left = contents = memoryview(part.encode())
                with naming(path):
                    while left:
                        left = left[os.write(file.fileno(), left) :]
                whole_bytes += len(contents)

            try:
                yield add
            except BaseException as error:
                if not (whole_bytes and stat.S_ISREG(os.fstat(file.fileno()).st_mode)):
                    raise
                os.ftruncate(file.fileno(), whole_bytes)
                failure, older = error, _set_aside(os.path.realpath(path))
        if failure:
            on_stop(older)
            raise failure


@contextmanager
def drafting(path: Path, pattern: str) -> Iterator[BinaryIO]:
    """A temporary file, named by `pattern`, that replaces `path` if the block succeeds.

    A write-protected `path` is refused, and a failed write names `path`. The draft is removed
    after an error, Ctrl-C or SIGTERM.
    """
    check_writable(path)
    target = Path(os.path.realpath(path))
    draft = target.with_name(pattern.replace("*", os.urandom(6).hex()))
    with _removed_at_the_end(draft):
        with io.BufferedWriter(_NamedFile(draft, "x", path)) as file:
            if target.exists():
                with naming(path):
                    shutil.copymode(target, draft)
            yield file
            file.flush()
            with naming(path):
                os.fsync(file.fileno())
        with naming(path):
            _patiently(lambda: draft.replace(target))


def append(path: Path, contents: bytes, *, at: int | None = None) -> None:
    """Add to a file, which is made if it is missing. `at` cuts it to that many bytes first."""
    check_writable(path)
    with naming(path), path.open("ab") as file:
        if at is not None:
            file.truncate(at)
        file.write(contents)


def check_writable(path: str | os.PathLike[str]) -> None:
    """Raise `PermissionError` if `path` exists and is write-protected.

    The mode is checked too, because the system lets a rename replace such a file, and lets root
    write to it.
    """
    if os.path.exists(path) and not (os.stat(path).st_mode & 0o222 and os.access(path, os.W_OK)):
        raise PermissionError(errno.EACCES, "it is write-protected", os.fspath(path))


@contextmanager
def naming(path: str | os.PathLike[str]) -> Iterator[None]:
    """Make an `OSError` from the block name `path`. The error of a full disk names no file."""
    try:
        yield
    except OSError as error:
        raise OSError(error.errno, error.strerror or str(error), os.fspath(path)) from None


@contextmanager
def exclusive(path: str | os.PathLike[str]) -> Iterator[None]:
    """Lock a file or an existing folder for this job, or raise `HiveError` at once.

    Take the lock before reading what is to be resumed. It is the system's lock on a hidden file,
    beside the file or in the folder, so it ends with the process even if that is killed.
    """
    target = Path(os.path.realpath(path))
    is_folder = target.is_dir()
    if is_folder and not os.access(target, os.W_OK):
        yield  # This job can only read the folder.
        return
    lock = target / ".hive-core.lock" if is_folder else target.with_name(f".{target.name}.lock")
    while True:
        with naming(path):
            file = _patiently(lambda: lock.open("ab"))
        with file:
            if not _try_lock(file.fileno()):
                raise HiveError(f"another job is writing to {printable(os.fspath(path))}")
            if not _is_among(os.fstat(file.fileno()), [lock]):
                continue  # The last holder removed the file after we opened it.
            try:
                yield
            finally:
                if sys.platform == "win32":  # There, an open file can't be removed.
                    file.close()
                with suppress(OSError):
                    lock.unlink()
            return


def is_stdout_among(inputs: Iterable[str | os.PathLike[str]]) -> bool:
    """Whether standard output goes to one of `inputs`, so that reading it might never end."""
    try:
        output = os.fstat(sys.stdout.fileno())
    except (OSError, ValueError):
        return False
    return stat.S_ISREG(output.st_mode) and _is_among(output, inputs)


def with_wildcards_expanded(names: Iterable[str]) -> list[str]:
    """A command's file names. On Windows the shell leaves `*` and `?` for the program to expand."""
    expanded = []
    for name in names:
        is_pattern = sys.platform == "win32" and ("*" in name or "?" in name)
        found = glob.glob(name.replace("[", "[[]")) if is_pattern else []
        expanded += sorted(found) or [name]
    return expanded


def is_hidden(name: str) -> bool:
    """Whether a file or folder is one that the system made and the user doesn't see."""
    return name in _CLUTTER or (name.startswith(".") and name not in (".", ".."))


def files_under(folder: str | os.PathLike[str]) -> Iterator[str | OSError]:
    """Yield the visible files under `folder` in order, and an error for an unreadable folder.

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


class _NamedFile(io.FileIO):
    """A file whose errors give the name that the user knows it by."""

    def __init__(self, path: Path, mode: str, shown: Path) -> None:
        self._shown = shown
        with naming(shown):
            super().__init__(path, mode)

    def write(self, contents: Any, /) -> int:
        with naming(self._shown):
            return super().write(contents)


@contextmanager
def _handling_end_signals(handler: Callable[[int, object], None]) -> Iterator[bool]:
    """Give `handler` the end signals that have none, for the block. Yields whether it got any."""
    handled = []
    with suppress(ValueError):  # Only the main thread can handle signals.
        for number in unhandled_end_signals():
            signal.signal(number, handler)
            handled.append(number)
    try:
        yield bool(handled)
    finally:
        for number in handled:
            if signal.getsignal(number) is handler:
                signal.signal(number, signal.SIG_DFL)


@contextmanager
def _removed_at_the_end(draft: Path) -> Iterator[None]:
    """Remove `draft` when the block ends, or when a signal ends the process within it."""
    with _handling_end_signals(_remove_drafts_and_end):
        _drafts[draft] = os.getpid()
        try:
            yield
        finally:
            with suppress(OSError):
                draft.unlink()
            del _drafts[draft]


class _Signalled(BaseException):
    """A signal that asks the process to end, by its number."""


@contextmanager
def _end_signals_raised() -> Iterator[None]:
    """Let the block clean up after a signal, which then ends the process."""

    def interrupt(number: int, _frame: object) -> None:
        raise _Signalled(number)

    with _handling_end_signals(interrupt) as is_outermost:
        try:
            yield
        except _Signalled as signalled:
            if is_outermost:  # An outer block would have its own work to keep.
                _remove_drafts_and_end(signalled.args[0], None)
            raise


def _set_aside(path: str) -> str | None:
    """Rename a file, if it exists, to a name that is free."""
    if not os.path.exists(path):
        return None
    names = (f"{path}.old{number or ''}" for number in count())
    older = next(name for name in names if not os.path.lexists(name))
    _patiently(lambda: os.rename(path, older))
    return older


def _remove_drafts_and_end(number: int, _frame: object) -> None:
    for draft, owner in list(_drafts.items()):
        if owner == os.getpid():
            with suppress(OSError):
                draft.unlink()
    signal.signal(number, signal.SIG_DFL)
    signal.raise_signal(number)
    os._exit(128 + number)  # A container's first process isn't ended by a default action.


def _patiently(action: Callable[[], _T]) -> _T:
    """On Windows, try again for a second while access is denied.

    A file can't be replaced there while any program has it open, as a virus scanner briefly does
    with each new file. Nor can one be opened while it is being removed.
    """
    for _ in range(20 if sys.platform == "win32" else 0):
        with suppress(PermissionError):
            return action()
        sleep(0.05)
    return action()


def _try_lock(descriptor: int) -> bool:
    # Imported here, because that is slow. Its `FileLock` would leave the lock's file behind.
    from filelock import lock_descriptor

    try:
        return lock_descriptor(descriptor, blocking=False)
    except OSError as error:
        # Some network file systems have no locks. Work there must still be possible.
        if error.errno not in (errno.ENOLCK, errno.ENOSYS, errno.EOPNOTSUPP):
            raise
    return True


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
