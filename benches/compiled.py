"""A user's own searches, compiled by Numba on `hive_core.jit`. Each `push` is checked."""

import numba
import numpy as np

WIN = 1000
PIECES_A_SIDE = 14


@numba.njit(cache=True)
def perft(board, depth):
    moves = board.legal_moves()
    if depth == 1:
        return len(moves)
    count = 0
    for move in moves:
        board.push(move)
        count += perft(board, depth - 1)
        board.pop()
    return count


@numba.njit(cache=True)
def crowding(board):
    me = board.turn
    return 10 * (board.queen_neighbors(1 - me) - board.queen_neighbors(me))


@numba.njit(cache=True)
def with_pins(board):
    """The evaluation of examples/bot.py."""
    pinned, white_lead = board.pinned(), 0
    for piece in range(PIECES_A_SIDE):
        white_lead += (pinned >> (PIECES_A_SIDE + piece) & 1) - (pinned >> piece & 1)
    return crowding(board) + (-white_lead if board.turn else white_lead)


@numba.njit(cache=True)
def with_mobility(board):
    mobility, white_lead = board.mobility(), 0
    for piece in range(PIECES_A_SIDE):
        white_lead += np.int64(mobility[piece]) - np.int64(mobility[PIECES_A_SIDE + piece])
    return 10 * crowding(board) + (-white_lead if board.turn else white_lead)


@numba.njit(cache=True)
def alpha_beta(board, depth, alpha, beta, reads_mobility):
    """The search of examples/bot.py. It returns the score and the nodes."""
    if board.is_over:
        sign = 0 if board.winner < 0 else 1 if board.winner == board.turn else -1
        return sign * (WIN + depth), 1
    if depth == 0:
        return with_mobility(board) if reads_mobility else with_pins(board), 1
    nodes = 1
    for move in board.legal_moves():
        board.push(move)
        score, below = alpha_beta(board, depth - 1, -beta, -alpha, reads_mobility)
        board.pop()
        nodes += below
        alpha = max(alpha, -score)
        if alpha >= beta:
            break
    return alpha, nodes
