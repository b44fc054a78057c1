"""Self-play beside the bare search that it wraps, and its memory over a long run.

    python benches/selfplay.py speed
    python benches/selfplay.py memory [--ray]

The engine's own network guides the search. The memory job needs Linux.
"""

import argparse
import os
import statistics
import tempfile
import threading
import time
from pathlib import Path

from hive_core import MCTS, Board, selfplay

SHARD_GAMES = 64
MAX_PLIES = 200


def bare_search(games: int, simulations: int) -> int:
    """Games like self-play's, with nothing kept. Returns the positions."""
    positions = 0
    for seed in range(games // SHARD_GAMES):
        search = MCTS(simulations=simulations, noise=0.25, seed=seed)
        boards = [Board() for _ in range(SHARD_GAMES)]
        while boards and (ply := boards[0].ply) < MAX_PLIES:
            results = search.search(boards, temperature=float(ply < 30))
            for board, result in zip(boards, results, strict=True):
                board.push(result.move)
            positions += len(boards)
            boards = [board for board in boards if not board.outcome]
    return positions


def speed(folder: Path, games: int) -> None:
    print("positions a second, with the engine's network")
    for simulations in 16, 200:
        start = time.perf_counter()
        bare = bare_search(games, simulations) / (time.perf_counter() - start)
        print(f"{simulations} simulations\n  {'bare search':24}{bare:9.0f}")
        for workers in 1, 2:
            shards = folder / f"{simulations}-{workers}"
            start = time.perf_counter()
            summary = selfplay.run(shards, games, simulations=simulations, seed=0, workers=workers)
            rate = summary.positions / (time.perf_counter() - start)
            print(f"  {f'self-play, workers={workers}':24}{rate:9.0f}{rate / bare:7.2f} of bare")
        start = time.perf_counter()
        rate = sum(map(len, selfplay.load(shards))) / (time.perf_counter() - start)
        print(f"  {'load':24}{rate:9.0f}{rate / bare:7.2f} of bare")
        size = sum(file.stat().st_size for file in shards.iterdir()) / summary.positions
        print(f"  {size:.0f} bytes a position, {summary.positions / games:.0f} positions a game")


def resident_megabytes(pid: int) -> float:
    """Of a process and all below it. Shared pages count once, split among those that map them."""
    process = Path(f"/proc/{pid}")
    try:
        kilobytes = int((process / "smaps_rollup").read_text().split("Pss:")[1].split()[0])
        children = " ".join(file.read_text() for file in process.glob("task/*/children")).split()
    except (OSError, IndexError):  # It has just ended.
        return 0
    return kilobytes * 1024 / 1e6 + sum(resident_megabytes(int(child)) for child in children)


def memory(folder: Path, games: int, ray: bool) -> None:
    shards = games // SHARD_GAMES
    fifths: list[list[float]] = [[] for _ in range(5)]
    ended = threading.Event()

    def watch() -> None:
        while not ended.wait(0.25):
            if 0 < (saved := len(list(folder.glob("*.npz")))) < shards:
                fifths[saved * 5 // shards].append(resident_megabytes(os.getpid()))

    threading.Thread(target=watch, daemon=True).start()
    summary = selfplay.run(folder, games, simulations=8, seed=0, ray=ray, progress=True)
    ended.set()
    if not all(fifths):
        raise SystemExit("the run was too short to watch: give more --games")
    written = sum(file.stat().st_size for file in folder.iterdir()) / 1e6
    print(f"{games} games, {summary.positions} positions, {written:.0f} MB written")
    print(f"{'up to game':>10}{'median MB':>12}{'peak MB':>10}{'median / first':>17}")
    medians = list(map(statistics.median, fifths))
    for number, (median, seen) in enumerate(zip(medians, fifths, strict=True), 1):
        print(f"{games * number // 5:10}{median:12.1f}{max(seen):10.1f}{median / medians[0]:17.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("job", choices=["speed", "memory"])
    parser.add_argument("--games", type=int, help="(default: 128 for speed, 16000 for memory)")
    parser.add_argument("--ray", action="store_true", help="count all of a local Ray's processes")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if arguments.job == "speed":
            speed(Path(folder), max(SHARD_GAMES, arguments.games or 128))
        else:
            memory(Path(folder), arguments.games or 16_000, arguments.ray)


if __name__ == "__main__":
    main()
