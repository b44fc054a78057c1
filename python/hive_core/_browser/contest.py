"""A game in play on the live board: who has each side, the clock, and how it ended."""

from dataclasses import dataclass, field
from time import monotonic

from hive_core._values import Color
from hive_core.records import Node


class Clock:
    """Each side's seconds. The increment is added after a move."""

    def __init__(self, seconds: float, increment: float) -> None:
        self.increment = increment
        self.running: Color | None = None
        self._left = dict.fromkeys(Color, seconds)
        self._since = 0.0

    def left(self, color: Color) -> float:
        """That side's seconds now."""
        spent = monotonic() - self._since if color is self.running else 0.0
        return max(0.0, self._left[color] - spent)

    def run(self, color: Color | None) -> None:
        """Count down that side's time from now, or with None nobody's."""
        if self.running:
            self._left[self.running] = self.left(self.running)
        self.running, self._since = color, monotonic()

    def credit(self, color: Color) -> None:
        """Add the increment for a move, if the clock was running for it."""
        if color is self.running:
            self._left[color] += self.increment


class Stopwatch:
    """Times each move. It stops while nobody is looking at the game, as the clock does."""

    def __init__(self) -> None:
        self._spent = 0.0
        self._since: float | None = None

    def run(self, is_running: bool) -> None:
        """Go on, or pause."""
        now = monotonic()
        self._spent += 0.0 if self._since is None else now - self._since
        self._since = now if is_running else None

    def lap(self) -> float:
        """The seconds since the last lap."""
        self.run(self._since is not None)
        spent, self._spent = self._spent, 0.0
        return spent


@dataclass(eq=False)
class Contest:
    """A game in play. `first` is the node where it began, and `tip` its latest node."""

    first: Node
    tip: Node
    turn: Color
    """The side to move at `tip`."""
    engine: Color | None
    """The engine's side, or None between friends."""
    level: float
    clock: Clock | None
    program: int = 0
    """Which engine plays: 0 for our own. For another, `level` is its seconds for a move."""
    stopwatch: Stopwatch = field(default_factory=Stopwatch)
    trouble: str = ""
    """How the program failed at its last move, if it did."""
    ending: str = ""
    """How the game ended, in words. It is empty while the game goes on."""

    @property
    def awaits_engine(self) -> bool:
        """Whether the next move is the engine's."""
        return not self.ending and self.turn is self.engine

    def take_back_plies(self) -> int:
        """The plies to take back to reach a person's last turn, or 0 if there was none."""
        plies = 2 if self.engine is self.turn.other else 1
        return plies if self.tip.ply - plies >= self.first.ply else 0
