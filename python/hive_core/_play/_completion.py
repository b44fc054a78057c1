"""Completing what a person types: the start of a move, or a move with parts left out."""

import re

from hive_core import Board, HiveError, Move, Piece
from hive_core._text.narration import SPELLINGS

# In "b1" the letter is the Beetle's, and in "bB" the first is the colour.
_NAME = r"[wb]?[qsbgamlp][1-3]?"
_SHORT_MOVE = re.compile(
    rf"({_NAME})(?:\s+([-/\\]?)({_NAME})([-/\\]?)\.?)?", re.IGNORECASE | re.ASCII
)


def meant_move(board: Board, typed: str) -> Move:
    """The one legal move that `typed` can mean. A piece's colour and number may be left out.

    Raises `HiveError` with the moves if there are several, and with the rule if there is none.
    """
    readings = _readings(board, typed) or [typed]
    legal: dict[Move, str] = {}
    refusals: dict[str, HiveError] = {}
    for text in readings:
        try:
            trial = board.copy()
            trial.push(text)
            legal.setdefault(trial.peek(), text)
        except HiveError as error:
            refusals[text] = error
    if len(legal) == 1:
        return next(iter(legal))
    if legal:
        raise HiveError(f"'{typed}' can mean {' or '.join(legal.values())}: type one in full")
    # A player who names no colour usually means their own.
    likely = [text for text in readings if text[0] == board.turn[0]] or readings
    if len(likely) == 1:
        raise refusals[likely[0]]
    raise HiveError("; ".join(f"as {text}: {refusals[text]}" for text in likely[:3]))


def legal_texts(board: Board, typed: str) -> list[str]:
    """The legal moves whose text begins with `typed`, in any letter case, each listed once.

    A cell can be named from any piece beside it. The usual spelling is given where it fits what was
    typed, and otherwise one that does.
    """
    start = typed.lstrip().lower()
    found = {move: board.uhp(move) for move in board.legal_moves()}
    found = {move: text for move, text in found.items() if text.lower().startswith(start)}
    name, space, _ = start.partition(" ")
    if space:
        for move, text in _spellings(board, name):
            if text.lower().startswith(start):
                found.setdefault(move, text)
    return list(found.values())


def _readings(board: Board, typed: str) -> list[str]:
    """The UHP texts that `typed` may be short for. None of them need be legal."""
    found = _SHORT_MOVE.fullmatch(typed)
    if found is None or (found[2] and found[4]):
        return []
    movers = _pieces_named(found[1])
    # Of like pieces in hand, only the next can enter.
    waiting = [piece for piece in movers if board.location(piece) is None]
    movers = [
        p for p in movers if p not in waiting or not any(q[:2] == p[:2] and q < p for q in waiting)
    ]
    if found[3] is None:
        return list(movers)
    landmarks = _pieces_named(found[3])
    landmarks = [piece for piece in landmarks if board.location(piece)] or landmarks[:1]
    return [
        f"{mover} {found[2]}{landmark}{found[4]}"
        for mover in movers
        for landmark in landmarks
        if landmark is not mover or len(landmarks) == len(movers) == 1
    ]


def _pieces_named(name: str) -> list[Piece]:
    """The pieces that a partial name fits. A bug that a side has one of may be numbered 1."""
    name = name.lower()
    letters = name.rstrip("123")
    number = name.removeprefix(letters)
    return [
        piece
        for piece in Piece
        if piece[:2].lower().endswith(letters) and number in ("", piece[2:] or "1")
    ]


def _spellings(board: Board, name: str) -> list[tuple[Move, str]]:
    movers = {m.piece for m in board.legal_moves() if m.piece and m.piece.lower() == name}
    texts = (
        f"{mover} {side.format(stack[-1])}"
        for mover in movers
        for stack in board.stacks().values()
        for side in ("{}", *SPELLINGS)
        if stack[-1] is not mover
    )
    return [(board.parse_uhp(text), text) for text in texts if board.is_legal(text)]
