"""Moves that are close to legal ones, to see whether an implementation refuses them."""

from random import Random

from hive_core import Board, Hex, Move, Piece
from hive_core._sampling.shapes import neighbors
from hive_core._text.narration import SPELLINGS

_PIECES = tuple(Piece)


def doubtful_move(random: Random, board: Board, legal: list[Move]) -> Move:
    """A move that is nearly legal: a legal move with a small change, or a plausible throw."""
    model = random.choice(legal) if legal else Move.PASS
    piece = random.choice([model.piece or Piece.wQ, random.choice(_PIECES)])
    kind = random.random()
    if kind < 0.02:
        return Move.PASS
    if kind < 0.3 and (thrower := board.location(board.turn[0] + random.choice("PPM"))):
        victims = board.stack_at(random.choice(neighbors(thrower))) or (piece,)
        return Move(random.choice(victims), random.choice(neighbors(thrower)))
    cell = random.choice([board.location(piece), model.to]) or Hex(0, 0)
    for _ in range(random.choice([0, 1, 1, 1, 2, 3])):
        cell = random.choice(neighbors(cell))
    return Move(piece, cell)


def spell(board: Board, move: Move) -> str | None:
    """UHP text for any move, legal or not. None if no other piece can name its destination."""
    piece, to = move.piece, move.to
    if piece is None or to is None:
        return "pass"
    if board.ply == 0:
        return str(piece) if to == (0, 0) else None
    if stack := board.stack_at(to):
        return None if piece in stack else f"{piece} {stack[-1]}"
    for cell in neighbors(to):
        if (stack := board.stack_at(cell)) and piece not in stack:
            return f"{piece} {SPELLINGS[neighbors(cell).index(to)].format(stack[-1])}"
    return None
