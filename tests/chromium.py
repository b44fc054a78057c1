"""Fixtures that drive the system's Chromium with Playwright."""

import shutil
import time

import pytest

# No test waits for a fixed time. This is only how long a loaded machine gets to meet a condition.
PATIENCE_MS = 60_000
DESKTOP = {"viewport": {"width": 1280, "height": 800}}
PHONE = {"viewport": {"width": 380, "height": 800}, "has_touch": True, "is_mobile": True}


# For a module, not the session: Playwright keeps an event loop running, which other tests can't.
@pytest.fixture(scope="module")
def chromium():
    api = pytest.importorskip("playwright.sync_api", reason="needs the playwright package")
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if not program:
        pytest.skip("needs chromium on PATH")
    api.expect.set_options(timeout=PATIENCE_MS)
    with api.sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, timeout=PATIENCE_MS)
        yield browser
        browser.close()


@pytest.fixture
def visit(chromium):
    """Opens an address in a new tab, which may not raise, complain, or ask for another site."""
    contexts, complaints = [], []

    def visit(address, device=DESKTOP, **options):
        contexts.append(chromium.new_context(**{"reduced_motion": "reduce", **device, **options}))
        contexts[-1].set_default_timeout(PATIENCE_MS)
        tab = contexts[-1].new_page()
        home = address.partition("?")[0].partition("#")[0]
        tab.on("pageerror", complaints.append)
        tab.on("console", complaints.append)
        tab.on("request", lambda asked: asked.url.startswith(home) or complaints.append(asked))
        tab.goto(address)
        return tab

    yield visit
    for context in contexts:
        context.close()
    assert complaints == []


def expect(target):
    """Playwright's waiting assertions, imported late so that a module loads without them."""
    from playwright.sync_api import expect

    return expect(target)


def each(tab, selector, expression):
    """A JavaScript expression's value for each element `e` that matches."""
    return tab.locator(selector).evaluate_all(f"all => all.map(e => {expression})")


def boxes(tab, selector):
    return each(tab, selector, "e.getBoundingClientRect().toJSON()")


def middle(tab, selector):
    (box,) = boxes(tab, selector)
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def touch(tab, *moments):
    """Puts fingers down at the first places, moves them through the others, and lifts them."""
    session = tab.context.new_cdp_session(tab)
    kinds = ["touchStart", *["touchMove"] * (len(moments) - 1), "touchEnd"]
    # The events are stamped a frame apart, so a gesture has the same speed on any machine.
    began = time.time() - len(kinds) / 60
    for frame, (kind, places) in enumerate(zip(kinds, [*moments, []], strict=True)):
        points = [{"x": x, "y": y, "id": id} for id, (x, y) in enumerate(places)]
        event = {"type": kind, "touchPoints": points, "timestamp": began + frame / 60}
        session.send("Input.dispatchTouchEvent", event)


def flick(tab, selector, across, down):
    """Moves a finger quickly from the middle of an element, by so many pixels in all."""
    x, y = middle(tab, selector)
    touch(tab, *([(x + across * step / 4, y + down * step / 4)] for step in range(5)))


def drawn_stacks(tab):
    return set(each(tab, "#board title", "e.textContent"))


def stacks_of(board):
    return {" on ".join(reversed(stack)) for stack in board.stacks().values()}
