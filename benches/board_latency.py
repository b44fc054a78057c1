"""How soon a move shows on the live board, with the engine off and while it thinks.

Run `python benches/board_latency.py` on an idle machine. It needs Playwright, and Chromium on PATH.

A time runs from the press of the mouse button to the end of the first frame that has its result.
The baseline is picking a piece, which the page shows without asking the server.
"""

import argparse
import random
import shutil
import statistics
import subprocess
import sys

from playwright.sync_api import Page, sync_playwright

from hive_core import Board, Hex, Move

# A task that is posted from a frame's callback runs after that frame has been painted.
TIME_NEXT_PRESS = """async (id) => {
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
        addEventListener("pointerdown", onPress, { once: true, capture: true });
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
    tab.evaluate(TIME_NEXT_PRESS, layer)
    tab.mouse.down()
    milliseconds = float(tab.evaluate("window.shown"))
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


def main() -> None:
    """Play on from a middle game, once with the engine off and once with it on."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--plies", type=int, default=40, help="the length of the game so far")
    parser.add_argument("--moves", type=int, default=40, help="how many more to time")
    arguments = parser.parse_args()
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for thinking in (False, True):
            board = random_game(arguments.plies + arguments.moves)
            moves = [board.pop() for _ in range(arguments.moves)][::-1]
            command = [sys.executable, "-m", "hive_core", "board", board.game_string()]
            pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
            with subprocess.Popen([*command, "--no-browser"], text=True, **pipes) as server:
                try:
                    tab = browser.new_page(viewport={"width": 1280, "height": 800})
                    tab.goto(server.stdout.readline().strip())
                    tab.wait_for_selector("[data-cell]")
                    tab.set_checked("#engine-on", thinking)
                    picks, drops = play(tab, board, moves, thinking)
                    tab.close()
                finally:
                    server.kill()
            ratio = statistics.median(drops) / statistics.median(picks)
            print(f"Engine {'thinking' if thinking else 'off'}")
            print(f"  a pick  {summary(picks)}")
            print(f"  a move  {summary(drops)}, {ratio:.1f}x a pick")


if __name__ == "__main__":
    main()
