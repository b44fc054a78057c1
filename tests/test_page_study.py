"""The view, drawing, pictures and puzzles, on the static page in a real Chromium."""

import base64
import math
import pickle
from pathlib import Path

import pytest
from chromium import PHONE, boxes, drawn_stacks, each, expect, flick, middle, stacks_of, touch
from chromium import chromium as chromium
from chromium import visit as visit
from short_games import HOSTILE, STACKED
from test_page import game_of, page, press
from test_page import show as show

from hive_core import Board, HiveError, IllegalMoveError, _page, records, solve
from hive_core._page import static
from hive_core._page.puzzle import Puzzle, recorded
from hive_core.cli import main

WIN_IN_THREE = (
    "Base;;;wG1;bQ wG1-;wG2 /wG1;bB1 bQ-;wS1 wG2\\;bG1 \\bB1;wQ wS1-;bG1 \\wQ"
    ";wS2 wS1\\;bB2 \\bB1;wA1 \\wG1;bB1 wQ/;wA2 wA1/;bS1 bB1/;wA3 -wA2;bB1 bS1"
    ";wG2 -bB2;bB2 wG2"
)


def puzzle_game(**tags):
    board = Board(WIN_IN_THREE)
    ply = board.ply
    for move in next(iter(Puzzle(board, "win", 3).lines.values())):
        board.push(move)
    return records.Game.from_board(board, tags={"PuzzlePly": str(ply), "WinIn": "3", **tags})


def at(tab, cell):
    return middle(tab, f"[data-cell='{cell[0]},{cell[1]}']")


def drag(tab, start, end, button="left"):
    tab.mouse.move(*start)
    tab.mouse.down(button=button)
    tab.mouse.move(*end, steps=2)
    tab.mouse.up(button=button)


def play(tab, board, move, click):
    cell = board.location(move.piece)
    click(*(at(tab, cell) if cell else middle(tab, f"[data-hand^={move.piece}]")))
    click(*at(tab, move.to))


def test_exactly_the_quickest_wins_are_accepted_and_the_defence_holds_out():
    board = Board(WIN_IN_THREE)
    puzzle, wins = Puzzle(board, "win", 5), solve(board, 3)
    assert len(wins) > 1
    for move in board.legal_moves():
        attempt = puzzle.attempt(move)
        assert (attempt.is_accepted, attempt.is_solved) == (move in wins, False)
        if rest := attempt.rest:
            assert rest.board.history[-2:] == [move, attempt.answer]
            assert all(rest.attempt(last).is_solved for last in solve(rest.board, 1))
    with pytest.raises(IllegalMoveError):
        puzzle.attempt("pass")
    assert board == Board(WIN_IN_THREE)


def test_a_defence_and_a_better_move_accept_only_the_given_moves():
    game = game_of(STACKED, tags={"PuzzlePly": "4", "DefendFor": "4"})
    node, defence = recorded(game.root, game.tags)
    legal = node.board().legal_moves()
    assert [move for move in legal if defence.attempt(move).is_solved] == [game.moves[4]]
    better = Puzzle.better(node.board(), legal[:2])
    assert [move for move in legal if better.attempt(move).is_solved] == legal[:2]


def test_a_released_puzzle_is_recognised():
    stored = pickle.loads((Path(__file__).parent / "stored" / "puzzle-1.pickle").read_bytes())
    old = stored[0] if isinstance(stored, list) else stored
    node, puzzle = recorded(old.game.root, old.game.tags)
    assert (node.ply, puzzle.plies) == (old.ply, old.win_in)
    assert puzzle.attempt(old.line[0]).is_accepted


@pytest.mark.parametrize("ply", ["", "-1", "x", "99", "7", "9" * 5000], ids=lambda ply: ply[:3])
def test_tags_that_make_no_puzzle_leave_a_game(ply):
    game = game_of(STACKED, tags={"PuzzlePly": ply, "WinIn": "1"})
    assert recorded(game.root, game.tags) is None


def test_a_page_s_size_is_bounded(monkeypatch):
    monkeypatch.setattr(static, "MOST_STEPS", 1)
    steps = static._steps(Puzzle(Board(WIN_IN_THREE), "win", 3), static._Parts())
    assert [move.get("next") for move in steps[0]["accepted"]][:2] == [1, None]
    assert len(steps) == 2
    with pytest.raises(HiveError, match="at most 500"):
        _page.collection(iter(lambda: _page.Entry(game_of("Base").root, {}), None))


@pytest.mark.parametrize("device", [{}, {"device": PHONE}], ids=["desktop", "phone"])
def test_a_student_solves_a_puzzle_on_a_turned_hive_and_goes_on(show, tmp_path, capsys, device):
    games = [puzzle_game(), game_of(STACKED, tags={"White": HOSTILE})]
    (tmp_path / "all.pgn").write_text("\n".join(map(records.dumps, games)), "utf-8")
    command = ["show", str(tmp_path / "all.pgn"), "--all", "--format", "html", "--title", "<b>1"]
    assert main(command) == 0
    tab, board = show(capsys.readouterr().out, **device), Board(WIN_IN_THREE)
    click = tab.touchscreen.tap if device else tab.mouse.click
    assert tab.text_content("h1") == "<b>1"
    press(tab, "End", "r", "f")
    assert drawn_stacks(tab) == stacks_of(board)
    assert not tab.is_visible("#moves")
    wins = solve(board, 3)
    play(tab, board, next(move for move in board.legal_moves() if move not in wins), click)
    expect(tab.locator("#verdict")).to_contain_text("not it")
    assert drawn_stacks(tab) == stacks_of(board)
    other = next(move for move in wins if move != games[0].moves[board.ply])
    play(tab, board, other, click)
    expect(tab.locator("#verdict")).to_contain_text("Go on")
    board = Puzzle(board, "win", 3).attempt(other).rest.board
    assert drawn_stacks(tab) == stacks_of(board)
    play(tab, board, solve(board, 1)[-1], click)
    expect(tab.locator("#verdict")).to_have_text("Solved!")
    tab.click("#solution")
    assert drawn_stacks(tab) == stacks_of(games[0].board(Board(WIN_IN_THREE).ply + 1))
    tab.click("#next")
    assert tab.text_content("#white-name") == HOSTILE
    assert HOSTILE in tab.text_content("#entries")
    assert boxes(tab, "img, b") == []


def test_the_hive_turns_and_flips_with_upright_icons_and_follows_the_mouse(show):
    tab = show(page(game_of(STACKED), start=7, pinned=True))

    def way():
        (x, y), (to_x, to_y) = at(tab, (0, 0)), at(tab, (1, 0))
        return round(math.degrees(math.atan2(to_y - y, to_x - x))), math.hypot(to_x - x, to_y - y)

    tab.click("#tools")
    for tool, angle in ("turn", 60), ("flip", 120), ("turn", 180), ("turn", -120):
        tab.click(f"#{tool}")
        assert way()[0] in (angle, angle - 360)
        matrices = each(
            tab,
            "#board :is(use, text, [data-mark=pinned] rect)",
            "(({a, b, d}) => [a, b, d])(e.getScreenCTM())",
        )
        assert all(a > 0 and abs(b) < 1e-4 and d > 0 for a, b, d in matrices)
    place, size = at(tab, (1, 0)), way()[1]
    tab.mouse.move(*place)
    tab.mouse.wheel(0, -100)
    expect(tab.locator("#board.steered")).to_be_attached()
    assert way()[1] > size * 1.1
    assert at(tab, (1, 0)) == pytest.approx(place, abs=1)
    drag(tab, place, (place[0] + 50, place[1] + 30))
    assert at(tab, (1, 0)) == pytest.approx((place[0] + 50, place[1] + 30), abs=1)
    tab.click("#fit")
    assert at(tab, (1, 0)) == pytest.approx(place, abs=1)


def test_fingers_pinch_without_playing_a_move_and_draw_with_the_pen(show):
    tab, board = show(page(puzzle_game()), device=PHONE), Board(WIN_IN_THREE)
    move = next(move for move in solve(board, 3) if board.location(move.piece))
    tab.touchscreen.tap(*at(tab, board.location(move.piece)))
    (x, y), size = at(tab, move.to), boxes(tab, "[data-piece=wQ]")[0]["width"]
    touch(tab, *([(x, y), (x, y + gap)] for gap in (40, 60, 80)))
    tab.wait_for_function(
        "size => document.querySelector('[data-piece=wQ]').getBoundingClientRect().width > size",
        arg=size * 1.9,
    )
    assert drawn_stacks(tab) == stacks_of(board)
    for tool in "tools", "fit", "pen":
        tab.tap(f"#{tool}")
    touch(tab, [at(tab, board.location("wQ"))], [at(tab, board.location("bQ"))])
    expect(tab.locator("#shapes path")).to_have_count(1)


def test_a_finger_scrolls_the_page_past_a_game_and_leaves_its_view_alone(show):
    tab = show(page(game_of(STACKED), start=7), device=PHONE)
    tab.add_style_tag(content="body { min-height: 300vh }")
    view = tab.get_attribute("#board", "viewBox")
    flick(tab, "#board", 4, -120)
    tab.wait_for_function("scrollY > 80")
    assert tab.get_attribute("#board", "viewBox") == view
    assert boxes(tab, "#board.steered") == []


def test_a_tap_counts_after_a_game_is_flicked_aside(show):
    tab = show(page(game_of(STACKED), start=7), device=PHONE)
    flick(tab, "#board", 120, 0)
    expect(tab.locator("#board.steered")).to_be_attached()
    tab.tap("#tools")
    expect(tab.locator("#fit")).to_be_visible()


def test_shapes_are_shown_drawn_and_in_the_picture(show):
    game = game_of(STACKED, comments={7: "[%eval 0.3] Look"})
    game.root.line()[7].shapes = [((0, 0), (0, 0), "blue")]
    tab = show(page(game, start=7))
    assert tab.text_content("#comment") == "Look"
    press(tab, "r")
    tab.keyboard.down("Shift")
    drag(tab, at(tab, (0, 0)), at(tab, (2, 0)), "right")
    tab.keyboard.up("Shift")
    for colors in ["blue", "red", "green"], ["blue", "red"]:
        tab.mouse.click(*at(tab, (2, 0)), button="right")
        assert each(tab, "#shapes > *", "e.dataset.shape") == colors
    tab.click("#tools")
    with tab.expect_download() as download:
        tab.click("#picture")
    (view,), places = boxes(tab, "#board"), [at(tab, (1, 0)), at(tab, (-1, 0))]
    arrow, tile = tab.evaluate(
        """async ([png, places]) => {
            const image = Object.assign(new Image(), { src: `data:image/png;base64,${png}` });
            await image.decode();
            const { width, height } = image;
            const canvas = new OffscreenCanvas(width, height);
            const context = canvas.getContext("2d", { willReadFrequently: true });
            context.drawImage(image, 0, 0);
            const pixel = ([x, y]) => context.getImageData(x * width, y * height, 1, 1);
            return places.map((place) => [...pixel(place).data]);
        }""",
        [
            base64.b64encode(Path(download.value.path()).read_bytes()).decode(),
            [
                ((x - view["x"]) / view["width"], (y - view["y"]) / view["height"])
                for x, y in places
            ],
        ],
    )
    assert arrow[0] > 2 * arrow[1]  # Red.
    assert tile[:3] == [0xFB, 0xF4, 0xE2]  # A white tile, between the Beetle's wings.
    press(tab, "ArrowLeft")
    assert boxes(tab, "#shapes > *") == []
