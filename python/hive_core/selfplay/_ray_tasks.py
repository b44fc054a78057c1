"""Shards as Ray tasks. They come back to the driver, so workers need no shared disk."""

import pickle
from collections.abc import Generator, Iterator, Mapping
from typing import Any

from ray import cloudpickle

from hive_core._errors import HiveError
from hive_core._system.ray import results
from hive_core.selfplay._play import Played, play_shard
from hive_core.selfplay._settings import Guide, Settings


def play_shards(
    numbers: Iterator[int],
    settings: Settings,
    guide: Guide,
    workers: int | None,
    options: Mapping[str, Any],
) -> Generator[Played, None, None]:
    """Each shard as it ends. Ray plays it again if its worker dies, and gets the same games."""
    try:
        # As bytes, because Ray would give workers read-only views of the function's arrays.
        pickled = cloudpickle.dumps(guide)  # type: ignore[no-untyped-call]
    except (TypeError, pickle.PicklingError) as error:
        raise TypeError(f"evaluate can't be pickled for Ray's workers: {error}") from None
    arguments = ((number, settings) for number in numbers)
    return results(_play_pickled, pickled, arguments, workers, options)


def _play_pickled(pickled: bytes, number: int, settings: Settings) -> Played:
    try:
        guide = pickle.loads(pickled)
    except Exception as error:
        raise HiveError(f"Ray's workers can't unpickle evaluate: {error}") from None
    return play_shard(number, settings, guide)
