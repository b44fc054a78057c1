"""The `hive-core` command.

Each command is a private module here, with `configure(parser)` and `run(arguments)`, which returns
the exit status. `arguments.refuse(message)` ends a wrong call. Only the chosen one is imported.
"""

import argparse
import sys
from collections.abc import Container, Sequence
from importlib import import_module

from hive_core import __version__
from hive_core._system.console import prepare_output
from hive_core._system.exit import exit_status

__all__ = ["main"]

_COMMANDS = {
    "perft": "count the move sequences of a given length",
    "moves": "list the legal moves",
    "bestmove": "search for the best move",
    "solve": "find every forced win within so many plies",
    "uhp": "run the UHP engine",
    "match": "play a match between two UHP engines",
    "tournament": "rate several UHP engines by a round robin or a gauntlet",
    "verify": "test a UHP engine's rules",
    "convert": "convert game records to PGN or game strings",
    "show": "draw a position or a game, as text, SVG or HTML",
    "analyse": "review a game with the engine",
    "add": "add game records to a database",
    "games": "list or export the games of a database",
    "explore": "show the moves that a database's games played in a position",
    "report": "show a player's openings and mistakes in a database",
    "book": "make an opening book from a database",
    "selfplay": "play games with tree search, and save them as training shards",
    "board": "play and analyse on a board in the browser",
    "train": "make games, and fit a network for the engine to them",
    "play": "play against the engine in the terminal",
}


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command line `argv`, and return its exit status."""
    words = sys.argv[1:] if argv is None else list(argv)
    return exit_status(lambda: _run(words))


def _run(words: list[str]) -> int:
    parser = _parser(words[:1])
    if not words:
        parser.exit(2, parser.format_help())
    arguments, unknown = parser.parse_known_args(words)
    if unknown:  # The command's own usage says more than the program's.
        arguments.refuse(f"unrecognized arguments: {' '.join(unknown)}")
    prepare_output()
    status: int = arguments.run(arguments)
    return status


def _parser(chosen: Container[str]) -> argparse.ArgumentParser:
    """The parser, with the arguments of the chosen commands.

    A flag can't be abbreviated, since a flag of a later release might then break a user's script.
    """
    parser = argparse.ArgumentParser(
        prog="hive-core", description="The board game Hive.", allow_abbrev=False
    )
    parser.add_argument("--version", action="version", version=f"hive-core {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, summary in _COMMANDS.items():
        subparser = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        if name in chosen:
            command = import_module(f"hive_core.cli._{name}")
            command.configure(subparser)
            subparser.set_defaults(run=command.run, refuse=subparser.error)
    return parser
