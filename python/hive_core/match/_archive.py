"""A match on disk: a file of game strings, and beside it a ledger from which to resume.

The ledger is JSON Lines: the version and the settings, then one `Game` a line. A game goes to the
ledger first, so the other file can be completed from it. Both are only ever appended to.
"""

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, get_args

from hive_core._errors import HiveError
from hive_core.match._results import Game, Reason, Timing

_VERSION = 1


class Archive:
    """The files of one match. Nothing is written before `open`."""

    def __init__(self, path: str | os.PathLike[str], *, resume: bool) -> None:
        self._path = Path(path)
        self._ledger = Path(f"{self._path}.match")
        self.settings: dict[str, Any] = {}
        self.games: list[Game] = []
        taken = [file for file in (self._path, self._ledger) if file.exists()]
        if taken and not resume:
            raise HiveError(f"{taken[0]} exists: resume that match, or name another file")
        if self._ledger in taken:
            self._read_ledger()
        elif taken:
            raise HiveError(f"can't resume {self._path}: its ledger {self._ledger} is missing")

    def open(self, settings: Mapping[str, object]) -> None:
        """Start the files, or check that they are of a match with these settings."""
        if not self.settings:
            with self._ledger.open("x", encoding="utf-8", newline="\n") as ledger:
                ledger.write(json.dumps({"version": _VERSION, **settings}) + "\n")
            self.settings = dict(settings)
        for name, value in settings.items():
            if name not in self.settings:
                raise HiveError(f"can't resume {self._path}: {self._ledger} lacks {name!r}")
            if (saved := self.settings[name]) != value:
                raise HiveError(f"can't resume {self._path}: {name} was {saved!r}, not {value!r}")
        expected = "".join(f"{game.game_string}\n" for game in self.games)
        written = self._path.read_text("utf-8", "replace") if self._path.exists() else ""
        if not expected.startswith(written):
            raise HiveError(f"can't resume {self._path}: it differs from {self._ledger}")
        _append(self._path, expected[len(written) :])

    def add(self, game: Game) -> None:
        """Save a game."""
        timings = [(timing.moves, timing.total, timing.worst) for timing in game.timings]
        _append(self._ledger, json.dumps({**vars(game), "timings": timings}) + "\n")
        _append(self._path, game.game_string + "\n")

    def _read_ledger(self) -> None:
        numbers = set()
        for index, line in enumerate(self._ledger.read_bytes().splitlines(keepends=True) or [b""]):
            try:
                if not line.endswith(b"\n"):
                    raise ValueError("it is cut short")
                if index == 0:
                    self.settings = _read_settings(json.loads(line))
                    continue
                game = _read_game(json.loads(line))
                if game.number in numbers:
                    raise ValueError(f"game {game.number} is there twice")
            except (ValueError, TypeError, KeyError, RecursionError) as error:
                raise HiveError(f"can't read line {index + 1} of {self._ledger}: {error}") from None
            numbers.add(game.number)
            self.games.append(game)


def _read_settings(fields: dict[str, Any]) -> dict[str, Any]:
    if fields["version"] != _VERSION:
        raise ValueError(f"its version is {fields['version']!r}; this release reads {_VERSION}")
    if not isinstance(fields["seed"], int):
        raise ValueError("the seed isn't a whole number")
    return fields


def _read_game(fields: dict[str, Any]) -> Game:
    first, second = (
        Timing(moves=int(moves), total=float(total), worst=float(worst))
        for moves, total, worst in fields["timings"]
    )
    game = Game(**{**fields, "timings": (first, second)})
    if not isinstance(game.number, int) or game.number < 1:
        raise ValueError(f"{game.number!r} is no game's number")
    if game.score not in (0, 0.5, 1) or game.reason not in get_args(Reason):
        raise ValueError(f"{game.score!r} by {game.reason!r} is no result")
    return game


def _append(path: Path, text: str) -> None:
    with path.open("a", encoding="utf-8", newline="\n") as file:
        file.write(text)
