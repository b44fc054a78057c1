"""What a check found."""

from dataclasses import dataclass
from textwrap import fill
from typing import Literal

from hive_core._frozen import Versioned
from hive_core.verify._faults import Fault

Repetition = Literal["third", "never", "other", "unknown"]

_REPETITION_WORDS = {
    "third": "draws at the third occurrence of a position",
    "never": "never draws",
    "other": "draws, but by another definition of the same position",
    "unknown": "not reached",
}


@dataclass(frozen=True, kw_only=True)
class Report(Versioned):
    """The faults of an engine, and apart from them the rule options that it plays."""

    __module__ = "hive_core.verify"

    engine: str
    """The engine's name."""
    faults: tuple[Fault, ...]
    """One example of each kind of fault and broken rule."""
    tournament: bool
    """Whether the engine bans the Queen on the first turn."""
    repetition: Repetition
    """When it draws: at the `third` occurrence, `never`, by some `other` rule, or `unknown`."""
    game_types: tuple[str, ...]
    """The game types that were open to the check."""
    cases: int
    """How many rule cases were played."""
    positions: int
    """How many positions of steered games, or random set-ups, were compared."""
    coverage: dict[str, int]
    """How many of those showed each hard case."""

    @property
    def ok(self) -> bool:
        """Whether no fault was found."""
        return not self.faults

    def __bool__(self) -> bool:
        return self.ok

    def __str__(self) -> str:
        count = len(self.faults)
        verdict = f"{count or 'no'} fault{'' if count == 1 else 's'}"
        missed = [case for case, times in self.coverage.items() if not times]
        reached = f"{len(self.coverage) - len(missed)} of {len(self.coverage)}"
        if missed:
            reached += f" (not: {'; '.join(missed)})"
        summary = [
            f"{self.engine}: {verdict} in {self.cases} rule cases and {self.positions} positions",
            f"  game types: {' '.join(self.game_types)}",
            fill(f"  hard cases reached: {reached}", 100, subsequent_indent="    "),
            "Rule options, which are not faults:",
            f"  Queen on the first turn: {'banned (tournament)' if self.tournament else 'allowed'}",
            f"  repetition: {_REPETITION_WORDS[self.repetition]}",
        ]
        faults = [f"{number}. {fault}" for number, fault in enumerate(self.faults, 1)]
        return "\n\n".join([*faults, "\n".join(summary)])
