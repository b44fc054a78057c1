import os
from pathlib import Path

import pytest

import hive_core


def pytest_addoption(parser):
    parser.addoption("--deep", action="store_true", help="also run the slow tests marked `deep`")


def pytest_configure(config):
    config.addinivalue_line("markers", "deep: a slow count, run only under --deep")


def pytest_collection_modifyitems(config, items):
    if config.getoption("--deep"):
        return
    for item in items:
        if item.get_closest_marker("deep"):
            item.add_marker(pytest.mark.skip(reason="slow: runs under --deep"))


@pytest.fixture(scope="session")
def shared_data():
    """The folder of other people's games and cases, which isn't part of the project."""
    beside_checkout = Path(__file__).resolve().parents[2] / "shared" / "data"
    folder = Path(os.environ.get("HIVE_CORE_DATA") or beside_checkout)
    if not folder.is_dir():
        pytest.skip(f"no third-party data in {folder}: set HIVE_CORE_DATA to its folder")
    return folder


@pytest.fixture(scope="session", params=["core", "reference"])
def board_class(request):
    """Runs a test on `hive_core.Board`, and again on `hive_core.reference.Board`."""
    return hive_core.Board if request.param == "core" else hive_core.reference.Board
