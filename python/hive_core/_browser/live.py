"""A study that several threads share: those of its pages, the engine's, and the clock's.

One lock guards it all. A search runs outside the lock, and the core releases the GIL while it
searches, so a move is answered at once whatever the engine is doing.
"""

from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from threading import Condition, Event, Thread, Timer
from time import monotonic
from typing import Any

from hive_core._browser import commands, view
from hive_core._browser.contest import Contest
from hive_core._browser.shelves import Shelf
from hive_core._browser.store import Store
from hive_core._browser.study import Study
from hive_core._engine import Engine
from hive_core._errors import HiveError
from hive_core._native import Board
from hive_core._players.base import BasePlayer, Choice
from hive_core._players.engine import EnginePlayer
from hive_core._players.limits import Limit
from hive_core.records import Game
from hive_core.review import Review

Reviewer = Callable[[Game, str, Callable[[int, int], None]], Review]
"""Reviews a game with an effort. It reports (done, total), and lets that call's exceptions out."""

_LINES = 3
_ANALYSIS_LIMIT = Limit(time=60)
# The protocol has no live analysis, so a program is asked again with more time.
_PROGRAM_SECONDS = (1.0, 3.0, 10.0, 30.0)
_STAND_IN_LEVEL = 4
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

    def __init__(
        self,
        study: Study,
        reviewer: Reviewer,
        store: Store,
        shelves: Sequence[Shelf] = (),
        programs: Sequence[Callable[[], BasePlayer]] = (),
    ) -> None:
        """`shelves` are listed after the store. `programs` make the study's UHP engines."""
        self.store = store
        self.shelves: list[Shelf] = [store, *shelves]
        self.first_shelf: int | None = None
        """The list that a page shows at first, until the user has done something."""
        self._named_shelves = len(self.shelves)
        self._programs = programs
        self._idle: dict[int, BasePlayer] = {}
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

    def carry_out(self, request: object) -> dict[str, Any]:
        """Carry out a page's command, and return its answer."""
        commands.prepare(self._study, request)
        with self.changing() as study:
            return commands.carry_out(study, request)

    def view(self) -> dict[str, Any]:
        """The study as a page shows it. A later view has a higher `version`."""
        with self._lock:
            if self._view.get("version") != self._version:
                origin = self._study.slot.origin
                stored = self._study.slot.stored
                own = {
                    "version": self._version,
                    "saveProblem": self.store.problem,
                    "savedAs": stored and stored.number,
                    "shelves": [shelf.name for shelf in self.shelves],
                    "firstShelf": None
                    if self._study.done or self._study.solving
                    else self.first_shelf,
                    "file": origin[0].name if origin and origin[0].file else None,
                }
                self._view = own | view.of_study(self._study)
            return self._view

    def position(self) -> tuple[int, Board]:
        """The cursor's number, and a new board there."""
        with self._lock:
            return self._study.outline.id(self._study.node), self._study.board()

    def shelve(self, shelf: Shelf) -> int:
        """List games that the page has sent, in the place of the last such. Returns that place."""
        with self.changing():
            earlier = self.shelves[self._named_shelves :]
            self.shelves[self._named_shelves :] = [shelf]
        for old in earlier:
            old.close()
        return self._named_shelves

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
        for player in self._idle.values():
            player.close()
        for shelf in self.shelves:
            shelf.close()

    def _settle(self) -> None:
        study, watched = self._study, bool(self._pages) and not self._closed
        study.run_clock(watched)
        self.store.save((study.slot, study.record()), (study.draft_slot, study.draft))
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
            return ("review", study.under_review), partial(self._review, game, study.effort)
        if study.mode == "analyse" and study.options["engine"] and not study.obstacle():
            id = study.outline.id(study.node)
            work = partial(self._analyse, id, study.board(), study.analyst)
            return ("analyse", study.node, study.analyst), work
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

    def _hire(self, task: _Task, program: int) -> BasePlayer:
        """A program for this task. One that finished its last task is still running."""
        with self._still_wanted(task):
            task.player = self._idle.pop(program, None) or self._programs[program - 1]()
            return task.player

    def _rest(self, task: _Task, program: int) -> None:
        with self._still_wanted(task):
            if task.player and program not in self._idle:
                self._idle[program], task.player = task.player, None

    def _analyse(self, node: int, board: Board, program: int, task: _Task) -> None:
        def show(lines: list[Choice], done: bool = False) -> None:
            shown = view.of_lines(board, lines, is_ours=not program or bool(analyst.scale))
            self._think(task, {"node": node, "done": done, **shown})

        if task.cancelled.wait(_ANALYSIS_DELAY):
            return
        if program:
            analyst = self._hire(task, program)
            for seconds in _PROGRAM_SECONDS:
                lines = analyst.analyse(board, Limit(time=seconds), _LINES, show)
                show(lines, done=seconds == _PROGRAM_SECONDS[-1])
            self._rest(task, program)
        else:
            with self._still_wanted(task):
                task.player = analyst = EnginePlayer(Engine)
            show(analyst.analyse(board, _ANALYSIS_LIMIT, _LINES, show), done=True)

    def _reply(self, contest: Contest, board: Board, task: _Task) -> None:
        def clock() -> tuple[float, float] | None:
            with self._still_wanted(task):
                timer = contest.clock
                return (timer.left(board.turn), timer.increment) if timer else None

        left, move, trouble = clock(), None, ""
        pause = min(_LEAST_REPLY_SECONDS, left[0] / 100) if left else _LEAST_REPLY_SECONDS
        ready = monotonic() + pause
        if contest.program:
            limit = Limit(clock=left) if left else Limit(time=float(contest.level))
            try:
                move = self._hire(task, contest.program).choose(board, limit).move
                self._rest(task, contest.program)
            except HiveError as error:
                trouble = f"{error}\nhive-core played this move in its place."
        if move is None:
            if task.player:
                task.player.close()
            level = _STAND_IN_LEVEL if contest.program else contest.level
            with self._still_wanted(task):
                task.player = opponent = EnginePlayer(partial(Engine, level=level, seed=None))
            move = opponent.choose(board, Limit(clock=clock())).move
        task.cancelled.wait(max(0.0, ready - monotonic()))
        with self._still_wanted(task), self.changing() as study:
            if not contest.ending:
                study.advance(contest, move)
                contest.trouble = trouble
                if trouble and not contest.tip.comment:
                    contest.tip.comment = "hive-core played this move, as the engine had failed."

    def _review(self, game: Game, effort: str, task: _Task) -> None:
        review = self._reviewer(
            game, effort, lambda done, total: self._think(task, {"progress": done / total})
        )
        with self._still_wanted(task), self.changing() as study:
            study.end_review(review)
