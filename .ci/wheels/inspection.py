"""What can be checked in a wheel without running it: its files, tags and linked libraries."""

import re
import sys
import zipfile
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import lief

from wheels.targets import TARGETS, python_of, target_of
from wheels.tools import ROOT

# The libraries that each system always has. Only on Windows does a module link to Python.
_SYSTEM_LIBRARIES = {
    "linux": r"lib(c|m|dl|pthread|rt|util)\.so\.\d|ld-linux-.*",
    "musl": r"libc\.so|libc\.musl-.*",
    "macos": r"/usr/lib/lib(System\.B|iconv\.2|charset\.1)\.dylib",
    "windows": r"api-ms-win-(crt|core)-.*|(kernel32|ntdll|bcryptprimitives|userenv|ws2_32)\.dll",
}
_ENTRY = "PyInit__native"


def inspect(wheel: Path) -> None:
    """Print what the wheel's module needs, and stop at anything that a user might lack."""
    name = target_of(wheel)
    system, processor = name.split("-")
    with zipfile.ZipFile(wheel) as archive, TemporaryDirectory() as folder:
        (module,) = (path for path in archive.namelist() if path.endswith((".so", ".pyd")))
        faults = [f"it lacks {path}" for path in _package_files() if path not in archive.namelist()]
        (metadata,) = (path for path in archive.namelist() if path.endswith(".dist-info/WHEEL"))
        tags = re.findall(r"Tag: (\S+)", archive.read(metadata).decode())
        binary = lief.parse(archive.extract(module, folder))
    python, abi, platforms = wheel.stem.split("-")[-3:]
    if set(tags) != {f"{python}-{abi}-{platform}" for platform in platforms.split(".")}:
        faults.append(f"its name and its metadata disagree: {tags}")
    if module != (wanted := f"hive_core/_native{_suffix(wheel)}"):
        faults.append(f"Python would look for {wanted}, not {module}")
    if (found := binary.abstract.header.architecture.name) != _architecture(processor):
        faults.append(f"it is built for {found}")
    if _ENTRY not in {function.name.removeprefix("_") for function in binary.exported_functions}:
        faults.append(f"it doesn't export {_ENTRY}")

    oldest = tuple(map(int, TARGETS[name].tag.split("_")[1:3])) if system != "windows" else ()
    allowed = _SYSTEM_LIBRARIES[system]
    if system == "macos":
        libraries = [each.name for each in binary.libraries if each.command.name != "ID_DYLIB"]
        faults += _faults_on_macos(binary, oldest)
    elif system == "windows":
        libraries = sorted({library.lower() for library in binary.libraries})
        allowed += rf"|python{'3' if abi == 'abi3' else abi.removeprefix('cp')}\.dll"
    else:
        libraries = list(binary.libraries)
        faults += _faults_on_linux(binary, oldest if system == "linux" else (0,))
    faults += [f"it links to {each}" for each in libraries if not re.fullmatch(allowed, each)]
    print(f"{wheel.name}\n  tags: {' '.join(tags)}\n  links to: {' '.join(libraries)}")
    if faults:
        sys.exit("\n".join(f"  FAULT: {fault}" for fault in faults))


def _package_files() -> Iterator[str]:
    for path in (ROOT / "python" / "hive_core").rglob("*"):
        if path.is_file() and path.suffix not in (".pyc", ".so", ".pyd"):
            yield path.relative_to(ROOT / "python").as_posix()


def _architecture(processor: str) -> str:
    return "X86_64" if processor == "x86_64" else "ARM64"


def _suffix(wheel: Path) -> str:
    """The ending under which the wheel's Python imports a native module."""
    system, processor = target_of(wheel).split("-")
    version, is_abi3 = python_of(wheel).replace(".", ""), "-abi3-" in wheel.name
    if system == "windows":
        return ".pyd" if is_abi3 else f".cp{version}-win_amd64.pyd"
    platform = {"linux": f"{processor}-linux-gnu", "musl": f"{processor}-linux-musl"}
    return ".abi3.so" if is_abi3 else f".cpython-{version}-{platform.get(system, 'darwin')}.so"


def _faults_on_linux(binary: lief.ELF.Binary, glibc: tuple[int, ...]) -> Iterator[str]:
    for library in binary.symbols_version_requirement:
        for version in library.get_auxiliary_symbols():
            if tuple(map(int, re.findall(r"\d+", version.name))) > glibc:
                yield f"it needs {version.name}"


def _faults_on_macos(binary: lief.MachO.Binary, oldest: tuple[int, ...]) -> Iterator[str]:
    if (needed := tuple(binary.build_version.minos[:2])) > oldest:
        yield f"it needs macOS {needed}"
    if binary.header.cpu_type.name == "ARM64" and not binary.has_code_signature:
        yield "it is unsigned, and macOS on Arm loads only signed code"
    # The linker leaves any symbol that it can't find for the interpreter to provide.
    unplaced = {each.symbol.name for each in binary.bindings if each.library_ordinal < 0}
    if not unplaced:
        yield "it takes nothing from Python"
    for symbol in sorted(unplaced):
        if not symbol.lstrip("_").startswith("Py") and symbol != "dyld_stub_binder":
            yield f"no library has its symbol {symbol}"


if __name__ == "__main__":
    inspect(Path(sys.argv[1]))
