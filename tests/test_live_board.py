"""`hive-core board`, used by mouse, touch and keyboard in a real Chromium."""

import io
import math
import queue
import zipfile
from pathlib import Path

import pytest
from chromium import DESKTOP, PHONE, boxes, drawn_stacks, each, expect, stacks_of
from chromium import chromium as chromium
from chromium import visit as visit
from game_trees import variations
from live_board import engine_threads, wait_until
from live_board import serve as serve
from short_games import HOSTILE, MISSED, MUST_PASS, STACKED, TALLEST, WIN_IN_ONE, WINNING_MOVE, WON

from hive_core import Board, Move, records, review
from hive_core._browser import launch

# White's Pillbug, at (0, 0), can throw the black Queen beside it.
THROW = r"Base+P;;;wP;bQ wP-;wQ -wP;bA1 bQ-;wA1 -wQ;bA1 -wA1"


@pytest.fixture
def sit(serve, visit):
    """Serves a game, and gives a tab that shows it."""

    def sit(game="Base+MLP", *, device=DESKTOP, **options):
        tab = visit(serve(game, **options).address, device)
        tab.wait_for_selector("[data-cell]")
        return tab

    return sit


def cell(at):
    return f"[data-cell='{at[0]},{at[1]}']"


def in_hand(piece):
    return f"[data-hand~={piece}]"


def middle(tab, selector):
    (box,) = boxes(tab, selector)
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def click(tab, *selectors):
    for selector in selectors:
        tab.mouse.click(*middle(tab, selector))


def tap(tab, *selectors):
    for selector in selectors:
        tab.touchscreen.tap(*middle(tab, selector))


def drag(tab, start, end):
    tab.mouse.move(*middle(tab, start))
    tab.mouse.down()
    tab.mouse.move(*middle(tab, end), steps=2)
    tab.mouse.up()


def drag_by_finger(tab, start, end):
    devtools = tab.context.new_cdp_session(tab)
    first, last = ([dict(zip("xy", middle(tab, at), strict=True))] for at in (start, end))
    for kind, points in [("touchStart", first), ("touchMove", last), ("touchEnd", [])]:
        devtools.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})


def make(tab, board, move, gesture=click):
    """Makes a move on the page and on `board`, and checks that they agree."""
    text = board.uhp(move)
    move = board.parse_uhp(text)
    start = board.location(move.piece)
    gesture(tab, cell(start) if start else in_hand(move.piece), cell(move.to))
    board.push(move)
    played(tab, f"{board.ply}. {text}")
    assert drawn_stacks(tab) == stacks_of(board)


def played(tab, text):
    expect(tab.locator("#played")).to_have_text(text)


def destinations(tab):
    return {tuple(at) for at in each(tab, ".destination", "e.dataset.cell.split(',').map(Number)")}


def begin(tab, *choices, **numbers):
    tab.click("#new")
    for choice in choices:
        tab.check(f"#new-form {choice}")
    for name, value in numbers.items():
        tab.fill(f"#new-form [name={name}]", str(value))
    tab.click("#begin")
    expect(tab.locator("body")).to_have_attribute("data-mode", "play")
    expect(tab.locator("#new-dialog")).to_be_hidden()


def shared(tab, form):
    tab.click("#share")
    expect(tab.locator("#share-dialog")).to_be_visible()
    text = tab.input_value(f"#{form}-text")
    tab.keyboard.press("Escape")
    return text


def test_friends_play_a_whole_game_by_mouse_and_save_it(sit):
    tab, board = sit("Base"), Board("Base")
    begin(tab, "[value=friend]")
    for ply, move in enumerate(Board(WON).history):
        make(tab, board, move, drag if ply % 3 else click)
    expect(tab.locator("#prompt span")).to_have_text("White wins: the black Queen is surrounded")
    assert each(tab, "main [role=button]", "e.ariaLabel") == []

    tab.click("#share")
    tab.fill("#white-player", "Zoë")
    with tab.expect_download() as download:
        tab.click("#save")
    assert download.value.suggested_filename == "Zoë-vs-Black.pgn"
    (saved,) = records.read(download.value.path())
    assert (saved.moves, saved.result, saved.tags["White"]) == (board.history, "WhiteWins", "Zoë")


def test_each_piece_shows_just_its_legal_cells_and_a_throw_is_made_like_a_walk(sit):
    tab, board = sit(THROW), Board(THROW)
    for at, (piece,) in board.stacks().items():
        click(tab, cell(at))
        assert destinations(tab) == {move.to for move in board.legal_moves() if move.piece == piece}
        tab.keyboard.press("Escape")
    assert tab.locator(".throwable").count() == 1
    make(tab, board, Move("bQ", (0, 1)))
    click(tab, cell((0, 1)))
    expect(tab.locator("#message span")).to_have_text(
        "bQ can't move: it was thrown on the last ply"
    )


def test_a_refused_move_shows_its_rule_and_changes_nothing(sit):
    tab, board = sit(STACKED), Board(STACKED)
    message = tab.locator("#message span")
    click(tab, in_hand("bS1"), cell((-2, 0)))
    expect(message).to_have_text("bS1 can't be placed there: it would touch a white piece")
    click(tab, cell((2, 0)))
    expect(message).to_have_text("bS1 can't be placed there: the cell is occupied")
    drag(tab, cell((2, 0)), cell((2, -1)))
    expect(message).to_have_text("bQ can't move: the hive would split")
    expect(tab.locator("#dragged")).to_be_hidden()
    assert drawn_stacks(tab) == stacks_of(board)
    make(tab, board, "bA1 -wB1")


def test_a_phone_takes_taps_and_drags_and_opens_a_stack(sit):
    tab, board = sit(TALLEST, device=PHONE), Board(TALLEST)
    at, stack = max(board.stacks().items(), key=lambda item: len(item[1]))
    tap(tab, cell(at))
    expect(tab.locator("#stack li")).to_have_count(len(stack))
    assert each(tab, "#stack use", "e.href.baseVal") == [f"#tile-{p}" for p in reversed(stack)]
    make(tab, board, board.moves_of("wA3")[0], tap)
    make(tab, board, board.moves_of("bB1")[0], drag_by_finger)
    assert tab.evaluate("document.documentElement.scrollWidth") == PHONE["viewport"]["width"]


def test_the_keyboard_reaches_every_destination_and_passes(sit):
    tab, board = sit(WIN_IN_ONE), Board(WIN_IN_ONE)
    tab.keyboard.press("a")
    reached = []
    for _ in board.moves_of("wA3"):
        reached += each(tab, ":focus", "e.dataset.cell")
        tab.keyboard.press("ArrowRight")
    assert sorted(reached) == sorted(f"{move.to.q},{move.to.r}" for move in board.moves_of("wA3"))
    tab.keyboard.press("q")
    if each(tab, ":focus", "e.dataset.cell") != ["{},{}".format(*board.parse_uhp(WINNING_MOVE).to)]:
        tab.keyboard.press("ArrowLeft")
    tab.keyboard.press("Enter")
    expect(tab.locator("#status")).to_contain_text("White wins")

    tab = sit(MUST_PASS)
    expect(tab.locator("#prompt span")).to_have_text("White has no legal move")
    tab.keyboard.press("Enter")
    played(tab, "7. pass")


def test_the_view_follows_a_hive_that_walks_away(sit):
    board = Board("Base;;;wQ;bQ wQ-", repetition=False)
    while board.ply < 120:
        board.push(
            max(board.legal_moves(), key=lambda m: (m.piece.bug == "Q", m.to.q + m.to.r / 2))
        )
    tab = sit(records.Game.from_board(board))
    for key, ply in [("End", 120), ("Home", None), ("ArrowRight", 1)]:
        tab.keyboard.press(key)
        expect(tab.locator("#played")).to_contain_text(f"{ply}. " if ply else "Start")
        (view,) = boxes(tab, "#board")
        for box in boxes(tab, "[data-cell]"):
            assert view["left"] <= box["left"] < box["right"] <= view["right"]
            assert view["top"] <= box["top"] < box["top"] + 40 < box["bottom"] <= view["bottom"]


def test_a_variation_is_annotated_promoted_deleted_and_kept_through_a_reload(sit):
    tab, board = sit(STACKED), Board(r"Base+MLP;;;wS1;bG1 wS1-")
    tab.click("#moves [data-node='2']")
    played(tab, "2. bG1 wS1-")
    make(tab, board, "wA1 -wS1")
    make(tab, board, "bL bG1-")
    tab.click("#marks [data-sign='!?']")
    tab.fill("#comment", HOSTILE)
    expect(tab.locator(".variation .aside").last).to_have_text(HOSTILE)

    tab.reload()
    played(tab, "4. bL bG1- !?")
    assert (tab.input_value("#comment"), drawn_stacks(tab)) == (HOSTILE, stacks_of(board))
    (game,) = records.loads(shared(tab, "pgn"))
    assert game.moves == Board(STACKED).history
    assert variations(game) == {3: [board.history[2:]]}
    last = game.root.line()[2].children[1].line()[-1]
    assert (last.comment, last.marks) == (HOSTILE, "!?")

    tab.click("#promote")
    expect(tab.locator(".variation button")).to_have_count(5)
    tab.click("#delete")
    played(tab, "3. wA1 -wS1")
    tab.click("#undo")
    played(tab, "4. bL bG1- !?")


def test_a_position_is_set_up_by_hand_and_played_on(sit):
    tab = sit("Base")
    tab.click("[data-mode=setup]")
    tab.check("#setup [value=P]")
    tab.wait_for_selector(in_hand("wP"))
    for piece, at in [("wQ", (0, 0)), ("wP", (1, 0)), ("bQ", (2, 0)), ("bB1", (0, 0))]:
        click(tab, in_hand(piece), cell(at))
        tab.wait_for_selector(f"#pieces [data-piece={piece}]")
    drag(tab, cell((1, 0)), "#white-name")
    expect(tab.locator("#problem")).to_contain_text("bQ")
    expect(tab.locator("#accept")).to_be_disabled()

    tab.reload()
    expect(tab.locator("#problem")).to_contain_text("bQ")
    drag(tab, in_hand("wP"), cell((1, 0)))
    tab.check("#setup [value=black]")
    tab.click("#accept")
    expect(tab.locator("#status")).to_have_text("Black to move")
    stacks = {(0, 0): ["wQ", "bB1"], (1, 0): ["wP"], (2, 0): ["bQ"]}
    board = Board.from_stacks(stacks, turn="black", game="Base+P")
    assert shared(tab, "position") == board.position_string()
    make(tab, board, "bB1 wP")
    assert shared(tab, "game") == board.game_string()
    assert shared(tab, "link").startswith("https://hivegame.com/analysis?hop=")


def test_the_engine_answers_and_a_move_is_taken_back(sit):
    tab = sit("Base")
    begin(tab, "[name=side][value=black]", "#timed", level=1)
    expect(tab.locator("#status")).to_have_text("Black to move")
    board = Board(shared(tab, "game"))
    move = board.legal_moves()[0]
    click(tab, in_hand(move.piece), cell(move.to))
    expect(tab.locator("#played")).to_contain_text("3. w")
    assert middle(tab, "#black-hand")[1] > middle(tab, "#white-hand")[1]

    tab.reload()
    expect(tab.locator("#black-clock")).to_have_class("clock running")
    tab.click("#take-back")
    expect(tab.locator("#moves button")).to_have_count(1)
    assert drawn_stacks(tab) == stacks_of(board)
    tab.click("#resign")
    expect(tab.locator("#status")).to_have_text("White wins: Black resigned")


def test_a_flag_falls_with_nobody_touching_the_page(sit):
    tab = sit("Base")
    begin(tab, "[value=friend]", "#timed", minutes=0.02, increment=0)
    make(tab, Board("Base"), "wS1")
    expect(tab.locator("#prompt span")).to_have_text("White wins on time")
    assert each(tab, ".clock", "e.textContent") == ["0:00.0", "0:01.2"]


def test_lines_deepen_live_and_a_closed_tab_stops_its_search(sit):
    tab, board = sit(STACKED, engine=True), Board(STACKED)
    # One look at the page, since the lines change under it.
    look = """() => {
        const all = (selector) => [...document.querySelectorAll(selector)];
        const depth = Number(document.getElementById("effort").textContent.split(" ")[1]);
        const lines = all("#lines .line").map(row => [...row.children].map(e => e.textContent));
        const bar = Number(document.getElementById("bar").ariaValueNow);
        const score = Number(document.getElementById("evaluation").textContent);
        const arrows = all("#advice [data-mark]").length;
        return depth > DEPTH && { depth, lines, bar, score, arrows };
    }"""
    first = tab.wait_for_function(look.replace("DEPTH", "0")).json_value()
    later = tab.wait_for_function(look.replace("DEPTH", str(first["depth"]))).json_value()
    assert later["arrows"] == len({line[0] for line in later["lines"]}) == 3
    assert later["bar"] == pytest.approx(1 / (1 + math.exp(-later["score"] / 200)), abs=1e-3)
    for line in later["lines"]:
        assert Board(";".join([STACKED, *line])).ply == board.ply + len(line)
    assert engine_threads()
    tab.close()
    wait_until(lambda: not engine_threads())


def test_a_game_is_reviewed_and_the_engine_s_win_is_played(sit):
    tab = sit(MISSED)
    tab.click("#review")
    expect(tab.locator("#graph")).to_be_visible()
    expect(tab.locator("#tally .missed_win")).to_have_text("1")
    accuracy = review.analyse(Board(MISSED), depth=2).accuracy("white")
    assert tab.text_content("#tally td") == f"{accuracy:.0f}%"
    tab.click("#moves > .missed_win")
    expect(tab.locator("#remark")).to_have_text("White misses a forced win in 1. Better: wQ -bQ")
    assert tab.locator("#pieces [data-mark=arrow]").count() == 1
    (game,) = records.loads(shared(tab, "pgn"))
    assert (game.marks[9], variations(game)[9][0]) == ("??", Board(WON).history[-1:])

    tab.keyboard.press("ArrowLeft")
    tab.keyboard.press("e")
    expect(tab.locator("#lines .score").first).to_have_text("#1")
    tab.locator("#lines button").first.click()
    expect(tab.locator("#status")).to_contain_text("White wins")


def test_records_are_pasted_chosen_from_a_file_and_copied(sit):
    tab = sit("Base")
    tab.click("#open")
    tab.fill("#record", "Base;;;wS1;wQ wS1-")
    tab.click("#open-text")
    expect(tab.locator("#open-form .error")).to_contain_text("it is black's turn")
    tab.fill("#record", STACKED)
    tab.click("#open-text")
    played(tab, "7. wB1 wQ")

    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as files:
        for number, text in enumerate([THROW, WON]):
            game = records.Game.from_board(Board(text), tags={"White": HOSTILE})
            files.writestr(f"{number}.pgn", records.dumps(game))
    upload = {"name": "games.zip", "mimeType": "application/zip", "buffer": archive.getvalue()}
    tab.set_input_files("#file", upload)
    tab.click("#games button:nth-child(2)")
    expect(tab.locator("#status")).to_contain_text("White wins")
    assert (tab.text_content("#white-name"), tab.locator("img").count()) == (HOSTILE, 0)

    tab.context.grant_permissions(["clipboard-read", "clipboard-write"])
    tab.click("#share")
    tab.click("[data-copy=link]")
    expect(tab.locator("[data-copy=link]")).to_have_text("Copied")
    link = tab.evaluate("navigator.clipboard.readText()")
    assert link.startswith("https://hivegame.com/analysis?uhp=")
    tab.keyboard.press("Escape")
    tab.keyboard.press("Control+z")
    played(tab, "7. wB1 wQ")
    tab.keyboard.press("Control+v")
    expect(tab.locator("#status")).to_contain_text("White wins")
    assert drawn_stacks(tab) == stacks_of(Board(WON))


def test_saved_work_is_offered_at_the_next_start_and_listed_under_open(sit):
    for game, comment in [(THROW, "older"), (STACKED, "newer")]:
        tab = sit(game)
        tab.fill("#comment", comment)
        expect(tab.locator("#moves .aside")).to_have_text(comment)
    tab.click("#share")
    tab.fill("#white-player", HOSTILE)
    expect(tab.locator("#white-name")).to_have_text(HOSTILE)

    tab = sit()
    expect(tab.locator("#offer span")).to_contain_text(f"{HOSTILE} vs Black · Base+MLP · 7 plies")
    tab.click("#resume")
    expect(tab.locator("#comment")).to_have_value("newer")
    expect(tab.locator("#offer")).to_be_hidden()
    tab.click("#open")
    tab.click("#games button")
    expect(tab.locator("#comment")).to_have_value("older")

    tab = sit()
    expect(tab.locator("#offer")).to_be_visible()
    make(tab, Board(), "wS1")
    expect(tab.locator("#offer")).to_be_hidden()


def test_a_failed_save_is_on_the_page_until_one_succeeds(sit, tmp_path):
    (tmp_path / "saved").write_text("a file is in the way")
    tab, board = sit(), Board()
    make(tab, board, "wS1")
    expect(tab.locator("#unsaved")).to_contain_text("Not saved: can't write to ")
    (tmp_path / "saved").unlink()
    make(tab, board, "bS1 wS1-")
    expect(tab.locator("#unsaved")).to_be_hidden()


def test_the_file_that_the_browser_is_given_leads_to_the_board(
    serve, chromium, tmp_path, monkeypatch
):
    server, opened = serve(STACKED), queue.SimpleQueue()
    monkeypatch.setattr(launch.webbrowser, "open", lambda address: opened.put(address) or True)
    monkeypatch.setattr(Path, "home", lambda: tmp_path)
    with launch.browsing(server.address, server.visited), chromium.new_context() as context:
        tab = context.new_page()
        tab.goto(opened.get(timeout=60), wait_until="commit")
        played(tab, "7. wB1 wQ")
