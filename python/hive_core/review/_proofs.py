"""The proofs that a review gets from the solver, which is exact where the search is not."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

from hive_core import Board, Move, solve

Tick = Callable[[], object]
"""Called before each use of the solver, so that a caller can stop a long proof by raising."""


@contextmanager
def after_move(board: Board, move: Move | str) -> Iterator[Board]:
    """The board with a move played, for the length of the block. A copy would cost its history."""
    board.push(move)
    try:
        yield board
    finally:
        board.pop()


def quickest_wins(board: Board, plies: int, tick: Tick = lambda: None) -> tuple[int, list[Move]]:
    """The length of the mover's quickest forced win, up to `plies`, and its first moves.

    There are no moves if it can't, or if the game is over.
    """
    for limit in () if board.outcome else range(1, plies + 1):
        tick()
        if moves := solve(board, limit):
            return limit, moves
    return plies, []


def loss_after(board: Board, move: Move, plies: int) -> int | None:
    """The plies after a move in which it loses by force, or None if it holds for `plies`."""
    winner = board.turn.other
    with after_move(board, move):
        if board.outcome:
            return 0 if board.outcome.winner is winner else None
        length, wins = quickest_wins(board, plies)
    return length if wins else None


def losing_line(
    board: Board, plies: int, likely: str | None = None, tick: Tick = lambda: None
) -> list[Move] | None:
    """The line of longest defence, if the side to move loses by force within `plies`.

    `likely` is a defence to try first, because finding one that holds ends the search early.
    """
    winner = board.turn.other
    defences = board.legal_moves()
    if likely:
        defences.insert(0, defences.pop(defences.index(board.parse_uhp(likely))))
    longest: list[Move] = []
    wins: list[Move]
    most = -1
    for defence in defences:
        with after_move(board, defence):
            if board.outcome:
                length, wins, is_lost = 0, [], board.outcome.winner is winner
            else:
                length, wins = quickest_wins(board, plies - 1, tick)
                is_lost = bool(wins)
        if not is_lost:
            return None
        if length > most:
            most, longest = length, [defence, *wins[:1]]
    with ExitStack() as played:
        for move in longest:
            played.enter_context(after_move(board, move))
        rest = [] if board.outcome else losing_line(board, most - 1, tick=tick)
    assert rest is not None, "the solver has just proved this win"
    return longest + rest
