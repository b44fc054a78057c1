"""What a match and a tournament share: settings, the order of games, tables, saving and progress.

A match is an event with one pairing of players, and a tournament is one with several. A "table"
plays one game at a time, and has a "seat" for each player. A "fixture" is a game still to be
played.
"""

import contextlib
import copy
import logging
import math
import os
import queue
import secrets
import sys
import threading
import warnings
from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from time import monotonic
from typing import Literal, TypeAlias, TypeVar

from tqdm import tqdm

from hive_core._errors import HiveError, printable
from hive_core._players.limits import Limit
from hive_core._system.arguments import real, whole
from hive_core._system.files import exclusive
from hive_core.match._adjudication import Adjudication
from hive_core.match._archive import Archive
from hive_core.match._batches import Request, answer, answer_or_fail, is_mcts
from hive_core.match._fingerprint import Watch
from hive_core.match._openings import Book, choose_openings
from hive_core.match._players import Player, command_of, own_limit, seated
from hive_core.match._referee import Fixture, PlayerCodeError, Rules, Seat, Table
from hive_core.match._results import Game, Tally, partner_of
from hive_core.match._statistics import Sprt

Tallies: TypeAlias = dict[tuple[int, int], Tally]
OnError: TypeAlias = Literal["raise", "forfeit"]
_Inbox: TypeAlias = "queue.SimpleQueue[Request | tuple[Table, Fixture, Game | BaseException]]"
_Summary = TypeVar("_Summary")

_WAKE_SECONDS = 0.2
_MOST_SECONDS = 10**9


@dataclass(kw_only=True)
class Event:
    """Games between `pairings` of `players`. The other fields are the arguments of `match.play`."""

    players: Sequence[Player]
    pairings: Sequence[tuple[int, int]]
    limit: Limit
    games: int
    game: str
    openings: Book | None
    opening_plies: int | None
    max_plies: int
    seed: int | None
    concurrency: int
    timeout: float | None
    time_margin: float | None
    adjudication: Adjudication | None
    log: str | os.PathLike[str] | None
    stop_after: float | None
    output: str | os.PathLike[str] | None
    resume: bool
    accept_changes: bool
    on_error: OnError
    progress: bool
    sprt: Sprt | None = None

    def __post_init__(self) -> None:
        self.games = whole("games", self.games, 1)
        self.concurrency = whole("concurrency", self.concurrency, 1)
        if self.seed is not None:
            self.seed = whole("seed", self.seed, -(2**63), 2**64 - 1)
        if self.timeout is not None:
            self.timeout = real("the time-out", self.timeout, infinite=True)
        if self.time_margin is not None:
            self.time_margin = real("the time margin", self.time_margin, 0, _MOST_SECONDS)
        if not isinstance(self.adjudication, Adjudication | None):
            kind = type(self.adjudication).__name__
            raise TypeError(f"adjudication must be a match.Adjudication, not {kind}")
        if self.log is not None and self.output is not None:
            kept = (f"{os.fspath(self.output)}{end}" for end in ("", ".match", ".tournament"))
            if Path(self.log).resolve() in (Path(name).resolve() for name in kept):
                raise HiveError("the log needs a file of its own, not the output or its ledger")
        # This logger has no parent, so the protocol stays out of the application's own logs.
        self._logger = logging.Logger("uhp")
        if self.resume and self.output is None:
            raise HiveError("to resume, name the output file")
        if self.on_error not in ("raise", "forfeit"):
            raise HiveError(f"on_error must be 'raise' or 'forfeit', not {self.on_error!r}")
        self._tallies: Tallies = {}
        seconds = math.inf if self.stop_after is None else self.stop_after
        self._deadline = monotonic() + real("stop_after", seconds, 0, infinite=True)
        self._openings = choose_openings(self.openings, self.game, self.opening_plies, self.games)
        self.max_plies = whole("max_plies", self.max_plies, self._openings.longest + 1)

    def run(
        self,
        archive_class: type[Archive],
        distinct: Callable[[list[str]], list[str]],
        summary: Callable[[Tallies], _Summary],
        on_game: Callable[[_Summary], object] | None,
    ) -> _Summary:
        """Play the games that are missing, and return their `summary`.

        `distinct` makes the players' names differ. An exception carries the games that had ended.
        """
        try:
            with contextlib.closing(self._play(archive_class, distinct)) as games:
                for _ in games:
                    if on_game:
                        on_game(summary(self._tallies))
            return summary(self._tallies)
        except BaseException as failure:
            error = failure.error if isinstance(failure, PlayerCodeError) else failure
            if self._tallies:
                vars(error)["result_so_far"] = so_far = summary(self._tallies)
                if error is not failure:
                    error.add_note(
                        f"Its attribute result_so_far has the finished games: {so_far!r}"
                    )
            if error is failure:
                raise
        raise error

    def _play(
        self, archive_class: type[Archive], distinct: Callable[[list[str]], list[str]]
    ) -> Generator[None, None, None]:
        """Yield after each game is saved and counted."""
        # An engine is watched even without a ledger, as each new process reads its files again.
        watches = {
            index: Watch(player)
            for index, player in enumerate(self.players)
            if self.output is not None or command_of(player) is not None
        }
        count = min(self.concurrency, self.games * len(self.pairings))
        # All tables share one copy of each MCTS, so the user's own keeps its trees.
        players = [
            replace(player, engine=copy.copy(player.engine)) if is_mcts(player.engine) else player
            for player in self.players
        ]
        inbox: _Inbox = queue.SimpleQueue()
        ask = inbox.put if count > 1 else lambda request: answer([request])
        tables = [self._table(players, watches, ask) for _ in range(count)]
        with contextlib.ExitStack() as stack:
            archive = None
            if self.log is not None:
                stack.enter_context(_logging_to(self.log, self._logger))
            if self.output is not None:
                stack.enter_context(exclusive(self.output))
                archive = archive_class(
                    self.output, [*watches.values()], self.pairings, self.resume
                )
                stack.callback(_close_watching, tables, [*watches.values()], archive)
            else:
                stack.callback(_close, tables)
            self._tallies = tallies = self._opened(archive, tables[0], distinct)
            show = stack.enter_context(_progress(tallies, self.games)) if self.progress else None
            played = contextlib.closing(
                _side_by_side(tables, self._fixtures(tallies), inbox, self._answer)
            )
            has_warned = self.progress or self.on_error == "forfeit"
            for pairing, ended in stack.enter_context(played):
                tally = tallies[pairing]
                if archive:
                    archive.add(pairing, ended, tally.names)
                tally.add(ended)
                new = [watches[i] for i in pairing if i in watches and not watches[i].has_played]
                for watch in new:
                    watch.first_game_ended()
                if archive and new:
                    archive.save_fingerprints()
                if show:
                    show(tally, ended)
                if ended.reason == "forfeit" and not has_warned:
                    has_warned = True
                    warnings.warn(_mishap(tally, ended, len(tallies) > 1), stacklevel=4)
                yield

    def _answer(self, batch: Sequence[Request]) -> None:
        try:
            (answer_or_fail if self.on_error == "forfeit" else answer)(batch)
        except Exception as error:
            raise PlayerCodeError(error) from error

    def _table(
        self, players: Sequence[Player], watches: dict[int, Watch], ask: Callable[[Request], object]
    ) -> Table:
        seats = []
        for index, player in enumerate(players):
            limit = own_limit(player) if own_limit(player).given() else self.limit
            at_table = seated(
                player,
                limit,
                timeout=self.timeout,
                margin=self.time_margin,
                on_start=watches[index].started if index in watches else None,
                log=None if self.log is None else partial(self._log_line, index + 1),
                ask=ask,
            )
            seats.append(Seat(at_table, limit, player.scale))
        forfeits = self.on_error == "forfeit"
        return Table(seats, Rules(self.max_plies, self.time_margin, self.adjudication, forfeits))

    def _log_line(self, place: int, line: str) -> None:
        self._logger.info("player %d %s", place, line)

    def _opened(
        self, archive: Archive | None, table: Table, distinct: Callable[[list[str]], list[str]]
    ) -> Tallies:
        """Fix the seed, try the players, and count the games that were saved."""
        seed = self.seed
        if seed is None:
            saved_settings = archive.settings if archive else {}
            seed = saved_settings.get("seed", secrets.randbits(32))
        self.seed = seed
        self._openings.seed(seed)
        own_names = self._prepared_names(table)
        names = distinct(own_names)
        if archive and (earlier := archive.earlier_players) < len(names):
            for was, now in zip(distinct(own_names[:earlier]), names, strict=False):
                if was != now:
                    raise HiveError(f"a new player would share the name {was!r}: give it another")
        tallies = {
            (one, other): Tally((names[one], names[other]), seed, self.sprt)
            for one, other in self.pairings
        }
        if archive:
            settings = self.limit._asdict() | self._openings.settings()
            settings["time_margin"] = self.time_margin
            settings["adjudication"] = self.adjudication and vars(self.adjudication)
            archive.open(
                settings | {"max_plies": self.max_plies, "seed": seed}, self.accept_changes
            )
            for pairing, saved in archive.games:
                tallies[pairing].add(saved)
        return tallies

    def _prepared_names(self, table: Table) -> list[str]:
        """Try each player on each kind of opening, so that a bad setting fails before game 1."""
        for seat in table.seats:
            for board in self._openings.samples():
                seat.player.prepare(board)
            seat.player.check_limit(self._openings[0], seat.limit)
            if self.adjudication and seat.scale is None:
                warnings.warn(
                    f"the scale of {seat.player.name}'s scores is unknown, so only proven wins "
                    "adjudicate its games: give it a scale",
                    stacklevel=6,
                )
            if len(table.seats) > 2:
                seat.player.release()
        return [seat.player.name for seat in table.seats]

    def _fixtures(self, tallies: Tallies) -> Iterator[Fixture]:
        """The games to play, opening by opening. After a stop, only those that complete a pair."""

        def fixture(pairing: tuple[int, int], number: int) -> Fixture:
            seed = f"{self.seed} {pairing} {number}"
            return Fixture(pairing, number, self._openings[(number - 1) // 2], seed)

        begun = {(pairing, game.number) for pairing in tallies for game in tallies[pairing].games}
        order = (
            (pairing, number)
            for first in range(1, self.games + 1, 2)
            for pairing in tallies
            for number in range(first, min(first + 1, self.games) + 1)
        )
        for pairing, number in order:
            if tallies[pairing].verdict is not None or monotonic() >= self._deadline:
                break
            if (pairing, number) not in begun:
                begun.add((pairing, number))
                yield fixture(pairing, number)
        partners = {(pairing, partner_of(number)) for pairing, number in begun}
        for pairing, number in sorted(partners - begun):
            if number <= self.games:
                yield fixture(pairing, number)


@contextlib.contextmanager
def _logging_to(path: str | os.PathLike[str], logger: logging.Logger) -> Iterator[None]:
    with contextlib.closing(logging.FileHandler(path, encoding="utf-8")) as handler:
        handler.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
        logger.addHandler(handler)
        try:
            yield
        finally:
            logger.removeHandler(handler)


def _close(tables: Sequence[Table]) -> None:
    with contextlib.ExitStack() as stack:
        for table in tables:
            stack.callback(table.close)


def _close_watching(tables: Sequence[Table], watches: Sequence[Watch], archive: Archive) -> None:
    """End the players, and save which of their parts are working state."""
    try:
        snapshots = [(watch, watch.snapshot()) for watch in watches if watch.has_played]
    finally:
        _close(tables)
    for watch, before in snapshots:
        watch.closed(before)
    archive.save_fingerprints()


def _side_by_side(
    tables: Sequence[Table],
    fixtures: Iterator[Fixture],
    inbox: _Inbox,
    search: Callable[[Sequence[Request]], None],
) -> Generator[tuple[tuple[int, int], Game], None, None]:
    """Yield the games as they end. A fixture is drawn only when a table is free for it.

    The tables' requests to an `MCTS` arrive in `inbox`. Once every table is waiting, the player
    that was asked first searches all of its own. That is on the caller's thread, so an evaluator
    needn't be thread-safe, and sees settings such as `torch.no_grad`.
    """
    if len(tables) == 1:
        # Stay on the caller's thread, so that debuggers and thread-local state work in a player.
        yield from ((fixture.pairing, tables[0].play(fixture)) for fixture in fixtures)
        return

    waiting: list[Request] = []
    busy: dict[Table, threading.Thread] = {}

    def play(table: Table, fixture: Fixture) -> None:
        try:
            inbox.put((table, fixture, table.play(fixture)))
        except BaseException as error:
            inbox.put((table, fixture, error))

    def fill(table: Table) -> None:
        if fixture := next(fixtures, None):
            # The thread is a daemon, so that a function that never returns can't block Ctrl-C.
            thread = threading.Thread(target=play, args=(table, fixture), daemon=True)
            thread.start()
            busy[table] = thread

    try:
        for table in tables:
            fill(table)
        while busy:
            if len(waiting) == len(busy):
                mcts = waiting[0].mcts
                search([request for request in waiting if request.mcts is mcts])
                waiting = [request for request in waiting if request.mcts is not mcts]
            try:
                message = inbox.get(timeout=_WAKE_SECONDS)
            except queue.Empty:  # Windows sees Ctrl-C only between waits.
                continue
            if isinstance(message, Request):
                waiting.append(message)
                continue
            table, fixture, game = message
            del busy[table]
            if isinstance(game, BaseException):
                while not inbox.empty():
                    match inbox.get():
                        case (_, Fixture(pairing), Game() as other):
                            yield pairing, other
                raise game
            yield fixture.pairing, game
            fill(table)
    finally:
        for table in busy:
            table.close()
        for thread in busy.values():
            thread.join(_WAKE_SECONDS)


def _mishap(tally: Tally, game: Game, names_pairing: bool) -> str:
    """Who forfeited a game or lost it on time, and why."""
    place = f"game {game.number}" + " of {} against {}".format(*tally.names) * names_pairing
    loses = "forfeits" if game.reason == "forfeit" else "loses on time"
    cause = "\n".join(map(printable, game.detail.split("\n")))
    return f"{place}: {tally.names[int(game.score)]} {loses}: {cause}"


@contextlib.contextmanager
def _progress(tallies: Tallies, games: int) -> Iterator[Callable[[Tally, Game], None]]:
    total, done = games * len(tallies), sum(len(tally.games) for tally in tallies.values())
    with tqdm(total=total, initial=done, unit="game", disable=None, leave=False) as bar:

        def show(tally: Tally, game: Game) -> None:
            pairing = "{} against {}".format(*tally.names) if len(tallies) > 1 else ""
            if game.reason in ("forfeit", "time"):
                bar.write(_mishap(tally, game, len(tallies) > 1), file=sys.stderr)
            result = tally.result()
            score = f"{pairing} +{result.wins} ={result.draws} -{result.losses}".strip()
            elo = f", Elo {result.elo:+.0f}" if math.isfinite(result.elo) else ""
            bar.set_postfix_str(score + elo, refresh=False)
            bar.update()

        yield show
