"""How a command ends: with an exit status and at most one line of error, never a traceback."""

import errno
import os
import signal
import sys
from collections.abc import Callable

from hive_core._errors import HiveError, printable

_INTERRUPTED = 130
_BROKEN_PIPE = 141
# SIGBREAK is Ctrl-Break on Windows.
_END_SIGNALS = ("SIGTERM", "SIGHUP", "SIGBREAK")
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def exit_status(program: Callable[[], int]) -> int:
    """Run `program`. Bad input and the system's refusals are reported, and give the status 1."""
    try:
        return _reporting_errors(program)
    except OSError as error:
        if not is_broken_pipe(error):
            raise
        return _BROKEN_PIPE
    except KeyboardInterrupt:
        return _INTERRUPTED
    finally:
        drop_unwritable_output()


def is_broken_pipe(error: BaseException) -> bool:
    """Whether a write failed because the reader has gone. Windows calls that EINVAL."""
    if sys.platform == "win32" and isinstance(error, OSError) and error.errno == errno.EINVAL:
        return error.filename is None and error.winerror is None
    return isinstance(error, BrokenPipeError)


def unhandled_end_signals() -> list[int]:
    """The signals that ask a process to end, and would now end it with no clean-up."""
    numbers = (getattr(signal, name) for name in _END_SIGNALS if hasattr(signal, name))
    return [number for number in numbers if signal.getsignal(number) is signal.SIG_DFL]


def end_like_ctrl_c() -> None:
    """Treat those signals as Ctrl-C, so that a command stops its engines before it ends."""
    for number in unhandled_end_signals():
        signal.signal(number, signal.default_int_handler)


def drop_unwritable_output() -> None:
    """Discard output that can't be written, or Python would report the same error at exit."""
    for stream in filter(None, (sys.stdout, sys.stderr)):
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def _reporting_errors(program: Callable[[], int]) -> int:
    try:
        if sys.stdout is None:
            raise HiveError("standard output is closed")
        try:
            return program()
        finally:
            sys.stdout.flush()
    except (HiveError, OSError, MemoryError, ModuleNotFoundError) as error:
        if is_broken_pipe(error):
            raise
        print(f"hive-core: {_described(error)}", file=sys.stderr)
        return 1


def _described(error: Exception) -> str:
    if isinstance(error, OSError) and error.strerror and isinstance(error.filename, str):
        return f"{printable(error.filename)}: {error.strerror}"
    if isinstance(error, OSError) and error.errno in _NO_ROOM and not sys.stdout.isatty():
        # `files.py` names every other file that we write.
        return f"standard output: {error.strerror}"
    return str(error) or "out of memory"
