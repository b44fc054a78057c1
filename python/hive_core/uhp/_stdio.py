"""Runs an engine as a process: its standard input, its standard output and SIGINT."""

import contextlib
import os
import signal
import sys
from collections.abc import Callable, Iterator
from functools import cache
from time import monotonic
from typing import BinaryIO

from hive_core._errors import HiveError
from hive_core._system.exit import drop_unwritable_output, is_broken_pipe
from hive_core.uhp._session import Session, Thinker

_MAX_LINE_BYTES = 16 << 20
# A signal can arrive before the `bestmove` that was sent just ahead of it. One that came within
# this long before the command still counts for it.
_OVERTAKING_SECONDS = 0.05


def run(
    thinker: Thinker,
    *,
    tournament: bool = True,
    repetition: bool = True,
    prepare: Callable[[], object] | None = None,
) -> None:
    """Answer commands until `exit`, the end of the input, or the host's end."""
    if sys.stdin is None or sys.stdout is None:
        raise HiveError("a UHP engine needs standard input and output, and one of them is closed")
    host = _StdioHost(thinker)
    session = Session(thinker, host, tournament=tournament, repetition=repetition)
    try:
        with host.owning_the_output():
            if prepare:
                prepare()
            with host.handling_sigint():
                host.finish(session.answer("info"))
                for line in host.lines():
                    if line.strip().lower() == "exit":
                        break
                    host.finish(session.answer(line))
    except OSError as error:
        if not is_broken_pipe(error):
            raise
        drop_unwritable_output()


@cache
def _divert_standard_output() -> int:
    """Point descriptor 1 at standard error, and return a private copy of what it was.

    This isn't undone, because C's buffers are flushed only when the process exits.
    """
    # Opened first, so that the copy can't take the place of a closed standard error.
    elsewhere = os.open(os.devnull, os.O_WRONLY) if sys.__stderr__ is None else 2
    private = os.dup(1)
    os.dup2(elsewhere, 1)
    return private


def _is_standard_output(stream: BinaryIO) -> bool:
    try:
        return stream.fileno() == 1
    except OSError:  # The caller has put a stream in memory in its place.
        return False


class _StdioHost:
    def __init__(self, thinker: Thinker) -> None:
        self._thinker = thinker
        self._input = sys.stdin.buffer
        self._output = sys.stdout.buffer
        self._idle = True
        self._signalled_at: float | None = None
        self._command_at = 0.0

    @property
    def cancelled(self) -> bool:
        signalled_at = self._signalled_at
        return signalled_at is not None and signalled_at > self._command_at - _OVERTAKING_SECONDS

    def say(self, line: str) -> None:
        self._output.write(f"{line}\n".encode())
        self._output.flush()

    def finish(self, reply: str) -> None:
        self._signalled_at = None
        self._idle = True
        self.say(f"{reply}\nok")

    def lines(self) -> Iterator[str]:
        while raw := self._input.readline(_MAX_LINE_BYTES):
            self._command_at = monotonic()
            self._idle = False
            if len(raw) < _MAX_LINE_BYTES:
                yield raw.decode(errors="replace").removeprefix("\ufeff")
                continue
            while raw and not raw.endswith(b"\n"):
                raw = self._input.readline(_MAX_LINE_BYTES)
            self.finish("err the line is too long")

    @contextlib.contextmanager
    def owning_the_output(self) -> Iterator[None]:
        """Send all output but the replies to standard error, whatever code or child writes it."""
        with contextlib.ExitStack() as stack:
            if _is_standard_output(self._output):
                private = _divert_standard_output()
                self._output = stack.enter_context(open(private, "wb", closefd=False))
                sys.stdout.flush()
            stack.enter_context(contextlib.redirect_stdout(sys.stderr))
            yield

    @contextlib.contextmanager
    def handling_sigint(self) -> Iterator[None]:
        with contextlib.ExitStack() as stack:
            with contextlib.suppress(ValueError):  # Only the main thread can handle signals.
                before = signal.signal(signal.SIGINT, self._on_sigint)
                stack.callback(signal.signal, signal.SIGINT, before)
            yield

    def _on_sigint(self, *_: object) -> None:
        # At a terminal, Ctrl-C between commands means "quit". From a program, it is only a request
        # to stop a search that has already ended.
        if self._idle and os.isatty(0):
            raise KeyboardInterrupt
        self._signalled_at = monotonic()
        self._thinker.interrupt()
