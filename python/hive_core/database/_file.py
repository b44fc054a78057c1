"""The SQLite file: its tables and version, and transactions from any thread."""

import os
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from json import JSONDecodeError
from pathlib import Path

from hive_core._errors import HiveError, printable

_APPLICATION_ID = int.from_bytes(b"Hive")
_VERSION = 1
_SMALLEST_FILE = 512
_WAIT_SECONDS = 60
# docs/database.md describes these. AUTOINCREMENT keeps a deleted game's id from being used again.
_SCHEMA = f"""
    CREATE TABLE games (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        game_type TEXT NOT NULL,
        white TEXT COLLATE NOCASE,
        black TEXT COLLATE NOCASE,
        date TEXT,
        result TEXT,
        plies INTEGER NOT NULL,
        tournament INTEGER NOT NULL,
        repetition INTEGER NOT NULL,
        line_hash INTEGER NOT NULL,
        known_tags INTEGER NOT NULL,
        tags_hash INTEGER NOT NULL,
        tags TEXT NOT NULL,
        game_string TEXT NOT NULL,
        pgn BLOB,
        own INTEGER NOT NULL
    );
    CREATE INDEX games_by_white ON games (white);
    CREATE INDEX games_by_black ON games (black);
    CREATE INDEX games_by_date ON games (date);
    CREATE INDEX games_by_line ON games (line_hash, known_tags, tags_hash);
    CREATE TABLE positions (
        key INTEGER NOT NULL,
        game INTEGER NOT NULL,
        ply INTEGER NOT NULL,
        move INTEGER NOT NULL,
        PRIMARY KEY (key, game)
    ) WITHOUT ROWID;
    CREATE TABLE totals (
        key INTEGER NOT NULL,
        game_type TEXT NOT NULL,
        move INTEGER NOT NULL,
        games INTEGER NOT NULL,
        white_wins INTEGER NOT NULL,
        draws INTEGER NOT NULL,
        black_wins INTEGER NOT NULL,
        PRIMARY KEY (key, game_type, move)
    ) WITHOUT ROWID;
    CREATE TABLE reviews (
        id INTEGER PRIMARY KEY,
        game INTEGER NOT NULL,
        settings TEXT NOT NULL,
        release TEXT NOT NULL,
        review TEXT NOT NULL,
        UNIQUE (game, settings)
    );
    PRAGMA application_id = {_APPLICATION_ID};
    PRAGMA user_version = {_VERSION}
"""


def is_database(path: str | os.PathLike[str]) -> bool:
    """Whether `path` is a SQLite file, which is for `Database` to open, not `records.read`."""
    return os.path.isfile(path) and _is_sqlite(Path(path).absolute())


class File:
    """Lends a connection to each transaction, so that threads work beside each other."""

    def __init__(self, path: str, *, create: bool) -> None:
        self._name = printable(path)
        self.path = Path(path).absolute()
        self._idle: list[sqlite3.Connection] = []
        self._is_closed = False
        if os.path.exists(path) or not create:
            self._check_untouched(path, may_be_empty=create)
        elif not self.path.parent.is_dir():
            raise HiveError(f"can't make {self._name}: its folder doesn't exist")
        try:
            self._prepare()
        except BaseException:
            self.close()
            raise

    @contextmanager
    def transaction(self, *, write: bool = False) -> Iterator[sqlite3.Connection]:
        """One snapshot of the file. What a writer does is kept whole, or not at all."""
        with self._connection() as sql:
            try:
                sql.execute("BEGIN IMMEDIATE" if write else "BEGIN")
                yield sql
                sql.commit()
            finally:
                sql.rollback()

    def close(self) -> None:
        """Close the idle connections. Each of the others is closed as its transaction ends."""
        self._is_closed = True
        while (sql := self._take_idle()) is not None:
            sql.close()

    def _take_idle(self) -> sqlite3.Connection | None:
        try:
            return self._idle.pop()
        except IndexError:
            return None

    @contextmanager
    def _connection(self) -> Iterator[sqlite3.Connection]:
        if self._is_closed:
            raise HiveError(f"{self._name}: the database is closed")
        try:
            sql = self._take_idle() or self._connect()
            try:
                yield sql
            finally:
                self._idle.append(sql)
                if self._is_closed:
                    self.close()
        except sqlite3.DatabaseError as error:
            raise HiveError(f"{self._name}: {error}") from error
        except (UnicodeDecodeError, JSONDecodeError, zlib.error) as error:
            raise HiveError(f"{self._name} is damaged: {error}") from error

    def _connect(self) -> sqlite3.Connection:
        sql = sqlite3.connect(
            self.path, timeout=_WAIT_SECONDS, isolation_level=None, check_same_thread=False
        )
        sql.execute("PRAGMA page_size = 16384")  # For a new file. Adding then takes fewer writes.
        sql.execute("PRAGMA journal_size_limit = 16000000")
        return sql

    def _check_untouched(self, path: str, *, may_be_empty: bool) -> None:
        """Refuse a file before it is opened properly, which could apply its journal to it."""
        size = os.stat(path).st_size
        if not self.path.is_file() or not (_is_sqlite(self.path) if size else may_be_empty):
            raise self._foreign()
        try:
            marks = _marks_on_disk(self.path)
        except sqlite3.DatabaseError:
            return  # A writer may be midway. The proper connection will tell.
        if size:
            self._check(*marks)

    def _prepare(self) -> None:
        with self.transaction() as sql:
            is_new = _is_blank(sql)
        with self.transaction(write=is_new) as sql:
            if is_new and _is_blank(sql):
                for statement in _SCHEMA.split(";"):
                    sql.execute(statement)
            self._check(*_marks(sql))
        # Only now, so that the marks are in the file itself, where `_check_untouched` looks.
        with self._connection() as sql:
            try:
                sql.execute("PRAGMA journal_mode = WAL")
            except sqlite3.OperationalError as error:
                # Another process is making the same switch.
                if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                    raise

    def _check(self, application: int, version: int) -> None:
        if application != _APPLICATION_ID or version < 1:
            raise self._foreign()
        if version > _VERSION:
            reason = f"its version is {version}; this release reads up to {_VERSION}"
            raise HiveError(f"{self._name}: {reason}")

    def _foreign(self) -> HiveError:
        return HiveError(f"{self._name} isn't a hive-core database")


def _marks(sql: sqlite3.Connection) -> tuple[int, int]:
    (application,) = sql.execute("PRAGMA application_id").fetchone()
    (version,) = sql.execute("PRAGMA user_version").fetchone()
    return application, version


def _marks_on_disk(path: Path) -> tuple[int, int]:
    # Not with `open`: closing that file would drop the locks that this process holds on it.
    with closing(sqlite3.connect(f"{path.as_uri()}?immutable=1&mode=ro", uri=True)) as sql:
        return _marks(sql)


def _is_sqlite(path: Path) -> bool:
    if path.stat().st_size < _SMALLEST_FILE:
        return False
    try:
        _marks_on_disk(path)
    except sqlite3.DatabaseError as error:
        return error.sqlite_errorcode == sqlite3.SQLITE_CORRUPT
    return True


def _is_blank(sql: sqlite3.Connection) -> bool:
    return _marks(sql) == (0, 0) and not sql.execute("SELECT 1 FROM sqlite_master").fetchone()
