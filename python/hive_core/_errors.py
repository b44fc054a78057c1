"""The exceptions that bad input raises."""


class HiveError(ValueError):
    """A value that hive-core can't accept. This is the base class of the package's own errors."""

    __module__ = "hive_core"


class NotationError(HiveError):
    """Text that can't be read as a piece, a move, a game type or a game string."""

    __module__ = "hive_core"


class IllegalMoveError(HiveError):
    """A move that can be read, but that the rules forbid in this position.

    `reason` names the rule. If the move came from a game string, the message also gives its ply and
    its text.
    """

    __module__ = "hive_core"

    reason: str

    def __init__(self, message: str, reason: str | None = None) -> None:
        super().__init__(message)
        self.reason = message if reason is None else reason


class RecordError(HiveError):
    """A game record that can't be read, or whose moves the rules forbid.

    `reason` is the cause. `file`, `game` (its number in the file), `line` and `ply` say where; each
    counts from 1, and is None where it doesn't apply. The message holds them all.
    """

    __module__ = "hive_core"

    reason: str
    file: str | None
    game: int | None
    line: int | None
    ply: int | None

    def __init__(
        self,
        reason: str,
        *,
        file: str | None = None,
        game: int | None = None,
        line: int | None = None,
        ply: int | None = None,
    ) -> None:
        super().__init__(reason)
        self.reason = reason
        self.file = file
        self.game = game
        self.line = line
        self.ply = ply

    def __str__(self) -> str:
        from hive_core._text.printable import printable  # Here, as `re` is slow to import.

        numbers = {"game": self.game, "line": self.line, "ply": self.ply}
        place = [self.file] if self.file else []
        place += [f"{name} {number}" for name, number in numbers.items() if number is not None]
        return printable(f"{', '.join(place)}: {self.reason}" if place else self.reason)
