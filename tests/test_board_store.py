"""The live board's saved work, and how the command starts a browser."""

import json
import os
import shutil
import stat
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from threading import Event
from urllib.parse import urlsplit
from urllib.request import url2pathname

import pytest
from game_trees import variations
from live_board import ask, quick_review, wait_until
from short_games import HOSTILE, PAST_REPETITION, STACKED, WON

from hive_core import Board, HiveError, records
from hive_core._browser import commands, launch
from hive_core._browser.live import LiveStudy
from hive_core._browser.store import Store
from hive_core._browser.study import Study

STORED = Path(__file__).parent / "stored"
BOARD = [sys.executable, "-m", "hive_core", "board"]
NEW = {"opponent": "friend", "game": "Base", "tournament": False, "clock": None}
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX modes or scripts")


class Sitting(LiveStudy):
    """A board with no server, as one run of the command has."""

    def __init__(self, folder, game="Base", **options):
        self.study = Study(records.Game.from_board(Board(game, **options)))
        super().__init__(self.study, quick_review, Store(folder))

    def do(self, action, **fields):
        with self.changing() as study:
            commands.carry_out(
                study, {"do": action, "node": study.outline.id(study.node), **fields}
            )

    def open(self, text):
        with self.changing() as study:
            study.open(*records.loads(text))

    def each_saved(self):
        """Resumes each line of the list in turn, the latest first."""
        for line in self.saved():
            self.resume(line["name"])
            yield self.study

    def saved_comments(self):
        return sorted("".join(each.record().comments.values()) for each in self.each_saved())


@contextmanager
def running(*arguments, **environment):
    """Gives the command's address, and then kills it with no chance to clean up."""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "text": True}
    with subprocess.Popen([*BOARD, *arguments], env=os.environ | environment, **pipes) as process:
        try:
            yield process.stdout.readline().strip()
        finally:
            process.kill()


def post(address, path, request=None, name=None):
    query = urlsplit(address).query + (f"&name={name}" if name else "")
    return json.loads(ask(address, "POST", path, json.dumps(request), query=query)[1])


def test_a_comment_is_offered_again_after_the_command_is_killed(tmp_path):
    with running(STACKED, "--no-browser", HIVE_CORE_HOME=str(tmp_path)) as address:
        post(address, "/do", {"do": "comment", "node": 2, "text": "Solide: é 蜂"})
    with running("--no-browser", HIVE_CORE_HOME=str(tmp_path)) as address:
        (line,) = post(address, "/saved")["answer"]["saved"]
        nodes = post(address, "/saved", name=line["name"])["view"]["nodes"]
    assert (len(nodes), nodes["2"]["comment"]) == (8, "Solide: é 蜂")


def test_the_folder_is_the_user_s_data_folder_but_never_in_a_test(monkeypatch):
    from platformdirs import user_data_path

    usual = user_data_path("hive-core", appauthor=False) / "board"
    assert Store().folder != usual
    monkeypatch.delenv("HIVE_CORE_HOME")
    assert Store().folder == usual


def test_opening_or_starting_a_game_discards_no_other(tmp_path):
    board = Sitting(tmp_path, STACKED)
    board.do("comment", text="first")
    board.open(WON)
    board.do("begin", **NEW)
    board.do("move", piece="wS1", to=[0, 0])
    board.do("begin", **NEW)
    games = [study.record() for study in Sitting(tmp_path).each_saved()]
    expected = [(1, {}), (len(Board(WON).history), {}), (7, {7: "first"})]
    assert sorted((len(game.moves), game.comments) for game in games) == sorted(expected)


def test_looking_saves_nothing_and_a_game_keeps_one_file(tmp_path):
    board = Sitting(tmp_path, STACKED)
    for mode in ("setup", "analyse"):
        board.do("switch", mode=mode)
    board.do("go", node=3)
    assert list(tmp_path.iterdir()) == []
    board.do("comment", text="one")
    board.do("delete")
    board.do("restore")
    (file,) = tmp_path.iterdir()
    assert board.saved() == []

    later = Sitting(tmp_path)
    assert (later.saved_comments(), [*tmp_path.iterdir()]) == (["one"], [file])
    later.do("comment", text=" two")
    assert Sitting(tmp_path).saved_comments() == ["onetwo"]


@pytest.mark.parametrize("options", [{}, {"tournament": True, "repetition": False}])
@pytest.mark.parametrize("game", [STACKED, PAST_REPETITION, Board(STACKED).position_string()])
def test_a_game_comes_back_whole(tmp_path, game, options):
    board = Sitting(tmp_path, game, **options)
    board.do("name", color="white", text=HOSTILE)
    board.do("go", node=0)
    board.do("comment", text="a {b} \ud800\n\n[c]")
    move = board.study.board().legal_moves()[-1]
    board.do("move", piece=str(move.piece), to=[*move.to])
    board.do("mark", sign="!?")
    (study,) = Sitting(tmp_path).each_saved()
    assert study.record() == board.study.record()
    assert study.board().tournament == board.study.board().tournament
    assert study.board().repetition == board.study.board().repetition


def test_an_unfinished_set_up_comes_back(tmp_path):
    board = Sitting(tmp_path, STACKED, tournament=True)
    board.do("switch", mode="setup")
    board.do("put", piece="bA1", to=[9, 9])
    board.do("describe", turn="white", game="Base+P", moved="bQ")
    (study,) = Sitting(tmp_path).each_saved()
    assert (study.mode, vars(study.draft)) == ("setup", vars(board.study.draft))


def test_two_boards_that_change_one_game_keep_both_versions(tmp_path):
    first, second = Sitting(tmp_path, STACKED), Sitting(tmp_path)
    first.do("comment", text="shared")
    (line,) = second.saved()
    second.resume(line["name"])
    for text in ("a", "b"):
        first.do("comment", text=f"first {text}")
        second.do("comment", text=f"second {text}")
    assert Sitting(tmp_path).saved_comments() == ["first b", "second b"]
    with pytest.raises(HiveError, match="another board has changed this"):
        second.resume(line["name"])


def test_a_failed_save_is_shown_and_made_good_later(tmp_path):
    folder = tmp_path / "saved"
    folder.write_text("a file is in the way")
    board = Sitting(folder, STACKED)
    board.do("comment", text="first")
    assert f"can't write to {folder}: " in board.view()["saveProblem"]
    board.open(WON)
    board.do("comment", text="second")
    board.do("begin", **NEW)
    assert board.saved_comments() == ["first", "second"]
    folder.unlink()
    board.do("go", node=0)
    assert board.view()["saveProblem"] == ""
    assert Sitting(folder).saved_comments() == ["first", "second"]


def test_a_file_that_cannot_be_read_is_named_and_left_alone(tmp_path):
    texts = {"a.json": "{", "b.json": "[]", "c.json": '{"version": 2}', "d.json": '{"version": 1}'}
    for name, text in texts.items():
        (tmp_path / name).write_text(text)
    board = Sitting(tmp_path)
    assert ["error" in line for line in board.saved()] == [False, True, True, True]
    for name in texts:
        with pytest.raises(HiveError, match=f"{name} (is damaged|has version 2)"):
            board.resume(name)
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == texts


def test_only_a_listed_name_is_opened(tmp_path):
    Sitting(tmp_path, STACKED).do("comment", text="elsewhere")
    (file,) = tmp_path.iterdir()
    (tmp_path / "saved").mkdir()
    for name in (str(file), f"../{file.name}"):
        with pytest.raises(HiveError):
            Sitting(tmp_path / "saved").resume(name)


def test_files_of_version_1_open(tmp_path):
    shutil.copytree(STORED / "board-1", tmp_path, dirs_exist_ok=True)
    studies = Sitting(tmp_path).each_saved()
    draft = next(studies).draft
    assert (draft.stacks, draft.turn) == ({(0, 0): ["wQ", "bB1"], (3, 0): ["bQ"]}, "black")
    assert (draft.game_type, draft.last_moved) == ("Base+P", "wQ")
    game = next(studies).record()
    assert (game.moves, game.board().tournament) == (Board(STACKED).history, True)
    assert (game.comments, game.tags["White"], [*variations(game)]) == ({7: "Solid"}, "Zoë", [1])


@posix_only
def test_the_files_are_private_under_any_umask(tmp_path):
    before = os.umask(0)
    try:
        Sitting(tmp_path / "saved", STACKED).do("comment", text="mine")
    finally:
        os.umask(before)
    modes = {stat.S_IMODE(path.stat().st_mode) for path in tmp_path.rglob("*")}
    assert modes == {0o700, 0o600}


@posix_only
def test_the_browser_is_given_a_private_file_that_lasts_until_the_first_visit(tmp_path):
    browser, told = tmp_path / "browser", tmp_path / "told"
    browser.write_text(f'#!/bin/sh\necho "$@" > "{told}"\n')
    browser.chmod(0o700)
    with running(BROWSER=str(browser), HOME=str(tmp_path)) as address:
        words = wait_until(lambda: told.exists() and told.read_text().strip())
        assert address.partition("token=")[2] not in words
        file = Path(url2pathname(urlsplit(words).path))
        assert (stat.S_IMODE(file.stat().st_mode), address in file.read_text()) == (0o600, True)
        assert ask(address, "GET", "/")[0] == 200
        wait_until(lambda: not file.exists())


def test_with_no_place_for_that_file_no_browser_is_started(tmp_path, monkeypatch, capsys):
    opened = []
    monkeypatch.setattr(launch.webbrowser, "open", opened.append)
    monkeypatch.setattr(Path, "home", lambda: tmp_path / "missing")
    with launch.browsing("http://127.0.0.1:1/?token=secret", Event()):
        assert "Open the address yourself" in capsys.readouterr().err
    assert opened == []
