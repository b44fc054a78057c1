"""Network files: their format, their arithmetic, and what is refused."""

import os
import subprocess
import sys
import zlib
from pathlib import Path

import numpy as np
import pytest
from other_network import FIRST_VERSION
from short_games import STACKED
from steered_games import positions

from hive_core import Board, Engine, HiveError, _native, evaluate

STORED = Path(__file__).with_name("stored")
LAYOUT = _native.network_layout()
ROWS, CELL_ROWS, MOVE_ROWS = (
    sum(int(np.prod(sizes)) for _, sizes in LAYOUT[f"{kind}_groups"])
    for kind in ("position", "cell", "move")
)


@pytest.fixture(scope="module")
def boards():
    return [board for board in positions()[::12] if not board.outcome]


def random_fields(width, hidden, spread):
    draw = np.random.default_rng(width).integers
    most = min(32767, 2**31 // 8191 // max(width, hidden))
    return [
        draw(-spread, spread, (ROWS, width)),
        draw(-spread, spread, (2 * ROWS + CELL_ROWS) * LAYOUT["lanes"] + MOVE_ROWS),
        draw(-most, most, (hidden, width)) // 8,
        draw(-spread, spread, hidden),
        draw(-most, most, hidden) // 16,
    ]


def write(path, fields):
    numbers = np.concatenate(fields, axis=None).astype(np.int16)
    path.write_bytes(_native.write_network(*fields[2].shape[::-1], numbers))
    return path


def by_the_manual(fields, board):
    """The arithmetic in integers that can't overflow."""

    def divided(number, by):
        return np.sign(number) * (abs(number) // by)

    embeddings, _, dense, biases, output = fields
    sums = 0
    for row in _native.feature_rows([board])[0]:
        sums = np.clip(sums + embeddings[row], -32768, 32767)
    hidden = np.clip(divided(dense @ np.clip(sums, 0, 8191), 1024) + biases, 0, 8191)
    return np.clip(divided(divided(hidden @ output, 1024) * 200, 512), -10_000, 10_000)


@pytest.mark.parametrize(
    ("width", "hidden", "spread"),
    [(1, 1, 900), (48, 5, 60), (96, 32, 60), (160, 70, 60), (32, 32, 32767)],
)
def test_the_arithmetic_is_exact_at_any_size_on_each_back_end(
    boards, tmp_path, width, hidden, spread
):
    fields = random_fields(width, hidden, spread)
    path = write(tmp_path / "random.network", fields)
    expected = [int(by_the_manual(fields, board)) for board in boards]
    assert len(set(expected)) > 5
    assert evaluate(boards, network=path).tolist() == expected
    expected += _native.move_priors(boards[-1], path)
    program = "import sys; from hive_core import Board, _native, evaluate\n"
    program += "boards, path = list(map(Board, sys.stdin)), sys.argv[1]\n"
    program += "print(*evaluate(boards, network=path), *_native.move_priors(boards[-1], path))"
    portable = subprocess.check_output(
        [sys.executable, "-c", program, path],
        input="\n".join(board.game_string() for board in boards),
        env=os.environ | {"HIVE_CORE_BACKEND": "portable"},
        text=True,
    )
    assert list(map(int, portable.split())) == expected


def test_an_engine_plays_by_its_file(tmp_path):
    board, path = Board(STACKED), write(tmp_path / "random.network", random_fields(32, 32, 60))
    result = Engine(network=path).search(board, depth=1)
    board.push(result.move)
    assert result.score == -evaluate(board, network=str(path)) != -evaluate(board)
    assert repr(Engine(network=path)) == f"Engine(network={str(path)!r})"


def test_the_first_trainers_weights_search_as_in_their_release():
    # Release 8e4f273 gave these scores at depth 1. Each game ends with a placement.
    games = ["Base;;;wS1;bG1 wS1-", "Base+MLP;;;wL;bP wL-;wQ -wL;bQ bP-;wA1 -wQ;bM bQ-"]
    engine = Engine(network=FIRST_VERSION)
    assert [engine.search(Board(game), depth=1).score for game in games] == [32, 33]


def test_the_first_trainers_weights_keep_their_move_order():
    # Each is the sum of four weights of the file, as that release added them.
    board = Board("Base+MLP", tournament=True)
    assert _native.move_priors(board, FIRST_VERSION) == [-1236, 377, -784, -1492, 297, 287, 2086]


def test_equal_keys_give_equal_scores():
    # The cache of evaluations rests on this. A position string forgets a last move that can't
    # matter, and its board has another window.
    for board in positions():
        if not board.outcome:
            twin = Board(board.position_string())
            assert (twin.key, evaluate(twin)) == (board.key, evaluate(board))


def test_each_legal_move_has_a_prior_and_symmetry_changes_nothing(boards):
    for board in boards:
        stacks = {(r, q): stack for (q, r), stack in board.stacks().items()}
        options = {"turn": board.turn, "game": board.game_type, "ply": board.ply}
        if board.ply < 8:
            continue
        plain, mirrored = (Board.from_stacks(s, **options) for s in (board.stacks(), stacks))
        priors = [_native.move_priors(twin, None) for twin in (plain, mirrored)]
        assert len(priors[0]) == plain.legal_move_count()
        assert sorted(priors[0]) == sorted(priors[1])
        assert evaluate(plain) == evaluate(mirrored)


def test_the_stored_network_gives_its_scores():
    scores = evaluate([Board(), Board(STACKED)], network=STORED / "network-2.network")
    assert scores.tolist() == [128, 162]
    assert _native.move_priors(Board(), STORED / "network-2.network") == [
        638,
        412,
        906,
        464,
        260,
        241,
        593,
        466,
    ]


def overflowing(contents):
    *header, _, body = contents.split(b"\n", 4)
    body = body[:-64] + b"\xff\x7f" * 32
    return b"\n".join([*header, b"crc32 %08x" % zlib.crc32(body), body])


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (lambda data: b"", "doesn't begin"),
        (lambda data: b"PK\3\4" + data, "doesn't begin"),
        (lambda data: data[:30], "header is damaged"),
        (lambda data: data[:-1], "cut short"),
        (lambda data: data + b"\0\0", "too long"),
        (lambda data: data[:5000] + bytes([data[5000] ^ 1]) + data[5001:], "checksum"),
        (lambda data: data.replace(b"network 2", b"network 3"), "later release"),
        (lambda data: data.replace(b"width 32", b"width 0"), "width must be"),
        (lambda data: data.replace(b"width 32", b"width " + b"9" * 30), "header is damaged"),
        (lambda data: data.replace(b"HOLD:16x16x2", b"HOLD:16x16x3"), "other features.*HOLD"),
        (lambda data: data.replace(b" SIEGE:8x3x8x3", b""), "nothing where .* 'SIEGE"),
        (lambda data: b"hive-core weights 1\n" + data[:99], "cut short"),
        (overflowing, "overflow"),
    ],
)
def test_a_bad_file_is_refused_by_name(tmp_path, damage, words):
    path = tmp_path / "bad.network"
    path.write_bytes(damage(_native.write_network(*_native.read_network(FIRST_VERSION))))
    for use in (lambda: Engine(network=path), lambda: evaluate(Board(), network=path)):
        with pytest.raises(HiveError, match=f"bad.network.*{words}"):
            use()


def test_a_missing_file_or_a_wrong_type(tmp_path):
    with pytest.raises(FileNotFoundError, match="missing"):
        Engine(network=tmp_path / "missing")
    with pytest.raises(TypeError, match="network must be a path"):
        Engine(network=3)
