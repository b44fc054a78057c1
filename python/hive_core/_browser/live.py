"""A study that several threads share: those of its pages, the engine's, and the clock's.

One lock guards it all. A search runs outside the lock, and the core releases the GIL while it
searches, so a move is answered at once whatever the engine is doing.
"""

from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from threading import Condition, Event, Thread, Timer
from time import monotonic
from typing import Any

from hive_core._browser import view
from hive_core._browser.contest import Contest
from hive_core._browser.store import Store
from hive_core._browser.study import Findings, Study
from hive_core._engine import Engine
from hive_core._errors import HiveError
from hive_core._native import Board
from hive_core._players.base import BasePlayer, Choice
from hive_core._players.engine import EnginePlayer
from hive_core._players.limits import Limit
from hive_core.records import Game

Reviewer = Callable[[Game, Callable[[int, int], None]], Findings]
"""Reviews a game. It reports (done, total) as it goes, and lets that call's exceptions through."""

_LINES = 3
_ANALYSIS_LIMIT = Limit(time=60)
# Analysis waits this long, so that stepping quickly through a game starts no searches.
_ANALYSIS_DELAY = 0.08
# The engine waits at least this long, so that the user sees their own move land first.
_LEAST_REPLY_SECONDS = 0.35
# A browser opens only six connections to a server, and each page keeps one.
_MOST_PAGES = 4
_HEARTBEAT_SECONDS = 0.2


class _CancelledError(Exception):
    """Ends a task whose result is no longer wanted."""


class _Task:
    """One piece of the engine's work, on its own thread. `key` says what it is for."""

    def __init__(self, key: tuple[object, ...]) -> None:
        self.key = key
        self.cancelled = Event()
        self.player: BasePlayer | None = None

    def cancel(self) -> None:
        self.cancelled.set()
        if self.player:
            self.player.close()


class LiveStudy:
    """Keeps the engine, the clock and the store in step with a study, and tells its pages."""

    def __init__(self, study: Study, reviewer: Reviewer, store: Store) -> None:
        self._store = store
        self._study = study
        self._reviewer = reviewer
        self._lock = Condition()
        self._version = 0
        self._view: dict[str, Any] = {}
        self._thought: dict[str, Any] = {}
        self._pages: list[object] = []
        self._task: _Task | None = None
        self._threads: list[Thread] = []
        self._flag: Timer | None = None
        self._closed = False

    @contextmanager
    def changing(self) -> Iterator[Study]:
        """The study, for this thread alone. Afterwards it is saved, and all else catches up."""
        with self._lock:
            try:
                self._study.check_flag()
                yield self._study
            finally:
                self._settle()

    def view(self) -> dict[str, Any]:
        """The study as a page shows it. A later view has a higher `version`."""
        with self._lock:
            if self._view.get("version") != self._version:
                own = {"version": self._version, "saveProblem": self._store.problem}
                self._view = own | view.of_study(self._study)
            return self._view

    def saved(self) -> list[dict[str, str]]:
        """A line for each saved game and set-up, but for the one that is shown."""
        with self._lock:
            study = self._study
            return self._store.summaries(study.draft_slot if study.mode == "setup" else study.slot)

    def resume(self, name: str) -> None:
        """Show the game or set-up that a line of `saved` names."""
        with self.changing() as study:
            study.resume(*self._store.load(name))

    def events(self) -> Generator[dict[str, Any], None, None]:
        """For one page: the `view` and the `thought` as they change, or nothing after a pause.

        The engine and the clock run only while some page is taking these.
        """
        page, version, thought = object(), -1, None
        with self.changing():
            self._pages = [*self._pages, page][-_MOST_PAGES:]
        try:
            while not self._closed:
                event: dict[str, Any] = {}
                with self._lock:
                    if version == self._version and thought is self._thought:
                        self._lock.wait(_HEARTBEAT_SECONDS)
                    if page not in self._pages:
                        break
                    if version != self._version:
                        version, event["view"] = self._version, self.view()
                    if thought is not self._thought:
                        thought = event["thought"] = self._thought
                yield event
            yield {"dismissed": not self._closed}
        finally:
            with self.changing():
                self._pages = [other for other in self._pages if other is not page]

    def close(self) -> None:
        """Stop the engine and the clock, and wait for the search to end."""
        with self.changing():
            self._closed = True
        for thread in self._threads:
            thread.join()

    def _settle(self) -> None:
        study, watched = self._study, bool(self._pages) and not self._closed
        study.run_clock(watched)
        self._store.save((study.slot, study.record()), (study.draft_slot, study.draft))
        if self._flag:
            self._flag.cancel()
        if (clock := study.contest and study.contest.clock) and clock.running:
            self._flag = Timer(clock.left(clock.running), self._look_at_clock)
            self._flag.daemon = True
            self._flag.start()
        self._assign(*(self._wanted() if watched else ((), None)))
        self._version += 1
        self._lock.notify_all()

    def _look_at_clock(self) -> None:
        with self.changing():
            pass

    def _wanted(self) -> tuple[tuple[object, ...], Callable[[_Task], None] | None]:
        """The task that the engine should be running now, and a key that identifies it."""
        study, contest = self._study, self._study.contest
        if study.mode == "play" and contest and contest.awaits_engine:
            board = contest.tip.board()
            return ("reply", contest, contest.tip), partial(self._reply, contest, board)
        if study.under_review:
            game = Game.from_board(study.under_review[-1].board())
            return ("review", study.under_review), partial(self._review, game)
        if study.mode == "analyse" and study.options["engine"] and not study.obstacle():
            id = study.outline.id(study.node)
            return ("analyse", study.node), partial(self._analyse, id, study.board())
        return (), None

    def _assign(self, key: tuple[object, ...], work: Callable[[_Task], None] | None) -> None:
        if key == (self._task.key if self._task else ()):
            return
        if self._task:
            self._task.cancel()
        self._task, self._thought = None, {}
        if work:
            self._task = _Task(key)
            thread = Thread(target=self._run, args=(work, self._task), name="engine", daemon=True)
            self._threads = [*filter(Thread.is_alive, self._threads), thread]
            thread.start()

    def _run(self, work: Callable[[_Task], None], task: _Task) -> None:
        with suppress(_CancelledError):
            try:
                work(task)
            except (HiveError, MemoryError) as error:
                self._think(task, {"error": str(error) or "out of memory"})
            finally:
                if task.player:
                    task.player.release()

    @contextmanager
    def _still_wanted(self, task: _Task) -> Iterator[None]:
        with self._lock:
            if task.cancelled.is_set():
                raise _CancelledError
            yield

    def _think(self, task: _Task, thought: dict[str, Any]) -> None:
        with self._still_wanted(task):
            self._thought = thought
            self._lock.notify_all()

    def _analyse(self, node: int, board: Board, task: _Task) -> None:
        def show(lines: list[Choice], done: bool = False) -> None:
            self._think(task, {"node": node, "done": done, **view.of_lines(board, lines)})

        if not task.cancelled.wait(_ANALYSIS_DELAY):
            with self._still_wanted(task):
                task.player = analyst = EnginePlayer(Engine)
            show(analyst.analyse(board, _ANALYSIS_LIMIT, _LINES, show), done=True)

    def _reply(self, contest: Contest, board: Board, task: _Task) -> None:
        with self._still_wanted(task):
            task.player = opponent = EnginePlayer(partial(Engine, level=contest.level, seed=None))
            timer = contest.clock
            clock = (timer.left(board.turn), timer.increment) if timer else None
        pause = min(_LEAST_REPLY_SECONDS, clock[0] / 100) if clock else _LEAST_REPLY_SECONDS
        ready = monotonic() + pause
        move = opponent.choose(board, Limit(clock=clock)).move
        task.cancelled.wait(max(0.0, ready - monotonic()))
        with self._still_wanted(task), self.changing() as study:
            if not contest.ending:
                study.advance(contest, move)

    def _review(self, game: Game, task: _Task) -> None:
        findings = self._reviewer(
            game, lambda done, total: self._think(task, {"progress": done / total})
        )
        with self._still_wanted(task), self.changing() as study:
            study.end_review(findings)
