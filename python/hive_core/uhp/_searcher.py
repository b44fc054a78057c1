"""hive-core's own search, as the thinker of a UHP engine."""

from __future__ import annotations

from collections.abc import Sequence
from time import monotonic

from hive_core._native import Board, Engine, __version__
from hive_core._values import SearchResult
from hive_core.uhp._limits import Limit
from hive_core.uhp._options import Option
from hive_core.uhp._session import Host


class Searcher:
    """Keeps one `Engine`, and so its table, from move to move. It is made on first need."""

    name = f"hive-core {__version__}"

    def __init__(self) -> None:
        self._engine: Engine | None = None
        self.threads = Option("NumThreads", 1, (1, 1024), self._rebuild)
        self.table_mb = Option("TableSizeMiB", 32, (1, 65536), self._rebuild)
        self._reports = Option("ReportIntermediateBestMoves", False)
        self.options: Sequence[Option] = (self.threads, self.table_mb, self._reports)

    def choose(self, board: Board, limit: Limit, host: Host) -> str:
        """Search within the limit, which also pays for making the table."""
        started = monotonic()
        engine = self._engine = self._engine or self._new_engine()

        def on_info(result: SearchResult) -> None:
            if host.cancelled:  # The signal came before there was a search to stop.
                engine.stop()
            if self._reports.value:
                host.say(f"{board.uhp(result.move)};{result.depth};{result.score}")

        spent = monotonic() - started
        found = engine.search(
            board,
            time=None if limit.time is None else max(0.0, limit.time - spent),
            depth=limit.depth,
            nodes=limit.nodes,
            clock=limit.clock and (max(0.0, limit.clock[0] - spent), limit.clock[1]),
            on_info=on_info,
        )
        return board.uhp(found.move)

    def forget(self) -> None:
        """Clear the table, so that a game doesn't depend on those before it."""
        if self._engine is not None:
            self._engine.clear()

    def interrupt(self) -> None:
        """Make a running search return its best move so far."""
        if self._engine is not None:
            self._engine.stop()

    def _new_engine(self) -> Engine:
        return Engine(table_mb=self.table_mb.value, threads=self.threads.value)

    def _rebuild(self) -> None:
        # At once, so that a table too large is refused by the command that asks for it.
        self._engine = None
        self._engine = self._new_engine()
