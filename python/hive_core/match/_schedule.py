"""Games side by side, one at each table."""

import queue
import threading
from collections.abc import Generator, Iterator, Sequence

from hive_core._native import Board
from hive_core.match._referee import Table
from hive_core.match._results import Game

_WAKE_SECONDS = 0.2


def play_all(
    tables: Sequence[Table], fixtures: Iterator[tuple[int, Board]]
) -> Generator[Game, None, None]:
    """Yield the games as they end. A fixture is drawn only when a table is free for it."""
    if len(tables) == 1:
        # On the caller's thread, where a function's debugger and thread-local state are.
        yield from (tables[0].play(*fixture) for fixture in fixtures)
        return

    ended = queue.SimpleQueue[tuple[Table, Game | BaseException]]()
    busy: dict[Table, threading.Thread] = {}

    def play(table: Table, number: int, board: Board) -> None:
        try:
            ended.put((table, table.play(number, board)))
        except BaseException as error:
            ended.put((table, error))

    def fill(table: Table) -> None:
        if fixture := next(fixtures, None):
            # A daemon, since a function that never returns must not outlast Ctrl-C.
            thread = threading.Thread(target=play, args=(table, *fixture), daemon=True)
            thread.start()
            busy[table] = thread

    try:
        for table in tables:
            fill(table)
        while busy:
            try:
                table, game = ended.get(timeout=_WAKE_SECONDS)
            except queue.Empty:  # Windows sees Ctrl-C only between waits.
                continue
            del busy[table]
            if isinstance(game, BaseException):
                raise game
            yield game
            fill(table)
    finally:
        for table in busy:
            table.close()
        for thread in busy.values():
            thread.join(_WAKE_SECONDS)
