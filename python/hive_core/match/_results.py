"""What a match gives back, and the tally that builds it as games end."""

from __future__ import annotations

import hashlib
import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Literal, NamedTuple, TypeAlias

from hive_core import records
from hive_core._errors import printable
from hive_core._frozen import Versioned
from hive_core._native import Board
from hive_core.match import _statistics
from hive_core.match._statistics import Sprt

Reason: TypeAlias = Literal[
    "surrounded",
    "both_surrounded",
    "repetition",
    "claimed_repetition",
    "ply_cap",
    "forfeit",
    "time",
    "adjudication",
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
        """The mean seconds for a move, or 0 if there were no moves."""
        return self.total / max(self.moves, 1)


def total_timing(*timings: Timing) -> Timing:
    """The timing of all these moves together."""
    return Timing(
        moves=sum(timing.moves for timing in timings),
        total=sum((timing.total for timing in timings), 0.0),
        worst=max((timing.worst for timing in timings), default=0.0),
    )


@dataclass(frozen=True, kw_only=True)
class MoveStats(Versioned):
    """How a move was found. What the player didn't give is None. `str` gives the PGN's comment."""

    __module__ = "hive_core.match"

    time: float
    """The seconds from the request to the answer."""
    score: float | None = None
    """For the mover, on its own scale. It may be infinite."""
    win_in: int | None = None
    """The plies to a proven win, or negative to a proven loss."""
    depth: int | None = None
    nodes: int | None = None

    def __str__(self) -> str:
        score = "" if self.score is None else f"{self.score + 0:+.10g}"
        if self.win_in:
            score = f"{'+' if self.win_in > 0 else '-'}M{abs(self.win_in)}"
        depth = "" if self.depth is None else f"/{self.depth}"
        nodes = "" if self.nodes is None else f", n={self.nodes}"
        return f"{score}{depth} {self.time:.3f}s{nodes}".lstrip()


@dataclass(frozen=True, kw_only=True)
class Game(Versioned):
    """A finished game of a match. Games 1 and 2 share an opening, then 3 and 4, and so on."""

    __module__ = "hive_core.match"

    number: int
    """The game's number, from 1. The first player is White in the odd ones."""
    score: float
    """The first player's score: 1, 0.5 or 0."""
    reason: Reason
    detail: str
    """The cause of a forfeit or a loss on time or an adjudication, or who claimed a draw."""
    game_string: str
    timings: tuple[Timing, Timing]
    """The first player's thinking time, and the second's."""
    move_stats: tuple[MoveStats, ...] = field(default=(), repr=False)
    """One for each move after the opening. A game from a ledger of version 1 has none."""


def partner_of(number: int) -> int:
    """The number of the other game with the same opening."""
    return number + 1 if number % 2 else number - 1


def _course_of(game: Game) -> bytes:
    """A checksum of the result and the positions from the opening on, however they are turned."""
    board = Board(game.game_string)
    keys = [board.canonical_key()]
    for _ in range(min(sum(timing.moves for timing in game.timings), len(board.history))):
        board.pop()
        keys.append(board.canonical_key())
    return hashlib.sha256(repr((board.game_type, float(game.score), keys)).encode()).digest()[:16]


class Pairs:
    """Puts games into pairs, and finds the pairs that repeat an earlier one."""

    def __init__(self) -> None:
        self.repeated = 0
        self._unpaired: dict[int, Game] = {}
        self._seen: set[bytes] = set()

    def add(self, game: Game) -> float | None:
        """The first player's points in the pair, if this game completes one that is new."""
        partner = self._unpaired.pop(partner_of(game.number), None)
        if partner is None:
            self._unpaired[game.number] = game
            return None
        odd, even = (game, partner) if game.number % 2 else (partner, game)
        course = _course_of(odd) + _course_of(even)
        if course in self._seen:
            self.repeated += 1
            return None
        self._seen.add(course)
        return game.score + partner.score


def pgn_of(game: Game, names: tuple[str, str]) -> str:
    """A game between these two players as PGN, with the referee's result."""
    is_first_white = game.number % 2 == 1
    white, black = names if is_first_white else names[::-1]
    whites_score = game.score if is_first_white else 1 - game.score
    tags = {
        "Round": str(game.number),
        "White": white,
        "Black": black,
        "Result": ("BlackWins", "Draw", "WhiteWins")[round(2 * whites_score)],
        "Termination": game.reason.replace("_", " "),
    }
    board = Board(game.game_string)
    plies = len(board.history)
    comments = dict(enumerate(map(str, game.move_stats), plies - len(game.move_stats) + 1))
    if cause := game.detail.partition("\n")[0]:
        comments[plies] = f"{comments[plies]}, {cause}" if plies in comments else cause
    return records.dumps(records.Game.from_board(board, tags=tags, comments=comments))


class Totals(NamedTuple):
    """Sums over games, so that a result can be read without going through them all."""

    endings: Counter[tuple[Reason, float]]
    """How many games had each reason and score."""
    examples: dict[tuple[Reason, float], Game]
    """The first game with each reason and score."""
    timings: tuple[Timing, Timing]

    @staticmethod
    def of(games: Sequence[Game]) -> Totals:
        """The totals of these games."""
        examples: dict[tuple[Reason, float], Game] = {}
        for game in games:
            examples.setdefault((game.reason, game.score), game)
        first, second = (total_timing(*(game.timings[seat] for game in games)) for seat in (0, 1))
        return Totals(Counter((g.reason, g.score) for g in games), examples, (first, second))

    def plus(self, game: Game) -> Totals:
        """New totals, with one more game."""
        ending = (game.reason, game.score)
        endings, examples = self.endings.copy(), self.examples.copy()
        endings[ending] += 1
        examples.setdefault(ending, game)
        first, second = map(total_timing, self.timings, game.timings)
        return Totals(endings, examples, (first, second))

    def scoring(self, score: float) -> int:
        """How many games gave the first player this score."""
        return sum(count for ending, count in self.endings.items() if ending[1] == score)


@dataclass(frozen=True, repr=False, kw_only=True)
class Result(Versioned):
    """The result of a match so far, from the first player's side. `str(result)` is a report."""

    __module__ = "hive_core.match"

    names: tuple[str, str]
    seed: int
    games: tuple[Game, ...]
    """The games, in the order in which they ended."""
    pairs: tuple[int, ...]
    """How many distinct pairs gave the first player 0, 0.5, 1, 1.5 and 2 points."""
    sprt: Sprt | None
    verdict: Literal["H0", "H1"] | None
    """The hypothesis that the sequential test accepted, if it has been decided."""
    repeated_pairs: int = 0
    """How many pairs repeated an earlier one move for move, and so are left out of `pairs`."""

    @property
    def wins(self) -> int:
        """The games that the first player won."""
        return self._totals.scoring(1)

    @property
    def losses(self) -> int:
        """The games that the first player lost."""
        return self._totals.scoring(0)

    @property
    def draws(self) -> int:
        """The drawn games, with those that reached the cap on plies."""
        return self._totals.scoring(0.5)

    @property
    def forfeits(self) -> list[Game]:
        """The games that either player forfeited."""
        return [game for game in self.games if game.reason == "forfeit"]

    @property
    def elo(self) -> float:
        """The first player's lead, from `pairs`: infinite after a sweep, NaN without pairs."""
        return _statistics.elo(self.pairs)

    @property
    def elo_interval(self) -> tuple[float, float]:
        """The 95% confidence interval of `elo`."""
        return _statistics.elo_interval(self.pairs)

    @property
    def timings(self) -> tuple[Timing, Timing]:
        """The first player's thinking time, then the second's."""
        return self._totals.timings

    def to_pgn(self) -> str:
        """The games as PGN, with the players' names and the referee's results."""
        return "\n".join(pgn_of(game, self.names) for game in self.games)

    def _counted_pairs(self) -> Iterator[tuple[int, float]]:
        """The index of the opening and the first player's points, for each pair in `pairs`."""
        if self.repeated_pairs:
            pairs = Pairs()
            for game in self.games:
                if (points := pairs.add(game)) is not None:
                    yield (game.number - 1) // 2, points
            return
        scores = {game.number: game.score for game in self.games}
        for number, score in scores.items():
            if number % 2 and number + 1 in scores:
                yield number // 2, score + scores[number + 1]

    @cached_property
    def _totals(self) -> Totals:
        return Totals.of(self.games)

    if not TYPE_CHECKING:

        def __getattr__(self, name):
            # `games` is built on first use, because a copy after each game would take quadratic
            # time.
            if name != "games" or "_growing_games" not in vars(self):
                raise AttributeError(f"'Result' object has no attribute {name!r}")
            games = tuple(self._growing_games[: self._totals.endings.total()])
            return vars(self).setdefault("games", games)

    def __getstate__(self) -> tuple[int, dict[str, object]]:
        version, _ = super().__getstate__()
        return version, {name: getattr(self, name) for name in self.__dataclass_fields__}

    def __repr__(self) -> str:
        first, second = map(printable, self.names)
        return f"<Result of {first} against {second}: +{self.wins} ={self.draws} -{self.losses}>"

    def __str__(self) -> str:
        names = first, second = [printable(name) for name in self.names]
        counts, endings = self._totals.endings, Counter[str]()
        for (reason, _), count in counts.items():
            endings[reason.replace("_", " ")] += count
        lines = [
            f"{first} against {second}, seed {self.seed}",
            f"Games: {counts.total()} (+{self.wins} ={self.draws} -{self.losses})",
        ]
        if any(self.pairs):
            interval = _statistics.interval_text(*self.elo_interval)
            if math.isinf(self.elo):
                lines.append(f"Elo: {interval} (95%)")
            else:
                lines.append(f"Elo: {self.elo:+.0f} (95%: {interval})")
            lines.append(f"Pairs with 0, 0.5, 1, 1.5, 2 points: {', '.join(map(str, self.pairs))}")
        if self.repeated_pairs:
            lines.append(repeats_text(sum(self.pairs), self.repeated_pairs))
        if self.sprt:
            lower, upper = self.sprt.bounds
            lines.append(
                f"SPRT of {self.sprt.elo0:g} against {self.sprt.elo1:g} logistic Elo: "
                f"{f'{self.verdict} accepted' if self.verdict else 'undecided'}, "
                f"LLR {self.sprt.llr(self.pairs):.2f} (bounds {lower:.2f}, {upper:.2f})"
            )
        if endings:
            listed = (f"{ending} {count}" for ending, count in endings.most_common())
            lines.append(f"Endings: {', '.join(listed)}")
        for seat, (name, timing) in enumerate(zip(names, self.timings, strict=True)):
            flags = f"losses on time {counts['time', seat]}, " if endings["time"] else ""
            lines.append(
                f"{name}: {timing.mean * 1000:.1f} ms a move, worst {timing.worst * 1000:.1f} ms, "
                f"{flags}forfeits {counts['forfeit', seat]}"
            )
        for game in [g for g in self._totals.examples.values() if g.reason == "forfeit"][:1]:
            cause = game.detail.partition("\n")[0]
            lines.append(f"First forfeit, in game {game.number}: {printable(cause)}")
        return "\n".join(lines)


def repeats_text(distinct: int, repeated: int) -> str:
    """A report's line on the pairs that were played more than once."""
    return (
        f"Distinct pairs: {distinct} of {distinct + repeated}. A repeated pair counts once in Elo."
    )


class Tally:
    """Collects a match's games as they end, pairs them, and runs the sequential test."""

    def __init__(self, names: tuple[str, str], seed: int, sprt: Sprt | None) -> None:
        self.names, self._seed, self._sprt = names, seed, sprt
        self.games: list[Game] = []
        self.verdict: Literal["H0", "H1"] | None = None
        self._pairing = Pairs()
        self._pairs = [0] * 5
        self._totals = Totals.of(())
        self._result: Result | None = None

    def add(self, game: Game) -> None:
        """Count a game."""
        self.games.append(game)
        self._totals, self._result = self._totals.plus(game), None
        if (points := self._pairing.add(game)) is not None:
            self._pairs[round(2 * points)] += 1
            if self._sprt and not self.verdict:
                self.verdict = self._sprt.verdict(self._pairs)

    def result(self) -> Result:
        """A snapshot of the match so far, made in constant time."""
        if self._result is None:
            self._result = object.__new__(Result)
            vars(self._result).update(
                names=self.names,
                seed=self._seed,
                pairs=tuple(self._pairs),
                sprt=self._sprt,
                verdict=self.verdict,
                repeated_pairs=self._pairing.repeated,
                _totals=self._totals,
                _growing_games=self.games,
            )
        return self._result
