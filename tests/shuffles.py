"""Games in which pieces go to and fro, so that positions come back by different moves."""

from collections import Counter

from hive_core import Board, Move

GAME_TYPES = ["Base+MLP", "Base+MP", "Base+P", "Base+M"]


def arrangement(board):
    """The side to move and the stacks, without drift or the numbers of like pieces."""
    stacks = board.stacks()
    q0, r0 = min(stacks, default=(0, 0))
    kinds = ((q - q0, r - r0, *(p[:2] for p in stack)) for (q, r), stack in stacks.items())
    return board.turn, frozenset(kinds)


def identity(board):
    """What the repetition rule compares, for a board that is played without the rule."""
    return arrangement(board), frozenset(map(board.pack_move, board.legal_moves()))


def shuffle_game(random):
    """A board without the repetition rule, whose sides mostly repeat and undo their moves."""
    board = Board(random.choice(GAME_TYPES), repetition=False)
    opening, habits = random.randint(8, 12), set()
    while board.ply < opening + 40 and (moves := board.legal_moves()):
        stacks = board.stacks()
        placed = {piece for stack in stacks.values() for piece in stack}
        if board.ply < opening:
            wanted = [
                m for m in moves if m.piece and m.piece not in placed and m.piece.bug in "QMP"
            ]
        elif len(wanted := [m for m in moves if m in habits]) < 2 and random.random() < 0.6:
            # A new habit, where it may leave a piece stunned.
            throwers = (cell for cell, stack in stacks.items() if stack[-1].bug in "MP")
            near = {cell for thrower in throwers for cell in thrower.neighbors()}
            wanted = [m for m in moves if m.piece in placed and m.to in near]
        move = random.choice(wanted or moves)
        if board.ply >= opening and move.piece in placed:
            habits |= {move, Move(move.piece, board.location(move.piece))}
        board.push(move)
    return board


def draws_of(game):
    """For each third occurrence: the plies played, and whether `key` alone would have missed it."""
    board = Board(game.start, repetition=False)
    identities, keys = Counter([identity(board)]), Counter([board.key])
    for played, move in enumerate(game.history, 1):
        board.push(move)
        identities[identity(board)] += 1
        keys[board.key] += 1
        if identities[identity(board)] >= 3:
            yield played, keys[board.key] < 3
