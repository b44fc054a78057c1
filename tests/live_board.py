"""A live board's server, on a loopback port of this process."""

import os
import subprocess
import sys
import threading
import time
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest

from hive_core import Board, records, review
from hive_core._browser.live import LiveStudy
from hive_core._browser.server import Server
from hive_core._browser.store import Store
from hive_core._browser.study import Study


def quick_review(game, effort, on_progress):
    return review.analyse(game, depth=2, on_progress=on_progress)


@pytest.fixture
def serve(tmp_path):
    """Starts a server for a game. Live analysis is off unless asked for, as it takes a core.

    A test's servers all save in the folder `saved` of its `tmp_path`.
    """
    servers = []

    def serve(game="Base+MLP", *, engine=False, reviewer=quick_review, shelves=(), programs=()):
        game = records.Game.from_board(Board(game)) if isinstance(game, str) else game
        study = Study(game, None, [make().name for make in programs])
        study.options["engine"] = engine
        store = Store(tmp_path / "saved")
        servers.append(Server(LiveStudy(study, reviewer, store, shelves, programs)))
        threading.Thread(target=servers[-1].serve_forever, args=(0.02,)).start()
        return servers[-1]

    yield serve
    for server in servers:
        server.shutdown()
        server.server_close()


@contextmanager
def running(*arguments, **environment):
    """Gives the command's address, and then kills it with no chance to clean up."""
    command = [sys.executable, "-m", "hive_core", "board", *map(str, arguments)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "text": True}
    with subprocess.Popen(command, env=os.environ | environment, **pipes) as process:
        try:
            yield process.stdout.readline().strip()
        finally:
            process.kill()


def ask(address, method, path, body=None, headers=(), query=None):
    """The status and the text of an answer from the server at this address."""
    parts = urlsplit(address)
    with closing(HTTPConnection(parts.netloc, timeout=60)) as connection:
        target = f"{path}?{parts.query if query is None else query}"
        connection.request(method, target, body, dict(headers))
        response = connection.getresponse()
        return response.status, response.read().decode()


def engine_threads():
    return [thread for thread in threading.enumerate() if thread.name == "engine"]


def wait_until(condition, seconds=40):
    """The limit is shorter than a live analysis, so that one which ends by itself fails a test."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.02)
    return value
