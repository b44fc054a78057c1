"""The single and the vector environment. The first wraps the second, so they always agree."""

import logging
from collections.abc import Sequence
from typing import Any, Literal, SupportsIndex

import numpy as np
from gymnasium import Env, spaces
from gymnasium.error import ResetNeeded
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike, NDArray

from hive_core import encoding
from hive_core._arrays import (
    SparseActions,
    Starts,
    as_actions,
    game_number,
    observation_bounds,
    starting_boards,
)
from hive_core._errors import HiveError, IllegalMoveError
from hive_core._frozen import damaged, unpickled
from hive_core._native import NUM_ACTIONS, OBSERVATION_SHAPE, Board, Episodes, Opponents
from hive_core._system.arguments import whole
from hive_core._values import Color
from hive_core._vector_env import restoring
from hive_core.gymnasium._frames import frame
from hive_core.gymnasium._opponents import Opponent, native_player

_Observations = NDArray[np.int8]
_Flags = NDArray[np.bool_]
_Info = dict[str, Any]

# The seeds that Gymnasium draws by itself have 128 bits.
_LAST_SEED = 2**128 - 1
_PICKLE_VERSION = 1


class HiveVectorEnv(VectorEnv[_Observations, ArrayLike, NDArray[Any]]):
    """`num_envs` games, each of one agent against `opponent`.

    `game` is a `Board` or its text, or a list with one for each game. `threads` is the number of
    threads that step the games, and `autoreset_mode` is any of Gymnasium's three modes.
    `max_episode_steps` truncates a game after so many of the agent's steps. The other arguments are
    those of `HiveEnv`. If an action or the opponent raises an error, the step changes no game.
    """

    __module__ = "hive_core.gymnasium"

    metadata: dict[str, Any] = {  # noqa: RUF012 (Gymnasium reads it from class and instance.)
        "render_modes": ["ansi", "rgb_array"],
        "render_fps": 1,
        "autoreset_mode": AutoresetMode.NEXT_STEP,
    }

    def __init__(
        self,
        num_envs: int,
        game: Starts = "Base+MLP",
        *,
        opponent: Opponent = "random",
        batched: bool = False,
        color: Color | str = "random",
        max_plies: int = 200,
        max_episode_steps: int | None = None,
        on_illegal: Literal["lose", "raise"] = "lose",
        tournament: bool = False,
        repetition: bool = True,
        render_mode: str | None = None,
        threads: int = 1,
        autoreset_mode: AutoresetMode | str = "NextStep",
    ) -> None:
        _check_choice("color", color, "white", "black", "random")
        _check_choice("on_illegal", on_illegal, "lose", "raise")
        _check_choice("render_mode", render_mode, None, *self.metadata["render_modes"])
        self._mode = AutoresetMode(autoreset_mode)
        starts = starting_boards(game, tournament, repetition)
        if max_episode_steps is not None:
            steps = whole("max_episode_steps", max_episode_steps, 1)
            max_plies = min(whole("max_plies", max_plies, 1), 2 * steps)
        self._episodes = Episodes(starts, num_envs, max_plies, None, threads)
        side = None if color == "random" else str(color)
        self._rules = opponent, batched, side, on_illegal == "lose"
        self._opponents = self._new_opponents()
        self.num_envs = whole("num_envs", num_envs, 1)
        self.render_mode = render_mode
        self.metadata = self.metadata | {"autoreset_mode": self._mode}
        self.single_observation_space = spaces.Box(*observation_bounds(), dtype=np.int8)
        self.single_action_space = spaces.Discrete(NUM_ACTIONS)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self._has_begun = self._has_warned = False
        self._ended = np.zeros(self.num_envs, np.bool_)

    def reset(
        self,
        *,
        seed: int | Sequence[int | None] | None = None,
        options: dict[str, Any] | None = None,
    ) -> tuple[_Observations, _Info]:
        """Start all games, or those of `options["reset_mask"]`. Game `i` gets the seed `seed + i`.

        The seed decides the agent's colours, the opponent's random choices, and `sample_actions`.
        """
        chosen = self._reset_mask(options or {})
        if seed is None and not self._has_begun and self.np_random_seed != -1:
            seed = self.np_random_seed
        if seed is not None:
            self._seed(seed, chosen)
        observations, info = self._restart(chosen)
        self._has_begun = True
        return observations, info

    def step(
        self, actions: ArrayLike
    ) -> tuple[_Observations, NDArray[np.float32], _Flags, _Flags, _Info]:
        """Play the agent's action and the opponent's reply in each game."""
        if not self._has_begun:
            raise ResetNeeded("call reset before the first step")
        if self._mode is AutoresetMode.DISABLED and self._ended.any():
            raise ResetNeeded(f"game {self._ended.argmax()} has ended: reset it before a step")
        chosen, observations = as_actions(actions, self.num_envs), self._new_observations()
        report, forfeited = self._opponents.step(self._episodes, chosen, observations)
        terminated, truncated = report.view(np.bool_)[1:3]
        self._ended = terminated | truncated
        if not self._has_warned and forfeited.any():
            self._warn(int(forfeited.argmax()), chosen)
        info = self._info(report, forfeited)
        if self._mode is AutoresetMode.SAME_STEP and self._ended.any():
            observations, info = self._restart_ended(observations, info)
        return observations, report[0].astype(np.float32), terminated, truncated, info

    def action_masks(self) -> _Flags:
        """The legal actions, as `(num_envs, NUM_ACTIONS)`. An ended game has only the pass."""
        masks = np.empty((self.num_envs, NUM_ACTIONS), np.bool_)
        self._episodes.write_masks(masks.view(np.uint8))
        return masks

    def legal_actions(self) -> SparseActions:
        """The legal actions in sparse form, in the order of `legal_moves()`."""
        return SparseActions(*self._episodes.legal_actions())

    def sample_actions(self) -> NDArray[np.int64]:
        """One legal action for each game, uniformly at random."""
        return self._episodes.sample_actions()

    def board(self, i: int) -> Board:
        """Game `i` with its history, as an independent board."""
        return self._episodes.board(game_number(i, self.num_envs))

    def render(self) -> tuple[Any, ...] | None:
        """Each game's text diagram in the mode "ansi", or its image in the mode "rgb_array"."""
        draw = frame if self.render_mode == "rgb_array" else str
        games = range(self.num_envs)
        return tuple(draw(self.board(i)) for i in games) if self.render_mode else None

    @property
    def np_random(self) -> np.random.Generator:
        """Gymnasium's generator. Setting it seeds the games from it."""
        return super().np_random

    @np_random.setter
    def np_random(self, value: np.random.Generator) -> None:
        self._seed(int(value.integers(2**63)), np.ones(self.num_envs, np.bool_))
        self._np_random, self._np_random_seed = value, -1

    def __getstate__(self) -> tuple[object, ...]:
        fields = vars(self).copy()
        episodes, opponents = fields.pop("_episodes"), fields.pop("_opponents")
        return _PICKLE_VERSION, episodes.save(), opponents.save(), fields

    def __setstate__(self, state: object) -> None:
        match unpickled("environment", state, _PICKLE_VERSION):
            case [tuple(episodes), list(seats), dict(fields)]:
                vars(self).update(fields)
                with restoring("environment"):
                    self._episodes = Episodes.restored(episodes)
                    self._opponents = self._new_opponents()
                    self._opponents.restore(self._episodes, seats)
            case _:
                raise damaged("environment")

    def _new_opponents(self) -> Opponents:
        opponent, batched, side, forfeits = self._rules
        return Opponents(self._episodes, native_player(opponent, batched), side, forfeits)

    def _reset_mask(self, options: dict[str, Any]) -> _Flags:
        if unknown := options.keys() - {"reset_mask"}:
            raise HiveError(f"reset has no option {', '.join(sorted(map(repr, unknown)))}")
        chosen = np.asarray(options.get("reset_mask", np.ones(self.num_envs, np.bool_)))
        if chosen.dtype != np.bool_ or chosen.shape != (self.num_envs,):
            raise HiveError(f"reset_mask must hold one bool for each of the {self.num_envs} games")
        if not self._has_begun and not chosen.all():
            raise ResetNeeded("the first reset must be of all games")
        return chosen.copy()

    def _seed(self, seed: int | Sequence[int | None], chosen: _Flags) -> None:
        seeds: Sequence[int | None]
        if isinstance(seed, Sequence | np.ndarray) and np.ndim(np.array(seed, object)) == 1:
            seeds = [None if each is None else whole("seed", each, 0, _LAST_SEED) for each in seed]
            if len(seeds) != self.num_envs:
                raise HiveError(f"{self.num_envs} games need as many seeds, not {len(seeds)}")
        else:
            first = whole("seed", seed, 0, _LAST_SEED)
            seeds = range(first, first + self.num_envs)
        if seeds[0] is not None:
            super().reset(seed=seeds[0])
            self._episodes.reseed(_in_64_bits(seeds[0]))
        for i in np.flatnonzero(chosen).tolist():
            if (each := seeds[i]) is not None:
                self._opponents.reseed(i, _in_64_bits(each))

    def _restart(self, chosen: _Flags) -> tuple[_Observations, _Info]:
        observations = self._new_observations()
        results = self._opponents.reset(self._episodes, chosen.view(np.uint8), observations)
        self._ended = self._ended & ~chosen
        return observations, self._info(*results)

    def _restart_ended(self, last: _Observations, last_info: _Info) -> tuple[_Observations, _Info]:
        """Gymnasium's same-step autoreset, which moves the last step of a game into the info."""
        ended, final = self._ended, np.full(self.num_envs, None, object)
        for i in np.flatnonzero(ended):
            final[i] = last[i]
        final_info = {k: ended.copy() if k[0] == "_" else v for k, v in last_info.items()}
        observations, info = self._restart(ended)
        info |= {"final_obs": final, "_final_obs": ended.copy()}
        return observations, info | {"final_info": final_info, "_final_info": ended}

    def _new_observations(self) -> _Observations:
        return np.empty((self.num_envs, *OBSERVATION_SHAPE), np.int8)

    def _info(self, report: NDArray[np.int8], forfeited: _Flags) -> _Info:
        # The mask is of int8, which is what `Discrete.sample` takes.
        masks = self.action_masks().view(np.int8)
        info = {"action_mask": masks, "color": report[3], "illegal_action": forfeited}
        return info | {f"_{name}": np.ones(self.num_envs, np.bool_) for name in info}

    def _warn(self, game: int, actions: NDArray[np.int64]) -> None:
        """Report the first illegal action, since an agent that ignores the mask loses at once.

        This logs, and doesn't use `warnings`, because Gymnasium's checker plays illegal actions.
        """
        self._has_warned = True
        try:
            encoding.decode_move(self.board(game), actions[game])
        except IllegalMoveError as error:
            logging.getLogger("hive_core.gymnasium").warning(
                "An agent lost by the illegal action %d: %s. Choose among info['action_mask'], or "
                "pass on_illegal='raise'. This is said only once.",
                actions[game],
                error.reason,
            )


class HiveEnv(Env[_Observations, SupportsIndex]):
    """One game of one agent against `opponent`, from a `Board` or its text.

    The agent plays `color`: "white", "black", or "random" for each game anew. It sees the table of
    `encoding.observe`, with its own pieces first, and gets 1 for a win and -1 for a loss. A game is
    truncated at the agent's first turn once `max_plies` have been played. An illegal action loses
    the game; with `on_illegal="raise"` it raises `IllegalMoveError` and changes nothing.

    With `batched=True`, the opponent is called as `opponent(observations, masks)` for all the games
    in which it must move, and returns an action for each.
    """

    __module__ = "hive_core.gymnasium"

    metadata: dict[str, Any] = {  # noqa: RUF012
        "render_modes": ["ansi", "human", "rgb_array"],
        "render_fps": 1,
    }

    def __init__(
        self,
        game: str | Board = "Base+MLP",
        *,
        opponent: Opponent = "random",
        batched: bool = False,
        color: Color | str = "random",
        max_plies: int = 200,
        on_illegal: Literal["lose", "raise"] = "lose",
        tournament: bool = False,
        repetition: bool = True,
        render_mode: str | None = None,
    ) -> None:
        _check_choice("render_mode", render_mode, None, *self.metadata["render_modes"])
        self._games = HiveVectorEnv(
            1,
            [game],
            opponent=opponent,
            batched=batched,
            color=color,
            max_plies=max_plies,
            on_illegal=on_illegal,
            tournament=tournament,
            repetition=repetition,
            autoreset_mode=AutoresetMode.DISABLED,
        )
        self.render_mode = render_mode
        self.observation_space = self._games.single_observation_space
        self.action_space = self._games.single_action_space

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[_Observations, _Info]:
        """Start a game. If the opponent is to move first, it does."""
        if seed is None and not self._games._has_begun and self.np_random_seed != -1:
            seed = self.np_random_seed
        seed = None if seed is None else whole("seed", seed, 0, _LAST_SEED)
        observations, info = self._games.reset(seed=seed, options=options)
        super().reset(seed=seed)
        self._show()
        return observations[0], info_of_game(info, 0)

    def step(self, action: SupportsIndex) -> tuple[_Observations, float, bool, bool, _Info]:
        """Play the agent's action and the opponent's reply."""
        chosen = whole("action", action, -(2**63))
        observations, rewards, terminated, truncated, info = self._games.step([chosen])
        self._show()
        flags = bool(terminated[0]), bool(truncated[0])
        return observations[0], float(rewards[0]), *flags, info_of_game(info, 0)

    def action_masks(self) -> _Flags:
        """Which actions are legal. This is the method that sb3-contrib looks for."""
        mask: _Flags = self._games.action_masks()[0]
        return mask

    def board(self) -> Board:
        """The game with its history, as an independent board."""
        return self._games.board(0)

    def render(self) -> Any:
        """The text diagram for "ansi", or an image for "rgb_array". "human" prints the diagram."""
        self._show()
        if self.render_mode == "rgb_array":
            return frame(self.board())
        return str(self.board()) if self.render_mode == "ansi" else None

    @property
    def np_random(self) -> np.random.Generator:
        """Gymnasium's generator. Setting it seeds the game from it."""
        return super().np_random

    @np_random.setter
    def np_random(self, value: np.random.Generator) -> None:
        self._games.np_random = value
        self._np_random, self._np_random_seed = value, -1

    def _show(self) -> None:
        if self.render_mode == "human":
            print(self.board())


def info_of_game(info: _Info, i: int) -> _Info:
    """One game's part of a vector's info."""
    return {
        "action_mask": info["action_mask"][i],
        "color": int(info["color"][i]),
        "illegal_action": bool(info["illegal_action"][i]),
    }


def _in_64_bits(seed: int) -> int:
    if seed < 2**64:
        return seed
    return int(np.random.SeedSequence(seed).generate_state(1, np.uint64)[0])


def _check_choice(name: str, value: object, *choices: str | None) -> None:
    if not isinstance(value, str | None) or value not in choices:
        raise HiveError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}")
