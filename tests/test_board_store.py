"""The live board's saved work, and how the command starts a browser."""

import json
import os
import shutil
import stat
import sys
from contextlib import suppress
from pathlib import Path
from threading import Event
from urllib.parse import urlsplit
from urllib.request import url2pathname

import pytest
from game_trees import variations
from live_board import ask, quick_review, running, wait_until
from short_games import HOSTILE, PAST_REPETITION, STACKED, WON

from hive_core import Board, HiveError, records
from hive_core._browser import commands, launch, library
from hive_core._browser.live import LiveStudy
from hive_core._browser.pgn_file import PgnFile
from hive_core._browser.shelves import Archive
from hive_core._browser.store import Store
from hive_core._browser.study import Study

STORED = Path(__file__).parent / "stored"
NEW = {"opponent": "friend", "game": "Base", "tournament": False, "clock": None}
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX modes or scripts")


class Sitting(LiveStudy):
    """A board with no server, as one run of the command has."""

    def __init__(self, folder, game="Base", shelves=(), **options):
        self.study = Study(records.Game.from_board(Board(game, **options)))
        super().__init__(self.study, quick_review, Store(folder), shelves)

    def do(self, action, **fields):
        with self.changing() as study:
            commands.carry_out(
                study, {"do": action, "node": study.outline.id(study.node), **fields}
            )

    def open(self, text):
        with self.changing() as study:
            study.open(*records.loads(text))

    def games(self, action, **fields):
        return library.carry_out(self, {"do": action, **fields})

    def saved(self, shelf=0, text="", offset=0):
        return self.games("list", shelf=shelf, text=text, offset=offset)["games"]

    def resume(self, id, shelf=0):
        self.games("open", shelf=shelf, id=id, ply=None)

    def each_saved(self):
        """Resumes each line of the list in turn, the latest first."""
        for line in self.saved():
            self.resume(line["id"])
            yield self.study

    def saved_comments(self):
        return sorted("".join(each.record().comments.values()) for each in self.each_saved())


def post(address, path, request=None):
    return json.loads(ask(address, "POST", path, json.dumps(request))[1])


def archive(path):
    return Archive(path.name, lambda bad: records.read(path, on_error=bad), PgnFile(path))


def test_a_comment_is_offered_again_after_the_command_is_killed(tmp_path):
    with running(STACKED, "--no-browser", HIVE_CORE_HOME=str(tmp_path)) as address:
        post(address, "/do", {"do": "comment", "node": 2, "text": "Solide: é 蜂"})
    with running("--no-browser", HIVE_CORE_HOME=str(tmp_path)) as address:
        listing = {"do": "list", "shelf": 0, "text": "", "offset": 0}
        (line,) = post(address, "/games", listing)["answer"]["games"]
        opening = {"do": "open", "shelf": 0, "id": line["id"], "ply": None}
        nodes = post(address, "/games", opening)["view"]["nodes"]
    assert (len(nodes), nodes["2"]["comment"]) == (8, "Solide: é 蜂")


def test_the_folder_is_the_user_s_data_folder_but_never_in_a_test(monkeypatch):
    from platformdirs import user_data_path

    usual = user_data_path("hive-core", appauthor=False) / "games.db"
    assert Store().path != usual
    monkeypatch.delenv("HIVE_CORE_HOME")
    assert Store().path == usual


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


def test_looking_saves_nothing_and_a_game_keeps_one_row(tmp_path):
    board = Sitting(tmp_path, STACKED)
    for mode in ("setup", "analyse"):
        board.do("switch", mode=mode)
    board.do("go", node=3)
    assert list(tmp_path.iterdir()) == []
    board.do("comment", text="one")
    board.do("delete")
    board.do("undo")
    later = Sitting(tmp_path)
    assert later.saved_comments() == ["one"]
    later.do("comment", node=3, text="two")
    assert Sitting(tmp_path).saved_comments() == ["two"]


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
    second.resume(line["id"])
    for text in ("a", "b"):
        first.do("comment", text=f"first {text}")
        second.do("comment", text=f"second {text}")
    assert Sitting(tmp_path).saved_comments() == ["first b", "second b"]
    second.games("forget", id=line["id"])
    first.do("comment", text="first c")
    assert Sitting(tmp_path).saved_comments() == ["first c", "second b"]


def test_a_failed_save_is_shown_and_made_good_later(tmp_path):
    folder = tmp_path / "saved"
    folder.write_text("a file is in the way")
    board = Sitting(folder, STACKED)
    board.do("comment", text="first")
    assert f"can't write to {folder}" in board.view()["saveProblem"]
    board.open(WON)
    board.do("comment", text="second")
    board.do("begin", **NEW)
    folder.unlink()
    board.do("go", node=0)
    assert board.view()["saveProblem"] == ""
    assert Sitting(folder).saved_comments() == ["first", "second"]


def test_an_old_file_that_cannot_be_read_is_named_and_left_alone(tmp_path):
    texts = {"a.json": "{", "b.json": "[]", "c.json": '{"version": 2}', "d.json": '{"version": 1}'}
    (folder := tmp_path / "board").mkdir()
    for name, text in texts.items():
        (folder / name).write_text(text)
    problems = Sitting(tmp_path).games("list", shelf=0, text="", offset=0)["problems"]
    assert all(name in problem for name, problem in zip(texts, problems, strict=True))
    assert {file.name: file.read_text() for file in folder.iterdir()} == texts


@pytest.mark.parametrize("junk", [None, -1, 10**30, 1.5, "../games.db", "\ud800", [], [None], {}])
def test_a_spoiled_request_is_refused_or_answered(tmp_path, junk):
    board = Sitting(tmp_path, STACKED)
    board.do("comment", text="mine")
    fields = {"shelf": 0, "id": 1, "ply": 0, "text": "", "offset": 0, "player": "", "color": ""}
    fields |= {"ids": [1], "anyway": False, "after": ""}
    for action in ("list", "explore", "open", "write", "next", "page"):
        for name in fields:
            with suppress(HiveError):
                board.games(action, **fields | {name: junk})
    assert board.saved_comments() == ["mine"]


def test_an_archive_is_listed_in_its_order_with_its_twins_and_bad_games(tmp_path):
    path = tmp_path / "many.pgn"
    games = [f'[White "Player {number // 2}"]\n1. wS1\n' for number in range(260)]
    path.write_text("\n".join(['[White "Bad"]\n1. bQ\n', *games]))
    board = Sitting(tmp_path, shelves=[archive(path)])
    board.resume(260, shelf=1)
    assert board.study.record() == records.loads(games[-1])[0]
    listed = board.games("list", shelf=1, text="", offset=250)
    assert (listed["total"], len(listed["problems"])) == (260, 1)
    assert [line["id"] for line in listed["games"]] == [*range(251, 261)]
    assert [line["id"] for line in board.saved(1, "PLAYER 77")] == [155, 156]
    assert board.saved() == []
    board.close()


@pytest.mark.parametrize(("start", "ending"), [("", "\n"), ("", "\r"), ("\ufeff", "\r\n")])
def test_saving_back_changes_only_that_game_and_asks_if_the_file_changed(tmp_path, start, ending):
    def text_of(*parts):
        return (start + "".join(parts).replace("\n", ending)).encode()

    path, first = tmp_path / "club.pgn", '[White "Bad"]\n1. bQ\n\n'
    twin, rest = '[White "Zoë"]\n1. wS1 2. bS1 wS1-\n', '\n# Round 2\n[White "C"]\n1. wG1\n'
    path.write_bytes(text_of(first, twin, twin, rest))
    board = Sitting(tmp_path, shelves=[archive(path)])
    board.resume(2, shelf=1)
    for comment in ("one", "two"):
        board.do("comment", text=comment)
        assert board.games("write", anyway=False) == {}
        assert path.read_bytes() == text_of(first, twin, records.dumps(board.study.record()), rest)

    theirs = path.read_bytes().replace(b"two", b"theirs")
    path.write_bytes(theirs)
    board.do("comment", text="mine")
    assert "has changed on disk" in board.games("write", anyway=False)["changed"]
    assert path.read_bytes() == theirs
    board.games("write", anyway=True)
    comments = [game.comments.get(2) for game in records.read(path, on_error=id)]
    assert comments == [None, "theirs", None, "mine"]
    board.close()


def test_a_game_without_tags_is_saved_back_under_its_heading(tmp_path):
    (path := tmp_path / "notes.pgn").write_text("# From the club\nBase+M\n1. wS1\n-----\n")
    board = Sitting(tmp_path, shelves=[archive(path)])
    board.resume(1, shelf=1)
    board.do("comment", text="mine")
    board.games("write", anyway=False)
    assert path.read_text() == f"# From the club\n{records.dumps(board.study.record())}-----\n"
    board.close()


def test_files_of_version_1_are_taken_in_once(tmp_path):
    shutil.copytree(STORED / "board-1", tmp_path / "board")
    assert len(Sitting(tmp_path).saved()) == len(Sitting(tmp_path).saved()) == 2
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
