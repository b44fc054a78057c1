"""`hive-core analyse`: review a game, or all the games of a file, a folder or an archive."""

import argparse
import json
import os
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from statistics import fmean

from tqdm import tqdm

from hive_core import Color, HiveError, RecordError, records, review
from hive_core._errors import printable
from hive_core._native import Network
from hive_core._system.arguments import whole
from hive_core._system.files import is_stdout_among
from hive_core._text.narration import title
from hive_core.cli._game import (
    add_game_argument,
    games_in_database,
    load_record,
    names_database,
    read_records,
)
from hive_core.cli._output import add_output_arguments, chosen_format, open_output, open_parts
from hive_core.database import ConflictError, Database
from hive_core.review._analysis import METHOD

_Writer = Callable[[review.Review], str]
_Add = Callable[[str], object]


def _summary_line(reviewed: review.Review) -> str:
    game = reviewed.game
    shown = " and ".join(_percent(reviewed.accuracy(color)) for color in Color)
    place = f"{game.file or 'standard input'}, game {game.number}"
    return (
        printable(f"{place}: {title(game.tags)}, {game.result or 'no result'}, accuracy {shown}")
        + "\n"
    )


_WRITERS: dict[str, _Writer] = {
    "text": "{}\n".format,
    "json": review.Review.to_json,
    "html": review.Review.to_html,
    "pgn": review.Review.to_pgn,
}
_WRITERS_OF_MANY: dict[str, _Writer] = {
    "text": _summary_line,
    "json": lambda reviewed: json.dumps(json.loads(reviewed.to_json())) + "\n",
    "pgn": lambda reviewed: reviewed.to_pgn() + "\n",
}


def configure(parser: argparse.ArgumentParser) -> None:
    """Add the command's arguments."""
    add_game_argument(parser)
    add_output_arguments(parser, list(_WRITERS))
    limit = parser.add_mutually_exclusive_group()
    limit.add_argument("--effort", choices=list(review.EFFORTS), help="(default: normal)")
    limit.add_argument("--time", type=float, metavar="S", help="seconds a position")
    limit.add_argument("--depth", type=int, metavar="N", help="plies of search a position")
    limit.add_argument("--nodes", type=int, metavar="N", help="nodes of search a position")
    add = parser.add_argument
    add("--threads", type=int, default=1, metavar="N", help="(default: 1)")
    add("--network", metavar="FILE", help="the engine's network (default: its own)")
    add("--player", metavar="NAME", help="review only this player's games of a database")
    add("--puzzles", metavar="FILE", help="also write wins and defences with one solution, as PGN")
    add("--puzzle-plies", type=int, default=5, metavar="N", help="the longest win (default: 5)")


def run(arguments: argparse.Namespace) -> int:
    """Review each game up to `--ply`. Among many, a bad one is reported, and makes the status 1."""
    format = chosen_format(arguments)
    whole("--puzzle-plies", arguments.puzzle_plies, 1)
    if arguments.player is not None and not names_database(arguments.game):
        raise HiveError("--player chooses among the games of a database")
    found, is_many = _games(arguments)
    if is_many and format not in _WRITERS_OF_MANY:
        raise HiveError("a page shows one game: choose it with --game N")
    write = (_WRITERS_OF_MANY if is_many else _WRITERS)[format]
    players, counts = _Players(), Counter[str]()
    # The files are opened first, so that a bad path fails before any time goes into searching.
    with (
        _open_reviews(arguments) as add_review,
        _open_puzzles(arguments) as add_puzzle,
        _reviewer(arguments) as review_of,
    ):
        if is_many and arguments.output in (None, "-") and is_stdout_among([arguments.game]):
            raise HiveError("won't write to standard output: it is also an input")
        for game in found:
            if isinstance(game, RecordError):
                counts["errors"] += 1
                tqdm.write(f"hive-core: {game}", file=sys.stderr)
                continue
            reviewed = review_of(game)
            add_review(write(reviewed))
            players.add(reviewed)
            counts["games"] += 1
            if add_puzzle:
                for puzzle in reviewed.puzzles(arguments.puzzle_plies):
                    add_puzzle(records.dumps(puzzle.game) + "\n")
                    counts["puzzles"] += 1
        if not counts["games"]:
            raise HiveError("no game could be read: nothing was written")
        if is_many and format == "text":
            add_review(f"\n{players}\n")
        elif is_many:
            print(f"\n{players}", file=sys.stderr)
    totals = ["games", "errors"] * is_many + ["puzzles"] * bool(arguments.puzzles)
    if totals:
        print(", ".join(f"{name}: {counts[name]}" for name in totals), file=sys.stderr)
    return 1 if counts["errors"] else 0


@contextmanager
def _reviewer(arguments: argparse.Namespace) -> Iterator[Callable[[records.Game], review.Review]]:
    """A function that reviews a game. A database keeps the reviews of its whole games."""
    names = "effort", "time", "depth", "nodes", "threads", "network"
    options = {name: getattr(arguments, name) for name in names}
    analyse: Callable[..., review.Review] = partial(review.analyse, progress=True, **options)
    if arguments.ply is not None or not names_database(arguments.game):
        yield analyse
        return
    settings = options | {
        "threads": None,
        "network": f"{Network(arguments.network).checksum:08x}",
        "method": METHOD,
        "tournament": arguments.tournament or None,
        "repetition": None if arguments.repetition else False,
    }

    def stored_or_new(game: records.Game) -> review.Review:
        assert game.number is not None
        if stored := database.review(game.number, settings):
            return replace(stored, game=game)
        reviewed = analyse(game)
        with suppress(ConflictError):  # The game was edited meanwhile, so its review is void.
            database.save_review(game.number, reviewed, settings)
        return reviewed

    with Database(arguments.game, create=False) as database:
        yield stored_or_new


def _games(arguments: argparse.Namespace) -> tuple[Iterator[records.Game | RecordError], bool]:
    """The games to review, and whether GAME stands for many: a folder, or a file of several."""
    if arguments.game_number is not None or not _is_source(arguments.game):
        game = load_record(arguments)
        return iter([game._with_board(game._board_at(arguments.ply))]), False
    if arguments.ply is not None:
        whole("--ply", arguments.ply, 0)
    found = (
        _recorded(arguments.game, arguments.encoding)
        if arguments.player is None
        else games_in_database(arguments.game, arguments.player)
    )
    first = list(islice(found, 2))
    if not first:
        raise HiveError(f"{printable(arguments.game)} has no such games")
    if len(first) > 1 or os.path.isdir(arguments.game):
        return (_prepared_or_error(item, arguments) for item in chain(first, found)), True
    if isinstance(first[0], RecordError):
        raise first[0]
    return iter([_prepared(first[0], arguments, arguments.ply)]), False


def _is_source(text: str) -> bool:
    """Whether GAME names record files. A game type takes priority over a file of that name."""
    is_game_type = re.fullmatch(r"\s*Base(\+[MLP]+)?\s*", text, re.IGNORECASE)
    return text == "-" or (os.path.exists(text) and not is_game_type)


def _recorded(name: str, encoding: str | None) -> Iterator[records.Game | RecordError]:
    errors: list[RecordError] = []
    for game in read_records(name, encoding, errors.append):
        yield from errors
        errors.clear()
        yield game
    yield from errors


def _prepared(game: records.Game, arguments: argparse.Namespace, ply: int | None) -> records.Game:
    """The game under the rule options, up to `ply`."""
    as_text = {"game": records.dumps(game, "uhp"), "ply": ply}
    return game._with_board(
        load_record(argparse.Namespace(**vars(arguments) | as_text))._board_at(ply)
    )


def _prepared_or_error(
    game: records.Game | RecordError, arguments: argparse.Namespace
) -> records.Game | RecordError:
    if isinstance(game, RecordError):
        return game
    try:
        ply = None if arguments.ply is None else min(arguments.ply, len(game.moves))
        return _prepared(game, arguments, ply)
    except HiveError as error:
        return RecordError(str(error), file=game.file, game=game.number)


@contextmanager
def _open_reviews(arguments: argparse.Namespace) -> Iterator[_Add]:
    if arguments.output in (None, "-"):
        with open_output(arguments) as output:
            yield partial(print, end="", file=output, flush=True)
    else:
        with open_parts(arguments.output, [arguments.game]) as add:
            yield add


def _open_puzzles(arguments: argparse.Namespace) -> AbstractContextManager[_Add | None]:
    if arguments.puzzles is None:
        return nullcontext()
    if arguments.puzzles == "-" or (
        arguments.output
        and os.path.realpath(arguments.output) == os.path.realpath(arguments.puzzles)
    ):
        raise HiveError("--puzzles needs a file of its own")
    return open_parts(arguments.puzzles, [arguments.game])


def _percent(accuracy: float | None) -> str:
    return "-" if accuracy is None else f"{accuracy:.1f}%"


class _Players:
    """Each player's games, verdicts and mean accuracy. `str` gives the table."""

    def __init__(self) -> None:
        self._counts: defaultdict[str, Counter[str | None]] = defaultdict(Counter)
        self._accuracies: defaultdict[str, list[float]] = defaultdict(list)

    def add(self, reviewed: review.Review) -> None:
        for color in Color:
            name = printable(reviewed.game.tags.get(color.title()) or color.title())
            self._counts[name]["games"] += 1
            self._counts[name].update(m.verdict for m in reviewed.moves if m.color is color)
            if (accuracy := reviewed.accuracy(color)) is not None:
                self._accuracies[name].append(accuracy)

    def __str__(self) -> str:
        means = {name: fmean(marks) for name, marks in self._accuracies.items()}
        width = max(map(len, ["Player", *self._counts]))
        heads = "Games  Accuracy  Inaccuracies  Mistakes  Blunders  Missed wins"
        lines = [f"{'Player':<{width}}  {heads}"]
        for name in sorted(self._counts, key=lambda name: (-means.get(name, -1), name)):
            count = self._counts[name]
            lines.append(
                f"{name:<{width}}  {count['games']:>5}  {_percent(means.get(name)):>8}"
                f"  {count['inaccuracy']:>12}"
                f"  {count['mistake']:>8}  {count['blunder']:>8}  {count['missed_win']:>11}"
            )
        return "\n".join(lines)
