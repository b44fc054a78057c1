"""hivegame.com's position strings, as text, as links and as the start of its JSON."""

import json
import random
from urllib.parse import quote

import pytest

from hive_core import Board, RecordError
from hive_core.records import Game, dumps, loads

HOP = "base,QSs+q2=B,b"
START = "hive1:Base:3,bQ/wQ,wS1+wB1,bS1:black:ply=5:at=0,-1"
SITE = "https://hivegame.com/analysis?hop="
PGN = '[GameType "Base"]\n\n1. wS1\n'


@pytest.mark.parametrize(
    "text",
    [
        HOP,
        f"Puzzle 3: {HOP}",
        f'7,Ann,"{HOP}",hard',
        f"7,{HOP},hard",
        SITE + HOP,
        SITE + quote(HOP, safe=""),
        f"[Puzzle]({SITE}{HOP})",
        f"7,{SITE}{HOP}&move=0,hard",
        json.dumps({"hop": HOP}),
        json.dumps({"start_hop": HOP, "moves": []}),
        json.dumps({"link": SITE + HOP}),
    ],
)
def test_a_position_is_read_alone_and_among_other_games(text):
    assert [game.board().start for game in loads(text)] == [START]
    games = loads(f"{PGN}{text}\n{text}\n{PGN}")
    assert [game.board().start for game in games] == ["Base", START, START, "Base"]


def test_moves_follow_a_start_hop():
    move = {"turn": 1, "piece": "bA1", "position": "bQ/"}
    nodes = [{"id": 0, "parent": None}, {"id": 1, "parent": 0, "move_delta": move}]
    analysis = {"format": "hive-analysis", "version": 1, "root_id": 0, "nodes": nodes}
    for document in analysis, {"moves": ["bA1 bQ/"]}:
        (game,) = loads(json.dumps(document | {"start_hop": HOP, "game_type": "Base"}))
        assert game.board() == Board(f"{START};;;bA1 bQ/") == loads(f"{HOP};;;bA1 bQ/")[0].board()
        with pytest.raises(RecordError, match=r"says Base\+MLP, but 'start_hop' Base"):
            loads(json.dumps(document | {"start_hop": HOP, "game_type": "MLP"}))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (f"{SITE}{HOP}&uhp=wS1", "both a position"),
        (f"{SITE}Base", "as a HOP"),
        (SITE, "holds no game"),
        ("QD-q,w", "Dragonfly"),
    ],
)
def test_refusals(text, words):
    with pytest.raises(RecordError, match=words):
        loads(text)


def test_every_set_up_position_has_a_link_and_a_hop_that_read_back():
    chance = random.Random(0)
    for game_type in ["Base", "Base+M", "Base+LP", "Base+MLP"] * 3:
        board = Board(game_type)
        while board.ply < 40 and not board.outcome:
            board.push(chance.choice(board.legal_moves()))
            link = dumps(Game.from_board(Board(board.position_string())), "link")
            games = loads(f"{link}\n{board.hop()}\n<{SITE}{board.hop()}>")
            assert [game.board() for game in games] == [Board(board.hop())] * 3
