"""hive-core's own search, as the thinker of a UHP engine."""

from __future__ import annotations

from collections.abc import Sequence
from threading import Event, Thread
from time import monotonic

from hive_core._native import Board, Engine, __version__
from hive_core._players.limits import Limit
from hive_core._values import SearchResult
from hive_core.uhp._options import Option
from hive_core.uhp._session import Host

_FULL_STRENGTH = 5.0
# A host that has gone quiet mustn't keep a core busy for ever.
_MOST_PONDERING_SECONDS = 120


class Searcher:
    """Keeps one `Engine`, and so its table, from move to move. It is made on first need."""

    name = f"hive-core {__version__}"

    def __init__(self) -> None:
        self._engine: Engine | None = None
        self._search_stop: Event | None = None
        self._pondering: Thread | None = None
        self._pondering_stop = Event()
        self.threads = Option("NumThreads", 1, (1, 1024), self._rebuild)
        self.table_mb = Option("TableSizeMiB", 32, (1, 65536), self._rebuild)
        self._reports = Option("ReportIntermediateBestMoves", False)
        self.level = Option("Level", _FULL_STRENGTH, (1.0, _FULL_STRENGTH), self._rebuild)
        self.network = Option("NetworkFile", "", apply=self._rebuild)
        self.ponders = Option("BackgroundPondering", False, apply=self._stop_pondering)
        self.options: Sequence[Option] = (
            *(self.threads, self.table_mb, self._reports),
            *(self.level, self.network, self.ponders),
        )

    def choose(self, board: Board, limit: Limit, host: Host) -> str:
        """Search within the limit, which also pays for making the table."""
        started = monotonic()
        self._stop_pondering()
        engine = self._engine = self._engine or self._new_engine()
        stop = self._search_stop = Event()
        if host.cancelled:  # The signal came before there was a search to stop.
            self.interrupt()

        def on_info(result: SearchResult) -> None:
            host.say(f"{board.uhp(result.move)};{result.depth};{result.score}")

        spent = monotonic() - started
        move = engine.search(
            board,
            time=None if limit.time is None else max(0.0, limit.time - spent),
            depth=limit.depth,
            nodes=limit.nodes,
            clock=limit.clock and (max(0.0, limit.clock[0] - spent), limit.clock[1]),
            on_info=on_info if self._reports.value else None,
            stop=stop,
        ).move
        if self.ponders.value and self.level.value == _FULL_STRENGTH:
            later = board.copy()
            later.push(move)
            self._ponder(engine, later)
        return board.uhp(move)

    def forget(self) -> None:
        """Clear the table, so that a game doesn't depend on those before it."""
        self._stop_pondering()
        if self._engine is not None:
            self._engine.clear()

    def interrupt(self) -> None:
        """Make a running search return its best move so far."""
        # The event is taken first, or a second signal during `set` would deadlock.
        stop, self._search_stop = self._search_stop, None
        if stop:
            stop.set()

    def _ponder(self, engine: Engine, board: Board) -> None:
        """Search the opponent's position meanwhile. The next search finds that in the table."""
        if board.outcome is None:
            self._pondering_stop = Event()
            limit = {"time": _MOST_PONDERING_SECONDS, "stop": self._pondering_stop}
            self._pondering = Thread(target=engine.search, args=[board], kwargs=limit, daemon=True)
            self._pondering.start()

    def _stop_pondering(self) -> None:
        if self._pondering is not None:
            self._pondering_stop.set()
            self._pondering.join()

    def _new_engine(self) -> Engine:
        return Engine(
            table_mb=self.table_mb.value,
            threads=self.threads.value,
            network=self.network.value or None,
            level=self.level.value,
        )

    def _rebuild(self) -> None:
        # At once, so that a bad table or network is refused by the command that asks for it.
        self._stop_pondering()
        self._engine = None
        self._engine = self._new_engine()
