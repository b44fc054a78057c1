"""Adding games to a database, its size, and the explorer, at a tenth of the games and at all.

    python benches/database.py --data FOLDER [--games 100000]

Each game begins with up to 12 plies of a real game under FOLDER, and goes on at random to 60 plies.
Times are processor time, so they leave out waiting for the disk.
"""

import argparse
import os
import random
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path

from hive_core import Board, records
from hive_core.database import Database

PLIES = 60
OPENING_PLIES = 12
PLAYERS = 500


def write_games(paths: dict[int, Path], openings: list[records.Game]) -> None:
    """Write the first so many games to each path."""
    chance = random.Random(0)
    files = {count: path.open("w", encoding="utf-8") for count, path in paths.items()}
    for number in range(max(paths)):
        board = chance.choice(openings).board(chance.randint(4, OPENING_PLIES))
        while board.ply < PLIES and not board.outcome:
            board.push(chance.choice(board.legal_moves()))
        tags = {side: f"Player {chance.randrange(PLAYERS)}" for side in ("White", "Black")}
        tags["Date"] = f"2024.{chance.randint(1, 12):02}.{chance.randint(1, 28):02}"
        tags["Result"] = chance.choice(["WhiteWins", "BlackWins", "Draw"])
        text = records.dumps(records.Game.from_board(board, tags=tags)) + "\n"
        for count, file in files.items():
            if number < count:
                file.write(text)
    for file in files.values():
        file.close()


def seconds(job: Callable[[], object], calls: int = 1) -> float:
    start = time.process_time()
    for _ in range(calls):
        job()
    return (time.process_time() - start) / calls


def added(source: Path, count: int) -> dict[str, float]:
    """Run in a process of its own, for the sake of its peak memory."""
    import resource  # Windows has none.

    reading = seconds(lambda: sum(1 for _ in records.read(source)))
    with Database(source.with_suffix(".db")) as games:
        adding = seconds(lambda: games.add(records.read(source)))
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        if len(games) != count:
            raise SystemExit("games went missing")
        positions = sum(entry.plies + 1 for entry in games.entries(limit=None))
    return {
        "Reading, s": reading,
        "Reading and adding, s": adding,
        "Adding / reading": adding / reading,
        "Peak memory, MB": peak * (1 if sys.platform == "darwin" else 1024) / 1e6,
        "Bytes a position": source.with_suffix(".db").stat().st_size / positions,
    }


def searched(path: Path) -> dict[str, float]:
    with Database(path) as games:
        sample, start = [games.get(id) for id in range(1, min(100, len(games)))], Board()
        jobs: dict[str, Callable[[], object]] = {"Exploring ply 0": partial(games.explore, start)}
        jobs["Exploring ply 0 for a player"] = partial(games.explore, start, player="Player 1")
        jobs["Exploring ply 0 since a date"] = partial(games.explore, start, since="2024-06")
        jobs["A page of the games at ply 0"] = partial(games.entries, start)
        figures = {f"{name}, ms": 1e3 * seconds(job, 20) for name, job in jobs.items()}
        for ply in (2, 4, 8, 12, 30):
            boards = [game.board(ply) for game in sample if len(game.moves) >= ply]
            times = [seconds(partial(games.explore, board), 10) for board in boards]
            figures[f"Exploring ply {ply}, mean, ms"] = 1e3 * sum(times) / len(times)
        id = games.insert(sample[0])
        plies = range(len(sample[0].moves))
        edits = iter([records.Game.from_board(sample[0].board(ply)) for ply in plies])
        saving = seconds(lambda: games.replace(id, next(edits)), len(plies))
        return figures | {"Saving a game after a move, ms": 1e3 * saving}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    data = os.environ.get("HIVE_CORE_DATA")
    parser.add_argument("--data", default=data, required=not data, help="a folder of real games")
    parser.add_argument("--games", type=int, default=100_000)
    arguments = parser.parse_args()
    real = records.read(arguments.data, on_error=lambda _: None)
    openings = [g for g in real if "White" in g.tags and len(g.moves) > OPENING_PLIES]
    with tempfile.TemporaryDirectory() as folder:
        paths = {n: Path(folder, f"{n}.pgn") for n in (arguments.games // 10, arguments.games)}
        write_games(paths, openings)
        with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
            columns = list(pool.map(added, paths.values(), paths))
        for column, path in zip(columns, paths.values(), strict=True):
            column |= searched(path.with_suffix(".db"))
    print(f"{f'Games, from {len(openings)} openings':36}", *(f"{n:>9}" for n in paths), "    ratio")
    for name in columns[0]:
        few, many = (column[name] for column in columns)
        print(f"{name:36} {few:9.3f} {many:9.3f} {many / few:9.2f}")


if __name__ == "__main__":
    main()
