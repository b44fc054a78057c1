"""The old name of `hive_core._sampling.cases`, which some tests still import."""

from hive_core._sampling.cases import *  # noqa: F403
