"""A Griffe extension that prepares the package's docstrings for the API reference."""

import inspect
import re
from functools import reduce
from typing import Any

import griffe

from hive_core import _native

NATIVE = "hive_core._native."
EXAMPLE = re.compile(r"^>>> .*(?:\n.+)*", re.MULTILINE)


class Docstrings(griffe.Extension):
    """Copies docstrings from the native module, whose stub has none, and marks examples as code."""

    def on_module_members(self, *, mod: griffe.Module, **_: Any) -> None:
        """Griffe drops a stub's function if it has only overloads, so one is made from them."""
        for name, overloads in mod.overloads.items():
            if overloads and name not in mod.members:
                mod.set_member(name, griffe.Function(name, parameters=overloads[0].parameters))
                mod[name].overloads = overloads

    def on_class_members(self, *, cls: griffe.Class, **_: Any) -> None:
        """The reference shows the arguments of `__init__`, but native classes have `__new__`."""
        if cls.path.startswith(NATIVE) and (new := cls.members.get("__new__")):
            cls.set_member("__init__", griffe.Function("__init__", parameters=new.parameters))

    def on_object(self, *, obj: griffe.Object, **_: Any) -> None:
        if obj.path.startswith(NATIVE) and not obj.name.startswith("_"):
            native = reduce(getattr, obj.path.removeprefix(NATIVE).split("."), _native)
            if callable(native) or inspect.isgetsetdescriptor(native):
                obj.docstring = griffe.Docstring(native.__doc__ or "", parent=obj)
        if obj.docstring:
            obj.docstring.value = EXAMPLE.sub(r"```pycon\n\g<0>\n```", obj.docstring.value)
