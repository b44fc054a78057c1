"""Games among other text, semicolon comments, and the JSON that bots' authors write."""

import json
from pathlib import Path

import pytest

from hive_core import Board, RecordError
from hive_core.records import Game, dumps, loads, read

FOLDER = Path(__file__).with_name("records")
MOVES = ["wG1", "bS1 wG1-", "wQ \\wG1"]
BOARD = Board("Base;;;" + ";".join(MOVES))
STRING = BOARD.game_string()
LINK = dumps(Game.from_board(BOARD), "link")
POSITION = "hive1:Base:wQ,bQ:white"
WRITTEN = {
    STRING: BOARD,
    "Base;;;" + "; ".join(MOVES): BOARD,
    LINK: BOARD,
    "hivegame.com/analysis?uhp=" + ";".join(MOVES): BOARD,
    POSITION: Board(POSITION),
    POSITION + ";;;wA1 -wQ": Board(POSITION + ";;;wA1 -wQ"),
}
AROUND = ['"{}"', "1. {}", "12. {}", "Round 2: {}", "<{}>", "- `{}`", "({})", "| 1 | {} | Ann |"]
AROUND += ['Ann,Bo,"{}",1-0', "Ann,{},1-0", "1\t{}\tAnn", "“{}”", "**{}**"]
PGN = '[White "Ann"]\n\n1. wG1\n2. bS1 wG1-\n3. wQ \\wG1\n'


def boards(text):
    return [game.board() for game in loads(text)]


@pytest.mark.parametrize("around", AROUND)
def test_a_game_is_read_wherever_it_stands_in_a_line(around):
    for written, board in WRITTEN.items():
        line = around.format(written) + "\n"
        assert boards(line + line) == [board, board]
        assert boards(f"A title\n{line}{STRING}\n{line}") == [board, BOARD, board]
        assert boards(f"{PGN}\n{line}") == [BOARD, board]


def test_a_spreadsheet_s_empty_rows_are_skipped():
    assert boards(f"white,game\nAnn,{STRING}\n,\nBo,{STRING}\n,\n") == [BOARD] * 2


def test_links_in_prose():
    text = f"See {LINK} and then {LINK}.\n[The third]({LINK})\n"
    assert boards(text) == [BOARD] * 3


def test_a_link_in_a_tag_a_comment_or_a_remark_is_no_game():
    text = f'# {LINK}\n[Site "{LINK}"]\n\n1. wG1 ; {LINK}\n2. bS1 wG1- {{{LINK}\n{LINK}}}\n# {LINK}'
    (game,) = loads(text)
    assert game.comments == {1: LINK, 2: f"{LINK}\n{LINK}"}


@pytest.mark.parametrize(
    "line",
    [
        "Game 1: wG1;bS1 wG1-",
        "Round 2: 1. wG1 2. bS1 wG1-",
        'Game 1: {"moves": []}',
        "https://hivegame.com/analysis?hop=QA-a,x",
        "QA-aD,w",
        "Sam,B",
        '"Base;;;wG1;bS1 wG1-",wQ -wG1',
        LINK.replace("%3BbS1", " %3BbS1"),
        "1. Base;;;wG1;wG2 wG1-",
        "Puzzle: hive1:Base:wQ,wQ:white",
    ],
)
def test_a_game_that_cannot_be_read_is_reported(line):
    errors = []
    assert [game.board() for game in loads(f"{line}\n{PGN}", on_error=errors.append)] == [BOARD]
    assert [error.line for error in errors] == [1]
    with pytest.raises(RecordError):
        loads(f"{PGN}\n{line}\n")


@pytest.mark.parametrize("title", ["Hive Base; round 2", "The wQ -wA1 trap", "Ann,Bo,result"])
def test_a_title_is_still_skipped(title):
    assert boards(f"{title}\n{PGN}") == [BOARD]


def test_the_sample_with_a_semicolon_comment():
    (game,) = read(FOLDER / "semicolon-comment.pgn")
    assert (len(game.moves), game.comments) == (3, {1: "a quiet start"})


@pytest.mark.parametrize("semicolon", [" ; ", "; ", ";", "\n; "])
@pytest.mark.parametrize(
    "comment",
    ["bad", "bS1 wG1- is next", "3. wQ was better", "+0.3", "0.3", "a; b", "(sic)", "a { b", "好"],
)
def test_a_semicolon_starts_a_comment(comment, semicolon):
    text = "".join(f"{n}. {move}{semicolon}{comment}\n" for n, move in enumerate(MOVES, 1))
    for game in (games := loads(f'[White "Ann"]\n\n{text}\n' * 2)):
        assert (game.board(), game.comments) == (BOARD, dict.fromkeys((1, 2, 3), comment))
    assert len(games) == 2


def test_semicolon_comments_around_the_tags_and_the_result():
    (game,) = loads('[White "Ann"] ; me\n; x\n[Black "Bo"]\n\n; wQ first?  No\n1. wG1\n1-0 ; time')
    assert (game.tags["Black"], game.result) == ("Bo", "WhiteWins")
    assert game.comments == {0: "wQ first?  No", 1: "time"}


@pytest.mark.parametrize(
    "text",
    [
        "1. wG1; 2. bS1 wG1- 1-0",
        "1. wG1; bS1 wG1-; 1-0",
        "1;wG1\n2;bS1 wG1-\n1-0",
        "wG1 ; bS1 wG1-",
    ],
)
def test_a_semicolon_also_separates_moves(text):
    (game,) = loads(text)
    assert (game.moves, game.comments) == (BOARD.history[:2], {})


@pytest.mark.parametrize("text", ["1. wG1; 2. bX wG1-", "wG1;pas", "1. wG1; 2. bS1 wG1-; pas"])
def test_a_misspelled_move_is_no_comment(text):
    with pytest.raises(RecordError, match="can't read"):
        loads(text)


def test_comments_follow_renumbered_pieces():
    (game,) = loads("wA3 {wA3 before wA1}\nbG1 -wA3\nwA1 wA3-")
    assert game.comments == {1: "wA1 before wA2"}


def test_the_samples_of_json():
    (game,) = read(FOLDER / "game-string.json")
    assert (len(game.moves), game.tags["White"], game.result) == (4, "Alpha", "BlackWins")
    games = read(FOLDER / "move-lists.jsonl")
    assert [(len(game.moves), game.result) for game in games] == [(3, None), (2, None)]


@pytest.mark.parametrize("indent", [None, 0, 2])
@pytest.mark.parametrize(
    "entry",
    [
        STRING,
        MOVES,
        {"url": LINK},
        {"Moves": MOVES, "start_time": 5, "games": 1},
        {"moves": 3, "uhp": STRING},
        {"moves": STRING},
        {"moves": ";".join(MOVES)},
        {"moves": [{"move": move, "score": 0} for move in MOVES]},
        {"opening": "Base;;;wG1", "history": MOVES, "position": BOARD.position_string()},
    ],
)
def test_json_holds_a_game_in_many_ways(entry, indent):
    alone = {"game": entry} if isinstance(entry, str) else entry
    for document, count in ([entry] * 2, 2), ({"games": [entry]}, 1), (alone, 1):
        assert boards(f"{json.dumps(document, indent=indent)}\n" * 2) == [BOARD] * 2 * count


def test_json_may_give_the_start_of_its_moves():
    assert boards(json.dumps({"variant": "Base+MLP", "moves": ["wG1"]}))[0].game_type == "Base+MLP"
    document = {"start": POSITION, "moves": ["wA1 -wQ"]}
    assert boards(json.dumps(document)) == [Board(POSITION + ";;;wA1 -wQ")]


@pytest.mark.parametrize(
    ("fields", "result"),
    [
        ({"winner": "White"}, "WhiteWins"),
        ({"winner": "draw"}, "Draw"),
        ({"winner": "Bo", "white": "Ann", "black": "Bo"}, "BlackWins"),
        ({"result": "0-1"}, "BlackWins"),
        ({"winner": "Bo", "white": "Bo", "black": "Bo"}, None),
        ({"winner": "white", "black": "white"}, None),
        ({"winner": 0}, None),
        ({"winner": None}, None),
        ({"result": 1}, None),
        ({"result": "win"}, None),
    ],
)
def test_a_result_in_json_must_name_a_side(fields, result):
    assert loads(json.dumps({"moves": MOVES} | fields))[0].result == result


@pytest.mark.parametrize(
    ("document", "words"),
    [
        ({"a": STRING, "b": "Base;;;wS1"}, "'b' and 'a' hold different games"),
        ({"game": STRING, "winner": "white", "result": "0-1"}, "both BlackWins and WhiteWins"),
        ({"moves": [1, 2]}, "no game string or 'moves'"),
        ({"moves": ["wG1", "wG2 wG1-"]}, "ply 2"),
    ],
)
def test_json_that_could_be_misread_is_refused(document, words):
    with pytest.raises(RecordError, match=words):
        loads(json.dumps(document))


def test_a_line_of_json_that_is_cut_anywhere_spoils_only_itself():
    line = json.dumps({"white": "Ann", "moves": MOVES}) + "\n"
    for cut in range(len('{"white":'), len(line) - 1):
        errors = []
        assert len(loads(f"{line}{line[:cut]}\n{line}{line}", on_error=errors.append)) == 3
        assert [(error.game, error.line) for error in errors] == [(2, 2)]
