"""Hive for one agent, by Gymnasium's API: a step is the agent's move and its opponent's reply.

Importing this registers `hive_core/Hive-v1`, for `gymnasium.make` and `gymnasium.make_vec`.
"""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

try:
    import gymnasium
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        "hive_core.gymnasium needs the `gymnasium` extra: run `pip install gymnasium`, "
        "or `pip install '.[gymnasium]'` in hive-core's source folder",
        name=error.name,
    ) from error

from hive_core import encoding
from hive_core._arrays import Starts
from hive_core._native import Board
from hive_core.gymnasium._environments import HiveEnv, HiveVectorEnv
from hive_core.gymnasium._opponents import Opponent

if TYPE_CHECKING:
    from stable_baselines3.common.vec_env import VecEnv

__all__ = ["HiveEnv", "HiveVectorEnv", "env", "sb3_env", "vector_env"]

_ID = f"hive_core/Hive-v{encoding.VERSION}"
gymnasium.register(_ID, f"{__name__}:HiveEnv", vector_entry_point=f"{__name__}:HiveVectorEnv")


def env(
    game: str | Board = "Base+MLP", *, opponent: Opponent = "random", **options: Any
) -> HiveEnv:
    """A `gymnasium.Env` in which one agent plays against `opponent`.

    The opponent is "random", an engine level from 1 to 5, an `MCTS`, or a function that takes a
    `Board` and returns a move. `options` are the keywords of `HiveEnv`.

    >>> import hive_core.gymnasium
    >>> env = hive_core.gymnasium.env("Base", color="white")
    >>> observation, info = env.reset(seed=0)
    >>> action = env.action_space.sample(info["action_mask"])
    >>> observation, reward, terminated, truncated, info = env.step(action)
    >>> env.board().ply, reward, terminated
    (2, 0.0, False)
    """
    arguments = {"game": game, "opponent": opponent, **options}
    made = HiveEnv(**arguments)
    made.spec = replace(gymnasium.spec(_ID), kwargs=arguments)
    return made


def vector_env(
    n: int, game: Starts = "Base+MLP", *, opponent: Opponent = "random", **options: Any
) -> HiveVectorEnv:
    """`n` games like `env`'s, stepped together in Rust. `options` are those of `HiveVectorEnv`.

    >>> import hive_core.gymnasium
    >>> envs = hive_core.gymnasium.vector_env(64)
    >>> observations, info = envs.reset(seed=0)
    >>> observations, rewards, terminated, truncated, info = envs.step(envs.sample_actions())
    >>> observations.shape, info["action_mask"].shape
    ((64, 28, 10), (64, 5489))
    """
    return HiveVectorEnv(n, game, opponent=opponent, **options)


def sb3_env(
    n: int, game: Starts = "Base+MLP", *, opponent: Opponent = "random", **options: Any
) -> "VecEnv":
    """`vector_env` as a `VecEnv` of Stable-Baselines3, which can't use Gymnasium's vectors.

    It is wrapped in a `VecMonitor`, so that training logs the episodes.
    """
    from stable_baselines3.common.vec_env import VecMonitor

    from hive_core.gymnasium._sb3 import HiveVecEnv

    games = vector_env(n, game, opponent=opponent, autoreset_mode="SameStep", **options)
    return VecMonitor(HiveVecEnv(games))
