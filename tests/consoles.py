"""Ctrl-C for another process, on any system."""

import signal
import subprocess
import sys

INTERRUPTIBLE = {"creationflags": subprocess.CREATE_NO_WINDOW} if sys.platform == "win32" else {}
"""Options of `Popen`. On Windows, Ctrl-C goes to a whole console, so the process needs its own."""

_JOIN_THE_CONSOLE_AND_PRESS = """
import ctypes, os, sys
kernel = ctypes.WinDLL("kernel32")
kernel.FreeConsole()
assert kernel.AttachConsole(int(sys.argv[1]))
assert kernel.SetConsoleCtrlHandler(None, True)
assert kernel.GenerateConsoleCtrlEvent(0, 0)
"""


def press_ctrl_c(process):
    """Interrupt a process that was started with `INTERRUPTIBLE`."""
    if sys.platform == "win32":
        arguments = [sys.executable, "-c", _JOIN_THE_CONSOLE_AND_PRESS, str(process.pid)]
        subprocess.run(arguments, check=True, timeout=30)
    else:
        process.send_signal(signal.SIGINT)
