"""Changing games, so that the tables `games`, `positions`, `totals` and `reviews` always agree.

`totals` holds the explorer's counts for popular positions. A key is either absent from it, or has
exact counts. So when a key is entered affects only speed.
"""

import json
from collections.abc import Sequence
from sqlite3 import Connection

import numpy as np
from numpy.typing import NDArray

from hive_core import Board, _native
from hive_core.database._rows import COLUMNS, Row, board_of, completed, could_be_one_game

Positions = NDArray[np.int64]
"""Rows of the table `positions`. Until they are stored, `game` is an index into a list of games."""
KEY, GAME, PLY, MOVE = range(4)

COUNTS = """count(*), sum(g.result IS 'WhiteWins'), sum(g.result IS 'Draw'),
    sum(g.result IS 'BlackWins')"""
_POPULAR_GAMES = 12
# In a larger batch, only the keys that it holds twice are checked for having become popular.
_SMALL_BATCH = 20_000
# Many rows to a statement are several times quicker than `executemany`.
_ROWS_IN_A_STATEMENT = 240
_PLACES = ", ".join("?" * len(Row._fields))
_COUNT_GAMES = """
    INSERT INTO totals
    SELECT p.key, g.game_type, p.move, :sign * count(*), :sign * sum(g.result IS 'WhiteWins'),
        :sign * sum(g.result IS 'Draw'), :sign * sum(g.result IS 'BlackWins')
    FROM json_each(:keys) AS sought CROSS JOIN positions AS p CROSS JOIN games AS g
    WHERE p.key = sought.value AND p.game BETWEEN :first AND :last AND g.id = p.game
    GROUP BY 1, 2, 3
    ON CONFLICT (key, game_type, move) DO UPDATE SET
        games = games + excluded.games, white_wins = white_wins + excluded.white_wins,
        draws = draws + excluded.draws, black_wins = black_wins + excluded.black_wins
"""


def positions_of(boards: Sequence[Board]) -> tuple[Positions, list[int]]:
    """The positions of some games, and for each a hash of its line, in whatever orientation."""
    games, plies, keys, moves = _native.position_rows(list(boards))
    plies -= plies[np.searchsorted(games, games)]  # A set-up position has a ply above 0.
    hashes = np.zeros(len(boards), np.int64)
    np.add.at(hashes, games, keys * (2 * plies + 1))
    return np.stack([keys, games, plies, moves], axis=1), hashes.tolist()


def add(sql: Connection, rows: Sequence[Row], positions: Positions) -> int:
    """Store the games that aren't there yet, and return how many they were."""
    ids = np.zeros(len(rows), np.int64)
    new = set[int]()
    for index, row in enumerate(rows):
        if (found := _same_game(sql, row)) is None:
            ids[index] = id = _insert_row(sql, row, own=False)
            new.add(id)
            continue
        id, stored, own = found
        reviews = sql.execute("SELECT 1 FROM reviews WHERE game = ?", [id])
        if reviews.fetchall() and not _is_same_play(stored, row):
            row = row._replace(pgn=None)  # Its notes would turn the game, and void the reviews.
        if not own and (fuller := completed(stored, row)) != stored:
            if id in new:  # Its positions are stored below.
                _update_row(sql, id, fuller)
            else:
                replace(sql, id, stored, fuller)
    positions[:, GAME] = ids[positions[:, GAME]]
    _enter(sql, positions[positions[:, GAME] > 0])
    return len(new)


def insert(sql: Connection, row: Row) -> int:
    """Store a user's own game, and return its id."""
    id = _insert_row(sql, row, own=True)
    _enter(sql, _positions(id, row))
    return id


def replace(sql: Connection, id: int, old: Row, new: Row) -> None:
    """Change a game. Its reviews go if its moves or rule options change."""
    before, after = _positions(id, old), _positions(id, new)
    if (old.game_type, old.result) == (new.game_type, new.result):
        # Only the rows that differ are written, so saving after each move stays cheap.
        before, after = _without(before, after), _without(after, before)
    _withdraw(sql, id, before)
    _update_row(sql, id, new)
    _enter(sql, after)
    if not _is_same_play(old, new):
        sql.execute("DELETE FROM reviews WHERE game = ?", [id])


def delete(sql: Connection, id: int, row: Row) -> None:
    """Remove a game from every table."""
    _withdraw(sql, id, _positions(id, row))
    sql.execute("DELETE FROM reviews WHERE game = ?", [id])
    sql.execute("DELETE FROM games WHERE id = ?", [id])


def _is_same_play(first: Row, second: Row) -> bool:
    names = "game_string", "tournament", "repetition"
    return all(getattr(first, name) == getattr(second, name) for name in names)


def _same_game(sql: Connection, row: Row) -> tuple[int, Row, bool] | None:
    """The stored game that `row` is another record of: its id, its row, and `own`."""
    if not sql.execute("SELECT 1 FROM games WHERE line_hash = ?", [row.line_hash]).fetchone():
        return None
    # Each is a range of the index, so thousands of games with the same moves cost no more. A
    # user's own game may yet change, so it stands only for a record with the very same tags.
    for condition in (
        "known_tags = :known_tags AND tags_hash = :tags_hash",
        "known_tags > :known_tags AND NOT own",
        "known_tags < :known_tags AND NOT own",
    ):
        query = f"""SELECT id, own, {COLUMNS} FROM games WHERE line_hash = :line_hash
            AND game_type = :game_type AND plies = :plies AND {condition}"""
        for id, own, *columns in sql.execute(query, row._asdict()):
            if could_be_one_game(stored := Row(*columns), row):
                return id, stored, own
    return None


def _insert_row(sql: Connection, row: Row, *, own: bool) -> int:
    statement = f"INSERT INTO games ({COLUMNS}, own) VALUES ({_PLACES}, {own:d})"
    id = sql.execute(statement, row).lastrowid
    assert id is not None
    return id


def _update_row(sql: Connection, id: int, row: Row) -> None:
    sql.execute(f"UPDATE games SET ({COLUMNS}) = ({_PLACES}) WHERE id = ?", [*row, id])


def _positions(id: int, row: Row) -> Positions:
    positions, _ = positions_of([board_of(row)])
    positions[:, GAME] = id
    return positions


def _without(positions: Positions, others: Positions) -> Positions:
    common = set(map(tuple, others.tolist()))
    return positions[[tuple(row) not in common for row in positions.tolist()]]


def _enter(sql: Connection, positions: Positions) -> None:
    """Store and count the positions of games whose ids are consecutive."""
    if not len(positions):
        return
    # In the order of their keys, each page of the table is visited once.
    positions = positions[np.argsort(positions[:, KEY])]
    for start in range(0, len(positions), _ROWS_IN_A_STATEMENT):
        part = positions[start : start + _ROWS_IN_A_STATEMENT]
        values = ",".join(["(?,?,?,?)"] * len(part))
        # FAIL spares SQLite a journal for the statement. An error undoes the whole transaction.
        sql.execute(f"INSERT OR FAIL INTO positions VALUES {values}", part.ravel().tolist())
    keys, first, last = positions[:, KEY], positions[:, GAME].min(), positions[:, GAME].max()
    if len(keys) < _SMALL_BATCH:
        counted, candidates = _counted_among(sql, keys), keys
    else:
        known = np.fromiter(
            (k for (k,) in sql.execute("SELECT DISTINCT key FROM totals")), np.int64
        )
        counted = known[keys[np.searchsorted(keys, known) % len(keys)] == known].tolist()
        candidates = keys[1:][keys[1:] == keys[:-1]]
    _count(sql, counted, int(first), int(last))
    popular = sql.execute(
        f"""SELECT value FROM json_each(?) AS sought WHERE EXISTS
        (SELECT 1 FROM positions AS p WHERE p.key = sought.value
            LIMIT 1 OFFSET {_POPULAR_GAMES - 1})""",
        [json.dumps(sorted(set(candidates.tolist()).difference(counted)))],
    )
    _count(sql, [key for (key,) in popular], 0, 2**63 - 1)


def _withdraw(sql: Connection, id: int, positions: Positions) -> None:
    keys = positions[:, KEY]
    counted = _counted_among(sql, keys)
    _count(sql, counted, id, id, sign=-1)
    sql.executemany("DELETE FROM totals WHERE key = ? AND games = 0", zip(counted))
    sql.executemany(f"DELETE FROM positions WHERE key = ? AND game = {id:d}", zip(keys.tolist()))


def _counted_among(sql: Connection, keys: NDArray[np.int64]) -> list[int]:
    query = "SELECT DISTINCT key FROM totals WHERE key IN (SELECT value FROM json_each(?))"
    return [key for (key,) in sql.execute(query, [json.dumps(keys.tolist())])]


def _count(sql: Connection, keys: list[int], first: int, last: int, sign: int = 1) -> None:
    """Add the games with ids from `first` to `last` to the totals of `keys`, or subtract them."""
    sql.execute(
        _COUNT_GAMES, {"keys": json.dumps(keys), "first": first, "last": last, "sign": sign}
    )
