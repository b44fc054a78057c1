"""Shards as Ray tasks. They come back to the driver, so workers need no shared disk."""

import pickle
from collections.abc import Generator, Iterator, Mapping
from typing import Any

import ray
from ray import cloudpickle
from ray.exceptions import RayError, RayTaskError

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
        # Not by `.options()`, which can't set `max_calls`. Here Ray makes that 1 for a task with
        # a GPU, so that the worker ends and gives the GPU's memory back.
        task = ray.remote(**options)(_play_pickled) if options else ray.remote(_play_pickled)
    except (TypeError, ValueError) as error:
        raise HiveError(f"Ray refuses ray_options: {error}") from None
    try:
        # As bytes, because Ray would give workers read-only views of the function's arrays.
        shared = ray.put(cloudpickle.dumps(guide))  # type: ignore[no-untyped-call]
    except (TypeError, pickle.PicklingError) as error:
        raise TypeError(f"evaluate can't be pickled for Ray's workers: {error}") from None
    try:
        yield from results((task.remote(number, settings, shared) for number in numbers), workers)
    except RayError as error:
        if isinstance(error, RayTaskError) and not isinstance(error.cause, RayError):
            raise error.cause from error
        raise HiveError(f"Ray gave up on a shard; resume the run to go on: {error}") from error


def _play_pickled(number: int, settings: Settings, pickled: bytes) -> Played:
    try:
        guide = pickle.loads(pickled)
    except Exception as error:
        raise HiveError(f"Ray's workers can't unpickle evaluate: {error}") from None
    return play_shard(number, settings, guide)
