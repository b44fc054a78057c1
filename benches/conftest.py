"""Runs the benchmarks in rounds, and prints their ratios. docs/performance.md has the commands.

Each file is a group. A group runs all its benchmarks once, then all again, so that a slow spell of
the machine hits both sides of a ratio. A ratio compares only times of the same round.
"""

import os
import sys
from contextlib import ExitStack
from importlib import import_module
from pathlib import Path
from time import perf_counter

import pytest
from peers import PATHS, Worker, engine_positions, real_positions
from table import ratio_table

import hive_core
from hive_core import Board

SECONDS_A_ROUND = 0.25
MEASUREMENTS = pytest.StashKey[list]()


def pytest_addoption(parser):
    group = parser.getgroup("hive-core's benchmarks")
    for flag, (variable, meaning) in PATHS.items():
        default, text = os.environ.get(variable), f"{meaning} (default: ${variable})"
        group.addoption(flag, type=Path, default=default or None, help=text)
    group.addoption("--rounds", type=int, default=3, help="of each group (default: 3)")
    group.addoption(
        "--smoke", action="store_true", help="do a little of each work, only to see that it runs"
    )


def pytest_configure(config):
    if config.getoption("--rounds") < 1:
        raise pytest.UsageError("--rounds must be 1 or more")
    config.stash[MEASUREMENTS] = []


def pytest_generate_tests(metafunc):
    rounds = range(1, metafunc.config.getoption("--rounds") + 1)
    metafunc.parametrize("round_number", rounds, ids="round{}".format)


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    items.sort(key=lambda item: (item.path, item.callspec.params["round_number"]))


def pytest_report_header(config):
    positions = "perft.tsv" if config.getoption("--data") else "the engine's games (no --data)"
    return f"hive-core {hive_core.__version__} on {hive_core.backend()}; positions of {positions}"


def pytest_terminal_summary(terminalreporter, config):
    if measurements := config.stash[MEASUREMENTS]:
        terminalreporter.section("ratios")
        terminalreporter.write_line(ratio_table(measurements))


@pytest.fixture
def measure(benchmark, request, round_number, smoke):
    """Times `work`, which returns how many units it did, and notes its rows of the table.

    The work is run once to warm up, and then repeated. With `once` it is long, and just run once.
    """

    def run(work, unit, *ratios, once=False):
        repeats = 1
        if not (once or smoke):
            start = perf_counter()
            work()
            repeats = max(1, round(SECONDS_A_ROUND / (perf_counter() - start)))
        benchmark.group = request.path.stem.removeprefix("test_")
        units = benchmark.pedantic(work, rounds=repeats)
        assert units > 0
        case = [part for part in request.node.callspec.id.split("-") if part[:5] != "round"]
        name = "-".join([request.node.originalname.removeprefix("test_"), *case])
        benchmark.extra_info.update(
            name=name, round=round_number, units=units, unit=unit, ratios=ratios
        )
        if benchmark.stats:
            request.config.stash[MEASUREMENTS].append(benchmark.stats.as_dict(include_data=False))

    return run


@pytest.fixture(scope="session")
def smoke(pytestconfig):
    return pytestconfig.getoption("--smoke")


@pytest.fixture(scope="session")
def given_path(pytestconfig):
    """The path that a flag or its variable gives. Without one, the benchmark is skipped."""

    def path(flag):
        variable, meaning = PATHS[flag]
        if (given := pytestconfig.getoption(flag)) is None:
            pytest.skip(f"needs {meaning}: give {flag}=PATH, or set {variable}")
        return given

    return path


@pytest.fixture(scope="session")
def games(pytestconfig, smoke):
    """The game strings of the mid-game positions that most benchmarks share."""
    data = pytestconfig.getoption("--data")
    found = [game for _, game, _ in real_positions(data)] if data else engine_positions()
    return found[:2] if smoke else found


@pytest.fixture
def boards(games):
    return [Board(game) for game in games]


@pytest.fixture(scope="session")
def open_spiel():
    """OpenSpiel's Hive, with all expansions."""
    return pytest.importorskip("pyspiel", reason="needs OpenSpiel").load_game("hive")


@pytest.fixture(scope="module")
def workers():
    with ExitStack() as stack:
        yield lambda *arguments, **variables: stack.enter_context(Worker(*arguments, **variables))


@pytest.fixture(scope="module")
def portable(workers):
    """The back end is chosen on import, so this one needs a process of its own."""
    return workers(sys.executable, HIVE_CORE_BACKEND="portable")


@pytest.fixture(scope="session")
def compiled():
    """The searches of `compiled.py`."""
    pytest.importorskip("hive_core.jit", reason="needs Numba")
    return import_module("compiled")
