"""A changed player is refused on resuming, and an unchanged one never is."""

import json
import os
import random
import subprocess
import sys
from functools import partial

import numpy as np
import pytest
from faulty_engine import command, command_line
from quirky_engine import quirky
from test_match import wanderer
from test_match_resume import KINDS, STORED, contents, nth, play

from hive_core import MCTS, Engine, HiveError, _native, match
from hive_core.cli import main
from hive_core.match import Player
from hive_core.match._fingerprint import Watch

CHANGED = "player 1 isn't the one that played its games"

BOT = '''
import dataclasses, enum, functools, logging, random, threading, time
from pathlib import Path
import helper

WEIGHTS = {"queen": 10, "ant": 3}
NAMES = {"a", "b", "c", "d"}
STARTED, LOCK, DICE, LOG = time.time(), threading.Lock(), random.Random(), logging.getLogger("b")
ZOBRIST = [random.getrandbits(32) for _ in range(300)]
HERE, TABLE, UNUSED, calls = Path(__file__).parent, {}, 1, 0

class Style(enum.Enum):
    CALM = 1

@dataclasses.dataclass
class Scorer:
    bonus: float = 0.5
    nodes: int = 0

    @property
    def scale(self):
        return 2

    def score(self):
        self.nodes += 1
        return self.bonus * self.scale

scorer = Scorer()

@functools.cache
def depth():
    return 4

def bot(board, width=3):
    """Plays."""
    global calls
    from late import LATE
    calls += 1
    TABLE[board.game_string()] = [STARTED, LOCK, DICE, LOG, ZOBRIST, NAMES, Style.CALM, LATE]
    with open(HERE / "log.txt", "a") as log:
        log.write((HERE / "weights.bin").read_text())
    if board.turn in {"white", "black", "grey"}:
        value = WEIGHTS["queen"] + scorer.score() + depth() + helper.pins() + (lambda: 7)()
    return board.legal_moves()[0]

if __name__ == "__main__":
    from hive_core import uhp
    uhp.serve(bot)
'''
FILES = {
    "bot.py": BOT,
    "helper.py": "PIN = 5\ndef pins():\n    return PIN + 1\n",
    "late.py": "LATE = 1\n",
    "weights.bin": "1 2 3",
    "log.txt": "from an earlier run",
}
EDITS = [
    ("bot.py", "legal_moves()[0]", "legal_moves()[-1]"),
    ("bot.py", '"queen": 10', '"queen": 11'),
    ("bot.py", "width=3", "width=4"),
    ("bot.py", "return 4", "return 5"),
    ("bot.py", "return 2", "return 3"),
    ("bot.py", "= 0.5", "= 0.6"),
    ("bot.py", "bonus * self", "bonus + self"),
    ("bot.py", "lambda: 7", "lambda: 8"),
    ("helper.py", "PIN = 5", "PIN = 6"),
    ("helper.py", "PIN + 1", "PIN - 1"),
    ("late.py", "1", "2"),
    ("weights.bin", "3", "4"),
]


@pytest.fixture
def project(tmp_path, monkeypatch):
    folder = tmp_path / "project"
    folder.mkdir()
    for name, text in FILES.items():
        (folder / name).write_text(text)
    monkeypatch.syspath_prepend(folder)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    yield folder
    forget_modules()


def forget_modules():
    for name in "bot", "helper", "late":
        sys.modules.pop(name, None)


def imported():
    forget_modules()
    return __import__("bot").bot


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


@pytest.mark.parametrize("is_served", [False, True])
def test_each_edit_to_a_bot_is_noticed(project, is_served):
    def player():
        return Player([sys.executable, project / "bot.py"] if is_served else imported())

    play("match", player(), project / "games", depth=1)
    saved = json.loads((project / "games.match").read_text().splitlines()[0])["fingerprints"][0]
    assert Watch(player()).difference(saved) is None
    for name, old, new in EDITS:
        edit(project / name, old, new)
        assert Watch(player()).difference(saved), (name, old)
        (project / name).write_text(FILES[name])


@pytest.mark.parametrize("kind", KINDS)
def test_a_changed_bot_is_refused_unless_the_user_accepts_it(kind, project, tmp_path):
    (tmp_path / "out").mkdir()
    resume = partial(play, kind, path=tmp_path / "out" / "games")
    resume(Player(imported(), name="mine"))
    before = contents(tmp_path / "out")
    edit(project / EDITS[0][0], *EDITS[0][1:])
    with pytest.raises(HiveError, match=f"{CHANGED}: the code of bot differs"):
        resume(Player(imported(), name="mine"), games=4)
    assert contents(tmp_path / "out") == before
    resume(Player(imported(), name="mine"), games=4, accept_changes=True)
    assert len(resume(Player(imported(), name="mine"), games=6).games) == 6


@pytest.mark.parametrize("player", ["bot.bot", "[sys.executable, bot.__file__]"])
def test_a_bot_resumes_in_another_process_and_another_folder(project, player):
    def run(folder, games):
        code = f"""
import sys, bot, hive_core
from hive_core import match
bot.bot(hive_core.Board("Base"))  # Its table isn't empty when the match starts.
settings = dict(games={games}, depth=1, max_plies=8, output="games", resume=True)
print(match.play({player}, lambda board: board.legal_moves()[0], **settings).draws)
"""
        environment = {**os.environ, "PYTHONHASHSEED": str(games)}
        arguments = [sys.executable, "-B", "-c", code]
        assert int(subprocess.check_output(arguments, cwd=folder, env=environment)) == games

    run(project, 2)
    moved = project.rename(project.with_name("moved"))
    if player == "bot.bot":
        edit(moved / "bot.py", '"""Plays."""', '"""Plays well."""\n\n    # A comment.')
        edit(moved / "bot.py", "{}, 1, 0", "{}, 2, 0\n\n")
        edit(moved / "bot.py", "+ depth() + helper", "\\\n + depth() + helper")
    run(moved, 4)


def test_a_bot_with_working_state_resumes_in_the_same_process(project):
    bot = imported()
    for games in (2, 4, 6):
        assert len(play("match", bot, project / "games", games=games).games) == games


def test_code_that_another_python_compiled_is_compared_by_its_source(project):
    play("match", imported(), project / "games")
    ledger = project / "games.match"
    header, *games = ledger.read_text().splitlines(keepends=True)
    fields = json.loads(header)
    for label, text in fields["fingerprints"][0].items():
        if label.startswith("the code of"):
            fields["fingerprints"][0][label] = f"cpython-399 0123 {text.split()[2]}"
    ledger.write_text("".join([json.dumps(fields), "\n", *games]))
    play("match", imported(), project / "games")
    edit(project / EDITS[0][0], *EDITS[0][1:])
    with pytest.raises(HiveError, match=CHANGED):
        play("match", imported(), project / "games")


def holding(value):
    return lambda board: (value, nth(board))[1]


def layer(n):
    torch = pytest.importorskip("torch")
    model = torch.nn.Sequential(torch.nn.Linear(2, 1, bias=False))
    model[0].weight.data.fill_(n)
    return model


def compiled(n):
    return pytest.importorskip("numba").njit(lambda: n)


@pytest.mark.parametrize(
    "make",
    [
        lambda n: np.full(5000, n, np.float32),
        lambda n: [{"w": np.eye(2) * n}, random.Random(), np.random.default_rng(), object()],
        lambda n: Engine(table_mb=1, evaluate=lambda board: n, seed=None),
        lambda n: {f"key {i}": i * n for i in range(100)},
        layer,
        compiled,
    ],
)
def test_a_network_or_a_function_that_a_bot_holds_counts(make, tmp_path):
    play("match", holding(make(0)), tmp_path / "games")
    play("match", holding(make(0)), tmp_path / "games", games=4)
    with pytest.raises(HiveError, match=CHANGED):
        play("match", holding(make(1)), tmp_path / "games")


def test_a_bots_secrets_stay_out_of_the_ledger(tmp_path):
    play("match", holding({"me@hunter2": "swordfish"}), tmp_path / "games")
    ledger = (tmp_path / "games.match").read_text()
    assert "hunter2" not in ledger
    assert "swordfish" not in ledger


@pytest.mark.parametrize(
    "make",
    [
        lambda path: Engine(table_mb=1, network=path),
        lambda path: holding(Engine(table_mb=1, network=path)),
        lambda path: holding(MCTS(network=path)),
        lambda path: holding(path),
        lambda path: command(path),
        lambda path: command(f"--network={path}"),
        lambda path: Player(quirky("options=NetworkFile;enum;a;a"), options={"NetworkFile": path}),
    ],
)
def test_a_network_file_counts_by_its_contents(make, tmp_path):
    path = tmp_path / "it's a.network"
    width, hidden, numbers = _native.read_network(STORED / "network-2.network")
    path.write_bytes(_native.write_network(width, hidden, numbers))
    play("match", make(path), tmp_path / "games", depth=1)
    path = path.rename(tmp_path / "moved.network")
    play("match", make(path), tmp_path / "games", depth=1)
    numbers[0] += 1
    path.write_bytes(_native.write_network(width, hidden, numbers))
    with pytest.raises(HiveError, match=CHANGED):
        play("match", make(path), tmp_path / "games", depth=1)


def test_an_engine_counts_by_the_network_that_it_loaded(tmp_path):
    path = tmp_path / "mine.network"
    width, hidden, numbers = _native.read_network(STORED / "network-2.network")
    path.write_bytes(_native.write_network(width, hidden, numbers))
    loaded_first = Engine(table_mb=1, network=path)
    numbers[0] += 1
    path.write_bytes(_native.write_network(width, hidden, numbers))
    play("match", loaded_first, tmp_path / "games", depth=1)
    with pytest.raises(HiveError, match=CHANGED):
        play("match", Engine(table_mb=1, network=path), tmp_path / "games", depth=1)


def test_an_engines_id_counts_and_its_log_does_not(tmp_path, monkeypatch, capsys):
    (tmp_path / "log").write_text("from an earlier run")
    code = "import os, quirky_engine as q; q.main({'id': os.environ['ID'], 'log': 'log'})"
    engine = command_line([sys.executable, "-c", code, "log"])
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(STORED.parent))
    call = ["match", engine, engine, "--depth", "1", "--max-plies", "6", "-o", "games", "--resume"]
    monkeypatch.setenv("ID", "bee 1")
    assert main([*call, "--games", "2"]) == main([*call, "--games", "4"]) == 0
    monkeypatch.setenv("ID", "bee 2")
    assert main([*call, "--games", "6"]) == 1
    assert "the UHP id was 'bee 1', not 'bee 2'" in capsys.readouterr().err
    assert main([*call, "--games", "6", "--accept-changes"]) == 0


@pytest.mark.parametrize("name", ["helper.py", "weights.bin"])
def test_a_file_that_is_replaced_during_play_is_not_taken_for_a_log(project, name):
    engine = [sys.executable, project / "bot.py"]

    def replace(_):
        (project / name).write_text(FILES[name] + "\n")

    play("match", engine, project / "games", depth=1, on_game=replace)
    with pytest.raises(HiveError, match=f"{CHANGED}: the contents of .*{name} differ"):
        play("match", engine, project / "games", depth=1)
    # In a tournament, a new process would play on with the new file.
    (project / name).write_text(FILES[name])
    settings = {"games": 4, "depth": 1, "max_plies": 6, "on_game": replace}
    with pytest.raises(HiveError, match="changed during play") as raised:
        match.tournament([engine, wanderer, nth], **settings)
    assert repr(raised.value.result_so_far) == "<Tournament of 3 players, 6 games>"
