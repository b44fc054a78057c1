"""Variations, comments and marks: reading, building, writing and storing them."""

import copy
import pickle
import random
import re
from pathlib import Path

import numpy as np
import pytest
from game_trees import variations, vary
from hypothesis import given, settings
from hypothesis import strategies as st

from hive_core import Board, HiveError, RecordError, svg
from hive_core.records import MAX_VARIATION_DEPTH, Game, dumps, loads, read

STORED = Path(__file__).with_name("stored")
STRING = r"Base+LP;;;wL;bG1 -wL;wQ wL/;bQ \bG1"
STANDARD = r"""[GameType "Base+LP"]

{Before}
1. wL! (1. wP {Slower} 2. bP wP-) (1. wA1)
2. bG1 -wL $5 $14 {wQ comes next.}
({Or} 2. bA1 wL-?! 3. wQ -wL (3. wQ \wL?? {"No" [way]}) 4. bQ bA1-)
3. wQ wL/
4. bQ \bG1
"""


def annotated():
    notes = {"comments": {0: "Before", 2: "wQ comes next."}, "marks": {1: "!", 2: "!? $14"}}
    game = Game.from_board(Board(STRING), **notes)
    vary(game.root, "wP", "bP wP-", comments={1: "Slower"})
    vary(game.root, "wA1")
    ant = vary(game.root.children[0], "bA1 wL-", "wQ -wL", "bQ bA1-", preface="Or", marks={2: "?!"})
    vary(ant, r"wQ \wL", comments={3: '"No" [way]'}, marks={3: "??"})
    return game


def only(text):
    (game,) = loads(text)
    return game


def moves_by_hivegames_rules(text):
    """A line with a bracket is a tag. Any other is a move if its first word has a digit."""
    moves = []
    for line in text.split("\n"):
        words = line.split()
        assert "[GameType" not in line or re.search(r'\[GameType "Base[+MLP]*"\]', line)
        assert "[Result" not in line or line.startswith('[Result "')
        if "[" not in line and len(words) > 1 and re.search(r"\d", words[0]):
            moves.append(" ".join(words[1:3]))
    return moves


def read_by_mzingas_rules(text):
    """The moves, and the one comment that is kept for each ply, without its braces."""
    moves, comments, comment = [], {}, None
    for line in map(str.strip, re.split("\r\n|\r|\n", text)):
        if comment is not None or line.startswith("{"):
            comment = line if comment is None else f"{comment}\n{line}"
            if line.endswith("}"):
                comments[len(moves)], comment = re.sub("[{}]", "", comment), None
        elif line and line[0] + line[-1] != "[]" and not re.fullmatch("[A-Z][A-Za-z]+", line):
            moves.append(line.lstrip(". 0123456789"))
    assert comment is None
    return moves, comments


@pytest.mark.parametrize(
    "change",
    [
        str,
        lambda text: re.sub(r"(?<!\])\n", " ", text),
        lambda text: text.replace("(", "(\n").replace(")", "\n)"),
        lambda text: text.replace(" (", "\n("),
        lambda text: re.sub(r"(\d)\.", lambda n: f"{(int(n[1]) + 1) // 2}.", text),
        lambda text: re.sub(r"\d\. ", "", text),
        lambda text: text.replace("bA1-)", "bA1- 1-0)").replace("wL!", "wL $1"),
        lambda text: text.replace("A1", "A3").replace("G1", "G2"),
    ],
)
def test_standard_pgn_is_read_with_its_tree(change):
    assert loads(change(STANDARD) + "\n" + change(STANDARD)) == [annotated()] * 2


def test_each_variation_has_its_own_numbering():
    game = only("1. wA3 (1. wA2 2. bQ wA2- 3. wA3 -wA2) 2. bQ -wA3 3. wA1 wA3- (3. wA2 wA3/)")
    assert game == only("1. wA1 (1. wA1 2. bQ wA1- 3. wA2 -wA1) 2. bQ -wA1 3. wA2 wA1- (wA2 wA1/)")
    assert variations(game) == {
        1: [Board("Base;;;wA1;bQ wA1-;wA2 -wA1").history],
        3: [Board("Base;;;wA1;bQ -wA1;wA2 wA1/").history[2:]],
    }


def test_a_variation_counts_toward_a_missing_game_type():
    assert only("1. wA1 (1. wM)").game_type == "Base+M"


@pytest.mark.parametrize(
    ("old", "new", "line", "ply", "words"),
    [
        (r"wQ \wL??", "wQ wL-", 6, 3, "in a variation"),
        ("(1. wA1)", "(1. wA1 hello)", 4, 2, "can't read 'hello"),
        ("(1. wA1)", "(1. wA1 2. )", 4, 2, "can't read '2."),
        ("(1. wA1)", "(1. wA1))", 4, None, "none is open"),
        ("(1. wA1)", "({words})", 4, None, "has no move"),
        ("bA1-)", "bA1-", 6, None, "isn't closed"),
        ("{Before}", "(2. bA1 wL-)", 3, None, "must follow the move"),
        ("{Before}", "{[%variation 1. wP]}", 3, None, "must follow the move"),
        ("{wQ comes next.}", "{a\n[%variation 2. bQ wL]}", 6, 2, "in a variation"),
        ("4. bQ bA1-", "6. bQ bA1-", 6, 4, "numbered 6"),
    ],
)
def test_a_bad_variation_is_refused_with_its_place(old, new, line, ply, words):
    with pytest.raises(RecordError, match=re.escape(words)) as caught:
        loads(STANDARD.replace(old, new))
    assert (caught.value.line, caught.value.ply) == (line, ply)


def nested(depth):
    return "1. wL " + "(1. wP " * depth + ")" * depth


def test_the_deepest_game_can_be_written_pickled_and_copied():
    game = Game.from_board(Board("Base;;;wQ;bQ wQ-", repetition=False))
    node = game.root.line()[-1]

    def branch(node):
        first, second, *_ = node.board().moves_of("wQ" if node.ply % 2 == 0 else "bQ")
        node.add(first)
        return node.add(second)

    for _ in range(MAX_VARIATION_DEPTH):
        node = branch(node)
    assert only(dumps(game)) == pickle.loads(pickle.dumps(game)) == copy.deepcopy(game) == game
    with pytest.raises(HiveError, match="limit of 50"):
        branch(node)
    assert len(node.children) == 1


@pytest.mark.parametrize("depth", [MAX_VARIATION_DEPTH + 1, 100_000])
def test_a_deeper_one_is_refused(depth):
    with pytest.raises(RecordError, match="nested past the limit of 50"):
        loads(nested(depth))


def test_siblings_do_not_count_toward_the_limit():
    assert len(variations(only("1. wL" + " (1. wP)" * 1000))[1]) == 1000


@pytest.mark.parametrize(
    ("contents", "error", "words"),
    [
        ({"marks": {0: "!"}}, HiveError, "from 1 to 4"),
        ({"marks": {1: "good"}}, HiveError, "such as '!'"),
        ({"marks": {1: 1}}, TypeError, "must be a str"),
    ],
)
def test_a_bad_tree_is_refused_when_it_is_built_or_written(contents, error, words):
    with pytest.raises(error, match=words):
        Game.from_board(Board(STRING), **contents)
    game = Game.from_board(Board(STRING))
    setattr(game, *next(iter(contents.items())))
    with pytest.raises(error, match=words):
        dumps(game)


def test_with_board_copies_and_may_cut():
    game = annotated()
    game.file, game.number = "a.pgn", 3
    same = game._with_board(Board(STRING, repetition=False))
    assert (same, same.file, same.number, same.board().repetition) == (game, "a.pgn", 3, False)
    same.root.children[0].children[1].children[1].marks = ""
    assert same != game == annotated()
    cut = game._with_board(game.board(np.int64(1)))
    assert (cut.comments, cut.marks, list(variations(cut))) == ({0: "Before"}, {1: "!"}, [1])
    with pytest.raises(HiveError, match="first moves of this game"):
        game._with_board(Board("Base+LP;;;wP"))


def test_numpy_numbers_are_keys_too():
    two = np.int32(2)
    notes = {"comments": {two: "a"}, "marks": {two: "$2"}}
    game = Game.from_board(Board(STRING), **notes)
    assert (only(dumps(game)), game.marks) == (game, {2: "?"})


def test_stored_games():
    assert list(read(STORED / "game-annotated.pgn")) == [annotated()]
    assert dumps(annotated()) == (STORED / "game-annotated.pgn").read_bytes().decode()
    game = pickle.loads((STORED / "game-2.pickle").read_bytes())
    assert (game, game.file, game.number) == (annotated(), "games.pgn", 7)
    (old,) = pickle.loads((STORED / "game-1.pickle").read_bytes())
    assert (old.marks, variations(old), old.file, old.number) == ({}, {}, None, None)


def test_a_game_that_mzinga_saves_again_keeps_its_tree():
    moves, comments = read_by_mzingas_rules(dumps(annotated()))
    lines = [f"{n}. {move}" * bool(n) for n, move in enumerate(["", *moves])]
    saved = [
        f"{line}\n{{{comments[n]}}}" if n in comments else line for n, line in enumerate(lines)
    ]
    assert only('[GameType "Base+LP"]\n' + "\n".join(saved)) == annotated()


AWKWARD = [
    *'"\\{}[]()\n\r\t #;\0\x85\u2003\u0663',
    "&#10;",
    '"a":',
    "1. wQ",
    "\n2. bQ -wQ",
    "wA1 x",
]
AWKWARD += ['[GameType "x"]', '[Result "1-0"]', "[%mark !]", "[%variation 1. wQ]", "word"]
AWKWARD += ["[%clk 0:00:01]", "%emt 0:00:01", "[%cal Ga1b2]"]
TEXT = st.lists(st.sampled_from(AWKWARD) | st.characters(), max_size=5).map("".join)


def random_tree(chance, texts):
    game = Game.from_board(Board(), tags={"Event": texts[0], "Result": "1-0"})
    game.root.add("wL")
    for _ in range(chance.randint(0, 25)):
        node = chance.choice([*game.root.walk()])
        node = node.add(chance.choice(node.board().legal_moves()))
        node.marks = chance.choice(["", "", "!", "??", "?! $18", "$140"])
        node.comment = chance.choice(["", *texts])
        node.clock, node.elapsed = chance.choices([None, None, 0, 59.9996, 3600, 0.25], k=2)
        if node is not node.parent.children[0]:
            node.preface = chance.choice(["", *texts])
        other = chance.choice([*game.root.walk()])
        if chance.random() < 0.2:
            other.promote()
        elif chance.random() < 0.1 and other.ply > 1:
            other.remove()
    return game


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(seed=st.integers(0, 2**32), texts=st.lists(TEXT, min_size=1, max_size=3))
def test_any_tree_survives_and_other_readers_find_the_main_line(seed, texts):
    game = random_tree(random.Random(seed), texts)
    board = game.board()
    assert board.history == [node.move for node in game.root.line()[1:]]
    assert pickle.loads(pickle.dumps(game)) == game
    text = dumps(game)
    assert loads(f"{text}\n{text}".encode()) == [game, game]
    moves = board.game_string().split(";")[3:]
    assert moves_by_hivegames_rules(text) == read_by_mzingas_rules(text)[0] == moves


def test_a_game_draws_itself_in_a_notebook():
    game = annotated()
    assert game._repr_svg_() == svg.board(game.board())
    assert game._repr_html_().startswith("<iframe")
    assert "wQ comes next." in game._repr_html_()


def test_a_game_with_a_null_move_is_refused():
    board = Board(STRING)
    board.push_null()
    with pytest.raises(HiveError, match="null move"):
        Game.from_board(board)
