"""The old name of `hive_core._sampling.steering`, which some tests still import."""

from hive_core._sampling.steering import *  # noqa: F403
