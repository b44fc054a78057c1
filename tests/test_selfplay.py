import io
import json
import os
import pickle
import random
import shutil
import subprocess
import sys
import time
import zipfile
from functools import partial

import numpy as np
import pytest
from other_network import BUILT_IN, write_other_network
from short_games import WIN_IN_ONE, WON
from stored_samples import FOLDER

from hive_core import Board, Color, HiveError, encoding, selfplay
from hive_core.cli import main

SMALL = {"simulations": 8, "shard_games": 3, "max_plies": 12, "seed": 1}
small_run = partial(selfplay.run, games=8, **SMALL)


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


def uniform(observations, masks):
    return masks, np.zeros(len(masks))


def rewrite(file, **changes):
    with np.load(file) as saved:
        arrays = {**saved, **changes}
    np.savez(file, **{name: array for name, array in arrays.items() if array is not None})


@pytest.fixture
def folder(tmp_path):
    small_run(tmp_path / "run")
    return tmp_path / "run"


SET_UP = Board.from_diagram("wA3 wQ bQ bG2", turn="black", ply=31).position_string()


BLACK_WINS_IN_ONE = "hive1:Base:1,wA1,wA2/wA3,wQ/wG1,bQ,bA1:black"


@pytest.mark.parametrize(
    ("game", "max_plies", "ending"),
    [
        ("Base+MLP", 36, None),
        (SET_UP, 36, None),
        ("Base;InProgress;Black[1];wS1", 5, "truncated"),
        (WIN_IN_ONE, 36, "white_wins"),
        (BLACK_WINS_IN_ONE, 36, "black_wins"),
    ],
)
def test_every_array_agrees_with_a_replay_of_the_games(tmp_path, game, max_plies, ending):
    options = {"simulations": 16, "shard_games": 10, "max_plies": max_plies, "seed": 4}
    summary = selfplay.run(tmp_path, 24, game=game, **options)
    shards = list(selfplay.load(tmp_path))
    assert [n for shard in shards for n in shard.game_numbers] == list(range(24))
    finals = []
    for shard in shards:
        masks, dense = shard.masks(), shard.dense_policies()
        for number, final in enumerate(shard.boards()):
            winner = final.outcome and final.outcome.winner
            assert shard.results[number] == {Color.WHITE: 1, Color.BLACK: -1, None: 0}[winner]
            assert shard.truncated[number] == (final.outcome is None)
            board = Board(game)
            for row in range(*shard.game_offsets[number : number + 2]):
                span = slice(*shard.legal_offsets[row : row + 2])
                legal = [encoding.encode_move(board, move) for move in board.legal_moves()]
                assert shard.legal_actions[span].tolist() == legal
                assert np.flatnonzero(masks[row]).tolist() == sorted(legal)
                assert (dense[row, legal] == shard.policies[span]).all()
                assert dense[row].sum() == pytest.approx(1, abs=1e-4)
                assert (shard.observations[row] == encoding.observe(board)).all()
                assert shard.outcomes[row] == {board.turn: 1, board.turn.other: -1, None: 0}[winner]
                board.push(encoding.decode_move(board, shard.actions[row]))
            assert board == final
            assert final.outcome or final.ply == Board(game).ply + max_plies
            if winner == board.turn.other:
                assert shard.values[row] == 1
            finals.append(final)
    winners = [final.outcome.winner for final in finals if final.outcome]
    assert summary == selfplay.Summary(
        shards=3,
        games=24,
        positions=sum(final.ply - Board(game).ply for final in finals),
        white_wins=winners.count(Color.WHITE),
        black_wins=winners.count(Color.BLACK),
        draws=winners.count(None),
        truncated=24 - len(winners),
    )
    if ending:
        assert getattr(summary, ending) == 24
    else:
        assert len({final.game_string() for final in finals}) == 24


def test_numpy_alone_reads_a_shard(folder):
    with np.load(folder / "shard-00000002.npz", allow_pickle=False) as saved:
        arrays = dict(saved)
    settings = json.loads(arrays.pop("settings").item())
    assert (settings["seed"], settings["search"]["simulations"]) == (1, 8)
    assert (arrays.pop("version"), arrays.pop("encoding_version")) == (1, 1)
    assert arrays.pop("game_strings")[0].startswith(b"Base+MLP;InProgress;White[7];")
    legal = (arrays["legal_offsets"][-1],)
    assert {name: (array.dtype.name, array.shape) for name, array in arrays.items()} == {
        "game_numbers": ("int64", (2,)),
        "results": ("int8", (2,)),
        "truncated": ("bool", (2,)),
        "game_offsets": ("int64", (3,)),
        "observations": ("int8", (24, 28, 10)),
        "actions": ("int16", (24,)),
        "values": ("float32", (24,)),
        "outcomes": ("int8", (24,)),
        "legal_offsets": ("int64", (25,)),
        "legal_actions": ("int16", legal),
        "policies": ("float32", legal),
    }


def test_the_seed_decides_the_games_and_the_threads_dont(tmp_path):
    for name, seed, workers in ("one", 1, 1), ("three", 1, 3), ("other", 2, 1):
        small_run(tmp_path / name, seed=seed, workers=workers)
    assert contents(tmp_path / "one") == contents(tmp_path / "three")
    one, other = (next(selfplay.load(tmp_path / name)).game_strings for name in ("one", "other"))
    assert not set(one) & set(other)


def test_the_best_move_is_played_after_temperature_plies(tmp_path):
    small_run(tmp_path, shard_games=8, simulations=30, temperature_plies=6)
    (shard,) = selfplay.load(tmp_path)
    dense = shard.dense_policies()
    is_best = (dense[np.arange(len(shard)), shard.actions] == dense.max(1)).reshape(8, 12)
    assert is_best[:, 6:].all()
    assert not is_best[:, :6].all()


def test_a_killed_command_resumes_to_the_same_files(tmp_path):
    (tmp_path / "net.py").write_text(
        "import glob, os, time\n"
        "def evaluate(observations, masks):\n"
        "    if 'STALL' in os.environ and len(glob.glob('run/*.npz')) == 2:\n"
        "        time.sleep(60)\n"
        "    return masks, [0] * len(masks)\n"
    )
    command = [sys.executable, "-m", "hive_core", "selfplay", "run", "--games=8", "--resume"]
    command += ["--evaluate=net:evaluate", "--simulations=8", "--shard-games=3", "--max-plies=12"]
    with subprocess.Popen(command, cwd=tmp_path, env=os.environ | {"STALL": "1"}) as child:
        while child.poll() is None and not (tmp_path / "run/shard-00000001.npz").exists():
            time.sleep(0.01)
        child.kill()
    first, _ = selfplay.load(tmp_path / "run")
    (tmp_path / "run/.shard-0123.tmp").write_bytes(b"PK, cut short")
    assert "Games: 8 " in subprocess.check_output(command, cwd=tmp_path, text=True)
    small_run(tmp_path / "whole", evaluate=uniform, seed=first.settings["seed"])
    assert contents(tmp_path / "run") == contents(tmp_path / "whole")


def test_resuming_plays_only_the_missing_shards(folder):
    before, kept = contents(folder), (folder / "shard-00000002.npz").stat()
    (folder / "shard-00000001.npz").unlink()
    assert small_run(folder, resume=True, seed=None) == small_run(folder, resume=True)
    assert contents(folder) == before
    assert os.path.samestat(kept, (folder / "shard-00000002.npz").stat())


def test_a_failed_write_leaves_no_shard(tmp_path, monkeypatch):
    def fail(descriptor):
        assert not list(tmp_path.glob("*.npz"))
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(OSError, match=r"No space left.*shard-00000000\.npz"):
        small_run(tmp_path)
    assert not contents(tmp_path)


def test_a_shard_of_another_run_is_not_replaced(tmp_path):
    def intruded(observations, masks):
        (tmp_path / "shard-00000000.npz").write_bytes(b"theirs")
        return uniform(observations, masks)

    with pytest.raises(HiveError, match="another run is writing"):
        small_run(tmp_path, evaluate=intruded)
    assert contents(tmp_path) == {"shard-00000000.npz": b"theirs"}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"resume": False}, "holds shards: resume"),
        ({"seed": 2}, "seed was 1, not 2"),
        ({"games": 9}, "games was 8, not 9"),
        ({"shard_games": 4}, "shard_games was 3, not 4"),
        ({"simulations": 9}, "simulations was 8, not 9"),
        ({"gumbel": True}, "gumbel was False, not True"),
        ({"game": "Base"}, r"game was 'Base\+MLP', not 'Base'"),
        ({"tournament": True}, "tournament was False"),
        ({"evaluate": uniform}, "another network"),
        ({"resign": -0.9}, "resign was None"),
        ({"game": ["Base+MLP", "Base"]}, "not '2 starts"),
        ({"name": "v2"}, "network was unnamed, not 'v2'"),
    ],
)
def test_other_settings_dont_resume(folder, change, message):
    (folder / "shard-00000001.npz").unlink()
    before = contents(folder)
    with pytest.raises(HiveError, match=message):
        small_run(folder, **{"resume": True, **change})
    assert contents(folder) == before


def test_a_network_is_known_by_its_answers_or_by_its_name(tmp_path):
    def tilted(observations, masks):
        return masks * (1.0 + np.arange(masks.shape[1]) % 3), np.zeros(len(masks))

    def hopeful(observations, masks):
        return masks, observations[:, :, 1].sum(1) / 100

    small_run(tmp_path / "unnamed", evaluate=uniform)
    small_run(tmp_path / "named", evaluate=uniform, name="v1")
    for other in tilted, hopeful:
        with pytest.raises(HiveError, match="another network"):
            small_run(tmp_path / "unnamed", evaluate=other, resume=True)
        assert small_run(tmp_path / "named", evaluate=other, network="v1", resume=True).games == 8


def test_a_network_file_guides_the_games_and_is_read_once(tmp_path, folder, monkeypatch):
    file = tmp_path / "net"
    file.write_bytes(BUILT_IN.read_bytes())
    monkeypatch.chdir(tmp_path)
    small_run("same", network="net")
    assert contents(tmp_path / "same") == contents(folder)

    write_other_network(file)
    with pytest.raises(HiveError, match="another network"):
        small_run(folder, network=file, resume=True)
    small_run("other", network=file)
    games = [[s.actions.tolist() for s in selfplay.load(each)] for each in ("other", folder)]
    assert all(ours != theirs for ours, theirs in zip(*games, strict=True))

    monkeypatch.setattr("os.fsync", lambda _: file.write_bytes(b""))  # After the first shard.
    small_run("replaced", network=file)
    assert contents(tmp_path / "replaced") == contents(tmp_path / "other")


def test_a_missing_network_file_never_passes_unseen(tmp_path):
    for missing in "net.bin", "nets/best", "best", "v1.2", tmp_path / "net":
        with pytest.raises(FileNotFoundError, match=os.path.basename(missing)):
            small_run(tmp_path / "run", network=missing)
    with pytest.raises(HiveError, match="not both"):
        small_run(tmp_path / "run", network=BUILT_IN, evaluate=uniform)
    assert not contents(tmp_path)


@pytest.mark.parametrize("is_new", [True, False])
def test_a_second_job_in_a_folder_is_refused(tmp_path, is_new):
    def evaluate(observations, masks):
        if list(tmp_path.glob("run/*.npz")) and not refusals:
            command = [sys.executable, "-m", "hive_core", "selfplay", tmp_path / "run", "--resume"]
            refusals.append(subprocess.run(command, capture_output=True, text=True).stderr)
        return uniform(observations, masks)

    refusals = []
    if not is_new:
        (tmp_path / "run").mkdir()
    small_run(tmp_path / "run", evaluate=evaluate, resume=True)
    assert f"another job is writing to {tmp_path / 'run'}" in refusals[0]
    small_run(tmp_path / "alone", evaluate=uniform)
    assert contents(tmp_path / "run") == contents(tmp_path / "alone")


def test_the_default_workers_are_the_cores_that_the_quota_allows(tmp_path, monkeypatch):
    def play_shards(numbers, job, threads, on_games):
        raise KeyError(threads)

    monkeypatch.setattr("hive_core.selfplay._run.usable_cores", lambda: 37)
    monkeypatch.setattr("hive_core.selfplay._run.play_shards", play_shards)
    with pytest.raises(KeyError, match="37"):
        small_run(tmp_path)


def test_a_board_to_start_from_brings_its_rules(tmp_path):
    start = Board(SET_UP, tournament=True, repetition=False)
    small_run(tmp_path, game=start)
    for board in next(selfplay.load(tmp_path)).boards():
        assert (board.start, board.tournament, board.repetition) == (SET_UP, True, False)


def test_an_array_whose_header_overstates_its_size_is_damage(folder):
    file, header = folder / "shard-00000000.npz", io.BytesIO()
    rewrite(file, values=None)
    fields = {"descr": "<f4", "fortran_order": False, "shape": (10**15,)}
    np.lib.format.write_array_header_1_0(header, fields)
    with zipfile.ZipFile(file, "a") as archive:
        archive.writestr("values.npy", header.getvalue())
    with pytest.raises(selfplay.ShardError, match="too short for its shape"):
        next(selfplay.load(file))


def test_a_copied_shard_is_not_counted_twice(folder):
    (folder / "copy.npz").write_bytes((folder / "shard-00000001.npz").read_bytes())
    with pytest.raises(selfplay.ShardError, match=r"copy\.npz: .* games of shard-00000001"):
        small_run(folder, resume=True)


def test_a_damaged_shard_is_named(folder):
    bad = folder / "shard-00000001.npz"
    bad.write_bytes(bad.read_bytes()[:-100])
    with pytest.raises(selfplay.ShardError, match=r"shard-00000001\.npz: damaged") as caught:
        list(selfplay.load(folder))
    assert pickle.loads(pickle.dumps(caught.value)).path == bad
    with pytest.raises(selfplay.ShardError, match=r"shard-00000001\.npz: damaged.*remove it"):
        small_run(folder, resume=True)
    errors = []
    assert [s.game_numbers[0] for s in selfplay.load(folder, on_error=errors.append)] == [0, 6]
    assert [error.path for error in errors] == [bad]


def test_no_flipped_bit_is_misread(folder):
    file, chance, errors = folder / "shard-00000000.npz", random.Random(0), []
    sound, (expected,) = file.read_bytes(), selfplay.load(file)
    for _ in range(300):
        damaged = bytearray(sound)
        damaged[chance.randrange(len(sound))] ^= 1 << chance.randrange(8)
        file.write_bytes(damaged)
        for shard in selfplay.load(file, on_error=errors.append):
            np.testing.assert_equal(vars(shard), vars(expected))
    assert len(errors) > 200


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 2}, "its version is 2; this release reads 1"),
        ({"encoding_version": 2}, "its encoding_version is 2"),
        ({"values": None}, "no array 'values'"),
        ({"values": np.zeros(36)}, "values is of float64, not float32"),
        ({"values": np.zeros(35, np.float32)}, r"values has the shape \(35,\), not \(36,\)"),
        ({"values": np.array([{}])}, "allow_pickle"),
        ({"game_offsets": np.array([0, 30, 20, 36])}, "game_offsets doesn't rise"),
        ({"actions": np.full(36, -1, np.int16)}, "no action"),
        ({"settings": "[]"}, "settings lack"),
    ],
)
def test_a_sound_zip_with_wrong_arrays_is_refused(folder, change, message):
    rewrite(folder / "shard-00000000.npz", **change)
    with pytest.raises(selfplay.ShardError, match=message):
        next(selfplay.load(folder))


def test_resuming_never_advises_to_remove_a_later_releases_shard(folder):
    rewrite(folder / "shard-00000000.npz", version=2)
    with pytest.raises(selfplay.ShardError, match=r"its version is 2; this release reads 1$"):
        selfplay.run(folder, 8, resume=True, **SMALL)


def test_load_reads_nested_runs_and_refuses_to_find_nothing(folder, tmp_path):
    (folder / "notes.txt").write_text("not a shard")
    (folder / "._shard-00000000.npz").write_text("what macOS adds")
    assert len(list(selfplay.load(tmp_path))) == 3
    with pytest.raises(FileNotFoundError):
        selfplay.load(tmp_path / "empty")
    (tmp_path / "empty").mkdir()
    with pytest.raises(HiveError, match="no shards"):
        selfplay.load(tmp_path / "empty")


@pytest.mark.parametrize(
    ("change", "error", "message"),
    [
        ({"games": 0}, HiveError, "games must be 1 or more"),
        ({"games": 2.0}, TypeError, "games must be a whole number"),
        ({"shard_games": 10**9}, HiveError, "shard_games must be 100000 or less"),
        ({"max_plies": 0}, HiveError, "max_plies"),
        ({"seed": -1}, HiveError, "seed"),
        ({"workers": 0}, HiveError, "workers"),
        ({"simulations": 0}, HiveError, "simulations"),
        ({"noise": float("nan")}, HiveError, "noise"),
        ({"simulation": 5}, TypeError, "no option 'simulation'"),
        ({"game": "Chess"}, HiveError, "Chess"),
        ({"evaluate": "net"}, TypeError, "evaluate must be a function"),
        ({"evaluate": lambda _, masks: (masks, [np.nan] * len(masks))}, HiveError, "NaN"),
        ({"network": uniform}, TypeError, "network must be a path"),
        ({"name": 7}, TypeError, "name must be a str"),
        ({"game": []}, HiveError, "empty list"),
        ({"game": ["Base", WON]}, HiveError, r"game\[1\] is over"),
        ({"game": ["Base", Board(tournament=True)]}, HiveError, "other rule options"),
        ({"resign": 0.9}, HiveError, "resign must be 0 or less"),
        ({"play_out": 2}, HiveError, "play_out"),
        ({"concurrency": 0}, HiveError, "concurrency"),
        ({"cache_mb": -1}, HiveError, "cache_mb"),
        ({"ray": 2}, TypeError, "ray must be"),
        ({"ray_options": {"num_gpus": 1}}, HiveError, "without ray"),
    ],
)
def test_a_bad_call_makes_no_folder(tmp_path, change, error, message):
    with pytest.raises(error, match=message):
        small_run(tmp_path / "run", **change)
    assert not contents(tmp_path)


def test_a_missing_ray_says_what_to_install(tmp_path):
    code = "import sys; sys.modules['ray'] = None; import hive_core.cli as c; sys.exit(c.main())"
    command = [sys.executable, "-c", code, "selfplay", tmp_path / "run", "--ray"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 1
    assert done.stderr.startswith("hive-core: running on Ray needs the package ray: run `pip")
    assert not contents(tmp_path)


def test_the_command_matches_the_call_and_shows_progress(folder, tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in SMALL.items()]
    monkeypatch.setattr("hive_core.cli._selfplay.end_like_ctrl_c", lambda: None)
    assert main(["selfplay", str(tmp_path / "cli"), "--games=8", *flags]) == 0
    assert contents(tmp_path / "cli") == contents(folder)
    out, err = capsys.readouterr()
    assert out.splitlines()[1:] == ["Positions: 96", "Shards: 3"]
    assert "0/8" in err


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("no_such_module:f", "can't import"),
        ("math:pi", "must be a function"),
        ("operator:matmul", "failed with ValueError"),
    ],
)
def test_the_command_names_a_wrong_evaluate(tmp_path, name, message):
    command = [sys.executable, "-m", "hive_core", "selfplay", tmp_path, "--evaluate", name]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 1
    assert done.stderr.startswith("hive-core: ")
    assert name in done.stderr
    assert message in done.stderr


@pytest.mark.parametrize("evaluate", [None, uniform])
def test_a_game_doesnt_depend_on_those_beside_it(tmp_path, evaluate):
    options = {"evaluate": evaluate, "game": ["Base", WIN_IN_ONE, SET_UP], "leaves": 3}
    small_run(tmp_path / "one", concurrency=1, cache_mb=0, **options)
    small_run(tmp_path / "all", concurrency=50, workers=2, **options)
    assert contents(tmp_path / "one") == contents(tmp_path / "all")
    small_run(tmp_path / "large", shard_games=8, **options)
    (large,) = selfplay.load(tmp_path / "large")
    assert large.boards() == [
        b for shard in selfplay.load(tmp_path / "one") for b in shard.boards()
    ]
    for number, board in enumerate(large.boards()):
        for _ in range(np.diff(large.game_offsets)[number]):
            board.pop()
        assert board == Board(options["game"][number % 3])


def test_a_finished_game_is_replaced_at_once_across_shards(tmp_path):
    def evaluate(observations, masks):
        sizes.append(len(masks))
        return uniform(observations, masks)

    sizes, starts = [], ["Base", WIN_IN_ONE, WIN_IN_ONE, WIN_IN_ONE]
    options = {"shard_games": 4, "cache_mb": 0, "name": "uniform"}
    small_run(tmp_path, games=64, game=starts, evaluate=evaluate, **options)
    assert sizes == sorted(sizes, reverse=True)
    assert np.mean(sizes) > 0.95 * 4


def test_a_side_resigns_except_in_the_games_that_are_played_out(tmp_path):
    def black_wins(observations, masks):
        return masks, np.where(observations[:, 0, encoding.Column.WHITE], -0.8, 0.8)

    options = {"games": 200, "shard_games": 200, "max_plies": 3, "evaluate": black_wins}
    summary = small_run(tmp_path / "some", resign=-0.7, play_out=0.25, **options)
    assert 30 < summary.truncated < 70
    assert summary.black_wins == 200 - summary.truncated
    (shard,) = selfplay.load(tmp_path / "some")
    assert np.array_equal(np.diff(shard.game_offsets), np.where(shard.truncated, 3, 1))
    assert set(shard.outcomes[shard.has_outcome]) == {-1}
    assert small_run(tmp_path / "none", resign=-0.9, play_out=0, **options).truncated == 200


def tilted(observations, masks):
    return masks * (1.0 + np.arange(masks.shape[1]) % 3), observations[:, :, 2].sum(1) % 7 / 10


@pytest.mark.parametrize(("name", "evaluate"), [("tilted", tilted), ("file", None)])
def test_an_unfinished_run_of_the_first_release_resumes(tmp_path, name, evaluate):
    folder = shutil.copytree(FOLDER / "selfplay-1-unfinished" / name, tmp_path / name)
    before = contents(folder)
    options = {"simulations": 4, "gumbel": True, "max_plies": 3, "shard_games": 1, "resume": True}
    with pytest.raises(HiveError, match="another network"):
        selfplay.run(folder, 2, evaluate=uniform, **options)
    guide = {"evaluate": evaluate} if evaluate else {"network": FOLDER / "network-2.network"}
    assert selfplay.run(folder, 2, **guide, **options).games == 2
    assert before.items() < contents(folder).items()
