"""`hive-core train`: make games, and fit a network for the engine to them."""

import argparse
from pathlib import Path
from tempfile import NamedTemporaryFile, TemporaryDirectory

from hive_core._system.exit import end_like_ctrl_c
from hive_core.cli._game import games_in_database, names_database

# Each is a keyword of `training.train`, which keeps its own default for one that isn't given.
_NUMBERS = {
    "generations": "rounds of play, fit and match in all (default: 6)",
    "games": "new games for each generation (default: 1000)",
    "nodes": "for each move (default: 300)",
    "width": "numbers for each feature (default: 32, or a larger --network's)",
    "hidden": "units of the hidden layer (default: 32, or a larger --network's)",
    "positions": "fit to so many of the latest (default: 3000000)",
    "epochs": "passes over them (default: 4)",
    "match_games": "the most games to test a new network against the best one (default: 1000)",
    "seed": "fixes the games (default: 0)",
    "threads": "for games and matches (default: all cores)",
}
_BUILT_IN = "built-in"


def configure(parser: argparse.ArgumentParser) -> None:
    """Add the command's arguments."""
    add = parser.add_argument
    add("folder", metavar="FOLDER", help="holds the games and best.network; a run in it is resumed")
    for name, help in _NUMBERS.items():
        add(f"--{name.replace('_', '-')}", type=int, metavar="N", help=help)
    add("--learning-rate", type=float, metavar="X", help="(default: 0.003, or 0.0005 to refine)")
    add("--network", metavar="FILE", help=f"start from this, or `{_BUILT_IN}` (default: nothing)")
    add(
        "--learn-from", nargs="+", default=[], metavar="FILE", help="game records to learn from too"
    )
    add("--ray", action="store_true", help="make the games on a new local instance of Ray")
    add("--ray-address", metavar="ADDRESS", help="or on this Ray cluster: HOST:PORT, or auto")


def run(arguments: argparse.Namespace) -> int:
    """Train, and print the path of the best network."""
    from hive_core import training  # Here, so that `--help` needs no PyTorch.

    end_like_ctrl_c()
    numbers = {name: getattr(arguments, name) for name in _NUMBERS}
    with TemporaryDirectory() as scratch:
        training.train(
            arguments.folder,
            network=training.Model.load() if arguments.network == _BUILT_IN else arguments.network,
            learning_rate=arguments.learning_rate,
            learn_from=[_as_records(name, scratch) for name in arguments.learn_from],
            ray=arguments.ray if arguments.ray_address is None else arguments.ray_address,
            progress=True,
            **{name: value for name, value in numbers.items() if value is not None},
        )
    print(Path(arguments.folder) / "best.network")
    return 0


def _as_records(name: str, scratch: str) -> str:
    """The path of a record file. A database's games are written to one in the folder `scratch`."""
    if not names_database(name):
        return name
    with NamedTemporaryFile("w", encoding="utf-8", dir=scratch, delete=False) as file:
        file.writelines(f"{game.board().game_string()}\n" for game in games_in_database(name))
    return file.name
