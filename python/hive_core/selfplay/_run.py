"""`run`: from settings to a folder of shards."""

import os
import secrets
from collections.abc import Mapping
from contextlib import ExitStack, closing
from typing import Any

from tqdm import tqdm

from hive_core._arrays import starting_boards
from hive_core._errors import HiveError
from hive_core._mcts import MCTS, Evaluate
from hive_core._native import Board, usable_cores
from hive_core._system.arguments import whole
from hive_core.selfplay._folder import Folder, Summary
from hive_core.selfplay._play import play_shard
from hive_core.selfplay._settings import Settings, fingerprint, guide_and_name, search_options

_MAX_SHARD_GAMES = 100_000


def run(
    folder: str | os.PathLike[str],
    games: int,
    *,
    evaluate: Evaluate | None = None,
    network: str | os.PathLike[str] | None = None,
    game: str | Board = "Base+MLP",
    tournament: bool = False,
    repetition: bool = True,
    max_plies: int = 200,
    temperature_plies: int = 30,
    shard_games: int = 64,
    seed: int | None = None,
    resume: bool = False,
    workers: int | None = None,
    ray: bool | str = False,
    ray_options: Mapping[str, Any] | None = None,
    progress: bool = False,
    **search: Any,
) -> Summary:
    """Play `games` games from `game`, a `Board` or its text, and save them as shards in `folder`.

    The moves are chosen by `MCTS`, which gets `evaluate` (or else the file `network`) and any other
    keywords, such as `simulations`. Here `noise` defaults to 0.25 and `temperature` to 1. After
    `temperature_plies` plies the temperature is 0, and after `max_plies` the game is stopped. Each
    shard holds `shard_games` games, which are searched in one batch.

    The search runs on `workers` threads, by default one for each core that the process may use.
    With `ray=True` it runs on Ray: on the open connection, or else on the cluster in `RAY_ADDRESS`,
    or else on a new local instance. `ray` may also be a cluster's address. On Ray, `workers` limits
    how many shards are played at a time, and `ray_options` are the options of each task. The same
    `seed` gives the same games wherever they are played.

    With `resume`, the shards that `folder` already holds are kept, and must have been played with
    the same settings and network. The network is recognised by its answers to a few positions. If
    you pass `network` together with `evaluate`, it is a name, and only the name is compared. A
    folder that another job is writing to is refused.

    >>> import tempfile
    >>> from hive_core import selfplay
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     selfplay.run(folder, 2, simulations=4, max_plies=5).positions
    10
    """
    (start,) = starting_boards([game], tournament, repetition)
    if start.outcome:
        raise HiveError("the game is over, so there is nothing to play")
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
    guide, name = guide_and_name(evaluate, network)
    search = search_options(search)

    with ExitStack() as stack:
        output = Folder(folder, stack, resume=resume)
        if seed is None:
            seed = output.saved_seed()
        settings = Settings(
            game=start.game_string() if start.ply else start.game_type,
            tournament=start.tournament,
            repetition=start.repetition,
            games=whole("games", games, 1),
            shard_games=whole("shard_games", shard_games, 1, _MAX_SHARD_GAMES),
            max_plies=whole("max_plies", max_plies, 1),
            temperature_plies=whole("temperature_plies", temperature_plies, 0),
            # A random seed has 53 bits, which any JSON reader can hold exactly.
            seed=secrets.randbits(53) if seed is None else whole("seed", seed, 0, 2**64 - 1),
            search=search,
            network=name or fingerprint(guide, start.game_type, search["sparse"]),
        )
        numbers = output.open(settings)
        done = output.summary.games
        if done == settings.games:
            return output.summary
        hidden = None if progress else True
        bar = tqdm(total=settings.games, initial=done, unit="game", disable=hidden, leave=False)
        stack.enter_context(bar)
        if ray is False:
            for number in numbers:
                output.add(*play_shard(number, settings, guide, cores, bar.update))
        else:
            stack.enter_context(session(None if ray is True else ray, cores))
            shards = _ray_tasks.play_shards(numbers, settings, guide, workers, ray_options or {})
            for played in stack.enter_context(closing(shards)):
                output.add(*played)
                bar.update(played.summary.games)
    return output.summary
