"""The trees of hivegame.com's analysis board."""

import json

import pytest
from game_trees import variations

from hive_core import Board, RecordError
from hive_core.records import MAX_VARIATION_DEPTH, dumps, loads

# Each node's parent and move. Two lines part after the first ply.
TREE = {1: (0, "wP"), 2: (1, "bG1 -wP"), 3: (1, "bA1 wP\\"), 4: (3, "wQ -wP"), 5: (2, "wQ wP-")}
MAIN = Board("Base+MLP;;;wP;bG1 -wP;wQ wP-")
SIDE = Board("Base+MLP;;;wP;bA1 wP\\;wQ -wP")


def delta(move):
    piece, _, position = move.partition(" ")
    return {"turn": 1, "piece": piece, "position": position}


def analysis(selected=0):
    nodes = [{"id": 0, "parent": None, "move_delta": None}]
    nodes += [{"id": n, "parent": up, "move_delta": delta(move)} for n, (up, move) in TREE.items()]
    for node in nodes:
        node["children"] = [n for n, (up, _) in TREE.items() if up == node["id"]]
    head = {"format": "hive-analysis", "version": 1, "game_type": "MLP", "root_id": 0}
    return {**head, "selected_node_id": selected, "nodes": nodes}


def boards(text):
    return [game.board() for game in loads(text)]


@pytest.mark.parametrize("indent", [None, 0, 2])
@pytest.mark.parametrize(("selected", "board"), [(0, MAIN), (5, MAIN), (3, SIDE), (4, SIDE)])
def test_the_game_is_the_line_through_the_selected_node(selected, board, indent):
    text = json.dumps(analysis(selected), indent=indent)
    assert boards(f"A title\n{text}\n{text}".encode("utf-16")) == [board, board]


def test_the_order_of_children_picks_the_main_line():
    document = analysis()
    document["nodes"][1]["children"].reverse()
    assert boards(json.dumps(document)) == [SIDE]


@pytest.mark.parametrize("has_start_node", [False, True])
def test_the_older_export(has_start_node):
    root = -1 if has_start_node else None
    nodes = [{"node_id": -1, "value": None, "parent": None}] * has_start_node
    nodes += [
        {"node_id": n, "value": delta(m), "parent": up or root} for n, (up, m) in TREE.items()
    ]
    document = {"current_node": nodes[-3], "tree": {"nodes": nodes}, "game_type": "MLP"}
    assert boards(json.dumps(document)) == [SIDE]
    assert boards(json.dumps({**document, "current_node": None})) == [MAIN]


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('"version": 1', '"version": 2', "version 2"),
        ('"version": 1', '"version": 1, "version": 2', "two values for 'version'"),
        ('"version": 1', '"version": ' + "1" * 5000, "too long"),
        ("hive-analysis", "chess", "isn't an analysis"),
        ('"selected_node_id": 0', '"selected_node_id": 9', "node 9 is missing"),
        ('"id": 5', '"id": 4', "node 4 is there twice"),
        ('"children": [5]', '"children": [1]', "node 2 and its children disagree"),
        ('"piece": "bG1"', '"piece": null', "ply 2: 'piece' is missing"),
        ('"position": "-wP"', '"position": "wP"', "ply 2: 'bG1 wP'"),
        ('"position": "wP-"', '"position": "wP-;bQ -bG1"', "ply 3: can't read"),
        ('"root_id": 0', '"root_id": 0,', "damaged at column"),
        ('"root_id": 0', '"start_hop": "QSsq", "root_id": 0', "as a HOP"),
        ('"piece": "bA1"', '"piece": "wA1"', "ply 2: .*in a variation"),
        ('"root_id": 0', '"annotations": {"1": {"arrows": [{}]}}, "root_id": 0', "'from' is miss"),
    ],
    ids=lambda text: text[:30],
)
def test_refusals(old, new, words):
    with pytest.raises(RecordError, match=words):
        loads(json.dumps(analysis()).replace(old, new))


def test_a_loop_is_refused():
    document = analysis()
    document["nodes"][0]["parent"], document["nodes"][5]["children"] = 5, [0]
    with pytest.raises(RecordError, match="loop"):
        loads(json.dumps(document))


def test_a_line_that_is_cut_short_spoils_only_itself():
    text, errors = json.dumps(analysis()), []
    assert len(loads(f"{text}\n{text[:100]}\n{text}\n", on_error=errors.append)) == 2
    assert [error.game for error in errors] == [2]


def test_a_nan_is_refused_only_where_a_number_is_needed():
    document = analysis() | {"evaluation": float("nan")}
    assert boards(json.dumps(document)) == [MAIN]
    document["nodes"][0]["children"] = [float("nan")]
    with pytest.raises(RecordError, match="a child of node 0 isn't a whole number"):
        loads(json.dumps(document))


@pytest.mark.parametrize(("selected", "other"), [(5, SIDE), (4, MAIN)])
def test_the_other_lines_are_variations(selected, other):
    (game,) = loads(json.dumps(analysis(selected) | {"start_hop": None}))
    assert variations(game) == {2: [other.history[1:]]}
    assert loads(dumps(game)) == [game]


def test_drawings_become_comments():
    def at(q, r):
        return {"q": 16 + q, "r": 16 + r}

    arrow = {"from": at(-1, 0), "to": at(0, 1), "color": "Red"}
    marker = {"position": at(0, 1), "shape": "Cross", "color": "Green"}
    annotations = {
        "0": {"highlights": [{"position": at(3, 0), "color": "White"}], "arrows": []},
        "2": {"arrows": [arrow]},
        "3": {"markers": [marker]},
        "5": {"arrows": []},
    }
    (game,) = loads(json.dumps(analysis() | {"annotations": annotations}))
    assert game.comments == {
        0: "White highlight at the cell (3, 0).",
        2: "Red arrow from bG1 to wP\\.",
    }
    assert game.root.children[0].children[1].comment == "Green cross at bA1."


@pytest.mark.parametrize("depth", [MAX_VARIATION_DEPTH, MAX_VARIATION_DEPTH + 1, 3000])
def test_variations_have_a_limit(depth):
    # At each ply the first child is a dead end, and the second goes on.
    opening = ["wQ", "bQ wQ-", "wA1 -wQ", "bA1 bQ-"]
    moves = opening + ["wA1 \\wQ", "bA1 bQ/", "wA1 -wQ", "bA1 bQ-"] * depth
    nodes = [{"id": 0}]
    for ply, move in enumerate(moves[:depth], 1):
        nodes += [{"id": n, "parent": ply - 1, "move_delta": delta(move)} for n in (-ply, ply)]
    text = json.dumps(analysis() | {"nodes": nodes})
    if depth == MAX_VARIATION_DEPTH:
        assert loads(dumps(*loads(text))) == loads(text)
    else:
        with pytest.raises(RecordError, match="ply 51: variations are nested past the limit of 50"):
            loads(text)


BOT_GAME = {
    "id": "1",
    "nanoid": "abc",
    "game_type": "Base+MLP",
    "game_status": "Finished(0-1)",
    "history": "wP ;bG1 -wP;wQ wP-;",
    "created_at": "2025-03-01T10:00:00Z",
}


@pytest.mark.parametrize("indent", [None, 1])
@pytest.mark.parametrize(
    "wrap", [list, lambda games: {"success": True, "data": {"bot": "b", "games": games}}]
)
def test_the_games_of_the_bot_api(wrap, indent):
    games = [BOT_GAME, BOT_GAME | {"history": "wP;wQ"}, BOT_GAME | {"game_status": "InProgress"}]
    text, errors = json.dumps(wrap(games), indent=indent) + "\n" + json.dumps(BOT_GAME), []
    won, going, alone = loads(text, on_error=errors.append)
    tags = {"GameType": "Base+MLP", "Date": "2025.03.01", "GameId": "abc"}
    assert (won.board(), going.tags, won.result, alone) == (MAIN, tags, "BlackWins", won)
    assert [(error.game, error.ply) for error in errors] == [(2, 2)]
