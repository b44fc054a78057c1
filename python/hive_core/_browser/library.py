"""A page's requests about collections of games, which it names only by their place in a list."""

import io
from itertools import islice
from typing import Any

from hive_core import records
from hive_core._browser.commands import unknown
from hive_core._browser.live import LiveStudy
from hive_core._browser.pgn_file import ChangedFileError
from hive_core._browser.shelves import PAGE, Archive, Shelf
from hive_core._browser.store import Slot
from hive_core._errors import HiveError, RecordError
from hive_core.records import Game

_MOST_ROWS = 2**31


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
    _show(session, games[0], Slot(), None)
    return {}


def _open(session: LiveStudy, shelf: Shelf, id: int, ply: int | None) -> None:
    if shelf is not session.store:
        game = shelf.get(id)
        _show(session, game, Slot(origin=(shelf, game.number or id)), ply, shelf, id)
        return
    slot, work = session.store.load(id)
    if isinstance(work, Game):
        _show(session, work, slot, ply, shelf, id)
    else:
        with session.changing() as study, study.step():
            study.resume_draft(work, slot)


def _show(
    session: LiveStudy,
    game: Game,
    slot: Slot,
    ply: int | None,
    shelf: Shelf | None = None,
    id: int = 0,
) -> None:
    review = (shelf and shelf.database.review(id)) or session.store.review_of(game)
    with session.changing() as study, study.step():
        study.open(game, slot, review, ply)
        if shelf:  # It has a home already, so it is saved only once it changes.
            study.take_as_saved()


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


def _id(id: int) -> int:
    if not 0 < id < _MOST_ROWS:
        raise unknown()
    return id
