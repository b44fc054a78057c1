import pickle
from itertools import combinations

import pytest
from faulty_engine import command, command_line, is_running
from test_match import OURS, essence, hunter, openings, quitter, wanderer
from test_match_resume import STORED, play_stored_tournament

from hive_core import HiveError, match, records
from hive_core.cli import main
from hive_core.match import Player

pytestmark = pytest.mark.filterwarnings("ignore:game .* forfeits")

FIELD = [wanderer, quitter, hunter]
SHORT = {"max_plies": 8, "seed": 1}


@pytest.fixture(scope="module")
def round_robin():
    return match.tournament(FIELD, games=4, seed=1, max_plies=100, concurrency=2)


def test_each_pairing_plays_its_match_on_the_same_openings(round_robin):
    assert list(round_robin.matches) == list(combinations(round_robin.names, 2))
    assert len({tuple(openings(result)) for result in round_robin.matches.values()}) == 1
    alone = match.play(wanderer, hunter, games=4, seed=1, max_plies=100)
    assert essence(round_robin.matches["wanderer", "hunter"]) == essence(alone)
    assert round_robin.cross_table["hunter"] == {
        "wanderer": (alone.losses, alone.draws, alone.wins),
        "quitter": (4, 0, 0),
    }
    assert list(round_robin.ratings) == ["hunter", "wanderer", "quitter"]


def test_the_report(round_robin):
    title, ratings, table, mishaps = str(round_robin).split("\n\n")
    assert title == "Tournament of 3 players, 12 games, seed 1"
    elo, (_, high) = round_robin.ratings["quitter"], round_robin.intervals["quitter"]
    last = ["3", "quitter", f"{elo:+.0f}", f"{high:+.0f}", "or", "less", "0.0", "8"]
    assert ratings.splitlines()[-1].split() == last
    assert table.splitlines()[-1].split() == ["3", "quitter", *["+0", "=0", "-4"] * 2, "."]
    assert mishaps.startswith("quitter: forfeits 8, such as: quitter chose 'resign'")


def test_the_pgn_names_the_players_and_the_winners(round_robin):
    games = records.loads(round_robin.to_pgn())
    points = dict.fromkeys(round_robin.names, 0)
    for game in games:
        whites = {"WhiteWins": 1, "Draw": 0.5, "BlackWins": 0}[game.result]
        points[game.tags["White"]] += whites
        points[game.tags["Black"]] += 1 - whites
        if outcome := game.board().outcome:
            assert whites == {"white": 1, None: 0.5, "black": 0}[outcome.winner]
        elif game.tags["Termination"] == "forfeit":
            assert game.tags[game.board().turn.title()] == "quitter"
    assert len(games) == 12
    for name, row in round_robin.cross_table.items():
        assert points[name] == sum(wins + draws / 2 for wins, draws, _ in row.values())


def test_a_tournament_is_pickled(round_robin, tmp_path):
    report = str(round_robin)
    pickled = pickle.dumps(round_robin)
    assert (pickle.loads(pickled), str(pickle.loads(pickled))) == (round_robin, report)
    assert b"numpy" not in pickled
    (tmp_path / "games.tournament").write_bytes((STORED / "tournament-1.tournament").read_bytes())
    stored = pickle.loads((STORED / "tournament-1.pickle").read_bytes())
    assert stored == play_stored_tournament(tmp_path / "games", 2)


def test_in_a_gauntlet_only_the_first_meets_the_others():
    players = {"new": hunter, "a": wanderer, "b": lambda board: wanderer(board)}
    played = match.tournament(players, games=2, gauntlet=True, **SHORT)
    assert list(played.matches) == [("new", "a"), ("new", "b")]


def test_players_of_one_name_get_distinct_ones():
    players = [wanderer, wanderer, Player(wanderer, clock=(900, 1))]
    assert match.tournament(players, games=1, **SHORT).names == (
        "wanderer (1)",
        "wanderer (2)",
        "wanderer clock=(900.0, 1.0)",
    )


@pytest.mark.parametrize(
    ("players", "error", "message"),
    [
        ([wanderer], HiveError, "two players or more"),
        ("engine", TypeError, "a list or a dict"),
        ([Player(wanderer, name="a"), Player(hunter, name="a")], HiveError, "2 players are named"),
        ([wanderer, hunter, command("bugs=")], HiveError, "it has no Mosquito"),
    ],
)
def test_a_bad_field_plays_no_game(players, error, message, tmp_path):
    with pytest.raises(error, match=message):
        match.tournament(players, games=2, depth=1, output=tmp_path / "games")
    assert not any(tmp_path.iterdir())


@pytest.mark.usefixtures("spend")
def test_a_tournament_in_pieces_is_the_tournament_in_one(tmp_path):
    settings = {"games": 4, "output": tmp_path / "games.pgn", "resume": True, "max_plies": 8}

    def interrupt(so_far):
        if "3 games" in repr(so_far):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        match.tournament(FIELD, on_game=interrupt, **settings)
    assert "4 games" in repr(match.tournament(FIELD, stop_after=0, **settings))
    for players, changed, message in [
        (FIELD[:2], {}, "its players were"),
        (FIELD[::-1], {}, "player 1 .* was wanderer, not hunter"),
        (FIELD, {"gauntlet": True}, "gauntlet"),
    ]:
        with pytest.raises(HiveError, match=message):
            match.tournament(players, **settings, **changed)
    pieces = match.tournament(FIELD, concurrency=2, **settings)
    whole = match.tournament(FIELD, games=4, max_plies=8, seed=pieces.seed)
    assert pieces.ratings == whole.ratings
    saved, played = (
        sorted(map(records.dumps, games))
        for games in (records.read(tmp_path / "games.pgn"), records.loads(whole.to_pgn()))
    )
    assert saved == played


def test_only_the_engines_in_play_have_processes(tmp_path):
    running = []

    def count(_):
        pids = [path.name for path in tmp_path.iterdir() if path.name.isdigit()]
        running.append(sum(map(is_running, pids)))

    match.tournament([command(f"pids={tmp_path}")] * 3, games=1, depth=1, on_game=count, **SHORT)
    count(None)
    assert running == [2, 2, 2, 0]


def test_the_command(tmp_path, capsys):
    engines = [command_line(OURS), command_line(OURS), command_line(command("echo"))]
    flags = ["--games", "2", "--nodes", "50", "--max-plies", "8", "-o", str(tmp_path / "games")]
    flags += ["--player-name", "1", "ours", "--player-option", "2", "TableSizeMiB=1"]
    assert main(["tournament", *engines, *flags, "--gauntlet", "--player-depth", "3", "9"]) == 0
    out, err = capsys.readouterr()
    assert "faulty 1.0: forfeits 2, such as: faulty 1.0 chose 'depth 9'" in out
    assert "game 2 of ours against faulty 1.0: faulty 1.0 forfeits" in err
    assert [game.tags["White"] for game in records.read(tmp_path / "games")][::2] == ["ours"] * 2
    assert "TableSizeMiB=1" in (tmp_path / "games.tournament").read_text()


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--player-depth", "3", "1"], "K must be from 1 to 2, not '3'"),
        (["--player-clock", "1", "1m"], "can't read '1m' as S+INC"),
        (["--clock", "5+"], "a clock is SECONDS+INCREMENT"),
    ],
)
def test_bad_flags(flags, message, capsys):
    with pytest.raises(SystemExit):
        main(["tournament", "a", "b", *flags])
    assert message in capsys.readouterr().err
