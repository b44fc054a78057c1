"""The counts of a run."""

from dataclasses import astuple, dataclass
from operator import add

from hive_core._frozen import Versioned
from hive_core.selfplay._shard import Shard


@dataclass(frozen=True, kw_only=True)
class Summary(Versioned):
    """What a run's folder holds. `truncated` counts the games that `max_plies` stopped."""

    __module__ = "hive_core.selfplay"

    shards: int = 0
    games: int = 0
    positions: int = 0
    white_wins: int = 0
    black_wins: int = 0
    draws: int = 0
    truncated: int = 0

    def __str__(self) -> str:
        return (
            f"Games: {self.games} (White won {self.white_wins}, Black won {self.black_wins}, "
            f"drawn {self.draws}, truncated {self.truncated})\n"
            f"Positions: {self.positions}\nShards: {self.shards}"
        )


def summary_of(shard: Shard) -> Summary:
    return Summary(
        shards=1,
        games=len(shard.results),
        positions=len(shard),
        white_wins=int((shard.results == 1).sum()),
        black_wins=int((shard.results == -1).sum()),
        draws=int(((shard.results == 0) & ~shard.truncated).sum()),
        truncated=int(shard.truncated.sum()),
    )


def combined(first: Summary, second: Summary) -> Summary:
    totals = map(add, astuple(first), astuple(second))
    return Summary(**dict(zip(vars(first), totals, strict=True)))
