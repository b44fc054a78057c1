"""The legal moves that begin with what was typed."""

from hive_core import Board, Move
from hive_core._narration import SPELLINGS


def legal_texts(board: Board, typed: str) -> list[str]:
    """Each move once, in any letter case.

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
