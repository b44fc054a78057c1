"""Train a small evaluation in PyTorch from the engine's labels, and play it in the engine.

    python examples/learned_evaluation.py

It needs Numba and PyTorch.
"""

import argparse
import random

import numba
import numpy as np
import torch

from hive_core import Board, Engine, jit, match

FEATURES, HIDDEN = 4 * 28 + 2 * 7, 16
SCALE = 200  # As in the labels: at this score, the mover expects 73%.


@numba.njit
def features(board):
    """Four numbers for each piece, the mover's first, and then each Queen's neighbours."""
    found = np.zeros(FEATURES, np.float32)
    mobility, pinned, turn = board.mobility(), board.pinned(), board.turn
    for side in range(2):
        color = side ^ turn
        target = board.location(14 * (1 - color))
        for slot in range(14):
            piece, first = 14 * color + slot, 4 * (14 * side + slot)
            cell = board.location(piece)
            found[first] = cell < 0
            found[first + 1] = pinned >> piece & 1
            found[first + 2] = mobility[piece] > 0
            found[first + 3] = board.distance(cell, target) <= 1
        found[4 * 28 + 7 * side + board.queen_neighbors(color)] = 1
    return found


@numba.njit
def evaluate(board, weights, biases, outputs):
    hidden = biases.copy()
    for feature, value in enumerate(features(board)):
        if value:
            for unit in range(HIDDEN):
                hidden[unit] += weights[unit, feature]
    return round(SCALE * (np.maximum(hidden, 0) * outputs[0]).sum())


def positions(count):
    """Those of quick games, with some random moves to vary them."""
    engine, boards = Engine(table_mb=1), []
    while len(boards) < count:
        board = Board()
        while not board.outcome and board.ply < 80:
            boards.append(board.copy())
            is_random = board.ply < 4 or random.random() < 0.2
            move = random.choice(board.legal_moves()) if is_random else None
            board.push(move or engine.search(board, nodes=50).move)
    return boards


def fit(model, boards):
    labels = [found.score for found in Engine(table_mb=1).search_many(boards, nodes=200)]
    inputs = torch.from_numpy(np.array([features(jit.Board(board)) for board in boards]))
    targets = torch.sigmoid(torch.tensor(labels) / SCALE)
    optimizer = torch.optim.Adam(model.parameters(), 0.01)
    for _ in range(1000):
        batch = torch.randint(len(boards), (256,))
        logits = model(inputs[batch]).squeeze(1)
        optimizer.zero_grad()
        torch.nn.functional.binary_cross_entropy_with_logits(logits, targets[batch]).backward()
        optimizer.step()


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--positions", type=int, default=30_000)
    parser.add_argument("--games", type=int, default=100)
    options = parser.parse_args()
    random.seed(0)
    torch.manual_seed(0)
    torch.set_num_threads(1)

    layers = torch.nn.Linear(FEATURES, HIDDEN), torch.nn.ReLU(), torch.nn.Linear(HIDDEN, 1, False)
    model = torch.nn.Sequential(*layers)
    # These arrays share the model's memory, so the first engine sees the training.
    arrays = [weights.detach().numpy() for weights in model.parameters()]
    trained = Engine(evaluate=evaluate, arguments=arrays, scale=SCALE)
    untrained = Engine(evaluate=evaluate, arguments=[a.copy() for a in arrays], scale=SCALE)

    fit(model, positions(options.positions))
    result = match.play(trained, untrained, games=options.games, nodes=500, max_plies=160, seed=0)
    print(f"won {result.wins}, drew {result.draws}, lost {result.losses}")


if __name__ == "__main__":
    main()
