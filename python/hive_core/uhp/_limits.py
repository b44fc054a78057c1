"""The limit of a `bestmove` command, as a value and as text."""

import math

from hive_core._errors import HiveError


def check_limit(time: float | None, depth: int | None) -> None:
    """Raise unless exactly one of the two is given, and makes sense."""
    if (time is None) == (depth is None):
        raise HiveError("give either a time or a depth for the move")
    if time is not None and not 0 <= time < math.inf:
        raise HiveError(f"the time must be a finite number of seconds, 0 or more, not {time}")
    if depth is not None and (not isinstance(depth, int) or depth < 1):
        raise HiveError(f"the depth must be a whole number, 1 or more, not {depth!r}")


def clock_text(seconds: float) -> str:
    """`hh:mm:ss`, with milliseconds where there are any."""
    whole, milliseconds = divmod(round(seconds * 1000), 1000)
    text = f"{whole // 3600:02}:{whole // 60 % 60:02}:{whole % 60:02}"
    return f"{text}.{milliseconds:03}" if milliseconds else text
