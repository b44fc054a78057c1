"""`hive-core board`: a board in the browser, to play and study on."""

import argparse
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import nullcontext
from functools import partial
from itertools import islice
from pathlib import Path

from hive_core import Board, HiveError, RecordError, records, review
from hive_core._browser.launch import browsing
from hive_core._browser.live import LiveStudy
from hive_core._browser.pgn_file import PgnFile
from hive_core._browser.server import Server
from hive_core._browser.shelves import Archive, Shelf
from hive_core._browser.store import Store
from hive_core._browser.study import Study
from hive_core._players.program import ProgramPlayer
from hive_core._system.arguments import whole
from hive_core._system.console import document_output
from hive_core._system.exit import end_like_ctrl_c
from hive_core.cli._game import (
    _names_record,
    _under_options,
    add_game_argument,
    load_record,
    names_database,
    read_records,
)
from hive_core.database import Database

_ENGINE_TIMEOUT = 10.0


def configure(parser: argparse.ArgumentParser) -> None:
    """Add the command's arguments."""
    add_game_argument(parser, default="Base+MLP")
    add = parser.add_argument
    add(
        "--engine",
        dest="engines",
        action="append",
        default=[],
        metavar="COMMAND",
        help="a UHP engine to offer as opponent and analyst (may be repeated)",
    )
    add("--port", type=int, default=0, metavar="N", help="to listen on (default: any free one)")
    add("--no-browser", dest="browser", action="store_false", help="only print the address")


def run(arguments: argparse.Namespace) -> int:
    """Serve until Ctrl-C. Then print the game as PGN if it has changed."""
    port = whole("--port", arguments.port, 0, 65535)
    name = arguments.game
    is_file = _names_record(name) and (os.path.isfile(name) or os.path.isdir(name))
    first = _first_of_several(arguments) if is_file and arguments.game_number is None else None
    is_list = first is not None and "PuzzlePly" not in first.tags
    game = records.Game.from_board(Board()) if is_list else first or load_record(arguments)
    programs = [partial(ProgramPlayer, c, {}, timeout=_ENGINE_TIMEOUT) for c in arguments.engines]
    study = Study(game, None if first else arguments.ply, [*map(_name_of, programs)])
    shelves = [_shelf(arguments)] if is_file else []
    if shelves and not is_list:
        study.slot.origin = shelves[0], arguments.game_number or game.number or 1
        study.slot.listed = study.slot.origin if first or arguments.game_number else None
    session = LiveStudy(study, reviewed, Store(), shelves, programs)
    session.first_shelf = 1 if is_list else None
    end_like_ctrl_c()
    opened = study.record()
    try:
        with Server(session, port) as server:
            print(server.address, flush=True)
            print("The board is at this address. Ctrl-C stops it.", file=sys.stderr)
            with browsing(server.address, server.visited) if arguments.browser else nullcontext():
                server.serve_forever()
    finally:
        if (game := study.record()) != opened:
            print(f"\n{records.dumps(game)}", end="", file=document_output())
    return 0


def reviewed(
    game: records.Game, effort: str, on_progress: Callable[[int, int], None]
) -> review.Review:
    """Review a game for the board."""
    return review.analyse(game, effort=effort, on_progress=on_progress)


def _first_of_several(arguments: argparse.Namespace) -> records.Game | None:
    """The first game of a file that is to be shown as a list. An empty database has a blank one."""
    name = arguments.game
    errors: list[RecordError] = []
    games = [*islice(read_records(name, arguments.encoding, errors.append), 2)]
    if names_database(name):
        return games[0] if games else records.Game.from_board(Board())
    return games[0] if games and len(games) + len(errors) > 1 else None


def _shelf(arguments: argparse.Namespace) -> Shelf:
    name, encoding = arguments.game, arguments.encoding
    path = Path(name).absolute()
    if names_database(name):
        return Shelf(path.name, Database(name, create=False))
    is_pgn = path.is_file() and path.suffix.lower() == ".pgn"
    has_options = arguments.tournament or not arguments.repetition

    def read(on_error: Callable[[RecordError], object]) -> Iterator[records.Game]:
        for game in read_records(name, encoding, on_error):
            try:
                yield _under_options(game, arguments) if has_options else game
            except HiveError as error:
                on_error(RecordError(str(error), file=game.file, game=game.number))

    return Archive(path.name, read, PgnFile(path, encoding) if is_pgn else None)


def _name_of(program: Callable[[], ProgramPlayer]) -> str:
    """Start a program once, so that a wrong command is an error here and not on the page."""
    player = program()
    try:
        player.prepare(Board("Base"))
        return player.name
    finally:
        player.close()
