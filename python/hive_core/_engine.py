"""The engine: an alpha-beta search on a small network."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, Any, SupportsIndex

from hive_core._errors import HiveError
from hive_core._frozen import damaged, unpickled
from hive_core._native import Board, Book, Limits, Move, Network, Searcher
from hive_core._values import SearchResult

if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Sequence
    from threading import Event

_DEFAULTS = {"table_mb": 32, "threads": 1, "seed": 0}
_PICKLE_VERSION = 2
_ATTRIBUTES = {"_settings", "_searcher", "_evaluation", "_margins"}
_ATTRIBUTES |= {"_network", "_network_path", "_book", "_book_path"}


class Engine:
    """An alpha-beta searcher that keeps its table, of `table_mb` MiB, from search to search.

    `evaluate` is your own evaluation: a function from a board, which it may only read, to an
    integer score for the side to move. It is called as `evaluate(board, *arguments)`. `scale` is
    the score at which the mover expects 73%, and lets the engine prune as with its own network.

    `network` is the path of a network file. `level` is any number from 1, a beginner's opponent, to
    5, full strength; an engine with a level needs no limit, and `seed` decides which moves a weak
    level overlooks.

    `book` is the path of an opening book. Where it has moves, `search` draws one by weight, and
    `seed` decides which. `analyse` and `search_many` ignore it.

    With one thread and no time limit, a new or cleared engine always gives the same result.

    A pickle holds the settings, and not the table. It names the files of the network and the book,
    which must still be there, unchanged, when the pickle is loaded.

    >>> from hive_core import Board, Engine
    >>> Engine().search(Board(), depth=3).depth
    3
    """

    __module__ = "hive_core"

    def __init__(
        self,
        *,
        table_mb: int = 32,
        threads: int = 1,
        evaluate: Callable[..., SupportsIndex] | None = None,
        arguments: tuple[Any, ...] | list[Any] | None = None,
        scale: float | None = None,
        network: str | os.PathLike[str] | None = None,
        book: str | os.PathLike[str] | None = None,
        level: float | None = None,
        seed: int | None = 0,
    ) -> None:
        self._network = None if network is None else Network(network)
        self._network_path = None if network is None else os.path.abspath(os.fsdecode(network))
        self._book = None if book is None else Book(book)
        self._book_path = None if book is None else os.path.abspath(os.fsdecode(book))
        self._evaluation = None
        if evaluate is not None:
            from hive_core._evaluation import prepared  # It imports `inspect`, which is slow.

            self._evaluation = prepared(evaluate, arguments, scale)
        elif arguments is not None or scale is not None:
            raise HiveError("arguments and scale are for your own evaluation: give evaluate too")
        self._settings: dict[str, Any] = {
            "table_mb": table_mb,
            "threads": threads,
            "evaluate": evaluate,
            "arguments": tuple(arguments) if arguments else None,
            "scale": scale,
            "network": None if network is None else os.fsdecode(network),
            "book": None if book is None else os.fsdecode(book),
            "level": level,
            "seed": int.from_bytes(os.urandom(8)) if seed is None else seed,
        }
        self._margins: Sequence[tuple[str, int]] = ()
        self._searcher = self._new_searcher()
        for name in ("table_mb", "threads", "seed"):  # They may have been NumPy's numbers.
            self._settings[name] = int(self._settings[name])
        for name, value in ("scale", scale), ("level", level):
            if value is not None:
                self._settings[name] = int(value) if value == int(value) else float(value)

    def search(
        self,
        board: Board,
        *,
        time: float | None = None,
        depth: int | None = None,
        nodes: int | None = None,
        clock: tuple[float, float] | None = None,
        moves: Iterable[Move | str] | None = None,
        on_info: Callable[[SearchResult], object] | None = None,
        stop: Event | None = None,
    ) -> SearchResult:
        """Find the best move. The search ends at the first limit that it reaches.

        `time` is in seconds. With `clock=(seconds_left, increment)` the engine chooses its own
        share of the time. With `moves`, it chooses only among those. `on_info` gets a
        `SearchResult` after each depth, and an exception in it ends the search. `stop` is a
        `threading.Event`: once it is set, even before the search begins, the search returns its
        best move so far.

        A move from the book gets its score and line from a short search of that move alone.
        """
        _check_callback(on_info)
        report = None if on_info is None else lambda results: on_info(results[0])
        limits = Limits(time, depth, nodes, clock)
        found = self._searcher.analyse(
            board, limits, 1, True, _listed(moves), report, _is_set(stop)
        )
        return found[0]

    def analyse(
        self,
        board: Board,
        *,
        lines: int = 3,
        time: float | None = None,
        depth: int | None = None,
        nodes: int | None = None,
        moves: Iterable[Move | str] | None = None,
        on_info: Callable[[list[SearchResult]], object] | None = None,
        stop: Event | None = None,
    ) -> list[SearchResult]:
        """Like `search`, for the best `lines` moves: a `SearchResult` for each, the best first.

        `on_info` gets such a list after each depth.
        """
        _check_callback(on_info)
        limits = Limits(time, depth, nodes)
        return self._searcher.analyse(
            board, limits, lines, False, _listed(moves), on_info, _is_set(stop)
        )

    def search_many(
        self,
        boards: Iterable[Board],
        *,
        time: float | None = None,
        depth: int | None = None,
        nodes: int | None = None,
        stop: Event | None = None,
    ) -> list[SearchResult]:
        """A `SearchResult` for each board, with the limits applied to each.

        The boards are shared out among the engine's threads, and each is searched as by a new
        engine with one thread. So the results depend neither on the order nor on the number of
        threads. After a stop, each board that is left is searched to depth 1, and its result says
        `stopped`.
        """
        return self._searcher.search_many(boards, Limits(time, depth, nodes), _is_set(stop))

    def stop(self) -> None:
        """Make the running search return its best move so far. Any thread may call this.

        It never stops a later search. For one that may not have begun, pass `stop=` an event.
        """
        self._searcher.stop()

    def clear(self) -> None:
        """Forget all earlier searches."""
        self._searcher.clear()

    def __copy__(self) -> Engine:
        """A new engine with the same settings, and an empty table."""
        return self._with_margins(self._margins)

    def __getstate__(self) -> tuple[object, ...]:
        settings = self._settings | {"network": self._network_path, "book": self._book_path}
        # A subclass may have attributes of its own.
        others = {name: value for name, value in vars(self).items() if name not in _ATTRIBUTES}
        return _PICKLE_VERSION, settings, self._checksums(), list(self._margins), others

    def __setstate__(self, state: object) -> None:
        match state:
            case (1, settings, checksum, margins, others):
                state = 2, settings, {"network": checksum}, margins, others
        match unpickled("Engine", state, _PICKLE_VERSION):
            case [dict(settings), dict(checksums), list(margins), dict(others)]:
                needs = {
                    kind: f"the pickled Engine needs the {kind} file {settings.get(kind)!r}"
                    for kind in ("network", "book")
                }
            case _:
                raise damaged("Engine")
        try:
            Engine.__init__(self, **settings)
        except OSError as error:
            kind = "book" if error.filename == settings.get("book") else "network"
            raise HiveError(f"{needs[kind]}: {error.strerror}") from error
        for kind, checksum in self._checksums().items():
            if checksums.get(kind) != checksum:
                raise HiveError(f"{needs[kind]}, which has changed since")
        vars(self).update(vars(self._with_margins(margins)) if margins else {}, **others)

    def __repr__(self) -> str:
        shown = [
            "arguments=..." if name == "arguments" else f"{name}={value!r}"
            for name, value in self._settings.items()
            if value is not None and (name not in _DEFAULTS or value != _DEFAULTS[name])
        ]
        return f"Engine({', '.join(shown)})"

    def _checksums(self) -> dict[str, int | None]:
        files: dict[str, Network | Book | None] = {"network": self._network, "book": self._book}
        return {kind: file.checksum if file else None for kind, file in files.items()}

    def _new_searcher(self) -> Searcher:
        table_mb, threads, level, seed = (
            self._settings[name] for name in ("table_mb", "threads", "level", "seed")
        )
        return Searcher(
            table_mb,
            threads,
            self._network,
            self._book,
            level,
            seed,
            self._evaluation,
            self._margins,
        )

    def _with_margins(self, margins: Sequence[tuple[str, int]]) -> Engine:
        """A copy with other margins, for tuning."""
        copy = object.__new__(type(self))
        vars(copy).update(vars(self), _margins=margins)
        copy._searcher = copy._new_searcher()
        return copy

    def _identity(self) -> tuple[str, int, list[object]]:
        """Its settings but the seed, its network's checksum, and its evaluation with arguments.

        Among the settings, a book stands as its checksum.
        """
        own = self._settings
        text = ", ".join(f"{key}={own[key]}" for key in ("table_mb", "threads", "level", "scale"))
        if self._book:
            text += f", book={self._book.checksum:08x}"
        held = [] if own["evaluate"] is None else [own["evaluate"], *(own["arguments"] or ())]
        return text, (self._network or Network(None)).checksum, held


def search(
    board: Board,
    *,
    time: float | None = None,
    depth: int | None = None,
    nodes: int | None = None,
    threads: int = 1,
) -> SearchResult:
    """Find the best move, with a new `Engine`. It ends at the first limit; `time` is in seconds.

    >>> from hive_core import Board, search
    >>> board = Board()
    >>> board.push(search(board, time=0.01).move)
    """
    return Engine(threads=threads).search(board, time=time, depth=depth, nodes=nodes)


def _check_callback(on_info: object) -> None:
    if on_info is not None and not callable(on_info):
        raise TypeError(f"on_info must be a function, not {type(on_info).__name__}")


def _listed(moves: Iterable[Move | str] | None) -> list[Move | str] | None:
    if isinstance(moves, str | Move):
        raise TypeError(f"moves must be a list of moves, not one {type(moves).__name__}")
    return None if moves is None else list(moves)


def _is_set(stop: Event | None) -> Callable[[], bool] | None:
    if stop is not None and not callable(getattr(stop, "is_set", None)):
        raise TypeError(f"stop must be a threading.Event, not {type(stop).__name__}")
    return None if stop is None else stop.is_set
