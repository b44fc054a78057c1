"""`hive-core match`: play two UHP engines against each other."""

import argparse

from hive_core import match
from hive_core._exit import end_like_ctrl_c

_DEFAULT_SECONDS = 1.0
_SEATS = ("first", "second")


def configure(parser: argparse.ArgumentParser) -> None:
    """Add the command's arguments."""
    add = parser.add_argument
    add("first", metavar="ENGINE", help="a UHP engine's command line, as one argument")
    add("second", metavar="ENGINE", help="its opponent")
    add("--games", type=int, default=100, metavar="N", help="games in all (default: 100)")
    add("--game", default="Base+MLP", metavar="TYPE", help="or a game string (default: Base+MLP)")
    limit = parser.add_mutually_exclusive_group()
    limit.add_argument("--time", type=float, metavar="S", help="seconds a move (default: 1)")
    limit.add_argument("--depth", type=int, metavar="N", help="plies of search a move")
    add("--opening-plies", type=int, default=4, metavar="N", help="random moves (default: 4)")
    add("--max-plies", type=int, default=300, metavar="N", help="then a draw (default: 300)")
    add("--seed", type=int, metavar="N", help="fixes the openings (default: random)")
    add("--concurrency", type=int, default=1, metavar="N", help="games at once (default: 1)")
    add(
        "--timeout",
        type=float,
        metavar="S",
        help="silence beyond --time that forfeits a game (default: 10; with --depth, 120)",
    )
    for prefix, whom in [("", "both engines"), *((f"{s}-", f"the {s} engine") for s in _SEATS)]:
        add(
            f"--{prefix}option",
            type=_option,
            action="append",
            default=[],
            metavar="NAME=VALUE",
            help=f"set a UHP option of {whom}; may be repeated",
        )
    for seat in _SEATS:
        add(f"--{seat}-name", metavar="NAME", help="its name in the report (default: its id)")
    add("--sprt", type=float, nargs=2, metavar=("ELO0", "ELO1"), help="stop once decided")
    add("--alpha", type=float, default=0.05, help="the SPRT's false H1 rate (default: 0.05)")
    add("--beta", type=float, default=0.05, help="the SPRT's false H0 rate (default: 0.05)")
    add("--stop-after", type=float, metavar="S", help="start no more pairs after S seconds")
    add("-o", "--output", metavar="FILE", help="save the games here, and a ledger in FILE.match")
    add("--resume", action="store_true", help="go on with the match in --output, if there is one")


def run(arguments: argparse.Namespace) -> int:
    """Play, and print the report: also of a match that is cut short."""
    first, second = (
        match.Player(
            getattr(arguments, seat),
            name=getattr(arguments, f"{seat}_name"),
            options=dict(arguments.option + getattr(arguments, f"{seat}_option")),
        )
        for seat in _SEATS
    )
    time, depth = arguments.time, arguments.depth
    sprt = None
    if arguments.sprt:
        sprt = match.Sprt(*arguments.sprt, alpha=arguments.alpha, beta=arguments.beta)
    latest = None

    def remember(result: match.Result) -> None:
        nonlocal latest
        latest = result

    end_like_ctrl_c()
    try:
        latest = match.play(
            first,
            second,
            games=arguments.games,
            game=arguments.game,
            time=_DEFAULT_SECONDS if time is None and depth is None else time,
            depth=depth,
            opening_plies=arguments.opening_plies,
            max_plies=arguments.max_plies,
            seed=arguments.seed,
            concurrency=arguments.concurrency,
            timeout=arguments.timeout,
            sprt=sprt,
            stop_after=arguments.stop_after,
            output=arguments.output,
            resume=arguments.resume,
            progress=True,
            on_game=remember,
        )
    finally:
        if latest is not None:
            print(latest)
    return 0


def _option(text: str) -> tuple[str, str]:
    name, _, value = text.partition("=")
    if not name or not value:
        raise argparse.ArgumentTypeError(f"an option is NAME=VALUE, not {text!r}")
    return name, value
