"""The parts of a fingerprint, and those that come from files: programs, scripts and networks."""

import ast
import contextlib
import hashlib
import importlib.util
import os
import re
import shutil
import sys
import sysconfig
from collections.abc import Iterator, Mapping, Sequence
from importlib.machinery import all_suffixes
from pathlib import Path

_NETWORK_SUFFIXES = {".bin", ".network", ".nnue", ".npy", ".npz", ".onnx", ".pt", ".pth"}
_PROGRAM_SUFFIXES = {".dll", ".exe", ".jar", ".jl", ".js", ".lua", ".py", ".rb", ".sh", ".wasm"}
_PYTHON = re.compile(r"(python|pypy)[\d.]*w?(\.exe)?", re.IGNORECASE)
_LONGEST_PATH = 1000


def digest(contents: str | bytes | memoryview) -> str:
    """A checksum that is the same in every process."""
    if isinstance(contents, str):
        contents = contents.encode(errors="backslashreplace")
    return hashlib.sha256(contents).hexdigest()[:16]


def is_library(module: str, file: str | None) -> bool:
    """Whether a module is Python's, ours or an installed package's, and so not the user's code."""
    if module.partition(".")[0] == "hive_core" or file is None or file.startswith("<frozen"):
        return True
    path = Path(file)
    is_installed = not {"site-packages", "dist-packages"}.isdisjoint(path.parts)
    return is_installed or path.is_relative_to(sysconfig.get_path("stdlib"))


class Parts:
    """What a player is made of at one moment: a short text or a checksum under each label.

    `checksums` is shared by a player's snapshots, so that each reads only the files that changed.
    """

    def __init__(self, checksums: dict[tuple[object, ...], str]) -> None:
        self.texts: dict[str, str] = {}
        self.code: set[str] = set()
        """The labels of the parts that playing can't change."""
        self.files: dict[str, Path] = {}
        self._checksums = checksums

    @property
    def networks(self) -> set[str]:
        """The labels of the files that are named like networks."""
        return {label for label, path in self.files.items() if path.suffix in _NETWORK_SUFFIXES}

    def add(self, label: str, text: str, *, is_code: bool = False) -> None:
        """Add a part."""
        self.texts[label] = text
        if is_code:
            self.code.add(label)

    def add_command(self, words: Sequence[str], options: Mapping[str, object]) -> None:
        """Add a UHP engine's arguments and options. A file counts by its contents, not its path."""
        self.add("the number of arguments", str(len(words) - 1))
        self.add("the list of options", " ".join(sorted(options)) or "empty")
        is_python = any(_PYTHON.fullmatch(Path(word).name) for word in words)
        for index, word in enumerate(words):
            label = f"argument {index}" if index else "the program"
            if _PYTHON.fullmatch(Path(word).name):
                self.add(label, "python")
                continue
            path = Path(word if index else shutil.which(word) or word)
            if _is_file(path) and (index == 0 or path.suffix in _PROGRAM_SUFFIXES):
                self._add_program(label, path)
                continue
            self._add_word(label, word)
            if is_python and words[index - 1] == "-m":
                self.add_module(f"{word}.__main__", Path(), package=word.partition(".")[0])
            elif is_python and words[index - 1] == "-c":
                self._add_references(word.encode(errors="replace"), Path(), "", "")
        for name, value in options.items():
            self._add_word(f"the option {name}", str(value))

    def add_file(self, label: str, name: str, folder: Path) -> bool:
        """Add the file of this name, from here or from `folder`. Returns whether there is one."""
        for path in (Path(name), folder / name) if len(name) < _LONGEST_PATH else ():
            if _is_file(path):
                self.add(label, self._checksum(path))
                self.files[label] = path
                return True
        return False

    def add_module(self, name: str, root: Path, package: str = "") -> None:
        """Add a module and all that it imports, except from libraries other than `package`."""
        top, *inner = name.split(".")
        if not top or top == "hive_core" or top in sys.builtin_module_names:
            return
        if not _module_file(root / top) and not (root / top).is_dir():
            try:
                spec = importlib.util.find_spec(top)
            except (ImportError, ValueError):
                return
            if not spec or not spec.origin or top in sys.stdlib_module_names:
                return
            if top != package and is_library(top, spec.origin):
                return
            root = Path(spec.origin).parents[bool(spec.submodule_search_locations)]
        for count in range(len(inner) + 1):
            names = [top, *inner[:count]]
            label, path = f"the module {'.'.join(names)}", _module_file(root.joinpath(*names))
            if path and label not in self.texts:
                self._add_program(label, path, root, package)

    def _add_word(self, label: str, word: str) -> None:
        flag, _, value = word.partition("=")
        if self.add_file(label, word, Path()):
            return
        if self.add_file(f"the value of {label}", value, Path()):
            self.add(label, f"{flag}=")
        elif value:
            self.add(f"the value of {label}", without_folder(value, Path.cwd()))
            self.add(label, f"{flag}=")
        else:
            self.add(label, without_folder(word, Path.cwd()))

    def _add_program(
        self, label: str, path: Path, root: Path | None = None, package: str = ""
    ) -> None:
        self.add(label, self._checksum(path), is_code=True)
        self.files[label] = path
        with contextlib.suppress(OSError), path.open("rb") as file:
            first = file.readline(_LONGEST_PATH)
            has_interpreter = first.startswith(b"#!") and b"python" in first
            if path.suffix == ".py" or has_interpreter:
                # The interpreter's path and the line ends change when a project is moved.
                source = (first * (not has_interpreter) + file.read()).replace(b"\r\n", b"\n")
                self.add(label, digest(source))
                inner = ".".join(path.parent.relative_to(root).parts) if root else ""
                # An installed command is a stub that only imports the real program.
                package = package if path.suffix else "*"
                self._add_references(source, root or path.resolve().parent, inner, package)

    def _add_references(self, source: bytes, root: Path, inner: str, package: str) -> None:
        """Add the modules and files that source code in the package `inner` of `root` names."""
        try:
            nodes = list(ast.walk(ast.parse(source)))
        except (SyntaxError, ValueError, RecursionError):
            return
        for node in nodes:
            if isinstance(node, ast.Constant) and isinstance(node.value, str):
                self.add_file(
                    f"the file {node.value}", node.value, root.joinpath(*inner.split("."))
                )
            for name in _imported(node, inner):
                self.add_module(name, root, name.partition(".")[0] if package == "*" else package)

    def _checksum(self, path: Path) -> str:
        try:
            status = path.stat()
            key = (path, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
            if key not in self._checksums:
                with path.open("rb") as file:
                    self._checksums[key] = hashlib.file_digest(file, "sha256").hexdigest()[:16]
        except OSError:
            return "unreadable"
        return self._checksums[key]


def without_folder(text: str, folder: Path) -> str:
    """A path within `folder` as it would be wherever that is moved. Other text is unchanged."""
    is_within = os.path.isabs(text) and Path(text).is_relative_to(folder)
    return Path(text).relative_to(folder).as_posix() if is_within else text


def _is_file(path: Path) -> bool:
    # `Path.is_file` would raise for text that is too long to be a name.
    return os.path.isfile(path) and path.parts[1:2] not in (("dev",), ("proc",), ("sys",))


def _module_file(stem: Path) -> Path | None:
    paths = [stem / "__init__.py", *(Path(f"{stem}{suffix}") for suffix in all_suffixes())]
    return next(filter(_is_file, paths), None)


def _imported(node: ast.AST, package: str) -> Iterator[str]:
    """The full names that a statement in `package` imports."""
    if isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    elif isinstance(node, ast.ImportFrom):
        with contextlib.suppress(ImportError):
            module = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{module}.{alias.name}" for alias in node.names)
