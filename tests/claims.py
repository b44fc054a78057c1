"""Checks every win and loss that the engine claims, in searches near the ends of games.

`python tests/claims.py --searches 100000` is the long run. `test_proofs.py` runs a sample.
"""

import argparse
from collections import Counter
from random import Random

from hive_core import Board, Engine, Move, search, solve

GAME_TYPES = ["Base", "Base+MLP", "Base+MLP", "Base+P", "Base+ML"]
MOST_PLIES = 7


def after(board, *moves):
    board = board.copy()
    for move in moves:
        board.push(move)
    return board


def loses(board, move, plies):
    """Whether the move lets the other side force a win within so many plies, itself included."""
    reply = after(board, move)
    if reply.outcome:
        return reply.outcome.winner is reply.turn
    return bool(solve(reply, plies - 1))


def fault(board, result, is_best=True):
    """What is wrong with a result's claim, or None. The best line speaks for the whole position."""
    if result.win_in is None:
        return None
    plies, winner = abs(result.win_in), board.turn if result.win_in > 0 else board.turn.other
    end = after(board, *result.pv).outcome
    if len(result.pv) != plies or not end or end.winner is not winner:
        return f"the line of a claim of {result.win_in} doesn't end the game so"
    if plies > MOST_PLIES:
        return None
    if result.win_in > 0:
        return None if result.move in solve(board, plies) else f"no win in {plies}"
    for move in board.legal_moves() if is_best else [result.move]:
        if not loses(board, move, plies):
            return f"{board.uhp(move)} lasts longer than {plies} plies"
    return None


def finished_game(random):
    """A game of the engine against itself that ends with a win."""
    engine = Engine(table_mb=1)
    while True:
        board = Board(random.choice(GAME_TYPES))
        while board.ply < 80 and (moves := board.legal_moves()):
            is_random = board.ply < 8 or random.random() < 0.1
            board.push(random.choice(moves) if is_random else engine.search(board, depth=1).move)
        if board.outcome and board.outcome.winner and board.ply > 14:
            return board


def any_limit(random, repeatable):
    limits = [
        {"depth": random.randint(1, 6)},
        {"nodes": round(10 ** random.uniform(2, 4.4))},
        {"nodes": round(10 ** random.uniform(2, 4))},
    ]
    return random.choice(limits if repeatable else [*limits, {"time": random.uniform(0, 0.004)}])


def dithering(board, random):
    """The positions of a game in which both sides often take their moves back, so they repeat."""
    board, origins = board.copy(), [None, None]
    for _ in range(12):
        if board.outcome:
            return
        yield board.copy()
        way_back = origins[-2]
        if way_back and board.is_legal(way_back) and random.random() < 0.8:
            move = way_back
        elif random.random() < 0.5:
            move = search(board, depth=2).move
        else:
            move = random.choice(board.legal_moves())
        origin = move.piece and board.location(move.piece)
        origins.append(origin and Move(move.piece, origin))
        board.push(move)


def searches(seed, repeatable):
    """For ever: how a search was made, its board, and its lines.

    A repeatable run has no time limits and no second thread, so the seed fixes its results.
    """
    random = Random(seed)
    kept = [Engine(table_mb=1), Engine(table_mb=4)]
    kept += [] if repeatable else [Engine(table_mb=1, threads=2)]
    while True:
        board, engine = finished_game(random), random.choice(kept)
        weak = Engine(table_mb=1, level=random.uniform(1, 3), seed=random.getrandbits(32))
        boards = []
        for _ in range(9):
            board.pop()
            boards.append(board.copy())
        for board in boards:
            yield "search", board, [search(board, **any_limit(random, repeatable))]
            lines = random.randint(1, 5)
            yield (
                "analyse",
                board,
                Engine().analyse(board, lines=lines, **any_limit(random, repeatable)),
            )
        for board in random.choice([boards, boards[::-1]]):
            yield "reused", board, [engine.search(board, **any_limit(random, repeatable))]
        for board in dithering(random.choice(boards[:6]), random):
            yield "repeating", board, [engine.search(board, **any_limit(random, repeatable))]
        for board in boards[:3]:
            yield "level", board, [weak.search(board)]


def check(count, seed, repeatable=False):
    """The faults, and how many claims of each kind were checked against the solver."""
    faults, claims = [], Counter()
    for _, (how, board, lines) in zip(range(count), searches(seed, repeatable), strict=False):
        for rank, line in enumerate(lines):
            if line.win_in and abs(line.win_in) <= MOST_PLIES:
                claims[how, line.win_in] += 1
            if why := fault(board, line, is_best=rank == 0):
                faults.append(f"{how}: {why}: {board.game_string()}")
    return faults, claims


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--searches", type=int, default=100_000)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    faults, claims = check(arguments.searches, arguments.seed)
    print(*faults, sep="\n")
    print(f"{arguments.searches} searches, {claims.total()} claims checked, {len(faults)} false")
    for (how, plies), count in sorted(claims.items()):
        print(how, plies, count)
    raise SystemExit(bool(faults))
