"""The old name of `hive_core._sampling.shapes`, which some tests still import."""

from hive_core._sampling.shapes import *  # noqa: F403
