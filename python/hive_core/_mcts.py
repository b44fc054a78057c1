"""`MCTS`: tree search in Rust over many games, guided by the user's network."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from threading import Lock
from typing import Any, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hive_core._arrays import SparseActions, boards_in
from hive_core._errors import HiveError
from hive_core._frozen import Frozen
from hive_core._native import NUM_ACTIONS, OBSERVATION_SHAPE, Board, Forest, Move

Evaluate = Callable[[NDArray[np.int8], Any], tuple[ArrayLike, ArrayLike]]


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

    def __repr__(self) -> str:
        found = f"move={self.move!r}, value={self.value:.3f}, win_in={self.win_in}"
        return f"<MCTSResult {found}, {self.visits.sum()} visits to {len(self.actions)} actions>"

    def _compared(self) -> tuple[object, ...]:
        arrays = (tuple(array.tolist()) for array in (self.actions, self.visits, self.policy))
        return self.move, self.action, self.value, self.win_in, *arrays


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
    scales its Gumbel noise.

    The same `seed` gives the same result at any number of threads.

    >>> from hive_core import MCTS, Board
    >>> [int(result.visits.sum()) for result in MCTS(simulations=50).search([Board(), Board()])]
    [50, 50]
    """

    __module__ = "hive_core"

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
        considered: int = 16,
        reuse_trees: bool = True,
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
        self._options = {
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
        self._forest = Forest(self._options, seed, threads, network)
        # A match reads this, to tell whether its player has changed.
        self._network = None if evaluate is not None else hex(self._forest.network_checksum())
        self._lock = Lock()

    @overload
    def search(
        self, boards: Board, *, simulations: int | None = None, temperature: float | None = None
    ) -> MCTSResult: ...
    @overload
    def search(
        self,
        boards: Iterable[Board],
        *,
        simulations: int | None = None,
        temperature: float | None = None,
    ) -> list[MCTSResult]: ...
    def search(
        self,
        boards: Board | Iterable[Board],
        *,
        simulations: int | None = None,
        temperature: float | None = None,
    ) -> MCTSResult | list[MCTSResult]:
        """Search one board, or many at once. The keywords replace the settings for this call.

        A board that continues one of the last call's games reuses that game's subtree. For that,
        keep the boards in the same order. Finished games may be dropped from the list.
        """
        games = [boards] if isinstance(boards, Board) else boards_in(boards)
        changes = {"simulations": simulations, "temperature": temperature}
        options = self._options | {name: new for name, new in changes.items() if new is not None}
        with self._exclusive():
            self._forest.begin(games, options)
            if self._evaluate is None:
                self._forest.finish_alone()
            else:
                while rows := self._forest.batch_size():
                    self._evaluate_batch(self._evaluate, rows)
            results = [MCTSResult(*fields) for fields in self._forest.results()]
        return results[0] if isinstance(boards, Board) else results

    def clear(self) -> None:
        """Discard the saved trees. Call this when the network has changed."""
        with self._exclusive():
            self._forest.clear()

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
