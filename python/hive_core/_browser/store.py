"""My games: the user's own database, in which the live board saves each change.

A set-up may break any rule, so it is kept in a tag of a game without moves. A game that another
board has changed or deleted meanwhile is stored anew, so both versions are kept.
"""

import json
import os
from contextlib import suppress
from copy import copy
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from threading import Lock
from typing import Any

from platformdirs import user_data_path

from hive_core import records
from hive_core._browser.draft import Draft
from hive_core._browser.shelves import PAGE, Line, Shelf, line_of
from hive_core._errors import HiveError
from hive_core._native import Board
from hive_core._system.files import exclusive
from hive_core._values import Color, Hex, Piece
from hive_core.database import ConflictError, Database, Entry
from hive_core.records import Game

_SET_UP = "BoardSetUp"
_SAVED = "BoardSaved"
_DAMAGE = (ValueError, LookupError, TypeError, OverflowError, RecursionError)


@dataclass(eq=False)
class Slot:
    """Where one game or set-up is kept, through all its changes."""

    contents: Game | None = None
    """The latest state. The same state isn't saved again."""
    stored: Game | None = None
    """The game as the database last had it. Its `number` is its id."""
    origin: tuple[Shelf, int] | None = None
    """The file and the game in it that this began as."""
    listed: tuple[Shelf, int] | None = None
    """The list and the id under which it was opened."""


class Store(Shelf):
    """The database of saved work. What can't be written stays in memory, and is tried again."""

    def __init__(self, folder: Path | None = None) -> None:
        home = os.environ.get("HIVE_CORE_HOME") or user_data_path("hive-core", appauthor=False)
        self.name = "My games"
        self.path = Path(folder or home, "games.db")
        self.problem = ""
        """Why some work isn't on the disk, or "" if it all is."""
        self._database: Database | None = None
        self._opening = Lock()
        self._unwritten: dict[Slot, None] = {}
        self._unreadable: list[str] = []

    @property
    def database(self) -> Database:
        """It is opened at first use, so that a board works even where it can't be."""
        with self._opening:
            if self._database is None:
                try:
                    self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                    with suppress(FileExistsError):
                        self.path.touch(mode=0o600, exist_ok=False)
                except OSError as error:
                    raise HiveError(f"can't write to {self.path}: {error.strerror}") from None
                self._database = Database(self.path)
                self._take_in_files(self._database)
            return self._database

    def save(self, *works: tuple[Slot, Game | Draft]) -> None:
        """Write each of these that has changed, and whatever failed before."""
        self.problem = ""
        for slot, work in works:
            game = game_of(work)
            is_changed = game != slot.contents
            if is_changed and (slot.stored or slot in self._unwritten or not _is_empty(work)):
                slot.contents, self._unwritten[slot] = game, None
        for slot in list(self._unwritten):
            try:
                self._write(slot)
            except HiveError as error:
                self.problem = str(error)
            else:
                del self._unwritten[slot]

    def page(self, text: str, offset: int) -> dict[str, Any]:
        """The board's own work, last changed first, and then any games added by other means."""
        own = self.database.entries(limit=None, own=True, text=text or None)
        own.sort(key=lambda entry: entry.tags.get(_SAVED, ""), reverse=True)
        shown = own[offset : offset + PAGE]
        shown += self.database.entries(
            limit=PAGE - len(shown), offset=max(0, offset - len(own)), own=False, text=text or None
        )
        total = self.database.count(text=text or None)
        return {"games": [*map(_line, shown)], "total": total, "problems": self._unreadable}

    def get(self, id: int) -> Game:
        """The game, as the user left it."""
        return _unstamped(self.database.get(id))

    def load(self, id: int) -> tuple[Slot, Game | Draft]:
        """A saved work, with the slot that saves its later changes in the same place."""
        stored = self.database.get(id)
        work: Game | Draft = _unstamped(stored)
        if _SET_UP in stored.tags and not stored.moves:
            with suppress(*_DAMAGE):  # The tag may have come with someone's record.
                work = _draft_of(stored.board(), json.loads(stored.tags[_SET_UP]))
        return Slot(game_of(work), stored=stored), work

    def close(self) -> None:
        """Close the database, if it was opened."""
        if self._database is not None:
            self._database.close()

    def _write(self, slot: Slot) -> None:
        assert slot.contents is not None
        game = _stamped(slot.contents, datetime.now(UTC))
        game.number = None
        if slot.stored and slot.stored.number:
            with suppress(ConflictError):
                self.database.replace(slot.stored.number, game, expected=slot.stored)
                game.number = slot.stored.number
        game.number = game.number or self.database.insert(game)
        slot.stored = game

    def _take_in_files(self, database: Database) -> None:
        """Move in the JSON files of version 1. Each stays beside the database, renamed."""
        folder = self.path.with_name("board")
        if not (paths := sorted(folder.glob("*.json"))):
            return
        # If another board holds the lock, it is doing the same.
        with suppress(HiveError, OSError), exclusive(folder):
            for path in filter(Path.exists, paths):
                try:
                    database.insert(_stamped(game_of(_work_in(path)), _time_of(path)))
                    path.rename(path.with_suffix(".imported"))
                except (OSError, *_DAMAGE) as error:
                    self._unreadable.append(f"{path} can't be taken in: {error}")


def game_of(work: Game | Draft) -> Game:
    """The game that stands for some work in the database."""
    if isinstance(work, Game):
        return work
    stacks = [[q, r, [*stack]] for (q, r), stack in work.stacks.items()]
    fields = {"stacks": stacks, "turn": work.turn, "last_moved": work.last_moved}
    tournament, repetition = work.options["tournament"], work.options["repetition"]
    board = Board(work.game_type, tournament=tournament, repetition=repetition)
    return Game.from_board(board, tags={_SET_UP: json.dumps(fields)})


def _draft_of(board: Board, fields: dict[str, Any]) -> Draft:
    draft = Draft(board)
    for q, r, stack in fields["stacks"]:
        draft.stacks[Hex(int(q), int(r))] = [*map(Piece, stack)]
    draft.turn = Color(fields["turn"])
    draft.last_moved = fields["last_moved"] and Piece(fields["last_moved"])
    return draft


def _work_in(path: Path) -> Game | Draft:
    contents = json.loads(path.read_bytes())
    if contents["version"] != 1:
        raise HiveError(f"it has version {contents['version']!r}, and this release reads 1")
    board = Board(contents["game"], **contents["options"])
    if "pgn" not in contents:
        return _draft_of(board, contents)
    (game,) = records.loads(contents["pgn"])
    return game._with_board(board)


def _time_of(path: Path) -> datetime:
    try:
        return datetime.strptime(path.name[:22], "%Y%m%d-%H%M%S-%f").replace(tzinfo=UTC)
    except ValueError:  # The user may have renamed the file.
        return datetime.fromtimestamp(path.stat().st_mtime, UTC)


def _stamped(game: Game, time: datetime) -> Game:
    game = copy(game)
    game.tags[_SAVED] = time.isoformat(timespec="microseconds")
    return game


def _unstamped(game: Game) -> Game:
    game = copy(game)
    game.tags.pop(_SAVED, None)
    return game


def _line(entry: Entry) -> Line:
    line = line_of(entry)
    if _SET_UP in entry.tags and not entry.plies:
        line |= {"title": "A set-up", "facts": entry.game_type}
    with suppress(KeyError, ValueError, OverflowError):
        saved = datetime.fromisoformat(entry.tags[_SAVED]).astimezone()
        line["facts"] += f" \N{MIDDLE DOT} saved {saved:%Y-%m-%d %H:%M}"
    return line


def _is_empty(work: Game | Draft) -> bool:
    if isinstance(work, Draft):
        return not work.stacks
    return not (work.board().stacks() or work.comments)
