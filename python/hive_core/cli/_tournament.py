"""`hive-core tournament`: rate several UHP engines by a round robin or a gauntlet."""

import argparse
from collections.abc import Callable, Iterator
from typing import Any

from hive_core import match
from hive_core.cli._match import LIMITS, SCALE, add_shared_arguments, option, play_and_report

_OWN_SETTINGS: dict[str, tuple[Callable[[str], Any], str, str]] = {
    "name": (str, "NAME", "its name in the report (default: its id)"),
    "option": (option, "NAME=VALUE", "set a UHP option"),
    "scale": SCALE,
    **LIMITS,
}


def configure(parser: argparse.ArgumentParser) -> None:
    """Add the command's arguments."""
    add = parser.add_argument
    add("engines", nargs="+", metavar="ENGINE", help="a UHP engine's command line, as one argument")
    add("--games", type=int, default=100, metavar="N", help="for each pairing (default: 100)")
    add("--gauntlet", action="store_true", help="only the first engine meets the others")
    add_shared_arguments(parser)
    add("-o", "--output", metavar="FILE", help="save PGN here, and a ledger in FILE.tournament")
    group = parser.add_argument_group("for the Kth engine alone, counting from 1; may be repeated")
    for name, (_, metavar, meaning) in _OWN_SETTINGS.items():
        group.add_argument(
            f"--player-{name}",
            nargs=2,
            action="append",
            default=[],
            metavar=("K", metavar),
            help=meaning,
        )


def run(arguments: argparse.Namespace) -> int:
    """Play, and print the ratings and the cross table."""
    settings: list[dict[str, Any]] = [
        {"options": dict(arguments.option)} for _ in arguments.engines
    ]
    for index, name, value in _own_settings(arguments):
        if name == "option":
            settings[index]["options"].update([value])
        else:
            settings[index][name] = value
    players = [
        match.Player(engine, **own) for engine, own in zip(arguments.engines, settings, strict=True)
    ]
    return play_and_report(arguments, match.tournament, players, gauntlet=arguments.gauntlet)


def _own_settings(arguments: argparse.Namespace) -> Iterator[tuple[int, str, Any]]:
    """For each `--player-` flag, the engine's index, the setting's name and its value."""
    places = [str(place) for place in range(1, len(arguments.engines) + 1)]
    for name, (read, metavar, _) in _OWN_SETTINGS.items():
        for place, text in getattr(arguments, f"player_{name}"):
            if place not in places:
                arguments.refuse(
                    f"--player-{name}: K must be from 1 to {len(places)}, not {place!r}"
                )
            try:
                yield places.index(place), name, read(text)
            except (ValueError, argparse.ArgumentTypeError):
                arguments.refuse(f"--player-{name}: can't read {text!r} as {metavar}")
