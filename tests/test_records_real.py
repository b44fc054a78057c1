"""Other people's games, where they are at hand, and other people's readers."""

import os
import subprocess

import pytest

from hive_core import Board, RecordError
from hive_core.records import dumps, loads, read

REFUSED_AT = {
    "ant_climb": 12,
    "duplicated_move": 10,
    "move_a_just_moved": 8,
    "move_before_q": 3,
    "spawn_relative_to_self": 1,
    "spawn_unallowed": 9,
    "spider_moves": 10,
    "white_double_spawn": 6,
}


@pytest.mark.parametrize("folder", ["boardspace", "mzinga/games", "hivegame/valid"])
def test_every_file_loads_and_survives_a_round_trip(shared_data, folder):
    games = list(read(shared_data / folder))
    assert len(games) >= len(list((shared_data / folder).iterdir()))
    assert loads("\n".join(map(dumps, games))) == games
    strings = "\n".join(dumps(game, "uhp") for game in games)
    assert [game.board() for game in loads(strings)] == [game.board() for game in games]


@pytest.mark.parametrize(("folder", "count"), [("boardspace", 103), ("boardspace-2024", 264)])
def test_every_boardspace_game_has_a_result_that_agrees_with_the_board(shared_data, folder, count):
    games = list(read(shared_data / folder))
    assert len(games) == count
    for game in games:
        state = game.board().game_string().split(";")[1]
        assert game.result is not None
        assert state in ("InProgress", game.result)


def test_each_of_mzingas_pairs_is_one_game(shared_data):
    paths = list((shared_data / "mzinga/games").glob("*.sgf"))
    assert paths
    for path in paths:
        (pgn,) = read(path.with_suffix(".pgn"))
        for sgf in read(path):
            assert sgf.board() == pgn.board()
            tags = {name: text for name, text in sgf.tags.items() if "TimeControl" not in name}
            assert tags.items() <= pgn.tags.items()


@pytest.mark.parametrize("name", REFUSED_AT)
def test_invalid_games_are_refused_at_the_listed_ply(shared_data, name):
    with pytest.raises(RecordError) as caught:
        list(read(shared_data / f"hivegame/invalid/{name}.pgn"))
    assert caught.value.ply == REFUSED_AT[name]


def test_games_that_end_in_one_position_share_a_canonical_key(shared_data):
    keys = {}
    for path in (shared_data / "hivegame/same-position").iterdir():
        (game,) = read(path)
        keys.setdefault(path.name.split("-")[0], set()).add(game.board().canonical_key())
    assert [len(group) for group in keys.values()] == [1, 1, 1]
    assert len(set.union(*keys.values())) == 3


@pytest.mark.skipif("NOKAMUTE" not in os.environ, reason="set NOKAMUTE to its program")
def test_nokamute_takes_our_game_strings(shared_data):
    # It bans a Queen on the first turn, and ends a game at a repetition.
    def suits(game):
        opening = {move.piece for move in game.moves[:2]}
        keys = [game.board(ply).key for ply in range(len(game.moves))]
        return not opening & {"wQ", "bQ"} and max(map(keys.count, keys)) < 3

    games = list(filter(suits, read(shared_data / "hivegame/valid")))
    commands = "".join(f"newgame {dumps(game, 'uhp')}\n" for game in games) + "exit\n"
    output = subprocess.check_output(
        [os.environ["NOKAMUTE"], "uhp"], input=commands, text=True, timeout=30
    )
    replies = output.split("ok\n")[1:-1]
    assert len(games) > 5
    assert [Board(reply).history for reply in replies] == [game.moves for game in games]
