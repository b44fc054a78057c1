"""Arrows and circles on a game's nodes, and how they are stored."""

import pickle
import random

import pytest
from short_games import STACKED

from hive_core import Board, HiveError, records, svg
from hive_core._page.frame import toggle_shape
from hive_core.cli import main
from hive_core.database import Database
from hive_core.records import Shape

FAR = 10**9 - 500
STARTS = [
    Board("Base+MLP"),
    Board.from_stacks({(FAR, 7): ["wQ"], (FAR + 1, 7): ["bQ"]}, turn="white", ply=8),
]


def from_a_piece(game):
    """Each node's shapes, without the coordinates that a record doesn't keep."""
    found = []
    for node in game.root.walk():
        x, y = min(node.board().stacks(), default=(0, 0))
        found.append([(a.q - x, a.r - y, b.q - x, b.r - y, color) for a, b, color in node.shapes])
    return found


@pytest.mark.parametrize("seed", range(12))
def test_shapes_survive_edits_pgn_pickles_and_the_database(seed, tmp_path):
    rng, game = random.Random(seed), records.Game.from_board(STARTS[seed % 2])
    nodes = [game.root]
    for _ in range(30):
        parent = rng.choice(nodes[-3:])
        nodes.append(parent.add(rng.choice(parent.board().legal_moves())))
    for node in nodes:
        q, r = rng.choice([*node.board().stacks()] or [(0, 0)])
        cells = [(q + rng.randint(-3, 3), r + rng.randint(-3, 3)) for _ in range(3)]
        colors = rng.choices(["green", "red", "blue", "yellow"], k=rng.randrange(5))
        node.shapes = [(*rng.choices(cells, k=2), color) for color in colors]
        node.comment = rng.choice(["", "Look", "[%csl GwQ]", "%csl GwQ", "[%cal Ge2e4]"])
    drawn = [node.shapes for node in nodes]
    rng.choice(nodes).promote()
    assert any(drawn)
    assert [node.shapes for node in nodes] == drawn
    assert pickle.loads(pickle.dumps(game)) == game
    with Database(tmp_path / "games.db") as database:
        database.add([game])
        (stored,) = database.find()
    for copy in stored, *records.loads(records.dumps(game)):
        assert from_a_piece(copy) == from_a_piece(game)
        assert [n.comment for n in copy.root.walk()] == [n.comment for n in game.root.walk()]


def test_the_database_keeps_a_game_s_only_annotation(tmp_path):
    game = records.Game.from_board(Board(STACKED))
    game.root.line()[2].shapes = [((0, 0), (1, 0))]
    assert game != records.Game.from_board(Board(STACKED))
    with Database(tmp_path / "games.db") as database:
        database.add([game])
        assert [found.root.line()[2].shapes for found in database.find()] == [
            (Shape((0, 0), (1, 0)),)
        ]


def test_pieces_are_renumbered_and_a_command_that_does_not_fit_stays_text():
    (game,) = records.loads("1. wA3 2. bG1 wA3- {[%cal RwA3>bG1-] [%csl GbQ] Look}")
    node = game.root.line()[2]
    assert (node.shapes, node.comment) == ((((0, 0), (2, 0), "red"),), "[%csl GbQ] Look")
    assert "[%cal RwA1>bG1-]" in records.dumps(game)


@pytest.mark.parametrize("bad", [((0, 0), (500, 0)), ((0, 0), (0, 0), "<b>"), "ab", [(0.5, 0)] * 2])
def test_a_bad_shape_changes_nothing(bad):
    root = records.Game.from_board(Board()).root
    root.shapes = [((0, 0), (1, 0))]
    with pytest.raises((HiveError, TypeError), match=r"shape|100 cells"):
        root.shapes = [((1, 1), (1, 1)), bad]
    assert root.shapes == (Shape((0, 0), (1, 0)),)


def test_drawing_a_shape_again_recolours_or_removes_it():
    root, seen = records.Game.from_board(Board()).root, []
    for color in "green", "red", "red":
        toggle_shape(root, [[0, 0], [1, 0], color])
        seen.append([shape.color for shape in root.shapes])
    assert seen == [["green"], ["red"], []]


def test_pictures_show_a_record_s_shapes(tmp_path, capsys):
    game = records.Game.from_board(Board(STACKED))
    node = game.root.line()[-1]
    node.shapes = [((0, 0), (1, 0), "red"), ((1, 0), (1, 0))]
    (tmp_path / "game.pgn").write_text(records.dumps(game))
    assert main(["show", str(tmp_path / "game.pgn"), "--format", "svg"]) == 0
    picture = svg.board(node.board(), arrows=node.shapes)
    assert capsys.readouterr().out == picture == game._repr_svg_()
    assert "#dc3d3d" in picture
    assert 'data-mark="circle"' in picture
