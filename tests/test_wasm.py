"""The WebAssembly package that `wasm/build` makes, under Node and in Chromium."""

import json
import shutil
import subprocess
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from chromium import chromium as chromium
from chromium import visit as visit

from hive_core import Board, Engine

PACKAGE = Path(__file__).resolve().parents[1] / "target" / "wasm" / "hive-core"
GAME = "Base+MLP;InProgress;White[4];wS1;bG1 wS1-;wQ -wS1;bQ bG1-;wA1 -wQ;bA1 bQ-"

pytestmark = pytest.mark.skipif(
    not (PACKAGE / "hive-core.wasm").exists(), reason="needs the package that wasm/build makes"
)


def in_node(body):
    if not shutil.which("node"):
        pytest.skip("needs node on PATH")
    script = f"""
        const {{ createServer }} = await import("{(PACKAGE / "hive-core.js").as_uri()}");
        const server = await createServer();
        console.log(JSON.stringify((() => {{ {body} }})()));"""
    command = ["node", "--input-type=module"]
    done = subprocess.run(command, input=script.encode(), stdout=subprocess.PIPE, timeout=120)
    assert done.returncode == 0
    return json.loads(done.stdout)


@pytest.fixture
def in_chromium(visit, tmp_path):
    shutil.copytree(PACKAGE, tmp_path, dirs_exist_ok=True)
    (tmp_path / "index.html").write_text('<!doctype html><link rel="icon" href="data:,">')
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as site:
        threading.Thread(target=site.serve_forever, daemon=True).start()

        def run(body):
            tab = visit(f"http://127.0.0.1:{site.server_port}/")
            start = "const server = await (await import('/hive-core.js')).createServer();"
            return tab.evaluate(f"async () => {{ {start} {body} }}")

        yield run
        site.shutdown()


@pytest.fixture(params=["node", "chromium"])
def javascript(request):
    """Runs the body of a function that has a new `server`, and gives its result."""
    return in_node if request.param == "node" else request.getfixturevalue("in_chromium")


def test_it_counts_and_searches_as_the_package_does(javascript):
    count, loaded, moves, best, timed = javascript(f"""
        const lines = ["newgame {GAME}", "validmoves", "bestmove depth 5", "bestmove seconds .02"];
        return [Number(server.perft("{GAME}", 4)), ...lines.map((line) => server.send(line))];""")
    board = Board(GAME, tournament=True)
    assert count == board.perft(4)
    assert loaded == [GAME, "ok"]
    assert {board.parse_uhp(text) for text in moves[0].split(";")} == set(board.legal_moves())
    assert board.parse_uhp(best[0]) == Engine().search(board, depth=5).move
    assert board.is_legal(timed[0])


def test_what_webassembly_cannot_do_is_refused_and_the_game_goes_on(javascript):
    options = """NumThreads 2|MaxHelperThreads Auto|BackgroundPondering True|NetworkFile a|\
BookFile a|PonderDuringIdle MultiThreaded|TableSizeMiB 2048|TableSizeMiB 4096|TableSizeMiB 65536"""
    lines = [f"options set {option}" for option in options.split("|")]
    lines += ["", "\0", "play \ud800", "undo 4294967297", "bestmove time 1:2", "newgame é"]
    *refusals, best, undone = javascript(f"""
        server.send("newgame {GAME}");
        const lines = [...{json.dumps(lines)}, "é".repeat(1 << 25)];
        lines.push("bestmove time 999999999.0:0:0 depth 4294967296 nodes 500", "undo");
        return lines.map((line) => server.send(line));""")
    assert [(reply[0][:4], reply[1:]) for reply in refusals] == [("err ", ["ok"])] * (
        len(lines) + 1
    )
    assert Board(GAME).is_legal(best[0])
    assert undone[0].endswith("wA1 -wQ")


def test_a_mistake_in_javascript_throws_and_leaves_the_server_whole():
    messages, reply = in_node("""
        const mistakes = [
            () => server.send(7),
            () => server.send("newgame", () => server.send("info")),
            () => server.perft("Base", -1),
            () => server.perft("Base", 65),
            () => server.perft("Chess", 1),
        ];
        const message = (mistake) => { try { mistake() } catch (error) { return error.message } };
        const [messages, reply] = [mistakes.map(message), server.send("play wS1")];
        server.send("exit");
        return [[...messages, message(() => server.send("info"))], reply];""")
    causes = ["a string", "still answering", "not -1", "not 65", "'Chess'", "has exited"]
    for cause, message in zip(causes, messages, strict=True):
        assert cause in message
    assert reply == ["Base;InProgress;Black[1];wS1", "ok"]
