"""`hive-core board`, used by mouse, touch and keyboard in a real Chromium."""

import io
import math
import queue
import random
import zipfile
from functools import partial
from pathlib import Path

import faulty_engine
import pytest
from chromium import (
    DESKTOP,
    PHONE,
    boxes,
    drawn_stacks,
    each,
    expect,
    flick,
    middle,
    stacks_of,
    touch,
)
from chromium import chromium as chromium
from chromium import visit as visit
from game_trees import variations
from live_board import engine_threads, running, wait_until
from live_board import serve as serve
from short_games import HOSTILE, MISSED, MUST_PASS, STACKED, TALLEST, WIN_IN_ONE, WINNING_MOVE, WON

from hive_core import Board, Move, _native, records, review, solve
from hive_core._browser import launch
from hive_core._browser.shelves import Shelf
from hive_core._players.program import ProgramPlayer
from hive_core.database import Database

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
    touch(tab, [middle(tab, start)], [middle(tab, end)])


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


@pytest.mark.parametrize("surface", ["#board", in_hand("wA3"), "#graph"])
def test_a_tap_counts_after_a_flick(sit, surface):
    tab = sit(review.analyse(Board(MISSED), depth=1).annotated(), device=PHONE)
    tab.locator(surface).scroll_into_view_if_needed()
    flick(tab, surface, 120, 0)
    tab.tap("#tools")
    expect(tab.locator("#fit")).to_be_visible()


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


class SlowServer:
    """Holds a tab's commands back, so that the user can get ahead of their answers."""

    def __init__(self, tab):
        self.tab, self.held = tab, []
        tab.route("**/do?*", lambda route: self.held.append(route))

    def answer(self, commands=1):
        for _ in range(commands):
            # Playwright hears of a request only during a call.
            wait_until(lambda: self.tab.title() and self.held)
            self.held.pop(0).continue_()


def test_a_late_answer_undoes_no_choice_in_the_set_up(sit):
    tab = sit("Base;;;wQ;bQ wQ-")
    tab.click("[data-mode=setup]")
    expect(tab.locator("#setup")).to_be_visible()
    server = SlowServer(tab)
    click(tab, in_hand("wA1"), cell((-1, 0)))
    tab.check("#setup [value=black]")
    server.answer()
    expect(tab.locator("#moved [value=wA1]")).to_be_attached()
    tab.check("#setup [value=P]")
    server.answer(2)
    tab.wait_for_selector(in_hand("wP"))
    assert each(tab, "#setup input:checked", "e.value") == ["black", "P"]

    tab.click("#clear")
    server.answer()
    expect(tab.locator("#setup [value=white]")).to_be_checked()


def test_a_late_answer_undoes_no_choice_or_text_in_the_analysis(sit):
    program = partial(ProgramPlayer, faulty_engine.command("say=wG1"), {}, timeout=30, name="Other")
    tab = sit(STACKED, programs=[program])
    played(tab, "7. wB1 wQ")
    server = SlowServer(tab)
    tab.click("#marks [data-sign='!']")
    tab.fill("#comment", "Mine")
    tab.select_option("#analyst", "Other")
    tab.check("#engine-on")
    server.answer()
    played(tab, "7. wB1 wQ !")
    assert (tab.input_value("#comment"), tab.input_value("#analyst")) == ("Mine", "Other")
    assert tab.is_checked("#engine-on")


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
    expect(tab.locator("#played")).to_contain_text("1. w")
    expect(tab.locator("#moves [data-time]")).to_have_count(3)
    assert drawn_stacks(tab) == stacks_of(board)
    tab.click("#resign")
    tab.click("#question-dialog [data-close]")
    expect(tab.locator("#black-clock")).to_have_class("clock running")
    tab.click("#resign")
    tab.click("#agree")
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
    tab.locator("#games .game").nth(1).click()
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


def test_saved_work_is_offered_at_the_next_start_and_listed_in_my_games(sit):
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
    tab.click("#library")
    tab.locator("#games .game").nth(1).click()
    expect(tab.locator("#comment")).to_have_value("older")

    tab = sit()
    expect(tab.locator("#offer")).to_be_visible()
    make(tab, Board(), "wS1")
    expect(tab.locator("#offer")).to_be_hidden()

    tab.click("#library")
    expect(tab.locator("#count")).to_contain_text("of 3")
    tab.fill("#search", HOSTILE)
    expect(tab.locator("#count")).to_contain_text("of 1")
    tab.check("#choose-all")
    tab.click("#forget")
    tab.click("#agree")
    expect(tab.locator("#count")).to_have_text("No games")
    tab.fill("#search", "")
    expect(tab.locator("#count")).to_contain_text("of 2")


def test_the_explorer_counts_filters_plays_and_opens(sit, tmp_path):
    games = Database(tmp_path / "club.db")
    for moves, white, result in [
        ("wS1;bS1 wS1-", HOSTILE, "WhiteWins"),
        ("wS1;bG1 wS1-", "Bo", "BlackWins"),
        ("wG1", "Bo", "Draw"),
    ]:
        tags = {"White": white, "Result": result}
        games.add(records.Game.from_board(Board(f"Base;;;{moves}"), tags=tags))
    tab = sit("Base", shelves=[Shelf("club.db", games)])
    tab.click("#explore")
    rows = tab.locator(".explored")
    expect(rows).to_have_text(["wS1250%50%", "wG11100%"])
    tab.fill("#explorer [name=player]", "bo")
    expect(tab.locator(".explored .count")).to_have_text(["1", "1"])
    tab.select_option("#explorer [name=color]", "black")
    expect(tab.locator("#explored")).to_have_text("No game reached this position")
    tab.fill("#explorer [name=player]", "")
    expect(tab.locator("#explored .game")).to_have_count(3)
    rows.first.click()
    expect(tab.locator("#explored .game")).to_have_count(2)
    tab.locator("#explored .game").last.click()
    expect(tab.locator("#white-name")).to_have_text(HOSTILE)
    played(tab, "1. wS1")
    assert tab.locator("img").count() == 0


def test_a_file_opens_as_a_list_and_an_edit_is_saved_back(visit, tmp_path):
    path = tmp_path / "club.pgn"
    path.write_text('[White "Ann"]\n1. wS1\n\n[White "Bo"]\n1. wG1\n')
    with running(
        path, "--no-browser", HIVE_CORE_HOME=str(tmp_path), TMPDIR=str(tmp_path)
    ) as address:
        tab = visit(address)
        tab.locator("#games .game").nth(1).click()
        played(tab, "1. wG1")
        tab.fill("#comment", "Mine")
        path.write_text(path.read_text().replace("Ann", "Anna"))
        tab.click("#share")
        tab.click("#write")
        expect(tab.locator("#question")).to_contain_text("has changed on disk")
        assert "Mine" not in path.read_text()
        tab.click("#agree")
        expect(tab.locator("#message span")).to_have_text("Saved to club.pgn")
        tab.close()
    saved = [(game.tags["White"], game.comments) for game in records.read(path)]
    assert saved == [("Anna", {}), ("Bo", {1: "Mine"})]


@pytest.mark.parametrize(
    ("fault", "words"), [("crash", "out of cheese"), ("say=wZ9", "wZ9"), ("hang", "")]
)
def test_a_program_that_fails_is_reported_and_the_game_goes_on(sit, fault, words):
    command = faulty_engine.command(fault)
    tab = sit("Base", programs=[partial(ProgramPlayer, command, {}, timeout=2, name="Faulty")])
    tab.click("#new")
    tab.select_option("#program", "Faulty")
    tab.keyboard.press("Escape")
    begin(tab, "[name=side][value=black]", seconds=1)
    expect(tab.locator("#trouble")).to_contain_text("hive-core played this move in its place")
    expect(tab.locator("#trouble")).to_contain_text(words)
    expect(tab.locator("#status")).to_have_text("Black to move")


def test_a_program_analyses_and_plays(sit):
    program = partial(ProgramPlayer, faulty_engine.command("say=wG1"), {}, timeout=30, name="First")
    tab, first = sit("Base", programs=[program]), "wG1"
    tab.select_option("#analyst", "First")
    tab.check("#engine-on")
    expect(tab.locator("#lines .line")).to_have_text([first])
    tab.click("#new")
    tab.select_option("#program", "First")
    tab.keyboard.press("Escape")
    begin(tab, "[name=side][value=black]")
    played(tab, f"1. {first}")
    expect(tab.locator("#trouble")).to_be_hidden()


def attempt(tab, board, move):
    move = board.parse_uhp(board.uhp(move))
    start = board.location(move.piece)
    click(tab, cell(start) if start else in_hand(move.piece), cell(move.to))


def test_puzzles_are_solved_in_turn_and_saved_for_a_student(sit, visit, tmp_path):
    board = Board(WIN_IN_ONE)
    tags = {"PuzzlePly": str(board.ply), "WinIn": "1", "White": HOSTILE}
    puzzle = records.dumps(records.Game.from_board(Board(WON), tags=tags))
    tab = sit("Base")
    upload = {"name": "p.pgn", "mimeType": "text/plain", "buffer": f"{puzzle}\n{puzzle}".encode()}
    tab.set_input_files("#file", upload)
    expect(tab.locator("#games .game")).to_have_count(2)
    tab.check("#choose-all")
    with tab.expect_download() as download:
        tab.click("#student")
    download.value.save_as(tmp_path / "lesson.html")
    tab.locator("#games .game").first.click()

    verdict = tab.locator("#verdict")
    expect(tab.locator("#task")).to_have_text("White to play, and win in 1.")
    assert drawn_stacks(tab) == stacks_of(board)
    assert WINNING_MOVE not in tab.text_content("body")
    attempt(tab, board, board.moves_of("wA3")[0])
    expect(verdict).to_contain_text("not it")
    attempt(tab, board, WINNING_MOVE)
    expect(verdict).to_have_text("Solved!")
    expect(verdict).to_contain_text("Pick a piece")
    tab.click("#solution")
    expect(tab.locator("#played")).to_contain_text(WINNING_MOVE)

    page = visit((tmp_path / "lesson.html").as_uri())
    attempt(page, board, WINNING_MOVE)
    expect(page.locator("#verdict")).to_have_text("Solved!")
    assert (page.locator("#entries option").count(), page.locator("img").count()) == (2, 0)


def test_the_defence_answers_in_a_longer_puzzle(sit):
    dice, board = random.Random(0), Board("Base")
    while solve(board, 1) or not solve(board, 3):
        board.push(dice.choice(board.legal_moves()))
        board = Board("Base") if board.outcome or board.ply > 60 else board
    solved = board.copy()
    for move in _native.winning_lines(board, 3)[0]:
        solved.push(move)
    tab = sit(records.Game.from_board(solved, tags={"PuzzlePly": str(board.ply), "WinIn": "3"}))
    attempt(tab, board, solve(board, 3)[-1])
    expect(tab.locator("#verdict")).to_have_text("Right. Go on.")
    for text in tab.text_content("#tried").split("; "):
        board.push(text)
    attempt(tab, board, solve(board, 1)[-1])
    expect(tab.locator("#verdict")).to_have_text("Solved!")


def test_a_mistake_is_retried(sit):
    tab = sit(MISSED)
    tab.click("#review")
    tab.click("#retry")
    tab.click("#retried [value=white]")
    expect(tab.locator("#task")).to_contain_text("White to play, and find a better move")
    while tab.is_visible("#next"):
        title = tab.text_content("#puzzle-title")
        tab.click("#next")
        expect(tab.locator("#puzzle-title")).not_to_have_text(title)
    attempt(tab, Board(WIN_IN_ONE), WINNING_MOVE)
    expect(tab.locator("#verdict")).to_have_text("Solved!")


def test_an_arrow_on_a_turned_hive_is_saved_undone_and_pictured(sit):
    tab = sit(STACKED)
    for key in "rf+":
        tab.keyboard.press(key)
    tab.mouse.move(*middle(tab, cell((0, 0))))
    tab.mouse.down(button="right")
    tab.mouse.move(*middle(tab, cell((2, 0))))
    tab.mouse.up(button="right")
    for key, count in [("Shift", 1), ("Control+z", 0), ("Control+Shift+z", 1)]:
        tab.keyboard.press(key)
        expect(tab.locator("#shapes > *")).to_have_count(count)
    (game,) = records.loads(shared(tab, "pgn"))
    assert game.root.line()[-1].shapes == (((0, 0), (2, 0), "green"),)
    tab.click("#tools")
    with tab.expect_download() as download:
        tab.click("#picture")
    assert download.value.path().read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize("device", [DESKTOP, PHONE])
def test_no_label_of_the_set_up_overflows(sit, device):
    tab = sit(device=device)
    tab.click("[data-mode=setup]")
    expect(tab.locator("#setup")).to_be_visible()
    assert not any(each(tab, "#setup .segments", "e.scrollWidth > e.clientWidth"))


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
