"""How soon a move shows on the live board, alone, beside the engine, and beside the explorer.

Run `python benches/board_latency.py` on an idle machine. It needs Playwright, and Chromium on PATH.

A time runs from the press that picks a piece, or the release that moves it, to the end of the first
frame that has its result. The explorer's moves are those of its own games, from the first ply.
The baseline is picking a piece, which the page shows without asking the server.
"""

import argparse
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import Browser, Page, sync_playwright

from hive_core import Board, Hex, Move, records
from hive_core.database import Database

# A task that is posted from a frame's callback runs after that frame has been painted.
TIME_NEXT_PRESS = """async ([id, event]) => {
    // Like a person, it lets the last move come to rest first.
    await Promise.allSettled(document.getAnimations().map(({ finished }) => finished));
    await new Promise((resolve) => setTimeout(resolve, 100));
    window.shown = new Promise((resolve) => {
        const onPress = ({ timeStamp }) => {
            const painted = () => resolve(performance.now() - timeStamp);
            const first = { priority: "user-blocking" };
            const observer = new MutationObserver(() => {
                observer.disconnect();
                requestAnimationFrame(() => scheduler.postTask(painted, first));
            });
            observer.observe(document.getElementById(id), { childList: true });
        };
        addEventListener(event, onPress, { once: true, capture: true });
    });
}"""


def random_game(plies: int) -> Board:
    """A seeded game in which each side always has a choice of moves."""
    board, dice = Board(), random.Random(1)
    while board.ply < plies:
        board.push(dice.choice(board.legal_moves()))
        if board.legal_move_count() < 10:
            board = Board()
    return board


def timed_click(tab: Page, selector: str, layer: str) -> float:
    """The milliseconds until that layer of the board has been drawn again."""
    tab.hover(selector)
    is_move = layer == "pieces"
    tab.evaluate(TIME_NEXT_PRESS, [layer, "pointerup" if is_move else "pointerdown"])
    tab.mouse.down()
    if is_move:
        tab.mouse.up()
    milliseconds = float(tab.evaluate("window.shown"))
    if not is_move:
        tab.mouse.up()
    return milliseconds


def cell(at: Hex) -> str:
    return f"[data-cell='{at.q},{at.r}']"


def play(
    tab: Page, board: Board, moves: list[Move], thinking: bool
) -> tuple[list[float], list[float]]:
    """The times of each pick and of each move."""
    picks, drops = [], []
    for move in moves:
        if thinking:
            tab.wait_for_selector("#lines li")
        start = board.location(move.piece)
        picked = cell(start) if start else f"[data-hand~={move.piece}]"
        picks.append(timed_click(tab, picked, "choices"))
        # A search ends early if it proves a win, and then the move doesn't count as one of these.
        counts = not thinking or "nodes/s" in tab.inner_text("#effort")
        drop = timed_click(tab, cell(move.to), "pieces")
        drops += [drop] * counts
        board.push(move)
    return picks, drops


def summary(times: list[float]) -> str:
    return f"median {statistics.median(times):4.1f} ms, worst {max(times):4.1f} ms of {len(times)}"


def fill(path: Path, count: int) -> None:
    """Make a database of random games of 60 plies, most of which share their first moves."""
    dice = random.Random(0)

    def game(number: int) -> records.Game:
        board = Board()
        while board.ply < 60 and not board.outcome:
            board.push(dice.choice(board.legal_moves()[: 3 if board.ply < 8 else None]))
        tags = {"White": f"Player {number % 500}", "Round": str(number)}
        tags["Result"] = dice.choice(["WhiteWins", "BlackWins", "Draw"])
        return records.Game.from_board(board, tags=tags)

    with Database(path) as games:
        games.add(map(game, range(count)))


def sitting(
    browser: Browser, home: str, game: list[str], board: Board, moves: list[Move], panel: str
) -> float:
    """Time some moves on a new board with that panel at work, and return their median."""
    command = [sys.executable, "-m", "hive_core", "board", *game, "--no-browser"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    environment = os.environ | {"HIVE_CORE_HOME": home}
    with subprocess.Popen(command, text=True, env=environment, **pipes) as server:
        try:
            tab = browser.new_page(viewport={"width": 1280, "height": 800})
            tab.goto(server.stdout.readline().strip())
            tab.wait_for_selector("[data-cell]")
            tab.set_checked("#engine-on", panel == "engine")
            if panel == "explorer":
                tab.click("#explore")
                tab.wait_for_selector(".explored")
            picks, drops = play(tab, board.copy(), moves, panel == "engine")
            tab.close()
        finally:
            server.kill()
    print(f"  with {panel:8}  a pick: {summary(picks)};  a move: {summary(drops)}")
    return statistics.median(drops)


def main() -> None:
    """Play on from a middle game without and with the engine, and an opening with the explorer."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--plies", type=int, default=40, help="the length of the game so far")
    parser.add_argument("--moves", type=int, default=40, help="how many more to time")
    parser.add_argument("--games", type=int, default=100_000, help="in the explorer's database")
    arguments = parser.parse_args()
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as home:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        board = random_game(arguments.plies + arguments.moves)
        moves = [board.pop() for _ in range(arguments.moves)][::-1]
        print("A middle game")
        for panel in ("nothing", "engine"):
            sitting(browser, home, [board.game_string()], board, moves, panel)

        fill(path := Path(home, "explored.db"), arguments.games)
        with Database(path) as games:
            moves = games.get(1).moves[: arguments.moves]
        print(f"A game among {arguments.games:,}")
        game = [str(path), "--game", "1", "--ply", "0"]
        alone, explored = (
            sitting(browser, home, game, Board(), moves, panel) for panel in ("nothing", "explorer")
        )
        print(f"  A move with the explorer takes {explored / alone:.2f}x as long (target: 1.5x)")


if __name__ == "__main__":
    main()
