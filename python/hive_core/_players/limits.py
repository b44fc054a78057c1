"""The limit on a search, as a value and as text."""

from typing import Any, NamedTuple

from hive_core._errors import HiveError
from hive_core._system.arguments import real, whole

_MAX_SECONDS = 10**9 - 1
_MAX_COUNT = 10**18 - 1
_MOVES_TO_PLAN_FOR = 20


class Limit(NamedTuple):
    """What a player may spend on a move. The first limit that is reached ends the search."""

    time: float | None = None
    depth: int | None = None
    nodes: int | None = None
    clock: tuple[float, float] | None = None
    """The seconds left, and those that are added after each move."""

    def checked(self) -> "Limit":
        """This limit in Python's own numbers. Raises if it is empty, or makes no sense."""
        time, depth, nodes, clock = self
        if not self.given():
            raise HiveError("a move needs a limit: give a time or a depth, nodes or a clock")
        return Limit(
            None if time is None else real("the time", time, 0),
            None if depth is None else _count("the depth", depth),
            None if nodes is None else _count("nodes", nodes),
            None if clock is None else _clock(clock),
        )

    def given(self) -> dict[str, Any]:
        """The fields that are set, by name."""
        return {name: value for name, value in self._asdict().items() if value is not None}

    def without_clock(self) -> "Limit":
        """This limit for a player that can't budget a clock: a share of it becomes the time."""
        if self.clock is None:
            return self
        share = share_of(self.clock)
        return self._replace(time=share if self.time is None else min(self.time, share), clock=None)


def _count(name: str, value: object) -> int:
    try:
        return whole(name, value, 1, _MAX_COUNT)
    except TypeError:
        raise HiveError(f"{name} must be a whole number, 1 or more, not {value!r}") from None


def _clock(clock: Any) -> tuple[float, float]:
    try:
        seconds, increment = clock
    except (TypeError, ValueError):
        raise TypeError(f"a clock is a pair (seconds, increment), not {clock!r}") from None
    return (
        real("a clock's seconds", seconds, 0, _MAX_SECONDS),
        real("a clock's increment", increment, 0, _MAX_SECONDS),
    )


def share_of(clock: tuple[float, float]) -> float:
    """The seconds for one move, for a player that can't budget a clock itself."""
    left, increment = clock
    return min(left / _MOVES_TO_PLAN_FOR + increment, left / 4)


def time_text(seconds: float) -> str:
    """`[d.]hh:mm:ss[.fff]`, as .NET reads it: there, `24:00:00` would mean 24 days."""
    rest, milliseconds = divmod(round(seconds * 1000), 1000)
    days, rest = divmod(rest, 86400)
    text = f"{days}." * bool(days) + f"{rest // 3600:02}:{rest // 60 % 60:02}:{rest % 60:02}"
    return f"{text}.{milliseconds:03}" if milliseconds else text
