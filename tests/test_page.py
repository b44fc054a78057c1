"""The static HTML page, driven by key presses and clicks in a real Chromium."""

import random

import pytest
from chromium import PHONE, boxes, drawn_stacks, each, expect, stacks_of
from chromium import chromium as chromium
from chromium import visit as visit
from game_trees import vary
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

from hive_core import Board, _page, records, review, svg
from hive_core.cli import main


@pytest.fixture
def show(visit, tmp_path):
    def show(html, fragment="", **options):
        path = tmp_path / "game.html"
        path.write_text(html, encoding="ascii")
        return visit(path.as_uri() + fragment, **options)

    return show


def page(game, **options):
    return _page.page(game.root, game.tags, **options)


def game_of(text, **about):
    return records.Game.from_board(Board(text), **about)


def press(tab, *keys):
    for key in keys:
        tab.keyboard.press(key)


def visible(tab, selector):
    return sum(box["width"] > 0 for box in boxes(tab, selector))


@pytest.mark.parametrize("text", [TALLEST, f"{MUST_PASS};pass", PAST_REPETITION, "Base"])
def test_the_right_arrow_steps_through_every_position(show, text):
    game = game_of(text)
    tab = show(page(game))
    for ply in range(len(game.moves) + 1):
        board = game.board(ply)
        assert drawn_stacks(tab) == stacks_of(board)
        held = " ".join(each(tab, "#white-hand [data-hand]", "e.dataset.hand"))
        assert held.split() == board.hand("white")
        press(tab, "ArrowRight")
    assert tab.text_content("#status") == f"{board.turn.title()} to move"


def test_keys_stop_at_both_ends_and_leave_control_to_the_browser(show):
    tab = show(page(game_of(REPEATED)), reduced_motion="no-preference")
    press(tab, "ArrowLeft", "ArrowRight", "Control+ArrowRight")
    assert tab.text_content("#played") == "1. wS1"
    press(tab, "End", "ArrowRight")
    assert tab.text_content("#status") == "Draw by repetition"
    press(tab, "ArrowLeft")
    assert tab.text_content("[aria-current] .number") == "11"
    press(tab, "Home")
    assert tab.text_content("#played") == "Start"


def test_buttons_moves_and_variations_can_be_clicked(show):
    game = game_of(STACKED, comments={3: "Early"}, marks={3: "!?"})
    vary(game.root.line()[2], "wA1 -wS1", "bA1 bG1-", preface="Or", comments={4: "Level"})
    tab = show(page(game))

    def shown():
        return tab.text_content("#played"), tab.text_content("#comment")

    tab.click("#moves [data-node='3']")
    assert shown() == ("3. wQ -wS1 !?", "Early")
    tab.click("#forward")
    assert shown() == ("4. bQ bG1-", "")
    assert each(tab, "#moves .aside", "e.textContent") == ["Early", "Or", "Level"]
    press(tab, "ArrowLeft", "Shift+ArrowDown", "End")
    assert shown() == ("4. bA1 bG1-", "Level")
    assert drawn_stacks(tab) == {"wS1", "bG1", "wA1", "bA1"}


def test_the_command_s_page_opens_at_its_ply_unless_the_address_has_one(show, capsys):
    assert main(["show", STACKED, "--format", "html", "--ply", "4", "--pinned"]) == 0
    html = capsys.readouterr().out
    assert show(html, "#7").text_content("#played") == "7. wB1 wQ"
    tab = show(html, "#nonsense")
    assert tab.text_content("#played") == "4. bQ bG1-"
    assert visible(tab, "[data-mark=pinned]") == 2
    press(tab, "p")
    assert visible(tab, "[data-mark=pinned]") == 0


def test_names_and_comments_stay_text(show):
    tags = {"White": HOSTILE, "Black": "\ud800", HOSTILE: HOSTILE}
    tab = show(page(game_of(STACKED, tags=tags, comments={0: HOSTILE + "\nmore"})))
    assert tab.text_content("#white-name") == HOSTILE
    assert tab.text_content("#comment") == HOSTILE + "\nmore"
    assert tab.text_content("#tags").count(HOSTILE) == 3
    assert tab.title() == HOSTILE.replace("\x1b", r"\x1b") + r" vs \ud800"
    assert boxes(tab, "img") == []


@pytest.mark.parametrize("width", [1280, 380])
def test_a_hive_that_walks_away_stays_in_view_and_large(show, width):
    board = Board("Base;;;wQ;bQ wQ-", repetition=False)
    while board.ply < 300:
        board.push(
            max(board.legal_moves(), key=lambda m: (m.piece.bug == "Q", m.to.q + m.to.r / 2))
        )
    assert board.location("wQ").q > 50
    tab = show(page(records.Game.from_board(board)), viewport={"width": width, "height": 800})
    for key in ("ArrowRight", "End"):
        press(tab, key)
        (view,), tiles = boxes(tab, "#board"), boxes(tab, "[data-piece]")
        assert tiles
        for tile in tiles:
            assert view["left"] <= tile["left"] < tile["right"] <= view["right"] <= width
            assert tile["width"] > view["width"] / 20


def test_a_set_up_far_from_the_origin_is_drawn_true(show, capsys):
    far = 10**9 - 5
    stacks = {(far, -far): ["wQ"], (far + 1, -far): ["bQ", "wB1"]}
    board = Board.from_stacks(stacks, turn="black", ply=21)
    board.push(board.legal_moves()[0])
    assert main(["show", board.game_string(), "--format", "html"]) == 0
    tab = show(capsys.readouterr().out)
    assert drawn_stacks(tab) == {"wQ", "wB1 on bQ"}
    queen, beetle = (boxes(tab, f"[data-piece={piece}]")[0] for piece in ("wQ", "wB1"))
    assert queen["right"] < beetle["left"] < queen["right"] + queen["width"] / 3
    press(tab, "ArrowRight")
    assert tab.text_content("#played").startswith("22. ")


def test_the_page_follows_the_reader_s_light_or_dark(show):
    tab, reds = show(page(game_of(STACKED))), {}
    for scheme in ("dark", "light"):
        tab.emulate_media(color_scheme=scheme)
        ground = tab.evaluate("getComputedStyle(document.body).backgroundColor")
        reds[scheme] = int(ground.removeprefix("rgb(").split(",")[0])
    assert reds["dark"] < 50 < 200 < reds["light"]
    assert visible(tab, "#graph") == 0


def test_a_review_has_a_graph_and_draws_the_better_move_where_the_mistake_was_made(show):
    reviewed = review.analyse(Board(MISSED), depth=2)
    tab = show(reviewed.to_html())
    assert visible(tab, "#graph circle") == len(reviewed.turning_points)

    tab.click("#graph", position={"x": 0.8 * boxes(tab, "#graph")[0]["width"], "y": 20})
    assert tab.text_content("#score") == "White wins in 1"
    press(tab, "ArrowDown")
    assert tab.text_content("#played") == "9. wQ /wA2 ??"
    assert tab.text_content("#remark") == "White misses a forced win in 1. Better: wQ -bQ"
    assert tab.text_content("#line") == "Better line: wQ -bQ"
    (arrow,) = each(tab, "[data-mark=arrow]", "e.outerHTML.replace('></path>', '/>')")
    assert arrow in svg.board(Board(WIN_IN_ONE), arrows=[WINNING_MOVE])
    assert visible(tab, "[data-mark=arrow]") == 1
    press(tab, "b")
    assert visible(tab, "[data-mark=arrow]") == 0
    press(tab, "ArrowUp")
    assert tab.text_content("#played").startswith("8. bG2")


def test_no_move_is_broken_across_lines(show):
    moves = [r"wA1 -bQ", r"bG3 wM-", r"wQ \bL", r"bP wS2/", "wB1 bB2"] * 9
    tab = show(page(game_of(STACKED, comments={0: "; ".join(moves)})), device=PHONE)
    rows_of_each = """(comment, moves) => {
        const walker = document.createTreeWalker(comment, NodeFilter.SHOW_TEXT), rows = [];
        while (walker.nextNode()) {
            for (let at = 0; at < walker.currentNode.length; at++) {
                const range = new Range();
                range.setStart(walker.currentNode, at);
                range.setEnd(walker.currentNode, at + 1);
                rows.push(range.getBoundingClientRect().top);
            }
        }
        return moves.map(({ length }) => [...new Set(rows.splice(0, length + 2).slice(0, length))]);
    }"""
    rows = tab.locator("#comment").evaluate(rows_of_each, moves)
    assert [len(tops) for tops in rows] == [1] * len(moves)
    assert len({top for (top,) in rows}) > 5


def test_a_notebook_s_frame_steps_through_the_game(show):
    game = game_of(STACKED, tags={"White": HOSTILE})
    tab = show(f"<!doctype html><title>Notebook</title>{game._repr_html_()}")
    cell = tab.frame_locator("iframe")
    cell.locator("#last").click()
    expect(cell.locator("#played")).to_have_text("7. wB1 wQ")
    assert cell.locator("#white-name").text_content() == HOSTILE
    assert tab.title() == "Notebook"


def test_a_long_game_s_page_grows_by_under_a_kilobyte_a_ply():
    board, choices = Board(repetition=False), random.Random(1)
    while board.ply < 1000:
        board.push(choices.choice(board.legal_moves()))
        if board.outcome:
            board.pop()
    assert len(page(records.Game.from_board(board))) < 1000 * board.ply
