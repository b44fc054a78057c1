"""HOP, hivegame.com's position string, in the core and in the reference."""

from itertools import islice
from random import Random

import pytest

from hive_core import Board, HiveError, NotationError, _native, reference
from hive_core._sampling.steering import GAME_TYPES, pilots

both = pytest.mark.parametrize("kind", [Board, reference.Board])


@both
@pytest.mark.parametrize(
    ("hop", "position"),
    [
        ("QA-a,w", "Base+MLP:wQ,wA1/1,bA1:white"),
        (" ultimate , QA-a , W5m\n", "Base+MLP:wQ,wA1/1,bA1:white"),
        ("QA-a2=B,b", "Base+MLP:wQ,wA1+wB1/1,bA1:black"),
        ("base,QSs+q2=B,b", "Base:3,bQ/wQ,wS1+wB1,bS1:black:at=0,-1"),
        ("base,Qq1-(AG1+a),w", "Base:wQ,bQ/wA1,bA1/wG1:white"),
        ("base+Pp,QPq1-a!,w", "Base+P:wQ,wP,bQ/bA1:white:stunned=bA1"),
        ("base,Qqa!,w", "Base:wQ,bQ,bA1:white"),
        ("SG!s,b", "Base+MLP:wS1,wG1,bS1:black"),  # The marked piece was only placed.
        ("Pq!,w", "Base+MLP:wP,bQ:white"),
        ("base,,w", "Base:-:white"),
    ],
)
def test_a_hop_is_read(kind, hop, position):
    assert kind(hop) == kind(f"hive1:{position}")


@both
@pytest.mark.parametrize(
    ("game", "game_type"),
    [
        ("", "Base+MLP"),
        ("base+lL", "Base+L"),
        ("base+mp", "Base+MP"),
        ("base+1P1p+Mm", "Base+MP"),
        ("ultimate-Ll", "Base+MP"),
        ("2S2s2B2b3G3g3A3aQq+Pp", "Base+P"),
    ],
)
def test_the_pieces_decide_the_game_type(kind, game, game_type):
    assert kind(f"{game},Qq,w").game_type == game_type


@both
@pytest.mark.parametrize(
    ("hop", "cause"),
    [
        ("base+L,Qq,w", "eight game types"),
        ("base+,Qq,w", "eight game types"),
        ("ultimate+Pp,Qq,w", "eight game types"),
        ("base,Qq,w,w", "two or three fields"),
        ("Qq,w6", "side to move"),
        ("base,Qp,w", "no piece left for 'p'"),
        ("QSSS,b", "no piece left for 'S'"),
        ("Q q,w", "' '"),
        ("Qq3=B,w", "no piece '3'"),
        pytest.param("Qq" + "9" * 5000 + "+a,w", "no piece '9", id="long number"),
        ("Qq1a,w", "must be followed"),
        ("Qq1-,w", "leads to no piece"),
        ("Qq1-(a,w", "isn't closed"),
        ("Qq(),w", "closes no pieces"),
        ("!Qq,w", "must follow a piece"),
    ],
)
def test_a_bad_hop_is_refused_with_its_cause(kind, hop, cause):
    with pytest.raises(NotationError, match=f"as a HOP.*{cause}"):
        kind(hop)


@both
def test_an_impossible_position_is_refused(kind):
    with pytest.raises(HiveError, match="only a Beetle or a Mosquito climbs"):
        kind("Qq2=A,w")
    with pytest.raises(HiveError, match="wQ can't have moved last"):
        kind("Q!qa,w")


def test_the_dragonfly_is_named():
    for hop in "QqD,w", "base+Dd,Qq,w":
        with pytest.raises(NotationError, match="Dragonfly"):
            Board(hop)


def test_every_position_of_a_game_is_written_and_read_back():
    stuns = 0
    for pilot in islice(pilots(Random(3), ("Base+MLP",)), 22):
        board = Board()
        while board.ply < min(pilot.style.plies, 80) and (moves := board.legal_moves()):
            again = Board(hop := board.hop())
            assert (again.key, again.game_type) == (board.key, board.game_type)
            assert again.legal_move_count() == len(moves)
            if board.ply % 4 == 0:
                assert reference.Board(board.position_string()).hop() == hop
                assert reference.Board(hop).position_string() == again.position_string()
            stuns += "!" in hop
            board.push(pilot.choose(board, moves))
    assert stuns > 10


@both
@pytest.mark.parametrize("game_type", GAME_TYPES)
def test_every_game_type_is_written(kind, game_type):
    assert kind(kind(game_type).hop()) == kind(game_type)


def test_both_boards_read_edited_text_alike():
    def read(kind, text):
        try:
            return kind(text).position_string()
        except HiveError as error:
            return type(error)

    chance, positions = Random(0), 0
    for _ in range(3000):
        text = list("base+MPmp,QP+p-qA-a2=B3=m4+(gG1+s!),w3")
        for _ in range(chance.randint(1, 3)):
            place = chance.randrange(len(text))
            text[place : place + chance.randint(0, 2)] = chance.choice([*"QBbmad+-=!()012, é", ""])
        found = read(Board, "".join(text))
        assert found == read(reference.Board, "".join(text)), "".join(text)
        positions += isinstance(found, str)
    assert positions > 100


def test_a_host_may_start_from_a_hop_that_looks_like_names():
    server, said = _native.Server(lambda *_: "pass", "bot", [], False, True), []
    # The host places bA3 early, so it swaps names with bA2. But `bA2` in the HOP is no name.
    server.answer(b"newgame QqbA2-a,b;;;bA3 bA1\\", said.append)
    assert said[0].startswith(Board("QqbA2-a,b").start + ";InProgress")
