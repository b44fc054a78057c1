"""Opening books, in `Engine` and over UHP."""

import copy
import pickle
import struct
import zlib
from collections import Counter

import numpy as np
import pytest
import stored_samples as samples
from test_canonical_moves import image, moments
from test_keys import SYMMETRIES
from test_uhp_engine import command, program  # noqa: F401

from hive_core import Board, Engine, HiveError, IllegalMoveError, _native
from hive_core.uhp import Client, RefusedError

STORED = samples.FOLDER / "book-1.book"
OPENED = r"Base;;;wS1;bG1 wS1-;wA1 \wS1;bQ bG1-"


def written(path, game, weights):
    board = Board(game)
    keys = np.full(len(weights), board.canonical_key(), np.uint64).view(np.int64)
    moves = [board.pack_move(move, canonical=True) for move in weights]
    types = [board.game_type] * len(moves)
    path.write_bytes(_native.write_book(types, keys, moves, list(weights.values())))
    return path


@pytest.fixture
def book(tmp_path):
    return written(tmp_path / "my.book", OPENED, {"wS2 -wA1": 3, "wB1 wA1/": 1, "wG1 -wA1": 0})


def engine(book, **settings):
    return Engine(book=book, table_mb=1, **settings)


def test_the_stored_book_plays_its_game_in_every_orientation():
    assert samples.book() == STORED.read_bytes()
    player = engine(STORED)
    for board, move in list(moments(Board(samples.THROWN)))[1:-1]:
        images = [image(board, symmetry)[0] for symmetry in SYMMETRIES]
        board.push(move)
        for other in images:
            other.push(player.search(other, depth=1).move)
            assert other.canonical_key() == board.canonical_key()


def test_the_seed_draws_by_weight_and_nothing_else_matters(book):
    board = Board(OPENED)
    drawn = [engine(book, seed=seed).search(board, depth=1).move for seed in range(200)]
    counts = Counter(move.piece for move in drawn)
    assert counts.keys() == {"wS2", "wB1"}
    assert 130 < counts["wS2"] < 170
    used = engine(book, seed=5)
    assert {used.search(board, depth=depth).move for depth in (1, 2, 3, 1)} == {drawn[5]}


def test_a_book_move_is_quick_and_has_its_own_score(book):
    board, reports = Board(OPENED), []
    found = engine(book).search(board, time=60, on_info=reports.append)
    assert found.nodes < 20_000
    assert {report.move for report in reports} == {found.move}
    assert found == engine(None).search(board, nodes=10_000, moves=[found.move])


def test_only_search_uses_it(book):
    board, plain = Board(OPENED), lambda: engine(None)
    assert engine(book).analyse(board, lines=1, depth=3) == plain().analyse(board, lines=1, depth=3)
    assert engine(book).search_many([board], depth=3) == plain().search_many([board], depth=3)
    others = {"depth": 3, "moves": ["wQ -wA1", "wG1 -wA1"]}
    assert engine(book).search(board, **others) == plain().search(board, **others)
    assert engine(book).search(board, depth=1, moves=["wQ -wA1", "wB1 wA1/"]).move.piece == "wB1"
    with pytest.raises(IllegalMoveError):
        engine(book).search(board, depth=1, moves=["wB1 wA1/", "wQ bQ-"])
    with pytest.raises(HiveError, match="needs a limit"):
        engine(book).search(board)


def test_a_listed_twin_is_played(tmp_path):
    book, board = written(tmp_path / "b", "Base;;;wS1", {"bB1 wS1-": 1}), Board("Base;;;wS1")
    found = engine(book).search(board, depth=1, moves=["bG1 wS1-", "bB1 /wS1"])
    assert found.move == board.parse_uhp("bB1 /wS1")


def test_what_a_key_leaves_out_is_heeded(book, tmp_path):
    queen = written(tmp_path / "queen.book", "Base", {"wQ": 1})
    assert engine(queen).search(Board("Base"), depth=1).move.piece == "wQ"
    for path, board in [
        (queen, Board("Base", tournament=True)),
        (book, Board(OPENED.replace("Base", "Base+M"))),
        (book, Board(Board(OPENED).position_string().replace("ply=4", "ply=6"))),
    ]:
        assert engine(path).search(board, depth=3) == engine(None).search(board, depth=3)


def sealed(body):
    return body + struct.pack("<I", zlib.crc32(body))


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda data: b"", "isn't a hive-core opening book"),
        (lambda data: data[:-1], "cut short"),
        (lambda data: data + b"\n", "length"),
        (lambda data: data[:20] + bytes([data[20] ^ 1]) + data[21:], "checksum"),
        (lambda data: data[:8] + b"\2" + data[9:], "version 2.*later release"),
        (lambda data: sealed(data[:16] + data[33:50] + data[16:33]), "out of order"),
        (lambda data: sealed(data[:-8] + bytes(4)), "out of range"),
    ],
)
def test_a_damaged_book_is_refused_by_name(book, damage, cause):
    book.write_bytes(damage(book.read_bytes()))
    with pytest.raises(HiveError, match=rf"my\.book' as a book: .*{cause}"):
        engine(book)


def test_rows_are_added_up_and_checked():
    write = _native.write_book
    assert write(["Base"] * 2, [-1, -1], [9, 9], [2, 3]) == write(["base"], [-1], [9], [5])
    for rows, cause in [
        ((["Base"], [], [], []), "one length"),
        ((["Base"], [1], [0], [1]), "a move"),
        ((["Base"], [1], [1], [-1]), "a weight"),
        ((["Chess"], [1], [1], [1]), "game type"),
        ((["Base"] * 2, [1, 1], [1, 1], [2**31] * 2), "add up"),
    ]:
        with pytest.raises(HiveError, match=cause):
            write(*rows)


def test_the_book_is_part_of_an_engine(book):
    first, board = engine(book), Board(OPENED)
    data = pickle.dumps(first)
    assert f"book={str(book)!r}" in repr(first)
    for twin in pickle.loads(data), copy.copy(first):
        assert twin._identity() == first._identity() != engine(None)._identity()
        assert twin.search(board, depth=2) == engine(book).search(board, depth=2)
    written(book, OPENED, {"wQ -wA1": 1})
    assert engine(book)._identity() != first._identity()
    with pytest.raises(HiveError, match=r"needs the book file .*my\.book', which has changed"):
        pickle.loads(data)
    book.unlink()
    with pytest.raises(HiveError, match="needs the book file"):
        pickle.loads(data)


def test_a_host_gets_the_books_moves(command, book):  # noqa: F811
    board = Board(OPENED)
    with Client([*command, "--book", str(book), "--seed", "1"]) as client:
        with pytest.raises(RefusedError, match="as a book"):
            client.set_option("BookFile", __file__)
        for seed in range(8):
            client.set_option("Seed", seed)
            expected = engine(book, seed=seed).search(board, depth=1).move
            client.newgame(board)
            assert board.parse_uhp(client.bestmove(depth=2)) == expected
