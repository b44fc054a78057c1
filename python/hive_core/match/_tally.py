"""A match in progress: its games, in pairs."""

from typing import Literal

from hive_core.match._results import Game, Result
from hive_core.match._statistics import Sprt


class Tally:
    """Collects games as they end, pairs them, and runs the sequential test."""

    def __init__(self, names: tuple[str, str], seed: int, sprt: Sprt | None) -> None:
        self._names, self._seed, self._sprt = names, seed, sprt
        self._pairs = [0] * 5
        self.games: dict[int, Game] = {}
        self.verdict: Literal["H0", "H1"] | None = None

    def add(self, game: Game) -> None:
        """Count a game."""
        self.games[game.number] = game
        if partner := self.games.get(partner_of(game.number)):
            self._pairs[round(2 * (game.score + partner.score))] += 1
            if self._sprt and not self.verdict:
                self.verdict = self._sprt.verdict(self._pairs)

    def result(self) -> Result:
        """The match so far."""
        return Result(
            names=self._names,
            seed=self._seed,
            games=tuple(self.games.values()),
            pairs=tuple(self._pairs),
            sprt=self._sprt,
            verdict=self.verdict,
        )


def partner_of(number: int) -> int:
    """The number of the other game with the same opening."""
    return number + 1 if number % 2 else number - 1
