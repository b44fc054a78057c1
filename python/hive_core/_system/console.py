"""Standard output, made to behave alike on every system and in every locale."""

import io
import sys
from typing import TextIO


def prepare_output() -> None:
    """Let a command print any name, and colour, wherever its output goes."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A player's name may be outside the encoding, as in a pipe on Windows.
        sys.stdout.reconfigure(errors="backslashreplace")
        _enable_escape_codes()


def document_output() -> TextIO:
    """Standard output in UTF-8, for a record or a page that a program will read back."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors=sys.stdout.errors)
    return sys.stdout


def _enable_escape_codes() -> None:
    """The classic console of Windows shows colour codes as text until it is told not to."""
    if sys.platform == "win32" and sys.stdout.isatty():
        import ctypes
        import msvcrt
        from ctypes.wintypes import DWORD, HANDLE

        virtual_terminal_processing = 0x4
        kernel, mode = ctypes.WinDLL("kernel32"), DWORD()
        try:
            console = HANDLE(msvcrt.get_osfhandle(sys.stdout.fileno()))
        except OSError:  # An editor's stand-in for a terminal has no handle.
            return
        if kernel.GetConsoleMode(console, ctypes.byref(mode)):
            kernel.SetConsoleMode(console, mode.value | virtual_terminal_processing)
