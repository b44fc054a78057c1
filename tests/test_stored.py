"""What users have stored still opens, and means what it meant. See `stored_samples.py`."""

import io
import json
import pickle
import shutil

import numpy as np
import pytest
import stored_samples as samples
from stored_samples import FOLDER, PICKLES, POSITIONS

from hive_core import Board, HiveError, encoding, records, reference, selfplay


def text_of(name):
    return (FOLDER / name).read_bytes().decode()


class PublicOnly(pickle.Unpickler):
    def find_class(self, module, name):
        assert not module.startswith("hive_core") or "._" not in f"{module}.{name}"
        return super().find_class(module, name)


@pytest.mark.parametrize("name", PICKLES)
def test_a_stored_pickle_opens(name):
    expected = PICKLES[name]()
    found = pickle.loads((FOLDER / name).read_bytes())
    assert list(map(type, found)) == list(map(type, expected))
    assert found == expected
    assert repr(found) == repr(expected)


@pytest.mark.parametrize("name", PICKLES)
def test_a_new_pickle_names_no_private_module(name):
    made = PICKLES[name]()
    assert PublicOnly(io.BytesIO(pickle.dumps(made))).load() == made


@pytest.mark.parametrize("make", [Board, reference.Board, samples.game, samples.reviewed])
def test_a_later_pickle_is_refused(make):
    value = make()
    version, *rest = value.__reduce_ex__(4)[2]
    assert version == (2 if make is samples.game else 1)
    with pytest.raises(HiveError, match=f"format {version + 1}: .* from a later release"):
        value.__setstate__((version + 1, *rest))


def test_games_are_written_as_they_were():
    assert samples.TEXTS["game.uhp"]() == text_of("game.uhp")
    # Other programs' readers need a space before a comment that begins like a move.
    assert samples.TEXTS["game.pgn"]() == text_of("game.pgn").replace("{wB1", "{ wB1")


def test_a_json_review_keeps_every_field_of_version_1():
    now, first = (
        json.loads(text) for text in (samples.reviewed().to_json(), text_of("review-1.json"))
    )
    assert {name: now[name] for name in first} == first | {"version": 2}


def test_stored_records_are_read():
    assert list(records.read(FOLDER / "game.pgn")) == [samples.game()]
    assert [game.moves for game in records.read(FOLDER / "game.uhp")] == [samples.game().moves]


@pytest.mark.parametrize("game", POSITIONS, ids=range(len(POSITIONS)))
def test_keys_actions_and_observations_never_change(game):
    assert encoding.VERSION == 1
    assert samples.numbers(game) == json.loads(text_of("positions-1.json"))[game]


def test_a_stored_shard_agrees_with_its_games():
    (shard,) = selfplay.load(FOLDER / "selfplay-1")
    assert (len(shard), shard.settings["seed"], shard.truncated.tolist()) == (6, 7, [True, True])
    position = 0
    for final in shard.boards():
        board = Board("Base")
        for move in final.history:
            assert np.array_equal(shard.observations[position], encoding.observe(board))
            assert np.array_equal(shard.masks()[position], encoding.action_mask(board))
            assert encoding.decode_move(board, shard.actions[position]) == move
            board.push(move)
            position += 1
    assert position == len(shard)


def test_a_stored_run_resumes_and_a_new_one_has_its_arrays(tmp_path):
    shutil.copytree(FOLDER / "selfplay-1", tmp_path / "old")
    assert samples.play_selfplay(tmp_path / "old") == samples.play_selfplay(tmp_path / "new")
    layouts = []
    for folder in "old", "new":
        with np.load(tmp_path / folder / "shard-00000000.npz") as arrays:
            layouts.append({(name, a.dtype.kind, a.ndim) for name, a in arrays.items()})
    assert layouts[0] <= layouts[1]


def without_times_and_words(ledger):
    lines = [json.loads(line) for line in ledger.splitlines()]
    for game in lines[1:]:
        game["timings"] = [moves for moves, _, _ in game["timings"]]
        game["detail"] = bool(game["detail"])
    return lines


@pytest.mark.parametrize("kept", [0, 3, 4])
def test_a_stored_match_resumes_with_the_openings_that_it_had(tmp_path, kept):
    ledger = text_of("match-1.match")
    (tmp_path / "games.match").write_bytes("".join(ledger.splitlines(True)[: kept + 1]).encode())
    result = samples.play_match(tmp_path / "games")
    assert [game.reason for game in result.games] == ["forfeit", "ply_cap"] * 2
    assert (tmp_path / "games").read_bytes().decode() == text_of("match-1")
    assert without_times_and_words(
        (tmp_path / "games.match").read_text("utf-8")
    ) == without_times_and_words(ledger)


def test_a_later_ledger_is_refused_and_kept(tmp_path):
    later = text_of("match-1.match").replace('"version": 1', '"version": 2').encode()
    (tmp_path / "games.match").write_bytes(later)
    with pytest.raises(HiveError, match="its version is 2; this release reads 1"):
        samples.play_match(tmp_path / "games")
    assert (tmp_path / "games.match").read_bytes() == later
