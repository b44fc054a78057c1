"""A tournament: a match for each pairing of players, on the same openings, and their ratings."""

from __future__ import annotations

import math
import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations
from typing import TYPE_CHECKING

from hive_core._errors import HiveError, printable
from hive_core._frozen import Versioned
from hive_core.match._adjudication import Adjudication
from hive_core.match._archive import TournamentArchive
from hive_core.match._event import Event, OnError, Tallies
from hive_core.match._openings import Book
from hive_core.match._players import Entrant, Player, as_player, match_limit, own_limit
from hive_core.match._results import Result, repeats_text
from hive_core.match._statistics import interval_text

if TYPE_CHECKING:
    from hive_core.match._ratings import Fit, Floats


@dataclass(frozen=True, repr=False, kw_only=True)
class Tournament(Versioned):
    """The result of a tournament so far. `str` gives the ratings and the cross table."""

    __module__ = "hive_core.match"

    names: tuple[str, ...]
    """The players' names, in the order in which they were given."""
    seed: int
    matches: Mapping[tuple[str, str], Result]
    """The result of each pairing. Its first player is the one who was given earlier."""

    @property
    def ratings(self) -> dict[str, float]:
        """Each player's Elo, best first. They average 0, and are NaN before a whole pair."""
        rated = {name: self._fit.elo(weights) for name, weights in self._leads_over_mean()}
        ratings = dict(sorted(rated.items(), key=lambda item: -item[1]))
        return ratings | {name: math.nan for name in self.names if name not in ratings}

    @property
    def intervals(self) -> dict[str, tuple[float, float]]:
        """The 95% interval of each rating. A perfect score has no upper end, and 0 no lower one."""
        intervals = dict.fromkeys(self.ratings, (-math.inf, math.inf))
        for name, weights in self._leads_over_mean():
            _, low, high = self._estimate(weights)
            points, games = self._score(name)
            intervals[name] = (low if points else -math.inf, high if points < games else math.inf)
        return intervals

    def difference(self, first: str, second: str) -> tuple[float, float, float]:
        """How far `first` is rated above `second`, and the two ends of the 95% interval of that."""
        for name in first, second:
            if name not in self.names:
                raise HiveError(f"there is no player {name!r}: the names are {list(self.names)}")
        leads = dict(self._leads_over_mean())
        if first not in leads or second not in leads:
            return math.nan, -math.inf, math.inf
        elo, low, high = self._estimate(leads[first] - leads[second])
        if first != second:
            ends = self.intervals
            low = low if math.isfinite(ends[first][0] - ends[second][1]) else -math.inf
            high = high if math.isfinite(ends[first][1] - ends[second][0]) else math.inf
        return elo, low, high

    @property
    def cross_table(self) -> dict[str, dict[str, tuple[int, int, int]]]:
        """`cross_table[a][b]` is the wins, draws and losses of `a` against `b`."""
        table: dict[str, dict[str, tuple[int, int, int]]] = {name: {} for name in self.names}
        for (first, second), result in self.matches.items():
            table[first][second] = (result.wins, result.draws, result.losses)
            table[second][first] = (result.losses, result.draws, result.wins)
        return table

    def to_pgn(self) -> str:
        """All games as PGN, with the players' names and the referee's results."""
        return "\n".join(filter(None, (result.to_pgn() for result in self.matches.values())))

    def __getstate__(self) -> tuple[int, dict[str, object]]:
        version, state = super().__getstate__()
        return version, {name: value for name, value in state.items() if name[0] != "_"}

    def __repr__(self) -> str:
        games = sum(self._score(name)[1] for name in self.names) // 2
        return f"<Tournament of {len(self.names)} players, {games} games>"

    def __str__(self) -> str:
        ratings, intervals, table = self.ratings, self.intervals, self.cross_table
        places = [str(place) for place in range(1, len(ratings) + 1)]
        standings = [["", "Player", "Elo", "95% interval", "Points", "Games"]]
        crossed = [["", "Player", *places]]
        for place, (name, elo) in zip(places, ratings.items(), strict=True):
            points, games = self._score(name)
            interval = interval_text(*intervals[name])
            rating = ["", ""] if math.isnan(elo) else [f"{round(elo):+}", interval]
            standings.append([place, printable(name), *rating, f"{points:.1f}", str(games)])
            scores = (table[name].get(other) for other in ratings)
            cells = ["+{} ={} -{}".format(*score) if score else "." for score in scores]
            crossed.append([place, printable(name), *cells])
        title = f"{repr(self)[1:-1]}, seed {self.seed}"
        parts = [title, _aligned(standings), _aligned(crossed), "\n".join(self._mishaps())]
        return "\n\n".join(filter(None, parts))

    def _mishaps(self) -> Iterator[str]:
        """Lines that report repeated pairs, forfeits and losses on time, which ratings hide."""
        results = self.matches.values()
        if repeated := sum(result.repeated_pairs for result in results):
            yield repeats_text(sum(sum(result.pairs) for result in results), repeated)
        counts: Counter[tuple[str, str]] = Counter()
        causes = {}
        for names, result in self.matches.items():
            for (reason, score), game in result._totals.examples.items():
                if reason in ("forfeit", "time"):
                    kind = names[int(score)], "losses on time" if reason == "time" else "forfeits"
                    counts[kind] += result._totals.endings[reason, score]
                    causes[kind] = game.detail.partition("\n")[0]
        for (name, how), count in counts.items():
            yield printable(f"{name}: {how} {count}, such as: {causes[name, how]}")

    def _score(self, name: str) -> tuple[float, int]:
        """A player's points and games."""
        scores = self.cross_table[name].values()
        return sum(wins + draws / 2 for wins, draws, _ in scores), sum(map(sum, scores))

    def _leads_over_mean(self) -> Iterator[tuple[str, Floats]]:
        """Each rated player, with the weights that give its lead over their mean."""
        is_rated = self._fit.is_rated
        for index in is_rated.nonzero()[0]:
            weights = is_rated / -is_rated.sum()
            weights[index] += 1
            yield self.names[index], weights

    def _estimate(self, weights: Floats) -> tuple[float, float, float]:
        from hive_core.match._ratings import margin

        elo, half_width = self._fit.elo(weights), margin(self._covariance, weights)
        return elo, elo - half_width, elo + half_width

    def _by_index(self) -> Iterator[tuple[tuple[int, int], Result]]:
        for (first, second), result in self.matches.items():
            yield (self.names.index(first), self.names.index(second)), result

    @cached_property
    def _fit(self) -> Fit:
        from hive_core.match._ratings import Fit  # Here, so that a match needn't load NumPy.

        scores = {
            pairing: (sum(result.pairs), sum(n * worth / 4 for worth, n in enumerate(result.pairs)))
            for pairing, result in self._by_index()
        }
        return Fit(len(self.names), scores)

    @cached_property
    def _covariance(self) -> Floats:
        return self._fit.covariance(
            (pairing, opening, points / 2)
            for pairing, result in self._by_index()
            for opening, points in result._counted_pairs()
        )


def _aligned(rows: list[list[str]]) -> str:
    """A table with the second column, the names, to the left and the others to the right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = (
        "  ".join(cell.ljust(widths[i]) if i == 1 else cell.rjust(widths[i]) for i, cell in cells)
        for cells in map(enumerate, rows)
    )
    return "\n".join(lines)


def tournament(
    players: Iterable[Entrant] | Mapping[str, Entrant],
    *,
    games: int,
    gauntlet: bool = False,
    game: str = "Base+MLP",
    time: float | None = None,
    depth: int | None = None,
    nodes: int | None = None,
    clock: tuple[float, float] | None = None,
    openings: Book | None = None,
    opening_plies: int | None = None,
    max_plies: int = 300,
    seed: int | None = None,
    concurrency: int = 1,
    timeout: float | None = None,
    time_margin: float | None = None,
    adjudication: Adjudication | None = None,
    log: str | os.PathLike[str] | None = None,
    stop_after: float | None = None,
    output: str | os.PathLike[str] | None = None,
    resume: bool = False,
    accept_changes: bool = False,
    on_error: OnError = "raise",
    progress: bool = False,
    on_game: Callable[[Tournament], object] | None = None,
) -> Tournament:
    """Play a round robin, in which each player meets each other, and rate them all together.

    Every pairing plays the same openings, each with both colours. The arguments that aren't
    described here are those of `match.play`.

    - `players`: Two or more of what `match.play` takes, or a dict of them by name.
    - `games`: The number of games that each pairing plays.
    - `gauntlet`: The first player meets each of the others, and they don't meet one another.
    - `output`: A new file for the games as PGN. A ledger goes beside it, with `.tournament` added.
    - `resume`: Go on with the tournament in `output`. New players may follow the saved ones.
    - `on_game`: Called with the tournament so far, after each game is saved.

    >>> from hive_core import Engine, match
    >>> players = {f"depth {n}": match.Player(Engine(table_mb=1), depth=n) for n in (1, 2, 3)}
    >>> result = match.tournament(players, games=2, seed=1)
    >>> sorted(result.ratings)
    ['depth 1', 'depth 2', 'depth 3']
    """
    field = _field(players)
    pairings = combinations(range(len(field)), 2)
    event = Event(
        players=field,
        pairings=[pairing for pairing in pairings if pairing[0] == 0 or not gauntlet],
        limit=match_limit(time, depth, nodes, clock),
        games=games,
        game=game,
        openings=openings,
        opening_plies=opening_plies,
        max_plies=max_plies,
        seed=seed,
        concurrency=concurrency,
        timeout=timeout,
        time_margin=time_margin,
        adjudication=adjudication,
        log=log,
        stop_after=stop_after,
        output=output,
        resume=resume,
        accept_changes=accept_changes,
        on_error=on_error,
        progress=progress,
    )
    return event.run(
        TournamentArchive, lambda names: _distinct(names, field[: len(names)]), _so_far, on_game
    )


def _field(players: Iterable[Entrant] | Mapping[str, Entrant]) -> list[Player]:
    if isinstance(players, str | bytes) or not isinstance(players, Iterable):
        raise TypeError(f"players must be a list or a dict, not {type(players).__name__}")
    if isinstance(players, Mapping):
        field = [replace(as_player(player), name=str(name)) for name, player in players.items()]
    else:
        field = [as_player(player) for player in players]
    if len(field) < 2:
        raise HiveError(f"a tournament needs two players or more, not {len(field)}")
    for name, count in Counter(player.name for player in field).items():
        if name and count > 1:
            raise HiveError(f"{count} players are named {name!r}")
    return field


def _distinct(names: list[str], field: list[Player]) -> list[str]:
    """Players of one name are told apart by their settings, or else by their places in the list."""
    settings = [{**player.options, **own_limit(player).given()} for player in field]
    by_settings = [" ".join(f"{key}={value}" for key, value in own.items()) for own in settings]
    by_place = [f"({place})" for place in range(1, len(field) + 1)]
    names = _extended(names, by_settings)
    while len(set(names)) < len(names):
        names = _extended(names, by_place)
    return names


def _extended(names: list[str], endings: list[str]) -> list[str]:
    return [
        printable(f"{name} {ending}") if ending and names.count(name) > 1 else name
        for name, ending in zip(names, endings, strict=True)
    ]


def _so_far(tallies: Tallies) -> Tournament:
    matches = {tally.names: tally.result() for tally in tallies.values()}
    names = tuple(dict.fromkeys(name for pairing in matches for name in pairing))
    return Tournament(names=names, seed=next(iter(matches.values())).seed, matches=matches)
