"""A child process that can be killed together with the processes that it starts."""

import contextlib
import os
import signal
import subprocess
import sys
from collections.abc import Sequence
from subprocess import PIPE

# On both systems the child is out of reach of the terminal's Ctrl-C: its owner decides its end.
if sys.platform == "win32":
    import ctypes
    from ctypes.wintypes import HANDLE

    _kernel = ctypes.WinDLL("kernel32")
    _kernel.CreateJobObjectW.restype = _kernel.OpenProcess.restype = HANDLE
    _SET_QUOTA_AND_TERMINATE = 0x0101

    class ProcessTree(subprocess.Popen[bytes]):
        """A piped process in a job object, which its descendants inherit."""

        def __init__(self, command: str | Sequence[str]) -> None:
            flags = subprocess.CREATE_NEW_PROCESS_GROUP
            super().__init__(command, stdin=PIPE, stdout=PIPE, stderr=PIPE, creationflags=flags)
            self._job = HANDLE(_kernel.CreateJobObjectW(None, None))
            process = HANDLE(_kernel.OpenProcess(_SET_QUOTA_AND_TERMINATE, False, self.pid))
            _kernel.AssignProcessToJobObject(self._job, process)
            _kernel.CloseHandle(process)

        def kill_tree(self) -> None:
            """Kill the process and its descendants. Call it once."""
            _kernel.TerminateJobObject(self._job, 1)
            _kernel.CloseHandle(self._job)
            self.kill()
            self.wait()

else:

    class ProcessTree(subprocess.Popen[bytes]):
        """A piped process that leads a process group, which its descendants inherit."""

        def __init__(self, command: str | Sequence[str]) -> None:
            super().__init__(command, stdin=PIPE, stdout=PIPE, stderr=PIPE, start_new_session=True)

        def kill_tree(self) -> None:
            """Kill the process and its descendants. Call it once."""
            # macOS denies permission when only zombies are left.
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(self.pid, signal.SIGKILL)
            self.wait()
