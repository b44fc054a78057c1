"""The options that an engine lists, reads and sets."""

import math
import re
from collections.abc import Callable
from typing import Any

from hive_core._errors import HiveError

# Mzinga.Viewer drops empty fields, so empty text needs a spelling. UCI has this one.
EMPTY_TEXT = "<empty>"
_DECIMAL = r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?"


class Option:
    """A UHP option. Its type is that of its default: bool, int, float or str.

    `allowed` is a number's least and greatest value, or the choices of a text. `apply` is called
    after each change. If it raises, the change is taken back.
    """

    def __init__(
        self,
        name: str,
        default: bool | int | float | str,
        allowed: tuple[Any, ...] = (),
        apply: Callable[[], None] = lambda: None,
    ) -> None:
        self.name = name
        self.value: Any = default
        self._default = default
        self._allowed = allowed
        self._apply = apply

    def __str__(self) -> str:
        kind = {bool: "bool", int: "int", float: "double", str: "enum"}[type(self._default)]
        allowed = self._allowed
        if kind == "enum" and not allowed:
            # The protocol has no type for free text, and Mzinga.Viewer stops at an unknown one.
            allowed = tuple(dict.fromkeys([self._default, self.value]))
        fields = (self.name, kind, self.value, self._default, *allowed)
        return ";".join(str(field) or EMPTY_TEXT for field in fields)

    def set(self, text: str) -> None:
        """Take the value that `text` spells."""
        before, self.value = self.value, self.read(text)
        try:
            self._apply()
        except BaseException:
            self.value = before
            raise

    def read(self, text: str) -> Any:
        """The value that `text` spells, if this option can hold it."""
        if isinstance(self._default, bool):
            if text.lower() not in ("true", "false"):
                raise HiveError(f"{self.name} must be True or False, not {text!r}")
            return text.lower() == "true"
        if isinstance(self._default, str):
            return self._read_text("" if text == EMPTY_TEXT else text)
        return self._read_number(text)

    def _read_number(self, text: str) -> float:
        value: float
        if isinstance(self._default, int):
            if not re.fullmatch("[+-]?[0-9]{1,20}", text):
                raise HiveError(f"{self.name} must be a whole number, not {text!r}")
            value = int(text)
        elif not re.fullmatch(_DECIMAL, text) or math.isinf(value := float(text)):
            raise HiveError(f"{self.name} must be a number, such as 2.5, not {text!r}")
        bounds = self._allowed
        if bounds and not bounds[0] <= value <= bounds[1]:
            raise HiveError(f"{self.name} must be from {bounds[0]} to {bounds[1]}, not {value}")
        return value

    def _read_text(self, text: str) -> str:
        if ";" in text or not text.isprintable():
            raise HiveError(f"{self.name} can't hold ';' or a control character: {text!r}")
        if not self._allowed or text in self._allowed:
            return text
        choices: tuple[str, ...] = self._allowed
        for choice in choices:
            if choice.lower() == text.lower():
                return choice
        raise HiveError(f"{self.name} must be one of {', '.join(choices)}, not {text!r}")
