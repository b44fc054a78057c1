"""The pipes to an engine: a line goes in, and the lines up to `ok` come back in bounded time."""

import contextlib
import os
import queue
import shlex
import subprocess
import sys
import threading
from collections.abc import Callable
from time import monotonic
from typing import IO, cast

from hive_core._errors import EngineError, EngineTimeoutError, printable
from hive_core._players.external import Command, command_text, command_words
from hive_core._players.process_tree import ProcessTree

_MAX_REPLY_BYTES = 16 << 20
_STDERR_BYTES = 2000
_EXIT_SECONDS = 0.5
_WAKE_SECONDS = 0.1


def _arguments(command: Command) -> str | list[str]:
    if sys.platform == "win32" and isinstance(command, str) and not os.path.isfile(command):
        return command  # There, each program splits its own command line.
    return command_words(command)


def abridge(text: str) -> str:
    """`text` in quotes, cut to a length that suits a message."""
    return repr(text if len(text) <= 80 else f"{text[:77]}...")


class Connection:
    """A running engine. Its first reply is the greeting that it sends when it starts.

    Threads do the reading and the writing: either can block for ever, and Windows can't poll pipes.
    """

    def __init__(self, command: Command, log: Callable[[str], object] | None = None) -> None:
        self._log = log
        self.label = printable(command_text(command))
        try:
            arguments = _arguments(command)
            if not arguments:
                raise ValueError("the command is empty")
            self._process = ProcessTree(arguments)
        except (OSError, ValueError) as error:
            cause = getattr(error, "strerror", None) or error
            if self.label.endswith(".py") and os.path.isfile(self.label):
                join = subprocess.list2cmdline if sys.platform == "win32" else shlex.join
                cause = f"{cause} (for a script, try '{join(['python', self.label])}')"
            raise EngineError(f"can't start the engine {self.label!r}: {cause}") from error
        self.pid = self._process.pid
        self.closed = False
        self._owner = os.getpid()
        self._closing = threading.Lock()
        self._exchanging = threading.Lock()
        self._stderr = b""
        self._requests = queue.SimpleQueue[bytes | None]()
        self._replies = queue.SimpleQueue[list[str] | EOFError | OverflowError]()
        self._stderr_reader = threading.Thread(target=self._keep_stderr, daemon=True)
        self._stderr_reader.start()
        threading.Thread(target=self._converse, daemon=True).start()

    @property
    def stderr(self) -> str:
        """The end of what the engine has written to standard error."""
        return self._stderr.decode(errors="replace").strip()

    def exchange(self, line: str | None, timeout: float) -> list[str]:
        """Send `line`, if any, and return the reply. Any failure ends the engine."""
        self._check_owner()
        with self._exchanging:  # Else one thread could take another's reply.
            request = None if line is None else f"{line}\n"
            return self._exchange(request, "its start" if line is None else abridge(line), timeout)

    def exchange_if_known(
        self, line: str, marker: str, answers_marker: Callable[[list[str]], bool], timeout: float
    ) -> list[str] | None:
        """Send a command that the engine may ignore, and return its reply, or None.

        `marker` follows it: a command that every engine answers. If that answer comes first, the
        other was ignored, so there is no need to wait for a silence.
        """
        self._check_owner()
        with self._exchanging:
            reply = self._exchange(f"{line}\n{marker}\n", abridge(line), timeout)
            if answers_marker(reply):
                return None
            self._exchange("", abridge(marker), timeout)
            return reply

    def _check_owner(self) -> None:
        if os.getpid() != self._owner:
            raise EngineError(f"{self.label} belongs to the process that started it, not to a fork")

    def _exchange(self, request: str | None, doing: str, timeout: float) -> list[str]:
        if self.closed:
            raise EngineError(f"{self.label} is closed, and can't take {doing}")
        try:
            if request is not None:
                self._requests.put(request.encode(errors="replace"))
            reply = self._next_reply(timeout)
        except queue.Empty:
            self.close(patience=0)
            message = f"gave no 'ok' within {timeout:g} s of {doing}"
            raise EngineTimeoutError(self._explain(message)) from None
        except BaseException:
            # After Ctrl-C the late reply would be taken for that of the next command.
            self.close(patience=0)
            raise
        if isinstance(reply, list):
            return reply
        self.close()
        if isinstance(reply, OverflowError):
            raise EngineError(self._explain(f"wrote without end after {doing}"))
        status = self._process.returncode
        how = f"signal {-status}" if status < 0 else f"status {status}"
        raise EngineError(self._explain(f"ended with {how} after {doing}"))

    def _next_reply(self, timeout: float) -> list[str] | EOFError | OverflowError:
        """Wait in short spells, since Windows sees Ctrl-C only between waits."""
        deadline = monotonic() + timeout
        while (left := deadline - monotonic()) > _WAKE_SECONDS:
            with contextlib.suppress(queue.Empty):
                return self._replies.get(timeout=_WAKE_SECONDS)
        return self._replies.get(timeout=max(left, 0))

    def close(self, patience: float = _EXIT_SECONDS) -> None:
        """Send `exit`, wait up to `patience` seconds, then kill what is left. Thread-safe."""
        if os.getpid() != self._owner:  # A forked child must not end its parent's engine.
            return
        with self._closing:
            if self.closed:
                return
            self.closed = True
            try:
                self._requests.put(None)
                with contextlib.suppress(subprocess.TimeoutExpired):
                    self._process.wait(patience)
            finally:
                self._process.kill_tree()
                self._replies.put(EOFError())

    def _explain(self, message: str) -> str:
        self._stderr_reader.join(_EXIT_SECONDS)
        lines = self.stderr.expandtabs().splitlines()[-10:]
        last_words = "".join(f"\n    {printable(line)}" for line in lines)
        return f"{self.label} {message}" + (last_words and f"; its standard error:{last_words}")

    def _converse(self) -> None:
        stdin = cast(IO[bytes], self._process.stdin)
        stdout = cast(IO[bytes], self._process.stdout)
        try:
            with stdout, stdin:
                self._replies.put(self._read_reply(stdout))
                for request in iter(self._requests.get, None):
                    self._note("<", request)
                    stdin.write(request)
                    stdin.flush()
                    self._replies.put(self._read_reply(stdout))
                self._note("<", b"exit")
                stdin.write(b"exit\n")
                stdin.close()
                stdout.read(_MAX_REPLY_BYTES)  # A farewell must not meet a broken pipe.
        except OverflowError as error:
            self._replies.put(error)
        except (EOFError, OSError):
            self._replies.put(EOFError())

    def _keep_stderr(self) -> None:
        with cast(IO[bytes], self._process.stderr) as stderr:
            while chunk := os.read(stderr.fileno(), 1 << 16):
                self._stderr = (self._stderr + chunk)[-_STDERR_BYTES:]
                self._note("!", chunk)

    def _note(self, direction: str, text: bytes) -> None:
        if self._log:
            for line in text.decode(errors="replace").splitlines():
                self._log(f"[{self.pid}] {direction} {printable(line)}")

    def _read_reply(self, stdout: IO[bytes]) -> list[str]:
        lines: list[str] = []
        room = _MAX_REPLY_BYTES
        while raw := stdout.readline(room):
            self._note(">", raw)
            line = raw.decode("utf-8-sig", errors="replace").strip()
            if line == "ok":
                return lines
            if line:
                lines.append(line)
            room -= max(len(raw), 64)  # About what a short line costs to keep.
            if room <= 0:
                raise OverflowError
        raise EOFError
