"""How far reviews can be trusted, on the games of a record file, a folder or an archive.

    python benches/reviews.py survival GAMES --games 50
    python benches/reviews.py wins GAMES --depth 3
    python benches/reviews.py puzzles GAMES
    python benches/reviews.py speed GAMES --games 5

`survival` reviews each game again with four times the nodes, and follows its mistakes and blunders.
With `--marked-only` it reviews only those moves again, which is quicker. `wins`
checks each missed win and winning line against `solve`. `puzzles` does so for puzzles, and counts
their kinds. `speed` gives the processor time of reviews.
"""

import argparse
import time
from collections import Counter
from itertools import groupby
from random import Random
from typing import Any

from hive_core import Board, Move, records, review, solve

SOLVED_PLIES = 9
SERIOUS = ("mistake", "blunder")


def position(game: records.Game, ply: int) -> Board:
    """The position under the rules of a review: with repetition, up to a draw that was declined."""
    board = Board(game.board().start)
    for move in game.moves[:ply]:
        board.push(move)
        if board.outcome:
            return Board(game.board(ply).game_string(), repetition=False)
    return board


def survival(game: records.Game, options: dict[str, Any], counts: Counter[str]) -> None:
    marked_only = options.pop("marked_only")
    started = time.process_time()
    first = review.analyse(game, **options)
    counts["ms of first reviews"] += round(1000 * (time.process_time() - started))
    assert first.limit is not None
    options |= {"effort": None, "nodes": 4 * first.limit["nodes"]}
    again = [] if marked_only else list(review.analyse(game, **options).moves)
    counts["inaccuracies"] += sum(move.verdict == "inaccuracy" for move in first.moves)
    for is_serious, group in groupby(first.moves, lambda move: move.verdict in SERIOUS):
        if not is_serious:
            continue
        run = list(group)
        start = run[0].ply - 1
        later = again[start : run[-1].ply] or _alone(game, start, run, options)
        for move, other in zip(run, later, strict=True):
            counts["mistakes and blunders"] += 1
            counts["still marked"] += other.verdict is not None
            counts["still worse than an inaccuracy"] += other.verdict not in (None, "inaccuracy")
            counts["with the same verdict"] += other.verdict == move.verdict


def _alone(
    game: records.Game, start: int, run: list[review.ReviewedMove], options: dict[str, Any]
) -> list[review.ReviewedMove]:
    """Consecutive moves, reviewed without the game before and after them."""
    board = Board(game.board(start).position_string())
    for move in run:
        board.push(move.move)
    return list(review.analyse(board, **options).moves)


def speed(game: records.Game, options: dict[str, Any], counts: Counter[str]) -> None:
    started = time.process_time()
    counts["plies"] += len(review.analyse(game, **options).moves)
    counts["ms"] += round(1000 * (time.process_time() - started))


def wins(game: records.Game, options: dict[str, Any], counts: Counter[str]) -> None:
    reviewed = review.analyse(game, **options)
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


def puzzles(game: records.Game, _: dict[str, Any], counts: Counter[str]) -> None:
    # Puzzles need only the game, so this review has no moves and costs no search.
    found = review.Review(game=game, start=review.Evaluation(score=0), moves=()).puzzles()
    for before, puzzle in zip([None, *found], found, strict=False):
        board = puzzle.game.root.line()[puzzle.ply].board()
        solution = board.parse_uhp(puzzle.line[0])
        if puzzle.win_in:
            right = solve(board, puzzle.win_in)
        else:
            assert puzzle.defend_for is not None
            right = [m for m in board.legal_moves() if not _loses(board, m, puzzle.defend_for)]
        counts["puzzles"] += 1
        counts[f"wins in {puzzle.win_in}" if puzzle.win_in else "defences"] += 1
        counts["FAULT: not the only solution"] += right != [solution]
        if before:
            is_next_turn = puzzle.ply == before.ply + 2 and bool(puzzle.win_in) == bool(
                before.win_in
            )
            counts["repeats"] += is_next_turn or before.game.moves[before.ply] == solution


def _loses(board: Board, move: Move, plies: int) -> bool:
    after = board.copy()
    after.push(move)
    if after.outcome:
        return after.outcome.winner is board.turn.other
    return bool(solve(after, plies - 1))


def _wins(board: Board, move: str) -> bool:
    """Whether `solve(board, SOLVED_PLIES)` would list the move, without solving all the others."""
    board, mover = board.copy(), board.turn
    board.push(move)
    if board.outcome:
        return board.outcome.winner is mover
    return all(_loses(board, reply, SOLVED_PLIES - 1) for reply in board.legal_moves())


def main() -> None:
    jobs = {"survival": survival, "wins": wins, "puzzles": puzzles, "speed": speed}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("job", choices=jobs)
    parser.add_argument("source", metavar="GAMES")
    parser.add_argument("--games", type=int, help="this many, chosen at random (default: all)")
    parser.add_argument("--effort")
    parser.add_argument("--depth", type=int)
    parser.add_argument("--nodes", type=int)
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--marked-only", action="store_true")
    arguments = parser.parse_args()
    if arguments.job == "survival" and arguments.depth:
        parser.error("survival takes no --depth")
    names = ["effort", "depth", "nodes", "threads"] + ["marked_only"] * (
        arguments.job == "survival"
    )
    options = {name: value for name in names if (value := getattr(arguments, name)) is not None}
    games = list(records.read(arguments.source, on_error=print))
    Random(0).shuffle(games)
    counts: Counter[str] = Counter()
    for game in games[: arguments.games]:
        jobs[arguments.job](game, dict(options), counts)
        counts["games"] += 1
        print(", ".join(f"{name} {count}" for name, count in sorted(counts.items())), flush=True)


if __name__ == "__main__":
    main()
