"""Resuming: who counts as the same player, two jobs at once, and ledgers that were cut."""

import errno
import os
import shutil
import subprocess
import sys
import warnings
from functools import partial
from pathlib import Path

import pytest
from test_match import essence, wanderer

from hive_core import Engine, HiveError, match
from hive_core.match import Player

STORED = Path(__file__).with_name("stored")
KINDS = ["match", "tournament"]


def nth(board, n=0):
    return board.legal_moves()[n]


def made(n):
    def bot(board):
        return nth(board, n)

    return bot


def made_by_default(n):
    def bot(board, n=n):
        return nth(board, n)

    return bot


class Bot:
    def __init__(self, n):
        self.n = n

    def __call__(self, board):
        return nth(board, self.n)

    def choose(self, board):
        return self(board)


class SlottedBot:
    __slots__ = ("n",)
    __init__, __call__ = Bot.__init__, Bot.__call__


def play(kind, player, path, **settings):
    """The result of `player` against the wanderer."""
    settings = {"games": 2, "max_plies": 8, "seed": 1, "resume": True, "output": path, **settings}
    if kind == "match":
        return match.play(player, wanderer, **settings)
    (result,) = match.tournament([player, wanderer], **settings).matches.values()
    return result


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    "make",
    [
        made,
        made_by_default,
        Bot,
        SlottedBot,
        lambda n: lambda board: nth(board, n),
        lambda n: Player(made(n), name="bot"),
        lambda n: Bot(n).choose,
        lambda n: partial(nth, n=n),
        lambda n: partial(Bot.choose, Bot(n)),
        lambda n: Player(nth, options={"n": n}),
        lambda n: Player(Engine(table_mb=1), depth=n + 1),
        lambda n: Engine(table_mb=1, level=n + 1),
    ],
)
def test_players_that_differ_in_plain_values_are_told_apart(kind, make, tmp_path):
    play(kind, make(0), tmp_path / "games")
    before = contents(tmp_path)
    with pytest.raises(HiveError, match=r"can't resume .* was .*, not "):
        play(kind, make(1), tmp_path / "games", games=4)
    assert contents(tmp_path) == before
    assert len(play(kind, make(0), tmp_path / "games", games=4).games) == 4


def test_a_ledger_that_has_only_a_partials_name_needs_the_users_word(tmp_path):
    ledger = (STORED / "match-1.match").read_text().replace("first_mover", "nth")
    (tmp_path / "games.match").write_text(ledger.replace('"resigner"', '"wanderer"'))
    resume = partial(play, "match", path=tmp_path / "games", game="Base+P", seed=7)
    with pytest.raises(HiveError, match=r"has only its name.*accept_changes"):
        resume(partial(nth), games=6)
    assert len(resume(partial(nth), games=6, accept_changes=True).games) == 6
    assert len(resume(partial(nth), games=8).games) == 8
    with pytest.raises(HiveError, match="isn't the one that played"):
        resume(partial(nth, n=1), games=10)


def test_an_old_ledger_keeps_its_game_strings_in_a_pgn_file(tmp_path):
    ledger = (STORED / "match-1.match").read_text().replace("first_mover", "nth")
    (tmp_path / "games.pgn.match").write_text(ledger.replace('"resigner"', '"wanderer"'))
    for games in (6, 8):
        result = play("match", nth, tmp_path / "games.pgn", game="Base+P", seed=7, games=games)
    lines = (tmp_path / "games.pgn").read_text().splitlines()
    assert lines == [game.game_string for game in result.games]


@pytest.mark.parametrize("kind", KINDS)
def test_a_second_job_is_refused_while_the_first_runs(kind, tmp_path):
    refusals = []

    def intrude(_):
        with pytest.raises(HiveError, match=r"another job is writing to .*games") as refusal:
            play(kind, nth, tmp_path / "games", games=4)
        refusals.append(refusal)

    play(kind, nth, tmp_path / "games", on_game=intrude)
    assert len(refusals) == 2
    assert len(play(kind, nth, tmp_path / "games", games=4).games) == 4
    assert sorted(contents(tmp_path)) == ["games", f"games.{kind}"]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("games_survive", [False, True])
@pytest.mark.usefixtures("spend")
def test_a_ledger_may_be_cut_anywhere(kind, games_survive, tmp_path):
    path, ledger = tmp_path / "games", tmp_path / f"games.{kind}"
    whole = play(kind, nth, path)
    saved, text = ledger.read_bytes(), path.read_bytes()
    ends = [index for index, byte in enumerate(saved) if byte == ord("\n")]
    for size in [0, 1, 5, *ends[:-1], *(end - 40 for end in ends), *(end + 2 for end in ends[:-1])]:
        ledger.write_bytes(saved[:size])
        path.write_bytes(text if games_survive else b"")
        with warnings.catch_warnings(record=True, action="always") as warned:
            assert essence(play(kind, nth, path)) == essence(whole)
        assert (path.read_bytes(), len(warned)) == (text, games_survive)
        assert essence(play(kind, nth, path)) == essence(whole)
        if games_survive:
            assert text.endswith((tmp_path / "games.old").read_bytes())
            (tmp_path / "games.old").unlink()


@pytest.mark.parametrize(
    "edit",
    [
        lambda text: text[:-1],
        lambda text: text + b"\n \n",
        lambda text: text.replace(b"\n", b"\r"),
        lambda text: b"\xef\xbb\xbf" + text.replace(b"\n", b"\r\n"),
    ],
)
def test_a_ledger_that_an_editor_saved_loses_no_game(edit, tmp_path):
    saved = play("match", nth, tmp_path / "games").games
    (tmp_path / "games.match").write_bytes(edit((tmp_path / "games.match").read_bytes()))
    longer = play("match", nth, tmp_path / "games", games=4)
    assert longer.games[:2] == saved
    assert play("match", nth, tmp_path / "games", games=4) == longer


@pytest.mark.parametrize("start", [b"", b'{"vers', b'{"version": 1, "fi'])
def test_a_ledger_without_a_first_line_does_not_block_a_new_start(start, tmp_path):
    (tmp_path / "games.match").write_bytes(start)
    assert len(play("match", nth, tmp_path / "games", resume=False).games) == 2


@pytest.mark.skipif(os.name != "posix", reason="needs a limit on the size of files")
def test_a_full_disk_names_the_ledger_and_the_match_resumes(tmp_path):
    code = f"""
import resource, test_match_resume as t
resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))
t.play("match", t.nth, {str(tmp_path / "games")!r}, games=8)
"""
    command = [sys.executable, "-B", "-c", code]
    done = subprocess.run(command, cwd=STORED.parent, capture_output=True, text=True)
    assert done.stderr.endswith(f"{os.strerror(errno.EFBIG)}: '{tmp_path / 'games.match'}'\n")
    resumed = play("match", nth, tmp_path / "games", games=8)
    assert essence(resumed) == essence(play("match", nth, tmp_path / "whole", games=8))
    assert (tmp_path / "games").read_text() == (tmp_path / "whole").read_text()


@pytest.mark.parametrize("name", ["games", "games.match"])
def test_a_write_protected_match_is_not_added_to(name, tmp_path):
    play("match", nth, tmp_path / "games")
    (tmp_path / name).chmod(0o444)
    before = contents(tmp_path)
    with pytest.raises(PermissionError, match=f"write-protected: .*{name}'"):
        play("match", nth, tmp_path / "games", games=4)
    assert contents(tmp_path) == before


def play_stored_tournament(path, games):
    players = [nth, Player(made(1), clock=(600, 1)), Player(partial(nth), options={"n": 2})]
    book = ["Base;;;wA1;bG1 wA1-", "Base+P;;;wP;bP -wP"]
    settings = {"openings": book, "max_plies": 6, "seed": 7, "nodes": 10}
    return match.tournament(players, games=games, output=path, resume=True, **settings)


def test_a_stored_tournament_tells_its_players_apart(tmp_path):
    ledger = (STORED / "tournament-1.tournament").read_text()
    (tmp_path / "games.tournament").write_text(ledger.replace("bot(n=1)", "bot(n=2)"))
    with pytest.raises(HiveError, match=r"player 2 .* was .*bot\(n=2\), not .*bot\(n=1\)"):
        play_stored_tournament(tmp_path / "games", 2)


def test_a_stored_tournament_resumes(tmp_path):
    shutil.copy(STORED / "tournament-1.tournament", tmp_path / "games.tournament")
    saved = play_stored_tournament(tmp_path / "games", 2)
    assert (tmp_path / "games").read_bytes() == (STORED / "tournament-1").read_bytes()
    longer = play_stored_tournament(tmp_path / "games", 4)
    fresh = play_stored_tournament(tmp_path / "fresh", 4)
    for names, result in longer.matches.items():
        assert result.games[:2] == saved.matches[names].games
        assert essence(result) == essence(fresh.matches[names])
