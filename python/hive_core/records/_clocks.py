"""The times of moves: PGN's `[%clk]` and `[%emt]`, and BoardSpace's `TC` and `TM`."""

import re

from hive_core._tree import MOST_SECONDS, Times

TIME = r"[0-9]{1,6}:[0-5]?[0-9]:[0-5]?[0-9](?:\.[0-9]{1,9})?"
_COMMAND = re.compile(rf"\[%(clk|emt)\s++({TIME})\s*+\][^\S\n]?")
# The site's other kinds, Incremental and Differential, have no form in PGN.
_CONTROL = re.compile(r"Fixed ([0-9]{1,10})|PlusTime ([0-9]{1,10}) ([0-9]{1,9})", re.IGNORECASE)


def time_commands(times: Times) -> list[str]:
    """The commands for a move's times, without their brackets."""
    named = zip(("clk", "emt"), times, strict=True)
    return [f"%{name} {_written(seconds)}" for name, seconds in named if seconds is not None]


def take_times(comment: str, times: Times) -> tuple[str, Times]:
    """The comment without its commands for times, and `times` with what they say."""
    said = {name: _seconds(text) for name, text in _COMMAND.findall(comment)}
    return _COMMAND.sub("", comment), (said.get("clk", times[0]), said.get("emt", times[1]))


def control_tags(control: str) -> dict[str, str]:
    """The tag for BoardSpace's time control."""
    if limits := _limits(control):
        base, increment = map(_decimal, limits)
        return {"TimeControl": f"{base}+{increment}".removesuffix("+0")}
    return {} if control.lower() in ("", "none") else {"SgfTimeControl": control}


def logged_times(used: list[str], control: str) -> dict[int, Times]:
    """Each move's times, from the milliseconds that its player had used in all, where logged."""
    limits = _limits(control)
    times: dict[int, Times] = {}
    before: list[int | None] = [0, 0]
    for ply, text in enumerate(used, 1):
        total, earlier = int(text) if text else None, before[ply % 2]
        before[ply % 2] = total
        if total is None:
            continue
        # A player may overrun, until the opponent claims the win.
        clock = limits and max(0, limits[0] + limits[1] * ((ply + 1) // 2) - total) / 1000
        elapsed = (total - earlier) / 1000 if earlier is not None and earlier <= total else None
        if clock is not None or elapsed is not None:
            times[ply] = clock, elapsed
    return times


def _limits(control: str) -> tuple[int, int] | None:
    """The base time and the increment, in milliseconds."""
    found = _CONTROL.fullmatch(control)
    return (int(found[1] or found[2]), int(found[3] or 0)) if found else None


def _seconds(text: str) -> float:
    hours, minutes, seconds = text.split(":")
    return min(round(int(hours) * 3600 + int(minutes) * 60 + float(seconds), 3), MOST_SECONDS)


def _written(seconds: float) -> str:
    minutes, milliseconds = divmod(round(seconds * 1000), 60_000)
    return f"{minutes // 60}:{minutes % 60:02}:{milliseconds / 1000:06.3f}".rstrip("0").rstrip(".")


def _decimal(milliseconds: int) -> str:
    return f"{milliseconds / 1000:.3f}".rstrip("0").rstrip(".")
