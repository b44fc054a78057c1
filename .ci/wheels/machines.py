"""Clean Python environments: of this machine, of Windows under Wine, and of Arm under qemu."""

import os
import platform
import shlex
import shutil
import sys
import sysconfig
from pathlib import Path

from wheels.tools import CACHE, PROGRAMS, ROOT, builders, conda, installers, required, run


class Machine:
    """A new virtual environment on this machine. It stays in the cache, to look into failures."""

    default_tests: tuple[str, ...] = ("tests",)
    """Paths from the root of the checkout."""

    def __init__(self, label: str, python: str) -> None:
        self.folder = CACHE / "installed" / label
        shutil.rmtree(self.folder, ignore_errors=True)
        self.folder.mkdir(parents=True)
        self.version = python
        self.variables = {"PYTHONDONTWRITEBYTECODE": "", "PIP_DISABLE_PIP_VERSION_CHECK": "1"}
        self.create()

    def create(self) -> None:
        run(self._own_python(), "-m", "venv", "--without-pip", self.folder)
        self.command: list[object] = [self.folder / PROGRAMS / "python"]
        self.destination: list[object] = ["--python", self.folder]
        self.variables["PATH"] = f"{self.folder / PROGRAMS}{os.pathsep}{os.environ['PATH']}"

    def python(self, *arguments: object) -> None:
        """Run its Python, outside the checkout."""
        run(*self.command, *arguments, env=self.variables, cwd=self.folder)

    def install_package(self, package: str) -> None:
        """Install hive-core by the environment's own pip, which judges a wheel's tags."""
        (pip,) = installers().parent.glob("**/site-packages/pip")
        self.python(pip, "install", "--quiet", "--no-deps", "--no-compile", package)

    def install(self, *requirements: object) -> None:
        """Install other packages, from wheels alone."""
        options = ["--quiet", "--only-binary", ":all:", *self.destination]
        run(installers() / "uv", "pip", "install", *options, *requirements, cwd=ROOT)

    def install_if_offered(self, name: str) -> None:
        """Install a package that has wheels for only some systems."""
        try:
            self.install(name)
        except SystemExit:
            print(f"{name} isn't installed, so its tests will skip")

    def _own_python(self) -> Path:
        if self.version == this_python():
            return Path(sys.executable)
        if this_target() != "linux-x86_64":
            sys.exit(f"run this with Python {self.version}, not {this_python()}")
        return conda(f"linux-{self.version}", _conda_python(self.version)) / "bin" / "python"


def this_python() -> str:
    """The running Python's version, such as `3.11` or `3.14t`."""
    return f"3.{sys.version_info.minor}{'t' * bool(sysconfig.get_config_var('Py_GIL_DISABLED'))}"


def this_target() -> str:
    """The target whose wheels the running Python takes."""
    system = {"darwin": "macos", "win32": "windows"}.get(sys.platform, sys.platform)
    if "musl" in sysconfig.get_config_var("EXT_SUFFIX"):
        system = "musl"
    return f"{system}-{platform.machine().lower().replace('amd64', 'x86_64')}"


def _conda_python(version: str) -> str:
    return f"python-freethreading={version[:-1]}" if version.endswith("t") else f"python={version}"


def _tests(names: str) -> tuple[str, ...]:
    return tuple(f"tests/test_{name}.py" for name in names.split())


class Wine(Machine):
    """conda-forge's Python for Windows. Its tests are those that deal with the system."""

    default_tests = _tests(
        "windows system closed_output ctrl_c uhp_client uhp_engine match match_players match_resume"
        " tournament board_server cli cli_analyse cli_convert cli_play cli_show records_sources"
        " selfplay stored processes threads bad_input board published networks own_evaluation"
        " back_ends records records_samples cli_perft_moves package public_api"
    )

    def create(self) -> None:
        # Under Wine, Python can't start if a standard stream is a Unix file, so each is a pipe.
        piped = ["bash", "-o", "pipefail", "-c", 'true | "$@" 2>&1 | cat', "bash"]
        wine = [*piped, required("wine", "Debian's wine and wine64")]
        base = conda(f"windows-{self.version}", _conda_python(self.version), platform="win-64")
        self.variables |= {
            "WINEPREFIX": str(CACHE / "wine"),
            "WINEDEBUG": "-all",
            "WINEPATH": f"Z:{self.folder / 'Scripts'}".replace("/", "\\"),
            "NOKAMUTE": "",  # It is a program for Linux.
            # No .NET or browser is needed. The C library is Microsoft's own, which Python brings.
            "WINEDLLOVERRIDES": "mscoree,mshtml=;ucrtbase=n,b",
        }
        run(*wine, "winecfg", "-v", "win10", env=self.variables)
        library = CACHE / "wine" / "drive_c" / "windows" / "system32" / "bcryptprimitives.dll"
        if not library.exists():
            zig = [builders() / "python", "-m", "ziglang", "cc", "-target", "x86_64-windows-gnu"]
            source = Path(__file__).with_name("bcryptprimitives.c")
            run(*zig, "-shared", "-O2", source, "-ladvapi32", "-o", library, cwd=CACHE)
        venv = ["-m", "venv", "--without-pip", self.folder]
        run(*wine, base / "python.exe", *venv, env=self.variables)
        self.command = [*wine, self.folder / "Scripts" / "python.exe"]
        self.destination = _foreign("windows", self.version, self.folder / "Lib" / "site-packages")


class Qemu(Machine):
    """conda-forge's Python for Linux on Arm. It runs the tests of rules and arithmetic."""

    default_tests = _tests("back_ends networks published rules board keys stored threads")

    def create(self) -> None:
        qemu = required("qemu-aarch64-static", "Debian's qemu-user-static")
        packages = _conda_python(self.version), "sysroot_linux-aarch64=2.28"
        base = conda(f"arm-{self.version}", *packages, platform="linux-aarch64")
        system = base / "aarch64-conda-linux-gnu" / "sysroot"
        # This script stands for the interpreter, so that the processes it starts are emulated too.
        python = self.folder / "bin" / "python"
        python.parent.mkdir()
        emulator = [qemu, "-L", system, "-E", f"LD_LIBRARY_PATH={base / 'lib'}", "-0", python]
        words = shlex.join(map(str, [*emulator, base / "bin" / "python"]))
        python.write_text(f'#!/bin/sh\nexec {words} "$@"\n')
        python.chmod(0o755)
        (self.folder / "pyvenv.cfg").write_text(f"home = {base / 'bin'}\n")
        self.command = [python]
        site = self.folder / "lib" / f"python{self.version}" / "site-packages"
        self.destination = _foreign("aarch64-manylinux_2_28", self.version, site)


def _foreign(system: str, version: str, site: Path) -> list[object]:
    return ["--python-platform", system, "--python-version", version, "--target", site]


def machine_for(target: str) -> type[Machine] | None:
    """What can run a target's wheels here."""
    if target == this_target():
        return Machine
    emulators = {"windows-x86_64": Wine, "linux-aarch64": Qemu}
    return emulators.get(target) if this_target() == "linux-x86_64" else None
