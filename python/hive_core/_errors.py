"""The errors that bad input raises."""


class HiveError(ValueError):
    """A value that hive-core can't accept."""

    __module__ = "hive_core"


class NotationError(HiveError):
    """Text that can't be read as a piece, a move, a game type or a game string."""

    __module__ = "hive_core"


class IllegalMoveError(HiveError):
    """A move that can be read, but that the rules forbid in this position.

    `reason` names the rule. The message is the reason, after the ply and its text when the move
    came from a game string.
    """

    __module__ = "hive_core"

    def __init__(self, message: str, reason: str | None = None) -> None:
        super().__init__(message)
        self.reason = message if reason is None else reason


class RecordError(HiveError):
    """A game record that can't be read, or whose moves the rules forbid."""

    __module__ = "hive_core"
