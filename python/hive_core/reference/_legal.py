"""The legal moves of a position: placements, walks and throws, or else the pass."""

from functools import lru_cache
from operator import attrgetter

from hive_core._native import Move
from hive_core._values import Hex, Piece
from hive_core.reference._hive import lift
from hive_core.reference._movement import WALKS
from hive_core.reference._placement import placements
from hive_core.reference._position import Position, pack
from hive_core.reference._throw import throws


@lru_cache(maxsize=64)  # A move is listed, then written, then played.
def destinations(position: Position, piece: Piece) -> set[Hex]:
    """Every cell that the side to move can bring this piece to, by any means."""
    is_own = piece in position.rules.pieces[position.turn]
    start = position.locations.get(piece)
    if start is None:
        return placements(position, piece) if is_own else set()
    if not position.queen_is_placed or not can_be_lifted(position, piece):
        return set()
    ends = throws(position, piece)
    if is_own:
        ends |= WALKS[piece.bug](lift(position.hive, start), start)
    return ends


def can_be_lifted(position: Position, piece: Piece) -> bool:
    """A piece stays put if it is covered, if it moved on the last ply, or if it is pinned."""
    is_top = position.hive[position.locations[piece]][-1] is piece
    return is_top and piece is not position.last_moved and piece not in position.pinned


def legal_moves(position: Position) -> list[Move]:
    """The moves by piece, then by row and column of the destination."""
    if position.outcome:
        return []
    moves = [move for piece in Piece for move in moves_of(position, piece)]
    return moves or [Move.PASS]


def moves_of(position: Position, piece: Piece) -> list[Move]:
    """One piece's moves in a game that isn't over, by row and column of the destination."""
    cells = sorted(destinations(position, piece), key=attrgetter("r", "q"))
    return [Move(piece, to) for to in cells]


def mobility(position: Position) -> list[int]:
    """How many moves each piece on the board has on its side's turn, in a game that isn't over."""
    turns = {position.turn: position, position.turn.other: position.after_null()}
    return [
        len(destinations(turns[piece.color], piece)) if piece in position.locations else 0
        for piece in Piece
    ]


def is_legal(position: Position, move: Move) -> bool:
    """Whether the move is one of `legal_moves`."""
    if move.piece is None:
        return legal_moves(position) == [Move.PASS]
    return not position.outcome and move.to in destinations(position, move.piece)


def is_same_position(first: Position, second: Position) -> bool:
    """For repetition, the side to move, the stacks and the legal moves must all be the same."""
    return first.arrangement == second.arrangement and _packed_moves(first) == _packed_moves(second)


@lru_cache(maxsize=1024)
def _packed_moves(position: Position) -> set[int]:
    return {pack(position, move) for move in legal_moves(position)}


def perft(position: Position, depth: int) -> int:
    """How many sequences of `depth` legal moves start here."""
    if depth == 0:
        return 1
    moves = legal_moves(position)
    if depth == 1:
        return len(moves)
    return sum(perft(position.after(move), depth - 1) for move in moves)
