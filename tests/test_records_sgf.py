"""BoardSpace's SGF logs."""

import random

import pytest
from short_games import REPEATED, WON

from hive_core import Board, RecordError
from hive_core.records import loads

OPENING = ["0 dropb wQ N 13 .", "0 done", "1 dropb bQ O 13 wQ-", "1 done"]
HEAD = 'GM[27]SU[Hive-PLM]P0[id "First"]P1[id "Second"]'


def sgf(commands, head=HEAD):
    """A log of commands that each start with their player's number."""
    nodes = [f"; P{text[0]}[{number} {text[2:]}]\n" for number, text in enumerate(commands)]
    return f"(;\n{head}\n{''.join(nodes)})\n"


def only(text):
    (game,) = loads(text)
    return game


def history(moves):
    return Board(f"Base+MLP;;;wQ;bQ wQ-;{moves}").history


@pytest.mark.parametrize(
    ("commands", "moves"),
    [
        (["0 dropb wA1 M 13 bQ-", "0 done"], "wA1 -wQ"),
        (["0 Dropb wL1 N 14 .", "0 Done "], "wL \\wQ"),
        (["0 move W A1 M 12 .", "0 done", "1 move B B1 P 14 .", "1 done"], "wA1 /wQ;bB1 bQ/"),
        (["0 dropb b1 M 13 .", "0 done", "1 dropb b1 P 13 .", "1 done"], "wB1 -wQ;bB1 bQ-"),
        (["0 MoveDone W wA1 M 13 .", "1 movedone B bA1 P 13 ."], "wA1 -wQ;bA1 bQ-"),
        (["0 dropb wA1 M 13 .", "0 pickb M 13 wA1", "0 dropb wA1 N 14 .", "0 done"], "wA1 \\wQ"),
        (["0 dropb wA1 M 13 .", "0 drop W 1 wA1", "0 dropb wG1 N 14 .", "0 done"], "wG1 \\wQ"),
        (["0 dropb wA1 M 13 .", "1 dropb bA1 P 13 .", "1 done"], "wA1 -wQ;bA1 bQ-"),
        (["0 dropb wA1 M 13 ."], ""),
        (["0 dropb wA1 M 13 .", "0 done", "0 done"], "wA1 -wQ"),
        (["0 offerdraw", "0 done", "1 declinedraw", "1 done", "0 movedone W L M 13"], "wL -wQ"),
    ],
)
def test_commands(commands, moves):
    game = only(sgf(OPENING + commands))
    assert (game.moves, game.result) == (history(moves), None)


def test_a_throw():
    commands = ["0 movedone W wP M 13 .", "1 movedone B bA1 P 13 .", "0 movedone W wA1 L 13 ."]
    commands += ["1 movedone B bA1 M 14 .", "0 movedone W wA2 K 13 .", "1 movedone B bA2 P 13 ."]
    expected = history("wP -wQ;bA1 bQ-;wA1 -wP;bA1 \\wP;wA2 -wA1;bA2 bQ-;bA1 /wP")
    for throw in ("0 pdropb ba1 L 12 .", "0 PMove B A1 L 12 ."):
        assert only(sgf([*OPENING, *commands, throw, "0 done"])).moves == expected


@pytest.mark.parametrize("passing", [["1 done"], ["1 pass", "1 done"]])
def test_a_pass(passing):
    commands = ["0 movedone W wB1 M 13", "1 movedone B bQ O 14", "0 movedone W wB1 N 13"]
    commands += ["1 movedone B bQ O 13", "0 movedone W wB1 O 13", *passing]
    expected = history("wB1 -wQ;bQ wQ/;wB1 wQ;bQ wB1-;wB1 bQ;pass")
    assert only(sgf(OPENING + commands)).moves == expected


def test_a_game_goes_on_past_a_third_repetition():
    ants = ["0 movedone W wA1 M 13", "1 movedone B bA1 P 13"]
    there = ["0 dropb wA1 N 14 .", "0 done", "1 dropb bA1 P 14 .", "1 done"]
    back = ["0 dropb wA1 M 13 .", "0 done", "1 dropb bA1 P 13 .", "1 done"]
    board = only(sgf(OPENING + ants + (there + back) * 4 + ["0 movedone W wL L 13"])).board()
    assert (board.ply, board.outcome, board.repetition) == (21, None, True)


@pytest.mark.parametrize(
    ("white", "black", "prose", "result"),
    [
        ("First", "Second", "Second hat gewonnen", "BlackWins"),
        ("First", "Second", "Победил(а) First.", "WhiteWins"),  # noqa: RUF001
        ("First", "First2", "Game won by First2", "BlackWins"),
        ("by", "on", "Game won by on", None),
        ("Robot0", "Second", "Game won by Robot", "WhiteWins"),
        ("First", "guest", "Partida ganada por invitado1000", "BlackWins"),
        ("First", "Second", "The game is a draw", "Draw"),
        ("First", "Second", "Game won by Third", None),
        ("guest", "Robot", "客人1234获胜", "WhiteWins"),
        ("guest", "Robot", "Robot获胜", "BlackWins"),
        ("Robot", "guest", "Partie gagnée par invité.Julie", "BlackWins"),
        ("Robot", "guest.Ana", "Partida ganada por invitado", "BlackWins"),
        ("guest1400", "guest1500", "客人1500获胜", "BlackWins"),
        ("guest.Ana", "guest", "Partida ganada por invitado.Ana", "WhiteWins"),
        ("guest.Ana", "guest", "Game won by guest", None),
        ("guest.Ana", "guest", "Game won by guest.Bo", "BlackWins"),
        ("guest", "guest", "Game won by guest.Ana", None),
        ("guest", "Robot", "游戏平局", "Draw"),
        ("La", "Second", "La partida finaliza en empate", "Draw"),
        ("First", "Second", "De partij is remise", "Draw"),
        ("First", "Second", "Игра закончилась вничью", "Draw"),
        ("First", "remise", "De partij is gewonnen door remise", "BlackWins"),
        ("guest", "Robot", "words that nobody knows", None),
    ],
)
def test_the_prose_names_the_winner(white, black, prose, result):
    game = only(sgf(OPENING, f'GM[27]SU[hive]RE[{prose}]P0[id "{white}"]P1[id "{black}"]'))
    assert (game.result, game.tags["SgfResult"]) == (result, prose)


@pytest.mark.parametrize(
    ("commands", "moves", "result"),
    [
        ("0 resign;0 done", "", "BlackWins"),
        ("0 resign", "", "BlackWins"),
        ("0 resign;0 resign", "", None),
        ("0 resign;0 resign;0 resign;0 done", "", "BlackWins"),
        ("0 dropb wA1 M 13 .;0 resign;0 resign;0 done", "wA1 -wQ", None),
        ("0 dropb wA1 M 13 .;0 resign;0 done", "", "BlackWins"),
        ("0 resign;0 undo;0 pleaseundo;1 dontundo", "", None),
        ("0 offerdraw;0 done;1 acceptdraw;1 done", "", "Draw"),
        ("0 offerdraw;0 done;1 acceptdraw;1 acceptdraw", "", None),
        ("0 offerdraw;0 done;1 acceptdraw;1 acceptdraw;1 declinedraw;1 done", "", None),
        ("0 offerdraw;0 done;1 done;0 movedone W wL M 13", "wL -wQ", None),
        ("0 WinOnTime", "", "WhiteWins"),
        ("0 dropb wA1 M 13 .;1 WinOnTime", "", "BlackWins"),
    ],
)
def test_the_log_gives_a_result_too(commands, moves, result):
    game = only(sgf(OPENING + commands.split(";")))
    assert (game.moves, game.result) == (history(moves), result)


def cell(q, r, wraps):
    """The site's name for a cell, counted from A 1."""
    if wraps:
        return f"{chr(ord('A') + q % 26)} {r % 26 + 1}"
    return f"{f'{-q}A' if q < 0 else f'{q - 25}Z' if q > 25 else chr(ord('A') + q)} {r + 1}"


def logged(board, origin=(13, 12), wraps=False):
    return [
        f"{ply % 2} movedone W {move.piece} "
        + cell(origin[0] + move.to.q, origin[1] - move.to.r, wraps)
        for ply, move in enumerate(board.history)
    ]


@pytest.mark.parametrize("origin", [(0, 0), (25, 25), (0, 25), (25, 1)])
@pytest.mark.parametrize("variant", ["Hive-PLM", "hive-plm 2 0 100", "hive-plm 2 0 101"])
def test_a_hive_at_the_edge_of_the_board(variant, origin):
    board, chance = Board(), random.Random(1)
    while board.ply < 60:
        board.push(chance.choice(board.legal_moves()))
    commands = logged(board, origin, wraps=not variant.endswith("101"))
    assert only(sgf(commands, f"GM[27]SU[{variant}]")).moves == board.history


def test_only_the_older_board_wraps():
    with pytest.raises(RecordError, match="ply 2"):
        loads(sgf(["0 movedone W wQ Z 1", "1 movedone B bQ A 1"], "GM[27]SU[hive 2 0 101]"))


@pytest.mark.parametrize("prose", ["", "RE[Game won by First]", "RE[Game won by Second]"])
@pytest.mark.parametrize("game", [WON, REPEATED])
def test_a_game_that_ended_on_the_board(game, prose):
    board = Board(game)
    said = {"": "Draw", "RE[Game won by First]": "WhiteWins"}.get(prose, "BlackWins")
    expected = said if game is REPEATED else board.game_string().split(";")[1]
    assert only(sgf(logged(board), HEAD + prose)).result == expected


@pytest.mark.parametrize(
    ("choice", "white"),
    [
        ("1 swap;1 done;0 movedone B bA1 O 13;1 dropb wL M 13 .;1 done;0 resign;0 done", "Second"),
        ("1 swap;1 done;0 resign;0 done", "Second"),
        ("1 swap;1 swap;1 movedone B bA1 O 13;0 movedone W wL M 13;1 resign;1 done", "First"),
    ],
)
def test_the_second_player_of_the_pie_variant_may_swap(choice, white):
    game = only(sgf(["0 movedone W wP N 13", *choice.split(";")], HEAD.replace("PLM", "PieLM")))
    assert (game.game_type, game.tags["White"], game.result) == ("Base+MLP", white, "WhiteWins")


def test_white_is_whoever_starts():
    game = only(sgf(["1 start P1", "1 movedone W wQ N 13 .", "0 resign", "0 done"]))
    assert (game.tags["White"], game.tags["Black"], game.result) == ("Second", "First", "WhiteWins")


@pytest.mark.parametrize(
    "date", ["Fri Mar 06 10:00:00 CET 2020", "6 March 2020", "March 6, 2020", "Mar\xa0 6\xa02020"]
)
def test_tags(date):
    game = only(sgf(OPENING, f"GM[27]SU[hive-lm 2 0 101]DT[{date}]EV[a \\] :)]"))
    assert game.tags == {
        "GameType": "Base+ML",
        "Date": "2020.03.06",
        "SgfDate": date,
        "Event": "a ] :)",
    }


def test_the_main_line_is_read_with_its_comments():
    first, other = "; P0[5 dropb wA1 M 13 .]C[good :)]; P0[6 done]", "; P0[5 edit]"
    game = only(sgf(OPENING, HEAD + "C[start]")[:-2] + f"({first})({other}))")
    assert (game.moves, game.comments) == (history("wA1 -wQ"), {0: "start", 3: "good :)"})


@pytest.mark.parametrize(
    ("text", "line", "ply", "words"),
    [
        (sgf(OPENING, "GM[27]SU[hive-ultimate]"), 1, None, "'hive-ultimate' isn't supported"),
        (sgf([], "GM[1]SZ[19]"), 1, None, "it has GM[1]"),
        (sgf([*OPENING, "0 Edit"]), 7, 3, "'Edit'"),
        (sgf([*OPENING, "0 swap"]), 7, 3, "'4 swap': its verb is unknown"),
        (sgf([*OPENING, "0 dropb wA1 P 13 .", "0 done"]), 7, 3, "touch a black piece"),
        (sgf([*OPENING, "0 dropb wA1 13", "0 done"]), 8, 3, "a piece and a cell"),
        (sgf([*OPENING, "0 done"]), 7, 3, "'pass'"),
        (sgf(OPENING).replace("3 done", "3done"), 6, 2, "its verb is unknown"),
        (sgf(OPENING).replace("P1[3", "P[3"), 6, None, "neither P0 nor P1"),
        (sgf(OPENING).replace("wQ-]", "wQ-]TM[9"), 5, None, "']' is missing"),
        (sgf(OPENING)[:-2], 6, None, "cut short"),
        (sgf(OPENING).replace("; P1[2", "? P1[2"), 5, None, "as SGF"),
    ],
)
def test_refusals(text, line, ply, words):
    with pytest.raises(RecordError) as caught:
        loads(text)
    assert (caught.value.line, caught.value.ply) == (line, ply)
    assert words in caught.value.reason
