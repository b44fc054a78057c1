"""How a record's bytes become text."""

import gzip
import io
import subprocess
import sys

import pytest
from test_records_sources import Trickle, games_and_errors, zipped

from hive_core import HiveError, RecordError
from hive_core.cli import main
from hive_core.records import loads

MOVES = ["wQ", "bQ wQ-", "wA1 -wQ", "bA1 bQ-"] + ["wA1 \\wQ", "bA1 bQ/", "wA1 -wQ", "bA1 bQ-"] * 14
NUMBERED = "".join(f"{ply}. {move}\n" for ply, move in enumerate(MOVES, 1))
RECORDS = {
    "PGN": lambda name: f'[GameType "Base"]\n[White "{name}"]\n[Black "Bo"]\n\n{NUMBERED}',
    "SGF": lambda name: f'(;GM[27]SU[hive]\nP0[id "{name}"]\n; P0[1 movedone W wA1 N 13]\n)\n',
    "JSON": lambda name: f'{{"white": "{name}", "game": "Base;;;wG1"}}\n',
}
NAMES = {
    "cp1252": ["José", "Zoë", "Óscar", "Jürgen Müller", "Søren", "O\u2019Neil", "Conceição", "Þór"],
    "cp1251": ["Иван", "Пётр Смирнов", "Ольга", "Дмитрий"],
    "gbk": ["王伟", "张三丰", "李娜"],
    "shift_jis": ["山田太郎", "さくら", "佐藤"],
    **{
        encoding: ["Bo", "Zoë", "Иван", "王伟"]
        for encoding in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
    },
}
PGN = RECORDS["PGN"]


def whites(data, **options):
    return [game.tags["White"] for game in loads(data, **options)]


@pytest.mark.parametrize("record", RECORDS)
@pytest.mark.parametrize("encoding", NAMES)
def test_names_are_read_in_the_usual_encodings(encoding, record):
    for name in NAMES[encoding]:
        assert whites(RECORDS[record](name).encode(encoding)) == [name]
        assert whites((RECORDS[record](name) * 20).encode(encoding)) == [name] * 20


@pytest.mark.parametrize("encoding", ["utf-8", "cp1251"])
def test_a_name_may_come_after_a_long_stretch_of_ascii(encoding):
    assert whites((PGN("Bo") * 200 + PGN("Иван")).encode(encoding))[-1] == "Иван"


@pytest.mark.parametrize("encoding", ["utf-8", "gbk", "utf-16"])
@pytest.mark.parametrize("shift", range(3))
def test_the_sample_may_end_inside_a_character(encoding, shift):
    comment = "这步棋很好" + " " * (shift + 1) + "黑方应该先移动蚂蚁" * 4000
    assert loads(f"1. wG1 {{{comment}}}".encode(encoding))[0].comments == {1: comment}


def test_each_file_of_an_archive_has_its_own_encoding():
    members = {name: PGN(NAMES[name][1]).encode(name) for name in NAMES}
    assert whites(zipped(members)) == [names[1] for names in NAMES.values()]


def test_the_size_of_a_pipe_s_blocks_does_not_matter():
    data = (PGN("Bo") + PGN("Иван")).encode("cp1251")
    for size in 1, 5, 1000:
        assert games_and_errors(Trickle(data, size=size)) == (loads(data), [])


def test_the_games_before_damage_are_kept():
    text = RECORDS["JSON"]("Иван") * 3 + "Base;;;wG1\n"
    cut, late = gzip.compress(text.encode())[:-8], text.encode() * 500 + b"\xff\n"
    wide, padded = (text * 9).encode("utf-16") + b"\0\xdc", b"Base;;;wG1\n" * 99 + b"\0" * 500
    for data, count in (cut, 4), (late, 2000), (wide, 36), (padded, 99):
        games, errors = games_and_errors(io.BytesIO(data))
        assert (len(games), len(errors)) == (count, 1)


def test_encoding_overrules_the_detection(tmp_path, capsys):
    data = PGN("Łukasz").encode("cp1250")
    assert whites(zipped({"a": gzip.compress(data)}), encoding="cp1250") == ["Łukasz"]
    with pytest.raises(RecordError, match="UTF-8 text is damaged, or in another encoding"):
        loads(data, encoding="utf-8")
    path = tmp_path / "game"
    path.write_bytes(data)
    for command in "convert --to pgn", "analyse --ply 1 --depth 1", "analyse --game 1 --ply 0":
        assert main([*command.split(), str(path), "--encoding", "cp1250"]) == 0
        assert "Łukasz" in capsys.readouterr().out


@pytest.mark.parametrize("name", ["polish", "hex", ""])
def test_an_unknown_encoding_is_refused(name):
    with pytest.raises(HiveError, match="encoding must be a name"):
        loads(b"Base", encoding=name)


def test_ascii_needs_no_chardet():
    code = "import sys; from hive_core import records; records.loads(b'Base'); print(*sys.modules)"
    assert b"chardet" not in subprocess.check_output([sys.executable, "-c", code])
