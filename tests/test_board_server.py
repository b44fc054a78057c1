"""The live board without a browser: its command, its guards, and what each request does."""

import json
import math
import os
import random
import re
import socket
import subprocess
import sys
import threading
from contextlib import closing
from urllib.parse import urlsplit

import pytest
from consoles import INTERRUPTIBLE, press_ctrl_c
from faulty_engine import IDLE_STUN
from game_trees import variations
from live_board import ask, engine_threads, quick_review, wait_until
from live_board import serve as serve
from short_games import MISSED, PAST_REPETITION, REPEATED, STACKED, WIN_IN_ONE, WINNING_MOVE

from hive_core import Board, Color, HiveError, records, search
from hive_core._browser import commands, contest, view
from hive_core._browser.live import LiveStudy
from hive_core._browser.server import MOST_BYTES
from hive_core._browser.store import Store
from hive_core._browser.study import MARKS, Study
from hive_core.cli import main

ROUTES = [
    ("GET", "/"),
    ("GET", "/board.js"),
    ("GET", "/events"),
    ("POST", "/do"),
    ("POST", "/open"),
    ("POST", "/games"),
]
DELETE = json.dumps({"do": "delete", "node": 1})
FRIENDS = {"do": "begin", "opponent": "friend", "game": None, "clock": None}


def study_of(text, **about):
    return Study(records.Game.from_board(Board(text), **about))


def do(study, action, **fields):
    return commands.carry_out(study, {"do": action, **fields})


def play(study, *texts):
    for text in texts:
        study.move(study.node, study.board().parse_uhp(text))


def test_the_command_prints_its_address_first_and_the_changed_game_last():
    command = [sys.executable, "-m", "hive_core", "board", STACKED, "--ply", "2", "--no-browser"]
    narrow_locale = {"env": os.environ | {"PYTHONIOENCODING": "cp1252"}, "encoding": "utf-8"}
    with subprocess.Popen(
        command, stdout=-1, stderr=-1, **narrow_locale, **INTERRUPTIBLE
    ) as process:
        try:
            address = process.stdout.readline().strip()
            assert re.fullmatch(r"http://127\.0\.0\.1:\d+/\?token=[\w-]{32}", address)
            comment = json.dumps({"do": "comment", "node": 2, "text": "Solide: é 蜂"})
            assert json.loads(ask(address, "POST", "/do", comment)[1])["view"]["node"] == 2
        finally:
            press_ctrl_c(process)
        output, errors = process.communicate(timeout=60)
    assert (process.returncode, errors.count("\n")) == (130, 1)
    (game,) = records.loads(output)
    assert (game.moves, game.comments) == (Board(STACKED).history, {2: "Solide: é 蜂"})


def test_a_port_that_is_taken_or_impossible_is_an_error(serve, capsys):
    port = serve().server_address[1]
    for wrong, words in [(port, f"can't listen on port {port}: "), (70000, "65535 or less")]:
        assert main(["board", "--no-browser", "--port", str(wrong)]) == 1
        out, err = capsys.readouterr()
        assert (out, words in err) == ("", True)


@pytest.mark.parametrize(("method", "path"), ROUTES)
def test_every_route_needs_the_token_this_host_and_no_other_origin(serve, method, path):
    server = serve(STACKED)
    host, port = server.socket.getsockname()
    assert host == "127.0.0.1"
    body = {"/do": DELETE, "/open": "Base;;;wQ", "/games": "{}"}.get(path)
    wrong = [
        {"query": query} for query in ("", "token=", f"token={server.token[:-1]}", "token=%ff")
    ]
    hosts = [f"example.test:{port}", host, f"{host}:{port}.example.test", ""]
    wrong += [{"headers": {"Host": name}} for name in hosts]
    origins = ["http://example.test", "null", f"http://{host}", f"https://{host}:{port}"]
    wrong += [{"headers": {"Origin": origin}} for origin in origins]
    for difference in wrong:
        status, text = ask(server.address, method, path, body, **difference)
        assert (status, server.token in text) == (403, False), difference
    assert len(server.session.view()["nodes"]) == 8

    if path != "/events":
        own = {"Host": f"localhost:{port}", "Origin": f"http://localhost:{port}"}
        assert ask(server.address, method, path, body, own)[0] == 200
        assert (len(server.session.view()["nodes"]) < 8) == (path in ("/do", "/open"))


def test_a_request_s_size_is_limited_before_it_is_read(serve):
    address = serve().address
    for length, status in [(MOST_BYTES + 1, 413), ("9" * 5000, 413), (-1, 411), ("x", 411)]:
        assert ask(address, "POST", "/open", headers={"Content-Length": length})[0] == status
    assert ask(address, "POST", "/open", headers={"Transfer-Encoding": "chunked"})[0] == 411
    for body in (b"{", b"\xff", b"[" * 100_000):
        assert ask(address, "POST", "/do", body) == (400, "A command must be JSON.\n")


def test_no_request_reads_a_file_that_it_names(serve, tmp_path):
    server, path = serve("Base"), tmp_path / "game.pgn"
    path.write_text(STACKED)
    for name in (path.as_posix(), "/page.html", "/../server.py", "/assets/board.js", "/do"):
        assert ask(server.address, "GET", name)[0] == 404
    for name in (str(path), path.as_uri()):
        assert "error" in json.loads(ask(server.address, "POST", "/open", name)[1])
    assert len(server.session.view()["nodes"]) == 1


def test_a_closed_tab_stops_its_review(serve):
    def endless(game, effort, on_progress):
        while not threading.Event().wait(0.01):
            on_progress(0, 1)

    server = serve(STACKED, reviewer=endless)
    ask(server.address, "POST", "/do", json.dumps({"do": "review"}))
    assert not engine_threads()
    with socket.create_connection(server.server_address) as tab:
        host = urlsplit(server.address).netloc
        tab.sendall(f"GET /events?token={server.token} HTTP/1.1\r\nHost: {host}\r\n\r\n".encode())
        wait_until(engine_threads)
    wait_until(lambda: not engine_threads())


def test_the_oldest_of_too_many_tabs_is_told_so():
    study = study_of("Base")
    study.options["engine"] = False
    session = LiveStudy(study, quick_review, Store())
    tabs = [session.events() for _ in range(5)]
    assert all("view" in next(tab) for tab in tabs)
    assert list(tabs[0]) == [{"dismissed": True}]
    assert "view" in next(tabs[1])


def test_the_clock_adds_increments_and_runs_only_while_the_game_is_watched(monkeypatch):
    now = [0.0]
    monkeypatch.setattr(contest, "monotonic", lambda: now[0])
    study = study_of("Base")
    session = LiveStudy(study, quick_review, Store())

    def after(seconds, action=None, **fields):
        now[0] += seconds
        with session.changing():
            if action:
                do(study, action, node=study.outline.id(study.node), **fields)
        return [study.contest.clock.left(color) for color in Color]

    study.options["engine"] = False
    commands.carry_out(study, FRIENDS | {"clock": [600, 5]})
    with closing(session.events()) as tab:
        next(tab)
        assert after(50, "move", piece="wS1", to=[0, 0]) == [600, 600]
        assert after(20, "move", piece="bS1", to=[1, 0]) == [600, 585]
        assert after(10, "switch", mode="analyse") == [590, 585]
        assert after(900, "switch", mode="play") == [590, 585]
    assert after(900) == [590, 585]
    with closing(session.events()) as tab:
        next(tab)
        with pytest.raises(HiveError, match="the game is over"):
            after(590, "move", piece="wQ", to=[-1, 0])
    assert (study.contest.ending, study.record().result) == ("Black wins on time", "BlackWins")


def test_the_engine_s_turn_is_not_the_user_s_and_it_takes_its_win():
    study = study_of(WIN_IN_ONE)
    commands.carry_out(study, FRIENDS | {"opponent": "engine", "side": "black", "level": 5})
    assert view.of_study(study)["moves"] == {}
    with pytest.raises(HiveError, match="the engine's turn"):
        play(study, WINNING_MOVE)
    session = LiveStudy(study, quick_review, Store())
    with closing(session.events()) as tab:
        ending = wait_until(lambda: next(tab).get("view", {}).get("contest", {}).get("ending"))
    assert ending == "White wins: the black Queen is surrounded"


@pytest.mark.parametrize(("win_in", "turn", "shown"), [(1, "white", 1.0), (1, "black", 0.0)])
def test_scores_are_for_white(win_in, turn, shown):
    board = Board(WIN_IN_ONE)
    if turn == "black":
        other = {"w": "b", "b": "w"}
        stacks = {at: [other[p[0]] + p[1:] for p in stack] for at, stack in board.stacks().items()}
        board = Board.from_stacks(stacks, turn=turn, game="Base")
    (line,) = view.of_lines(board, [search(board, depth=2)])["lines"]
    assert (line["expected"], line["headline"]) == (shown, f"{turn.title()} wins in {win_in}")


def test_a_repetition_draws_a_game_in_play_but_a_record_may_go_past_one():
    study = study_of("Base")
    commands.carry_out(study, FRIENDS)
    play(study, *REPEATED.split(";")[3:])
    assert (study.contest.ending, study.record().result) == ("Draw by repetition", "Draw")
    do(study, "take-back")
    assert (study.contest.ending, study.record().result, study.node.ply) == ("", None, 11)
    assert study_of(PAST_REPETITION).record().moves == Board(PAST_REPETITION).history


def test_a_repetition_that_the_players_passed_by_is_no_draw():
    study = study_of(PAST_REPETITION)
    do(study, "go", node=len(Board(REPEATED).history))
    assert view.of_study(study)["outcome"] is None
    other = next(m for m in study.board().legal_moves() if m.piece.bug == "A")
    study.move(study.node, other)

    unclaimed = Board(REPEATED)
    unclaimed.decline_draw()
    study = Study(records.Game.from_board(unclaimed))
    commands.carry_out(study, FRIENDS)
    study.move(study.node, other)


def test_a_stun_that_takes_no_move_away_does_not_delay_the_draw():
    study = study_of("Base+M")
    commands.carry_out(study, FRIENDS)
    play(study, *IDLE_STUN)
    assert study.contest.ending == "Draw by repetition"


def test_variations_nest_no_deeper_than_a_record_can_hold():
    study = Study(records.Game.from_board(Board("Base;;;wQ;bQ wQ-", repetition=False)))

    def branch():
        at, (first, second, *_) = study.node, study.board().moves_of(f"{study.board().turn[0]}Q")
        at.add(first)
        study.move(at, second)

    for _ in range(records.MAX_VARIATION_DEPTH):
        branch()
    with pytest.raises(HiveError, match="nested past the limit of 50"):
        branch()
    game = study.record()
    with pytest.raises(HiveError, match="nested past the limit of 50"):
        study.find(0).add("wA1").promote()
    do(study, "delete", node=max(study.outline.nodes()))
    assert study.record() == game
    assert records.loads(records.dumps(game)) == [game]


def test_a_second_review_repeats_no_remark_or_variation():
    study = study_of(MISSED)
    written = []
    for _ in range(2):
        study.begin_review()
        study.end_review(quick_review(study.record(), None, None))
        written.append(records.dumps(study.record()))
        study.open(*records.loads(written[-1]))
        assert view.of_study(study)["accuracy"]["white"] < 100
    assert written[0] == written[1]
    assert "Better: wQ -bQ" in written[0]


def test_undo_and_redo_go_step_by_step():
    study = study_of(STACKED)
    steps = [
        [{"do": "follow", "node": 2, "moves": ["wA1 -wS1"]}],
        [{"do": "promote", "node": 8}],
        [{"do": "delete", "node": 3}],
        [{"do": "comment", "node": 1, "text": text} for text in ("S", "So", "Solid")],
        [{"do": "mark", "node": 1, "sign": "!"}, {"do": "go", "node": 2}],
        [{"do": "shape", "node": 2, "shape": [[0, 0], [1, 0], "red"]}],
        [FRIENDS],
    ]
    states = [study.record()]
    for requests in steps:
        for request in requests:
            commands.carry_out(study, request)
        states.append(study.record())
    for action, expected in [("undo", states[-2::-1]), ("redo", states[1:])]:
        for state in expected:
            do(study, action)
            assert study.record() == state
        with pytest.raises(HiveError, match=f"nothing to {action}"):
            do(study, action)


def test_a_take_back_keeps_its_line_but_not_as_the_game():
    study = study_of("Base")
    commands.carry_out(study, FRIENDS)
    play(study, "wS1", "bS1 wS1-")
    do(study, "take-back")
    do(study, "go", node=2)
    play(study, "bG1 wS1-", "wQ -wS1")
    do(study, "take-back")
    do(study, "resign")
    game = study.record()
    assert (game.moves, game.result) == (Board("Base;;;wS1;bG1 wS1-").history, "BlackWins")
    ends = {node.move.piece for node in game.root.walk() if not node.children}
    assert ends == {"bG1", "bS1", "wQ"}


def test_a_comment_on_a_reviewed_move_keeps_the_review():
    study = study_of(MISSED)
    study.begin_review()
    study.end_review(quick_review(study.record(), None, None))
    do(study, "go", node=9)
    assert view.of_study(study)["ownComment"] == ""
    do(study, "comment", node=9, text="Oh no")
    reopened = view.of_study(Study(study.record(), 9))
    assert (reopened["ownComment"], reopened["nodes"][9]["verdict"]) == ("Oh no", "missed_win")


def test_no_request_names_a_program():
    study = study_of("Base")
    against = FRIENDS | {"opponent": "engine", "side": "white", "level": 1}
    for engine in ("python", 1, -1):
        for request in (against | {"program": engine}, {"do": "analyst", "engine": engine}):
            with pytest.raises(HiveError):
                commands.carry_out(study, request)


def random_request(study, dice):
    """Mostly what a page would send, and now and then with one field spoiled."""
    shown = view.of_study(study)
    node, piece = dice.choice([*shown["nodes"]]), dice.choice([*shown["moves"]] or ["wQ"])
    to = [*dice.choice(shown["moves"].get(piece) or [(0, 0)])]
    move = {"do": "put" if study.mode == "setup" else "move", "piece": piece, "to": to}
    actions = "go promote delete comment mark take-back resign draw accept remove why pass"
    actions += " undo undo redo shape retry solution answer analyst"
    request = {
        "do": dice.choice([*actions.split(), "go", "go", "switch", "switch", "describe", "follow"]),
        "node": node,
        "piece": piece,
        "text": "Why {not}?",
        "sign": dice.choice(MARKS),
        "mode": dice.choice(["play", "analyse", "analyse", "setup"]),
        "turn": dice.choice(["white", "black"]),
        "game": dice.choice(["Base+MLP", "Base+M"]),
        "moved": dice.choice(["", piece]),
        "shape": [to, [0, 0], "red"],
        "color": None,
        "engine": 0,
        "moves": ["wA1 -wQ", "bA1 bQ-"],
    }
    choices = [
        request,
        move | {"node": study.outline.id(study.node)},
        FRIENDS | {"clock": [600, 1]},
    ]
    request = dice.choices(choices, [45, 54, 1])[0]
    if dice.random() < 0.15:
        junk = [None, -1, 10**30, 1.5, "", "wZ", "\ud800", [], [10**30, 0], [math.nan, 1], {}, True]
        request = request | {dice.choice([*request]): dice.choice(junk)}
    return request


@pytest.mark.parametrize("seed", range(4))
def test_any_request_works_or_changes_nothing_and_the_tree_survives_as_pgn(seed):
    study, dice, refused, branched = study_of(STACKED), random.Random(seed), 0, 0
    for _ in range(400):
        before, request = view.of_study(study), random_request(study, dice)
        try:
            commands.carry_out(study, request)
        except HiveError:
            refused += 1
            assert view.of_study(study) == before, request
        game = study.record()
        branched += bool(variations(game))
        assert records.loads(records.dumps(game)) == [game], request
        assert len([*game.root.walk()]) == len(study.outline.nodes())
        if study.contest:
            assert study.contest.turn is study.contest.tip.board().turn
            assert study.find(study.outline.id(study.contest.tip)) is study.contest.tip
    assert 20 < refused < 300
    assert branched > 20
