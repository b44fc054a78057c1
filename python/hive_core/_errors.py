"""The package's exceptions, and the escaping that makes other people's text safe in a message."""

# Controls, line separators, marks that reorder text, and surrogates, which can't be encoded.
UNPRINTABLE = r"[\x00-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff]"


def printable(text: str) -> str:
    r"""`text` on one line, with each control character as an escape such as `\n` or `\x1b`."""
    import re  # Here, because it would slow `import hive_core`.

    return re.sub(UNPRINTABLE, lambda found: ascii(found[0])[1:-1], text)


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
        numbers = {"game": self.game, "line": self.line, "ply": self.ply}
        place = [self.file] if self.file else []
        place += [f"{name} {number}" for name, number in numbers.items() if number is not None]
        return printable(f"{', '.join(place)}: {self.reason}" if place else self.reason)


class EngineError(HiveError):
    """An engine that can't be started, has ended, or doesn't follow the protocol."""

    __module__ = "hive_core.uhp"


class EngineTimeoutError(EngineError):
    """An engine that didn't finish its reply in time, and so was ended."""

    __module__ = "hive_core.uhp"


class RefusedError(EngineError):
    """A command that the engine answered with `err` or `invalidmove`. The engine keeps running.

    `reply` is that line.
    """

    __module__ = "hive_core.uhp"

    def __init__(self, message: str, *, reply: str = "") -> None:
        super().__init__(message)
        self.reply = reply
