"""Shrink a game that shows a fault to a short one that still shows it."""

from collections.abc import Callable, Iterator, Sequence
from itertools import chain, combinations, zip_longest

from hive_core import Board, HiveError, Move, Piece

# Replaying a candidate is cheap, but their number grows with the square of the game's length.
_MAX_REPLAYS = 60_000


def shrink(board: Board, still_fails: Callable[[Board], bool], *, budget: int = 2000) -> Board:
    """The shortest game found for which `still_fails` holds, in at most `budget` calls of it.

    Each candidate is a legal game of the same type and options, made by leaving out moves.
    """
    start = Board(board.game_type, tournament=board.tournament, repetition=board.repetition)
    tried: set[tuple[Move, ...]] = set()
    replays = 0
    while True:
        for moves in _shorter_games(board.history):
            replays += 1
            if len(tried) >= budget or replays > _MAX_REPLAYS:
                return board
            candidate = _replay(start, moves)
            if candidate is None or (history := tuple(candidate.history)) in tried:
                continue
            tried.add(history)
            if still_fails(candidate):
                board = candidate
                break
        else:
            return board


def _shorter_games(moves: list[Move]) -> Iterator[list[Move]]:
    """The game with some moves left out, the largest cuts first. A result may be illegal."""
    count = len(moves)
    for length in range(count):
        yield moves[:length]
    sizes = [size for size in (256, 128, 64, 32, 16, 8, 4, 2) if size < count]
    for size in sizes:
        for first in range(0, count - size, max(1, size // 4)):
            yield moves[:first] + moves[first + size :]
    pieces = [piece for piece in Piece if any(move.piece is piece for move in moves)]
    for gone in chain(combinations(pieces, 1), combinations(pieces, 2)):
        yield _without(moves, [ply for ply, move in enumerate(moves) if move.piece in gone])
    for white in reversed(range(0, count, 2)):
        yield _without(moves, [white])
        for black in range(1, count, 2):
            yield _without(moves, [white, black])
    for black in range(1, count, 2):
        yield _without(moves, [black])


def _without(moves: list[Move], plies: Sequence[int]) -> list[Move]:
    """Leave out some plies, and let each side play the rest of its moves in turn."""
    white, black = (
        [moves[ply] for ply in range(side, len(moves), 2) if ply not in plies] for side in (0, 1)
    )
    return [move for pair in zip_longest(white, black) for move in pair if move is not None]


def _replay(start: Board, moves: list[Move]) -> Board | None:
    """Play the moves, with like pieces renumbered as they enter. None if one is illegal."""
    board = start.copy()
    names: dict[Piece, str] = {}
    entered: list[str] = []
    try:
        for move in moves:
            piece, to = move.piece, move.to
            if piece is None or to is None:
                board.push(move)
                continue
            if piece not in names:
                entered.append(kind := piece[:2])
                names[piece] = f"{kind}{entered.count(kind)}"
            board.push(Move(names[piece], to))
    except HiveError:
        return None
    return board
