"""AlphaZero for Hive on one core: a small network learns from its own games, starting from nothing.

    python examples/alphazero.py

It needs PyTorch. The engine's evaluation takes no part.
"""

import argparse
import copy
import io
import random
import tempfile
import time
from collections import deque
from pathlib import Path

import numpy as np
import torch
from torch import nn
from tqdm import trange

from hive_core import MCTS, Board, Color, Hex, SparseActions, encoding, selfplay

PIECES, ON_BOARD, Q, R, COVERED = 28, 1, 2, 3, 5  # The observation's rows, and some columns.
FLAGS = [0, 1, 4, 5, 6, 7, 8]  # The columns that no rotation changes.
ROW = 64  # The cell (q, r) is the number q * ROW + r.
STEPS = np.array([q * ROW + r for q, r in Hex(0, 0).neighbors()] + [0], np.int16)
VERSIONS = {"version": 1, "encoding_version": encoding.VERSION}  # Of a saved network.


def touching(cells, others):
    gap = np.abs(cells - others)
    return torch.from_numpy((gap == 1) | (gap == ROW) | (gap == ROW - 1)).float()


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

    def forward(self, observations, legal):
        """The log-probability of each legal action, and the value of each position."""
        cells = observations[..., Q].astype(np.int16) * ROW + observations[..., R]
        cells = np.where(observations[..., ON_BOARD], cells, ROW * ROW)
        tops = np.where(observations[..., COVERED], ROW * ROW, cells)
        neighbours = touching(cells[:, :, None], tops[:, None, :])
        x = self.identity + self.flags(torch.from_numpy(observations[..., FLAGS]).float())
        for own, near in zip(self.own, self.near, strict=True):
            x = x + torch.relu(own(x) + near(neighbours @ x))
        ours, theirs = x[:, :14], x[:, 14:]  # Each side's Queen comes first.
        sides = [ours[:, 0], theirs[:, 0], ours.mean(1), theirs.mean(1)]
        values = self.value(torch.cat(sides, 1))[:, 0]

        # An action is (mover * 28 + anchor) * 7 + direction. A pass is always the only legal
        # action, so any logit will do for it.
        position = np.arange(len(x)).repeat(np.diff(legal.offsets))
        mover, anchor = legal.actions // (7 * PIECES) % PIECES, legal.actions // 7 % PIECES
        around = cells[position]
        target = (cells[position, anchor] + STEPS[legal.actions % 7])[:, None]
        # For each pair of pieces, a score for moving beside the other, onto it, and away from it.
        queries = self.query(x).view(len(x), 3 * PIECES, -1) / x.shape[2]
        beside, above, away = (queries @ x.mT).view(-1, PIECES, 3, PIECES).unbind(2)
        leaving = (away * (neighbours + torch.eye(PIECES))).sum(2)
        logits = (beside[position, mover] * touching(target, around)).sum(1)
        logits += above[position, mover, anchor] * torch.from_numpy(legal.actions % 7 == 6)
        logits = (logits + leaving[position, mover]).clamp(-30, 30)
        totals = torch.zeros(len(x)).index_add(0, torch.from_numpy(position), logits.exp())
        return logits - totals.log()[position], values

    @torch.inference_mode()
    def evaluate(self, observations, legal):
        log_priors, values = self(observations, legal)
        return log_priors.exp().numpy(), values.numpy()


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
    saved = torch.load(path, weights_only=True)
    for name, known in VERSIONS.items():
        if saved.get(name) != known:
            raise ValueError(f"its {name} is {saved.get(name)}; this example reads {known}")
    network = Network(**saved["shape"])
    network.load_state_dict(saved["weights"])
    return network


def samples(shard, trace=0.8):
    """Each position with its targets: the search's policy, and a TD(λ) return."""
    legal = np.split(shard.legal_actions, shard.legal_offsets[1:-1])
    policies = np.split(shard.policies, shard.legal_offsets[1:-1])
    for game, board in enumerate(shard.boards()):
        start, end = shard.game_offsets[game : game + 2]
        target = float(shard.outcomes[end - 1])
        if shard.truncated[game]:
            # Few early games end. An unfinished one counts for the side that is nearer to winning.
            lead = board.queen_neighbors(board.turn) - board.queen_neighbors(board.turn.other)
            target = lead / 6
        for index in reversed(range(start, end)):
            yield shard.observations[index], legal[index], policies[index], target
            target = -(trace * target + (1 - trace) * float(shard.values[index]))


def train(network, optimizer, batch):
    observations, actions, policies, targets = zip(*batch, strict=True)
    legal = SparseActions(np.cumsum([0, *map(len, actions)]), np.concatenate(actions))
    log_priors, values = network(np.array(observations), legal)
    policy_loss = -(torch.from_numpy(np.concatenate(policies)) @ log_priors) / len(batch)
    value_loss = nn.functional.mse_loss(values, torch.tensor(targets))
    optimizer.zero_grad()
    (policy_loss + 4 * value_loss).backward()
    optimizer.step()


def searcher(network, seed):
    search = MCTS(network.evaluate, simulations=32, gumbel=True, sparse=True, seed=seed)
    return lambda boards: [result.move for result in search.search(boards)]


def random_player(boards):
    return [random.choice(board.legal_moves()) for board in boards]


def contest(first, second, games, max_plies):
    """Games from four random plies, half with each colour. One that doesn't end is a draw."""
    winners = []
    for color in Color:
        boards = [Board() for _ in range(games // 2)]
        for ply in range(max_plies):
            if running := [board for board in boards if not board.outcome]:
                player = first if running[0].turn == color else second
                moves = (random_player if ply < 4 else player)(running)
                for board, move in zip(running, moves, strict=True):
                    board.push(move)
        winners += [b.outcome.winner == color for b in boards if b.outcome and b.outcome.winner]
    wins, losses = winners.count(True), winners.count(False)
    draws = games // 2 * 2 - wins - losses
    return f"{(wins + draws / 2) / (wins + draws + losses):.1%} (+{wins} ={draws} -{losses})"


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rounds", type=int, default=20, help="of self-play and training")
    parser.add_argument("--games", type=int, default=96, help="of self-play in a round")
    parser.add_argument("--steps", type=int, default=60, help="of training in a round")
    parser.add_argument("--test-games", type=int, default=200, help="in each contest at the end")
    parser.add_argument("--test-plies", type=int, default=200, help="after which one is a draw")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--save", metavar="FILE", help="keep the network, after each round")
    parser.add_argument("--load", metavar="FILE", help="start from a network that --save kept")
    options = parser.parse_args()

    torch.set_num_threads(1)
    torch.manual_seed(options.seed)
    random.seed(options.seed)
    network = Network()
    untrained = copy.deepcopy(network)
    if options.load:
        try:
            network = load(options.load)
        except Exception as error:  # PyTorch has several classes for a damaged file.
            parser.exit(1, f"can't load {options.load}: {error}\n")
    optimizer = torch.optim.AdamW(network.parameters(), lr=3e-3)
    recent = deque(maxlen=25_000)
    started = time.perf_counter()
    for _ in trange(options.rounds, unit="round", disable=None, leave=False):
        with tempfile.TemporaryDirectory() as folder:
            selfplay.run(
                folder,
                options.games,
                shard_games=options.games,
                evaluate=network.evaluate,
                sparse=True,
                gumbel=True,
                simulations=16,
                considered=8,
                max_plies=60,
                seed=random.getrandbits(32),
                workers=1,
            )
            for shard in selfplay.load(folder):
                recent.extend(samples(shard))
        pool = list(recent)
        for _ in range(options.steps):
            train(network, optimizer, random.choices(pool, k=256))
        if options.save:
            save(network, options.save)
    print(f"Trained in {time.perf_counter() - started:.0f} s")

    after, before = searcher(network, options.seed), searcher(untrained, options.seed)
    length = options.test_games, options.test_plies
    print("Trained against random:", contest(after, random_player, *length))
    print("Trained against untrained:", contest(after, before, *length))
    print("Untrained against random:", contest(before, random_player, *length))


if __name__ == "__main__":
    main()
