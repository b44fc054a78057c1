"""`Database`, and the results of its searches."""

import json
import os
import time
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from sqlite3 import Connection
from typing import Self, Unpack

import numpy as np

from hive_core import Board, Color, HiveError, Move, RecordError, __version__, _native, records
from hive_core._errors import printable
from hive_core._frozen import Versioned
from hive_core._system.arguments import whole
from hive_core._system.files import replacing
from hive_core.database import _reviews, _writing
from hive_core.database._file import File
from hive_core.database._filters import Filters, Search
from hive_core.database._report import Report, report_of
from hive_core.database._rows import COLUMNS, Row, game_of, row_of
from hive_core.database._writing import COUNTS, GAME, Positions, positions_of
from hive_core.review import Review

# A transaction rewrites most pages of `positions`, so few large ones are quickest. These bound the
# memory, the wait of another writer, and what a crash loses.
_BATCH_POSITIONS = 400_000
_BATCH_GAMES = 10_000
_BATCH_SECONDS = 10
_GAMES_IN_A_CALL = 128


class ConflictError(HiveError):
    """A game that wasn't replaced, because someone else had changed or deleted it."""

    __module__ = "hive_core.database"


@dataclass(frozen=True, kw_only=True)
class ExploredMove(Versioned):
    """A move that was played in a position. `games` also counts those without a result."""

    __module__ = "hive_core.database"

    move: Move
    games: int
    white_wins: int
    draws: int
    black_wins: int


@dataclass(frozen=True, kw_only=True)
class Entry(Versioned):
    """A game in a list, without its moves. What its record doesn't say is None.

    `date` is such as `2024-05-01`. `ply` is when the game first reached the position sought.
    """

    __module__ = "hive_core.database"

    id: int
    game_type: str
    white: str | None
    black: str | None
    date: str | None
    result: str | None
    plies: int
    tags: dict[str, str]
    ply: int | None


class Database:
    """Games in one SQLite file, which is made if it is missing, unless `create` is false.

    Threads may share the object, and processes the file. Each change is saved before its method
    returns. A game's id never changes, and is never given to another. The searches take `Filters`,
    and a board, which stands for its position in any rotation, mirror image or order of moves.

    >>> from hive_core import records
    >>> with Database("club.db") as games:
    ...     games.add(records.loads("Base;;;wG1;bS1 wG1-"))
    ...     [(str(row.move.piece), row.games) for row in games.explore(Board("Base;;;wG1"))]
    1
    [('bS1', 1)]
    """

    __module__ = "hive_core.database"

    def __init__(self, path: str | os.PathLike[str], *, create: bool = True) -> None:
        self._path = os.fsdecode(path)
        self._file = File(self._path, create=create)

    def add(
        self,
        games: records.Game | Iterable[records.Game],
        *,
        on_error: Callable[[RecordError], object] | None = None,
    ) -> int:
        """Store the games that aren't there yet, and return how many they were.

        A game is there if one has the same moves, in any orientation, and no tag that tells them
        apart. That one then gains the tags that it lacks, and the annotations if it has none.

        A game that can't be stored raises `RecordError`, or is passed to `on_error`. Whatever stops
        the adding, the games before it are kept.
        """
        if isinstance(games, str | os.PathLike):
            raise TypeError("games must be records.Games: give records.read(path)")
        added, batch = 0, _Batch(on_error)
        try:
            for game in [games] if isinstance(games, records.Game) else games:
                batch.take(game)
                if batch.is_full():
                    added += batch.store(self._file)
        finally:
            added += batch.store(self._file)
        return added

    def insert(self, game: records.Game) -> int:
        """Store a user's own game, even if another has the same moves, and return its id."""
        row = _row(game)
        with self._file.transaction(write=True) as sql:
            return _writing.insert(sql, row)

    def get(self, id: int) -> records.Game:
        """The game with this id. Its `number` is the id, and its `file` is the database."""
        with self._file.transaction() as sql:
            row = self._stored(sql, id)
        return self._game(id, row)

    def replace(self, id: int, game: records.Game, *, expected: records.Game | None = None) -> None:
        """Put `game` in the place of a stored one. If the moves differ, its reviews are deleted.

        `expected` is the game as it was last read or saved. If the stored one is no longer that,
        this raises `ConflictError` and changes nothing.
        """
        new, seen = _row(game), None if expected is None else _row(expected)
        with self._file.transaction(write=True) as sql:
            old = self._stored(sql, id, HiveError if seen is None else ConflictError)
            # Another release may write the same game as other bytes.
            if seen is not None and seen != old and seen != _row(self._game(id, old)):
                raise ConflictError(f"game {id} of {printable(self._path)} was changed meanwhile")
            _writing.replace(sql, int(id), old, new)

    def delete(self, id: int) -> None:
        """Remove a game, with its reviews and its part in the explorer's counts."""
        with self._file.transaction(write=True) as sql:
            row = self._stored(sql, id)
            _writing.delete(sql, int(id), row)

    def find(
        self, board: Board | None = None, **filters: Unpack[Filters]
    ) -> Iterator[records.Game]:
        """Yield the games, as `get` gives them, in the order in which they were stored."""
        return (self._game(id, row) for id, row in self._rows(self._ids(Search(board, filters))))

    def count(self, board: Board | None = None, **filters: Unpack[Filters]) -> int:
        """How many games `find` would yield."""
        search = Search(board, filters)
        with self._file.transaction() as sql:
            if not search.is_filtered and (total := search.total(sql)):
                return total
            query = f"SELECT count(*) {search.source(sql)}"
            return int(sql.execute(query, search.values).fetchone()[0])

    def entries(
        self,
        board: Board | None = None,
        *,
        limit: int | None = 50,
        offset: int = 0,
        **filters: Unpack[Filters],
    ) -> list[Entry]:
        """One page of a search, with the latest date first, and then the last stored.

        Games without a date come last. No game is replayed. A `limit` of None gives them all.
        """
        search = Search(board, filters)
        page = -1 if limit is None else whole("limit", limit, 0), whole("offset", offset, 0)
        names = ("id", "game_type", "white", "black", "date", "result", "plies", "tags")
        with self._file.transaction() as sql:
            query = f"""SELECT {", ".join(f"g.{name}" for name in names)},
                {"NULL" if board is None else "p.ply"} {search.source(sql, by_date=True)}
                ORDER BY g.date DESC, g.id DESC LIMIT {page[0]} OFFSET {page[1]}"""
            return [
                Entry(**dict(zip(names, columns, strict=False)), tags=json.loads(tags), ply=ply)
                for *columns, tags, ply in sql.execute(query, search.values).fetchall()
            ]

    def game_types(self, **filters: Unpack[Filters]) -> dict[str, int]:
        """How many games each game type has, with the commonest first."""
        search = Search(None, filters)
        with self._file.transaction() as sql:
            query = f"SELECT game_type, count(*) {search.source(sql)} GROUP BY 1 ORDER BY 2 DESC, 1"
            return dict(sql.execute(query, search.values))

    def explore(self, board: Board, **filters: Unpack[Filters]) -> list[ExploredMove]:
        """The moves that were played in a position, most played first. All are legal on `board`.

        Moves that are symmetric twins share a row. A game counts once, for the move that it played
        on first reaching the position. Only games of the board's game type count.
        """
        if board is None:
            raise TypeError("board must be a hive_core.Board, not NoneType")
        search, found = Search(board, filters), []
        with self._file.transaction() as sql:
            if not search.is_filtered:
                query = """SELECT move, games, white_wins, draws, black_wins FROM totals
                    WHERE key = :key AND game_type = :board_type"""
                found = sql.execute(query, search.values).fetchall()
            if not found:
                query = f"SELECT p.move, {COUNTS} {search.source(sql)} GROUP BY 1"
                found = sql.execute(query, search.values).fetchall()
        found.sort(key=lambda row: (-row[1], row[0]))
        return [
            ExploredMove(move=move, games=games, white_wins=white, draws=draws, black_wins=black)
            for code, games, white, draws, black in found
            if code and (move := board.unpack_move(code, canonical=True)) is not None
        ]

    def write_book(
        self,
        path: str | os.PathLike[str],
        *,
        plies: int = 12,
        min_games: int = 2,
        **filters: Unpack[Filters],
    ) -> int:
        """Write an opening book for `Engine(book=path)`, and return how many moves it holds.

        It has each move of the games' first `plies` that `min_games` or more of them played. A
        move's weight is its number of games.
        """
        search = Search(None, filters)
        query = f"""SELECT g.game_type, p.key, p.move, count(*)
            FROM positions AS p CROSS JOIN games AS g
            WHERE p.ply < {whole("plies", plies, 1)} AND p.move AND g.id = p.game
                AND {search.condition}
            GROUP BY 2, 1, 3 HAVING count(*) >= {whole("min_games", min_games, 1)}"""
        with self._file.transaction() as sql:
            found = sql.execute(query, search.values).fetchall()
        if not found:
            raise HiveError(f"no move was played in {min_games} or more games: no book was written")
        contents = _native.write_book(*map(list, zip(*found, strict=True)))
        with replacing(path, inputs=[self._file.path]) as file:
            file.buffer.write(contents)
        return len(found)

    def review(self, id: int, settings: Mapping[str, object] | None = None) -> Review | None:
        """A game's stored review with these settings, or else None. By default, its latest."""
        with self._file.transaction() as sql:
            row = self._stored(sql, id)
            found = sql.execute(
                """SELECT review FROM reviews WHERE game = ? AND settings = coalesce(?, settings)
                ORDER BY id DESC""",
                [int(id), None if settings is None else _reviews.settings_text(settings)],
            ).fetchone()
        if found is None:
            return None
        game = self._game(id, row)
        try:
            return _reviews.loads(found[0], game)
        except (ValueError, TypeError, LookupError) as error:
            raise RecordError(f"its review is damaged: {error}", file=self._path, game=id) from None

    def save_review(self, id: int, review: Review, settings: Mapping[str, object]) -> None:
        """Store a game's review, under settings that JSON can hold, such as `{"nodes": 5000}`.

        Raises `ConflictError` if the stored game doesn't have the moves that were reviewed.
        """
        values = _reviews.settings_text(settings), __version__, _reviews.dumps(review)
        start, _, _, *moves = review.game.board().game_string().split(";")
        with self._file.transaction(write=True) as sql:
            stored = self._stored(sql, id, ConflictError).game_string.split(";")
            if (stored[0], stored[3:]) != (start, moves):
                raise ConflictError(f"game {id} of {printable(self._path)} has other moves")
            sql.execute("REPLACE INTO reviews VALUES (NULL, ?, ?, ?, ?)", [int(id), *values])

    def report(self, *, opening_moves: int = 3, **filters: Unpack[Filters]) -> Report:
        """For the filters' `player`: their openings' scores, and the mistakes in stored reviews.

        An opening is the bugs of the player's first `opening_moves` moves.
        """
        if (player := filters.get("player")) is None:
            raise TypeError("a report needs a player")
        color = filters.get("color")
        games = (
            (self._game(id, row), side, row.result, self.review(id))
            for side in (Color if color is None else [Color(color)])
            for id, row in self._rows(self._ids(Search(None, {**filters, "color": side})))
        )
        return report_of(player, games, whole("opening_moves", opening_moves, 1))

    def close(self) -> None:
        """Close the file. Nothing is lost without this, but recent changes may lie beside it."""
        self._file.close()

    def __len__(self) -> int:
        return self.count()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"Database({self._path!r})"

    def _ids(self, search: Search) -> list[int]:
        with self._file.transaction() as sql:
            found = sql.execute(f"SELECT g.id {search.source(sql)}", search.values)
            return sorted(id for (id,) in found)

    def _rows(self, ids: list[int]) -> Iterator[tuple[int, Row]]:
        """The rows that still exist. No transaction stays open while the caller works."""
        for start in range(0, len(ids), _GAMES_IN_A_CALL):
            listed = ",".join(map(str, ids[start : start + _GAMES_IN_A_CALL]))
            with self._file.transaction() as sql:
                query = f"SELECT id, {COLUMNS} FROM games WHERE id IN ({listed}) ORDER BY id"
                found = sql.execute(query).fetchall()
            yield from ((id, Row(*columns)) for id, *columns in found)

    def _stored(self, sql: Connection, id: int, error: type[HiveError] = HiveError) -> Row:
        query = f"SELECT {COLUMNS} FROM games WHERE id = ?"
        if (found := sql.execute(query, [whole("id", id, 1)]).fetchone()) is None:
            raise error(f"{printable(self._path)} has no game {id}")
        return Row(*found)

    def _game(self, id: int, row: Row) -> records.Game:
        try:
            game = game_of(row)
        except (ValueError, TypeError, zlib.error) as error:
            raise RecordError(f"it is damaged: {error}", file=self._path, game=id) from None
        game.file, game.number = self._path, int(id)
        return game


class _Batch:
    """Games on their way into one transaction. They are prepared without holding the lock."""

    _pending: list[tuple[Row, Board]]
    _parts: list[tuple[list[Row], Positions]]
    _size: int
    _deadline: float

    def __init__(self, on_error: Callable[[RecordError], object] | None) -> None:
        self._on_error = on_error
        self._clear()

    def take(self, game: records.Game) -> None:
        """Keep a game as it is now, since the caller may go on to change it."""
        board = _checked(game).board()
        try:
            self._pending.append((row_of(game, board, 0), board))
        except HiveError as error:
            refusal = RecordError(str(error), file=game.file, game=game.number)
            if self._on_error is None:
                raise refusal from None
            self._on_error(refusal)
        if len(self._pending) == _GAMES_IN_A_CALL:
            self._make_keys()

    def is_full(self) -> bool:
        return (
            self._size >= _BATCH_POSITIONS
            or len(self._parts) * _GAMES_IN_A_CALL >= _BATCH_GAMES
            or time.monotonic() > self._deadline
        )

    def store(self, file: File) -> int:
        """Write the games, forget them, and return how many were new."""
        try:
            self._make_keys()
            if not self._parts:
                return 0
            rows = [row for rows, _ in self._parts for row in rows]
            positions = np.concatenate([positions for _, positions in self._parts])
        finally:
            self._clear()
        with file.transaction(write=True) as sql:
            return _writing.add(sql, rows, positions)

    def _make_keys(self) -> None:
        # Ctrl-C may come between any two lines, and `store` is still called. So each game's row
        # and positions move to `_parts` together or not at all.
        pending, self._pending = self._pending, []
        if pending:
            positions, hashes = positions_of([board for _, board in pending])
            positions[:, GAME] += sum(len(rows) for rows, _ in self._parts)
            rows = [r._replace(line_hash=h) for (r, _), h in zip(pending, hashes, strict=True)]
            self._parts.append((rows, positions))
            self._size += len(positions)

    def _clear(self) -> None:
        self._pending, self._parts, self._size = [], [], 0
        self._deadline = time.monotonic() + _BATCH_SECONDS


def _checked(game: object) -> records.Game:
    if not isinstance(game, records.Game):
        raise TypeError(f"a game must be a records.Game, not {type(game).__name__}")
    return game


def _row(game: records.Game) -> Row:
    board = _checked(game).board()
    return row_of(game, board, positions_of([board])[1][0])
