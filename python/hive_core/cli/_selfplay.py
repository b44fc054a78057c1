"""`hive-core selfplay`: play games with tree search, and save them as training shards."""

import argparse
import os
import pkgutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout

from hive_core import HiveError, selfplay
from hive_core._mcts import Evaluate
from hive_core._system.exit import end_like_ctrl_c

# Each is a keyword of `selfplay.run`, which keeps its own default for one that isn't given.
_NUMBERS = {
    "simulations": (int, "for each move (default: 200)"),
    "leaves": (int, "the most positions that a game adds to a batch (default: 1)"),
    "noise": (float, "the share of noise in the root's priors (default: 0.25)"),
    "temperature": (float, "how freely the first moves are drawn (default: 1)"),
    "temperature_plies": (int, "after these, play the best move (default: 30)"),
    "max_plies": (int, "then stop the game (default: 200)"),
    "resign": (float, "resign at a value below this, such as -0.9 (default: never)"),
    "play_out": (float, "the share of games in which nobody resigns (default: 0.1)"),
    "shard_games": (int, "games in a shard (default: 64)"),
    "concurrency": (int, "games that are searched in one batch (default: those of a shard)"),
    "cache_mb": (int, "megabytes for the answers of --evaluate (default: 32)"),
    "seed": (int, "fixes the games (default: random, or the resumed run's)"),
    "workers": (int, "threads, or tasks at a time on Ray (default: all cores)"),
}
_SWITCHES = {
    "gumbel": "choose moves by Gumbel halving, for few simulations",
    "sparse": "give --evaluate lists of legal actions in place of masks",
    "tournament": "ban the Queen on each side's first turn",
    "resume": "go on with the run in FOLDER, if there is one",
}


def configure(parser: argparse.ArgumentParser) -> None:
    """Add the command's arguments."""
    add = parser.add_argument
    add("folder", metavar="FOLDER", help="where the shards go")
    add("--games", type=int, default=256, metavar="N", help="games in all (default: 256)")
    add(
        "--game",
        action="append",
        metavar="TYPE",
        help="or a game string; repeat it for several starts (default: Base+MLP)",
    )
    add("--evaluate", metavar="MODULE:NAME", help="your function (default: the engine's network)")
    add("--network", metavar="FILE", help="a network file for the engine")
    add("--name", help="by which --resume knows the network (default: by its answers)")
    for name, (kind, help) in _NUMBERS.items():
        add(
            f"--{name.replace('_', '-')}", type=kind, metavar="N" if kind is int else "X", help=help
        )
    for name, help in _SWITCHES.items():
        add(f"--{name}", action="store_true", help=help)
    add("--no-repetition", action="store_true", help="no draw at a position's third occurrence")
    add("--ray", action="store_true", help="run on Ray: at RAY_ADDRESS, or else a new local one")
    add("--ray-address", metavar="ADDRESS", help="run on this Ray cluster: HOST:PORT, or auto")


def run(arguments: argparse.Namespace) -> int:
    """Play, and print what the folder holds."""
    options = {name: getattr(arguments, name) for name in (*_NUMBERS, *_SWITCHES)}
    end_like_ctrl_c()
    # Ray's notices, and whatever the user's function prints, aren't results.
    with redirect_stdout(sys.stderr), _imported(arguments.evaluate) as evaluate:
        summary = selfplay.run(
            arguments.folder,
            arguments.games,
            evaluate=evaluate,
            network=arguments.network,
            name=arguments.name,
            game=arguments.game or "Base+MLP",
            repetition=not arguments.no_repetition,
            ray=arguments.ray if arguments.ray_address is None else arguments.ray_address,
            progress=True,
            **{name: value for name, value in options.items() if value is not None},
        )
    print(summary)
    return 0


@contextmanager
def _imported(name: str | None) -> Iterator[Evaluate | None]:
    """The user's function. Whatever it raises in the block is reported under its name."""
    if name is None:
        yield None
        return
    sys.path.insert(0, os.getcwd())
    try:
        evaluate = pkgutil.resolve_name(name)
    except Exception as error:
        raise HiveError(f"can't import {name!r} as MODULE:NAME: {error}") from None
    try:
        yield evaluate
    except (HiveError, OSError, ModuleNotFoundError):
        raise
    except Exception as error:
        raise HiveError(f"{name} failed with {type(error).__name__}: {error}") from None
