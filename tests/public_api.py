"""The public API as text. Run this to bring `public_api.txt` up to date after a change.

Types are left to mypy: how Python prints them differs from version to version.
"""

import argparse
import enum
import inspect
import pkgutil
import re
import sys
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

import hive_core
from hive_core import cli
from hive_core._frozen import Versioned

FILE = Path(__file__).with_name("public_api.txt")
_EXTRAS = {
    "gymnasium": "gymnasium",
    "jit": "numba",
    "pettingzoo": "pettingzoo",
    "testing": "hypothesis",
    "training": "torch",
}
ABSENT = tuple(f"hive_core.{name}" for name, needed in _EXTRAS.items() if not find_spec(needed))
_OPERATORS = ("__bool__", "__enter__", "__exit__", "__iter__", "__len__", "_repr_svg_")
# The other results are made by the package alone, so that they can gain fields.
_MADE_BY_USERS = ("Player", "Sprt")
_MADE_BY_THE_PACKAGE = ("Game", "RuleCase")
# These names stay, but their values and defaults follow the engine and the core as they improve.
_TUNABLE = ("hive_core.jit.", "hive_core.records.MAX_VARIATION_DEPTH", "hive_core.training.")


def public_objects():
    """Each public name in full, with its value. A field's value is `None`."""
    found = pkgutil.iter_modules(hive_core.__path__, "hive_core.")
    modules = [module.name for module in found if "._" not in module.name]
    for module_name in ["hive_core", *sorted(set(modules) - set(ABSENT))]:
        module = import_module(module_name)
        for name in sorted(module.__all__):
            value = getattr(module, name)
            yield f"{module_name}.{name}", value
            if isinstance(value, type):
                yield from _members(f"{module_name}.{name}", value)


def _members(prefix, kind):
    members = dict(vars(kind)) | dict.fromkeys(inspect.get_annotations(kind))
    if issubclass(kind, enum.Enum):
        members |= kind.__members__
    for name in sorted(members):
        if not name.startswith("_") or name in _OPERATORS:
            member = members[name]
            yield f"{prefix}.{name}", getattr(kind, name) if _is_method(member) else member


def _is_method(member):
    return isinstance(member, classmethod | staticmethod)


def _signature(function):
    signature = inspect.signature(function)
    parameters = [p.replace(annotation=p.empty) for p in signature.parameters.values()]
    parameters = [p for p in parameters if p.name != "self"]
    text = str(signature.replace(parameters=parameters, return_annotation=signature.empty))
    return text.replace("<factory>", "...").replace("Ellipsis", "...")


def _class_lines(name, kind):
    bases = [base.__name__ for base in kind.__bases__]
    is_result = issubclass(kind, Versioned) and kind.__name__ not in _MADE_BY_USERS
    is_result |= kind.__name__ in _MADE_BY_THE_PACKAGE
    is_special = issubclass(kind, enum.Enum) or "Protocol" in bases
    has_constructor = {"__init__", "__new__"} & vars(kind).keys() and not (is_result or is_special)
    yield name + (_signature(kind) if has_constructor else "")
    for base in bases:
        if base not in ("object", "Frozen", "Versioned", "Generic"):
            yield f"{name} extends {base}"


def _python_lines():
    for name, value in public_objects():
        if isinstance(value, type):
            yield from _class_lines(name, value)
        elif isinstance(value, enum.Enum):
            yield f"{name} = {value.value!r}"
        elif isinstance(value, int | tuple):
            yield f"{name} = {value!r}"
        else:
            yield name + (_signature(value) if callable(value) else "")


def _without_numbers(line):
    """A tunable constant without its value, or a signature without its numeric defaults."""
    if not line.startswith(_TUNABLE):
        return line
    return re.sub(r"(?<!seed)=[0-9][0-9.e-]*", "=...", line.partition(" = ")[0])


def _command_lines(command, parser):
    yield command
    places = (action for action in parser._actions if not action.option_strings)
    for place, action in enumerate(places, 1):
        if not isinstance(action, argparse._SubParsersAction):
            yield f"{command} argument {place}: {action.metavar}{_terms(action)}"
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for name, subparser in action.choices.items():
                yield from _command_lines(f"{command} {name}", subparser)
        for flag in action.option_strings if action.dest != "help" else ():
            yield f"{command} {flag}{_terms(action)}"
            yield from (f"{command} {flag} {choice}" for choice in action.choices or ())


def _terms(action):
    if action.nargs == 0:
        return ""
    count = {None: "", "?": "optional ", "+": "one or more "}.get(action.nargs, f"{action.nargs} ")
    kind = action.type.__name__ if action.type in (int, float) else "text"
    default = "" if action.default in (None, []) else f", default {action.default}"
    return f" <{count}{kind}{default}>" + " required" * bool(
        action.option_strings and action.required
    )


def lines():
    """A line for each name, command, flag and choice."""
    commands = _command_lines("hive-core", cli._parser(cli._COMMANDS))
    return [*map(_without_numbers, _python_lines()), *commands]


def listed():
    """The lines of the file, but for those of an extra that isn't installed."""
    return [line for line in FILE.read_text("utf-8").splitlines() if not line.startswith(ABSENT)]


if __name__ == "__main__":
    if ABSENT:
        sys.exit(f"install the extras first: {ABSENT[0]} can't be listed")
    FILE.write_text("\n".join(lines()) + "\n", "utf-8", newline="\n")
