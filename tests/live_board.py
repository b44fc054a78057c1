"""A live board's server, on a loopback port of this process."""

import threading
import time
from contextlib import closing
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest

from hive_core import Board, Color, records, review
from hive_core._browser.live import LiveStudy
from hive_core._browser.server import Server
from hive_core._browser.store import Store
from hive_core._browser.study import Findings, Study


def quick_review(game, on_progress):
    found = review.analyse(game, depth=2, on_progress=on_progress)
    return Findings(list(found._notes()), {color: found.accuracy(color) for color in Color})


@pytest.fixture
def serve(tmp_path):
    """Starts a server for a game. Live analysis is off unless asked for, as it takes a core.

    A test's servers all save in the folder `saved` of its `tmp_path`.
    """
    servers = []

    def serve(game="Base+MLP", *, engine=False, reviewer=quick_review):
        study = Study(records.Game.from_board(Board(game)) if isinstance(game, str) else game)
        study.options["engine"] = engine
        servers.append(Server(LiveStudy(study, reviewer, Store(tmp_path / "saved"))))
        threading.Thread(target=servers[-1].serve_forever, args=(0.02,)).start()
        return servers[-1]

    yield serve
    for server in servers:
        server.shutdown()
        server.server_close()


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
