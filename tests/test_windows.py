"""What only Windows does: job objects, open files, wildcards, and its console."""

import json
import os
import subprocess
import sys
import threading
import venv

import pytest
from consoles import INTERRUPTIBLE
from faulty_engine import assert_all_ended, command, command_line, wait_until
from short_games import STACKED

from hive_core import records
from hive_core._system.files import replacing
from hive_core.cli import main
from hive_core.uhp import Client, EngineError

pytestmark = pytest.mark.skipif(sys.platform != "win32", reason="needs Windows")


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def match_of_hung_engines(folder):
    engine = command_line(command("hang", "fork", f"pids={folder}"))
    return ["match", engine, engine, "--depth", "1"]


def test_a_killed_match_leaves_no_engine(tmp_path):
    words = [sys.executable, "-m", "hive_core", *match_of_hung_engines(tmp_path)]
    with subprocess.Popen(words) as process:
        wait_until(lambda: any(tmp_path.glob("thinking-*")))
        process.kill()
    assert_all_ended(tmp_path, at_least=4)


def test_ctrl_break_ends_a_match_as_ctrl_c_does(tmp_path):
    program = f"""
import glob, signal, sys, threading, time
from hive_core.cli import main
def press():
    while not glob.glob("thinking-*"):
        time.sleep(0.02)
    signal.raise_signal(signal.SIGBREAK)
threading.Thread(target=press, daemon=True).start()
sys.exit(main({match_of_hung_engines(tmp_path)!r}))
"""
    assert subprocess.run([sys.executable, "-c", program], timeout=50).returncode == 130
    assert_all_ended(tmp_path, at_least=4)


def test_python_in_a_command_is_the_one_on_the_path(tmp_path, monkeypatch):
    venv.create(tmp_path / "my tools")
    monkeypatch.setenv("PATH", str(tmp_path / "my tools" / "Scripts"), prepend=os.pathsep)
    (tmp_path / "bot.py").write_text("import sys; print('id', sys.prefix[-8:] + '\\nok'); input()")
    for form in ("python -u bot.py", '"python" -u bot.py', ["python", "-u", "bot.py"]):
        with Client(form, timeout=30) as engine:
            assert engine.name == "my tools"


def test_a_batch_file_is_an_engine_and_a_script_is_told_its_cure(tmp_path):
    script = tmp_path / "my engine.bat"
    script.write_text(f"@{command_line(command())}\n")
    for form in (script, str(script), '"my engine"'):
        with Client(form, timeout=30) as engine:
            assert engine.name == "faulty 1.0"
    (tmp_path / "my bot.py").write_text("pass")
    with pytest.raises(EngineError, match=r"""try 'python "my bot\.py"'"""):
        Client("my bot.py")


def test_replacing_waits_for_a_reader_and_then_gives_up_whole(tmp_path):
    path = tmp_path / "out"
    path.write_text("old")
    with path.open() as reader:
        with pytest.raises(PermissionError, match="out"), replacing(path) as file:
            file.write("new")
        assert (os.listdir(), path.read_text()) == (["out"], "old")
        with replacing(path) as file:
            file.write("new")
            threading.Timer(0.1, reader.close).start()
    assert (os.listdir(), path.read_text()) == (["out"], "new")


def test_convert_expands_wildcards(tmp_path, capsys):
    for name in "[a]1.txt", "[a]2.txt", "a3.txt":
        (tmp_path / name).write_text(STACKED)
    assert main(["convert", "[a]?.txt", "--to", "uhp"]) == 0
    assert len(list(records.loads(capsys.readouterr().out))) == 2
    assert main(["convert", "*.txt", "--to", "uhp", "-o", "a3.txt"]) == 1
    assert main(["convert", "*.sgf", "--to", "uhp"]) == 1
    errors = capsys.readouterr().err
    assert "it is also an input" in errors
    assert "*.sgf" in errors


def test_a_console_with_an_old_code_page_shows_any_name_and_takes_colour(tmp_path):
    (tmp_path / "game.pgn").write_text('[White "é Жук"]\n\n1. wA1\n', "utf-8")
    program = """
import ctypes, json, sys
from ctypes.wintypes import DWORD, HANDLE
from hive_core.cli import main
kernel, mode, text = ctypes.WinDLL("kernel32"), DWORD(), ctypes.create_unicode_buffer(2001)
kernel.SetConsoleOutputCP(437)
sys.stdout = open("CONOUT$", "w", encoding="utf-8")
console = HANDLE(kernel.CreateFileW("CONOUT$", DWORD(0xC0000000), 3, None, 3, 0, None))
kernel.SetConsoleMode(console, 3)
main(["convert", "game.pgn", "--to", "pgn"])
kernel.GetConsoleMode(console, ctypes.byref(mode))
kernel.ReadConsoleOutputCharacterW(console, text, 2000, 0, ctypes.byref(DWORD()))
print(json.dumps([mode.value, text.value]), file=sys.__stdout__)
"""
    done = subprocess.run([sys.executable, "-c", program], stdout=subprocess.PIPE, **INTERRUPTIBLE)
    mode, screen = json.loads(done.stdout)
    assert '[White "é Жук"]' in screen
    assert mode & 4, "escape codes are on"
