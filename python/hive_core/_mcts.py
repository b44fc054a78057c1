"""`MCTS`: tree search in Rust over many games, guided by the user's network."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from threading import Lock
from typing import Any, TypedDict, Unpack, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hive_core._arrays import SparseActions, boards_in
from hive_core._errors import HiveError
from hive_core._frozen import Frozen, damaged, unpickled
from hive_core._native import NUM_ACTIONS, OBSERVATION_SHAPE, Board, Forest, Move
from hive_core._system.arguments import real, whole

Evaluate = Callable[[NDArray[np.int8], Any], tuple[ArrayLike, ArrayLike]]

_PICKLE_VERSION = 1
# What a result from before `q` and `priors` has for them.
_UNKNOWN: NDArray[np.float32] = np.empty(0, np.float32)


class MCTSResult(Frozen):
    """The result of one game's search. The arrays follow the order of `legal_moves()`."""

    __module__ = "hive_core"

    move: Move
    """The move to play."""
    action: int
    """The action number of `move`."""
    actions: NDArray[np.int16]
    """The legal actions."""
    visits: NDArray[np.int32]
    """How many simulations visited each action, including those of a reused tree."""
    policy: NDArray[np.float32]
    """The search's probability for each action, which is the training target. It sums to 1."""
    value: float
    """The position's value for the side to move, from -1 to 1."""
    win_in: int | None
    """The plies to a proven win, negative for a proven loss, or None if nothing is proven."""
    q: NDArray[np.float32] = _UNKNOWN
    """Each action's value for the side to move. One with no visits has the position's `value`."""
    priors: NDArray[np.float32] = _UNKNOWN
    """The network's probability for each action, without noise."""
    pv: Sequence[Move] = ()
    """The principal variation: the expected line of play, which begins with `move`."""

    def __repr__(self) -> str:
        found = f"move={self.move!r}, value={self.value:.3f}, win_in={self.win_in}"
        return f"<MCTSResult {found}, {self.visits.sum()} visits to {len(self.actions)} actions>"

    def _compared(self) -> tuple[object, ...]:
        arrays = self.actions, self.visits, self.policy, self.q, self.priors
        contents = (tuple(array.tolist()) for array in arrays)
        return self.move, self.action, self.value, self.win_in, tuple(self.pv), *contents


class _Changes(TypedDict, total=False):
    """The keywords of `MCTS.search`."""

    simulations: ArrayLike | None
    temperature: ArrayLike | None
    noise: ArrayLike | None
    time: float | None
    seeds: Iterable[int] | None


class MCTS:
    """Monte Carlo tree search, as in AlphaZero (PUCT), over many games at once.

    Your function `evaluate` guides it. Without one, the engine's network does: the built-in one, or
    the one in the file `network`.

    `evaluate(observations, masks)` gets a batch, and returns `(priors, values)`: probabilities of
    shape `(batch, NUM_ACTIONS)`, of which only the legal ones are read and renormalised, and values
    from -1 to 1 for the side to move. With `sparse=True` it gets `SparseActions` in place of masks,
    and returns one prior for each of those actions.

    Each search runs `simulations` simulations for each game. A game adds up to `leaves` positions
    to a batch, and virtual loss keeps them distinct. An untried move is valued at `fpu_reduction`
    less than its parent. `noise` is the share of Dirichlet noise, of concentration `noise_alpha`,
    in the root's priors.

    The move is drawn in proportion to `visits ** (1 / temperature)`; at 0 it is the most visited.
    With `gumbel=True` the root uses sequential halving among `considered` moves, and `temperature`
    scales its Gumbel noise. By default it considers an eighth of `simulations`, from 4 to 16.

    Within a search, the games share a cache of up to `cache_mb` megabytes, so `evaluate` sees no
    position twice. You may train between searches: each starts with an empty cache, and reuses
    trees only if `evaluate` still gives their roots the same answers.

    The same `seed` gives the same result at any number of threads. A copy or a pickle has the
    settings and the network, and no trees.

    >>> from hive_core import MCTS, Board
    >>> [int(result.visits.sum()) for result in MCTS(simulations=50).search([Board(), Board()])]
    [50, 50]
    """

    __module__ = "hive_core"

    # The share of the engine's priors that is spread evenly over the legal moves.
    _prior_floor = 0.1

    def __init__(
        self,
        evaluate: Evaluate | None = None,
        *,
        simulations: int = 200,
        leaves: int = 1,
        c_puct: float = 1.5,
        fpu_reduction: float = 0.2,
        noise: float = 0.0,
        noise_alpha: float = 0.2,
        temperature: float = 0.0,
        gumbel: bool = False,
        considered: int | None = None,
        reuse_trees: bool = True,
        cache_mb: int = 256,
        sparse: bool = False,
        seed: int | None = None,
        threads: int = 1,
        network: str | os.PathLike[str] | None = None,
    ) -> None:
        if evaluate is not None and network is not None:
            raise HiveError("give evaluate or network, not both: only one can guide the search")
        if evaluate is not None and not callable(evaluate):
            raise TypeError(f"evaluate must be a function or None, not {type(evaluate).__name__}")
        self._evaluate = evaluate
        self._sparse = sparse
        self._options: dict[str, Any] = {
            "simulations": simulations,
            "leaves": leaves,
            "c_puct": c_puct,
            "fpu_reduction": fpu_reduction,
            "noise": noise,
            "noise_alpha": noise_alpha,
            "temperature": temperature,
            "gumbel": gumbel,
            "considered": considered,
            "reuse_trees": reuse_trees,
        }
        self._setup = {"sparse": sparse, "seed": seed, "threads": threads, "cache_mb": cache_mb}
        self._forest = Forest(self._options, seed, threads, cache_mb, network)
        # A match reads this, to tell whether its player has changed.
        self._network = None if evaluate is not None else hex(self._forest.network_checksum())
        self._lock = Lock()

    @overload
    def search(self, boards: Board, **changes: Unpack[_Changes]) -> MCTSResult: ...
    @overload
    def search(self, boards: Iterable[Board], **changes: Unpack[_Changes]) -> list[MCTSResult]: ...
    def search(  # type: ignore[misc]
        self,
        boards: Board | Iterable[Board],
        *,
        simulations: ArrayLike | None = None,
        temperature: ArrayLike | None = None,
        noise: ArrayLike | None = None,
        time: float | None = None,
        seeds: Iterable[int] | None = None,
    ) -> MCTSResult | list[MCTSResult]:
        """Search one board, or many at once.

        `simulations`, `temperature` and `noise` replace the settings for this call. Each is one
        value, or one for each board. `time` limits the whole call, in seconds. It is the only limit
        unless the call has `simulations` too.

        A board that continues one of the last call's games reuses that game's subtree. For that,
        keep the boards in the same order. Finished games may be dropped from the list. With
        `seeds`, one for each board, no tree is reused, and a board's result depends neither on the
        other boards nor on earlier calls.
        """
        games = [boards] if isinstance(boards, Board) else boards_in(boards)
        options = dict(self._options)
        changes = {"simulations": simulations, "temperature": temperature, "noise": noise}
        for name, new in changes.items():
            if new is not None:
                options[name] = _for_each(name, new, len(games)) if _is_several(new) else new
        if time is not None:
            options["time"] = real("time", time, 0)
            if simulations is None:
                options["open_ended"] = True
        if seeds is not None:
            seeds = [
                whole("a seed", s, 0, 2**64 - 1) for s in _for_each("seeds", seeds, len(games))
            ]
        with self._exclusive():
            self._forest.begin(games, options, seeds, self._evaluate is not None)
            self._run()
            results = [MCTSResult(*fields) for fields in self._forest.results()]
        return results[0] if isinstance(boards, Board) else results

    def clear(self) -> None:
        """Discard the saved trees, and free their memory and the cache's."""
        with self._exclusive():
            self._forest.clear()

    def __getstate__(self) -> tuple[int, dict[str, Any]]:
        guide = {"evaluate": self._evaluate, "network": self._forest.network_file()}
        return _PICKLE_VERSION, guide | self._options | self._setup

    def __setstate__(self, state: object) -> None:
        match unpickled("MCTS", state, _PICKLE_VERSION):
            case [{"network": bytes() | None as file, **settings}]:
                network: Any = None if file is None else bytearray(file)
                MCTS.__init__(self, network=network, **settings)
            case _:
                raise damaged("MCTS")

    def _run(self) -> None:
        """Search until every game's search has ended, or a game of self-play has."""
        if self._evaluate is None:
            self._forest.run_alone(self._prior_floor)
        else:
            while rows := self._forest.next_batch():
                self._evaluate_batch(self._evaluate, rows)

    @contextmanager
    def _exclusive(self) -> Iterator[None]:
        if not self._lock.acquire(blocking=False):
            raise HiveError("this MCTS is already searching: use one for each search at a time")
        try:
            yield
        except MemoryError:
            self._forest.clear()  # Free the trees, so that the caller has memory to recover with.
            raise
        finally:
            self._lock.release()

    def _evaluate_batch(self, evaluate: Evaluate, rows: int) -> None:
        forest = self._forest
        observations = np.empty((rows, *OBSERVATION_SHAPE), np.int8)
        if self._sparse:
            legal = SparseActions(*forest.write_sparse(observations))
            priors, values = _checked(evaluate(observations, legal), 1)
            forest.answer_sparse(np.ascontiguousarray(priors), values)
        else:
            masks = np.empty((rows, NUM_ACTIONS), np.bool_)
            forest.write_dense(observations, masks.view(np.uint8))
            forest.answer(*_checked(evaluate(observations, masks), 2))


def _is_several(value: object) -> bool:
    is_collection = isinstance(value, Iterable) and not isinstance(value, str | bytes)
    return is_collection and getattr(value, "ndim", 1) > 0


def _for_each(name: str, values: Any, boards: int) -> list[Any]:
    if not _is_several(values):
        raise TypeError(f"{name} must have a value for each board, not be {type(values).__name__}")
    if len(listed := list(values)) != boards:
        raise HiveError(f"{name} must have a value for each board: {boards}, not {len(listed)}")
    return listed


def _checked(answer: object, prior_axes: int) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    if not isinstance(answer, tuple | list) or len(answer) != 2:
        raise TypeError(f"evaluate must return (priors, values), not {type(answer).__name__}")
    priors, values = (np.asarray(part) for part in answer)
    if values.ndim == 2 and values.shape[1] == 1:
        values = values[:, 0]
    for name, array, axes in ("priors", priors, prior_axes), ("values", values, 1):
        if array.dtype.kind not in "biuf":
            raise TypeError(f"the {name} from evaluate must be real numbers, not {array.dtype}")
        if array.ndim != axes:
            raise HiveError(
                f"the {name} from evaluate must be {axes}-dimensional, not of shape {array.shape}"
            )
    return np.require(priors, np.float32, "A"), np.require(values, np.float32, "A")
