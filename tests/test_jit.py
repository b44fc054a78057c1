"""`hive_core.jit`: the reference's answers, compiled and not, and no crash on any integer."""

import gc
import os
import re
import subprocess
import sys
from collections import Counter
from copy import copy as shallow_copy
from copy import deepcopy
from pathlib import Path
from random import Random

import numpy as np
import pytest
from other_network import FIRST_VERSION
from short_games import MUST_PASS, REPEATED, SHUFFLE, STACKED, WON
from steered_games import games, positions

from hive_core import (
    Board,
    Color,
    HiveError,
    IllegalMoveError,
    Move,
    Piece,
    _native,
    encoding,
    evaluate,
    reference,
)

numba = pytest.importorskip("numba")
from hive_core import jit  # noqa: E402

PIECES, COLORS = list(Piece), list(Color)
HUGE = [-(2**63), -(2**31), -2, 2**15, 2**16, 2**16 - 1, 2**32, 2**63 - 1]
each_way = pytest.mark.parametrize("way", [lambda f: f, lambda f: f.py_func], ids=["jit", "plain"])


@numba.njit
def perft(board, depth):
    moves = board.legal_moves()
    if depth == 1:
        return len(moves)
    count = 0
    for move in moves:
        board.push(move)
        count += perft(board, depth - 1)
        board.pop()
    return count


@numba.njit
def describe(board):
    """All that a board can say of its position."""
    count, moves = board.legal_move_count(), board.legal_moves()
    by_move = np.empty((len(moves), 3), np.int64)
    for row, code in zip(by_move, moves):  # noqa: B905
        row[0], row[1], row[2] = (
            board.piece_of(code),
            board.destination(code),
            board.pack_move(code),
        )
    by_piece = np.empty((28, 5), np.int64)
    for piece, row in enumerate(by_piece):
        cell = board.location(piece)
        row[0], row[1], row[2] = cell, board.level(piece), board.top_at(cell)
        row[3], row[4] = board.beside(cell), board.distance(cell, board.location(0))
    return (
        (board.turn, board.ply, board.key, board.is_over, board.winner, count),
        (board.queen_neighbors(0), board.queen_neighbors(color=1), board.pinned(), board.in_hand()),
        (moves, by_move, by_piece, board.mobility(), board.observe(), board.evaluate()),
    )


@numba.njit(nogil=True)
def call(board, name, number):
    if name == 0:
        board.push(number)
    elif name == 1:
        return board.pop()
    elif name == 2:
        board.push_null()
    elif name == 3:
        return board.is_legal(number)
    elif name == 4:
        return board.queen_neighbors(number)
    elif name == 5:
        return board.location(number) + board.level(number)
    elif name == 6:
        return board.top_at(number) + board.beside(number) + board.distance(number, 0)
    elif name == 7:
        return board.piece_of(number) + board.destination(number)
    elif name == 8:
        return board.pack_move(number)
    elif name == 9:
        return board.unpack_move(number)
    else:
        return board.random_move()
    return 0


PUSH, POP, NULL, IS_LEGAL, COLOR, PIECE, CELL, CODE, PACK, UNPACK, RANDOM = range(11)


def mask(pieces):
    return sum(1 << PIECES.index(piece) for piece in pieces)


def distance(a, b):
    return (abs(a.q - b.q) + abs(a.r - b.r) + abs(a.q + a.r - b.q - b.r)) // 2


def assert_same(fast, slow, core, description):
    """`slow` is the reference. `core` is asked only what the reference doesn't know."""
    state, sides, (codes, by_move, by_piece, mobility, observation, score) = description
    winner = COLORS.index(slow.outcome.winner) if slow.outcome and slow.outcome.winner else -1
    legal = slow.legal_moves()
    assert state == (
        COLORS.index(slow.turn),
        slow.ply,
        core.key,
        bool(slow.outcome),
        winner,
        len(legal),
    )
    hands = mask(slow.hand("white") + slow.hand("black"))
    assert sides == (*map(slow.queen_neighbors, COLORS), mask(slow.pinned()), hands)
    moves = [fast.move(code) for code in codes]
    assert Counter(moves) == Counter(legal)
    assert [fast.code(move) for move in moves] == codes.tolist()
    for move, (piece, cell, packed) in zip(moves, by_move, strict=True):
        assert (PIECES[piece] if piece >= 0 else None, fast.hex(cell)) == (move.piece, move.to)
        assert packed == core.pack_move(move)
    tops, queen = {cell: stack[-1] for cell, stack in slow.stacks().items()}, slow.location("wQ")
    for piece, (cell, *rest) in zip(PIECES, by_piece.tolist(), strict=True):
        at = slow.location(piece)
        assert fast.hex(cell) == at
        expected = [-1, -1, 0, 99]
        if at is not None:
            beside = mask(tops[near] for near in at.neighbors() if near in tops)
            far = 99 if queen is None else distance(at, queen)
            expected = [slow.stack_at(at).index(piece), PIECES.index(tops[at]), beside, far]
        assert rest == expected
    assert mobility.tolist() == slow.mobility()
    assert np.array_equal(observation, encoding.observe(core))
    assert score == evaluate(core)


@each_way
def test_steered_games_agree_with_the_reference(way):
    random, seen = Random(3), Counter()
    for game in games():
        slow, core = reference.Board(game.game_type), Board(game.game_type)
        fast = jit.Board(core)
        for move in game.history:
            # No list has been asked for yet, so this takes the other way to check a move.
            way(call)(fast, PUSH, fast.code(move))
            slow.push(move)
            core.push(move)
            is_wide = encoding.min_plane_size(core) > 16
            if random.random() < (0.3 if is_wide else 0.08) or move == Move.PASS or slow.outcome:
                assert_same(fast, slow, core, way(describe)(fast))
                seen.update(wide=is_wide, stuck=move == Move.PASS, over=bool(slow.outcome))
        assert fast.board() == game
        while core.history:
            code = way(call)(fast, POP, 0)
            assert fast.move(code) == core.pop()
            assert fast.key == core.key
    assert min(seen[kind] for kind in ("wide", "stuck", "over")) > 0


@numba.njit
def more_of(board):
    cells = [board.location(piece) for piece in range(28)]
    return (
        (board.stunned, board.canonical_key(), board.repetitions),
        [board.moves_of(piece) for piece in range(28)],
        [[board.neighbor(cell, direction) for direction in range(6)] for cell in cells],
    )


@each_way
def test_keys_neighbours_and_the_moves_of_a_piece_are_those_of_the_board(way):
    repeating, seen = Board(REPEATED), Counter()
    repeating.pop()
    for board in [repeating, Board(REPEATED), Board(MUST_PASS), *positions()[::25]]:
        fast = jit.Board(board)
        (stunned, key, repetitions), moves, neighbors = way(more_of)(fast)
        assert (PIECES[stunned] if stunned >= 0 else None) == board.stunned
        assert key == board.canonical_key()
        earlier, keys = board.copy(), [board.repetition_key]
        while earlier.history:
            earlier.pop()
            keys.append(earlier.repetition_key)
        assert repetitions == keys.count(board.repetition_key)
        seen.update(stunned=stunned >= 0, repeated=repetitions > 1)
        for piece, codes, cells in zip(PIECES, moves, neighbors, strict=True):
            assert Counter(map(fast.move, codes)) == Counter(board.moves_of(piece))
            at = board.location(piece)
            assert list(map(fast.hex, cells)) == (list(at.neighbors()) if at else [None] * 6)
    assert min(seen.values()) > 0
    for direction in (-1, 6, *HUGE):
        with pytest.raises(HiveError, match="direction"):
            fast.neighbor(0, direction)


@pytest.mark.parametrize("network", [None, FIRST_VERSION])
def test_scores_and_priors_come_from_the_boards_network(network):
    ask = numba.njit(lambda board: (board.evaluate(), board.legal_moves(), board.priors()))
    for board in [Board(MUST_PASS), Board(WON), *positions()[::100]]:
        fast = jit.Board(board, network=network)
        score, codes, priors = ask(fast)
        assert score == evaluate(board, network=network)
        assert priors.tolist() == fast.priors().tolist()
        logits = [] if board.outcome else np.divide(_native.move_priors(board, network), 256)
        expected = dict(zip(board.legal_moves(), logits, strict=True))
        assert dict(zip(map(fast.move, codes), priors, strict=True)) == pytest.approx(expected)


def test_null_moves_and_repetitions_count_as_on_the_reference():
    random, draws = Random(1), 0
    start = REPEATED.removesuffix(SHUFFLE)
    for repetition in [True] * 12 + [False]:
        slow, core = (cls(start, repetition=repetition) for cls in (reference.Board, Board))
        fast = jit.Board(core)
        for _ in range(60):
            if slow.outcome or (len(slow.history) > 8 and random.random() < 0.15):
                draws += bool(slow.outcome)
                fast.pop(), slow.pop(), core.pop()
            elif random.random() < 0.08:
                call(fast, NULL, 0), slow.push_null(), core.push_null()
            else:
                move = random.choice(core.moves_of(core.turn[0] + "Q") or core.legal_moves())
                call(fast, PUSH, fast.code(move)), slow.push(move), core.push(move)
            assert (fast.is_over, fast.key) == (bool(slow.outcome), core.key)
        assert_same(fast, slow, core, describe(fast))
        assert fast.board() == core
    assert draws > 5


@each_way
def test_perft(way):
    for board in [Board(), Board(MUST_PASS), Board(WON), *positions()[::150]]:
        board = Board(board.game_string(), repetition=False) if not board.outcome else board
        assert way(perft)(jit.Board(board), 3) == (0 if board.outcome else board.perft(3))


@numba.njit
def legal_codes(board):
    return [code for code in range(-70_000, 70_000) if board.is_legal(code)]


def test_only_the_listed_codes_are_legal():
    for board in [Board(), Board(MUST_PASS), Board(REPEATED), *positions()[::200]]:
        fast = jit.Board(board)
        before_listing = legal_codes(fast)
        assert before_listing == sorted(fast.legal_moves()) == legal_codes(fast)
        assert all(0 < code < jit.NUM_CODES for code in before_listing)
    assert jit.Board(Board(MUST_PASS)).legal_moves().tolist() == [jit.PASS]


@each_way
def test_a_code_keeps_its_meaning_from_turn_to_turn(way):
    listed, seen = way(numba.njit(lambda board: board.legal_moves())), Counter()
    for game in games():
        board, codes = Board(game.game_type), {}
        played = jit.Board(board)
        for move in game.history:
            fresh = jit.Board(board)
            now = {fresh.move(code): code for code in listed(fresh).tolist()}
            assert sorted(now.values()) == sorted(listed(played))
            for old, code in codes.items():
                assert now.get(old, code) == code
                assert fresh.is_legal(code) == (old in now)
                assert fresh.hex(fresh.destination(code)) == old.to
            seen.update(wide=encoding.min_plane_size(board) > 16, kept=len(now.keys() & codes))
            codes = now
            played.push(now[move])
            board.push(move)
    assert min(seen["wide"], seen["kept"]) > 0


def test_no_move_has_code_zero_wherever_the_hive_lies():
    for q in range(-512, 512):
        board = jit.Board(Board(f"hive1:Base:wQ,bQ:white:at={q},-9999"))
        assert all(jit.PASS != code > 0 for code in board.legal_moves())


def test_a_packed_move_holds_under_drift_and_other_piece_numbers():
    swapped = {"wA1": "wA2", "wA2": "wA1", "bB1": "bB2", "bB2": "bB1"}
    board = next(board for board in positions() if all(map(board.location, swapped)))
    board = Board.from_stacks(board.stacks(), turn=board.turn, game=board.game_type)
    stacks = {
        (q + 1000, r - 77): [swapped.get(piece, piece) for piece in stack]
        for (q, r), stack in board.stacks().items()
    }
    here, there = (
        jit.Board(board),
        jit.Board(Board.from_stacks(stacks, turn=board.turn, game=board.game_type)),
    )
    for code in here.legal_moves():
        packed = call(here, PACK, code)
        here.push(code), there.push(call(there, UNPACK, packed))
        assert here.key == there.key
        here.pop(), there.pop()


def test_a_random_move_is_uniform_and_follows_the_seed():
    board = Board(STACKED)
    draw = numba.njit(lambda board, n: [board.random_move() for _ in range(n)])
    count = board.legal_move_count()
    drawn = Counter(draw(jit.Board(board, seed=1), 1000 * count))
    assert set(drawn) == set(jit.Board(board).legal_moves())
    assert all(850 < times < 1150 for times in drawn.values())
    assert draw(jit.Board(board, seed=2), 9) == draw.py_func(jit.Board(board, seed=2), 9)
    assert draw(jit.Board(board, seed=2), 9) != draw(jit.Board(board, seed=3), 9)


@each_way
@pytest.mark.parametrize(
    ("game", "name", "numbers", "error", "words"),
    [
        (STACKED, PUSH, [0, -1, jit.PASS, *HUGE], IllegalMoveError, "legal move"),
        (STACKED, PACK, [0, -1, jit.PASS, *HUGE], IllegalMoveError, "legal move"),
        (STACKED, POP, [0], IndexError, "no move has been pushed"),
        (STACKED, COLOR, [-1, 2, 7, *HUGE], HiveError, "color"),
        (STACKED, PIECE, [-1, 28, *HUGE], HiveError, "piece"),
        (STACKED, CELL, [jit.NUM_CELLS, *HUGE], HiveError, "cell"),
        (STACKED, CODE, [-1, 0, 16 << 10, *HUGE], IllegalMoveError, "any move"),
        ("Base", NULL, [0], IllegalMoveError, "Queen"),
        *[
            (game, name, [1], IllegalMoveError, "over")
            for game in (WON, REPEATED)
            for name in (PUSH, NULL, RANDOM)
        ],
    ],
)
def test_bad_integers_raise_and_change_nothing(way, game, name, numbers, error, words):
    board = jit.Board(Board(game))
    for number in numbers:
        with pytest.raises(error, match=words):
            way(call)(board, name, number)
    assert board.board() == Board(game)
    assert perft(board, 1) == Board(game).legal_move_count()


def test_any_integer_can_be_asked_about():
    board = jit.Board(Board(STACKED))
    legal = int(board.legal_moves()[0])
    for number in [*HUGE, legal + 2**16, legal - 2**32]:
        assert not call(board, IS_LEGAL, number)
        assert call(board, UNPACK, number) == -1
    assert not board.is_legal(legal + 2**64)
    assert not call(board, IS_LEGAL, np.uint64(2**64 - 1))


@each_way
def test_a_line_has_a_limit(way):
    board = jit.Board(Board(STACKED))
    for _ in range(jit.MAX_LINE):
        way(call)(board, NULL, 0)
    for name in (NULL, PUSH):
        with pytest.raises(HiveError, match="at most 4096"):
            way(call)(board, name, int(board.legal_moves()[0]))
    assert [board.pop() for _ in range(jit.MAX_LINE)] == [-1] * jit.MAX_LINE
    assert board.board() == Board(STACKED)


def test_other_types_are_refused():
    board = jit.Board(Board())
    with pytest.raises(TypeError, match=r"must be a hive_core\.Board"):
        jit.Board("Base")
    with pytest.raises(TypeError):
        board.push(1.0)
    with pytest.raises(numba.TypingError):
        numba.njit(lambda board: board.push(1.0))(board)
    with pytest.raises(IllegalMoveError, match="white's turn"):
        board.code(Move("bQ", (0, 0)))


def test_compiled_code_can_catch_a_refusal_and_keep_a_board():
    @numba.njit
    def keep(board):
        try:
            board.pop()
        except Exception:
            return numba.typed.List([board]), board
        return numba.typed.List([board, board]), board

    board = jit.Board(Board(STACKED))
    references = sys.getrefcount(board)
    kept, same = keep(board)
    assert (len(kept), same is board) == (1, True)
    del kept, same
    perft(board, 2)
    assert sys.getrefcount(board) == references
    kept = keep(jit.Board(Board(STACKED)))[0]
    gc.collect()
    assert kept[0].board() == Board(STACKED)


@numba.njit
def copied(board):
    return board.copy()


@each_way
def test_a_copy_has_the_line_and_goes_its_own_way(way):
    core = Board(REPEATED)
    *moves, last = [core.pop() for _ in range(6)][::-1]
    board = jit.Board(core)
    for move in moves:
        board.push(board.code(move)), core.push(move)
    copy = way(copied)(board)
    assert copy.legal_moves().tolist() == board.legal_moves().tolist()
    copy.push(copy.code(last))
    assert (copy.is_over, board.is_over, board.board()) == (True, False, core)
    again = way(copied)(copy)
    del board, copy
    assert again.board() == Board(REPEATED)
    assert [again.move(again.pop()) for _ in range(6)] == [last, *moves[::-1]]
    assert shallow_copy(again).board() == deepcopy(again).board() == again.board()


@numba.njit
def draws_of_copies(board, seed):
    copies = [board, board.copy(), board.copy(), board.copy(seed), board.copy(seed=seed + 1)]
    return [[copy.random_move() for _ in range(9)] for copy in copies]


def test_each_copy_has_its_own_random_moves():
    draws = draws_of_copies(jit.Board(Board(STACKED), seed=1), 7)
    assert draws == draws_of_copies.py_func(jit.Board(Board(STACKED), seed=1), 7)
    others = draws_of_copies(jit.Board(Board(STACKED), seed=2), 7)
    assert others[3:] == draws[3:]
    assert len({tuple(row) for row in draws + others}) == 8
    for function in (draws_of_copies, draws_of_copies.py_func):
        with pytest.raises(HiveError, match="seed must be"):
            function(jit.Board(Board()), -1)


def test_copies_are_freed():
    pytest.importorskip("resource")
    program = """
import numba, resource, sys
from hive_core import Board, jit

@numba.njit
def last_copy(board, count):
    for _ in range(count):
        board = board.copy()
        board.push(board.legal_moves()[0])
        board.pop()
    return board

def megabytes(count):
    board = last_copy(jit.Board(Board()), count)
    for _ in range(count):
        last_copy(board, 1).copy()
    unit = 2**20 if sys.platform == "darwin" else 2**10
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / unit

print(-megabytes(10) + megabytes(50_000))
"""
    # A board takes over 4 kB, so one leak in each round would take 200 MB.
    assert float(python("-c", program).stdout) < 20


def python(*arguments, **variables):
    command, environment = [sys.executable, *arguments], os.environ | variables
    return subprocess.run(command, capture_output=True, text=True, env=environment)


def test_the_cache_serves_a_later_process_on_any_back_end(tmp_path):
    (tmp_path / "count.py").write_text("""
import numba
from hive_core import Board, jit

@numba.njit(cache=True)
def perft(board, depth):
    moves = board.legal_moves()
    if depth == 1:
        return len(moves)
    count = 0
    for move in moves:
        board.push(move)
        count += perft(board, depth - 1)
        board.pop()
    return count

print(perft(jit.Board(Board()), 4), len(perft.stats.cache_hits))
""")
    count = Board().perft(4)
    assert python(tmp_path / "count.py").stdout == f"{count} 0\n"
    assert python(tmp_path / "count.py", HIVE_CORE_BACKEND="portable").stdout == f"{count} 1\n"


@pytest.mark.parametrize("example", ["manual", "competition"])
def test_the_examples_can_be_cached_whoever_calls_them(example, tmp_path):
    root = Path(__file__).parents[1]
    if example == "manual":
        blocks = re.findall(r"```python\n(.*?)```", (root / "docs/bots.md").read_text(), re.DOTALL)
        source = next(b for b in blocks if "def alpha_beta" in b)
        source = source.replace("njit\n", "njit()\n")
        source = re.sub(r"njit\((.*)\)", lambda m: f"njit({m[1]}{m[1] and ','}cache=True)", source)
        search, rest = "alpha_beta(board, depth, -2000, 2000)[0]", "()"
    else:
        source = (root / "examples/competition_bot.py").read_text().split("if __name__")[0]
        search = "search(board, depth, 0, -30_000, 30_000, *rest)"
        rest = "(Bot().table, Bot().history, np.zeros(3, np.int64))"
    (tmp_path / "bot.py").write_text(f"""{source}
import numba

@numba.njit(cache=True)
def deepen(board, rest):
    return [{search} for depth in range(1, 4)]

print(deepen(jit.Board(Board({STACKED!r})), {rest}))
print(len(deepen.stats.cache_hits))
""")
    first, second = (python(tmp_path / "bot.py") for _ in range(2))
    assert (first.returncode, second.returncode) == (0, 0), first.stderr
    assert first.stdout.removesuffix("0\n") == second.stdout.removesuffix("1\n")


def test_without_numba_the_message_says_what_to_install():
    done = python("-c", "import sys; sys.modules['numba'] = None; import hive_core.jit")
    assert "pip install numba" in done.stderr.splitlines()[-1]


def test_a_board_that_leaves_a_call_stays_alive():
    @numba.njit
    def shown(board):
        with numba.objmode(plies="int64"):
            plies = board.board().ply
        return plies  # noqa: RET504

    @numba.njit
    def yielded(board):
        yield board.ply

    kept = numba.typed.List([jit.Board(Board())])
    numba.njit(lambda board, boards: boards.append(board))(jit.Board(Board(STACKED)), kept)
    wrapped = numba.njit(lambda board: numba.typed.List([board]))(jit.Board(Board(STACKED)))
    waiting = yielded(jit.Board(Board(STACKED)))
    gc.collect()
    others = [jit.Board(Board()) for _ in range(10)]  # They would reuse freed memory.
    found = shown(kept[1]), wrapped[0].ply, next(waiting), others[0].ply
    assert found == (*3 * [Board(STACKED).ply], 0)
