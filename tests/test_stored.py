"""What users have stored still opens, and means what it meant. See `stored_samples.py`."""

import io
import json
import pickle
import shutil

import numpy as np
import pytest
import stored_samples as samples
from stored_samples import FOLDER, PICKLES, POSITIONS

from hive_core import Board, HiveError, encoding, match, records, reference, selfplay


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
    assert version == (4 if make is samples.game else 1)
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
    assert {name: now[name] for name in first} == first | {"version": 3}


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
    lines = [json.loads(line) for line in ledger.splitlines()[1:]]
    for game in lines:
        game.pop("move_stats", None)
        game["timings"] = [moves for moves, _, _ in game["timings"]]
        game["detail"], game["pgn"] = bool(game["detail"]), "pgn" in game
    return lines


@pytest.mark.filterwarnings("ignore:game .* forfeits")
@pytest.mark.parametrize("kept", [0, 3, 4])
@pytest.mark.parametrize("name", ["match-1", "match-2.pgn"])
def test_a_stored_match_resumes_with_the_openings_that_it_had(tmp_path, name, kept):
    ledger = text_of(f"{name}.match")
    (tmp_path / "games.match").write_bytes("".join(ledger.splitlines(True)[: kept + 1]).encode())
    result = samples.play_match(tmp_path / "games")
    assert [game.reason for game in result.games] == ["forfeit", "ply_cap"] * 2
    saved = [[g.moves for g in records.read(path)] for path in (tmp_path / "games", FOLDER / name)]
    assert saved[0] == saved[1]
    if name == "match-1" or kept == 4:  # New PGN quotes a message, whose wording may change.
        assert (tmp_path / "games").read_bytes().decode() == text_of(name)
    assert without_times_and_words(
        (tmp_path / "games.match").read_text("utf-8")
    ) == without_times_and_words(ledger)


@pytest.mark.filterwarnings("ignore:game .* forfeits")
def test_a_stored_tournament_resumes(tmp_path):
    shutil.copy(FOLDER / "tournament-2.tournament", tmp_path / "games.tournament")
    longer = samples.play_tournament(tmp_path / "games", games=4)
    assert longer.cross_table["first_mover"]["resigner"] == (2, 2, 0)
    assert (tmp_path / "games").read_bytes().startswith((FOLDER / "tournament-2").read_bytes())


def test_stored_games_that_play_on_past_a_draw_open_whole_and_resume(tmp_path):
    for name in "match-1-repetition", "match-1-repetition.match":
        shutil.copy(FOLDER / name, tmp_path)
    result = samples.play_shuffles(tmp_path / "match-1-repetition", games=4)
    boards = [Board(game.game_string) for game in result.games]
    assert [(board.ply, board.outcome.reason) for board in boards] == [
        (ply, "repetition") for ply in (14, 14, 13, 13)
    ]
    assert [len(game.moves) for game in records.loads(result.to_pgn())] == [14, 14, 13, 13]
    assert samples.play_shuffles(tmp_path / "match-1-repetition", games=4) == result
    stored = pickle.loads((FOLDER / "match-1-repetition.pickle").read_bytes())
    assert (stored.games, stored.pairs) == (result.games[:2], (0, 0, 1, 0, 0))
    assert [len(game.moves) for game in records.loads(stored.to_pgn())] == [14, 14]


@pytest.mark.filterwarnings("ignore:game .* forfeits")
def test_a_seed_gives_the_openings_that_it_gave_even_past_a_draw():
    stored = json.loads(text_of("openings-1.json"))
    result = match.play(lambda _: "", lambda _: "", **stored["settings"])
    assert [game.game_string for game in result.games[::2]] == stored["openings"]


def test_a_later_ledger_is_refused_and_kept(tmp_path):
    later = text_of("match-2.pgn.match").replace('"version": 2', '"version": 3').encode()
    (tmp_path / "games.match").write_bytes(later)
    with pytest.raises(HiveError, match="its version is 3; this release reads up to 2"):
        samples.play_match(tmp_path / "games")
    assert (tmp_path / "games.match").read_bytes() == later
