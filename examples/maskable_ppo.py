"""Learn to beat the random opponent with sb3-contrib's MaskablePPO, from wins and losses alone.

A plain MLP would have to learn each of the 5,489 actions separately, which takes long. This policy
shares its weights between actions. It scores a move by the pieces that the moved piece would touch,
less those that it touches now.
"""

import argparse

import numpy as np
import torch
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy

from hive_core import Hex
from hive_core.encoding import Column
from hive_core.gymnasium import sb3_env, vector_env

# Cells are numbered `q + 64 * r`. These lead from an action's anchor to its destination.
STEPS = torch.tensor([q + 64 * r for q, r in (*Hex(0, 0).neighbors(), (0, 0))])


class Contacts(torch.nn.Module):
    """From a flattened table to the logits of `(piece, anchor, direction)`, and of the pass."""

    def __init__(self):
        super().__init__()
        self.touch = torch.nn.Parameter(torch.zeros(28))  # What it is worth to touch each piece.
        self.move = torch.nn.Parameter(torch.zeros(28))  # What it is worth to move it.

    def forward(self, flat):
        table = flat.view(-1, 28, 10)
        cells = table[:, :, Column.Q] + 64 * table[:, :, Column.R]
        placed = table[:, :, Column.ON_BOARD]
        gaps = ((cells[:, :, None] + STEPS).flatten(1)[:, :, None] - cells[:, None]).abs()
        is_beside = ((gaps == 1) | (gaps == 63) | (gaps == 64)) * placed[:, None]
        worth = (is_beside @ self.touch).view(-1, 28, 7)
        logits = worth[:, None] + (self.move - worth[:, :, 6] * placed)[:, :, None, None]
        return torch.nn.functional.pad(logits.flatten(1), (0, 1))


class Policy(MaskableActorCriticPolicy):
    def __init__(self, observations, actions, learning_rate):
        super().__init__(observations, actions, learning_rate, net_arch={"pi": [], "vf": []})
        self.action_net = Contacts()
        self.optimizer = torch.optim.Adam(self.action_net.parameters(), learning_rate(1))
        # Nearly all early games are drawn, so 0 will do as the value of every position.
        self.value_net.requires_grad_(False).weight.zero_()


def contest(model, games):
    """Count the wins, draws and losses in some games. One that reaches 200 plies is a draw."""
    envs, results = vector_env(games), np.full(games, np.nan)
    observations, _ = envs.reset(seed=1_000_000)
    while (running := np.isnan(results)).any():
        actions = envs.sample_actions()
        masks = envs.action_masks()[running]
        actions[running], _ = model.predict(observations[running], action_masks=masks)
        observations, rewards, terminated, truncated, _ = envs.step(actions)
        results = np.where(running & (terminated | truncated), rewards, results)
    return "+{} ={} -{}".format(*(np.sum(results == each) for each in (1, 0, -1)))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=40_960, help="to train for")
    parser.add_argument("--games", type=int, default=200, help="in each contest")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    torch.set_num_threads(1)
    torch.distributions.Distribution.set_default_validate_args(False)  # The checks are slow.
    settings = {"n_steps": 32, "batch_size": 512, "n_epochs": 1, "gamma": 0.85, "gae_lambda": 1}
    model = MaskablePPO(Policy, sb3_env(16), learning_rate=0.1, seed=options.seed, **settings)
    print("Untrained against random:", contest(model, options.games), flush=True)
    model.learn(options.steps)
    print("Trained against random:", contest(model, options.games))


if __name__ == "__main__":
    main()
