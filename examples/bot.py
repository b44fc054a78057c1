"""A Hive bot with its own evaluation and alpha-beta search. Run it, and it is a UHP engine."""

from hive_core import Board, Move, uhp

WIN = 1000


def evaluate(board: Board) -> int:
    """For the side to move: crowd the other Queen, and keep your own pieces free."""
    me = board.turn
    crowding = board.queen_neighbors(me.other) - board.queen_neighbors(me)
    pins = sum(-1 if piece.color == me else 1 for piece in board.pinned())
    return 10 * crowding + pins


def alpha_beta(board: Board, depth: int, alpha: int, beta: int) -> tuple[int, Move]:
    """The score for the side to move, and the move that gets it."""
    if outcome := board.outcome:
        sign = 0 if outcome.winner is None else 1 if outcome.winner == board.turn else -1
        return sign * (WIN + depth), Move.PASS  # The sooner a win, the better.
    if depth == 0:
        return evaluate(board), Move.PASS
    best = Move.PASS
    for move in board.legal_moves():
        board.push(move)
        score = -alpha_beta(board, depth - 1, -beta, -alpha)[0]
        board.pop()
        if score > alpha:
            alpha, best = score, move
        if alpha >= beta:
            break
    return alpha, best


def crowder(board: Board, depth: int = 2) -> Move:
    """`bestmove depth N` sets `depth`."""
    return alpha_beta(board, depth, -2 * WIN, 2 * WIN)[1]


if __name__ == "__main__":
    uhp.serve(crowder)
