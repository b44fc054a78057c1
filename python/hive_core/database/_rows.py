"""A game as a row of the table `games`, and how to tell that two rows are the same game."""

import json
import re
import zlib
from collections.abc import Mapping
from functools import lru_cache
from hashlib import blake2b
from typing import NamedTuple

from hive_core import Board, records

RESULTS = ("WhiteWins", "BlackWins", "Draw")
# The tags that tell real games apart. `known_tags` has a bit for each, so the order is fixed.
_IDENTIFYING = (
    *("White", "Black", "Date", "Result", "Event", "Site", "Round", "Time", "UTCDate", "UTCTime"),
    *("GameId", "SgfDate", "SgfGameName"),
)
_BITS = {name: 1 << place for place, name in enumerate(_IDENTIFYING)}
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_YEAR_FIRST = re.compile(r"([0-9]{4})(?:[-./]([0-9]{1,2})(?:[-./]([0-9]{1,2}))?)?(?![0-9])")
_DAY_FIRST = re.compile(rf"([0-9]{{1,2}})[-. ]+({'|'.join(_MONTHS)})[a-z]*[-. ]+([0-9]{{4}})")


class Row(NamedTuple):
    """The columns that follow from the game alone."""

    game_type: str
    white: str | None
    black: str | None
    date: str | None
    result: str | None
    plies: int
    tournament: int
    repetition: int
    line_hash: int
    known_tags: int
    tags_hash: int
    tags: str
    game_string: str
    pgn: bytes | None


COLUMNS = ", ".join(Row._fields)


def row_of(game: records.Game, board: Board, line_hash: int) -> Row:
    """The row of a game, whose last position is `board`."""
    tags, game_string = game.tags, board.game_string()
    for name, value in tags.items():
        if not (isinstance(name, str) and isinstance(value, str)):
            raise TypeError(f"a tag's name and value must be str, not {name!r}: {value!r}")
    result = tags.get("Result")
    if result not in RESULTS:
        state = game_string.split(";", 2)[1]
        result = game.result or (state if state in RESULTS else None)
    date = iso_date(tags.get("Date") or tags.get("UTCDate", ""))
    known = _identity(tags, date, result)
    digest = blake2b("\0".join(known.values()).encode(errors="replace"), digest_size=8).digest()
    return Row(
        board.game_type,
        storable(tags["White"]) if "White" in known else None,
        storable(tags["Black"]) if "Black" in known else None,
        date,
        result,
        game_string.count(";") - 2,
        int(board.tournament),
        int(board.repetition),
        line_hash,
        sum(map(_BITS.__getitem__, known)),
        int.from_bytes(digest, signed=True),
        json.dumps(tags),
        game_string,
        zlib.compress(records.dumps(game).encode(errors="surrogatepass"))
        if _is_annotated(game)
        else None,
    )


def board_of(row: Row) -> Board:
    """The game's last position, under its rule options."""
    return Board(row.game_string, tournament=bool(row.tournament), repetition=bool(row.repetition))


def game_of(row: Row) -> records.Game:
    """The game that `row_of` was given."""
    if row.pgn is None:
        return records.Game.from_board(board_of(row), tags=json.loads(row.tags))
    (game,) = records.loads(zlib.decompress(row.pgn).decode(errors="surrogatepass"))
    game = game._with_board(board_of(row))
    game.tags = json.loads(row.tags)
    return game


def could_be_one_game(first: Row, second: Row) -> bool:
    """Whether two rows with the same moves agree on every identifying tag that both have."""
    one, other = (_identity(json.loads(r.tags), r.date, r.result) for r in (first, second))
    return all(other.get(name, value) == value for name, value in one.items())


def completed(stored: Row, new: Row) -> Row:
    """A stored game, with the tags that only its other record has, and its notes if it has none."""
    old_tags, new_tags = json.loads(stored.tags), json.loads(new.tags)
    gained = {
        name: value
        for name, value in new_tags.items()
        if _is_known(value) and not _is_known(old_tags.get(name, ""))
    }
    if stored.result is None and new.result and "Result" in new_tags:
        gained["Result"] = new_tags["Result"]
    gains_notes = stored.pgn is None and new.pgn is not None
    if not (gained or gains_notes):
        return stored
    game = game_of(new if gains_notes else stored)
    game.tags = old_tags | gained
    return row_of(game, game.board(), stored.line_hash)


@lru_cache(maxsize=4096)
def iso_date(text: str) -> str | None:
    """As much of a date as `text` gives: `2024-05-01`, `2024-05` or `2024`."""
    text = text.strip().lower()
    if found := _YEAR_FIRST.match(text):
        return "-".join(part.zfill(2) for part in found.groups() if part)
    if found := _DAY_FIRST.match(text):
        return f"{found[3]}-{_MONTHS.index(found[2]) + 1:02}-{found[1]:0>2}"
    return None


def storable(name: str) -> str:
    """A name as it is stored and sought. SQLite can't hold a lone surrogate."""
    return name.strip().encode(errors="backslashreplace").decode()


def _identity(tags: Mapping[str, str], date: str | None, result: str | None) -> dict[str, str]:
    """The identifying tags that are known, spelled alike whatever the format was."""
    said = {**tags, "Date": date or tags.get("Date", ""), "Result": result or ""}
    return {
        name: said[name].strip().lower()
        for name in _IDENTIFYING
        if name in said and _is_known(said[name])
    }


def _is_known(value: str) -> bool:
    return bool(value.strip(" ?.-*"))


def _is_annotated(game: records.Game) -> bool:
    return bool(game.comments or game.marks or game._times or game._shapes or game._branches())
