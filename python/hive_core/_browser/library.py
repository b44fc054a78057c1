"""A page's requests about collections of games, which it names only by their place in a list."""

import io
from contextlib import suppress
from itertools import islice
from typing import Any

from hive_core import records
from hive_core._browser import view
from hive_core._browser.commands import unknown
from hive_core._browser.live import LiveStudy
from hive_core._browser.pgn_file import ChangedFileError
from hive_core._browser.shelves import PAGE, Archive, Shelf
from hive_core._browser.store import Slot
from hive_core._errors import HiveError, RecordError
from hive_core._page import Entry, collection
from hive_core._page.static import MOST_ENTRIES
from hive_core.records import Game
from hive_core.review import Review

_MOST_ROWS = 2**31
# The next puzzle is sought among this many games.
_LOOK_AHEAD = 1000


def carry_out(session: LiveStudy, request: object) -> dict[str, Any]:
    """Carry out a request. Searches don't hold the study's lock, so that no move waits for one."""
    match request:
        case {"do": "list", "shelf": int(place), "text": str(text), "offset": int(offset)} if (
            0 <= offset < _MOST_ROWS
        ):
            return {"most": PAGE, **_shelf(session, place).page(text.strip(), offset)}
        case {
            "do": "explore",
            "shelf": int(place),
            "player": str(player),
            "color": "" | "white" | "black" as color,
        }:
            node, board = session.position()
            return {"node": node, **_shelf(session, place).explore(board, player, color)}
        case {"do": "open", "shelf": int(place), "id": int(id), "ply": int() | None as ply}:
            _open(session, _shelf(session, place), _id(id), ply)
        case {"do": "forget", "id": int(id)}:
            with session.changing():
                session.store.database.delete(_id(id))
        case {"do": "next", "after": str(key)}:
            _next_puzzle(session, key)
        case {"do": "page", "shelf": int(place), "ids": [*ids]} if len(ids) <= MOST_ENTRIES:
            shelf = _shelf(session, place)
            return {"page": collection(_entry(_reviewed(shelf, _id(id))) for id in ids)}
        case {"do": "page", "shelf": int(), "ids": [*_]}:
            raise HiveError(f"a page holds at most {MOST_ENTRIES} games or puzzles")
        case {"do": "page"}:
            with session.changing() as study:
                game = study.record()
            return {"page": collection([_entry(game)])}
        case {"do": "write", "anyway": bool(anyway)}:
            return _write(session, anyway)
        case _:
            raise unknown()
    return {}


def open_record(session: LiveStudy, record: bytes) -> dict[str, Any]:
    """Open a file's contents or pasted text, which is never a file's name.

    Several games become a shelf, whose place is the answer.
    """
    errors: list[RecordError] = []
    games = [*islice(records.read(io.BytesIO(record), on_error=errors.append), 2)]
    if not games:
        raise errors[0] if errors else HiveError("there is no game in this")
    if len(games) + len(errors) > 1:
        shelf = Archive("Opened games", lambda bad: records.read(io.BytesIO(record), on_error=bad))
        return {"shelf": session.shelve(shelf)}
    with session.changing() as study, study.step():
        study.open(games[0])
    return {}


def _open(session: LiveStudy, shelf: Shelf, id: int, ply: int | None) -> None:
    if shelf is session.store:
        slot, work = session.store.load(id)
        _add_review(work, shelf, id)
    else:
        work = _reviewed(shelf, id)
        slot = Slot(origin=(shelf, work.number or id))
    slot.listed = shelf, id
    with session.changing() as study, study.step():
        if isinstance(work, Game):
            study.open(work, slot, ply)
            study.take_as_saved()
        else:
            study.resume_draft(work, slot)


def _reviewed(shelf: Shelf, id: int) -> Game:
    _add_review(game := shelf.get(id), shelf, id)
    return game


def _add_review(work: object, shelf: Shelf, id: int) -> None:
    """`hive-core analyse` stores its reviews beside the games of a database."""
    if not isinstance(work, Game) or Review.from_annotated(work):
        return
    if review := shelf.database.review(id):
        review.annotate(work)


def _entry(game: Game) -> Entry:
    review = Review.from_annotated(game)
    return Entry(game.root, game.tags, notes=[*review._notes()] if review else ())


def _next_puzzle(session: LiveStudy, key: str) -> None:
    with session.changing() as study:
        training, listed = study.solving, study.slot.listed
        if not training or key != view.puzzle_key(study):
            return
        if training.index + 1 < len(training.tasks):
            training.index += 1
            study.switch("puzzle")
            return
    if listed and not training.side:
        shelf, id = listed
        for later in range(id + 1, id + _LOOK_AHEAD):
            with suppress(HiveError):  # A deleted game leaves a gap.
                if "PuzzlePly" in shelf.get(later).tags:
                    _open(session, shelf, later, None)
                    return
    raise HiveError("that was the last puzzle")


def _write(session: LiveStudy, anyway: bool) -> dict[str, Any]:
    with session.changing() as study:
        origin, game = study.slot.origin, study.record()
    if not origin or not isinstance(origin[0], Archive):
        raise HiveError("this game isn't from a PGN file that the command opened")
    try:
        origin[0].write(origin[1], game, anyway=anyway)
    except ChangedFileError as error:
        return {"changed": str(error)}
    return {}


def _shelf(session: LiveStudy, place: int) -> Shelf:
    if place not in range(len(session.shelves)):
        raise unknown()
    return session.shelves[place]


def _id(id: object) -> int:
    if not isinstance(id, int) or not 0 < id < _MOST_ROWS:
        raise unknown()
    return id
