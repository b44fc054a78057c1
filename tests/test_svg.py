"""`svg.board`, read back as XML."""

import math
import random
import re
from xml.etree import ElementTree

import pytest
from short_games import MUST_PASS, PAST_REPETITION, STACKED, TALLEST, WON

from hive_core import Board, HiveError, IllegalMoveError, Move, NotationError, Piece, svg

SVG = "{http://www.w3.org/2000/svg}"
HREF = "{http://www.w3.org/1999/xlink}href"


def draw(board, **options):
    return ElementTree.fromstring(svg.board(board, **options))


def point(element):
    return tuple(
        map(float, re.match(r"translate\((\S+) (\S+?)\)", element.get("transform")).groups())
    )


def cell(element):
    x, y = point(element)
    r = round(y / 75)
    return round(x / (50 * math.sqrt(3)) - r / 2), r


def marks(picture, kind):
    return [cell(mark) for mark in picture.iterfind(f"*[@data-mark='{kind}']")]


def drawn_stacks(picture):
    stacks = {}
    for group in picture:
        for part in group:
            if name := part.get("data-piece") or part.get("data-covered"):
                stacks[cell(group)] = (name, *stacks.get(cell(group), ()))
    return stacks


@pytest.mark.parametrize("seed", range(8))
def test_each_piece_of_a_random_game_is_drawn_in_its_place_and_in_view(seed):
    board, choices = Board(), random.Random(seed)
    while board.ply < 80 and not board.outcome:
        board.push(choices.choice(board.legal_moves()))
        picture = draw(board, legal=True, pinned=True, hands=True)
        assert drawn_stacks(picture) == board.stacks()
        held = [piece for g in picture for piece in g.get("data-hand", "").split()]
        assert held == board.hand("black") + board.hand("white")
        left, top, width, height = map(float, picture.get("viewBox").split())
        for x, y in map(point, picture.iterfind("*[@transform]")):
            assert left + 25 < x < left + width - 25
            assert top + 25 < y < top + height - 25
        defined = {f"#{element.get('id')}" for element in picture.find(f"{SVG}defs")}
        assert {use.get(HREF) for use in picture.iter(f"{SVG}use")} == defined


def test_the_tallest_stack_names_all_that_it_covers():
    board = Board(TALLEST)
    assert len(board.stack_at((0, 0))) == 7
    picture = draw(board)
    assert drawn_stacks(picture) == board.stacks()
    chips = picture.findall(".//*[@data-covered]")
    assert [chip.findtext(f"{SVG}text") for chip in chips] == ["M", "B2", "B2", "M", "B1", "S1"]
    assert len(set(map(point, chips))) == 6


def test_like_pieces_carry_their_numbers():
    tiles = draw(Board(TALLEST)).iterfind(".//*[@data-piece]")
    numbers = {tile.get("data-piece"): "".join(tile.itertext()) for tile in tiles}
    assert numbers == {
        "wA1": "1",
        "wA2": "2",
        "wA3": "3",
        "wQ": "",
        "bB1": "1",
        "bS1": "1",
        "bQ": "",
    }


@pytest.mark.parametrize(
    ("game", "left", "reached"),
    [
        ("Base", [], []),
        ("Base;;;wS1;bS1 wS1-", [], [(1, 0)]),
        (STACKED, [(-1, -1)], [(-1, 0)]),
        (f"{MUST_PASS};pass", [], []),
        (PAST_REPETITION, [], [(-2, 0)]),
    ],
)
def test_the_last_move(game, left, reached):
    board = Board(game)
    assert (marks(draw(board), "left"), marks(draw(board), "last")) == (left, reached)
    assert draw(board, last_move=False).find("*[@data-mark]") is None
    assert board == Board(game)


def test_legal_moves_of_one_piece_or_of_all():
    board = Board(f"{STACKED};bA1 bQ/")
    assert set(marks(draw(board, legal="wB1"), "legal")) == set(board.location("wB1").neighbors())
    assert marks(draw(board, legal=Piece.wQ), "legal") == []
    assert marks(draw(board, legal=True), "legal") == sorted({m.to for m in board.legal_moves()})


def test_pinned_pieces():
    assert marks(draw(Board(STACKED), pinned=True), "pinned") == [(0, 0), (1, 0), (2, 0)]


def test_arrows_take_moves_text_and_cells():
    arrows = [
        "bA1 -wB1",
        Move("bQ", (2, 1)),
        ((0, 0), (0, 3)),
        ((1, 0), (1, 0)),
        "bP bA1-",
        Move.PASS,
    ]
    picture = draw(Board(STACKED), arrows=iter(arrows))
    assert marks(picture, "arrow") == [(3, 0), (2, 0), (0, 0)]
    turns = [path.get("transform") for path in picture.iterfind("*[@data-mark='arrow']/*")]
    assert turns == ["rotate(180.00)", "rotate(60.00)", "rotate(60.00)"]
    assert marks(picture, "circle") == [(1, 0)]
    assert marks(picture, "placement") == [(4, 0)]
    assert picture.find(".//*[@id='hive-bP']") is not None


def test_size_scales_the_picture():
    small, large = (float(draw(Board(STACKED), size=size).get("width")) for size in (30, 90))
    assert large == pytest.approx(3 * small, abs=0.3)


def test_the_title_gives_the_state():
    assert "White wins" in draw(Board(WON)).findtext(f"{SVG}title")


def test_the_reference_board_gives_the_same_picture(board_class):
    options = {"legal": True, "pinned": True, "hands": True, "arrows": ["bA1 -wB1"]}
    assert svg.board(board_class(STACKED), **options) == svg.board(Board(STACKED), **options)


@pytest.mark.parametrize(
    ("options", "error", "cause"),
    [
        ({"size": 0}, HiveError, "size"),
        ({"size": math.nan}, HiveError, "size"),
        ({"legal": "<b>"}, NotationError, "as a piece"),
        ({"arrows": "bA1 -wB1"}, TypeError, "must be a list"),
        ({"arrows": ["bA1 -wP"]}, IllegalMoveError, "wP isn't on the board"),
        ({"arrows": [(0, 1)]}, TypeError, "pair of cells"),
        ({"arrows": [((0, 0), (0.5, 1))]}, TypeError, "pair of cells"),
        ({"arrows": [((0, 0), (10**400, 1))]}, HiveError, "from the hive"),
        ({"arrows": [Move("bA1", (10**6, 1))]}, HiveError, "from the hive"),
    ],
)
def test_bad_options_name_the_cause(options, error, cause):
    with pytest.raises(error, match=cause):
        svg.board(Board(STACKED), **options)


def test_a_game_string_is_not_a_board():
    with pytest.raises(TypeError, match="expected a Board, not str"):
        svg.board(STACKED)


def test_a_set_up_is_drawn_the_same_however_far_it_is_from_the_origin():
    def picture(q, r):
        stacks = {(q, r): ["wQ"], (q + 1, r): ["bQ", "wB1"], (q - 1, r): ["wA1"]}
        board = Board.from_stacks(stacks, turn="white")
        return svg.board(board, legal="wA1", pinned=True, arrows=["wB1 wQ", "wS1 -wA1"])

    assert picture(999_999_000, -999_999_000) == picture(0, 0)
    assert marks(ElementTree.fromstring(picture(0, 0)), "pinned") == [(0, 0)]
