"""Reading and writing records: PGN, game strings, pasted lists, and what all formats share."""

import json
import pickle
import random
import re
import runpy
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hive_core import Board, HiveError, Piece, RecordError
from hive_core.records import Game, dumps, loads

ROOT = Path(__file__).parents[1]
BENCH = runpy.run_path(str(ROOT / "benches" / "records.py"))
MOVES = ["wL", "bG1 -wL", "wQ wL/", "bQ \\bG1", "wA1 wL\\", "bA1 -bG1", "wA1 bQ/"]
STRING = "Base+L;InProgress;Black[4];" + ";".join(MOVES)
HISTORY = Board(STRING).history
NUMBERED = "".join(f"{ply}. {move}\n" for ply, move in enumerate(MOVES, 1))
HEAD = '[GameType "Base+L"]\n[White "José"]\n[Black "Zoë"]\n[Result "1-0"]\n'
PGN = f"{HEAD}\n{NUMBERED}\nWhiteWins\n"
TAGS = {"GameType": "Base+L", "White": "José", "Black": "Zoë", "Result": "1-0"}
OPENING = ["wQ", "bQ wQ-", "wA1 -wQ", "bA1 bQ-"]
SHUFFLE = ["wA1 \\wQ", "bA1 bQ/", "wA1 -wQ", "bA1 bQ-"]


def only(text):
    (game,) = loads(text)
    return game


def refusal(text):
    with pytest.raises(RecordError) as caught:
        loads(text)
    return caught.value


def test_pgn_gives_tags_moves_and_a_result_apart_from_the_board():
    game = only(PGN)
    assert (game.tags, game.moves, game.comments) == (TAGS, HISTORY, {})
    assert (game.game_type, game.result, game.board().outcome) == ("Base+L", "WhiteWins", None)


def test_each_board_is_new_and_may_stop_at_a_ply():
    game = only(PGN)
    game.board().pop()
    assert game.board() == Board(STRING)
    assert [game.board(ply).history for ply in (0, 3, 7)] == [[], HISTORY[:3], HISTORY]
    for ply in (-1, 8):
        with pytest.raises(HiveError, match="from 0 to 7"):
            game.board(ply)


def test_from_board_copies():
    board, tags = Board(STRING), {"White": "First"}
    game = Game.from_board(board, tags=tags)
    board.pop()
    tags.clear()
    assert (game.moves, game.tags) == (HISTORY, {"White": "First"})


def test_games_and_errors_are_picklable():
    assert pickle.loads(pickle.dumps(only(PGN))) == only(PGN)
    error = pickle.loads(pickle.dumps(RecordError("why", file="a\x1b.pgn", game=2, line=3, ply=4)))
    assert (error.reason, error.game, error.line, error.ply) == ("why", 2, 3, 4)
    assert str(error) == "a\\x1b.pgn, game 2, line 3, ply 4: why"


SAVED = {
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
    "UTF-16": lambda text: text.encode("utf-16"),
    "UTF-16 BE, no mark": lambda text: text.encode("utf-16-be"),
    "UTF-16 LE, no mark": lambda text: text.encode("utf-16-le"),
    "UTF-32": lambda text: text.encode("utf-32"),
    "Latin-1": lambda text: text.encode("latin-1"),
    "blank lines": lambda text: "\n\n" + text.replace("\n", "\n\n"),
    "indented": lambda text: text.replace("\n", " \n  "),
    "title": lambda text: "WM 2024: pass and play (round 1)\n=====\n" + text,
    "remark": lambda text: "# saved; by; a; tool\n" + text,
    "code fence": lambda text: f"```text\n{text}```\n",
    "tabs": lambda text: re.sub(r"(?<!won)(?<!by)(?<!Game) (?=[-/\\wb\"N])", "\t", text),
    "no last newline": str.rstrip,
}
SAMPLES = {
    "pgn": PGN,
    "string": STRING + "\n",
    "numbered list": NUMBERED,
    "list": "\n".join(MOVES) + "\n",
    "sgf": BENCH["as_sgf"](Board(STRING)).replace("Second", "Zoë"),
}


@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize("sample", SAMPLES)
def test_a_file_as_people_save_it_gives_the_same_games(sample, saved):
    text = SAMPLES[sample]
    game = only(text)
    assert game.moves == HISTORY
    assert loads(SAVED[saved](text)) == [game]
    assert loads(SAVED[saved](f"{text}\n{text}")) == [game, game]


@pytest.mark.parametrize("change", [str.lower, str.upper])
@pytest.mark.parametrize("sample", SAMPLES)
def test_letter_case_does_not_matter(sample, change):
    game, clean = only(change(SAMPLES[sample])), only(SAMPLES[sample])
    assert (game.moves, game.game_type, game.result) == (HISTORY, "Base+L", clean.result)


def test_joined_files_may_differ_in_format():
    for first in SAMPLES.values():
        for second in SAMPLES.values():
            joined = first.encode() + b"\n" + second.encode("utf-8-sig")
            assert loads(joined) == [only(first), only(second)]


@pytest.mark.parametrize(
    "text",
    [
        ";".join(MOVES),
        ", ".join(MOVES),
        " ".join(MOVES),
        NUMBERED.replace("\n", " "),
        NUMBERED.replace(". ", "."),
        NUMBERED.replace(". ", "\t"),
        NUMBERED.replace(". ", ") "),
        NUMBERED.replace(" ", "\N{NO-BREAK SPACE}"),
        NUMBERED.replace(" ", "\n"),
        NUMBERED.replace("1. wL", "1. wL1 ."),
        NUMBERED.replace("wL/\n", "wL/!? $1\n") + "*",
        NUMBERED + "Exported in May\n",
        "1. wL bG1 -wL\n2. wQ wL/ 2... bQ \\bG1\n3. wA1 wL\\, bA1 -bG1\n4. wA1 bQ/",
        "Base+L\n" + NUMBERED,
        STRING.replace(" ", "\N{NO-BREAK SPACE}"),
    ],
)
def test_pasted_layouts(text):
    game = only(text)
    assert (game.moves, game.tags) == (HISTORY, {"GameType": "Base+L"})


def test_like_pieces_are_renumbered_in_any_format():
    pasted = "wA3;bG2 -wA3;wA1 wA3-;bG3 -bG2;wA2 wA1-"
    assert only(pasted).board() == Board("Base;;;wA1;bG1 -wA1;wA2 wA1-;bG2 -bG1;wA3 wA2-")
    moves = only(pasted).moves
    assert only(f"Base;;;{pasted}").moves == only(f'[White "First"]\n{pasted}').moves == moves
    assert only(json.dumps({"game_type": "Base", "history": pasted})).moves == moves
    assert "renumbered from 'wA1 wA3'" in refusal("wA3;bG2 -wA3;wA1 wA3").reason


@pytest.mark.parametrize("seed", range(5))
def test_any_numbering_of_like_pieces_gives_the_same_game(seed):
    chance, names = random.Random(seed), {}
    for kind in (color + bug for color in "wb" for bug in "SBGA"):
        usual = [piece for piece in Piece if piece.startswith(kind)]
        names |= zip(usual, chance.sample(usual, len(usual)), strict=True)
    for board in BENCH["random_boards"](3, seed):
        for write in BENCH["WRITERS"].values():
            text = re.sub(r"[wb][SBGA][123]", lambda found: names[found[0]], write(board))
            assert only(text).moves == board.history


SHORT = "wS1;bG1 wS1-;wQ -wS1;bQ bG1-"
AS_LIST = {
    "game string": lambda entries: "Base;InProgress;;" + ";".join(entries),
    "lines": "\n".join,
    "numbered": lambda entries: "\n".join(f"{n}. {entry}" for n, entry in enumerate(entries, 1)),
    "bot API": lambda entries: json.dumps({"history": ";".join(entries) + ";"}),
}


@pytest.mark.parametrize("form", AS_LIST)
@pytest.mark.parametrize(
    ("entries", "more", "result"),
    [
        ("resign", "", "BlackWins"),
        ("wA1 -wQ;Resign", "wA1 -wQ", "WhiteWins"),
        ("offer-draw;accept-draw", "", "Draw"),
        ("offer-draw", "", None),
        ("offer-draw;decline-draw;wA1 -wQ", "wA1 -wQ", None),
        ("offer-draw;decline-draw;resign", "", "BlackWins"),
        ("wB1 -wQ;bA1 bQ-;wB1 wQ.", "wB1 -wQ;bA1 bQ-;wB1 wQ", None),
    ],
)
def test_lists_as_sites_write_them(form, entries, more, result):
    game = only(AS_LIST[form](f"{SHORT};{entries}".replace("wS1;", "wS1 .;", 1).split(";")))
    assert (game.board(), game.result) == (Board(f"Base;;;{SHORT};{more}"), result)


@pytest.mark.parametrize("form", AS_LIST)
def test_no_move_follows_a_resignation(form):
    assert "'resign'" in refusal(AS_LIST[form](f"{SHORT};resign;wA1 -wQ".split(";"))).reason


@pytest.mark.parametrize(
    "link",
    [
        "https://hivegame.com/analysis?uhp=" + STRING.replace(" ", "%20"),
        "hivegame.com/analysis?move=3&uhp=" + STRING.replace(" ", "+") + "&x=1#top",
        "https://www.hivegame.com/analysis?uhp=" + ";".join(MOVES),
        "https://hivegame.com/analysis?uhp=Base%2BL;" + ";".join(MOVES),
        dumps(Game.from_board(Board(STRING)), "link"),
    ],
)
def test_links(link):
    assert [game.board() for game in loads(f"{PGN}{link}\n{link}")] == [Board(STRING)] * 3


def test_a_link_escapes_all_that_a_browser_would_change():
    game = Game.from_board(Board("Base+L;;;wL;bG1 \\wL"))
    address = "https://hivegame.com/analysis?uhp="
    assert (
        dumps(game, "link") == address + "Base%2BL%3BInProgress%3BWhite%5B2%5D%3BwL%3BbG1%20%5CwL"
    )
    assert "holds no game" in refusal(address).reason


def test_a_missing_game_type_is_base_unless_the_moves_show_more():
    assert only('[White "First"]\n1. wA1\n').game_type == "Base"
    assert only('[GameType ""]\n1. wP\n2. bM wP-\n').game_type == "Base+MP"
    assert refusal('[GameType "Base"]\n1. wP\n').ply == 1


@pytest.mark.parametrize(
    ("said", "result"),
    [
        ("BlackWins", "BlackWins"),
        ("0-1", "BlackWins"),
        ("1/2-1/2", "Draw"),
        ("Finished(½-½)", "Draw"),
        ("white won on time", "WhiteWins"),
        ("White resigned", "BlackWins"),
        ("Game won by Zoë", "BlackWins"),
        ("Zoë resigned", None),
        ("InProgress", None),
        ("Unkown", None),
    ],
)
def test_results(said, result):
    game = only(HEAD.replace("1-0", said) + f"\n{NUMBERED}")
    assert (game.result, game.tags["Result"]) == (result, said)
    assert only(dumps(game)) == game


def test_a_closing_result_fills_in_for_the_tag_but_never_contradicts_it():
    assert only(NUMBERED.rstrip() + " 0-1").result == "BlackWins"
    assert only(f"{HEAD}\n{NUMBERED}\nUnkown\n").result == "WhiteWins"
    assert "close with '0-1'" in refusal(f"{HEAD}\n{NUMBERED}\n0-1\n").reason
    assert only(STRING.replace("InProgress", "BlackWins")).result == "BlackWins"


@pytest.mark.parametrize(
    ("result", "extra", "is_drawn"),
    [("Draw", 0, True), ("InProgress", 0, False), ("0-1", 0, False), ("Draw", 1, False)],
)
def test_a_third_repetition_is_a_draw_only_if_the_record_allows(result, extra, is_drawn):
    moves = OPENING + SHUFFLE * 3
    board = Board("Base;;;" + ";".join(OPENING))
    while not board.outcome:
        board.push(moves[board.ply])
    played = [*moves[: board.ply], *["wG1 -wQ" if board.ply % 2 else "wG1 /wQ"] * extra]
    game = only(f'[Result "{result}"]\n\n' + "\n".join(played))
    assert (len(game.moves), bool(game.board().outcome)) == (len(played), is_drawn)


def test_comments_and_tags_as_others_write_them():
    game = only(
        '{a title}\n[Event "The "Big" one"]\n[Site "C:\\games"] [Round "1"]\n[white “First”]\n'
        "{before}\n1. wL {one} {two\n[%clk 1]\n\n3. wQ}\n2. bG1 -wL\n{a {b} or wQ wL\\}\n"
    )
    assert game.comments == {0: "before", 1: "one\ntwo\n[%clk 1]\n\n3. wQ", 2: "a {b} or wQ wL\\"}
    assert game.tags == {
        "Event": 'The "Big" one',
        "Site": "C:\\games",
        "Round": "1",
        "White": "First",
        "GameType": "Base+L",
    }


@pytest.mark.parametrize(
    ("text", "line", "ply", "words"),
    [
        (PGN.replace("wQ wL/", "wQ -wL"), 8, 3, "occupied"),
        (PGN.replace("wQ wL/", "wX wL/"), 8, 3, "can't read 'wX wL/'"),
        (PGN.replace("wQ wL/", "wQ wL//"), 8, 3, "can't read 'wQ wL//'"),
        (PGN.replace("wQ wL/", "wQ"), 8, 3, "needs a destination"),
        (PGN.replace("wA1 bQ/", "hello"), 12, 7, "can't read 'hello'"),
        (PGN.replace("wA1 bQ/", "wA1 bQ/ extra"), 12, 8, "can't read 'extra'"),
        (PGN.replace("4. ", "prose\n4. "), 9, 4, "can't read 'prose'"),
        (PGN.replace("5. wA1 wL\\\n6. bA1 -bG1\n7. wA1 bQ/", "7. wA1 wL\\"), 10, 5, "numbered 7"),
        (PGN.replace("1. ", "prose\n1. "), 6, 1, "can't read 'prose'"),
        (PGN.replace("7. w", "7. #"), 12, 7, "can't read '7. #A1"),
        (NUMBERED + "prose\n" * 1001, 1008, None, "past the limit"),
        (HEAD + "\n1. wL\n2.", 7, 2, "can't read '2.'"),
        (HEAD + "\n1. wL\n{open\n2. bG1 -wL\n", 7, None, "isn't closed"),
        (PGN.replace('Zoë"]', "Zoë"), 3, None, "as a tag"),
        (PGN.replace("Black", "White"), 3, None, "White is both"),
        (PGN.replace("Base+L", "Base;;;wQ"), 1, None, "as a game type"),
        (PGN[1:], 1, None, "start of a game"),
        ("wL\nbG1 -wL\npas\n", 3, 3, "can't read 'pas'"),
        ("wL\nbG1 -wL\n\nwQQ wL/\n", 4, 3, "can't read 'wQQ wL/'"),
        ("\n" + STRING.replace("wQ wL/", "wQ -wL"), 2, 3, "occupied"),
        (STRING.replace("Base", "Bsae"), 1, None, "as a game type"),
    ],
)
def test_a_bad_game_is_refused_with_its_place_and_cause(text, line, ply, words):
    error = refusal(text)
    assert (error.game, error.line, error.ply) == (1, line, ply)
    assert words in error.reason


@pytest.mark.parametrize("text", ["", "\n\n", "Dear diary\n"])
def test_text_without_a_game_is_refused(text):
    assert "found no game" in refusal(text).reason


@pytest.mark.parametrize(
    ("good", "bad"),
    [
        (STRING + "\n", "not a game\n"),
        (STRING + "\n", STRING + ";pass\n"),
        (PGN, PGN.replace("3. ", "{3. ")),
        (PGN, PGN.replace("wQ wL/", "wQ")),
        (SAMPLES["sgf"], SAMPLES["sgf"][:300] + "\n"),
        (SAMPLES["sgf"], SAMPLES["sgf"][3:]),
    ],
)
def test_reading_can_go_on_past_a_bad_game(good, bad):
    errors = []
    assert loads(good + bad + good, on_error=errors.append) == [only(good)] * 2
    assert [error.game for error in errors] == [2]
    assert good.count("\n") < errors[0].line <= (good + bad).count("\n")


def test_a_game_string_that_is_broken_across_lines_is_refused():
    assert refusal(STRING.replace(";wL;", ";\nwL;")).line == 2


def test_dumps():
    assert dumps(only(PGN)) == PGN
    assert dumps(only(PGN), "uhp") == Board(STRING).game_string()


def test_games_without_moves_stay_apart():
    games = [Game.from_board(Board(name), tags={"Event": name}) for name in ("Base", "Base+M")]
    assert loads("".join(map(dumps, games))) == games
    assert len(loads(f"{HEAD}\n{PGN}")) == 2


@pytest.mark.parametrize(
    ("contents", "error", "words"),
    [
        ({"tags": {"Two words": "x"}}, HiveError, "one word"),
        ({"tags": {"Round": 1}}, TypeError, "must be str"),
        ({"tags": {"White": "a", "white": "b"}}, HiveError, "twice"),
        ({"comments": {8: "late"}}, HiveError, "from 0 to 7"),
    ],
)
def test_dumps_refuses_what_it_would_lose(contents, error, words):
    with pytest.raises(error, match=words):
        dumps(Game.from_board(Board(STRING), **contents))


def test_wrong_arguments():
    with pytest.raises(HiveError, match="'pgn' or 'uhp'"):
        dumps(only(PGN), "sgf")
    with pytest.raises(TypeError, match="not Board"):
        dumps(Board())
    with pytest.raises(TypeError, match="not NoneType"):
        loads(None)


AWKWARD = [*'"\\{}[]\n\r\t #;\x1b\0\ufeff\ud800', "&#10;", '"a":', '\n[GameType "Base"]\n', "1. wQ"]
TEXT = st.lists(st.sampled_from(AWKWARD) | st.characters(), max_size=8).map("".join)


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(
    tags=st.dictionaries(st.sampled_from(["White", "Result", "Note"]), TEXT),
    comments=st.dictionaries(st.integers(0, len(MOVES)), TEXT, max_size=3),
)
def test_any_tags_and_comments_survive_a_round_trip(tags, comments):
    game = Game.from_board(Board(STRING), tags=tags, comments=comments)
    text = dumps(game)
    assert loads((text + "\n" + text).encode()) == [game, game]
    assert not re.search(r"[\x00-\x08\x0b-\x1f]", text)
    # Mzinga reads by lines: a comment is whole lines, and only its last ends in a brace.
    assert len(re.findall(r"(?m)^\{", text)) == text.count("}\n") == len(comments)


@pytest.mark.parametrize("format_name", BENCH["WRITERS"])
def test_random_games_read_back(format_name):
    boards = BENCH["random_boards"](100)
    games = loads("".join(map(BENCH["WRITERS"][format_name], boards)))
    assert [game.moves for game in games] == [board.history for board in boards]


@pytest.mark.parametrize("sample", SAMPLES)
def test_damage_gives_a_record_error_that_names_a_line_of_the_file(sample):
    chance, refused = random.Random(1), 0
    for _ in range(1000):
        text = SAMPLES[sample] * 2
        for _ in range(chance.randint(1, 3)):
            at = chance.randrange(len(text))
            inserted = chance.choice([*'(){}[];"\\\n .-²', "", "", "wQ", "9" * 5000])
            text = text[:at] + inserted + text[at + chance.choice([0, 1, 5]) :]
        errors = []
        loads(text, on_error=errors.append)
        refused += bool(errors)
        for error in errors:
            assert "found no game" in error.reason or 1 <= error.line <= text.count("\n") + 1
    assert refused > 300


def test_a_game_is_made_only_from_a_board_a_record_or_a_sound_pickle():
    with pytest.raises(TypeError, match="from_board"):
        Game(Board())
    game = Game.from_board(Board(), tags={"White": "A"})
    for state in [None, (1, "Base", {}, {}), (2, Board(), {}, {}), (3, Board())]:
        with pytest.raises(HiveError, match="pickled Game"):
            game.__setstate__(state)
    assert game.tags == {"White": "A"}
