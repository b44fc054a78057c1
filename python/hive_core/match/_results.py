"""What a match gives back."""

from collections import Counter
from dataclasses import dataclass
from typing import Literal, TypeAlias

from hive_core._frozen import Versioned
from hive_core._printable import printable
from hive_core.match import _statistics
from hive_core.match._statistics import Sprt

Reason: TypeAlias = Literal[
    "surrounded", "both_surrounded", "repetition", "claimed_repetition", "ply_cap", "forfeit"
]


@dataclass(frozen=True, kw_only=True)
class Timing(Versioned):
    """How long a player thought, in seconds, as the referee saw it."""

    __module__ = "hive_core.match"

    moves: int = 0
    total: float = 0.0
    worst: float = 0.0

    @property
    def mean(self) -> float:
        """Seconds a move; 0 without moves."""
        return self.total / max(self.moves, 1)


def total_timing(*timings: Timing) -> Timing:
    """The timing of all these moves together."""
    return Timing(
        moves=sum(timing.moves for timing in timings),
        total=sum((timing.total for timing in timings), 0.0),
        worst=max((timing.worst for timing in timings), default=0.0),
    )


@dataclass(frozen=True, kw_only=True)
class Game(Versioned):
    """A finished game of a match. Games 1 and 2 share an opening, then 3 and 4, and so on."""

    __module__ = "hive_core.match"

    number: int
    """From 1. The first player has white in the odd ones."""
    score: float
    """The first player's: 1, 0.5 or 0."""
    reason: Reason
    detail: str
    """The cause of a forfeit, or who claimed a draw."""
    game_string: str
    timings: tuple[Timing, Timing]
    """The first player's, then the second's."""


@dataclass(frozen=True, repr=False, kw_only=True)
class Result(Versioned):
    """A match so far, from the first player's side. `str` gives a report."""

    __module__ = "hive_core.match"

    names: tuple[str, str]
    seed: int
    games: tuple[Game, ...]
    """In the order in which they ended."""
    pairs: tuple[int, ...]
    """How many whole pairs gave the first player 0, 0.5, 1, 1.5 and 2 points."""
    sprt: Sprt | None
    verdict: Literal["H0", "H1"] | None
    """The hypothesis whose bound the SPRT reached first."""

    @property
    def wins(self) -> int:
        """The games that the first player won."""
        return sum(game.score == 1 for game in self.games)

    @property
    def losses(self) -> int:
        """The games that the first player lost."""
        return sum(game.score == 0 for game in self.games)

    @property
    def draws(self) -> int:
        """The drawn games, with those that reached the cap on plies."""
        return len(self.games) - self.wins - self.losses

    @property
    def forfeits(self) -> list[Game]:
        """The games that either player forfeited."""
        return [game for game in self.games if game.reason == "forfeit"]

    @property
    def elo(self) -> float:
        """The first player's lead, from whole pairs: infinite after a sweep, NaN without pairs."""
        return _statistics.elo(self.pairs)

    @property
    def elo_interval(self) -> tuple[float, float]:
        """The 95% confidence interval of `elo`."""
        return _statistics.elo_interval(self.pairs)

    @property
    def timings(self) -> tuple[Timing, Timing]:
        """The first player's thinking time, then the second's."""
        first, second = (total_timing(*(g.timings[seat] for g in self.games)) for seat in (0, 1))
        return first, second

    def __repr__(self) -> str:
        first, second = self.names
        return f"<Result of {first} against {second}: +{self.wins} ={self.draws} -{self.losses}>"

    def __str__(self) -> str:
        first, second = self.names
        endings = Counter(game.reason.replace("_", " ") for game in self.games).most_common()
        lines = [
            f"{first} against {second}, seed {self.seed}",
            f"Games: {len(self.games)} (+{self.wins} ={self.draws} -{self.losses})",
        ]
        if any(self.pairs):
            low, high = self.elo_interval
            lines.append(f"Elo: {self.elo:+.0f} (95%: {low:+.0f} to {high:+.0f})")
            lines.append(f"Pairs with 0, 0.5, 1, 1.5, 2 points: {', '.join(map(str, self.pairs))}")
        if self.sprt:
            lower, upper = self.sprt.bounds
            lines.append(
                f"SPRT of {self.sprt.elo0:g} against {self.sprt.elo1:g} Elo: "
                f"{f'{self.verdict} accepted' if self.verdict else 'undecided'}, "
                f"LLR {self.sprt.llr(self.pairs):.2f} (bounds {lower:.2f}, {upper:.2f})"
            )
        if endings:
            lines.append("Endings: " + ", ".join(f"{reason} {count}" for reason, count in endings))
        for seat, (name, timing) in enumerate(zip(self.names, self.timings, strict=True)):
            forfeits = sum(game.score == seat for game in self.forfeits)
            lines.append(
                f"{name}: {timing.mean * 1000:.1f} ms a move, worst {timing.worst * 1000:.1f} ms, "
                f"forfeits {forfeits}"
            )
        for game in self.forfeits[:1]:
            cause = game.detail.partition("\n")[0]
            lines.append(f"First forfeit, in game {game.number}: {printable(cause)}")
        return "\n".join(lines)
