"""`hive-core-uhp`: the command `hive-core uhp`, for hosts that pass no arguments."""

import sys

from hive_core._engine import Engine
from hive_core._native import Server
from hive_core._system.exit import exit_status
from hive_core.uhp._stdio import run


def main() -> int:
    """Run the engine. Its start counts as thinking time, so `argparse` is loaded only on need."""
    if sys.argv[1:]:
        from hive_core import cli

        return cli.main(["uhp", *sys.argv[1:]])
    return exit_status(_run_by_default)


def _run_by_default() -> int:
    run(Server(Engine()._searcher, None, [], tournament=True, repetition=True))
    return 0
