"""The collections of games that the board lists and explores: databases, and files of records."""

from collections.abc import Callable, Iterator, Mapping
from copy import copy
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Condition, Thread
from typing import Any

from hive_core._browser.pgn_file import PgnFile
from hive_core._errors import HiveError, RecordError
from hive_core._native import Board
from hive_core._text.narration import title
from hive_core.database import Database, Entry
from hive_core.records import Game

PAGE = 50
"""How many games a list shows at a time."""

Line = dict[str, Any]
Reader = Callable[[Callable[[RecordError], object]], Iterator[Game]]
"""Yields games, and passes each bad one to the function that it is given."""

_RESULTS = {"WhiteWins": "White won", "BlackWins": "Black won", "Draw": "Draw"}
_EXPLORED_GAMES = 8
_MOST_PROBLEMS = 20
# The first games are listed at once. Later batches are large, because those are added faster.
_FIRST_BATCH = 200
_BATCH = 5000


class Shelf:
    """A database, as the page lists and explores it."""

    file: PgnFile | None = None
    """Where edits can be saved back."""

    def __init__(self, name: str, database: Database) -> None:
        self.name = name
        self._given = database

    @property
    def database(self) -> Database:
        """The games."""
        return self._given

    def page(self, text: str, offset: int) -> dict[str, Any]:
        """One page of the games that have this text in a tag."""
        entries = self.database.entries(limit=PAGE, offset=offset, text=text or None)
        return {"games": [*map(line_of, entries)], "total": self.database.count(text=text or None)}

    def get(self, id: int) -> Game:
        """The game that a line names."""
        return self.database.get(id)

    def explore(self, board: Board, player: str, color: str) -> dict[str, Any]:
        """The moves that were played in a position, and the latest games that reached it."""
        name = player.strip() or None
        side = color if name and color else None
        moves = self.database.explore(board, player=name, color=side)
        games = self.database.entries(board, limit=_EXPLORED_GAMES, player=name, color=side)
        return {
            "moves": [
                {
                    "move": board.uhp(row.move),
                    "games": row.games,
                    "results": [row.white_wins, row.draws, row.black_wins],
                }
                for row in moves[:PAGE]
            ],
            "games": [line_of(entry) | {"ply": entry.ply} for entry in games if entry.plies],
        }

    def close(self) -> None:
        """Let go of the files."""
        self.database.close()


class Archive(Shelf):
    """Records in their own order. A thread reads them into a temporary database."""

    def __init__(self, name: str, read: Reader, file: PgnFile | None = None) -> None:
        self._folder = TemporaryDirectory(prefix="hive-core-board-", ignore_cleanup_errors=True)
        super().__init__(name, Database(Path(self._folder.name, "games.db")))
        self.file = file
        self._lines: list[tuple[str, Line]] = []
        self._problems: list[str] = []
        self._ids: dict[int, int] = {}
        self._count = self._stored = self._bad = 0
        self._is_reading = True
        self._progress = Condition()
        self._thread = Thread(target=self._read, args=(read,), daemon=True)
        self._thread.start()

    def page(self, text: str, offset: int) -> dict[str, Any]:
        """As for a database, but of the games that have been read so far."""
        self._wait(lambda: self._stored > 0)
        is_reading, sought = self._is_reading, text.casefold()
        found = [line for words, line in self._lines[: self._stored] if sought in words]
        unshown = self._bad - len(self._problems)
        return {
            "games": found[offset : offset + PAGE],
            "total": len(found),
            "reading": is_reading,
            "problems": self._problems + [f"and {unshown:,} more"] * (unshown > 0),
        }

    def explore(self, board: Board, player: str, color: str) -> dict[str, Any]:
        """As for a database, and whether more games are still to come."""
        return {"reading": self._is_reading} | super().explore(board, player, color)

    def get(self, id: int) -> Game:
        """The game, with its place among the records, bad ones included, as its `number`."""
        self._wait(lambda: self._stored >= id)
        game = self.database.get(id)
        number, has_own, own = game.tags["GameId"].partition(":")
        game.number, game.tags["GameId"] = int(number), own
        if not has_own:
            del game.tags["GameId"]
        return game

    def write(self, number: int, game: Game, *, anyway: bool) -> None:
        """Save an edited game into the file, in the place of the game of that number."""
        if not self.file:
            raise HiveError("only a PGN file can be saved to")
        self._wait(lambda: False)
        if not (id := self._ids.get(number)):
            raise HiveError(f"{self.name} has no game {number}")
        self.file.replace(number, self.get(id), game, anyway=anyway)
        self.database.replace(id, _numbered(copy(game), number))
        self._lines[id - 1] = _listing(id, game)

    def close(self) -> None:
        """Stop reading, and remove the temporary database."""
        self._is_reading = False
        self._thread.join()
        super().close()
        self._folder.cleanup()

    def _wait(self, is_enough: Callable[[], bool]) -> None:
        with self._progress:
            self._progress.wait_for(lambda: is_enough() or not self._is_reading)

    def _read(self, read: Reader) -> None:
        def refuse(error: RecordError) -> None:
            del self._ids[self._count], self._lines[-1]
            self._report(error)

        games, size = self._listed(read), _FIRST_BATCH
        try:
            while added := self.database.add(islice(games, size), on_error=refuse):
                with self._progress:
                    self._stored += added
                    if added < size and not self._bad:
                        break
                    self._progress.notify_all()
                size = _BATCH
        except (HiveError, OSError) as error:
            self._report(error)
        finally:
            with self._progress:
                self._is_reading = False
                self._progress.notify_all()

    def _listed(self, read: Reader) -> Iterator[Game]:
        def skip(error: RecordError) -> None:
            self._count += 1
            self._report(error)

        for game in read(skip):
            if not self._is_reading:
                return
            self._count += 1
            id = self._ids[self._count] = len(self._lines) + 1
            self._lines.append(_listing(id, game))
            yield _numbered(game, self._count)

    def _report(self, error: Exception) -> None:
        self._bad += 1
        if len(self._problems) < _MOST_PROBLEMS:
            self._problems.append(str(error))


def line_of(entry: Entry) -> Line:
    """A game's line in a list."""
    return _line(entry.id, entry.tags, entry.game_type, entry.plies, entry.result)


def _line(id: int, tags: Mapping[str, str], kind: str, plies: int, result: str | None) -> Line:
    facts = [kind, f"{plies} plies", tags.get("Date"), _RESULTS.get(result or "")]
    if "PuzzlePly" in tags:  # Its length and its result would give the solution away.
        facts = ["Puzzle", kind, tags.get("Date")]
    return {"id": id, "title": title(tags), "facts": " \N{MIDDLE DOT} ".join(filter(None, facts))}


def _listing(id: int, game: Game) -> tuple[str, Line]:
    words = "\n".join(game.tags.values()).casefold()
    return words, _line(id, game.tags, game.game_type, len(game.moves), game.result)


def _numbered(game: Game, number: int) -> Game:
    """A database merges equal games, unless a tag such as `GameId` tells them apart."""
    own = game.tags.get("GameId")
    game.tags["GameId"] = str(number) if own is None else f"{number}:{own}"
    return game
