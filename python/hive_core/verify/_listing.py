"""Compare the moves that another program lists with the legal ones."""

from collections.abc import Iterable
from typing import Any

from hive_core import Board, HiveError, IllegalMoveError, Move, NotationError
from hive_core.uhp import EngineError
from hive_core.verify._probes import spell
from hive_core.verify._report import Fault, Kind, rule_allowing

Listed = Move | tuple[str, tuple[int, int]] | str

_FORMS = "a move is UHP text, a Move or a (piece, cell) pair"
_ONCE = "a move is its piece and its destination, and is listed once"


def differences(board: Board, listed: Iterable[object]) -> list[Fault]:
    """A fault for each listed item that isn't a new legal move, and each legal move left out."""
    found: list[tuple[Kind, str, str, str]] = []
    seen: dict[Move, object] = {}
    for item in listed:
        try:
            move = meaning(board, item)
        except IllegalMoveError as error:
            found.append(("extra move", error.reason, *_shown(board, item)))
        except NotationError as error:
            found.append(("unreadable move", _FORMS, str(item), str(error)))
        else:
            if move in seen:
                text = _shown(board, item)[0]
                found.append(("duplicate move", _ONCE, text, f"also {seen[move]}"))
            seen[move] = item
    found += [
        ("missing move", rule_allowing(board, move), board.uhp(move), "")
        for move in board.legal_moves()
        if move not in seen
    ]
    game = board.game_string() if found else ""
    return [
        Fault(kind=kind, rule=rule, game=game, move=text, detail=detail)
        for kind, rule, text, detail in found
    ]


def meaning(board: Board, item: object) -> Move:
    """The legal move that an item stands for. Raises `IllegalMoveError` or `NotationError`."""
    move = _read(item)
    if isinstance(move, str):
        return board.parse_uhp(move)
    if not board.is_legal(move):
        board.uhp(move)  # Raises, with the reason.
    return move


def _read(item: Any) -> Move | str:
    """Any object but a `Move` or a pair counts as the text that it prints."""
    if isinstance(item, Move):
        return item
    if not isinstance(item, tuple | list):
        return str(item)
    try:
        piece, cell = item
        return Move.PASS if piece is None and cell is None else Move(piece, tuple(cell))
    except (HiveError, TypeError, ValueError, OverflowError) as error:
        raise NotationError(str(error)) from None


def _shown(board: Board, item: object) -> tuple[str, str]:
    """The move as UHP text, and a note of how it was listed, if that was not as text."""
    move = _read(item)
    if isinstance(move, str):
        return move, ""
    return spell(board, move) or f"{move.piece} to {tuple(move.to or ())}", f"listed {item!r}"


def words_of(error: Exception) -> str:
    """What a fault's `detail` says of an exception."""
    return str(error) if isinstance(error, EngineError) else f"{type(error).__name__}: {error}"
