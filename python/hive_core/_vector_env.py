"""`VectorEnv`: many games, stepped together in Rust."""

from operator import index
from threading import Lock
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from hive_core._errors import HiveError
from hive_core._native import NUM_ACTIONS, OBSERVATION_SHAPE, Board, Episodes

if TYPE_CHECKING:
    from collections.abc import Mapping

_Info = dict[str, NDArray[np.int8]]


class SparseActions(NamedTuple):
    """The legal actions of a batch: `actions[offsets[i]:offsets[i + 1]]` are those of row `i`."""

    offsets: NDArray[np.int64]
    actions: NDArray[np.int16]


SparseActions.__module__ = "hive_core"


class VectorEnv:
    """`n` games from a game type, a game string or a board, by Gymnasium's vector conventions.

    One `step` is one ply of each game, by whichever side is to move. A game that ends, or reaches
    `max_plies` more plies, is reset by the next step, which ignores its action. `seed` fixes
    `sample_actions`: the games themselves have no chance in them.

    With `copy=False`, `reset`, `step` and `action_masks` write observations and masks into the
    same arrays each time, which is quicker. `tournament` and `repetition` are as for `Board`; a
    board brings its own.
    """

    __module__ = "hive_core"

    def __init__(
        self,
        n: int,
        game: str | Board = "Base+MLP",
        *,
        max_plies: int = 200,
        seed: int | None = None,
        threads: int = 1,
        copy: bool = True,
        tournament: bool = False,
        repetition: bool = True,
    ) -> None:
        if not isinstance(game, Board):
            game = Board(game, tournament=tournament, repetition=repetition)
        self._episodes = Episodes(game, n, max_plies, seed, threads)
        self._n = index(n)
        self._first_turn = game.ply % 2
        self._buffers: dict[str, NDArray[Any]] | None = None if copy else {}
        self._lock = Lock()

    @property
    def num_envs(self) -> int:
        """The number of games."""
        return self._n

    def reset(
        self, *, seed: int | None = None, options: "Mapping[str, object] | None" = None
    ) -> tuple[NDArray[np.int8], _Info]:
        """Start every game again. Returns the observations, and `{"turn": ...}` as in `step`."""
        if options:
            raise HiveError(f"reset has no options, but got {', '.join(map(repr, options))}")
        with self._lock:
            observations = self._array("observations", OBSERVATION_SHAPE, np.int8)
            self._episodes.reset(observations, seed)
        return observations, {"turn": np.full(self._n, self._first_turn, np.int8)}

    def step(
        self, actions: ArrayLike
    ) -> tuple[NDArray[np.int8], NDArray[np.float32], NDArray[np.bool_], NDArray[np.bool_], _Info]:
        """Play one action in each game: all of them, or none if any is illegal.

        Returns observations, rewards, terminated, truncated and info. An observation is seen by
        the side that moves next, `info["turn"]`. A reward is 1 for a win and -1 for a loss of the
        side that just moved, `info["mover"]`. White is 0 and Black is 1.
        """
        chosen = np.asarray(actions)
        if chosen.shape != (self._n,):
            raise HiveError(f"actions must have the shape ({self._n},), not {chosen.shape}")
        if chosen.dtype.kind not in "iu":
            raise TypeError(f"actions must be integers, not {chosen.dtype}")
        if chosen.dtype == np.uint64:
            chosen = np.minimum(chosen, np.uint64(2**63 - 1))  # More would turn negative.
        with self._lock:
            observations = self._array("observations", OBSERVATION_SHAPE, np.int8)
            report = self._episodes.step(chosen.astype(np.int64), observations)
        reward, terminated, truncated, mover, turn = report.reshape(5, self._n)
        info = {"turn": turn, "mover": mover}
        flags = terminated.view(np.bool_), truncated.view(np.bool_)
        return observations, reward.astype(np.float32), *flags, info

    def action_masks(self) -> NDArray[np.bool_]:
        """Which actions are legal, as `(n, NUM_ACTIONS)`. A game that has ended has the pass."""
        with self._lock:
            masks = self._array("masks", (NUM_ACTIONS,), np.bool_)
            self._episodes.write_masks(masks.view(np.uint8))
        return masks

    def legal_actions(self) -> SparseActions:
        """The same as `action_masks`, in far less room, and in the order of `legal_moves()`."""
        with self._lock:
            return SparseActions(*self._episodes.legal_actions())

    def sample_actions(self) -> NDArray[np.int64]:
        """One legal action for each game, uniformly at random."""
        with self._lock:
            return self._episodes.sample_actions()

    def board(self, i: int) -> Board:
        """Game `i` with its history, as an independent board."""
        if not -self._n <= index(i) < self._n:
            raise IndexError(f"there is no game {i} among {self._n}")
        with self._lock:
            return self._episodes.board(index(i) % self._n)

    def close(self) -> None:
        """Nothing needs closing; Gymnasium's users expect the method."""

    def _array(self, name: str, shape: tuple[int, ...], dtype: DTypeLike) -> NDArray[Any]:
        if self._buffers is None:
            return np.empty((self._n, *shape), dtype)
        if name not in self._buffers:
            self._buffers[name] = np.empty((self._n, *shape), dtype)
        # A view, so that a caller who reshapes or freezes it doesn't harm the next step.
        return self._buffers[name].view()
