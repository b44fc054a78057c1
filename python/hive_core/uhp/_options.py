"""The options that an engine lists, reads and sets."""

from collections.abc import Callable

from hive_core._errors import HiveError
from hive_core.uhp._limits import read_count


class Option:
    """A whole number within `bounds`, or without them a truth value.

    `apply` is called after each change. If it raises, the change is taken back.
    """

    def __init__(
        self,
        name: str,
        default: int,
        bounds: tuple[int, int] | None = None,
        apply: Callable[[], None] = lambda: None,
    ) -> None:
        self.name = name
        self.value = self._default = default
        self._bounds = bounds
        self._apply = apply

    def __str__(self) -> str:
        kind = "int" if self._bounds else "bool"
        fields = (self.name, kind, self.value, self._default, *(self._bounds or ()))
        return ";".join(map(str, fields))

    def set(self, text: str) -> None:
        """Take the value that `text` spells."""
        before, self.value = self.value, self._read(text)
        try:
            self._apply()
        except BaseException:
            self.value = before
            raise

    def _read(self, text: str) -> int:
        if self._bounds is None:
            if text.lower() not in ("true", "false"):
                raise HiveError(f"{self.name} must be True or False, not {text!r}")
            return text.lower() == "true"
        least, most = self._bounds
        value = read_count(text, self.name)
        if not least <= value <= most:
            raise HiveError(f"{self.name} must be from {least} to {most}, not {value}")
        return value
