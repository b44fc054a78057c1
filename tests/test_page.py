"""The HTML page, driven by key presses and clicks in a real Chromium."""

import json
import os
import random
import select
import shutil
import signal
import subprocess

import pytest
from short_games import (
    HOSTILE,
    MISSED,
    MUST_PASS,
    PAST_REPETITION,
    REPEATED,
    STACKED,
    TALLEST,
    WIN_IN_ONE,
    WINNING_MOVE,
)

from hive_core import Board, records, review, svg
from hive_core._browser import page
from hive_core.cli import main

PATIENCE = 60


class Browser:
    """One tab, over the DevTools protocol: JSON messages, each ended by a null, on two pipes."""

    def __init__(self, program, folder):
        self.folder = folder
        flags = ["--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking"]
        flags += ["--remote-debugging-pipe", f"--user-data-dir={folder / 'profile'}", "about:blank"]
        # Chromium reads descriptor 3 and writes descriptor 4.
        self.process = subprocess.Popen(
            ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', "sh", program, *flags],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
            start_new_session=True,
        )
        self.unread, self.events, self.session, self.pages = b"", [], {}, 0

    def attach(self):
        tab = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", **tab, flatten=True)
        for domain in ("Page", "Runtime", "Log", "Network"):
            self.call(f"{domain}.enable")

    def close(self):
        os.killpg(self.process.pid, signal.SIGKILL)
        self.process.communicate()

    def receive(self):
        while b"\0" not in self.unread:
            assert select.select([self.process.stdout], [], [], PATIENCE)[0], "Chromium is silent"
            chunk = self.process.stdout.read(1 << 16)
            assert chunk, "Chromium has gone"
            self.unread += chunk
        message, _, self.unread = self.unread.partition(b"\0")
        self.events.append(json.loads(message))
        return self.events[-1]

    def call(self, method, **params):
        message = {"id": 1, "method": method, "params": params, **self.session}
        self.process.stdin.write(json.dumps(message).encode() + b"\0")
        while "id" not in (reply := self.receive()):
            pass
        return reply["result"]

    def seen(self, method):
        return [event["params"] for event in self.events if event.get("method") == method]

    def open(self, html, fragment="", width=1280):
        self.pages += 1
        path = self.folder / f"{self.pages}.html"
        path.write_text(html, encoding="ascii")
        size = {"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": False}
        self.call("Emulation.setDeviceMetricsOverride", **size)
        self.events.clear()
        self.call("Page.navigate", url=path.as_uri() + fragment)
        while not self.seen("Page.loadEventFired"):
            self.receive()

    def value(self, expression):
        reply = self.call("Runtime.evaluate", expression=expression, returnByValue=True)
        assert "exceptionDetails" not in reply
        return reply["result"].get("value")

    def each(self, selector, expression):
        return self.value(f"[...document.querySelectorAll({selector!r})].map(e => {expression})")

    def text(self, selector):
        return "".join(self.each(selector, "e.textContent"))

    def boxes(self, selector):
        return self.each(selector, "e.getBoundingClientRect().toJSON()")

    def visible(self, selector):
        return sum(box["width"] > 0 for box in self.boxes(selector))

    def press(self, *keys, modifiers=0):
        for key in keys:
            self.call("Input.dispatchKeyEvent", type="keyDown", key=key, modifiers=modifiers)

    def click(self, selector, across=0.5):
        (box,) = self.boxes(selector)
        at = {"x": box["x"] + box["width"] * across, "y": box["y"] + box["height"] / 2}
        for kind in ("mousePressed", "mouseReleased"):
            self.call("Input.dispatchMouseEvent", type=kind, button="left", clickCount=1, **at)


@pytest.fixture(scope="module")
def chromium(tmp_path_factory):
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if not program or os.name != "posix":
        pytest.skip("needs POSIX, and chromium on PATH")
    browser = Browser(program, tmp_path_factory.mktemp("browser"))
    try:
        browser.attach()
        yield browser
    finally:
        browser.close()


@pytest.fixture
def browser(chromium):
    """No page may raise, log a complaint, or ask for anything but itself."""
    yield chromium
    assert chromium.seen("Runtime.exceptionThrown") == []
    assert chromium.seen("Log.entryAdded") == []
    assert len(chromium.seen("Network.requestWillBeSent")) == 1


def game_of(text, **about):
    return records.Game.from_board(Board(text), **about)


@pytest.mark.parametrize("text", [TALLEST, f"{MUST_PASS};pass", PAST_REPETITION, "Base"])
def test_the_right_arrow_steps_through_every_position(browser, text):
    game = game_of(text)
    browser.open(page(game))
    for ply in range(len(game.moves) + 1):
        board = game.board(ply)
        stacks = {" on ".join(reversed(stack)) for stack in board.stacks().values()}
        assert set(browser.each("#board title", "e.textContent")) == stacks
        held = " ".join(browser.each("#white-hand [data-hand]", "e.dataset.hand"))
        assert held.split() == board.hand("white")
        browser.press("ArrowRight")
    assert browser.text("#status") == f"{board.turn.title()} to move"


def test_keys_stop_at_both_ends(browser):
    browser.open(page(game_of(REPEATED)))
    browser.press("ArrowLeft", "ArrowRight")
    assert browser.text("#played") == "1. wS1"
    browser.press("End", "ArrowRight")
    assert browser.text("#status") == "Draw by repetition"
    browser.press("ArrowLeft")
    assert browser.text("[aria-current] .number") == "11"
    browser.press("Home")
    assert browser.text("#played") == "Start"


def test_keys_with_control_are_left_to_the_browser(browser):
    browser.open(page(game_of(STACKED)))
    browser.press("ArrowRight", modifiers=2)
    assert browser.text("#played") == "Start"


def test_buttons_and_moves_can_be_clicked(browser):
    browser.open(page(game_of(STACKED, comments={3: "Early"})))
    browser.click("#moves button:nth-child(3)")
    assert (browser.text("#played"), browser.text("#comment")) == ("3. wQ -wS1", "Early")
    browser.click("#forward")
    assert (browser.text("#played"), browser.text("#comment")) == ("4. bQ bG1-", "")


def test_the_command_s_page_opens_at_its_ply_unless_the_address_has_one(browser, capsys):
    assert main(["show", STACKED, "--format", "html", "--ply", "4", "--pinned"]) == 0
    html = capsys.readouterr().out
    browser.open(html, "#7")
    assert browser.text("#played") == "7. wB1 wQ"
    browser.open(html, "#nonsense")
    assert browser.text("#played") == "4. bQ bG1-"
    assert browser.visible("[data-mark=pinned]") == 2
    browser.press("p")
    assert browser.visible("[data-mark=pinned]") == 0


def test_names_and_comments_stay_text(browser):
    tags = {"White": HOSTILE, "Black": "\ud800", HOSTILE: HOSTILE}
    browser.open(page(game_of(STACKED, tags=tags, comments={0: HOSTILE + "\nmore"})))
    assert browser.text("#white-name") == HOSTILE
    assert browser.text("#comment") == HOSTILE + "\nmore"
    assert browser.text("#tags").count(HOSTILE) == 3
    assert browser.value("document.title") == HOSTILE.replace("\x1b", r"\x1b") + r" vs \ud800"
    assert browser.boxes("img") == []


@pytest.mark.parametrize("width", [1280, 380])
def test_a_hive_that_walks_away_stays_in_view_and_large(browser, width):
    board = Board("Base;;;wQ;bQ wQ-", repetition=False)
    while board.ply < 300:
        board.push(
            max(board.legal_moves(), key=lambda m: (m.piece.bug == "Q", m.to.q + m.to.r / 2))
        )
    assert board.location("wQ").q > 50
    browser.open(page(records.Game.from_board(board)), width=width)
    for key in ("ArrowRight", "End"):
        browser.press(key)
        (view,), tiles = browser.boxes("#board"), browser.boxes("[data-piece]")
        assert tiles
        for tile in tiles:
            assert view["left"] <= tile["left"] < tile["right"] <= view["right"] <= width
            assert tile["width"] > view["width"] / 20


def test_the_page_follows_the_reader_s_light_or_dark(browser):
    browser.open(page(game_of(STACKED)))
    reds = {}
    for scheme in ("dark", "light"):
        features = [{"name": "prefers-color-scheme", "value": scheme}]
        browser.call("Emulation.setEmulatedMedia", features=features)
        ground = browser.value("getComputedStyle(document.body).backgroundColor")
        reds[scheme] = int(ground.removeprefix("rgb(").split(",")[0])
    assert reds["dark"] < 50 < 200 < reds["light"]


def test_only_a_review_has_a_graph(browser):
    browser.open(page(game_of(MISSED)))
    assert browser.visible("#graph") == 0
    reviewed = review.analyse(Board(MISSED), depth=2)
    browser.open(reviewed.to_html())
    assert browser.visible("#graph circle") == len(reviewed.turning_points)

    browser.click("#graph", across=0.8)
    assert browser.text("#score") == "White wins in 1"
    assert browser.visible("[data-mark=arrow]") == 1
    browser.press("b")
    assert browser.visible("[data-mark=arrow]") == 0
    browser.press("ArrowDown")
    assert browser.text("#remark") == "White misses a forced win in 1. Better: wQ -bQ"
    browser.press("ArrowUp")
    assert browser.text("#played").startswith("8. bG2")


def test_a_turning_point_shows_the_better_move_from_where_the_piece_stood(browser):
    browser.open(review.analyse(Board(MISSED), depth=2).to_html(), "#9")
    assert browser.text("#played") == "9. wQ /wA2 ??"
    (arrow,) = browser.each("[data-mark=arrow]", "e.outerHTML.replace('></path>', '/>')")
    assert arrow in svg.board(Board(WIN_IN_ONE), arrows=[WINNING_MOVE])
    assert browser.text("#line") == "Better line: wQ -bQ"


def test_a_long_game_s_page_grows_by_under_a_kilobyte_a_ply():
    board, choices = Board(repetition=False), random.Random(1)
    while board.ply < 1000:
        board.push(choices.choice(board.legal_moves()))
        if board.outcome:
            board.pop()
    assert len(page(records.Game.from_board(board))) < 1000 * board.ply
