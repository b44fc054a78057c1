"""A run's folder. The shards are its only state, and each file is written atomically."""

import os
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import astuple, dataclass
from operator import add
from pathlib import Path
from typing import Any

from hive_core._errors import HiveError, printable
from hive_core._frozen import Versioned
from hive_core._system.files import drafting, exclusive, is_hidden
from hive_core.selfplay._settings import Settings
from hive_core.selfplay._shard import LaterVersionError, Shard, ShardError, read

_DRAFTS = ".shard-*.tmp"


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


class Folder:
    """The shards of one run, which no other job may write until `locks` is closed.

    A new folder isn't created until `open`, so that a call with bad arguments leaves nothing
    behind.
    """

    def __init__(self, path: str | os.PathLike[str], locks: ExitStack, *, resume: bool) -> None:
        self._path = Path(path)
        self._shown = printable(str(self._path))
        self._locks, self._resume = locks, resume
        self._is_locked = False
        self._saved: list[Path] = []
        self.summary = Summary()
        if self._path.exists():
            self._lock()

    def _lock(self) -> None:
        if not self._path.is_dir():
            raise HiveError(f"can't write shards to {self._shown}: it isn't a folder")
        self._locks.enter_context(exclusive(self._path))
        self._is_locked = True
        self._saved = sorted(file for file in self._path.glob("*.npz") if not is_hidden(file.name))
        if self._saved and not self._resume:
            raise HiveError(f"{self._shown} holds shards: resume that run, or name another folder")

    def saved_settings(self) -> dict[str, Any]:
        """The settings of the run that is being resumed, if there is one."""
        return _read_saved(self._saved[0]).settings if self._saved else {}

    def open(self, settings: Settings) -> Iterator[int]:
        """Check the saved shards against `settings`. Returns the numbers of those still to play."""
        if not self._is_locked:
            self._path.mkdir(parents=True, exist_ok=True)
            self._lock()
        done = set()
        for file in self._saved:
            shard = _read_saved(file)
            if difference := settings.difference(shard.settings):
                raise HiveError(f"can't add to the games of {printable(str(file))}: {difference}")
            number = int(shard.game_numbers[0]) // settings.shard_games
            if file != self._file(number):
                name = self._file(number).name
                raise ShardError(file, f"it holds the games of {name}: rename or remove it")
            done.add(number)
            self.summary = combined(self.summary, summary_of(shard))
        if len(done) < settings.shards and not os.access(self._path, os.W_OK):
            raise HiveError(f"can't write shards to {self._shown}: it is read-only")
        for draft in self._path.glob(_DRAFTS):
            draft.unlink(missing_ok=True)
        return (number for number in range(settings.shards) if number not in done)

    def add(self, number: int, contents: bytes, summary: Summary) -> None:
        """Save a shard, whole or not at all."""
        file = self._file(number)
        with drafting(file, _DRAFTS) as draft:
            draft.write(contents)
            # The lock normally prevents this, but some network file systems have no locks.
            if file.exists():
                raise HiveError(f"another run is writing to {self._shown}: it saved {file.name}")
        self.summary = combined(self.summary, summary)

    def _file(self, number: int) -> Path:
        return self._path / f"shard-{number:08}.npz"


def _read_saved(file: Path) -> Shard:
    try:
        return read(file)
    except ShardError as error:
        if isinstance(error.__cause__, LaterVersionError):
            raise
        advice = "remove it, and resuming will play what is missing"
        raise ShardError(file, f"{error.reason}; {advice}") from None
