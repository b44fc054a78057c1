"""Shards as Ray tasks. They come back to the driver, so workers need no shared disk."""

import pickle
from collections.abc import Generator, Iterator, Mapping
from contextlib import closing
from itertools import islice
from typing import Any

import ray
from ray import cloudpickle

from hive_core._errors import HiveError
from hive_core._system.ray import results
from hive_core.selfplay import _play
from hive_core.selfplay._play import Job, Played

# A task's batch drains only at its end, so more shards keep it fuller. But they are all played
# again if the worker dies.
_MOST_SHARDS_A_TASK = 16


def play_shards(
    numbers: Iterator[int], count: int, job: Job, workers: int | None, options: Mapping[str, Any]
) -> Generator[Played, None, None]:
    """The `count` shards, as their tasks end. If a worker dies, Ray plays the same games again."""
    try:
        # As bytes, because Ray would give workers read-only views of the function's arrays.
        pickled = cloudpickle.dumps(job)  # type: ignore[no-untyped-call]
    except (TypeError, pickle.PicklingError) as error:
        raise TypeError(f"evaluate can't be pickled for Ray's workers: {error}") from None
    with closing(
        results(_play_pickled, pickled, _tasks(numbers, count, workers), workers, options)
    ) as ended:
        for shards in ended:
            yield from shards


def _tasks(numbers: Iterator[int], count: int, workers: int | None) -> Iterator[tuple[list[int]]]:
    """The shards of each task. Tasks get smaller toward the end, so that workers end together."""
    while count > 0:
        width = workers or max(1, int(ray.cluster_resources().get("CPU", 0)))
        size = min(max(1, count // (2 * width)), _MOST_SHARDS_A_TASK)
        count -= size
        yield (list(islice(numbers, size)),)


def _play_pickled(pickled: bytes, numbers: list[int]) -> list[Played]:
    try:
        job = pickle.loads(pickled)
    except Exception as error:
        raise HiveError(f"Ray's workers can't unpickle evaluate: {error}") from None
    return list(_play.play_shards(numbers, job))
