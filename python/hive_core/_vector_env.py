"""`VectorEnv`: many games, stepped together in Rust."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from operator import index
from threading import Lock
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from hive_core._arrays import SparseActions, Starts, as_actions, game_number, starting_boards
from hive_core._errors import HiveError
from hive_core._frozen import damaged, unpickled
from hive_core._native import NUM_ACTIONS, OBSERVATION_SHAPE, Board, Episodes

_Info = dict[str, NDArray[np.int8]]
_PICKLE_VERSION = 1


class VectorEnv:
    """`n` games, stepped together by Gymnasium's vector conventions.

    `game` is where they start: a `Board` or its text, or a list with one for each game.

    One `step` plays one ply of each game, for whichever side is to move. A game that ends, or that
    reaches `max_plies` more plies, is reset by the next step, which ignores its action. `seed`
    affects only `sample_actions`, because the games themselves involve no chance.

    With `copy=False`, observations and masks are written into the same arrays at each call, which
    is quicker. `tournament` and `repetition` are the rule options of `Board`. They apply to a
    `game` that is text, since a `Board` has its own.

    >>> from hive_core import VectorEnv
    >>> env = VectorEnv(2, ["Base", "Base+MLP;;;wL"])
    >>> observations, rewards, terminated, truncated, info = env.step(env.sample_actions())
    >>> observations.shape, info["turn"].tolist()
    ((2, 28, 10), [1, 0])
    """

    __module__ = "hive_core"

    def __init__(
        self,
        n: int,
        game: Starts = "Base+MLP",
        *,
        max_plies: int = 200,
        seed: int | None = None,
        threads: int = 1,
        copy: bool = True,
        tournament: bool = False,
        repetition: bool = True,
    ) -> None:
        starts = starting_boards(game, tournament, repetition)
        self._episodes = Episodes(starts, n, max_plies, seed, threads)
        self._n = index(n)
        self._buffers: dict[str, NDArray[Any]] | None = None if copy else {}
        self._lock = Lock()

    @property
    def num_envs(self) -> int:
        """The number of games."""
        return self._n

    def reset(
        self, *, seed: int | None = None, options: Mapping[str, object] | None = None
    ) -> tuple[NDArray[np.int8], _Info]:
        """Start every game again. Returns the observations, and `{"turn": ...}` as in `step`."""
        if options:
            raise HiveError(f"reset has no options, but got {', '.join(map(repr, options))}")
        with self._lock:
            observations = self._array("observations", OBSERVATION_SHAPE, np.int8)
            if seed is not None:
                self._episodes.reseed(seed)
            *_, turn = self._episodes.reset(observations)
        return observations, {"turn": turn}

    def step(
        self, actions: ArrayLike
    ) -> tuple[NDArray[np.int8], NDArray[np.float32], NDArray[np.bool_], NDArray[np.bool_], _Info]:
        """Play one action in each game. If any action is illegal, no game changes.

        Returns observations, rewards, terminated, truncated and info. An observation is seen by
        the side that moves next, `info["turn"]`. A reward is 1 for a win and -1 for a loss of the
        side that just moved, `info["mover"]`. White is 0 and Black is 1.
        """
        chosen = as_actions(actions, self._n)
        with self._lock:
            observations = self._array("observations", OBSERVATION_SHAPE, np.int8)
            report = self._episodes.step(chosen, observations)
        flags = report.view(np.bool_)
        info = {"turn": report[4], "mover": report[3]}
        return observations, report[0].astype(np.float32), flags[1], flags[2], info

    def action_masks(self) -> NDArray[np.bool_]:
        """The legal actions, as `(n, NUM_ACTIONS)` booleans. An ended game has only the pass."""
        with self._lock:
            masks = self._array("masks", (NUM_ACTIONS,), np.bool_)
            self._episodes.write_masks(masks.view(np.uint8))
        return masks

    def legal_actions(self) -> SparseActions:
        """The legal actions in sparse form, in the order of `legal_moves()`."""
        with self._lock:
            return SparseActions(*self._episodes.legal_actions())

    def sample_actions(self) -> NDArray[np.int64]:
        """One legal action for each game, uniformly at random."""
        with self._lock:
            return self._episodes.sample_actions()

    def board(self, i: int) -> Board:
        """Game `i` with its history, as an independent board."""
        with self._lock:
            return self._episodes.board(game_number(i, self._n))

    def close(self) -> None:
        """Do nothing. The method exists because Gymnasium's users expect it."""

    def __getstate__(self) -> tuple[object, ...]:
        own = ("_episodes", "_buffers", "_lock")
        others = {name: value for name, value in vars(self).items() if name not in own}
        with self._lock:
            return _PICKLE_VERSION, self._episodes.save(), self._buffers is None, others

    def __setstate__(self, state: object) -> None:
        match unpickled("VectorEnv", state, _PICKLE_VERSION):
            case [tuple(episodes), bool(copy), dict(others)]:
                vars(self).update(others, _buffers=None if copy else {}, _lock=Lock())
                with restoring("VectorEnv"):
                    self._episodes = Episodes.restored(episodes)
            case _:
                raise damaged("VectorEnv")

    def _array(self, name: str, shape: tuple[int, ...], dtype: DTypeLike) -> NDArray[Any]:
        if self._buffers is None:
            return np.empty((self._n, *shape), dtype)
        if name not in self._buffers:
            self._buffers[name] = np.empty((self._n, *shape), dtype)
        # A view, so that a caller who reshapes or freezes it doesn't harm the next step.
        return self._buffers[name].view()


@contextmanager
def restoring(what: str) -> Iterator[None]:
    """Report the core's refusal of a saved state as a damaged pickle."""
    try:
        yield
    except (ValueError, TypeError, LookupError, OverflowError) as error:
        raise HiveError(f"the pickled {what} is damaged: {error}") from None
