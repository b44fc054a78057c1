"""A page's requests, checked and carried out on a study."""

import io
from contextlib import suppress
from itertools import islice
from random import choice
from typing import Any

from hive_core import records
from hive_core._browser.study import Study
from hive_core._errors import HiveError, RecordError
from hive_core._native import Board, Move
from hive_core._text.narration import title
from hive_core._values import Color, Hex, Piece
from hive_core.records import Game

MOST_GAMES = 1000
"""How many games of a file are offered."""


def carry_out(study: Study, request: object) -> dict[str, Any]:
    """Carry out a request. Return the answer if it is a question, and otherwise nothing."""
    match request:
        case {"do": "why", "piece": str(piece)}:
            return {"reason": study.why_stuck(_piece(piece))}
        case {"do": "export"}:
            return study.exports()
        case {"do": "switch", "mode": "play" | "analyse" | "setup" as mode}:
            study.switch(mode)
        case {"do": "option", "name": str(name), "on": bool(on)} if name in study.options:
            study.options[name] = on
        case {"do": "go", "node": int(id)}:
            study.node = study.find(id)
        case {"do": "move", "node": int(id), "piece": str(piece), "to": [int(q), int(r)]}:
            study.move(study.find(id), Move(piece, (q, r)))
        case {"do": "pass", "node": int(id)}:
            study.move(study.find(id), Move.PASS)
        case {"do": "follow", "node": int(id), "moves": [*moves]} if _are_texts(moves):
            study.follow(study.find(id), moves)
        case {"do": "comment", "node": int(id), "text": str(text)}:
            study.find(id).comment = text.strip()
        case {"do": "mark", "node": int(id), "sign": str(sign)}:
            study.mark(study.find(id), sign)
        case {"do": "name", "color": "white" | "black" as color, "text": str(text)}:
            study.name(Color(color), text.strip())
        case {"do": "promote", "node": int(id)}:
            study.find(id).promote()
        case {"do": "delete", "node": int(id)}:
            study.delete(study.find(id))
        case {"do": "review"}:
            study.begin_review()
        case {"do": "stop-review"}:
            study.under_review = ()
        case {"do": "restore"}:
            study.restore()
        case {"do": "begin"}:
            _begin(study, request)
        case {"do": "take-back"}:
            study.take_back()
        case {"do": "resign"}:
            study.resign()
        case {"do": "draw"}:
            study.agree_draw()
        case _:
            _set_up(study, request)
    return {}


def games_in(record: bytes) -> list[Game | RecordError]:
    """The first games of a file's contents or of pasted text. The text is never a file's name."""
    found: list[Game | RecordError] = []

    def keep(error: RecordError) -> None:
        found.append(error)
        if len(found) >= MOST_GAMES:
            raise error

    with suppress(RecordError):
        for game in islice(records.read(io.BytesIO(record), on_error=keep), MOST_GAMES):
            found.append(game)
    if not found:
        raise HiveError("there is no game in this")
    return found[:MOST_GAMES]


def summary(game: Game | RecordError) -> dict[str, str]:
    """A line in the list from which a game is chosen."""
    if isinstance(game, RecordError):
        return {"error": str(game)}
    facts = [game.game_type, f"{len(game.moves)} plies", game.tags.get("Date"), game.result]
    return {"title": title(game.tags), "facts": " \N{MIDDLE DOT} ".join(filter(None, facts))}


def _begin(study: Study, request: object) -> None:
    match request:
        case {"game": None}:
            board = study.shown()
        case {"game": str(game_type), "tournament": bool(tournament)}:
            board = Board(game_type, tournament=tournament, repetition=study.board().repetition)
        case _:
            raise _unknown()
    match request:
        case {"clock": None}:
            clock = None
        case {"clock": [seconds, increment]}:
            clock = _number(seconds), _number(increment)
        case _:
            raise _unknown()
    match request:
        case {"opponent": "nobody"}:
            study.open(Game.from_board(board))
        case {"opponent": "friend"}:
            study.begin(board, None, 1, clock)
        case {"opponent": "engine", "side": "white" | "black" | "random" as side, "level": level}:
            user = choice(list(Color)) if side == "random" else Color(side)
            study.begin(board, user.other, _number(level), clock)
        case _:
            raise _unknown()


def _set_up(study: Study, request: object) -> None:
    draft = study.draft
    match request:
        case {"do": "put", "piece": str(piece), "to": [int(q), int(r)]}:
            draft.put(_piece(piece), Hex(q, r))
        case {"do": "remove", "piece": str(piece)}:
            draft.remove(_piece(piece))
        case {"do": "clear"}:
            draft.clear()
        case {
            "do": "describe",
            "turn": "white" | "black" as turn,
            "game": str(game_type),
            "moved": str(moved),
        }:
            described = Color(turn), Board(game_type).game_type, _piece(moved) if moved else None
            draft.turn, draft.game_type, draft.last_moved = described
        case {"do": "accept"}:
            study.open(Game.from_board(draft.board()))
        case _:
            raise _unknown()


def _piece(name: str) -> Piece:
    if name not in Piece.__members__:
        raise HiveError(f"there is no piece {name[:20]!r}")
    return Piece(name)


def _number(value: object) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float):
        raise _unknown()
    return value


def _are_texts(values: list[object]) -> bool:
    return all(isinstance(value, str) for value in values)


def _unknown() -> HiveError:
    return HiveError("the board can't read this request")
