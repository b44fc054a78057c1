"""`hive-core verify`: test a UHP engine's rules."""

import argparse

from tqdm import tqdm

from hive_core._system.exit import end_like_ctrl_c
from hive_core.verify import check


def configure(parser: argparse.ArgumentParser) -> None:
    """Add the command's arguments."""
    parser.add_argument(
        "engine", metavar="ENGINE", help="the command that starts the engine, quoted as one word"
    )
    parser.add_argument(
        "--positions",
        type=int,
        default=5000,
        metavar="N",
        help="how many positions of steered games to compare (default: %(default)s)",
    )
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="(default: 0)")
    parser.add_argument(
        "--game",
        dest="game_types",
        action="append",
        metavar="TYPE",
        help="play only this game type; may be repeated (default: all that the engine offers)",
    )
    parser.add_argument(
        "--no-illegal-moves",
        dest="illegal_moves",
        action="store_false",
        help="send only legal moves, for an engine that trusts its input",
    )
    parser.add_argument(
        "--no-bestmove",
        dest="bestmove",
        action="store_false",
        help="don't ask for moves, for an engine that has rules but no search",
    )
    parser.add_argument(
        "--timeout", type=float, default=10.0, metavar="S", help="seconds a reply (default: 10)"
    )


def run(arguments: argparse.Namespace) -> int:
    """Print the report. The status is 1 if it has a fault."""
    end_like_ctrl_c()
    with tqdm(total=arguments.positions, unit=" positions", disable=None, leave=False) as bar:
        report = check(
            arguments.engine,
            positions=arguments.positions,
            seed=arguments.seed,
            game_types=arguments.game_types,
            illegal_moves=arguments.illegal_moves,
            bestmove=arguments.bestmove,
            timeout=arguments.timeout,
            on_progress=lambda done: bar.update(done - bar.n),
        )
    print(report)
    return 0 if report.ok else 1
