"""A competition bot under Numba: iterative deepening, a table, null moves and both sides' mobility.

Run it, and it is a UHP engine. Its first start compiles it; later ones read Numba's cache.
"""

from threading import Timer

import numpy as np
from numba import from_dtype, int64, njit, typeof

from hive_core import Board, Move, jit, uhp

WIN = 30_000
PROVEN = WIN - 1_000
MAX_DEPTH = 60
TABLE_BITS = 20
EXACT, LOWER, UPPER = range(3)
STOP, NODES, BEST = range(3)  # The places in the `state` array.
QUEEN, PILLBUG, CLIMBERS = 0, 13, (3, 4, 11)
ENTRY = np.dtype([("key", "u8"), ("move", "i4"), ("score", "i2"), ("depth", "i1"), ("bound", "i1")])

# What each of a side's pieces is worth while it can move, and while it is in hand.
#                Q   S   S   B   B   G   G   G   A   A   A   M   L   P
FREE = np.array([70, 14, 14, 30, 30, 18, 18, 18, 50, 50, 50, 50, 36, 20])
HELD = np.array([40, 8, 8, 16, 16, 10, 10, 10, 22, 22, 22, 22, 16, 16])
DANGER = np.array([0, 0, 20, 55, 105, 185, 185])  # By the Queen's neighbours.


@njit(cache=True)
def evaluate(board):
    """For the side to move: keep your pieces free, and crowd the other Queen."""
    moves, hand = board.mobility(), board.in_hand()
    score = 0
    for side in range(2):
        first = 14 * side  # Its pieces are `first` to `first + 13`.
        queen = board.location(first + QUEEN)
        court = board.beside(queen)
        worth = -DANGER[board.queen_neighbors(side)]
        for slot in range(14):
            piece = first + slot
            # A movable piece beside its own Queen can step aside, so it is less of a danger to her.
            worth += (moves[piece] > 0) * (FREE[slot] + 20 * (court >> piece & 1))
            worth += (hand >> piece & 1) * HELD[slot]
        worth += 45 * (court >> (first + PILLBUG) & 1)  # It can throw her to safety.
        for slot in CLIMBERS:
            enemy = 14 - first + slot
            if board.level(enemy) > 0:
                worth -= 20 * max(0, 4 - board.distance(board.location(enemy), queen))
        score += worth if side == board.turn else -worth
    return score


# A recursive function needs a signature to be cached safely: see docs/bots.md.
BOARD, TABLE = typeof(jit.Board(Board())), from_dtype(ENTRY)[::1]


@njit((BOARD, int64, int64, int64, int64, TABLE, int64[:, ::1], int64[::1]), cache=True, nogil=True)
def search(board, depth, ply, alpha, beta, table, history, state):
    """Principal-variation search. Once `state[STOP]` is set, its score means nothing."""
    state[NODES] += 1
    if board.is_over:
        return 0 if board.winner < 0 else WIN - ply if board.winner == board.turn else ply - WIN
    if depth <= 0:
        return evaluate(board)

    entry = table[board.key >> np.uint64(64 - TABLE_BITS)]
    is_principal, hint = beta - alpha > 1, -1
    if entry.key == board.key:
        hint = board.unpack_move(entry.move)  # Equal keys don't mean equal codes.
        is_enough = entry.bound != (UPPER if entry.score >= beta else LOWER)
        if is_enough and entry.depth >= depth and not is_principal:
            return entry.score

    turn = board.turn
    is_calm = board.location(14 * turn + QUEEN) >= 0 and board.queen_neighbors(turn) < 5
    if not is_principal and is_calm and abs(beta) < PROVEN and evaluate(board) >= beta:
        if depth == 1:
            return beta
        board.push_null()  # If doing nothing is good enough, a real move will be too.
        score = -search(board, depth - 3, ply + 1, -beta, -alpha, table, history, state)
        board.pop()
        if score >= beta:
            return beta

    moves = board.legal_moves()
    ratings = history[turn][moves] + (moves == hint) * 2**40
    best, best_move, bound = -WIN, -1, UPPER
    for tried in range(len(moves)):
        index = ratings.argmax()
        move, ratings[index] = moves[index], -1
        board.push(move)
        score = alpha + 1
        if tried > 0:  # Late-move reduction: first search less deep, with a null window.
            shallow = depth - 1 - (depth > 2 and tried > 3) - (depth > 3 and tried > 15)
            score = -search(board, shallow, ply + 1, -alpha - 1, -alpha, table, history, state)
            is_done = shallow == depth - 1 and score >= beta
        if tried == 0 or (score > alpha and not is_done):
            score = -search(board, depth - 1, ply + 1, -beta, -alpha, table, history, state)
        board.pop()
        if state[STOP]:
            return 0
        if score > best:
            best, best_move = score, move
        if score > alpha:
            alpha, bound = score, EXACT
            if ply == 0:
                state[BEST] = move
        if score >= beta:
            history[turn, move] += depth * depth
            bound = LOWER
            break

    # A proven score counts plies from this root, so it can't be reused. Depth 0 keeps only the
    # move.
    entry.key, entry.move = board.key, board.pack_move(best_move)
    entry.score, entry.depth, entry.bound = best, depth if abs(best) < PROVEN else 0, bound
    return best


class Bot:
    """Keeps its table from move to move."""

    def __init__(self) -> None:
        self.table = np.zeros(2**TABLE_BITS, ENTRY).view(np.recarray)
        self.history = np.zeros((2, jit.NUM_CODES), np.int64)
        self.nodes = 0

    def __call__(self, board: Board, time: float | None = None, depth: int = MAX_DEPTH) -> Move:
        """Search one ply deeper at a time, until `time` seconds are up or `depth` is done."""
        fast = jit.Board(board)
        state = np.array([0, 0, fast.random_move()])
        self.history //= 4
        alarm = Timer(time or 0, state.put, (STOP, 1))  # It runs because `search` frees the GIL.
        if time is not None:
            alarm.start()
        for plies in range(1, min(depth, MAX_DEPTH) + 1):
            score = search(fast, plies, 0, -WIN, WIN, self.table, self.history, state)
            if state[STOP] or abs(score) > PROVEN:
                break
        alarm.cancel()
        self.nodes = state[NODES]
        return fast.move(state[BEST])


if __name__ == "__main__":
    bot = Bot()
    # The first search is slow to start, so it runs before the bot greets the host.
    uhp.serve(bot, name="competition-bot", prepare=lambda: bot(Board(), depth=1))
