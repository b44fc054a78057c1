"""`selfplay.from_records`, `selfplay.batches`, and the calls of `encoding` on batches."""

import os
import pickle
import random
import shutil
import tracemalloc
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from short_games import STACKED, WIN_IN_ONE, WON

from hive_core import (
    Board,
    Engine,
    HiveError,
    IllegalMoveError,
    SparseActions,
    encoding,
    records,
    selfplay,
)

STORED = Path(__file__).parent / "stored"


def random_game(seed, plies=20, **rules):
    board, chooser = Board(**rules), random.Random(seed)
    while board.ply < plies and not board.outcome:
        board.push(chooser.choice(board.legal_moves()))
    return board


RESULTS = ["1-0", "0-1", "1/2-1/2", "*"]
GAMES = [
    records.Game.from_board(random_game(seed), tags={"Result": RESULTS[seed % 4]})
    for seed in range(24)
]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    path = tmp_path_factory.mktemp("shards")
    selfplay.from_records(GAMES, path, shard_games=4, nodes=30, workers=1)
    return path


def rows(parts):
    """Everything that is said of each position."""
    return [
        (
            part.observations[p].tobytes(),
            *(int(a[p]) for a in (part.actions, part.outcomes, part.has_outcome)),
            float(part.values[p]),
            part.legal_actions[start:end].tobytes(),
            part.policies[start:end].tobytes(),
        )
        for part in parts
        for p, (start, end) in enumerate(
            zip(part.legal_offsets[:-1], part.legal_offsets[1:], strict=True)
        )
    ]


def test_shards_hold_the_moves_played_and_invent_no_outcome(tmp_path):
    summary = selfplay.from_records(iter(GAMES[:4]), tmp_path)
    assert (summary.white_wins, summary.black_wins, summary.draws, summary.truncated) == (1,) * 4
    (shard,) = selfplay.load(tmp_path)
    boards = [game.board(ply) for game in GAMES[:4] for ply in range(20)]
    played = encoding.encode_move(boards, [move for game in GAMES[:4] for move in game.moves])
    assert np.array_equal(shard.observations, encoding.observe(boards))
    assert np.array_equal(shard.masks(), encoding.action_mask(boards))
    assert shard.actions.tolist() == shard.dense_policies().argmax(1).tolist() == played.tolist()
    assert shard.policies.sum() == 80
    assert shard.outcomes.tolist() == [1, -1] * 10 + [-1, 1] * 10 + [0] * 40
    assert shard.has_outcome.tolist() == [True] * 60 + [False] * 20
    assert [board.history for board in shard.boards()] == [game.moves for game in GAMES[:4]]


def test_the_engine_labels_each_position(tmp_path):
    final = Board(WON)
    selfplay.from_records(final, tmp_path, nodes=300, workers=2)
    (shard,) = selfplay.load(tmp_path)
    boards = [records.Game.from_board(final).board(ply) for ply in range(final.ply)]
    found = Engine(table_mb=1).search_many(boards, nodes=300)
    assert encoding.decode_move(boards, shard.dense_policies().argmax(1)) == [f.move for f in found]
    assert encoding.decode_move(boards, shard.actions) == final.history
    assert np.allclose((shard.values + 1) / 2, [1 / (1 + np.exp(-f.score / 200)) for f in found])
    assert shard.values[-1] == shard.outcomes[-1] == 1


def test_set_ups_rules_repetitions_and_empty_games(tmp_path):
    set_up = Board(random_game(1, 9).position_string())
    set_up.push(set_up.legal_moves()[0])
    drawn = Board("Base;;;wQ;bQ wQ-")
    while not drawn.outcome:
        drawn.push(drawn.moves_of("bQ" if drawn.ply % 2 else "wQ")[0])
    declined = drawn.copy()
    declined.decline_draw()
    declined.push(declined.moves_of("bA1" if declined.ply % 2 else "wA1")[0])
    assert not declined.outcome
    won = records.Game.from_board(set_up, tags={"Result": "0-1"})
    strict = random_game(2, 4, tournament=True)
    selfplay.from_records([won, Board(), drawn, declined, strict], tmp_path, nodes=20)
    plain, other = selfplay.load(tmp_path)
    assert plain.game_numbers.tolist() == [0, 2, 3]
    assert plain.truncated.tolist() == [False, False, True]
    assert plain.outcomes[0] == 1  # Black is to move, and wins.
    assert [board.key for board in plain.boards()] == [set_up.key, drawn.key, declined.key]
    assert np.array_equal(other.masks()[0], encoding.action_mask(Board(tournament=True)))
    (open_ended,) = records.loads(drawn.game_string().replace(";Draw;", ";InProgress;"))
    assert selfplay.from_records(open_ended, tmp_path / "open").truncated == 1


def test_a_stopped_job_resumes_and_other_shards_are_safe(tmp_path):
    with pytest.raises(TypeError, match="game 5 must be"):
        selfplay.from_records([*GAMES[:5], "wL"], tmp_path / "a", shard_games=2)
    for games, options, words in [
        (GAMES, {}, "holds shards"),
        (GAMES, {"resume": True, "nodes": 5}, "nodes=None, not 5"),
        (GAMES[1:], {"resume": True}, "other games"),
        (GAMES[:2], {"resume": True}, "00001.npz holds games that weren't given"),
    ]:
        with pytest.raises(HiveError, match=words):
            selfplay.from_records(games, tmp_path / "a", shard_games=2, **options)
    file = tmp_path / "games.pgn"
    file.write_text("\n".join(map(records.dumps, GAMES)))
    resumed = selfplay.from_records(GAMES, tmp_path / "a", shard_games=2, resume=True)
    assert resumed == selfplay.from_records(file, tmp_path / "b", shard_games=2)
    assert list(selfplay.load(tmp_path / "a")) == list(selfplay.load(tmp_path / "b"))
    with pytest.raises(HiveError, match="no game with a move"):
        selfplay.from_records([Board()], tmp_path / "c")
    assert not (tmp_path / "c").exists()


@pytest.mark.parametrize(("size", "buffer"), [(1, 1), (7, 100), (64, 150), (100, 1), (999, 9999)])
def test_each_position_comes_once_in_full_batches(folder, size, buffer):
    found = list(selfplay.batches(folder, size, buffer=buffer, symmetries=False, seed=0))
    assert all(len(batch) == size for batch in found[:-1])
    assert 0 < len(found[-1]) <= size
    stored = rows(selfplay.load(folder))
    assert rows(found) != stored
    assert Counter(rows(found)) == Counter(stored)


def test_a_seed_fixes_an_epoch_and_none_varies_it(folder):
    first, again, other, fresh, fresher = (
        rows(selfplay.batches(folder, 50, seed=seed)) for seed in (1, np.int8(1), 2, None, None)
    )
    assert first == again != other
    assert fresh != fresher


def test_symmetries_keep_actions_with_their_positions(folder):
    (plain,), (turned,) = (selfplay.batches(folder, 999, seed=3, symmetries=s) for s in (0, 1))
    turned = pickle.loads(pickle.dumps(turned))
    assert np.array_equal(
        encoding.action_mask(encoding.to_board(turned.observations)), turned.masks()
    )
    fitting = np.array(
        [
            (encoding.transform_observation(plain.observations, s) == turned.observations).all(
                (1, 2)
            )
            & (encoding.transform_policy(plain.dense_policies(), s) == turned.dense_policies()).all(
                1
            )
            & (encoding.transform_action(plain.actions, s) == turned.actions)
            for s in range(12)
        ]
    )
    assert fitting.any(0).all()
    assert fitting[:, fitting.sum(0) == 1].any(1).all(), "a symmetry never occurs"


def test_the_window_holds_the_shards_written_last(folder, tmp_path):
    files = sorted(folder.glob("*.npz"))
    for file, name, written in zip(
        files, ["z", "round-9", "round-10", "a"], [1, 2, 2, 3], strict=False
    ):
        os.utime(shutil.copy(file, tmp_path / f"{name}.npz"), (written, written))
    for window, kept in (2, files[2:4]), (9, files[:4]):
        found = selfplay.batches(tmp_path, 32, window=window, symmetries=False)
        assert Counter(rows(found)) == Counter(rows(s for f in kept for s in selfplay.load(f)))


def test_parts_stay_apart_when_the_folder_changes(folder, tmp_path):
    shutil.copytree(folder, tmp_path, dirs_exist_ok=True)
    first = rows(selfplay.batches(tmp_path, 32, part=(0, 2), symmetries=False))
    (tmp_path / "a.npz").write_bytes(b"")
    second = rows(selfplay.batches(tmp_path, 32, part=(1, 2), symmetries=False, on_error=id))
    assert len(first) == len(second)
    assert Counter(first + second) == Counter(rows(selfplay.load(folder)))


@pytest.mark.filterwarnings("ignore:This DataLoader will create", "ignore:.*fork")
@pytest.mark.skipif(not hasattr(os, "fork"), reason="the data set is a local class")
@pytest.mark.parametrize("workers", [0, 2, 7])
def test_the_workers_of_a_data_loader_share_an_epoch(folder, workers):
    data = pytest.importorskip("torch.utils.data")

    class Positions(data.IterableDataset):
        def __iter__(self):
            return selfplay.batches(folder, 32, symmetries=False)

    context = "fork" if workers else None
    loader = data.DataLoader(
        Positions(), batch_size=None, num_workers=workers, multiprocessing_context=context
    )
    assert Counter(rows(loader)) == Counter(rows(selfplay.load(folder)))


def test_memory_does_not_grow_with_the_shards(folder, tmp_path):
    def peak(shards):
        for number in range(shards):
            shutil.copy(folder / "shard-00000000.npz", tmp_path / f"{number}.npz")
        tracemalloc.start()
        try:
            assert sum(map(len, selfplay.batches(tmp_path, 32, buffer=400))) == 80 * shards
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    few = peak(10)
    assert peak(100) < 2 * few


def test_a_damaged_shard_is_named(folder, tmp_path):
    shutil.copytree(folder, tmp_path, dirs_exist_ok=True)
    file = tmp_path / "shard-00000002.npz"
    file.write_bytes(file.read_bytes()[:-99])
    with pytest.raises(selfplay.ShardError, match=file.name):
        list(selfplay.batches(tmp_path, 32))
    errors = []
    assert sum(map(len, selfplay.batches(tmp_path, 32, on_error=errors.append))) == 400
    assert [error.path for error in errors] == [file]


def test_a_shard_of_the_release_gives_batches():
    (batch,) = selfplay.batches(STORED / "selfplay-1", 8, symmetries=False)
    assert Counter(rows([batch])) == Counter(rows(selfplay.load(STORED / "selfplay-1")))
    assert (len(batch), batch.has_outcome.any()) == (6, False)


@pytest.mark.parametrize(
    "options", [{"size": 0}, {"window": 0}, {"buffer": 0}, {"seed": -1}, {"part": (2, 2)}]
)
def test_a_bad_option_is_refused_at_the_call(folder, options):
    with pytest.raises(HiveError, match=next(iter(options))):
        selfplay.batches(folder, **{"size": 8, **options})


BOARDS = [Board(STACKED), Board(WON), Board(), Board(WIN_IN_ONE)]


@pytest.mark.parametrize("boards", [BOARDS, []])
def test_encoding_a_batch_equals_encoding_each_board(boards):
    sparse, children = encoding.children(boards)
    symmetries = np.arange(len(boards)) * 3 + 1
    turned = encoding.transform_action(sparse, symmetries)
    assert len(children) == len(sparse.actions) == sparse.offsets[-1]
    for i, board in enumerate(boards):
        span, (actions, own) = slice(*sparse.offsets[i : i + 2]), encoding.children(board)
        assert np.array_equal(sparse.actions[span], actions)
        assert np.array_equal(children[span], own)
        assert np.array_equal(turned.actions[span], encoding.transform_action(actions, 3 * i + 1))
    assert encoding.stacks(boards) == [encoding.stacks(board) for board in boards]
    plies = [board.ply for board in boards]
    rebuilt = encoding.to_board(encoding.observe(boards), ply=plies)
    assert [(board.key, board.ply) for board in rebuilt] == [(b.key, b.ply) for b in boards]


def test_a_bad_batch_names_its_cause():
    two = [Board(), Board()]
    with pytest.raises(HiveError, match="1 entries for 2 positions"):
        encoding.decode_move(two, [6])
    with pytest.raises(HiveError, match="ply has 3 entries"):
        encoding.to_board(two, ply=[0, 0, 0])
    with pytest.raises(TypeError, match="one move for each"):
        encoding.encode_move(two, "wL")
    with pytest.raises(IllegalMoveError, match=r"position 1: .*anchor"):
        encoding.decode_move(two, [6, 7])
    for offsets in [], [0, 1], [1, 2], [0, 2, 1, 2], [0, 3]:
        with pytest.raises(HiveError, match="offsets"):
            encoding.transform_action(SparseActions(np.array(offsets), np.array([6, 7])), 1)
