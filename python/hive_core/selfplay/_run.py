"""`run`: from settings to a folder of shards."""

import os
import secrets
from collections.abc import Mapping
from contextlib import ExitStack, closing
from typing import Any

from tqdm import tqdm

from hive_core._arrays import Starts, starting_boards
from hive_core._errors import HiveError
from hive_core._mcts import MCTS, Evaluate
from hive_core._native import usable_cores
from hive_core._system.arguments import real, whole
from hive_core.selfplay._folder import Folder, Summary
from hive_core.selfplay._play import Job, play_shards
from hive_core.selfplay._settings import (
    Settings,
    described,
    fingerprint,
    guide_and_name,
    search_options,
)

_MAX_SHARD_GAMES = 100_000


def run(
    folder: str | os.PathLike[str],
    games: int,
    *,
    evaluate: Evaluate | None = None,
    network: str | os.PathLike[str] | None = None,
    name: str | None = None,
    game: Starts = "Base+MLP",
    tournament: bool = False,
    repetition: bool = True,
    max_plies: int = 200,
    temperature_plies: int = 30,
    resign: float | None = None,
    play_out: float = 0.1,
    shard_games: int = 64,
    concurrency: int | None = None,
    cache_mb: int = 32,
    seed: int | None = None,
    resume: bool = False,
    workers: int | None = None,
    ray: bool | str = False,
    ray_options: Mapping[str, Any] | None = None,
    progress: bool = False,
    **search: Any,
) -> Summary:
    """Play `games` games from `game`, a `Board` or its text, and save them as shards in `folder`.

    `game` may be a list of starts, which the games take in turn.

    The moves are chosen by `MCTS`, which gets `evaluate` (or else the file `network`) and any other
    keywords, such as `simulations`. Here `noise` defaults to 0.25 and `temperature` to 1. After
    `temperature_plies` plies the temperature is 0, and after `max_plies` the game is stopped. With
    `resign`, such as -0.9, a side resigns once its search's value is below that, except in a share
    `play_out` of the games.

    Each shard holds `shard_games` games. `concurrency` games, by default as many, are searched in
    one batch, and a finished game is replaced at once. They share one cache of `cache_mb`
    megabytes, so the network must not change during the run.

    The search runs on `workers` threads, by default one for each core that the process may use.
    With `ray=True` it runs on Ray: on the open connection, or else on the cluster in `RAY_ADDRESS`,
    or else on a new local instance. `ray` may also be a cluster's address. On Ray, `workers` limits
    how many tasks run at a time, and `ray_options` are the options of each task. The same
    `seed` gives the same games wherever they are played.

    With `resume`, the shards that `folder` already holds are kept, and must have been played with
    the same settings and network. The network is recognised by its answers to a few positions. If
    you give it a `name`, only that is compared. A folder that another job is writing to is refused.

    >>> import tempfile
    >>> from hive_core import selfplay
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     selfplay.run(folder, 2, simulations=4, max_plies=5).positions
    10
    """
    starts = [start.copy() for start in starting_boards(game, tournament, repetition)]
    start_text = described(starts)
    play_out = real("play_out", play_out, 0, 1)
    shard_games = whole("shard_games", shard_games, 1, _MAX_SHARD_GAMES)
    if concurrency is not None:
        concurrency = whole("concurrency", concurrency, 1, _MAX_SHARD_GAMES)
    MCTS(cache_mb=cache_mb)  # Checks it before the folder is made.
    if not isinstance(ray, bool | str):
        raise TypeError(f"ray must be True, False or an address, not {type(ray).__name__}")
    if ray_options and ray is False:
        raise HiveError("ray_options has no effect without ray")
    if workers is not None:
        workers = whole("workers", workers, 1)
    cores = workers or usable_cores()
    if ray is False:
        MCTS(threads=cores)  # Checks the number of threads before the folder is made.
    else:
        from hive_core._system.ray import session
        from hive_core.selfplay import _ray_tasks
    guide, name = guide_and_name(evaluate, network, name)
    options = search_options(search)

    with ExitStack() as stack:
        output = Folder(folder, stack, resume=resume)
        saved = output.saved_settings()
        if seed is None:
            seed = saved.get("seed")
        if options["considered"] is None and isinstance(saved.get("search"), dict):
            options["considered"] = saved["search"].get("considered")
        settings = Settings(
            game=start_text,
            tournament=starts[0].tournament,
            repetition=starts[0].repetition,
            games=whole("games", games, 1),
            shard_games=shard_games,
            max_plies=whole("max_plies", max_plies, 1),
            temperature_plies=whole("temperature_plies", temperature_plies, 0),
            resign=None if resign is None else real("resign", resign, -1, 0),
            play_out=None if resign is None else play_out,
            # A random seed has 53 bits, which any JSON reader can hold exactly.
            seed=secrets.randbits(53) if seed is None else whole("seed", seed, 0, 2**64 - 1),
            search=options,
            network=name or fingerprint(guide, starts[0].game_type, options["sparse"]),
        )
        numbers = output.open(settings)
        done = output.summary.games
        if done == settings.games:
            return output.summary
        hidden = None if progress else True
        bar = tqdm(total=settings.games, initial=done, unit="game", disable=hidden, leave=False)
        stack.enter_context(bar)
        job = Job(settings, guide, starts, concurrency or shard_games, cache_mb)
        if ray is False:
            for played in play_shards(numbers, job, cores, bar.update):
                output.add(*played)
        else:
            stack.enter_context(session(None if ray is True else ray, cores))
            missing = settings.shards - output.summary.shards
            shards = _ray_tasks.play_shards(numbers, missing, job, workers, ray_options or {})
            for played in stack.enter_context(closing(shards)):
                output.add(*played)
                bar.update(played.summary.games)
    return output.summary
