"""UHP text, on both implementations."""

import pytest

from hive_core import Board, IllegalMoveError, Move, NotationError

# wB1 stands on wQ at (-1, 0); then come wS1, bG1, bQ and bA1 to the east. White is to move.
GAME = r"Base+MLP;;;wS1;bG1 wS1-;wQ -wS1;bQ bG1-;wB1 \wQ;bA1 bQ-;wB1 wQ;bA1 bQ/"


@pytest.mark.parametrize(
    ("text", "piece", "to"),
    [
        ("wB1 wS1", "wB1", (0, 0)),
        ("wB1 wQ-", "wB1", (0, 0)),
        ("wB1 wB1\\", "wB1", (-1, 1)),
        ("wB1 /wQ", "wB1", (-2, 1)),
        ("wB1 -wB1", "wB1", (-2, 0)),
        ("wB1 \\wQ1", "wB1", (-1, -1)),
        ("wB1 wQ/", "wB1", (0, -1)),
        ("wM1 -wB1", "wM", (-2, 0)),
        ("WM -Wb1", "wM", (-2, 0)),
        (" \twa1 \t -wq\r\n", "wA1", (-2, 0)),
    ],
)
def test_every_spelling_is_read(board_class, text, piece, to):
    assert board_class(GAME).parse_uhp(text) == Move(piece, to)


@pytest.mark.parametrize(
    ("spelling", "written"),
    [
        ("wB1 wB1-", "wB1 wS1"),
        ("wB1 wB1/", "wB1 \\wS1"),
        ("wB1 -wB1", "wB1 -wQ"),
        ("wA1 -wQ", "wA1 -wB1"),
    ],
)
def test_a_move_is_written_by_a_top_piece_and_never_by_the_mover(board_class, spelling, written):
    assert board_class(GAME).uhp(spelling) == written


def test_the_first_move_is_the_piece_alone(board_class):
    board = board_class()
    assert board.uhp(Move("wL", (0, 0))) == "wL"
    board.push("wL")
    with pytest.raises(IllegalMoveError, match=r"^bL needs a destination after the first move$"):
        board.push("bL")


def test_a_destination_needs_a_piece_on_the_board(board_class):
    with pytest.raises(IllegalMoveError, match=r"^wS1 isn't on the board$"):
        board_class().push("wS1 wS1-")
    assert not board_class(GAME).is_legal("wA1 -wG1")


@pytest.mark.parametrize(
    "text",
    [
        *["", " ", "w", "wA", "wA0", "wA4", "wS3", "wQ2", "wA01", "xQ", "wX", "pass wQ"],
        *["wA1 -", "wA1 -wQ-", "wA1 --wQ", "wA1 - wQ", "wA1 wQ|", "wA1-wQ", "wA1 -wQ;"],
        *["w\N{LATIN SMALL LETTER LONG S}2 -wQ", "wA1 -wQ\0"],
        *["wA\N{FULLWIDTH DIGIT ONE} -wQ", "\N{HONEYBEE}", "wA1 \N{HONEYBEE}", "wA1 -wQ\ud800"],
    ],
    ids=ascii,
)
def test_unreadable_move_text(board_class, text):
    board = board_class(GAME)
    for member in (board.push, board.is_legal, board.uhp, board.parse_uhp):
        with pytest.raises(NotationError):
            member(text)
    assert board == board_class(GAME)


@pytest.mark.parametrize(
    ("text", "written"),
    [
        ("Base", "Base;NotStarted;White[1]"),
        (" base+plm ;; ;", "Base+MLP;NotStarted;White[1]"),
        ("Base+PL;inprogress;black[9]", "Base+LP;NotStarted;White[1]"),
        ("Base+M;WhiteWins;; wM1 ; bm WM1- ;", "Base+M;InProgress;White[2];wM;bM wM-"),
    ],
)
def test_game_strings_are_read_loosely_and_written_one_way(board_class, text, written):
    assert board_class(text).game_string() == written


@pytest.mark.parametrize(
    ("text", "culprit"),
    [
        ("", "''"),
        ("Chess", "Chess"),
        ("Base+", "Base+"),
        ("Base+MM", "Base+MM"),
        ("Base+Q", "Base+Q"),
        ("Base;wS1;bS1 wS1-", "wS1"),
        ("Base;InProgress;wS1", "wS1"),
        ("Base;InProgress;White[]", "White[]"),
        ("Base;InProgress;White[-1]", "White[-1]"),
        ("Base;;;wS1;;wQ -wS1", "ply 2 ('')"),
        ("Base;;;wS1;bS1 wS1-;wZ -wS1", "ply 3 ('wZ -wS1')"),
    ],
)
def test_an_unreadable_game_string_names_the_culprit(board_class, text, culprit):
    with pytest.raises(NotationError) as caught:
        board_class(text)
    assert culprit in str(caught.value)


@pytest.mark.parametrize(
    "spoil",
    [
        lambda text: "\N{ZERO WIDTH NO-BREAK SPACE}" + text,
        lambda text: text + "\N{ZERO WIDTH SPACE}\N{IDEOGRAPHIC SPACE}",
        lambda text: text.replace(" ", "\N{NO-BREAK SPACE}"),
        lambda text: text.replace(" ", "\N{NARROW NO-BREAK SPACE}"),
        lambda text: text.replace("w", "w\N{SOFT HYPHEN}"),
    ],
)
def test_text_is_read_as_it_looks(board_class, spoil):
    board = board_class(GAME)
    for text in (GAME, "Base+M", f" {board.position_string()}"):
        assert board_class(spoil(text)) == board_class(text)
    assert board.parse_uhp(spoil("wA1 -wQ")) == board.parse_uhp("wA1 -wQ")
    drawn = board_class.from_diagram(spoil(str(board)), turn="white", game=spoil("Base+M"))
    assert str(drawn) == str(board)


def test_a_message_shows_an_invisible_character():
    with pytest.raises(NotationError, match=r"'Base\\u\{202e\}'"):
        Board("Base\N{RIGHT-TO-LEFT OVERRIDE}")


def test_an_illegal_move_in_a_game_string_names_its_ply_and_text(board_class):
    with pytest.raises(IllegalMoveError) as caught:
        board_class(r"Base;;;wS1;bQ wS1-;wS1 \bQ")
    assert caught.value.reason == "wS1 can't move: white's Queen isn't placed yet"
    assert str(caught.value) == rf"ply 3 ('wS1 \bQ'): {caught.value.reason}"
