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
    import shutil
    from ctypes.wintypes import DWORD, HANDLE, LARGE_INTEGER

    _kernel, _ntdll = ctypes.WinDLL("kernel32"), ctypes.WinDLL("ntdll")
    _kernel.CreateJobObjectW.restype = HANDLE
    _CREATE_SUSPENDED = 0x4
    _EXTENDED_LIMIT_INFORMATION = 9
    _KILL_ON_JOB_CLOSE = 0x2000

    class _JobLimits(ctypes.Structure):
        """JOBOBJECT_EXTENDED_LIMIT_INFORMATION, of which only the flags are set."""

        _fields_ = (
            ("time_limits", LARGE_INTEGER * 2),
            ("flags", DWORD),
            ("other_basic_limits", ctypes.c_size_t * 4),
            ("priorities", DWORD * 2),
            ("io_counters", ctypes.c_uint64 * 6),
            ("memory_limits", ctypes.c_size_t * 4),
        )

    def _program(command: str | Sequence[str]) -> str | None:
        """The file that a shell would run, if there is one.

        Windows itself looks beside the running program first. In a virtual environment, it would
        take `python` to be the base interpreter, which lacks the environment's packages.
        """
        if not isinstance(command, str):
            return shutil.which(command[0])
        line = command.lstrip()
        return shutil.which(line.split('"')[1] if line.startswith('"') else line.partition(" ")[0])

    class ProcessTree(subprocess.Popen[bytes]):
        """A piped process in a job object, which its descendants inherit.

        The job also ends them all if this process is killed.
        """

        _handle: int

        def __init__(self, command: str | Sequence[str]) -> None:
            # It is held until it is in the job: a launcher starts its own child at once.
            flags = subprocess.CREATE_NEW_PROCESS_GROUP | _CREATE_SUSPENDED
            super().__init__(
                command,
                executable=_program(command),
                stdin=PIPE,
                stdout=PIPE,
                stderr=PIPE,
                creationflags=flags,
            )
            self._job = HANDLE(_kernel.CreateJobObjectW(None, None))
            limits = _JobLimits(flags=_KILL_ON_JOB_CLOSE)
            _kernel.SetInformationJobObject(
                self._job, _EXTENDED_LIMIT_INFORMATION, ctypes.byref(limits), ctypes.sizeof(limits)
            )
            _kernel.AssignProcessToJobObject(self._job, HANDLE(self._handle))
            _ntdll.NtResumeProcess(HANDLE(self._handle))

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
