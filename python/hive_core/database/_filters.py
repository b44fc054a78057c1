"""From a board and filters to SQL. Users' text is only ever bound as a parameter."""

import datetime
import re
from sqlite3 import Connection
from typing import TypedDict

from hive_core import Board, Color, HiveError
from hive_core.database._rows import RESULTS, iso_date, storable

_DATE = re.compile(r"[0-9]{4}([-./](0?[1-9]|1[0-2])([-./](0?[1-9]|[12][0-9]|3[01]))?)?")
# Above this many games in a position, an index of `games` finds those that are sought sooner.
_MANY_GAMES = 1000


class Filters(TypedDict, total=False):
    """The keywords that choose games. A game must pass them all. None is no filter.

    `player` and `opponent` are whole names, with A to Z in either case, and `color` is the player's
    side. `result` is `"WhiteWins"`, `"BlackWins"` or `"Draw"`, or the player's `"win"` or `"loss"`.
    `since` and `until` are a day, a month or a year, such as `"2024-05"`, which is included. `text`
    is part of any tag's value. `own` chooses the games that came from `insert`, or the others.
    """

    player: str | None
    color: Color | str | None
    opponent: str | None
    result: str | None
    since: str | datetime.date | None
    until: str | datetime.date | None
    game_type: str | None
    text: str | None
    own: bool | None


class Search:
    """The games that reached a board's position, if there is one, and that pass some filters.

    In its SQL, `g` is a game, and `p` is that game's row for the position.
    """

    def __init__(self, board: Board | None, filters: Filters) -> None:
        if board is not None and not isinstance(board, Board):
            raise TypeError(f"board must be a hive_core.Board, not {type(board).__name__}")
        for name in filters:
            if name not in Filters.__optional_keys__:
                raise TypeError(
                    f"{name!r} isn't a filter: use {', '.join(Filters.__annotations__)}"
                )
        self.values = {
            name: _value(name, value) for name, value in filters.items() if value is not None
        }
        self._conditions = _conditions(self.values)
        self.is_filtered = bool(self.values)
        self._has_position = board is not None
        if board is not None:
            # A key says nothing of the pieces in hand, so the game type is part of a position.
            key = board.canonical_key()
            self.values |= {"key": key - (key >> 63 << 64), "board_type": board.game_type}
            self._conditions.append("p.key = :key AND p.game = g.id AND g.game_type = :board_type")

    def total(self, sql: Connection) -> int | None:
        """How many games reached the position, before the filters, if `totals` says."""
        if not self._has_position:
            return None
        query = "SELECT sum(games) FROM totals WHERE key = :key AND game_type = :board_type"
        total: int | None = sql.execute(query, self.values).fetchone()[0]
        return total

    def source(self, sql: Connection, *, by_date: bool = False) -> str:
        """The clauses FROM and WHERE. SQLite keeps the tables of a CROSS JOIN in their order."""
        if not self._has_position:
            tables = "games AS g"
        elif (by_date or "player" in self.values) and (self.total(sql) or 0) > _MANY_GAMES:
            tables = "games AS g CROSS JOIN positions AS p"
        else:
            tables = "positions AS p CROSS JOIN games AS g"
        return f"FROM {tables} WHERE {self.condition}"

    @property
    def condition(self) -> str:
        """What follows WHERE."""
        return " AND ".join(self._conditions) or "1"


def _value(name: str, value: object) -> str | int:
    if name == "own":
        return bool(value)
    if isinstance(value, datetime.date) and name in ("since", "until"):
        return value.isoformat()[:10]
    if not isinstance(value, str):
        raise TypeError(f"{name} must be a str, not {type(value).__name__}")
    if name in ("since", "until"):
        if not _DATE.fullmatch(value.strip()):
            raise HiveError(f"{name} must be such as 2024, 2024-05 or 2024-05-01, not {value!r}")
        return iso_date(value) or ""
    if name == "color":
        return Color(value).lower()
    if name == "game_type":
        return Board(value).game_type
    if name == "result" and value not in (*RESULTS, "win", "loss"):
        raise HiveError(f"result must be {', '.join(RESULTS)}, win or loss, not {value!r}")
    return storable(value)


def _conditions(values: dict[str, str | int]) -> list[str]:
    is_personal = values.get("result") in ("win", "loss")
    if "player" not in values and (is_personal or "color" in values or "opponent" in values):
        raise HiveError("a color, an opponent, a win or a loss needs a player")
    simple = {
        "since": "g.date >= :since",
        "until": "g.date < :until || '~'",
        "game_type": "g.game_type = :game_type",
        "text": "EXISTS (SELECT 1 FROM json_each(g.tags) WHERE instr(lower(value), lower(:text)))",
        "own": "g.own = :own",
    } | ({} if is_personal else {"result": "g.result = :result"})
    conditions = [simple[name] for name in values if name in simple]
    if "player" in values:
        seats = []
        for side in [Color(str(values["color"]))] if "color" in values else Color:
            seat = f"g.{side} = :player"
            if "opponent" in values:
                seat += f" AND g.{side.other} = :opponent"
            if is_personal:
                winner = side if values["result"] == "win" else side.other
                seat += f" AND g.result = '{winner.title()}Wins'"
            seats.append(seat)
        conditions.append(f"({' OR '.join(seats)})")
    return conditions
