"""Self-play on a real Ray, which listens on loopback only."""

import contextlib
import ipaddress
import os
import signal
import socket
import subprocess
import sys
import time
from functools import partial
from unittest.mock import Mock

import numpy as np
import pytest
from other_network import write_other_network

from hive_core import HiveError, selfplay

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs SIGKILL and process groups")
ray = pytest.importorskip("ray")
psutil = pytest.importorskip("psutil")  # Ray brings it.

SETTINGS = {"games": 11, "simulations": 8, "shard_games": 3, "max_plies": 20, "seed": 5}
FLAGS = [f"--{name.replace('_', '-')}={value}" for name, value in SETTINGS.items()]
COMMAND = [sys.executable, "-m", "hive_core", "selfplay", *FLAGS]
run = partial(selfplay.run, **SETTINGS)


def assert_as_on_threads(folder, **options):
    threads = folder.with_name("threads")
    run(threads, **options)
    ours, theirs = ({f.name: f.read_bytes() for f in d.iterdir()} for d in (folder, threads))
    assert len(ours) == 4
    assert ours == theirs


def evaluator(on_worker):
    """A network that first calls `on_worker` with its count of calls, if it is in a worker."""
    driver, calls = os.getpid(), []

    def evaluate(observations, masks):
        if os.getpid() != driver:
            calls.append(None)
            on_worker(len(calls))
        return masks, np.tanh(observations[:, :, 2].sum(1) / 20)

    return evaluate


@pytest.fixture(scope="module", autouse=True)
def home(tmp_path_factory):
    """Ray keeps files in the home folder."""
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("RAY_ADDRESS", raising=False)
        patch.setenv("HOME", str(tmp_path_factory.mktemp("home")))
        yield


class TestOnAnOpenConnection:
    @pytest.fixture(scope="class", autouse=True)
    @staticmethod
    def instance():
        from hive_core._system.ray import session

        with session(None, 2):
            yield

    def test_one_seed_gives_the_files_that_threads_give(self, tmp_path):
        assert run(tmp_path / "ray", ray=True).games == 11
        assert ray.is_initialized()
        assert_as_on_threads(tmp_path / "ray")

    def test_training_makes_the_games_that_threads_make(self, tmp_path):
        train = pytest.importorskip("hive_core.training").train
        small = {"generations": 1, "games": 4, "nodes": 20, "epochs": 1, "match_games": 2}
        for name in ("ray", "threads"):
            train(tmp_path / name, ray=name == "ray", **small)
        first, second = (path.read_text() for path in tmp_path.glob("*/*.games"))
        assert first == second

    def test_ray_stays_on_this_machine(self):
        processes = psutil.Process().children(recursive=True)
        commands = " ".join(word for process in processes for word in process.cmdline())
        assert "raylet" in commands
        assert "dashboard.py" not in commands
        sockets = [each for process in processes for each in process.net_connections()]
        hosts = {ipaddress.ip_address(end.ip) for s in sockets for end in (s.laddr, s.raddr) if end}
        assert hosts
        assert all((getattr(host, "ipv4_mapped", None) or host).is_loopback for host in hosts)

    def test_workers_may_write_to_the_evaluators_arrays(self, tmp_path):
        values = np.ones(100)

        def evaluate(observations, masks):
            values[:] = 0
            return masks, values[: len(masks)]

        assert run(tmp_path, ray=True, evaluate=evaluate).games == 11

    def test_workers_play_with_a_network_file(self, tmp_path):
        write_other_network(tmp_path / "net")
        run(tmp_path / "ray", ray=True, network=tmp_path / "net")
        assert_as_on_threads(tmp_path / "ray", network=tmp_path / "net")

    def test_a_task_with_a_gpu_gets_a_new_worker(self, tmp_path, monkeypatch):
        def submit(task, *_, **__):
            raise KeyError(f"max_calls={task._max_calls}")

        monkeypatch.setattr("ray.remote_function.RemoteFunction._remote", submit)
        for options, most in ({"num_gpus": 0.5}, 1), ({"num_gpus": 1, "max_calls": 3}, 3), ({}, 0):
            with pytest.raises(KeyError, match=f"max_calls={most}"):
                run(tmp_path, ray=True, ray_options=options)

    def test_a_killed_worker_loses_and_doubles_nothing(self, tmp_path):
        def die_once(calls):
            if calls == 50 and not (tmp_path / "killed").exists():
                (tmp_path / "killed").touch()
                os.kill(os.getpid(), signal.SIGKILL)

        run(tmp_path / "ray", ray=True, evaluate=evaluator(die_once))
        assert (tmp_path / "killed").exists()
        assert_as_on_threads(tmp_path / "ray", evaluate=evaluator(die_once))

    def test_a_worker_that_always_dies_ends_the_run(self, tmp_path):
        evaluate = evaluator(lambda calls: os.kill(os.getpid(), signal.SIGKILL))
        with pytest.raises(HiveError, match="Ray gave up on a shard"):
            run(tmp_path, ray=True, evaluate=evaluate, workers=1, ray_options={"max_retries": 0})

    def test_an_error_in_evaluate_reaches_the_caller(self, tmp_path):
        with pytest.raises(ZeroDivisionError):
            run(tmp_path, ray=True, evaluate=evaluator(lambda calls: 1 / 0))

    def test_a_network_that_workers_cant_import_is_named(self, tmp_path, monkeypatch):
        (tmp_path / "driver_only.py").write_text("def f(_, masks): return masks, [0] * len(masks)")
        monkeypatch.syspath_prepend(tmp_path)
        with pytest.raises(HiveError, match="No module named 'driver_only'"):
            run(tmp_path, ray=True, evaluate=__import__("driver_only").f, workers=1)

    def test_bad_calls_are_refused(self, tmp_path):
        with socket.socket() as unpicklable, pytest.raises(TypeError, match="can't be pickled"):
            run(tmp_path, ray=True, evaluate=evaluator(lambda calls: unpicklable))
        with pytest.raises(HiveError, match="num_cups"):
            run(tmp_path, ray=True, ray_options={"num_cups": 1})
        with pytest.raises(HiveError, match="already connected"):
            run(tmp_path, ray=ray.get_runtime_context().gcs_address)

    def test_the_command_joins_an_address(self, tmp_path):
        address = ray.get_runtime_context().gcs_address
        subprocess.run([*COMMAND, tmp_path / "ray", "--ray-address", address], check=True)
        assert_as_on_threads(tmp_path / "ray")


@pytest.mark.deep
def test_a_killed_driver_stops_its_workers_and_resumes_on_threads(tmp_path):
    (tmp_path / "net.py").write_text(
        "import glob, time\n"
        "def evaluate(observations, masks):\n"
        "    if glob.glob('ray/*.npz'):\n"
        "        time.sleep(60)\n"
        "    return masks, [0] * len(masks)\n"
    )
    command = [*COMMAND, "ray", "--ray", "--workers=1", "--evaluate=net:evaluate"]
    with subprocess.Popen(command, cwd=tmp_path, start_new_session=True) as driver:
        while driver.poll() is None and not list(tmp_path.glob("ray/*.npz")):
            time.sleep(0.05)
        processes = psutil.Process(driver.pid).children(recursive=True)
        agents = [process for process in processes if "Agent" in " ".join(process.cmdline())]
        driver.kill()
    for agent in agents:  # Ray's own, which would idle for a minute more.
        with contextlib.suppress(psutil.NoSuchProcess):
            agent.kill()
    assert len(list(selfplay.load(tmp_path / "ray"))) in (1, 2)  # Those of the first task.

    def evaluate(observations, masks):
        return masks, [0] * len(masks)

    run(tmp_path / "ray", evaluate=evaluate, resume=True)
    assert_as_on_threads(tmp_path / "ray", evaluate=evaluate)
    _, alive = psutil.wait_procs(processes, timeout=60)
    assert processes
    assert all(process.status() == psutil.STATUS_ZOMBIE for process in alive)


def test_a_wrong_address_is_refused(tmp_path):
    with pytest.raises(HiveError, match="HOST:PORT"):
        run(tmp_path, ray="no port")
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{deaf.getsockname()[1]}"
        with pytest.raises(HiveError, match=f"can't join Ray at '{address}'"):
            run(tmp_path, ray=address)


class TestWithoutStartingRay:
    """`ray.init` is replaced, so that no instance starts and nothing is joined."""

    @pytest.fixture(autouse=True)
    @staticmethod
    def init(monkeypatch):
        def record(address, **options):
            is_patched = ray._private.node.Node.start_api_server is not original
            raise KeyError(f"{address}, {'patched' if is_patched else 'unpatched'}")

        original, mock = ray._private.node.Node.start_api_server, Mock(side_effect=record)
        monkeypatch.setattr(ray, "init", mock)
        return mock

    @pytest.mark.parametrize("argument", [True, "auto"])
    def test_the_variable_names_the_cluster(self, tmp_path, monkeypatch, argument):
        with socket.create_server(("127.0.0.1", 0)) as server:
            address = f"127.0.0.1:{server.getsockname()[1]}"
            monkeypatch.setenv("RAY_ADDRESS", address)
            with pytest.raises(KeyError, match=address):
                run(tmp_path, ray=argument)

    @pytest.mark.parametrize(
        ("argument", "variable"),
        [(True, ""), (True, "local"), ("auto", "local"), ("local", "no port")],
    )
    def test_every_way_to_a_local_instance_is_patched(
        self, tmp_path, monkeypatch, argument, variable
    ):
        monkeypatch.setenv("RAY_ADDRESS", variable)
        with pytest.raises(KeyError, match="local, patched"):
            run(tmp_path, ray=argument)

    @pytest.mark.skipif(sys.platform == "win32", reason="there Ray takes SIGBREAK")
    @pytest.mark.parametrize("own", [signal.SIG_DFL, signal.default_int_handler])
    def test_the_handler_of_sigterm_is_restored(self, init, own):
        from hive_core._system.ray import session

        init.side_effect = lambda *_, **__: ray._private.utils.set_sigterm_handler(sys.exit)
        before = signal.signal(signal.SIGTERM, own)
        try:
            with session(None, 1):
                assert signal.getsignal(signal.SIGTERM) is (own if callable(own) else sys.exit)
            assert signal.getsignal(signal.SIGTERM) is own
        finally:
            signal.signal(signal.SIGTERM, before)

    def test_another_scheme_is_refused(self, tmp_path):
        with (
            socket.create_server(("127.0.0.1", 0)) as server,
            pytest.raises(HiveError, match="PORT"),
        ):
            run(tmp_path, ray=f"local://127.0.0.1:{server.getsockname()[1]}")

    @pytest.mark.parametrize(
        ("change", "words"),
        [
            (lambda m: m.delattr("ray._private.node.Node.start_api_server"), "start_api_server"),
            (lambda m: m.delattr("ray._private.ray_constants.ENABLE_RAY_CLUSTER"), "ENABLE_RAY"),
            (lambda m: m.setattr("ray.__version__", "2.610.0"), "checked for Ray 2.61 only"),
        ],
    )
    def test_no_instance_starts_without_the_patch(self, tmp_path, monkeypatch, init, change, words):
        change(monkeypatch)
        with pytest.raises(HiveError, match=f"asking outside addresses: .*{words}"):
            run(tmp_path, ray=True)
        init.assert_not_called()
