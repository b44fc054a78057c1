"""`python -m hive_core` is the `hive-core` command."""

import sys

from hive_core.cli import main

if __name__ == "__main__":
    sys.exit(main())
