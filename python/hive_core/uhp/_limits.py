"""The limit of a `bestmove` command, as a value and as text."""

import math
import re
from typing import NamedTuple

from hive_core._errors import HiveError


class Limit(NamedTuple):
    """What a player may spend on a move: seconds or plies."""

    time: float | None = None
    depth: int | None = None

    def checked(self) -> "Limit":
        """This limit. Raises unless exactly one of the two is given, and makes sense."""
        time, depth = self
        if (time is None) == (depth is None):
            raise HiveError("give either a time or a depth for a move")
        if time is not None and not 0 <= time < math.inf:
            raise HiveError(f"the time must be a finite number of seconds, 0 or more, not {time}")
        if depth is not None and (not isinstance(depth, int) or depth < 1):
            raise HiveError(f"the depth must be a whole number, 1 or more, not {depth!r}")
        return self


def clock_text(seconds: float) -> str:
    """`hh:mm:ss`, with milliseconds where there are any."""
    whole, milliseconds = divmod(round(seconds * 1000), 1000)
    text = f"{whole // 3600:02}:{whole // 60 % 60:02}:{whole % 60:02}"
    return f"{text}.{milliseconds:03}" if milliseconds else text


def read_count(text: str, what: str) -> int:
    """The whole number that `text` spells in plain digits. `what` names it in the error."""
    if not re.fullmatch("[0-9]{1,18}", text):
        raise HiveError(f"{what} must be a whole number, not {text!r}")
    return int(text)


def read_limit(text: str) -> Limit:
    """The limit in the arguments of `bestmove`."""
    seconds = r"[0-9]{1,9}(?:\.[0-9]*)?|\.[0-9]+"
    match text.lower().split():
        case ["depth", plies]:
            return Limit(depth=read_count(plies, "the depth")).checked()
        case ["seconds", number] if re.fullmatch(seconds, number):
            return Limit(time=float(number))
        case ["time", clock] if re.fullmatch(f"([0-9]{{1,9}}:){{2}}({seconds})", clock):
            hours, minutes, rest = map(float, clock.split(":"))
            return Limit(time=hours * 3600 + minutes * 60 + rest)
    raise HiveError(f"bestmove takes 'time hh:mm:ss', 'seconds S' or 'depth N', not {text!r}")
