"""The vector environment in the form of Stable-Baselines3, whose calls differ from Gymnasium's."""

from typing import Any

import numpy as np
from gymnasium import Wrapper
from numpy.typing import NDArray
from stable_baselines3.common.vec_env import VecEnv
from stable_baselines3.common.vec_env.base_vec_env import VecEnvIndices, VecEnvStepReturn

from hive_core.gymnasium._environments import HiveVectorEnv, info_of_game


class HiveVecEnv(VecEnv):
    """SB3 treats this as a list of environments, but all its games share one set of attributes."""

    def __init__(self, games: HiveVectorEnv) -> None:
        self._games = games
        super().__init__(games.num_envs, games.single_observation_space, games.single_action_space)

    def reset(self) -> NDArray[np.int8]:
        observations, info = self._games.reset(seed=self._seeds, options=self._options[0])
        self.reset_infos = [info_of_game(info, i) for i in range(self.num_envs)]
        self._reset_seeds()
        self._reset_options()
        return observations

    def step_async(self, actions: NDArray[Any]) -> None:
        self._actions = actions

    def step_wait(self) -> VecEnvStepReturn:
        observations, rewards, terminated, truncated, info = self._games.step(self._actions)
        ended = terminated | truncated
        infos = [info_of_game(info, i) for i in range(self.num_envs)]
        for i in np.flatnonzero(ended).tolist():
            self.reset_infos[i] = infos[i]
            infos[i] = info_of_game(info["final_info"], i)
            infos[i]["terminal_observation"] = info["final_obs"][i]
        for each, is_truncated in zip(infos, truncated.tolist(), strict=True):
            each["TimeLimit.truncated"] = is_truncated
        return observations, rewards, ended, infos

    def env_method(
        self, method_name: str, *arguments: Any, indices: VecEnvIndices = None, **keywords: Any
    ) -> list[Any]:
        """`action_masks`, `board` or `render` of each game."""
        chosen = self._get_indices(indices)
        if method_name == "board":
            return [self._games.board(i) for i in chosen]
        if method_name not in ("action_masks", "render"):
            raise AttributeError(f"these games have no method {method_name!r} of their own")
        results = getattr(self._games, method_name)(*arguments, **keywords)
        return [None if results is None else results[i] for i in chosen]

    def get_images(self) -> list[Any]:
        return self.env_method("render")

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        return [getattr(self._games, attr_name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        setattr(self._games, attr_name, value)

    def env_is_wrapped(
        self, wrapper_class: type[Wrapper[Any, Any, Any, Any]], indices: VecEnvIndices = None
    ) -> list[bool]:
        return [False for _ in self._get_indices(indices)]

    def close(self) -> None:
        self._games.close()
