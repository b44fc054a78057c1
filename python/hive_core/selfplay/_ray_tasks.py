"""Shards as Ray tasks. They come back to the driver, so workers need no shared disk."""

from collections.abc import Generator, Iterator, Mapping
from itertools import islice
from typing import Any

import ray
from ray.exceptions import RayError, RayTaskError

from hive_core._errors import HiveError
from hive_core._mcts import Evaluate
from hive_core.selfplay._play import Played, play_shard
from hive_core.selfplay._settings import Settings

# Enough to keep each core busy and to show an autoscaler the demand; few enough for flat memory.
_TASKS_PER_CPU = 2


def play_shards(
    numbers: Iterator[int],
    settings: Settings,
    evaluate: Evaluate | None,
    workers: int | None,
    options: Mapping[str, Any],
) -> Generator[Played, None, None]:
    """Each shard as it ends. Ray plays it again if its worker dies, and gets the same games."""
    try:
        task = ray.remote(play_shard).options(**options)
    except ValueError as error:
        raise HiveError(f"Ray refuses ray_options: {error}") from None
    try:
        shared = ray.put(evaluate)
    except TypeError as error:
        raise TypeError(f"evaluate can't be pickled for Ray's workers: {error}") from None
    pending: list[Any] = []
    try:
        while True:
            limit = workers or _TASKS_PER_CPU * max(1, int(ray.cluster_resources().get("CPU", 0)))
            for number in islice(numbers, max(0, limit - len(pending))):
                pending.append(task.remote(number, settings, shared))
            if not pending:
                return
            ready, pending = ray.wait(pending)
            yield ray.get(ready[0])
    except RayError as error:
        if isinstance(error, RayTaskError) and not isinstance(error.cause, RayError):
            raise error.cause from error
        raise HiveError(f"Ray gave up on a shard; resume the run to go on: {error}") from error
    finally:
        for unfinished in pending:
            ray.cancel(unfinished)
