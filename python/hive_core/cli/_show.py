"""`hive-core show`: draw a position, or write a page that steps through a game."""

import argparse
from typing import NoReturn, TextIO

from hive_core import Board, RecordError, _page, svg
from hive_core._drawing.scene import destinations
from hive_core._page.puzzle import recorded
from hive_core._text import terminal as _terminal
from hive_core.cli._game import _under_options, add_game_argument, load_record, read_records
from hive_core.cli._output import add_output_arguments, chosen_format, open_output

_FORMATS = ("text", "svg", "html")
_FORMATS_OF_MARK = {"legal": ("text", "svg"), "arrow": ("svg",), "all": ("html",)}


def configure(parser: argparse.ArgumentParser) -> None:
    """Add the command's arguments."""
    add_game_argument(parser)
    add_output_arguments(parser, _FORMATS)
    add = parser.add_argument
    add(
        "--legal",
        nargs="?",
        const=True,
        default=False,
        metavar="PIECE",
        help="mark where this piece, or any, can go (text and SVG)",
    )
    add("--pinned", action="store_true", help="mark the pieces that the one-hive rule holds")
    add("--arrow", action="append", default=[], metavar="MOVE", help="may be repeated (SVG)")
    add("--hands", action="store_true", help="draw the unplaced pieces in an SVG too")
    add("--all", action="store_true", help="put every game or puzzle of a file on one page (HTML)")
    add("--title", default="", metavar="TEXT", help="the heading of that page")
    add(
        "--color",
        choices=("auto", "always", "never"),
        default="auto",
        help="colour the text (default: in a terminal, unless NO_COLOR is set)",
    )


def run(arguments: argparse.Namespace) -> int:
    """Write the position at `--ply`. A page holds the whole game, and opens there."""
    format = chosen_format(arguments)
    for mark, formats in _FORMATS_OF_MARK.items():
        if getattr(arguments, mark) and format not in formats:
            arguments.refuse(f"--{mark} needs --format {' or '.join(formats)}")
    if arguments.all:
        return _write_collection(arguments)
    if arguments.title:
        arguments.refuse("--title needs --all")
    game, ply = load_record(arguments), arguments.ply
    if ply is None and (puzzle := recorded(game.root, game.tags)):
        ply = puzzle[0].ply
    board = game.board(ply)
    with open_output(arguments) as output:
        if format == "html":
            output.write(
                _page.page(game.root, game.tags, start=arguments.ply, pinned=arguments.pinned)
            )
        elif format == "svg":
            marks = {name: getattr(arguments, name) for name in ("legal", "pinned", "hands")}
            shapes = game.root.line()[-1 if ply is None else ply].shapes
            output.write(svg.board(board, arrows=[*shapes, *arguments.arrow], **marks))
        else:
            _write_text(board, arguments, output)
    return 0


def _write_collection(arguments: argparse.Namespace) -> int:
    def stop(error: RecordError) -> NoReturn:
        raise error

    if arguments.ply is not None or arguments.game_number is not None:
        arguments.refuse("--all can't go with --ply or --game")
    read = read_records(arguments.game, arguments.encoding, stop)
    games = (_under_options(game, arguments) for game in read)
    entries = (_page.Entry(game.root, game.tags) for game in games)
    page = _page.collection(entries, arguments.title, pinned=arguments.pinned)
    with open_output(arguments) as output:
        output.write(page)
    return 0


def _write_text(board: Board, arguments: argparse.Namespace, output: TextIO) -> None:
    color = {"auto": _terminal.takes_color(output), "always": True, "never": False}[arguments.color]
    marked = destinations(board, arguments.legal)
    print(_terminal.position(board, color=color, destinations=marked), file=output)
    if arguments.pinned:
        print(f"Pinned: {' '.join(sorted(board.pinned())) or 'none'}", file=output)
