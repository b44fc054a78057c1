"""The settings that decide a run's games. Each shard stores a copy."""

import hashlib
import inspect
import math
import os
from collections.abc import Mapping
from dataclasses import dataclass
from operator import index
from typing import Any

import numpy as np

from hive_core._errors import HiveError
from hive_core._mcts import MCTS, Evaluate, MCTSResult
from hive_core._native import Board

# The defaults of `MCTS` are for strong play, and would give the same game again and again.
_EXPLORATION = {"temperature": 1.0, "noise": 0.25}
_PROBE_PLIES = (3, 8, 13, 20)
# This allows for different rounding on another processor.
_PROBE_TOLERANCE = 1e-4


@dataclass(frozen=True)
class Guide:
    """What guides the search: the user's function, a network file, or else the built-in network."""

    evaluate: Evaluate | None = None
    weights: bytearray | None = None
    """The network's bytes: Ray's workers may not see the file, and a trainer may replace it."""

    def search(self, **options: Any) -> MCTS:
        network: Any = self.weights
        return MCTS(self.evaluate, network=network, **options)


def guide_and_name(
    evaluate: Evaluate | None, network: str | os.PathLike[str] | None, name: str | None
) -> tuple[Guide, str | None]:
    """Check the three. Beside `evaluate`, text in `network` can't be a file, and is the name."""
    if not isinstance(network, str | os.PathLike | None):
        raise TypeError(f"network must be a path, not {type(network).__name__}: see evaluate")
    if not isinstance(name, str | None):
        raise TypeError(f"name must be a str, not {type(name).__name__}")
    if isinstance(network, str) and evaluate is not None and name is None:
        network, name = None, network
    file = MCTS(evaluate, network=network or None)._forest.network_file()
    return Guide(evaluate, None if file is None else bytearray(file)), name or None


def described(starts: list[Board]) -> str:
    """The setting `game`. Several starts are a digest, as every shard would repeat them all."""
    if not starts:
        raise HiveError("game is an empty list, so there is nothing to play")
    for number, start in enumerate(starts):
        which = f"game[{number}]" if len(starts) > 1 else "the game"
        if start.outcome:
            raise HiveError(f"{which} is over, so there is nothing to play")
        if (start.tournament, start.repetition) != (starts[0].tournament, starts[0].repetition):
            raise HiveError(f"{which} has other rule options than game[0]: a run has one set")
    if len(starts) == 1:
        return starts[0].game_string() if starts[0].ply else starts[0].game_type
    digest = hashlib.sha256("\n".join(start.game_string() for start in starts).encode())
    return f"{len(starts)} starts, {digest.hexdigest()[:16]}"


@dataclass(frozen=True, kw_only=True)
class Settings:
    game: str
    tournament: bool
    repetition: bool
    games: int
    shard_games: int
    max_plies: int
    temperature_plies: int
    resign: float | None
    play_out: float | None
    """None without `resign`, as it then decides nothing."""
    seed: int
    search: dict[str, Any]
    network: str | list[float]
    """The user's name for the network, or else its fingerprint."""

    @property
    def shards(self) -> int:
        return -(-self.games // self.shard_games)

    def game_numbers(self, shard: int) -> range:
        return range(self.games)[shard * self.shard_games : (shard + 1) * self.shard_games]

    def difference(self, saved: Mapping[str, Any]) -> str | None:
        """In words, the first setting that isn't as it was saved."""
        ours, theirs = _flat(vars(self)), _flat(saved)
        for name, value in ours.items():
            old = theirs.get(name)
            if isinstance(value, list) and isinstance(old, list):
                if len(old) != len(value) or not all(map(_is_close, old, value)):
                    return "they were played with another network"
            elif old != value:
                return f"{name} was {_shown(old)}, not {_shown(value)}"
        return None


def search_options(given: Mapping[str, Any]) -> dict[str, Any]:
    """All options of `MCTS` that affect a game, checked, with the defaults filled in."""
    parameters = inspect.signature(MCTS).parameters
    options = {name: parameter.default for name, parameter in parameters.items()}
    for name in "evaluate", "seed", "threads", "network", "cache_mb":
        del options[name]
    for name in given:
        if name not in options:
            raise TypeError(f"run() has no option {name!r}: the search has {', '.join(options)}")
    options |= _EXPLORATION | dict(given)
    MCTS(**options)
    return {name: _plain(value) for name, value in options.items()}


def _plain(value: Any) -> Any:
    """A number from NumPy or another library, as a Python number that JSON can hold."""
    if isinstance(value, np.generic | np.ndarray):
        value = value.item()
    if isinstance(value, int | None):
        return value
    return index(value) if hasattr(value, "__index__") else float(value)


def fingerprint(guide: Guide, game_type: str, sparse: bool) -> list[float]:
    """The network's answers to a few fixed positions, by which a resumed run recognises it."""
    board, boards = Board(game_type), []
    while board.ply < max(_PROBE_PLIES) and not board.outcome:
        if board.ply + 1 in _PROBE_PLIES:
            boards.append(board.copy())
        moves = board.legal_moves()
        board.push(moves[7 * board.ply % len(moves)])
    search = guide.search(simulations=1, sparse=sparse, seed=0)
    search._prior_floor = 0.0
    results = search.search(boards)
    for board, result in zip(boards, results, strict=True):
        board.push(board.legal_moves()[result.priors.argmax()])
    search.clear()
    figures = map(_figures, results, search.search(boards))
    return [round(figure, 6) for pair in figures for figure in pair]


def _figures(root: MCTSResult, reply: MCTSResult) -> tuple[float, float]:
    """A position's value and policy after one Gumbel simulation, of its likeliest move.

    Shards store these figures, so they are computed here, where no change to the search moves them.
    """
    value, after = (2 * r.value - float(r.q[r.visits.argmax()]) for r in (root, reply))
    policy = root.priors.astype(float)
    policy[policy.argmax()] *= math.exp(5.1 * np.clip((-after - value) / 2e-8, -1, 1))
    return (value - after) / 2, float(policy @ np.cos(root.actions.astype(float)) / policy.sum())


def _flat(settings: Mapping[str, Any]) -> dict[str, Any]:
    flat = dict(settings)
    if isinstance(search := flat.pop("search", None), dict):
        flat |= search
    return flat


def _is_close(saved: object, value: float) -> bool:
    return isinstance(saved, float) and math.isclose(saved, value, abs_tol=_PROBE_TOLERANCE)


def _shown(value: object) -> str:
    return "unnamed" if isinstance(value, list) else repr(value)
