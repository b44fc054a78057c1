"""The GAME argument and the rule options, which many commands share."""

import argparse
import os
import re
import sys
from collections.abc import Callable, Iterator
from typing import IO

from hive_core import Board, HiveError, IllegalMoveError, RecordError, records
from hive_core._errors import printable

_GAME_TYPE = re.compile(r"\s*Base(\+[MLP]+)?\s*", re.IGNORECASE)
_POSITION = re.compile(r"\s*hive\d+:", re.IGNORECASE)
_SITE = "hivegame.com/"


def add_game_argument(
    parser: argparse.ArgumentParser,
    *,
    tournament: bool = False,
    default: str | None = None,
    optional: bool = False,
) -> None:
    """Add GAME and the rule options. `tournament` is the command's default for that rule."""
    parser.add_argument(
        "game",
        metavar="GAME",
        nargs="?" if default or optional else None,
        default=default,
        help="a game type, a UHP game string, a position string, a record file, "
        "or - for standard input" + (f" (default: {default})" if default else ""),
    )
    parser.add_argument(
        "--game",
        dest="game_number",
        type=int,
        metavar="N",
        help="the Nth game of a file, from 1, or a game's id in a database",
    )
    parser.add_argument("--ply", type=int, metavar="N", help="the position after N plies")
    usual = "on, unless the game opened with a Queen" if tournament else "off"
    parser.add_argument(
        "--tournament",
        action=argparse.BooleanOptionalAction,
        help=f"ban the Queen on each side's first turn (default: {usual})",
    )
    parser.add_argument(
        "--no-repetition",
        dest="repetition",
        action="store_false",
        help="don't draw the game at the third occurrence of a position",
    )
    add_encoding_argument(parser)
    parser.set_defaults(prefer_tournament=tournament)


def add_encoding_argument(parser: argparse.ArgumentParser) -> None:
    """Add the flag that overrules the detection of a record's encoding."""
    parser.add_argument(
        "--encoding", metavar="NAME", help="of record files, such as cp1250 (default: detected)"
    )


def load_game(arguments: argparse.Namespace) -> Board:
    """The board that the arguments of `add_game_argument` describe, at `--ply`."""
    return load_record(arguments)._board_at(arguments.ply)


def load_record(arguments: argparse.Namespace) -> records.Game:
    """The whole game, with its tags and comments, under the rule options. `--ply` is checked."""
    text = arguments.game
    if _names_record(text):
        game = _under_options(
            _chosen_game(text, arguments.game_number, arguments.encoding), arguments
        )
    elif arguments.game_number not in (None, 1):
        raise HiveError("--game chooses among the games of a record file")
    else:
        game = _game_of_text(text, arguments)
    if arguments.ply is not None and not 0 <= arguments.ply <= len(game.moves):
        plies = len(game.moves)
        raise HiveError(f"--ply must be from 0 to {plies} in this game, not {arguments.ply}")
    return game


def read_records(
    name: str, encoding: str | None, on_error: Callable[[RecordError], object]
) -> Iterator[records.Game]:
    """The games of a file, a folder, an archive or a database, or of standard input for `-`."""
    if names_database(name):
        return games_in_database(name)
    if name != "-":
        return records.read(name, on_error=on_error, encoding=encoding)
    if sys.stdin is None:
        raise HiveError("standard input is closed")
    # It is read as bytes where it has them, so that the reader finds the encoding.
    stream: IO[bytes] | IO[str] = getattr(sys.stdin, "buffer", sys.stdin)
    return records.read(stream, on_error=on_error, encoding=encoding)


def read_files(
    names: list[str], encoding: str | None, on_error: Callable[[RecordError], object]
) -> Iterator[records.Game]:
    """The games of each of `names`. One that is missing is an error like any other."""
    for name in names:
        try:
            games = read_records(name, encoding, on_error)
        except OSError as error:
            on_error(RecordError(f"can't read it: {error.strerror}", file=name))
        else:
            yield from games


def names_database(name: str) -> bool:
    """Whether a FILE or GAME argument is the path of a database."""
    if name == "-" or not os.path.isfile(name):
        return False
    from hive_core.database import is_database  # Here, so that other commands start quickly.

    return is_database(name)


def games_in_database(name: str, player: str | None = None) -> Iterator[records.Game]:
    """Each game of a database, or of one player in it."""
    from hive_core.database import Database

    with Database(name, create=False) as games:
        yield from games.find(player=player)


def _names_record(text: str) -> bool:
    """Whether GAME names a record. A game type takes priority, so use `./Base` for a file."""
    if _GAME_TYPE.fullmatch(text):
        return False
    if text == "-" or os.path.exists(text):
        return True
    if ";" in text or _POSITION.match(text) or _SITE in text:
        return False
    raise HiveError(
        f"can't read '{printable(text[:200])}' as a game type, such as Base or Base+MLP, "
        "and there is no such file"
    )


def _game_of_text(text: str, arguments: argparse.Namespace) -> records.Game:
    """Read GAME as text. The record reader accepts links and spellings that `Board` refuses."""
    try:
        return records.Game.from_board(_board(text, arguments))
    except HiveError as refusal:
        try:
            recorded = list(records.loads(text))
        except RecordError:
            if _SITE in text:
                raise
            raise refusal from None
        if len(recorded) != 1:
            raise
    return _under_options(recorded[0], arguments)


def _under_options(recorded: records.Game, arguments: argparse.Namespace) -> records.Game:
    return recorded._with_board(_board(recorded.board().game_string(), arguments))


def _chosen_game(name: str, number: int | None, encoding: str | None) -> records.Game:
    """The game of that number, counting bad ones too. Without a number there must be only one."""
    if number is not None and number < 1:
        raise HiveError(f"--game must be 1 or more, not {number}")
    if number is not None and names_database(name):
        from hive_core.database import Database

        with Database(name, create=False) as database:
            return database.get(number)
    shown = "standard input" if name == "-" else printable(name)
    count = 0

    def count_bad(error: RecordError) -> None:
        nonlocal count
        count += 1
        if count == (number or 1) or error.game is None:
            raise error

    games = read_records(name, encoding, count_bad)
    for game in games:
        count += 1
        if number is None and (next(games, None) or count > 1):
            raise HiveError(f"{shown} holds more than one game: choose one with --game N")
        if number in (None, count):
            return game
    if not count:
        raise HiveError(f"{shown} holds no games")
    raise HiveError(f"--game must be from 1 to {count} for {shown}, not {number}")


def _board(game: str, arguments: argparse.Namespace) -> Board:
    repetition = arguments.repetition
    if arguments.tournament is None and arguments.prefer_tournament:
        try:
            return Board(game, tournament=True, repetition=repetition)
        except IllegalMoveError:
            pass  # Either a Queen opened, or the printed rules refuse the game too.
    return Board(game, tournament=bool(arguments.tournament), repetition=repetition)
