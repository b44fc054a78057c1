"""Reading and checking records, beside OpenSpiel, and memory over a large archive.

    python benches/records.py speed
    python benches/records.py memory

The games are seeded random ones of Base+MLP, written as Mzinga and BoardSpace write them.
"""

import argparse
import gzip
import os
import random
import subprocess
import sys
import tempfile
import time
import zipfile
from collections.abc import Callable
from functools import partial
from itertools import cycle, islice
from pathlib import Path

from hive_core import Board, records

PLIES = 60
OPENSPIEL_RADIUS = 8
TAGS = {
    "Date": "2024.05.01",
    "Event": "",
    "Site": "",
    "Round": "",
    "White": "First",
    "Black": "Second",
    "Result": "WhiteWins",
}


def random_boards(count: int, seed: int = 0) -> list[Board]:
    """Games of up to `PLIES` plies that fit on OpenSpiel's board and on BoardSpace's."""
    chance = random.Random(seed)
    boards = []
    while len(boards) < count:
        board = Board(tournament=True)
        while board.ply < PLIES and not board.outcome:
            board.push(chance.choice(board.legal_moves()))
        cells = [move.to for move in board.history if move.to]
        if all(max(abs(q), abs(r), abs(q + r)) < OPENSPIEL_RADIUS for q, r in cells):
            boards.append(board)
    return boards


def as_sgf(board: Board) -> str:
    """A log of two people: a pick, a drop and Done for each move, each with its clock."""
    commands = [(0, "Start P0")]
    now = Board(board.game_type, repetition=False)
    for ply, move in enumerate(board.history):
        if move.piece and move.to:
            source = now.location(move.piece)
            pick = f"pickb {_cell(source)}" if source else f"pick {'WB'[ply % 2]} 1"
            beside = now.uhp(move).partition(" ")[2].replace("\\", "\\\\") or "."
            commands.append((ply % 2, f"{pick} {move.piece}"))
            commands.append((ply % 2, f"dropb {move.piece} {_cell(move.to)} {beside}"))
        commands.append((ply % 2, "done"))
        now.push(move)
    variant = board.game_type.replace("Base", "Hive").replace("+", "-")
    head = f"(;\nGM[27]VV[1]\nCM[0,1]\nSU[{variant}]\nDT[Wed May 01 12:00:00 UTC 2024]\n"
    head += 'GN[HV-First-Second]\nRE[Game won by First]\nP0[id "First"]\nP1[id "Second"]\n'
    nodes = [f"; P{who}[{n} {text}]TM[{n * 2500}]\n" for n, (who, text) in enumerate(commands)]
    return head + "".join(nodes) + ";\nP0[time 0:10:00 ]\nP1[time 0:10:00 ]\n)\n"


def _cell(cell: tuple[int, int]) -> str:
    return f"{chr(ord('N') + cell[0])} {13 - cell[1]}"


WRITERS: dict[str, Callable[[Board], str]] = {
    "game strings": lambda board: board.game_string() + "\n",
    "PGN": lambda board: records.dumps(records.Game.from_board(board, tags=TAGS)) + "\n",
    "SGF": as_sgf,
}


def openspiel_replay(boards: list[Board]) -> Callable[[], None]:
    """The peer's job. It is given each move's action number, so it parses no text."""
    import pyspiel

    game = pyspiel.load_game("hive")
    start = game.new_initial_state()
    games = [
        [start.string_to_action(move) for move in board.game_string().split(";")[3:]]
        for board in boards
    ]

    def replay() -> None:
        for actions in games:
            state = game.new_initial_state()
            for action in actions:
                if action not in state.legal_actions():
                    raise SystemExit(f"OpenSpiel refuses {state.action_to_string(action)}")
                state.apply_action(action)

    return replay


def count_games(path: Path) -> int:
    return sum(1 for _ in records.read(path))


def speed(folder: Path, count: int) -> None:
    boards = random_boards(count)
    jobs: dict[str, Callable[[], object]] = {"OpenSpiel": openspiel_replay(boards)}
    for name, write in WRITERS.items():
        path = folder / name
        path.write_text("".join(map(write, boards)), encoding="utf-8")
        if [game.moves for game in records.read(path)] != [board.history for board in boards]:
            raise SystemExit(f"the {name} read back as other games")
        jobs[name] = partial(count_games, path)
    best = dict.fromkeys(jobs, float("inf"))
    for _ in range(3):
        for name, job in jobs.items():
            for _ in range(1 if name == "OpenSpiel" else 3):
                start = time.perf_counter()
                job()
                best[name] = min(best[name], time.perf_counter() - start)
    plies = sum(board.ply for board in boards)
    print(f"{count} games, {plies} plies; the best run of each")
    print(f"{'':14}{'ns a ply':>10}{'OpenSpiel / it':>17}{'it / game strings':>20}")
    for name, seconds in best.items():
        ratios = f"{best['OpenSpiel'] / seconds:17.1f}{seconds / best['game strings']:20.2f}"
        print(f"{name:14}{seconds / plies * 1e9:10.0f}{ratios}")


def memory(folder: Path, count: int) -> None:
    boards = random_boards(200)
    texts = {name: [write(board).encode() for board in boards] for name, write in WRITERS.items()}
    sizes = (count // 100, count)
    print(f"{'peak memory, MB':28}{sizes[0]:>9} games{sizes[1]:>9} games    ratio")
    archives = [(f"{name}, .gz", _write_gzip, texts[name]) for name in WRITERS]
    archives.append(("PGN, .zip, a file a game", _write_zip, texts["PGN"]))
    for name, write, games in archives:
        peaks = []
        for size in sizes:
            write(folder / "archive", list(islice(cycle(games), size)))
            command = [sys.executable, __file__, "peak", "--games", str(size)]
            peaks.append(float(subprocess.check_output(command, cwd=folder)))
        print(f"{name:28}{peaks[0]:15.1f}{peaks[1]:15.1f}{peaks[1] / peaks[0]:9.2f}")


def _write_gzip(path: Path, games: list[bytes]) -> None:
    with gzip.open(path, "wb", compresslevel=1) as file:
        file.writelines(games)


def _write_zip(path: Path, games: list[bytes]) -> None:
    with zipfile.ZipFile(path, "w") as archive:
        for number, game in enumerate(games):
            archive.writestr(f"{number}.pgn", game)


def peak(count: int) -> None:
    """Read ./archive and print the megabytes used. A fork forgets the parent's peak."""
    if os.fork():
        sys.exit(os.waitstatus_to_exitcode(os.wait()[1]))
    if count_games(Path("archive")) != count:
        raise SystemExit("games went missing")
    import resource  # Windows has none, and the tests import this file there.

    unit = 1 if sys.platform == "darwin" else 1024
    print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6)


def main() -> None:
    jobs = {"speed": (speed, 1000), "memory": (memory, 100_000)}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("job", choices=[*jobs, "peak"], metavar="{speed,memory}")
    parser.add_argument("--games", type=int, help="(default: 1000 for speed, 100000 for memory)")
    arguments = parser.parse_args()
    if arguments.job == "peak":
        peak(arguments.games)
        return
    job, games = jobs[arguments.job]
    with tempfile.TemporaryDirectory() as folder:
        job(Path(folder), arguments.games or games)


if __name__ == "__main__":
    main()
