"""Files, folders, archives and streams: laziness, damage and limits."""

import gzip
import io
import os
import zipfile
from pathlib import Path

import pytest

from hive_core import RecordError
from hive_core.records import _read, _syntax, loads, read

GAME = "Base;InProgress;White[2];wA1;bG1 -wA1\n"
BAD = "Base;;;wA1;wA2 -wA1\n"
PGN = '[White "Zoë"]\n\n1. wA1\n{a\n\nb}\n2. bG1 -wA1\n'
SGF = "(\n;GM[27]SU[hive]\n; P0[1 movedone W wA1 N 13]\n)\n"
JSON = '{\n"tree": {\n"nodes": []\n}\n}\n'


def zipped(members, method=zipfile.ZIP_DEFLATED):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", method) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return data.getvalue()


class Trickle:
    """A pipe that gives `size` bytes at a time: `start`, then `repeated` for ever."""

    def __init__(self, start, repeated=b"", size=1 << 16):
        self.left, self.repeated, self.size, self.given = start, repeated, size, 0

    def read(self, _):
        self.left = self.left or self.repeated * (1 << 12)
        data, self.left = self.left[: self.size], self.left[self.size :]
        self.given += len(data)
        return data


def games_and_errors(source):
    errors = []
    return list(read(source, on_error=errors.append)), errors


def test_a_folder_is_read_in_order_whatever_its_files_are_called(tmp_path):
    (tmp_path / "b").mkdir()
    (tmp_path / "a.sgf").write_text("Base+M")
    (tmp_path / "b" / "packed").write_bytes(gzip.compress(b"Base+L"))
    inner = {"x/": "", "x/y.gz": gzip.compress(b"Base+P"), "__MACOSX/x/._y": b"\0"}
    (tmp_path / "c.txt").write_bytes(zipped({"inner.zip": zipped(inner), "z": "Base"}))
    (tmp_path / ".DS_Store").write_bytes(b"\0")
    assert [game.game_type for game in read(tmp_path)] == ["Base+M", "Base+L", "Base+P", "Base"]


@pytest.mark.parametrize("is_zip64", [False, True])
def test_a_zip_of_many_files_is_read_in_order(monkeypatch, is_zip64):
    if is_zip64:
        monkeypatch.setattr(zipfile, "ZIP_FILECOUNT_LIMIT", 10)
    data = zipped({f"{n:0100}": f'[Round "{n}"]\n1. wA1' for n in range(1500)})
    assert [game.tags["Round"] for game in loads(data)] == [str(n) for n in range(1500)]
    before, _, after = data.rpartition(b"PK\x01\x02")
    with pytest.raises(RecordError, match="damaged"):
        loads(before + b"junk" + after)


def test_the_caller_chooses_to_stop_or_go_on(tmp_path):
    path = tmp_path / "games.zip"
    path.write_bytes(zipped({"a": GAME + BAD + GAME, "b.png": b"\x89PNG\0\0", "c": GAME}))
    stopping = read(path)
    next(stopping)
    with pytest.raises(RecordError, match=r"games\.zip/a, game 2, line 2, ply 2: 'wA2 -wA1'"):
        next(stopping)
    games, errors = games_and_errors(path)
    assert len(games) == 3
    assert [Path(error.file).name for error in errors] == ["a", "b.png"]


def test_a_game_knows_its_file_and_its_number_there(tmp_path):
    (tmp_path / "a.zip").write_bytes(zipped({"x/y": GAME + BAD + PGN}))
    (tmp_path / "b").write_text(SGF)
    games, _ = games_and_errors(tmp_path)
    member, plain = f"{tmp_path / 'a.zip'}/x/y", str(tmp_path / "b")
    assert [(game.file, game.number) for game in games] == [(member, 1), (member, 3), (plain, 1)]
    assert loads(GAME)[0].file is None
    assert loads(GAME)[0] == games[0]


def test_an_exception_in_on_error_reaches_the_caller():
    def fail(error):
        raise OSError("disk full")

    with pytest.raises(OSError, match="disk full"):
        loads(zipped({"a": BAD}), on_error=fail)


@pytest.mark.parametrize("mode", ["r", "rb"])
def test_an_open_file_is_named_and_left_open(tmp_path, mode):
    (tmp_path / "a").write_text(GAME + BAD)
    with (tmp_path / "a").open(mode) as file:
        games, errors = games_and_errors(file)
        assert (len(games), errors[0].file, file.closed) == (1, str(tmp_path / "a"), False)


def test_wrong_sources(tmp_path):
    with pytest.raises(FileNotFoundError):
        read(tmp_path / "missing")
    with pytest.raises(TypeError, match="not int"):
        read(3)
    with pytest.raises(RecordError, match="holds no files"):
        list(read(tmp_path))


@pytest.mark.skipif(os.name != "posix", reason="needs pipes and links")
def test_a_folder_with_a_pipe_a_loop_and_a_dead_link_ends(tmp_path):
    os.mkfifo(tmp_path / "a")
    (tmp_path / "b").symlink_to(tmp_path)
    (tmp_path / "c").symlink_to(tmp_path / "missing")
    (tmp_path / "d").write_text(GAME)
    games, errors = games_and_errors(tmp_path)
    assert (len(games), [Path(error.file).name for error in errors]) == (1, ["a", "b", "c"])


@pytest.mark.parametrize("size", [1, 2, 7, 30])
@pytest.mark.parametrize("pack", [bytes, gzip.compress, lambda data: zipped({"a": data})])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "latin-1"])
def test_where_a_stream_is_cut_into_blocks_does_not_matter(encoding, pack, size):
    text = (PGN + SGF + JSON + GAME + PGN + PGN + BAD).replace("\n", "\r\n")
    games, errors = games_and_errors(Trickle(pack(text.encode(encoding)), size=size))
    assert games == [loads(one)[0] for one in (PGN, SGF, JSON, GAME, PGN, PGN)]
    assert [(error.game, error.line) for error in errors] == [(7, text.count("\n"))]


@pytest.mark.parametrize("text", [GAME, PGN, SGF, JSON, "wA1\nbG1 -wA1\n\n"])
def test_reading_is_lazy(text):
    endless = Trickle(b"", text.encode())
    games = read(endless)
    assert [next(games) for _ in range(3)] == loads(text) * 3
    assert endless.given <= 1 << 16


def test_the_games_before_the_end_of_a_cut_gz_are_kept():
    games, errors = games_and_errors(io.BytesIO(gzip.compress(GAME.encode() * 9)[:-8]))
    assert len(games) == 9
    assert "ended before" in errors[0].reason


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (zipped({"a": GAME})[:-10], "damaged or cut short"),
        (zipped({"a": GAME}, zipfile.ZIP_STORED).replace(b"bG1", b"bA1"), "Bad CRC"),
        (zipped({"a": GAME}, zipfile.ZIP_BZIP2), "only stored and deflated"),
        (zipped({}), "holds no files"),
        (GAME.encode("utf-16")[:-1], "UTF-16 text is damaged"),
    ],
    ids=range(5),
)
def test_damaged_files(data, words):
    with pytest.raises(RecordError, match=words):
        loads(data)


@pytest.mark.parametrize(
    ("start", "repeated"),
    [
        ("", "a"),
        ("", " \n"),
        ("", "title\n"),
        ("", "# remark\n"),
        ("Base;;;", "wA1;"),
        ("1. wA1 {", "words\n"),
        ('[White "a"]\n', "2. wA1 bQ\n"),
        ("(;GM[27]C[", "words\n"),
        ("(;GM[27]", "(;\n"),
        ('{"nodes":', "[\n"),
    ],
)
def test_an_endless_game_is_refused_at_the_limit(start, repeated):
    endless = Trickle(start.encode(), repeated.encode())
    games, errors = games_and_errors(endless)
    assert games == []
    assert ["limit" in error.reason for error in errors] == [True]
    assert endless.given < 2.1 * _syntax.GAME_CHARACTERS


def test_limits_hold_inside_archives_and_spare_the_other_files():
    deep = GAME.encode()
    for _ in range(4):
        deep = gzip.compress(deep)
    members = {
        "long": "a" * 5_000_000,
        "deep.gz": deep,
        "deep.sgf": "(;GM[27]" + "(;" * 200 + ")" * 201,
        "deep.json": '{"nodes":' + "[" * 100_000 + "]" * 100_000 + "}",
        "good": GAME,
    }
    games, errors = games_and_errors(io.BytesIO(zipped(members)))
    assert games == loads(deep)
    assert [error.file for error in errors if "limit" in error.reason] == list(members)[:4]


def test_a_zip_that_must_be_copied_has_a_limit(monkeypatch):
    monkeypatch.setattr(_read, "_COPIED_ZIP_BYTES", 100_000)
    with pytest.raises(RecordError, match="over the limit of 100,000 bytes"):
        list(read(Trickle(b"PK\x03\x04", b"\0")))


def test_a_game_of_100_000_plies_is_within_the_limits():
    moves = ["wQ", "bQ wQ-", "wA1 -wQ", "bA1 bQ-"]
    moves += ["wA1 \\wQ", "bA1 bQ/", "wA1 -wQ", "bA1 bQ-"] * 24_999
    (game,) = loads("".join(f"{ply}. {move}\n" for ply, move in enumerate(moves, 1)))
    assert game.board().ply == 100_000


def test_a_database_is_not_taken_for_a_record():
    with pytest.raises(RecordError, match="it is a database: open it with"):
        list(read(Path(__file__).with_name("stored") / "database-1.db"))
