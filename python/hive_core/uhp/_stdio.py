"""Runs the core's UHP server as a process: on standard input and output, and under SIGINT."""

import contextlib
import os
import signal
import sys
from collections.abc import Callable, Iterator
from functools import cache
from typing import BinaryIO

from hive_core._errors import HiveError
from hive_core._native import MAX_LINE_BYTES, Server
from hive_core._system.exit import drop_unwritable_output, is_broken_pipe


def run(
    server: Server,
    prepare: Callable[[], object] | None = None,
    interrupt: Callable[[], None] = lambda: None,
) -> None:
    """Answer commands until `exit`, the end of the input, or the host's end.

    SIGINT cancels the server's search, and calls `interrupt`.
    """
    if sys.stdin is None or sys.stdout is None:
        raise HiveError("a UHP engine needs standard input and output, and one of them is closed")

    def on_sigint(*_: object) -> None:
        # At a terminal, Ctrl-C between commands means "quit". From a program, it is only a request
        # to stop a search that has already ended.
        if not server.is_busy() and os.isatty(0):
            raise KeyboardInterrupt
        server.cancel()
        interrupt()

    commands = sys.stdin.buffer
    try:
        with _own_output() as replies, contextlib.ExitStack() as stack:
            if prepare:
                prepare()
            with contextlib.suppress(ValueError):  # Only the main thread can handle signals.
                before = signal.signal(signal.SIGINT, on_sigint)
                stack.callback(signal.signal, signal.SIGINT, before)
            _converse(server, commands, replies)
    except OSError as error:
        if not is_broken_pipe(error):
            raise
        drop_unwritable_output()


def _converse(server: Server, commands: BinaryIO, replies: BinaryIO) -> None:
    def say(text: str) -> None:
        replies.write(f"{text}\n".encode())
        replies.flush()

    def read_line() -> bytes:
        line = rest = commands.readline(MAX_LINE_BYTES)
        while len(rest) == MAX_LINE_BYTES and not rest.endswith(b"\n"):
            rest = commands.readline(MAX_LINE_BYTES)
        return line

    line = b"info"
    while line:
        goes_on, raised = server.answer(line, say)
        if isinstance(raised, Exception):
            sys.excepthook(type(raised), raised, raised.__traceback__)
        elif raised is not None:
            raise raised
        line = server.ponder_while(read_line) if goes_on else b""


@contextlib.contextmanager
def _own_output() -> Iterator[BinaryIO]:
    """Send all output but the replies to standard error, whatever code or child writes it."""
    with contextlib.ExitStack() as stack:
        replies = sys.stdout.buffer
        if _is_standard_output(replies):
            replies = stack.enter_context(open(_divert_standard_output(), "wb", closefd=False))
            sys.stdout.flush()
        stack.enter_context(contextlib.redirect_stdout(sys.stderr))
        yield replies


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
