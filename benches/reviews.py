"""How far reviews can be trusted, on the games of a record file, a folder or an archive.

    python benches/reviews.py survival GAMES --nodes 300000 --games 10
    python benches/reviews.py wins GAMES --depth 3

`survival` reviews each turning point again, alone, by a new engine with four times the nodes.
`wins` checks each missed win, winning line and puzzle against `solve`. Neither times anything.
"""

import argparse
from collections import Counter
from random import Random
from typing import Any

from hive_core import Board, records, review, solve

SOLVED_PLIES = 9


def position(game: records.Game, ply: int) -> Board:
    """The position under the rules of a review: with repetition, up to a draw that was declined."""
    board = Board(game.board().start)
    for move in game.moves[:ply]:
        board.push(move)
        if board.outcome:
            return Board(game.board(ply).game_string(), repetition=False)
    return board


def survival(game: records.Game, limits: dict[str, Any], counts: Counter[str]) -> None:
    for move in review.analyse(game, **limits).turning_points:
        board = Board(game.board(move.ply - 1).position_string(), repetition=False)
        board.push(move.move)
        (again,) = review.analyse(board, nodes=4 * limits["nodes"]).moves
        counts["verdicts"] += 1
        counts["still a turning point"] += again.verdict is not None
        counts["with the same verdict"] += again.verdict == move.verdict


def wins(game: records.Game, limits: dict[str, Any], counts: Counter[str]) -> None:
    reviewed = review.analyse(game, **limits)
    for move in reviewed.missed_wins:
        board = position(game, move.ply - 1)
        assert move.before.win_in is not None
        assert move.better is not None
        counts["missed wins"] += 1
        counts["FAULT: no such win"] += board.parse_uhp(move.better) not in solve(
            board, move.before.win_in
        )
        counts["FAULT: the move wins too"] += _wins(board, move.move)
    for ply, view in enumerate(reviewed.evaluations):
        if view.winner:
            board = Board(";".join([game.board(ply).game_string(), *view.line]), repetition=False)
            counts["winning lines"] += 1
            is_won = board.outcome and board.outcome.winner is view.winner
            counts["FAULT: the line doesn't win"] += not is_won or len(view.line) != view.win_in
    for puzzle in reviewed.puzzles():
        board = Board(puzzle.game.board(puzzle.ply).game_string())
        counts["puzzles"] += 1
        solutions = list(map(board.uhp, solve(board, puzzle.win_in)))
        counts["FAULT: not the only solution"] += solutions != [puzzle.line[0]]


def _wins(board: Board, move: str) -> bool:
    """Whether `solve(board, SOLVED_PLIES)` would list the move, without solving all the others."""
    board, mover = board.copy(), board.turn
    board.push(move)
    if board.outcome:
        return board.outcome.winner is mover
    for reply in board.legal_moves():
        after = board.copy()
        after.push(reply)
        if not (after.outcome.winner is mover if after.outcome else solve(after, SOLVED_PLIES - 2)):
            return False
    return True


def main() -> None:
    jobs = {"survival": survival, "wins": wins}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("job", choices=jobs)
    parser.add_argument("source", metavar="GAMES")
    parser.add_argument("--games", type=int, help="this many, chosen at random (default: all)")
    parser.add_argument("--depth", type=int)
    parser.add_argument("--nodes", type=int)
    arguments = parser.parse_args()
    if arguments.job == "survival" and (arguments.depth or not arguments.nodes):
        parser.error("survival takes --nodes, and no --depth")
    games = list(records.read(arguments.source, on_error=print))
    Random(0).shuffle(games)
    counts: Counter[str] = Counter()
    for game in games[: arguments.games]:
        jobs[arguments.job](game, {"depth": arguments.depth, "nodes": arguments.nodes}, counts)
        counts["games"] += 1
        print(", ".join(f"{name} {count}" for name, count in sorted(counts.items())), flush=True)


if __name__ == "__main__":
    main()
