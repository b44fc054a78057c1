"""A page's requests, checked and carried out on a study."""

from contextlib import suppress
from random import choice
from typing import Any

from hive_core._browser.study import Study
from hive_core._browser.training import Training
from hive_core._errors import HiveError
from hive_core._native import Board, Move
from hive_core._page import frame
from hive_core._values import Color, Hex, Piece
from hive_core.records import Game
from hive_core.review import EFFORTS


def carry_out(study: Study, request: object) -> dict[str, Any]:
    """Carry out a request. Return the answer if it is a question, and otherwise nothing."""
    match request:
        case {"do": "why", "piece": str(piece)}:
            return {"reason": study.why_stuck(_piece(piece))}
        case {"do": "export"}:
            return study.exports()
        case {"do": "switch", "mode": "play" | "analyse" | "setup" | "puzzle" as mode}:
            study.switch(mode)
        case {"do": "option", "name": str(name), "on": bool(on)} if name in study.options:
            study.options[name] = on
        case {"do": "go", "node": int(id)} if not study.solving:
            study.go(study.find(id))
        case {"do": "analyst", "engine": int(number)}:
            study.analyst = study.checked_engine(number)
        case {"do": "review", **rest}:
            effort = rest.get("effort")
            if effort not in (*EFFORTS, None):
                raise unknown()
            study.begin_review(effort)
        case {"do": "stop-review"}:
            study.under_review = ()
        case {"do": "retry", "color": "white" | "black" | None as side}:
            study.retry(Color(side) if side else None)
        case {"do": "answer"}:
            if study.solving:
                study.solving.answer()
        case {"do": "undo"}:
            study.undo()
        case {"do": "redo"}:
            study.redo()
        case {"do": "comment" | "name" as action, **rest}:
            with study.step((action, rest.get("node"), rest.get("color"))):
                _edit(study, request)
        case _:
            with study.step():
                _edit(study, request)
    return {}


def prepare(study: Study, request: object) -> None:
    """Do a request's slow part, which changes nothing, and so needs no lock."""
    match request, study.solving:
        case {"do": "move", "piece": str(piece), "to": [int(q), int(r)]}, Training() as training:
            with suppress(HiveError):
                training.judge(Move(piece, (q, r)))


def _edit(study: Study, request: object) -> None:
    match request:
        case {"do": "move", "node": int(id), "piece": str(piece), "to": [int(q), int(r)]}:
            study.move(study.find(id), Move(piece, (q, r)))
        case {"do": "pass", "node": int(id)}:
            study.move(study.find(id), Move.PASS)
        case {"do": "follow", "node": int(id), "moves": [*moves]} if _are_texts(moves):
            study.follow(study.find(id), moves)
        case {"do": "comment", "node": int(id), "text": str(text)}:
            study.comment(study.find(id), text.strip())
        case {"do": "mark", "node": int(id), "sign": str(sign)}:
            study.mark(study.find(id), sign)
        case {"do": "name", "color": "white" | "black" as color, "text": str(text)}:
            study.name(Color(color), text.strip())
        case {"do": "promote", "node": int(id)}:
            study.promote(study.find(id))
        case {"do": "delete", "node": int(id)}:
            study.delete(study.find(id))
        case {
            "do": "shape",
            "node": int(id),
            "shape": [[int(), int()], [int(), int()], _] as shape,
        }:
            frame.toggle_shape(study.find(id), shape)
        case {"do": "solution"}:
            study.show_solution()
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


def _begin(study: Study, request: object) -> None:
    match request:
        case {"game": None}:
            board = study.shown()
        case {"game": str(game_type), "tournament": bool(tournament)}:
            board = Board(game_type, tournament=tournament, repetition=study.board().repetition)
        case _:
            raise unknown()
    match request:
        case {"clock": None}:
            clock = None
        case {"clock": [seconds, increment]}:
            clock = _number(seconds), _number(increment)
        case _:
            raise unknown()
    match request:
        case {"opponent": "nobody"}:
            study.open(Game.from_board(board))
        case {"opponent": "friend"}:
            study.begin(board, None, 1, clock)
        case {"opponent": "engine", "side": "white" | "black" | "random" as side, **rest}:
            level, program = rest.get("level"), rest.get("program", 0)
            if not isinstance(program, int):
                raise unknown()
            user = choice(list(Color)) if side == "random" else Color(side)
            study.begin(board, user.other, _number(level), clock, program)
        case _:
            raise unknown()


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
            raise unknown()


def _piece(name: str) -> Piece:
    if name not in Piece.__members__:
        raise HiveError(f"there is no piece {name[:20]!r}")
    return Piece(name)


def _number(value: object) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float):
        raise unknown()
    return value


def _are_texts(values: list[object]) -> bool:
    return all(isinstance(value, str) for value in values)


def unknown() -> HiveError:
    """The error for a request that no page of ours sends."""
    return HiveError("the board can't read this request")
