"""Compilers and other Pythons. Each is installed once, in a cache outside the checkout."""

import os
import shutil
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "hive-core-wheels"
PROGRAMS = "Scripts" if os.name == "nt" else "bin"
# These would bring in the checkout's package, or the caller's Python.
_MISLEADING = ("PYTHONPATH", "PYO3_PYTHON", "UV_PYTHON", "VIRTUAL_ENV")


def run(*command: object, env: Mapping[str, str] | None = None, cwd: Path | None = None) -> None:
    """Run a command with these variables added, and stop if it fails."""
    words = [str(word) for word in command]
    inherited = {name: value for name, value in os.environ.items() if name not in _MISLEADING}
    if status := subprocess.call(words, env=inherited | dict(env or {}), cwd=cwd):
        sys.exit(f"this failed with status {status}: {' '.join(words)}")


def required(program: str, package: str) -> str:
    """The path of a program that only the system's package manager can provide."""
    return shutil.which(program) or sys.exit(f"{program} is missing: install {package}")


def conda(name: str, *packages: str, platform: str = "linux-64", alone: bool = False) -> Path:
    """The folder of these packages from conda-forge, and unless `alone` of their dependencies."""
    folder = CACHE / name
    if not _holds(folder, " ".join(packages)):
        micromamba = required("micromamba", "it from conda-forge")
        shutil.rmtree(folder, ignore_errors=True)
        source = ["--platform", platform, "--override-channels", "--channel", "conda-forge"]
        source += ["--no-deps"] * alone
        run(micromamba, "create", "--quiet", "--yes", "--prefix", folder, *source, *packages)
        (folder / ".installed").write_text(" ".join(packages))
    return folder


def builders() -> Path:
    """The folder of the programs that build and inspect a wheel."""
    return _locked("tools", "maturin", "ziglang", "lief")


def installers() -> Path:
    """The folder of the programs that install one, which every system has wheels of."""
    return _locked("installers", "pip", "uv")


def _locked(name: str, *packages: str) -> Path:
    folder, lock = CACHE / name, ROOT / "requirements" / "wheels.txt"
    if not _holds(folder, lock.read_text()):
        run(sys.executable, "-m", "venv", folder)
        pip = [folder / PROGRAMS / "python", "-m", "pip"]
        run(*pip, "install", "--quiet", "--constraint", lock, *packages)
        (folder / ".installed").write_text(lock.read_text())
    return folder / PROGRAMS


def _holds(folder: Path, packages: str) -> bool:
    record = folder / ".installed"
    return record.exists() and record.read_text() == packages
