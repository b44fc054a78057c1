"""The public readers: from folders, files and archives to streams, which are scanned for games.

Below `read`, errors are yielded beside the games, so that reading can go on past them.
"""

import gzip
import io
import os
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from threading import RLock
from typing import IO, Any, cast

from hive_core._errors import RecordError
from hive_core._system.files import files_under, is_hidden
from hive_core.records._decode import check_encoding, decoded, whole_lines
from hive_core.records._game import Game
from hive_core.records._scan import games_in_text

_Found = Iterator[Game | RecordError]

_ARCHIVE_NESTING = 4
_COPIED_ZIP_BYTES = 256_000_000
_BLOCK = 1 << 16
_MAGIC_BYTES = 4
_GZIP = b"\x1f\x8b"
_ZIP = (b"PK\x03\x04", b"PK\x05\x06")
_ENCRYPTED = 1
# zipfile raises RuntimeError for a feature that it lacks, and others for a bad offset.
_DAMAGE = (
    OSError,
    EOFError,
    OverflowError,
    RuntimeError,
    ValueError,
    zipfile.BadZipFile,
    zlib.error,
)


def read(
    source: str | os.PathLike[str] | IO[str] | IO[bytes],
    *,
    on_error: Callable[[RecordError], object] | None = None,
    encoding: str | None = None,
) -> Iterator[Game]:
    """Yield the games of a file, a folder, a .zip, a .gz or an open file, one at a time.

    A bad game or file raises `RecordError`. With `on_error`, that is called with the error instead,
    and reading goes on. A path that doesn't exist raises `FileNotFoundError` either way. An open
    file is left open. Threads may share the iterator: each game goes to one of them.

    Each file's encoding is detected, unless `encoding` names it.

    >>> from pathlib import Path
    >>> from hive_core import records
    >>> _ = Path("games.txt").write_text("Base;;;wS1;bG1 wS1-")
    >>> [(game.file, len(game.moves)) for game in records.read("games.txt")]
    [('games.txt', 2)]
    """
    check_encoding(encoding)
    if isinstance(source, str | os.PathLike):
        os.stat(source)
        return _GameIterator(_good_games(_games_at(os.fsdecode(source), encoding), on_error))
    if not hasattr(source, "read"):
        raise TypeError(f"source must be a path or an open file, not {type(source).__name__}")
    name = getattr(source, "name", None)
    found = _games_in_stream(source, name if isinstance(name, str) else None, encoding)
    return _GameIterator(_good_games(found, on_error))


def loads(
    text: str | bytes,
    *,
    on_error: Callable[[RecordError], object] | None = None,
    encoding: str | None = None,
) -> list[Game]:
    """The games in `text`, or in the bytes of a file. Errors and `encoding` are as in `read`.

    >>> (game,) = loads("1. wL 2. bG1 -wL!? (2. bA1 wL-) {Both are played.}")
    >>> game.game_type, game.marks, game.comments, len(game.root.line()[1].children)
    ('Base+L', {2: '!?'}, {2: 'Both are played.'}, 2)
    """
    if not isinstance(text, str | bytes):
        raise TypeError(f"text must be a str or bytes, not {type(text).__name__}")
    stream = io.StringIO(text) if isinstance(text, str) else io.BytesIO(text)
    return list(read(stream, on_error=on_error, encoding=encoding))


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
    """Lets threads share a generator, which by itself raises if a second thread enters it."""

    def __init__(self, games: Iterator[Game]) -> None:
        self._games = games
        self._lock = RLock()

    def __next__(self) -> Game:
        with self._lock:
            return next(self._games)


def _games_at(path: str, encoding: str | None) -> _Found:
    """The games of a file, or of each file under a folder."""
    if not os.path.isdir(path):
        yield from _games_in_file(path, encoding)
        return
    is_empty = True
    for entry in files_under(path):
        is_empty = False
        if isinstance(entry, OSError):
            yield _unreadable(entry, entry.filename)
        elif os.path.exists(entry) and not os.path.isfile(entry):
            yield RecordError("it is a link to a folder, a pipe or a device", file=entry)
        else:
            yield from _games_in_file(entry, encoding)
    if is_empty:
        yield RecordError("the folder holds no files", file=path)


def _games_in_stream(
    stream: IO[Any], name: str | None, encoding: str | None, depth: int = 0
) -> _Found:
    """The games of an open file, which lies inside `depth` archives."""
    try:
        blocks = _blocks(stream)
        head = next(blocks, "")
        if isinstance(head, str):
            yield from games_in_text(whole_lines(chain([head], blocks)), name)
            return
        while len(head) < _MAGIC_BYTES and (block := next(blocks, None)):
            head += block
        blocks = chain([head], blocks)
        if head.startswith(b"SQLite format 3\0"):
            raise RecordError("it is a database: open it with hive_core.database.Database")
        if not head.startswith((_GZIP, *_ZIP)):
            yield from games_in_text(whole_lines(decoded(blocks, encoding)), name)
        elif depth == _ARCHIVE_NESTING:
            raise RecordError(f"archives are nested past the limit of {depth}")
        elif head.startswith(_GZIP):
            with gzip.GzipFile(fileobj=_Rejoined(blocks)) as inner:
                yield from _games_in_stream(cast(IO[bytes], inner), name, encoding, depth + 1)
        elif depth == 0 and hasattr(stream, "seekable") and stream.seekable():
            yield from _games_in_zip(stream, name, encoding, depth + 1)
        else:
            # Reading a zip needs seeking, which a pipe or a compressed stream can't do.
            with tempfile.TemporaryFile() as copy:
                _copy_zip(blocks, copy)
                yield from _games_in_zip(copy, name, encoding, depth + 1)
    except RecordError as error:
        error.file = name
        yield error
    except _DAMAGE as error:
        yield _unreadable(error, name)


def _games_in_file(path: str, encoding: str | None) -> _Found:
    try:
        with open(path, "rb") as file:
            yield from _games_in_stream(file, path, encoding)
    except OSError as error:
        yield _unreadable(error, path)


def _games_in_zip(stream: IO[bytes], name: str | None, encoding: str | None, depth: int) -> _Found:
    is_empty = True
    # zipfile holds the archive's whole index in memory, unlike the games.
    with zipfile.ZipFile(stream) as archive:
        for member in archive.infolist():
            parts = member.filename.split("/")
            if parts[-1] and not any(map(is_hidden, parts)):
                is_empty = False
                path = f"{name}/{member.filename}" if name else member.filename
                yield from _games_in_member(archive, member, path, encoding, depth)
    if is_empty:
        raise RecordError("the archive holds no files")


def _games_in_member(
    archive: zipfile.ZipFile, member: zipfile.ZipInfo, name: str, encoding: str | None, depth: int
) -> _Found:
    if member.flag_bits & _ENCRYPTED:
        yield RecordError("it is locked with a password", file=name)
    elif member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        # zipfile unpacks the other methods with no bound on memory.
        yield RecordError("only stored and deflated zip files are read", file=name)
    else:
        try:
            with archive.open(member) as file:
                yield from _games_in_stream(file, name, encoding, depth)
        except _DAMAGE as error:
            yield _unreadable(error, name)


def _copy_zip(blocks: Iterator[bytes], copy: IO[bytes]) -> None:
    for block in blocks:
        copy.write(block)
        if copy.tell() > _COPIED_ZIP_BYTES:
            raise RecordError(
                f"a zip in a pipe or an archive is over the limit of {_COPIED_ZIP_BYTES:,} "
                "bytes: save it as a file"
            )


def _blocks(stream: IO[Any]) -> Iterator[Any]:
    # read1 returns what a pipe holds now, where read would wait for a whole block.
    has_read1 = isinstance(stream, io.BufferedReader | gzip.GzipFile)
    read = cast(io.BufferedIOBase, stream).read1 if has_read1 else stream.read
    while block := read(_BLOCK):
        yield block


def _unreadable(error: Exception, name: str | None) -> RecordError:
    cause = getattr(error, "strerror", None) or str(error) or "it is cut short"
    if isinstance(error, zipfile.BadZipFile):
        cause = f"the zip is damaged or cut short ({cause})"
    return RecordError(f"can't read it: {cause}", file=name)


class _Rejoined(io.RawIOBase):
    """Turns blocks back into a stream, after the first was read to detect the format."""

    def __init__(self, blocks: Iterator[bytes]) -> None:
        self._blocks = blocks
        self._block = io.BytesIO()

    def read(self, size: int = -1) -> bytes:
        data = self._block.read(size)
        while len(data) != size and (block := next(self._blocks, None)):
            self._block = io.BytesIO(block)
            data += self._block.read(size - len(data))
        return data
