"""AlphaZero for Hive: a small network learns from its own games, starting from nothing.

    python examples/alphazero.py [--device cuda]

It needs PyTorch. The engine's evaluation takes no part.
"""

import argparse
import copy
import io
import random
import tempfile
import time
from pathlib import Path

import numpy as np
import torch
from torch import nn
from tqdm import trange

from hive_core import MCTS, Board, Color, Hex, encoding, selfplay

PIECES, ON_BOARD, Q, R, COVERED = 28, 1, 2, 3, 5  # The observation's rows, and some columns.
FLAGS = [0, 1, 4, 5, 6, 7, 8]  # The columns that no rotation changes.
ROW = 64  # The cell (q, r) is the number q * ROW + r.
STEPS = [q * ROW + r for q, r in Hex(0, 0).neighbors()] + [0]
VERSIONS = {"version": 1, "encoding_version": encoding.VERSION}  # Of a saved network.


def touching(cells, others):
    gap = (cells - others).abs()
    return ((gap == 1) | (gap == ROW) | (gap == ROW - 1)).float()


def layout(table):
    """Each piece's cell, and for each pair of pieces whether the second is on top beside it."""
    cells = table[..., Q].short() * ROW + table[..., R]
    cells = cells.masked_fill(table[..., ON_BOARD] == 0, ROW * ROW)
    tops = cells.masked_fill(table[..., COVERED] == 1, ROW * ROW)
    return cells, touching(cells[:, :, None], tops[:, None, :])


class Network(nn.Module):
    """A graph network. Pieces exchange messages with their neighbours, then score the moves."""

    def __init__(self, width=32, depth=2):
        super().__init__()
        self.identity = nn.Parameter(torch.randn(PIECES, width) / 2)
        self.flags = nn.Linear(len(FLAGS), width)
        self.own = nn.ModuleList(nn.Linear(width, width) for _ in range(depth))
        self.near = nn.ModuleList(nn.Linear(width, width, bias=False) for _ in range(depth))
        self.query = nn.Linear(width, 3 * width)
        self.value = nn.Sequential(nn.Linear(4 * width, 64), nn.ReLU(), nn.Linear(64, 1), nn.Tanh())

    def tensor(self, array):
        return torch.as_tensor(array, device=self.identity.device)

    def forward(self, observations, offsets, actions):
        """The log-probability of each legal action, and the value of each position."""
        table, actions = self.tensor(observations), self.tensor(actions).long()
        cells, neighbours = layout(table)
        x = self.identity + self.flags(table[..., FLAGS].float())
        for own, near in zip(self.own, self.near, strict=True):
            x = x + torch.relu(own(x) + near(neighbours @ x))
        ours, theirs = x[:, :14], x[:, 14:]  # Each side's Queen comes first.
        sides = [ours[:, 0], theirs[:, 0], ours.mean(1), theirs.mean(1)]
        values = self.value(torch.cat(sides, 1))[:, 0]

        # An action is (mover * 28 + anchor) * 7 + direction. A pass is always the only legal
        # action, so any logit will do for it.
        position = self.tensor(np.arange(len(x)).repeat(np.diff(offsets)))
        mover, anchor, direction = (
            actions // (7 * PIECES) % PIECES,
            actions // 7 % PIECES,
            actions % 7,
        )
        target = cells[position, anchor] + cells.new_tensor(STEPS)[direction]
        # For each pair of pieces, a score for moving beside the other, onto it, and away from it.
        queries = self.query(x).view(len(x), 3 * PIECES, -1) / x.shape[2]
        beside, above, away = (queries @ x.mT).view(-1, PIECES, 3, PIECES).unbind(2)
        leaving = (away * (neighbours + torch.eye(PIECES, device=x.device))).sum(2)
        logits = (beside[position, mover] * touching(target[:, None], cells[position])).sum(1)
        logits += above[position, mover, anchor] * (direction == 6)
        logits = (logits + leaving[position, mover]).clamp(-30, 30)
        totals = x.new_zeros(len(x)).index_add(0, position, logits.exp())
        return logits - totals.log()[position], values

    @torch.inference_mode()
    def evaluate(self, observations, legal):
        log_priors, values = self(observations, *legal)
        return log_priors.exp().cpu().numpy(), values.cpu().numpy()


def save(network, path):
    shape = {"width": network.identity.shape[1], "depth": len(network.own)}
    if Path(path).exists() and not Path(path).stat().st_mode & 0o200:
        raise SystemExit(f"won't replace {path}: it is write-protected")
    contents, draft = io.BytesIO(), Path(f"{path}.tmp")
    torch.save({**VERSIONS, "shape": shape, "weights": network.state_dict()}, contents)
    try:
        draft.write_bytes(contents.getvalue())
        draft.replace(path)
    except OSError as error:  # The error of a full disk names no file.
        draft.unlink(missing_ok=True)
        raise OSError(error.errno, error.strerror, str(path)) from None


def load(path):
    saved = torch.load(path, "cpu", weights_only=True)
    for name, known in VERSIONS.items():
        if saved.get(name) != known:
            raise ValueError(f"its {name} is {saved.get(name)}; this example reads {known}")
    network = Network(**saved["shape"])
    network.load_state_dict(saved["weights"])
    return network


def value_targets(network, batch):
    """Halfway between the search's value and the game's result."""
    # Few early games end. In the others, the side whose Queen has fewer neighbours is ahead.
    crowds = layout(network.tensor(batch.observations))[1].sum(2)
    lead = (crowds[:, 14] - crowds[:, 0]) / 6
    results = torch.where(network.tensor(batch.has_outcome), network.tensor(batch.outcomes), lead)
    return (results + network.tensor(batch.values)) / 2


def train(network, optimizer, batch):
    log_priors, values = network(batch.observations, batch.legal_offsets, batch.legal_actions)
    policy_loss = -(network.tensor(batch.policies) @ log_priors) / len(batch)
    value_loss = nn.functional.mse_loss(values, value_targets(network, batch))
    optimizer.zero_grad()
    (policy_loss + 4 * value_loss).backward()
    optimizer.step()


def contest(networks, games, max_plies):
    """Games from four random plies, half with each colour. One that doesn't end is a draw."""
    players = [MCTS(n.evaluate, simulations=32, gumbel=True, sparse=True, seed=0) for n in networks]
    winners = []
    for color in Color:
        boards = [Board() for _ in range(games // 2)]
        for ply in range(max_plies):
            if running := [board for board in boards if not board.outcome]:
                found = players[running[0].turn != color].search(running)
                for board, result in zip(running, found, strict=True):
                    board.push(random.choice(board.legal_moves()) if ply < 4 else result.move)
        winners += [b.outcome.winner == color for b in boards if b.outcome and b.outcome.winner]
    wins, losses = winners.count(True), winners.count(False)
    draws = games // 2 * 2 - wins - losses
    return f"{(wins + draws / 2) / (wins + draws + losses):.1%} (+{wins} ={draws} -{losses})"


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rounds", type=int, default=20, help="of self-play and training")
    parser.add_argument("--games", type=int, default=96, help="of self-play in a round")
    parser.add_argument("--test-games", type=int, default=200, help="in the match at the end")
    parser.add_argument("--test-plies", type=int, default=200, help="after which one is a draw")
    parser.add_argument("--device", default="cpu", help="PyTorch's, such as cuda")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--save", metavar="FILE", help="keep the network, after each round")
    parser.add_argument("--load", metavar="FILE", help="start from a network that --save kept")
    options = parser.parse_args()

    torch.set_num_threads(1)
    torch.manual_seed(options.seed)
    random.seed(options.seed)
    network = Network().to(options.device)
    untrained = copy.deepcopy(network)
    if options.load:
        try:
            network = load(options.load).to(options.device)
        except Exception as error:  # PyTorch has several classes for a damaged file.
            parser.exit(1, f"can't load {options.load}: {error}\n")
    optimizer = torch.optim.AdamW(network.parameters(), lr=3e-3)
    play = {"evaluate": network.evaluate, "sparse": True, "workers": 1, "max_plies": 60}
    play |= {"gumbel": True, "simulations": 16, "considered": 8, "shard_games": options.games}
    started = time.perf_counter()
    with tempfile.TemporaryDirectory() as replay:
        for number in trange(options.rounds, unit="round", disable=None, leave=False):
            seed = random.getrandbits(32)
            selfplay.run(Path(replay, f"round-{number}"), options.games, seed=seed, **play)
            # This network sees only what touches what, so symmetries would teach it nothing.
            for batch in selfplay.batches(replay, 256, window=3, symmetries=False, seed=seed):
                train(network, optimizer, batch)
            if options.save:
                save(network, options.save)
    print(f"Trained in {time.perf_counter() - started:.0f} s")
    score = contest([network, untrained], options.test_games, options.test_plies)
    print("Trained against untrained:", score)


if __name__ == "__main__":
    main()
