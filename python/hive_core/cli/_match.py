"""`hive-core match`: play two UHP engines against each other. `tournament` shares most flags."""

import argparse
import sys
import warnings
from collections.abc import Callable
from typing import Any

from tqdm import tqdm

from hive_core import match
from hive_core._system.exit import end_like_ctrl_c
from hive_core.cli._game import games_in_database, names_database

_DEFAULT_SECONDS = 1.0
_SEATS = ("first", "second")
_SETTINGS = (
    *("games", "game", "openings", "opening_plies", "max_plies", "seed"),
    *("concurrency", "timeout", "stop_after", "output", "resume", "accept_changes"),
    *("time_margin", "log"),
)


def option(text: str) -> tuple[str, str]:
    """The name and the value in `NAME=VALUE`."""
    name, _, value = text.partition("=")
    if not name or not value:
        raise argparse.ArgumentTypeError(f"an option is NAME=VALUE, not {text!r}")
    return name, value


def _clock(text: str) -> tuple[float, float]:
    seconds, plus, increment = text.partition("+")
    try:
        return float(seconds), float(increment) if plus else 0.0
    except ValueError:
        message = f"a clock is SECONDS+INCREMENT, such as 60+0.5, not {text!r}"
        raise argparse.ArgumentTypeError(message) from None


# Each limit's reader, the name of its value, and its meaning.
LIMITS: dict[str, tuple[Callable[[str], Any], str, str]] = {
    "time": (float, "S", "seconds a move"),
    "depth": (int, "N", "plies of search a move"),
    "nodes": (int, "N", "nodes of search a move"),
    "clock": (_clock, "S+INC", "seconds a game, and those added after each move"),
}
SCALE = (float, "SCORE", "the score at which it expects 73%%, for adjudication")
_ADJUDICATION: dict[str, tuple[Callable[[str], Any], str, str]] = {
    "win_score": (float, "SCORE", "a win, once both engines see one side this far ahead"),
    "win_moves": (int, "N", "for this many moves each (default: 3)"),
    "draw_score": (float, "SCORE", "a draw, once both engines' scores are this near to zero"),
    "draw_moves": (int, "N", "for this many moves each (default: 8)"),
    "draw_after": (int, "N", "no draw before this many plies (default: 80)"),
}


def configure(parser: argparse.ArgumentParser) -> None:
    """Add the command's arguments."""
    add = parser.add_argument
    add("first", metavar="ENGINE", help="a UHP engine's command line, as one argument")
    add("second", metavar="ENGINE", help="its opponent")
    add("--games", type=int, default=100, metavar="N", help="games in all (default: 100)")
    add_shared_arguments(parser)
    add(
        "-o",
        "--output",
        metavar="FILE",
        help="save the games here, as PGN if FILE ends in .pgn, and a ledger in FILE.match",
    )
    add(
        "--sprt",
        type=float,
        nargs=2,
        metavar=("ELO0", "ELO1"),
        help="stop once decided; in logistic Elo",
    )
    add("--alpha", type=float, default=0.05, help="the SPRT's false H1 rate (default: 0.05)")
    add("--beta", type=float, default=0.05, help="the SPRT's false H0 rate (default: 0.05)")
    for seat in _SEATS:
        group = parser.add_argument_group(f"for the {seat} engine alone")
        group.add_argument(f"--{seat}-name", metavar="NAME", help="in the report (default: its id)")
        group.add_argument(f"--{seat}-scale", type=SCALE[0], metavar=SCALE[1], help=SCALE[2])
        _add_options_and_limits(group, f"--{seat}-")


def add_shared_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the flags that a match and a tournament both have."""
    add = parser.add_argument
    add("--game", default="Base+MLP", metavar="TYPE", help="or a game string (default: Base+MLP)")
    add("--openings", metavar="FILE", help="start from these games or positions, not at random")
    add(
        "--opening-plies",
        type=int,
        metavar="N",
        help="random moves (default: 4), or where to cut each of --openings",
    )
    add("--max-plies", type=int, default=300, metavar="N", help="then a draw (default: 300)")
    add("--seed", type=int, metavar="N", help="fixes the random openings (default: random)")
    add("--concurrency", type=int, default=1, metavar="N", help="games at once (default: 1)")
    add(
        "--timeout",
        type=float,
        metavar="S",
        help="silence beyond --time that forfeits a game (default: 10; 120 with --depth, --nodes)",
    )
    add(
        "--time-margin",
        type=float,
        metavar="S",
        help="a longer overrun loses (default: 0 for --clock; none for --time)",
    )
    add("--log", metavar="FILE", help="add each line to and from the engines to this file")
    add("--stop-after", type=float, metavar="S", help="start no more pairs after S seconds")
    add("--resume", action="store_true", help="go on with the games in --output, if there are any")
    add("--accept-changes", action="store_true", help="resume even if an engine has changed")
    _add_options_and_limits(parser.add_argument_group("for every engine (default: --time 1)"), "--")
    group = parser.add_argument_group(
        "adjudication, on hive-core's scale of scores (default: none)"
    )
    for name, (read, metavar, meaning) in _ADJUDICATION.items():
        group.add_argument(f"--{name.replace('_', '-')}", type=read, metavar=metavar, help=meaning)


def _add_options_and_limits(group: argparse._ArgumentGroup, prefix: str) -> None:
    group.add_argument(
        f"{prefix}option",
        type=option,
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="set a UHP option; may be repeated",
    )
    for name, (read, metavar, meaning) in LIMITS.items():
        group.add_argument(prefix + name, type=read, metavar=metavar, help=meaning)


def run(arguments: argparse.Namespace) -> int:
    """Play, and print the report."""
    given = vars(arguments)
    first, second = (
        match.Player(
            given[seat],
            name=given[f"{seat}_name"],
            scale=given[f"{seat}_scale"],
            options=dict(arguments.option + given[f"{seat}_option"]),
            **{limit: given[f"{seat}_{limit}"] for limit in LIMITS},
        )
        for seat in _SEATS
    )
    sprt = None
    if arguments.sprt:
        sprt = match.Sprt(*arguments.sprt, alpha=arguments.alpha, beta=arguments.beta)
    return play_and_report(arguments, match.play, first, second, sprt=sprt)


def play_and_report(
    arguments: argparse.Namespace, play: Callable[..., object], *players: object, **settings: object
) -> int:
    """Call `play` with the shared flags, and print its report: also if it is cut short."""
    settings |= {name: getattr(arguments, name) for name in (*_SETTINGS, *LIMITS)}
    if arguments.openings is not None and names_database(arguments.openings):
        settings["openings"] = games_in_database(arguments.openings)
    if all(settings[limit] is None for limit in LIMITS):
        settings["time"] = _DEFAULT_SECONDS
    rule = {name: value for name in _ADJUDICATION if (value := vars(arguments)[name]) is not None}
    settings["adjudication"] = match.Adjudication(**rule) if rule else None
    latest = None

    def remember(result: object) -> None:
        nonlocal latest
        latest = result

    end_like_ctrl_c()
    try:
        with warnings.catch_warnings():
            warnings.showwarning = _show_warning
            latest = play(*players, **settings, progress=True, on_game=remember)
    finally:
        if latest is not None:
            print(latest)
    return 0


def _show_warning(message: Warning | str, *_: object, **__: object) -> None:
    tqdm.write(f"hive-core: warning: {message}", file=sys.stderr)
