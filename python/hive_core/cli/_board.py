"""`hive-core board`: a board in the browser, to play and study on."""

import argparse
import sys
from collections.abc import Callable
from contextlib import nullcontext

from hive_core import Color, records, review
from hive_core._browser.launch import browsing
from hive_core._browser.live import LiveStudy
from hive_core._browser.server import Server
from hive_core._browser.store import Store
from hive_core._browser.study import Findings, Study
from hive_core._system.arguments import whole
from hive_core._system.console import document_output
from hive_core._system.exit import end_like_ctrl_c
from hive_core.cli._game import add_game_argument, load_record


def configure(parser: argparse.ArgumentParser) -> None:
    """Add the command's arguments."""
    add_game_argument(parser, default="Base+MLP")
    add = parser.add_argument
    add("--port", type=int, default=0, metavar="N", help="to listen on (default: any free one)")
    add("--no-browser", dest="browser", action="store_false", help="only print the address")


def run(arguments: argparse.Namespace) -> int:
    """Serve until Ctrl-C. Then print the game as PGN if it has changed."""
    port = whole("--port", arguments.port, 0, 65535)
    study = Study(load_record(arguments), arguments.ply)
    opened = study.record()
    end_like_ctrl_c()
    try:
        with Server(LiveStudy(study, reviewed, Store()), port) as server:
            print(server.address, flush=True)
            print("The board is at this address. Ctrl-C stops it.", file=sys.stderr)
            with browsing(server.address, server.visited) if arguments.browser else nullcontext():
                server.serve_forever()
    finally:
        if (game := study.record()) != opened:
            print(f"\n{records.dumps(game)}", end="", file=document_output())
    return 0


def reviewed(game: records.Game, on_progress: Callable[[int, int], None]) -> Findings:
    """Review a game for the board, which can't import `review` because that imports it."""
    found = review.analyse(game, on_progress=on_progress)
    return Findings(list(found._notes()), {color: found.accuracy(color) for color in Color})
