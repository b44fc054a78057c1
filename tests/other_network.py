"""Network files for the tests of learning."""

from pathlib import Path

BUILT_IN = Path(__file__).parents[1] / "src" / "eval" / "built-in.network"
FIRST_VERSION = Path(__file__).with_name("stored") / "network-1.bin"


def write_other_network(path):
    """A stored network without its last weights, which are those of the output."""
    path.write_bytes(FIRST_VERSION.read_bytes()[:-64] + bytes(64))
