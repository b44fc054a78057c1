"""Steered games: random games whose moves are biased, by a style, toward rare positions."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import cycle
from operator import index
from random import Random
from typing import Any

from hive_core import Board, Hex, HiveError, Move
from hive_core._sampling.styles import STYLES, View

GAME_TYPES = ("Base", "Base+M", "Base+L", "Base+P", "Base+ML", "Base+MP", "Base+LP", "Base+MLP")


def seeded(seed: Any) -> Random:
    """`Random(seed)`, for NumPy's integers too."""
    return Random(index(seed) if hasattr(seed, "__index__") else seed)


def chosen_game_types(asked: Iterable[str] | None) -> tuple[str, ...]:
    """The argument `game_types` in the usual spelling: one name, several, or None for all."""
    if asked is None:
        return GAME_TYPES
    names = [asked] if isinstance(asked, str) else asked
    if types := tuple(dict.fromkeys(Board(name).game_type for name in names)):
        return types
    raise HiveError("game_types is empty")


class Pilot:
    """Chooses the moves of one game, for both sides."""

    def __init__(self, style: str, game_type: str, random: Random) -> None:
        self.style = STYLES[style]
        self.game_type = game_type
        self._random = random
        self._heading = random.choice(Hex(0, 0).neighbors())
        self._seen: Counter[int] = Counter()

    def choose(self, board: Board, moves: list[Move]) -> Move:
        """One of the board's legal `moves`. The board is left as it was."""
        view = View(board, self._heading)
        rate, noise = self.style.rate, self._random.random

        def rating(move: Move) -> float:
            piece, to = move.piece, move.to
            return noise() + (0 if piece is None or to is None else rate(view, piece, to))

        def is_fresh(move: Move) -> bool:
            board.push(move)
            key = board.repetition_key
            board.pop()
            return self.style.repeats or self._seen[key] < 2

        self._seen[board.repetition_key] += 1
        sample = self._random.sample(moves, min(self.style.choices, len(moves)))
        sample.sort(key=rating, reverse=True)
        return next(filter(is_fresh, sample), sample[0])


def pilots(random: Random, game_types: tuple[str, ...] = GAME_TYPES) -> Iterator[Pilot]:
    """An endless series of games, in each style in turn. Half have the fullest game type."""
    fullest = max(game_types, key=len)
    played: Counter[str] = Counter()
    for name, style in cycle(STYLES.items()):
        fitting = [game for game in game_types if set(style.needs) <= set(game)] or [fullest]
        game_type = random.choice([fullest, min(fitting, key=played.__getitem__)])
        played[game_type] += 1
        yield Pilot(name, game_type, random)
