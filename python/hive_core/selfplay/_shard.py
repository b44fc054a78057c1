"""A shard holds some whole games as the arrays of one `.npz` file. This writes and reads them."""

import io
import json
import math
import os
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hive_core import encoding
from hive_core._errors import HiveError, printable
from hive_core._frozen import Versioned
from hive_core._native import NUM_ACTIONS, OBSERVATION_SHAPE, Board
from hive_core._system.files import files_under

VERSION = 1
"""The version of the shard format."""


class ShardError(HiveError):
    """A file that isn't a valid shard. `path` is the file, and `reason` the cause."""

    __module__ = "hive_core.selfplay"

    path: Path
    reason: str

    def __init__(self, path: Path, reason: str) -> None:
        super().__init__(path, reason)
        self.path = path
        self.reason = reason

    def __str__(self) -> str:
        return printable(f"{self.path}: {self.reason}")


class LaterVersionError(Exception):
    """Marks a `ShardError` for a file from a later release, which the user shouldn't delete."""


class SparsePolicies:
    """The dense forms of the legal actions and policies that a `Shard` or a `Batch` holds."""

    legal_offsets: NDArray[np.int64]
    legal_actions: NDArray[np.int16]
    policies: NDArray[np.float32]

    def masks(self) -> NDArray[np.bool_]:
        """The legal actions as `(positions, NUM_ACTIONS)`: 5.5 kB a position."""
        return self._spread(np.ones(len(self.legal_actions), np.bool_))

    def dense_policies(self) -> NDArray[np.float32]:
        """The policies as `(positions, NUM_ACTIONS)`: 22 kB a position."""
        return self._spread(self.policies)

    def _spread(self, sparse: NDArray[Any]) -> NDArray[Any]:
        counts = np.diff(self.legal_offsets)
        dense = np.zeros((len(counts), NUM_ACTIONS), sparse.dtype)
        dense[np.arange(len(counts)).repeat(counts), self.legal_actions] = sparse
        return dense


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Shard(SparsePolicies, Versioned):
    """The games of one file. `len` counts its positions: those from which a move was played."""

    __module__ = "hive_core.selfplay"

    settings: dict[str, Any]
    """The settings of the run that played the games."""
    game_numbers: NDArray[np.int64] = field(metadata={"dtype": "i8"})
    """Each game's number in its run, from 0."""
    game_strings: NDArray[np.bytes_] = field(metadata={"dtype": "S"})
    """Each game as a UHP game string, in ASCII."""
    results: NDArray[np.int8] = field(metadata={"dtype": "i1"})
    """For each game, 1 if White won, -1 if Black won, and otherwise 0."""
    truncated: NDArray[np.bool_] = field(metadata={"dtype": "b1"})
    """For each game, whether it has no result: `max_plies` stopped it, or its record gave none."""
    game_offsets: NDArray[np.int64] = field(metadata={"dtype": "i8"})
    """Game `g` has the positions from `game_offsets[g]` up to `game_offsets[g + 1]`."""
    observations: NDArray[np.int8] = field(metadata={"dtype": "i1"})
    """Each position, as `encoding.observe` gives it."""
    actions: NDArray[np.int16] = field(metadata={"dtype": "i2"})
    """The action that was played in each position."""
    values: NDArray[np.float32] = field(metadata={"dtype": "f4"})
    """The search's value of each position, for the side to move."""
    outcomes: NDArray[np.int8] = field(metadata={"dtype": "i1"})
    """For each position, its game's result for the side to move."""
    legal_offsets: NDArray[np.int64] = field(metadata={"dtype": "i8"})
    """Position `p` has the legal actions from `legal_offsets[p]` up to `legal_offsets[p + 1]`."""
    legal_actions: NDArray[np.int16] = field(metadata={"dtype": "i2"})
    """The legal actions of all positions, end to end."""
    policies: NDArray[np.float32] = field(metadata={"dtype": "f4"})
    """The search's probability of each legal action."""

    def __len__(self) -> int:
        return len(self.actions)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Shard):
            return NotImplemented
        arrays = ((getattr(self, name), getattr(other, name)) for name in _DTYPES)
        return self.settings == other.settings and all(np.array_equal(*pair) for pair in arrays)

    def __repr__(self) -> str:
        return f"<Shard of {len(self.game_numbers)} games, {len(self)} positions>"

    @property
    def has_outcome(self) -> NDArray[np.bool_]:
        """For each position, whether its game has a result. If not, its outcome of 0 is no draw."""
        return (~self.truncated).repeat(np.diff(self.game_offsets))

    def boards(self) -> list[Board]:
        """Each game's last position, with its history."""
        rules = {name: self.settings[name] for name in ("tournament", "repetition")}
        return [Board(text.decode(), **rules) for text in self.game_strings]


_DTYPES: dict[str, str] = {f.name: f.metadata["dtype"] for f in fields(Shard) if f.metadata}
_VERSIONS = {"version": VERSION, "encoding_version": encoding.VERSION}


def dumps(shard: Shard) -> bytes:
    """The bytes of the shard's file. They hold no date, so equal shards give equal files."""
    contents = {
        **_VERSIONS,
        "settings": json.dumps(shard.settings),
        **{name: getattr(shard, name) for name in _DTYPES},
    }
    buffer = io.BytesIO()
    # `savez_compressed` has a fixed compression level, which can cost more than a small search.
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, array in contents.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.save(member, array, allow_pickle=False)
    return buffer.getvalue()


def load(
    path: str | os.PathLike[str], *, on_error: Callable[[ShardError], object] | None = None
) -> Iterator[Shard]:
    """Read the shard in a file, or those in all `.npz` files under a folder, one at a time.

    Files are read in the order of their names. A damaged one raises `ShardError`. With `on_error`,
    that function is called with the error instead, and reading goes on.

    >>> from hive_core import selfplay
    >>> summary = selfplay.run("games", 2, simulations=4, max_plies=5)
    >>> [shard.observations.shape for shard in selfplay.load("games")]
    [(10, 28, 10)]
    """
    return read_each(shard_files(Path(path)), on_error)


def shard_files(source: Path) -> list[Path]:
    """The file `source`, or the shards under that folder. There is at least one."""
    source.stat()
    files = list(_files_in(source)) if source.is_dir() else [source]
    if not files:
        raise HiveError(f"there are no shards in {printable(str(source))}")
    return files


def _files_in(folder: Path) -> Iterator[Path]:
    for found in files_under(folder):
        if isinstance(found, OSError):
            raise found
        if found.lower().endswith(".npz"):
            yield Path(found)


def read_each(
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


def read(path: Path) -> Shard:
    """The shard in a file, checked."""
    try:
        data = path.read_bytes()
    except OSError as error:
        raise ShardError(path, f"can't be read: {error.strerror}") from None
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            return _unpack(archive)
    except LaterVersionError as error:
        raise ShardError(path, str(error)) from error
    except MemoryError as error:  # The file may be sound, so it mustn't be called damaged.
        raise MemoryError(f"can't hold {printable(str(path))}: {error}") from None
    except Exception as error:  # zipfile, zlib and NumPy raise many different classes.
        raise ShardError(path, f"damaged, or not a shard: {error}") from None


def _unpack(archive: zipfile.ZipFile) -> Shard:
    def array(name: str) -> NDArray[Any]:
        if f"{name}.npy" not in archive.namelist():
            raise ValueError(f"it has no array {name!r}")
        # The whole member is read first, as only that checks its CRC.
        return _array_in(archive.read(f"{name}.npy"))

    for name, known in _VERSIONS.items():
        if (version := array(name).item()) != known:
            raise LaterVersionError(f"its {name} is {version!r}; this release reads {known}")
    arrays = {name: array(name) for name in _DTYPES}
    for name, dtype in _DTYPES.items():
        if not arrays[name].dtype.str[1:].startswith(dtype):
            raise ValueError(f"{name} is of {arrays[name].dtype}, not {np.dtype(dtype).name}")
    settings = json.loads(array("settings").item())
    if not isinstance(settings, dict) or not {"tournament", "repetition"} <= settings.keys():
        raise ValueError("its settings lack the rules")
    shard = Shard(settings=settings, **arrays)
    _check_agreement(shard)
    return shard


def _array_in(contents: bytes) -> NDArray[Any]:
    """The array of an `.npy` file. A header that overstates its size must not exhaust memory."""
    file = io.BytesIO(contents)
    is_first_format = np.lib.format.read_magic(file) == (1, 0)
    shape, _, dtype = (
        np.lib.format.read_array_header_1_0(file)
        if is_first_format
        else np.lib.format.read_array_header_2_0(file)
    )
    if math.prod(shape) * dtype.itemsize > len(contents):
        raise ValueError(f"an array is too short for its shape {shape}")
    array: NDArray[Any] = np.load(io.BytesIO(contents), allow_pickle=False)
    return array


def _check_agreement(shard: Shard) -> None:
    games, positions, legal = shard.game_numbers.size, shard.actions.size, shard.policies.size
    shapes = {
        **dict.fromkeys(["game_numbers", "game_strings", "results", "truncated"], (games,)),
        **dict.fromkeys(["actions", "values", "outcomes"], (positions,)),
        **dict.fromkeys(["legal_actions", "policies"], (legal,)),
        "observations": (positions, *OBSERVATION_SHAPE),
        "game_offsets": (games + 1,),
        "legal_offsets": (positions + 1,),
    }
    for name, shape in shapes.items():
        if (found := getattr(shard, name).shape) != shape:
            raise ValueError(f"{name} has the shape {found}, not {shape}")
    for name, end in ("game_offsets", positions), ("legal_offsets", legal):
        offsets = getattr(shard, name)
        if offsets[0] != 0 or offsets[-1] != end or (np.diff(offsets) <= 0).any():
            raise ValueError(f"{name} doesn't rise from 0 to {end}")
    for name in "actions", "legal_actions":
        actions = getattr(shard, name)
        if ((actions < 0) | (actions >= NUM_ACTIONS)).any():
            raise ValueError(f"{name} has a number that is no action")
