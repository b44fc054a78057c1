"""A whole match: from its settings to its result."""

import contextlib
import math
import os
import secrets
import sys
from collections.abc import Callable, Iterator
from time import monotonic

from tqdm import tqdm

from hive_core._arguments import whole
from hive_core._errors import HiveError
from hive_core._native import Board
from hive_core.match._archive import Archive
from hive_core.match._openings import Openings
from hive_core.match._players import Player, seat_for
from hive_core.match._referee import Table
from hive_core.match._results import Game, Result
from hive_core.match._schedule import play_all
from hive_core.match._statistics import Sprt
from hive_core.match._tally import Tally, partner_of
from hive_core.uhp._connection import Command
from hive_core.uhp._function import MoveFunction
from hive_core.uhp._limits import Limit

_TIMEOUT_WITH_TIME = 10.0
_TIMEOUT_WITH_DEPTH = 120.0


def play(
    first: Player | Command | MoveFunction,
    second: Player | Command | MoveFunction,
    *,
    games: int = 100,
    game: str = "Base+MLP",
    time: float | None = None,
    depth: int | None = None,
    opening_plies: int = 4,
    max_plies: int = 300,
    seed: int | None = None,
    concurrency: int = 1,
    timeout: float | None = None,
    sprt: Sprt | None = None,
    stop_after: float | None = None,
    output: str | os.PathLike[str] | None = None,
    resume: bool = False,
    progress: bool = False,
    on_game: Callable[[Result], object] | None = None,
) -> Result:
    """Play a match under the tournament rule, and return it from the first player's side.

    Each opening is played twice, with colours swapped. A player that crashes, hangs or moves
    illegally forfeits that game. An engine that can't be set up at all raises `EngineError`.

    Args:
        first, second: A UHP engine's command, a function as `uhp.serve` takes, or a `Player`.
        games: How many in all, with those that `resume` finds.
        game: A game type, or a game string from which the openings start.
        time, depth: Seconds or plies for each move. Engines need one of the two.
        opening_plies: The random moves that start a game.
        max_plies: A game this long is a draw.
        seed: Fixes the openings. Without one, the saved match's is taken, or a random one.
        concurrency: Games side by side, each on a thread with engine processes of its own.
        timeout: Seconds beyond `time` after which a silent engine forfeits: 10, or 120 with
            `depth`. A function can't be timed out.
        sprt: Start no more pairs once this test is decided.
        stop_after: Start no more pairs after this many seconds.
        output: A new file for the game strings. A ledger goes beside it, with `.match` added.
        resume: Go on with the match in `output`, if there is one. The settings must be the same.
        progress: Show forfeits on standard error, and a bar if that is a terminal.
        on_game: Called with the result so far, after each game is saved.
    """
    limit = Limit() if time is None and depth is None else Limit(time, depth).checked()
    start = Board(game, tournament=True)
    games = whole("games", games, 1)
    concurrency = whole("concurrency", concurrency, 1)
    opening_plies = whole("opening_plies", opening_plies, 0)
    max_plies = whole("max_plies", max_plies, start.ply + opening_plies + 1)
    if seed is not None:
        seed = whole("seed", seed, -(2**63), 2**64 - 1)
    if stop_after is not None and not stop_after >= 0:
        raise HiveError(f"stop_after must be 0 seconds or more, not {stop_after}")
    if resume and output is None:
        raise HiveError("to resume a match, name its output file")
    if timeout is None:
        timeout = _TIMEOUT_WITH_TIME if depth is None else _TIMEOUT_WITH_DEPTH
    deadline = monotonic() + (math.inf if stop_after is None else stop_after)

    archive = None if output is None else Archive(output, resume=resume)
    if seed is None:
        seed = archive.settings["seed"] if archive and archive.settings else secrets.randbits(32)
    openings = Openings(start, opening_plies, seed)
    one, other = (p if isinstance(p, Player) else Player(p) for p in (first, second))
    tables = [
        Table(seat_for(one, limit, timeout), seat_for(other, limit, timeout), max_plies)
        for _ in range(min(concurrency, games))
    ]

    with contextlib.ExitStack() as stack:
        for table in tables:
            stack.callback(table.close)
        seats = tables[0].seats
        for seat in seats:
            seat.prepare(openings[0])
        tally = Tally(_distinct(seats[0].name, seats[1].name), seed, sprt)
        if archive:
            archive.open(
                {
                    "first": seats[0].identity,
                    "second": seats[1].identity,
                    "game": start.game_string(),
                    "time": time,
                    "depth": depth,
                    "opening_plies": opening_plies,
                    "max_plies": max_plies,
                    "seed": seed,
                }
            )
            for saved in archive.games:
                tally.add(saved)
        show = stack.enter_context(_progress(tally, games)) if progress else None
        fixtures = _fixtures(games, openings, tally, deadline)
        for ended in stack.enter_context(contextlib.closing(play_all(tables, fixtures))):
            if archive:
                archive.add(ended)
            tally.add(ended)
            if show:
                show(ended)
            if on_game:
                on_game(tally.result())
    return tally.result()


def _distinct(first: str, second: str) -> tuple[str, str]:
    return (first, second) if first != second else (f"{first} (first)", f"{second} (second)")


def _fixtures(
    games: int, openings: Openings, tally: Tally, deadline: float
) -> Iterator[tuple[int, Board]]:
    """The games still to play. After a stop, only those that complete a pair."""
    begun = set(tally.games)
    for number in range(1, games + 1):
        stopped = tally.verdict is not None or monotonic() >= deadline
        if stopped and number > max(begun, default=0) + 1:
            return
        if number not in begun and (not stopped or partner_of(number) in begun):
            begun.add(number)
            yield number, openings[(number - 1) // 2]


@contextlib.contextmanager
def _progress(tally: Tally, games: int) -> Iterator[Callable[[Game], None]]:
    with tqdm(total=games, initial=len(tally.games), unit="game", disable=None, leave=False) as bar:

        def show(game: Game) -> None:
            result = tally.result()
            if game.reason == "forfeit":
                loser = result.names[int(game.score)]
                bar.write(f"game {game.number}: {loser} forfeits: {game.detail}", file=sys.stderr)
            score = f"+{result.wins} ={result.draws} -{result.losses}"
            bar.set_postfix_str(f"{score}, Elo {result.elo:+.0f}" if any(result.pairs) else score)
            bar.update()

        yield show
