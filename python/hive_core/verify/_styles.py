"""The old name of `hive_core._sampling.styles`, which some tests still import."""

from hive_core._sampling.styles import *  # noqa: F403
