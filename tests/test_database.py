"""The database: what it stores, finds and counts, and how it survives faults."""

import datetime
import random
import shutil
import signal
import sqlite3
import subprocess
import sys
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import stored_samples as samples
from short_games import REPEATED, WON

from hive_core import Board, Engine, Hex, HiveError, Move, RecordError, records, review
from hive_core.database import ConflictError, Database, _database, _writing, is_database

RESULTS = ["WhiteWins", "BlackWins", "Draw", "*"]
LINE = "Base;;;wG1;bA1 wG1-;wQ \\wG1;bQ bA1/"
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and limits")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def games():
    with Database("club.db") as opened:
        yield opened


def game(text=LINE, **tags):
    return records.Game.from_board(Board(text), tags=tags)


def random_games(count, seed=0, plies=10):
    """With few kinds of piece at first, so that they transpose, in every orientation."""
    chance = random.Random(seed)
    for number in range(count):
        board = Board(chance.choice(["Base", "Base", "Base+P"]))
        while board.ply < plies and not board.outcome:
            moves = board.legal_moves()
            usual = [move for move in moves if str(move.piece)[1] in "AQ" and board.ply < 6]
            board.push(chance.choice(usual or moves))
        white, black = chance.sample(["Ann", "Bo", "Cy"], 2)
        tags = {"White": white, "Black": black, "Round": f"{seed}.{number}"}
        tags["Result"] = "Draw" if board.outcome else chance.choice(RESULTS)
        yield records.Game.from_board(board, tags=tags)


def mirrored(original):
    board = Board(original.game_type)
    for move in original.moves:
        board.push(Move(move.piece, Hex(move.to[1], move.to[0])))
    return records.Game.from_board(board, tags=original.tags)


def after(board, move):
    child = board.copy()
    child.push(move)
    return child.canonical_key()


def check_explorer(games, stored, **filters):
    """Compare with a count that knows a move only by the position that it leads to."""
    counts, reached, boards = defaultdict(lambda: defaultdict(Counter)), Counter(), {}
    for each in stored:
        seen = set()
        for ply in range(len(each.moves) + 1):
            board = each.board(ply)
            if (key := (board.game_type, board.canonical_key())) not in seen:
                seen.add(key)
                boards[key] = board
                reached[key] += 1
                if ply < len(each.moves):
                    counts[key][after(board, each.moves[ply])][each.result] += 1
    assert boards
    for key, board in boards.items():
        rows = games.explore(board, **filters)
        assert [row.games for row in rows] == sorted((row.games for row in rows), reverse=True)
        assert len({board.pack_move(row.move, canonical=True) for row in rows}) == len(rows)
        found = defaultdict(lambda: np.zeros(4, int))
        for row in rows:
            found[after(board, row.move)] += row.games, row.white_wins, row.draws, row.black_wins
        assert {child: tuple(sums) for child, sums in found.items()} == {
            child: (n.total(), n["WhiteWins"], n["Draw"], n["BlackWins"])
            for child, n in counts[key].items()
        }
        assert games.count(board, **filters) == reached[key]


def query(text, path="club.db"):
    with closing(sqlite3.connect(path)) as sql, sql:
        return sql.execute(text).fetchall()


@pytest.mark.parametrize("small_batch", [0, 10**6])
def test_the_explorer_stays_right_through_every_change(games, monkeypatch, small_batch):
    monkeypatch.setattr(_writing, "_SMALL_BATCH", small_batch)
    monkeypatch.setattr("hive_core.database._filters._MANY_GAMES", 20)
    stored = dict(enumerate(random_games(150), 1))
    for part in range(1, 6), range(6, 140), range(140, 151):
        assert games.add(stored[id] for id in part) == len(part)
    for id, other in zip(range(1, 60, 3), random_games(20, seed=1), strict=True):
        games.replace(id, other)
        stored[id] = other
        games.delete(id + 1)
        del stored[id + 1]
        stored[id + 2].tags["Result"] = "Draw"
        games.replace(id + 2, stored[id + 2])
        stored[games.insert(other)] = other
        longer = games.get(id + 80)
        longer.root.line()[id % 7 + 1].remove()
        games.replace(id + 80, longer)
        end = longer.root.line()[-1]
        end.add(end.board().legal_moves()[0])
        games.replace(id + 80, longer)
        stored[id + 80] = longer
    assert query("SELECT count(DISTINCT key) FROM totals")[0][0] > 3
    assert list(games.find()) == list(stored.values())
    check_explorer(games, stored.values())
    as_white = [each for each in stored.values() if each.tags["White"] == "Bo"]
    check_explorer(games, as_white, player="Bo", color="white")
    for id in stored:
        games.delete(id)
    assert query("SELECT key FROM totals UNION SELECT key FROM positions") == []
    assert games.insert(game()) == max(stored) + 1


def test_the_explorer_gives_only_moves_that_the_board_allows(games):
    games.add([game("Base;;;wQ"), game("Base;;;wG1"), game("Base+M;;;wM")])
    assert len(games.explore(Board("Base"))) == 2
    assert [str(row.move.piece) for row in games.explore(Board("Base", tournament=True))] == ["wG1"]


def test_a_game_counts_once_in_a_position_that_it_repeats(games):
    games.add(game(REPEATED))
    for ply in range(len(Board(REPEATED).history)):
        assert [row.games for row in games.explore(game(REPEATED).board(ply))] == [1]
    assert games.explore(Board(REPEATED)) == []


def test_a_game_is_stored_once_in_any_format_and_gains_what_it_lacked(games):
    tagged = game(White="Ann", Black="Bo", Date="2024.05.01", Result="1-0")
    assert games.add(records.loads(LINE)) == 1
    assert games.add([mirrored(tagged), tagged, *records.loads(records.dumps(tagged, "link"))]) == 0
    assert games.add(game(White="ann", Date="2024-5-1", Result="WhiteWins", Site="?")) == 0
    assert games.add(records.loads(records.dumps(tagged).replace("2. ", "{Good.}\n2. "))) == 0
    (stored,) = games.find(player="Ann")
    assert (stored.result, dict(stored.comments)) == ("WhiteWins", {1: "Good."})
    check_explorer(games, [tagged])


@pytest.mark.parametrize("tag", ["White", "Date", "Round", "SgfDate"])
def test_two_real_games_with_the_same_moves_are_two(games, tag):
    both = [game(Black="Bo", **{tag: "2023"}), game(Black="Bo", Event="Cup", **{tag: "2024"})]
    assert games.add([game(), *both]) == 2
    assert games.add([*both, game()]) == 0


def test_an_own_game_never_swallows_a_real_one(games):
    ids = games.insert(game()), games.insert(game())
    assert games.add(game(White="Ann")) == 1
    assert games.add(game()) == 0
    assert [entry.id for entry in games.entries(own=True)] == list(ids[::-1])


def test_real_games_come_back_whole_and_their_twins_are_found(games, shared_data):
    real = list(records.read(shared_data / "boardspace-2024", on_error=lambda _: None))
    real += records.read(shared_data / "boardspace", on_error=lambda _: None)
    ids = [games.insert(each) for each in real[::10]]
    assert [games.get(id) for id in ids] == real[::10]
    games.add(real)
    assert games.add(records.loads("\n".join(records.dumps(g, "uhp") for g in real[1::10]))) == 0


def test_games_come_back_whole(games):
    names = "game.pgn", "game-annotated.pgn", "game-repeated.pgn", "game-set-up.pgn"
    originals = [each for name in names for each in records.read(samples.FOLDER / name)]
    strict = Board(LINE, tournament=True, repetition=False)
    originals += [records.Game.from_board(strict, comments=c) for c in ({}, {1: "Zoë's {x}"})]
    originals += [game("Base"), game(White="\ud800\0")]
    originals += [timed := game(), branched := game()]
    timed.root.children[0].clock = 12.5
    branched.root.add("wS1")
    for original in originals:
        found = games.get(games.insert(original))
        assert found == original
        assert found.board() == original.board()
        assert found.board().tournament == original.board().tournament
        assert found.board().repetition == original.board().repetition


def test_filters_and_pages(games):
    odd = "O'Neil\"; DROP TABLE games; --"
    games.add(
        [
            game(White="100%", Black=odd, Date="2024.05.31", Result="1-0", Event="Spring Cup"),
            game(White=odd, Black="100x", Date="2024.06.01", Result="1-0"),
            game("Base+M;;;wM", White="100x", Black="100%", Date="2023.??.??", Result="Draw"),
            game(WON),
        ]
    )

    def ids(board=None, **filters):
        found = [each.number for each in games.find(board, **filters)]
        assert sorted(entry.id for entry in games.entries(board, **filters)) == found
        assert games.count(board, **filters) == len(found)
        return found

    assert ids(player="100%") == ids(text="%") == [1, 3]
    assert ids(player=odd.upper()) == ids(mirrored(game()).board()) == [1, 2]
    assert ids(player=odd, color="black") == ids(player=odd, result="loss") == [1]
    assert ids(player=odd, opponent="100x") == ids(player=odd, result="win") == [2]
    assert ids(since="2024", until="2024-05") == ids(text="cup") == [1]
    assert ids(since=datetime.date(2024, 6, 1)) == [2]
    assert ids(result="Draw") == ids(game_type="Base+M") == ids(until="2023.12.31") == [3]
    assert 4 in ids(result=Board(WON).game_string().split(";")[1])
    assert ids(text="Event") == ids(player="100_") == []
    assert [[e.id for e in games.entries(limit=3, offset=n)] for n in (0, 3)] == [[2, 1, 3], [4]]
    assert [entry.ply for entry in games.entries(game().board(3))] == [3, 3]


@pytest.mark.parametrize(
    ("filters", "message"),
    [
        ({"color": "white"}, "needs a player"),
        ({"result": "won"}, "result must be"),
        ({"since": "05/01/2024"}, "since must be"),
        ({"until": "2024-13"}, "until must be"),
        ({"players": "Ann"}, "isn't a filter"),
        ({"player": 3}, "must be a str"),
    ],
)
def test_a_bad_filter_is_named(games, filters, message):
    with pytest.raises((HiveError, TypeError), match=message):
        games.find(**filters)


def test_the_games_before_an_error_are_kept(games):
    Path("mixed.txt").write_text(f"{LINE}\nBase;;;wA1;wA2 -wA1\nBase+M;;;wM\n")
    with pytest.raises(RecordError, match="game 2"):
        games.add(records.read("mixed.txt"))
    assert len(games) == 1
    unwritable = records.Game.from_board(Board(), tags={"two words": "x"}, comments={0: "Hm."})
    errors = []
    assert games.add([unwritable, game("Base;;;wS1")], on_error=errors.append) == 1
    assert ["one word" in str(error) for error in errors] == [True]


def test_a_change_by_someone_else_is_not_overwritten(games):
    id = games.insert(game())
    with Database("club.db") as other:
        other.replace(id, game(Event="Theirs"), expected=game())
        with pytest.raises(ConflictError):
            games.replace(id, game(Event="Mine"), expected=game())
        assert games.get(id).tags == {"Event": "Theirs"}
        other.delete(id)
    with pytest.raises(ConflictError, match="has no game 1"):
        games.replace(id, game(), expected=game())


def test_a_stored_review_names_its_limit(games, monkeypatch):
    id = games.insert(records.Game.from_board(Board("Base;;;wS1")))
    found = review.analyse(games.get(id))
    games.save_review(id, found, {})
    for same in {}, {"effort": "normal"}, {"nodes": review.EFFORTS["normal"]}:
        assert games.review(id, same) == found
    assert games.review(id, {"effort": "deep"}) is None
    monkeypatch.setattr(review, "EFFORTS", {"normal": 77})
    assert games.review(id, {}) is None


def test_a_review_is_kept_until_the_moves_change(games):
    id = games.insert(game(WON))
    first = review.analyse(games.get(id), depth=1)
    second = replace(first, moves=(replace(first.moves[0], verdict="novel"), *first.moves[1:]))
    games.save_review(id, first, {"depth": 1, "time": None})
    games.save_review(id, second, {"nodes": 5})
    assert (games.review(id, {"depth": 1}), games.review(id)) == (first, second)
    assert games.review(id, {}) is None
    games.replace(id, game(WON, White="Ann", Result="Draw"))
    report = games.report(player="Ann")
    assert report.by_phase["opening"].verdicts["novel"] == 1
    for group in report.by_color, report.by_phase, report.by_bug:
        assert sum(kind.moves for kind in group.values()) == len(first.moves[::2])
    assert "Novel" in str(report)
    games.replace(id, game())
    assert games.review(id) is None
    with pytest.raises(ConflictError, match="other moves"):
        games.save_review(id, first, {})


def test_a_report_scores_openings_for_the_player(games):
    games.add(game(White="Ann", Result=r, Round=str(n)) for n, r in enumerate([*RESULTS, "1-0"]))
    games.add(game(White="Bo", Black="Ann", Result="1-0"))
    openings = games.report(player="ann").openings
    assert [(o.color, o.bugs, o.games, o.score) for o in openings] == [
        ("white", ("grasshopper", "queen"), 5, 2.5 / 4),
        ("black", ("ant", "queen"), 1, 0),
    ]


def test_an_engine_plays_from_the_book_in_any_orientation(games):
    games.add([game(Round="1"), mirrored(game(Round="2")), game("Base;;;wS1")])
    assert games.write_book("club.book", plies=3) == 3
    for original in game(), mirrored(game()):
        for ply in range(3):
            board = original.board(ply)
            move = Engine(book="club.book").search(board, depth=1).move
            assert after(board, move) == after(board, original.moves[ply])
    with pytest.raises(HiveError, match="no move was played in 9"):
        games.write_book("club.book", min_games=9)
    with pytest.raises(HiveError, match="also an input"):
        games.write_book("club.db")


@pytest.mark.parametrize("kind", ["letter", "text", "sqlite", "later", "cut"])
def test_a_file_that_we_cannot_use_is_refused_and_untouched(kind):
    path = Path("it?#%.db")
    if kind in ("letter", "text"):
        path.write_text("x" if kind == "letter" else f"{LINE}\n" * 99)
    elif kind == "sqlite":
        query("CREATE TABLE games (id)", path)
    else:
        Database(path).close()
        if kind == "later":
            query("PRAGMA user_version = 2", path)
        else:
            path.write_bytes(path.read_bytes()[:5000])
    before = path.read_bytes()
    message = {"later": "its version is 2", "cut": "malformed"}.get(kind, "isn't a hive-core")
    with pytest.raises(HiveError, match=message):
        Database(path)
    assert (path.read_bytes(), list(Path().iterdir())) == (before, [path])
    assert is_database(path) == (kind not in ("letter", "text"))


@pytest.mark.parametrize(
    ("text", "damaged", "read"),
    [
        (b'{"White', b'?"White', Database.entries),
        (b'{"White', b'?"White', lambda games: list(games.find())),
        (b'{"start', b'{"stArt', lambda games: games.review(1)),
        (b"CREATE TABLE", b"CREATE TAB\xffE", len),
    ],
)
def test_damage_inside_a_file_is_reported_by_name(text, damaged, read):
    whole = (samples.FOLDER / "database-1.db").read_bytes()
    Path("club.db").write_bytes(whole.replace(text, damaged))
    with pytest.raises(HiveError, match=r"club\.db.* is damaged"), Database("club.db") as games:
        read(games)


def test_a_closed_or_missing_database_says_so(games):
    games.close()
    with pytest.raises(HiveError, match="closed"):
        len(games)
    with pytest.raises(FileNotFoundError):
        Database("missing.db", create=False)
    assert list(Path().iterdir()) == [Path("club.db")]


def test_threads_share_a_database_and_read_beside_a_writer(games):
    def work(seed):
        for each in random_games(10, seed):
            assert games.get(games.insert(each)) == each
            assert games.explore(each.board(2))

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(4)))
    with closing(sqlite3.connect("club.db")) as writer:
        writer.execute("BEGIN EXCLUSIVE")
        writer.execute("DELETE FROM games")
        with Database("club.db") as reader:
            check_explorer(reader, [g for seed in range(4) for g in random_games(10, seed)])


def adder(name, prelude=""):
    code = f"""
from hive_core import records
from hive_core.database import Database, _database, _writing
_database._BATCH_GAMES = _database._GAMES_IN_A_CALL = 20
{prelude}
Database("club.db").add(records.read({name!r}))"""
    return subprocess.Popen([sys.executable, "-c", code], stderr=subprocess.PIPE, text=True)


def written(name, games):
    Path(name).write_text("\n".join(map(records.dumps, games)))
    return name


def test_two_processes_make_and_fill_one_file():
    stored = list(random_games(150))
    for process in [adder(written("a", stored[:100])), adder(written("b", stored[50:]))]:
        assert process.communicate()[1] == ""
    with Database("club.db") as games:
        check_explorer(games, stored)


KILL = """import os
count = _writing._count
def die(sql, keys, first, last):
    count(sql, keys, first, last)
    if first > 40: os.kill(os.getpid(), 9)
_writing._count = die"""
FULL_DISK = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (700_000, 700_000))"


@posix_only
@pytest.mark.parametrize("fault", [KILL, FULL_DISK], ids=["kill", "full disk"])
def test_a_fault_leaves_a_whole_database_and_adding_again_finishes(fault):
    stored = list(random_games(150))
    process = adder(written("a", stored), fault)
    message = process.communicate()[1]
    assert process.returncode == -signal.SIGKILL if fault == KILL else "club.db: " in message
    with Database("club.db") as games:
        kept = len(games)
        assert 0 < kept < 150
        check_explorer(games, stored[:kept])
        assert games.add(stored) == 150 - kept
        check_explorer(games, stored)
    assert query("PRAGMA integrity_check") == [("ok",)]


def test_ctrl_c_keeps_what_was_read(games, monkeypatch):
    monkeypatch.setattr(_database, "_GAMES_IN_A_CALL", 4)

    def interrupted():
        yield from random_games(10)
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        games.add(interrupted())
    check_explorer(games, random_games(10))


def test_a_stored_database_of_version_1_opens_whole():
    shutil.copy(samples.FOLDER / "database-1.db", "club.db")
    with Database("club.db") as games:
        assert list(games.find()) == samples.database_games()
        assert games.review(1, {"nodes": 100}) == samples.reviewed()
        assert games.add(samples.database_games()) == 0
        assert games.count(player="Zoë", since="2024-05-01", result="win") >= 12
        games.delete(14)
        (row,) = games.explore(Board("Base;;;wG1"), player="O'Neil")
        assert (str(row.move.piece), row.white_wins) == ("bA1", 11)
        assert row in games.explore(Board("Base;;;wG1"))
