"""The shared helpers for files, cores and arguments."""

import errno
import os
import signal
import subprocess
import sys
from unittest.mock import Mock

import numpy as np
import pytest
from faulty_engine import wait_until
from short_games import STACKED

from hive_core import HiveError
from hive_core._system.arguments import real, whole
from hive_core._system.cores import usable_cores
from hive_core._system.files import accumulating, append, exclusive, replacing
from hive_core.cli import main

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and limits")
HIVE_CORE = [sys.executable, "-m", "hive_core"]
WRITERS = [
    ["convert", "game", "--to", "pgn"],
    ["show", "game", "--format", "html"],
    ["analyse", "game", "--depth", "1"],
]
each_writer = pytest.mark.parametrize("words", WRITERS, ids=lambda words: words[0])


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "game").write_text(STACKED)
    (tmp_path / "out").write_text("old")
    return tmp_path


def assert_untouched(folder):
    assert sorted(os.listdir(folder)) == ["game", "out"]
    assert (folder / "out").read_text() == "old"


@each_writer
def test_a_write_protected_output_is_refused(folder, capsys, words):
    (folder / "out").chmod(0o444)
    assert main([*words, "-o", "out"]) == 1
    assert capsys.readouterr().err.endswith("hive-core: out: it is write-protected\n")
    with pytest.raises(PermissionError, match="write-protected"):
        append(folder / "out", b"more")
    assert_untouched(folder)


def run_on_a_full_disk(words, size=10, **streams):
    import resource

    def fill():
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))

    # Python would cache modules cut short, and unbuffered it overlooks a short write.
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": "1", "PYTHONUNBUFFERED": ""}
    options = {"env": environment, "preexec_fn": fill, "stderr": subprocess.PIPE, "text": True}
    return subprocess.run([*HIVE_CORE, *words], **options, **streams)


@posix_only
@each_writer
def test_a_failed_write_names_its_file(folder, words):
    done = run_on_a_full_disk([*words, "-o", "out"])
    assert (done.returncode, done.stderr) == (1, f"hive-core: out: {os.strerror(errno.EFBIG)}\n")
    assert_untouched(folder)


@posix_only
def test_a_failed_write_names_standard_output(folder):
    with open("out", "w") as out:
        assert "hive-core: standard output: " in run_on_a_full_disk(WRITERS[0], stdout=out).stderr


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
def test_a_failed_write_names_a_device():
    with pytest.raises(OSError, match="/dev/full"), replacing("/dev/full") as file:
        file.write("text")


@posix_only
def test_sigterm_leaves_no_draft(folder):
    command = [*HIVE_CORE, "convert", "-", "--to", "pgn", "-o", "out"]
    with subprocess.Popen(command, stdin=subprocess.PIPE) as process:
        wait_until(lambda: any(folder.glob(".*.tmp")))
        process.terminate()
        assert process.wait(30) == -signal.SIGTERM
    assert_untouched(folder)


@posix_only
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_games_from_a_pipe_survive_a_signal(folder, name):
    def heed():  # A shell makes its background jobs ignore some signals.
        signal.signal(signal.Signals[name], signal.SIG_DFL)

    command = [*HIVE_CORE, "convert", "-", "--to", "uhp", "-o", "out"]
    options = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE, "preexec_fn": heed}
    with subprocess.Popen(command, **options, bufsize=0) as process:
        process.stdin.write(b"Base;;;wG1\nBase;;;pass\n")
        assert b"game 2" in process.stderr.readline()
        process.send_signal(signal.Signals[name])
        assert process.wait(30) == (130 if name == "SIGINT" else -signal.Signals[name])
    assert (folder / "out").read_text() == "Base;InProgress;Black[1];wG1\n"
    assert (folder / "out.old").read_text() == "old"
    assert sorted(os.listdir(folder)) == ["game", "out", "out.old"]


@posix_only
def test_a_full_disk_keeps_the_whole_parts(folder):
    words = ["convert", "-", "--to", "uhp", "-o", "out"]
    done = run_on_a_full_disk(words, size=40, input="Base;;;wG1\n" * 2)
    assert (done.returncode, (folder / "out").read_text()) == (1, "Base;InProgress;Black[1];wG1\n")


def test_a_draft_leaves_the_signal_handlers_as_they_were(folder):
    before = signal.signal(signal.SIGTERM, signal.SIG_DFL)
    try:
        for outer in replacing("out"), accumulating("out", inputs=[], on_stop=print):
            with outer, replacing("other"):
                assert signal.getsignal(signal.SIGTERM) is not signal.SIG_DFL
            assert signal.getsignal(signal.SIGTERM) is signal.SIG_DFL
    finally:
        signal.signal(signal.SIGTERM, before)


@pytest.mark.parametrize("name", ["out", "missing", "."])
def test_a_lock_has_one_holder_and_leaves_no_file(folder, name):
    for _ in range(2):
        with exclusive(name):
            for _ in range(2):
                with pytest.raises(HiveError, match="another job"), exclusive(folder / name):
                    pass
    assert_untouched(folder)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no flock")
@pytest.mark.parametrize("cause", [errno.ENOLCK, errno.ENOSYS, errno.EOPNOTSUPP])
def test_a_job_runs_on_a_file_system_without_locks(folder, monkeypatch, cause):
    flock = Mock(side_effect=OSError(cause, "no locks"))
    monkeypatch.setattr("fcntl.flock", flock)
    with exclusive("out"):
        flock.assert_called_once()
    assert_untouched(folder)


def test_a_lock_ends_with_a_killed_process(folder):
    code = "from hive_core._system.files import *\n"
    code += "with exclusive('out'): print(flush=True); input()"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", code], **pipes) as holder:
        holder.stdout.readline()
        with pytest.raises(HiveError, match="another job is writing to out"), exclusive("out"):
            pass
        holder.kill()
    with exclusive("out"):
        pass
    assert_untouched(folder)


V1 = "37 36 0:33 {} /sys/fs/cgroup/cpu,cpuacct rw shared:9 - cgroup cgroup rw,cpu,cpuacct"
V2 = "46 36 0:42 {} /sys/fs/cgroup rw - cgroup2 cgroup2 rw"


def version_1(folder, quota):
    return {f"{folder}/cpu.cfs_quota_us": quota, f"{folder}/cpu.cfs_period_us": "100000\n"}


@pytest.mark.parametrize(
    ("group", "mount", "files", "cores"),
    [
        ("0::/", V2.format("/"), {"cpu.max": "250000 100000\n"}, 3),
        ("0::/", V2.format("/"), {"cpu.max": "10000 100000\n"}, 1),
        ("0::/", V2.format("/"), {"cpu.max": "max 100000\n"}, 64),
        ("0::/", V2.format("/"), {"cpu.max": "9900000 100000\n"}, 64),
        ("0::/a/b", V2.format("/"), {"a/cpu.max": "4 1", "a/b/cpu.max": "8 1"}, 4),
        ("0::/a/b", V2.format("/"), {"a/b/cpu.max": "8 1", "a/c/cpu.max": "2 1"}, 8),
        ("2:cpu,cpuacct:/pod/x", V1.format("/pod/x"), version_1("cpu,cpuacct", "200000\n"), 2),
        ("2:cpu,cpuacct:/x\n1:cpuset:/", V1.format("/"), version_1("cpu,cpuacct/x", "500000"), 5),
        ("2:cpu,cpuacct:/", V1.format("/"), version_1("cpu,cpuacct", "-1\n"), 64),
        ("nonsense", "nonsense", {}, 64),
    ],
)
def test_the_cores_follow_a_containers_quota(tmp_path, monkeypatch, group, mount, files, cores):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(64), raising=False)
    assert usable_cores(tmp_path) == 64
    files = {f"sys/fs/cgroup/{name}": text for name, text in files.items()}
    for name, text in {"proc/self/cgroup": group, "proc/self/mountinfo": mount, **files}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert usable_cores(tmp_path) == cores


def test_the_checks_turn_numpy_numbers_into_pythons():
    assert repr([whole("n", np.int8(100), 0), real("x", np.float16(0.5))]) == "[100, 0.5]"
    for check in (whole, real):
        for value in (True, np.True_, "1", np.str_("1"), None):
            with pytest.raises(TypeError, match="x must be a"):
                check("x", value, 0)
    for value in (np.nan, np.inf, 10**400, -1, 2):
        with pytest.raises(HiveError, match="x must be"):
            real("x", value, 0, 1)
