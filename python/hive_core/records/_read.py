"""The public readers, which stop at a bad game or go on, as the caller chooses."""

import io
import os
from collections.abc import Callable, Iterable, Iterator
from threading import RLock
from typing import IO

from hive_core._errors import RecordError
from hive_core.records._game import Game
from hive_core.records._sources import games_at, games_in_stream


def read(
    source: str | os.PathLike[str] | IO[str] | IO[bytes],
    *,
    on_error: Callable[[RecordError], object] | None = None,
) -> Iterator[Game]:
    """Yield the games of a file, a folder, a .zip, a .gz or an open file, one at a time.

    A bad game or file raises `RecordError`. With `on_error`, that is called with the error instead,
    and reading goes on. A path that doesn't exist raises `FileNotFoundError` either way. An open
    file is left open. Threads may share the iterator: each game goes to one of them.
    """
    if isinstance(source, str | os.PathLike):
        os.stat(source)
        return _GameIterator(_good_games(games_at(os.fsdecode(source)), on_error))
    if not hasattr(source, "read"):
        raise TypeError(f"source must be a path or an open file, not {type(source).__name__}")
    name = getattr(source, "name", None)
    found = games_in_stream(source, name if isinstance(name, str) else None)
    return _GameIterator(_good_games(found, on_error))


def loads(
    text: str | bytes, *, on_error: Callable[[RecordError], object] | None = None
) -> list[Game]:
    """The games in `text`, or in the bytes of a file. Errors are as in `read`."""
    if not isinstance(text, str | bytes):
        raise TypeError(f"text must be a str or bytes, not {type(text).__name__}")
    stream = io.StringIO(text) if isinstance(text, str) else io.BytesIO(text)
    return list(read(stream, on_error=on_error))


def _good_games(
    found: Iterable[Game | RecordError], on_error: Callable[[RecordError], object] | None
) -> Iterator[Game]:
    for item in found:
        if isinstance(item, Game):
            yield item
        elif on_error is None:
            raise item
        else:
            on_error(item)


class _GameIterator(Iterator[Game]):
    """A generator refuses a second thread, where this makes it wait."""

    def __init__(self, games: Iterator[Game]) -> None:
        self._games = games
        self._lock = RLock()

    def __next__(self) -> Game:
        with self._lock:
            return next(self._games)
