"""What can go wrong with another program's engine."""

from hive_core._errors import HiveError


class EngineError(HiveError):
    """An engine that can't be started, has ended, or doesn't follow the protocol."""

    __module__ = "hive_core.uhp"


class EngineTimeoutError(EngineError):
    """An engine that didn't finish its reply in time, and was ended for it."""

    __module__ = "hive_core.uhp"


class RefusedError(EngineError):
    """A command that the engine answered with `err` or `invalidmove`. The engine runs on.

    `reply` is that line.
    """

    __module__ = "hive_core.uhp"

    def __init__(self, message: str, *, reply: str = "") -> None:
        super().__init__(message)
        self.reply = reply
