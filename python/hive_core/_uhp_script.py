"""`hive-core-uhp`: the command `hive-core uhp`, for hosts that pass no arguments."""

import sys

from hive_core.uhp._searcher import Searcher
from hive_core.uhp._stdio import run


def main() -> int:
    """Run the engine. Its start counts as thinking time, so `argparse` is loaded only on need."""
    if sys.argv[1:] or None in (sys.stdin, sys.stdout):  # The command reports what is wrong.
        from hive_core import cli

        return cli.main(["uhp", *sys.argv[1:]])
    try:
        run(Searcher())
    except KeyboardInterrupt:
        return 130
    return 0
