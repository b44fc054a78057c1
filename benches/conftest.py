"""Turns pytest-benchmark's times into ratios."""

import os
import subprocess

import pytest

RATIOS = [
    ("legal_moves", "open_spiel_legal_actions"),
    ("random_games", "open_spiel_random_games"),
    ("playouts", "open_spiel_random_games"),
    ("playouts", "nokamute_playouts"),
    ("playouts_on_two_threads", "playouts"),
]
_seconds_each = {}


@pytest.fixture
def timed(benchmark, request):
    """Times a function that returns how many positions it handled."""

    def run(work):
        positions = benchmark(work)
        _seconds_each[request.node.name.removeprefix("test_")] = benchmark.stats["min"] / positions

    return run


def pytest_terminal_summary(terminalreporter):
    if program := os.environ.get("NOKAMUTE_PLAYOUTS"):
        rates = [float(subprocess.check_output([program])) for _ in range(3)]
        _seconds_each["nokamute_playouts"] = 1 / max(rates)
    terminalreporter.section("ratios")
    for names in RATIOS:
        if all(name in _seconds_each for name in names):
            ours, peer = (_seconds_each[name] * 1e9 for name in names)
            times = f"{ours:,.0f} ns against {peer:,.0f} ns a position"
            terminalreporter.line(f"{names[0]}: {peer / ours:.2f}x {names[1]} ({times})")
