"""The parts of a fingerprint that come from a function or an `Engine` in this process.

They are the code of the user's functions that the player can reach, and the values that those read.
A library's object counts only by the arrays, files and functions that it holds, because the rest,
such as thread ids and handles, differs from run to run.
"""

import dis
import inspect
import logging
import re
import sys
from argparse import Namespace
from bisect import bisect_left
from collections import deque
from collections.abc import Iterator
from enum import Enum
from functools import cached_property, partial
from itertools import islice
from numbers import Number
from pathlib import Path, PurePath
from types import (
    BuiltinFunctionType,
    CodeType,
    FunctionType,
    MappingProxyType,
    MemberDescriptorType,
    MethodType,
    ModuleType,
    SimpleNamespace,
)
from typing import Any

from hive_core._engine import Engine
from hive_core._native import Board, Move, __version__
from hive_core.match._fingerprint_files import Parts, digest, is_library, without_folder

CODE = "the code of "

# Attributes and keys this near to a variable get parts of their own, so that a counter among them
# doesn't hide a change to the others.
_LABELLED_DEPTH, _LABELLED_ITEMS = 4, 64
_MAX_DEPTH, _MAX_ITEMS = 40, 100_000
# A number this large is a hash key, a seed or a date, which a program makes anew in each run.
_ARBITRARY = 10**9
_PATH = re.compile(r"[^;]*\.\w+|(/|[A-Z]:\\)[^;]*")
_WITHOUT_EFFECT = ("NOP", "EXTENDED_ARG", "PUSH_NULL")


def add_object(parts: Parts, player: object) -> None:
    """Add the parts of a player that runs in this process."""
    _Walk(parts, player).run()


def is_same_code(one: str, other: str) -> bool:
    """Compare two parts of code: by bytecode, or by source if different Pythons compiled them."""
    first, second = one.split(), other.split()
    return first[:2] == second[:2] if first[:1] == second[:1] else first[2:] == second[2:]


class _Walk:
    def __init__(self, parts: Parts, player: Any) -> None:
        self._parts, self._player = parts, player
        while isinstance(player, partial):
            player = player.func
        module = str(getattr(player, "__module__", ""))
        # The player's own package is the user's code, even if it is installed.
        self._package = module.partition(".")[0]
        if self._package in sys.stdlib_module_names or self._package == "hive_core":
            self._package = ""
        self._folder = Path(_file_of(module) or "script").resolve().parent
        self._names: dict[object, str] = {}
        self._texts: dict[int, tuple[object, str]] = {}
        self._pending = deque[FunctionType | type]()

    def run(self) -> None:
        self._add("the player", self._player)
        while self._pending:
            value = self._pending.popleft()
            if isinstance(value, type):
                self._add_class(self._names[value], value)
            else:
                self._add_function(self._names[value], value)

    def _add_function(self, name: str, function: FunctionType) -> None:
        code = function.__code__
        try:
            source = digest("".join(inspect.getsource(code).split()))
        except Exception:  # There is no file, or it is being edited.
            source = "unknown"
        text = f"{sys.implementation.cache_tag} {_bytecode(code)} {source}"
        self._parts.add(CODE + name, text, is_code=True)
        for variable, value in _bound(function).items():
            self._add(f"{name}'s {variable}", value)
        instructions = [step for inner in _nested(code) for step in dis.get_instructions(inner)]
        used = sorted({word for inner in _nested(code) for word in inner.co_names})
        folder = Path(code.co_filename).parent
        read = {s.argval for s in instructions if s.opname in ("LOAD_GLOBAL", "LOAD_NAME")}
        for variable in sorted(read & function.__globals__.keys()):
            if not variable.startswith("__"):
                self._add_global(f"{name}'s {variable}", function.__globals__[variable], used)
        for step in instructions:
            if step.opname == "IMPORT_NAME":
                self._parts.add_module(step.argval, folder)
            elif step.opname == "LOAD_CONST" and isinstance(step.argval, str):
                self._parts.add_file(f"the file {step.argval}", step.argval, folder)

    def _add_global(self, label: str, value: object, used: list[str], depth: int = 0) -> None:
        self._add(label, value)
        if isinstance(value, ModuleType) and self._is_own(value.__name__) and depth < 4:
            for name in used:
                if name in vars(value) and not name.startswith("__"):
                    self._add_global(f"{label}.{name}", vars(value)[name], used, depth + 1)

    def _add_class(self, name: str, kind: type) -> None:
        # Python keeps its own records under names like `__doc__` and `__annotate_func__`.
        members = {
            key: value
            for key, value in vars(kind).items()
            if not key.startswith("__") or (isinstance(value, FunctionType) and "annot" not in key)
        }
        self._add(f"the bases of {name}", kind.__bases__)
        self._parts.add(f"the members of {name}", digest(" ".join(sorted(members))))
        for key in sorted(members):
            self._add(f"{name}.{key}", members[key])

    def _add(self, label: str, value: Any, depth: int = 0) -> None:
        """Add a value under `label`, and its nearest attributes or keys under longer ones."""
        if isinstance(value, Engine):
            return self._add_engine(label, value)
        if isinstance(value, str | PurePath):
            if self._parts.add_file(label, str(value), self._folder):
                return None
        elif depth < _LABELLED_DEPTH:
            members, is_exact = self._members(value)
            if is_exact and 0 < len(members) <= _LABELLED_ITEMS:
                names = digest(" ".join(sorted(members)))
                self._parts.add(label, f"{self._name(type(value))} {names}")
                for key in sorted(members):
                    # Other text may be private, and the ledger may be shared.
                    shown = key if key.isidentifier() and len(key) < 32 else digest(key)
                    self._add(f"{label}.{shown}", members[key], depth + 1)
                return None
        if id(value) not in self._texts:  # Many functions may read one large table.
            self._texts[id(value)] = value, self._text(value, {}, 0, is_exact=True)
        _, text = self._texts[id(value)]
        is_shown = isinstance(value, None | Number | FunctionType | type) and len(text) < 80
        return self._parts.add(label, text if is_shown else digest(text))

    def _add_engine(self, label: str, engine: Engine) -> None:
        settings, network, held = _engine_parts(engine)
        self._parts.add(label, settings)
        self._parts.add(f"the network of {label}", network, is_code=True)
        self._add(f"the evaluation of {label}", held[0] if len(held) == 1 else held)

    def _text(self, value: Any, seen: dict[int, object], depth: int, *, is_exact: bool) -> str:
        """A value as text. Unless `is_exact`, only its arrays, files and functions count."""
        match value:
            case Enum():
                return f"{value.name}={self._text(value.value, seen, depth, is_exact=is_exact)}"
            case str() if not _PATH.fullmatch(value):
                return repr(value) * is_exact
            case str() | PurePath():
                found = Parts({})
                if found.add_file("", str(value), self._folder):
                    return found.texts[""]
                return repr(without_folder(str(value), self._folder)) * is_exact
            case int() | float() if _is_arbitrary(value):
                return "large" * is_exact
            case None | Number() | Move() | range():
                return str(value) * is_exact
            case bytes() | bytearray():
                return digest(bytes(value)) * is_exact
            case Board():
                return value.game_string() * is_exact
            case ModuleType() | BuiltinFunctionType():
                module = value.__name__ if isinstance(value, ModuleType) else value.__module__
                if module and self._is_own(module) and not str(_file_of(module)).endswith(".py"):
                    self._parts.add_module(module, self._folder, self._package)
                return str(value.__name__) * is_exact
            case type():
                return self._name(value) * is_exact
            case FunctionType() if self._is_own(value.__module__, value.__code__.co_filename):
                return self._name(value)
        if id(value) in seen or depth > _MAX_DEPTH or len(seen) > _MAX_ITEMS:
            return ""
        seen[id(value)] = value

        def texts(items: Any, *, is_exact: bool = is_exact) -> Iterator[str]:
            # A copy, because a game on another thread may be adding to the original.
            for item in list(islice(items, _MAX_ITEMS)):
                if text := self._text(item, seen, depth + 1, is_exact=is_exact):
                    yield text

        try:
            match value:
                case Engine():
                    settings, network, held = _engine_parts(value)
                    return " ".join([settings, network, *texts(held, is_exact=True)])
                case set() | frozenset():
                    return " ".join(sorted(texts(value))) if len(value) < _MAX_ITEMS else ""
                case dict() | MappingProxyType():
                    if _are_arbitrary(value.values()):
                        return "hash keys" * is_exact
                    return " ".join(sorted(texts(value.items())))
                case tuple() | list() | deque():
                    text = "hash keys" if _are_arbitrary(value) else ",".join(texts(value))
                    return f"({text})" if is_exact else text
                case _ if hasattr(type(value), "__array__") or type(value).__module__ == "array":
                    return _array_text(value)
            members, are_exact = self._members(value)
            ordered = [members[key] for key in sorted(members)]
            name = self._name(value if isinstance(value, FunctionType) else type(value))
            return name * is_exact + ",".join(texts(ordered, is_exact=are_exact))
        except Exception:  # Other people's objects may refuse to be read in any way.
            return type(value).__name__ * is_exact
        finally:
            if type(value) is tuple:  # Whether equal tuples are one object is up to the compiler.
                del seen[id(value)]

    def _members(self, value: Any) -> tuple[dict[str, Any], bool]:
        """What an object holds by name, and whether all of it counts."""
        kind = type(value)
        match value:
            case dict() if len(value) <= _LABELLED_ITEMS and all(map(_is_text, list(value))):
                return dict(value), not _are_arbitrary(value.values())
            case partial():
                return {"func": value.func, "args": value.args, **value.keywords}, True
            case MethodType():
                return {"__self__": value.__self__, "__func__": value.__func__}, True
            case staticmethod() | classmethod():
                return {"__func__": value.__func__}, True
            case property():
                return {"fget": value.fget, "fset": value.fset}, True
            case cached_property():
                return {"func": value.func}, True
            case FunctionType():
                return _bound(value), False
            case type() | ModuleType() | Enum() | dict() | list() | tuple() | logging.Logger():
                return {}, False
        members = dict(getattr(value, "__dict__", {})) if kind.__dictoffset__ else {}
        for base in kind.__mro__:
            for name, slot in vars(base).items() if "__slots__" in vars(base) else ():
                if isinstance(slot, MemberDescriptorType) and hasattr(value, name):
                    members[name] = getattr(value, name)
        is_plain = isinstance(value, SimpleNamespace | Namespace) or kind.__module__ == "hive_core"
        if is_plain or self._is_own(kind.__module__):
            if hasattr(kind, "named_parameters"):  # PyTorch's hooks vary with its version.
                members = {name: member for name, member in members.items() if "hook" not in name}
            return members, True
        if "__wrapped__" in members:  # As in Numba's functions and in caches.
            return {"__wrapped__": members["__wrapped__"]}, True
        if kind.__module__.startswith("torch.jit"):  # Its weights are held in native code.
            return dict(value.state_dict()), False
        return members, False

    def _name(self, value: FunctionType | type) -> str:
        """A function's or a class's name. The user's own are queued, to have their code added."""
        file = value.__code__.co_filename if isinstance(value, FunctionType) else None
        if not self._is_own(value.__module__, file):
            return value.__name__
        if value not in self._names:
            taken = sum(
                name.partition("#")[0] == value.__qualname__ for name in self._names.values()
            )
            self._names[value] = value.__qualname__ + f"#{taken + 1}" * bool(taken)
            self._pending.append(value)
        return self._names[value]

    def _is_own(self, module: str | None, file: str | None = None) -> bool:
        module = module or "__main__"
        top = module.partition(".")[0]
        if top in sys.stdlib_module_names and file is None and not _file_of(module):
            return False
        if top == self._package and file in (None, _file_of(module)):
            return True
        # A notebook's or a prompt's code has no file.
        return not is_library(module, file or _file_of(module) or _file_of(top) or "<input>")


def _file_of(module: str) -> str | None:
    file = getattr(sys.modules.get(module), "__file__", None)
    return file if isinstance(file, str) else None


def _bound(function: FunctionType) -> dict[str, Any]:
    """A function's defaults, closure and attributes."""
    code, defaults = function.__code__, function.__defaults__ or ()
    values = dict(zip(code.co_varnames[: code.co_argcount][::-1], defaults[::-1], strict=False))
    values |= (function.__kwdefaults__ or {}) | vars(function)
    for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
        try:
            values[name] = cell.cell_contents
        except ValueError:  # The variable isn't assigned yet.
            continue
    return values


def _nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _nested(constant)


def _bytecode(code: CodeType) -> str:
    """A checksum of what the code does, without its file, its layout or its docstring."""
    steps = [step for step in dis.get_instructions(code) if step.opname not in _WITHOUT_EFFECT]
    offsets = [step.offset for step in steps]
    lines = [repr(code.co_varnames[: code.co_argcount + code.co_kwonlyargcount])]
    for step in steps:
        argument = step.argval
        if step.opcode in dis.hasjrel:
            argument = bisect_left(offsets, argument)
        elif step.opcode in dis.hasconst:
            argument = code.co_consts[step.arg or 0]
        if isinstance(argument, CodeType):
            argument = _bytecode(argument)
        elif isinstance(argument, frozenset):
            argument = sorted(map(repr, argument))
        if step.opname == "STORE_NAME" and argument == "__firstlineno__":
            lines.pop()
        # A call into a module compiles differently if the import is in the same notebook cell.
        lines.append(f"{step.opname.replace('LOAD_METHOD', 'LOAD_ATTR')} {argument!r}")
    return digest("\n".join(lines))


def _is_text(value: object) -> bool:
    return isinstance(value, str)


def _is_arbitrary(value: object) -> bool:
    return isinstance(value, int | float) and _ARBITRARY < abs(value) < 2**129


def _are_arbitrary(values: Any) -> bool:
    """Whether these look like a table of random hash keys, of which some are small by chance."""
    first = list(islice(values, 256))
    return len(first) >= 16 and sum(map(_is_arbitrary, first)) > len(first) / 4


def _array_text(value: Any) -> str:
    import numpy as np

    if hasattr(value, "detach"):  # NumPy takes neither a gradient, a GPU's memory nor bfloat16.
        value = value.detach().cpu()
        value = value.float() if "bfloat" in str(value.dtype) else value
    array = np.ascontiguousarray(value)
    if array.dtype.hasobject or (
        array.dtype.kind in "iu" and _are_arbitrary(array.flat[:256].tolist())
    ):
        return str(array.shape)
    return f"{array.dtype} {array.shape} {digest(array.tobytes())}"


def _engine_parts(engine: Engine) -> tuple[str, str, list[object]]:
    """An engine's settings without its seed, its network's checksum, and its own evaluation."""
    settings, checksum, held = engine._identity()
    return f"Engine({settings}) {__version__}", f"{checksum:08x}", held
