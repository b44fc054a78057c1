"""Hive as a PettingZoo AEC (turn-based) environment. It needs the `pettingzoo` extra.

`VectorEnv` is much faster, if your code doesn't need PettingZoo's interface.
"""

from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from hive_core import encoding
from hive_core._arrays import observation_bounds
from hive_core._errors import HiveError
from hive_core._native import Board
from hive_core._system.arguments import whole
from hive_core._values import Color
from hive_core.encoding import Column

try:
    from gymnasium import spaces
    from pettingzoo import AECEnv  # type: ignore[import-untyped]
    from pettingzoo.utils.wrappers import OrderEnforcingWrapper  # type: ignore[import-untyped]
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        "hive_core.pettingzoo needs the `pettingzoo` extra: run `pip install pettingzoo`, "
        "or `pip install '.[pettingzoo]'` in hive-core's source folder",
        name=error.name,
    ) from error

__all__ = ["HiveEnv", "env"]

_AGENTS = {Color.WHITE: "player_0", Color.BLACK: "player_1"}
_Observation = dict[str, NDArray[np.int8]]


def env(
    game: str | Board = "Base+MLP", *, max_plies: int = 200, render_mode: str | None = None
) -> AECEnv[str, _Observation, int | None]:
    """A `HiveEnv`, in PettingZoo's wrapper that refuses calls before `reset`.

    >>> from hive_core import pettingzoo
    >>> game = pettingzoo.env("Base")
    >>> game.reset()
    >>> seen, reward, terminated, truncated, info = game.last()
    >>> game.step(seen["action_mask"].argmax())
    >>> game.agent_selection
    'player_1'
    """
    return OrderEnforcingWrapper(HiveEnv(game, max_plies=max_plies, render_mode=render_mode))


class HiveEnv(AECEnv[str, _Observation, int | None]):  # type: ignore[misc]
    """One game from a game type, a game string or a board, cut off after `max_plies` more plies.

    White is `player_0` and Black is `player_1`. The winner gets 1 and the loser -1. An illegal
    action raises `IllegalMoveError` and changes nothing. `render_mode` is "ansi" to have `render`
    return the diagram, or "human" to print it after each move.
    """

    metadata: ClassVar[dict[str, Any]] = {
        "name": f"hive_v{encoding.VERSION}",
        "render_modes": ["ansi", "human"],
        "is_parallelizable": False,
    }

    def __init__(
        self,
        game: str | Board = "Base+MLP",
        *,
        max_plies: int = 200,
        render_mode: str | None = None,
    ) -> None:
        self._start = game.copy() if isinstance(game, Board) else Board(game)
        if self._start.outcome:
            raise HiveError("the game to start from is over")
        if render_mode not in (None, *self.metadata["render_modes"]):
            raise HiveError(f"render_mode must be 'ansi', 'human' or None, not {render_mode!r}")
        self._board = self._start.copy()
        self._last_ply = self._start.ply + whole("max_plies", max_plies, 1)
        self.render_mode = render_mode
        self.possible_agents = list(_AGENTS.values())
        self.action_spaces = {
            agent: spaces.Discrete(encoding.NUM_ACTIONS) for agent in self.possible_agents
        }
        self.observation_spaces = {agent: _observation_space() for agent in self.possible_agents}

    def observation_space(self, agent: str) -> spaces.Space[_Observation]:
        """A dict of `observation`, the table of pieces, and `action_mask`."""
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[np.int64]:
        """The actions of `hive_core.encoding`."""
        return self.action_spaces[agent]

    def board(self) -> Board:
        """The game with its history, as an independent board."""
        return self._board.copy()

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """Start again. `seed` and `options` are ignored, since the game involves no chance."""
        self._board = self._start.copy()
        self.agents = self.possible_agents.copy()
        self.agent_selection = _AGENTS[self._board.turn]
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}

    def observe(self, agent: str) -> _Observation:
        """The observation, with this agent's pieces first, and a mask that is empty off turn."""
        if agent not in self.possible_agents:
            raise HiveError(f"the agents are player_0 and player_1, not {agent!r}")
        table, mask = encoding.observe(self._board), np.zeros(encoding.NUM_ACTIONS, np.int8)
        if agent != _AGENTS[self._board.turn]:
            table = _from_the_other_side(table)
        elif self._board.ply < self._last_ply:
            mask[encoding.legal_actions(self._board)] = 1
        return {"observation": table, "action_mask": mask}

    def step(self, action: int | None) -> None:
        """Play the selected agent's action, which is None once the game has ended."""
        if self.terminations[self.agent_selection] or self.truncations[self.agent_selection]:
            self._was_dead_step(action)
            return
        if action is None:
            raise TypeError(f"{self.agent_selection} is to move, so its action can't be None")
        self._board.push(encoding.decode_move(self._board, action))
        self.agent_selection = _AGENTS[self._board.turn]
        if outcome := self._board.outcome:
            self.terminations = dict.fromkeys(self.agents, True)
            if outcome.winner:
                self.rewards[_AGENTS[outcome.winner]] = 1.0
                self.rewards[_AGENTS[outcome.winner.other]] = -1.0
                self._accumulate_rewards()
        elif self._board.ply >= self._last_ply:
            self.truncations = dict.fromkeys(self.agents, True)
        if self.render_mode == "human":
            self.render()

    def render(self) -> str | None:
        """The text diagram: printed in the mode "human", and otherwise returned."""
        if self.render_mode != "human":
            return str(self._board)
        print(self._board)
        return None

    def close(self) -> None:
        """Nothing needs closing."""


def _observation_space() -> spaces.Space[Any]:
    table = spaces.Box(*observation_bounds(), dtype=np.int8)
    mask = spaces.Box(0, 1, (encoding.NUM_ACTIONS,), np.int8)
    return spaces.Dict({"observation": table, "action_mask": mask})


def _from_the_other_side(table: NDArray[np.int8]) -> NDArray[np.int8]:
    swapped = np.roll(table, len(table) // 2, axis=0)
    is_placed, cells = swapped[:, Column.ON_BOARD] != 0, swapped[:, Column.Q : Column.R + 1]
    cells[is_placed] -= cells[is_placed.argmax()]
    return swapped
