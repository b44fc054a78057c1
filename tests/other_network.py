"""Network files for the tests of learning."""

from pathlib import Path

BUILT_IN = Path(__file__).parents[1] / "src" / "eval" / "weights.bin"


def write_other_network(path):
    """The built-in network without its last weights, which are those of the output."""
    path.write_bytes(BUILT_IN.read_bytes()[:-64] + bytes(64))
