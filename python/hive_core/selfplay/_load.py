"""Reading shards back."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path

from hive_core._errors import HiveError
from hive_core._system.files import files_under
from hive_core._text.printable import printable
from hive_core.selfplay._shard import Shard, ShardError, read


def load(
    path: str | os.PathLike[str], *, on_error: Callable[[ShardError], object] | None = None
) -> Iterator[Shard]:
    """The shard in a file, or those in all `.npz` files under a folder: by name, one at a time.

    A damaged shard raises `ShardError`. With `on_error`, the error goes there and reading goes on.
    """
    source = Path(path)
    source.stat()
    files = list(_shard_files(source)) if source.is_dir() else [source]
    if not files:
        raise HiveError(f"there are no shards in {printable(str(source))}")
    return _read_each(files, on_error)


def _shard_files(folder: Path) -> Iterator[Path]:
    for found in files_under(folder):
        if isinstance(found, OSError):
            raise found
        if found.lower().endswith(".npz"):
            yield Path(found)


def _read_each(
    files: list[Path], on_error: Callable[[ShardError], object] | None
) -> Iterator[Shard]:
    for file in files:
        try:
            shard = read(file)
        except ShardError as error:
            if on_error is None:
                raise
            on_error(error)
        else:
            yield shard
