"""The live board's games and set-ups, saved as one JSON file each in the user's data folder.

A file is never changed, and its name is never used again. A save writes a new file, and then
removes the one that the work came from. So boards can share the folder without a lock: if two
change the same game, both versions are kept.
"""

import json
import os
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from platformdirs import user_data_path

from hive_core import records
from hive_core._browser.draft import Draft
from hive_core._errors import HiveError
from hive_core._native import Board
from hive_core._system.files import drafting
from hive_core._text.narration import title
from hive_core._values import Color, Hex, Piece
from hive_core.records import Game

_VERSION = 1
_DAMAGE = (ValueError, LookupError, TypeError, RecursionError)

Contents = dict[str, Any]


@dataclass(eq=False)
class Slot:
    """Where one game or set-up is kept, through all its changes."""

    contents: Contents | None = None
    """The latest state. The same state isn't saved again."""
    name: str | None = None
    """The file that the next save replaces."""


class Store:
    """The folder of saved work. What can't be written stays in memory, and is tried again."""

    def __init__(self, folder: Path | None = None) -> None:
        home = os.environ.get("HIVE_CORE_HOME") or user_data_path("hive-core", appauthor=False)
        self.folder = folder or Path(home, "board")
        self.problem = ""
        """Why some work isn't on the disk, or "" if it all is."""
        self._unwritten: dict[Slot, str] = {}

    def save(self, *works: tuple[Slot, Game | Draft]) -> None:
        """Write each of these that has changed, and whatever failed before."""
        self.problem = ""
        for slot, work in works:
            try:
                contents = contents_of(work)
            except HiveError as error:
                self.problem = str(error)
                continue
            if contents != slot.contents and (self._holds(slot) or not _is_empty(work)):
                slot.contents = contents
                self._unwritten[slot] = _new_name()
        for slot, name in list(self._unwritten.items()):
            try:
                self._write(slot, name)
            except OSError as error:
                self.problem = f"can't write to {self.folder}: {error.strerror}"
            else:
                del self._unwritten[slot]

    def summaries(self, shown: Slot) -> list[dict[str, str]]:
        """A line for each saved work, the latest first, but for the one that is shown."""
        hidden = {shown.name, self._unwritten.get(shown)}
        return [self._summary(name) for name in sorted(self._names() - hidden, reverse=True)]

    def load(self, name: str) -> tuple[Slot, Game | Draft]:
        """The work that a summary names."""
        if name not in self._names():
            raise HiveError("another board has changed this since it was listed")
        slot = self._read(name)
        try:
            return slot, _work_of(slot.contents or {})
        except _DAMAGE as error:
            raise HiveError(f"{self.folder / name} is damaged: {error}") from None

    def _holds(self, slot: Slot) -> bool:
        return slot.name is not None or slot in self._unwritten

    def _names(self) -> set[str]:
        names = set(self._unwritten.values())
        with suppress(OSError):  # There is no folder yet, or else a save will say what is wrong.
            names.update(name for name in os.listdir(self.folder) if name.endswith(".json"))
        return names

    def _read(self, name: str) -> Slot:
        for slot, unwritten in self._unwritten.items():
            if name == unwritten:
                return slot
        path = self.folder / name
        try:
            contents = json.loads(path.read_bytes())
            version = contents["version"]
        except OSError as error:
            raise HiveError(f"can't read {path}: {error.strerror}") from None
        except _DAMAGE as error:
            raise HiveError(f"{path} is damaged: {error}") from None
        if version != _VERSION:
            raise HiveError(f"{path} has version {version!r}, and this release reads {_VERSION}")
        return Slot(contents, name)

    def _summary(self, name: str) -> dict[str, str]:
        try:
            contents = self._read(name).contents or {}
        except HiveError as error:
            return {"error": str(error)}
        facts = str(contents.get("facts", ""))
        with suppress(ValueError):  # The user may have renamed the file.
            saved = datetime.strptime(name[:15], "%Y%m%d-%H%M%S").replace(tzinfo=UTC)
            facts += f" \N{MIDDLE DOT} {saved.astimezone():%Y-%m-%d %H:%M}"
        return {"name": name, "title": str(contents.get("title", name)), "facts": facts}

    def _write(self, slot: Slot, name: str) -> None:
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with drafting(self.folder / name, ".*.tmp") as file:
            os.chmod(file.name, 0o600)
            file.write(json.dumps(slot.contents).encode())
        if slot.name:
            with suppress(OSError):
                (self.folder / slot.name).unlink()
        slot.name = name


def contents_of(work: Game | Draft) -> Contents:
    """What a file holds. PGN has no place for the rule options, or for an unclaimed draw."""
    if isinstance(work, Draft):
        return {
            "version": _VERSION,
            "title": "A set-up",
            "facts": f"{work.game_type} \N{MIDDLE DOT} {len(work.placed())} pieces",
            "game": work.game_type,
            "options": work.options,
            "stacks": [[q, r, [*stack]] for (q, r), stack in work.stacks.items()],
            "turn": work.turn,
            "last_moved": work.last_moved,
        }
    board = work.board()
    return {
        "version": _VERSION,
        "title": title(work.tags),
        "facts": f"{work.game_type} \N{MIDDLE DOT} {len(work.moves)} plies",
        "game": board.game_string(),
        "options": {"tournament": board.tournament, "repetition": board.repetition},
        "pgn": records.dumps(work),
    }


def _work_of(contents: Contents) -> Game | Draft:
    board = Board(contents["game"], **contents["options"])
    if "pgn" in contents:
        (game,) = records.loads(contents["pgn"])
        return game._with_board(board)
    draft = Draft(board)
    for q, r, stack in contents["stacks"]:
        draft.stacks[Hex(q, r)] = [*map(Piece, stack)]
    draft.turn = Color(contents["turn"])
    draft.last_moved = contents["last_moved"] and Piece(contents["last_moved"])
    return draft


def _is_empty(work: Game | Draft) -> bool:
    if isinstance(work, Draft):
        return not work.stacks
    return not (work.board().stacks() or work.comments)


def _new_name() -> str:
    return f"{datetime.now(UTC):%Y%m%d-%H%M%S-%f}-{os.urandom(4).hex()}.json"
