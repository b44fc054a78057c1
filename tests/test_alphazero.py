import re
import runpy
import sys
from pathlib import Path

import numpy as np
import pytest
from short_games import STACKED

from hive_core import Board, SparseActions, VectorEnv, encoding, selfplay

torch = pytest.importorskip("torch")

EXAMPLE = str(Path(__file__).resolve().parents[1] / "examples" / "alphazero.py")
STORED = Path(__file__).with_name("stored") / "alphazero-1.pt"


@pytest.fixture(scope="module")
def example():
    return runpy.run_path(EXAMPLE)


def test_a_tiny_setting_trains_and_reports(example, tmp_path, capsys, monkeypatch):
    flags = ["--rounds=1", "--games=4", "--device=cpu", "--test-games=2", "--test-plies=12"]
    monkeypatch.setattr(sys, "argv", [EXAMPLE, *flags, f"--save={tmp_path / 'weights'}"])
    example["main"]()
    assert len(re.findall(r"against \w+: [\d.]+% \(", capsys.readouterr().out)) == 1
    torch.manual_seed(0)
    untrained = example["Network"]().state_dict()
    trained = example["load"](tmp_path / "weights").state_dict()
    for name, weights in trained.items():
        assert 0 < (weights - untrained[name]).abs().max() < 0.1, name


def test_the_priors_of_each_position_sum_to_one(example):
    env = VectorEnv(8, seed=0)
    env.reset()
    for _ in range(30):
        observations, *_ = env.step(env.sample_actions())
    legal = env.legal_actions()
    priors, _ = example["Network"]().evaluate(observations, legal)
    assert np.add.reduceat(priors, legal.offsets[:-1]) == pytest.approx(1, abs=1e-4)


def test_value_targets_are_for_the_side_to_move(example, tmp_path):
    selfplay.run(tmp_path, 12, simulations=16, max_plies=36, seed=0)
    (shard,) = selfplay.load(tmp_path)
    assert 0 < shard.truncated.sum() < 12
    expected = []
    for final in shard.boards():
        board, winner = Board(), final.outcome and final.outcome.winner
        for move in final.history:
            us, them = board.turn, board.turn.other
            lead = (board.queen_neighbors(them) - board.queen_neighbors(us)) / 6
            expected.append({us: 1, them: -1, None: 0}[winner] if final.outcome else lead)
            board.push(move)
    targets = example["value_targets"](example["Network"](), shard).numpy()
    assert 2 * targets - shard.values == pytest.approx(expected, abs=1e-5)


def test_every_tensor_is_on_the_networks_device(example, tmp_path):
    selfplay.run(tmp_path, 2, simulations=2, max_plies=4, seed=0)
    network = example["Network"]().to("meta")
    optimizer = torch.optim.SGD(network.parameters())
    example["train"](network, optimizer, next(selfplay.batches(tmp_path, 8)))
    assert {weights.grad.device.type for weights in network.parameters()} == {"meta"}


def test_a_stored_network_gives_the_answers_that_it_gave(example):
    board = Board(STACKED)
    actions = encoding.legal_actions(board)
    legal = SparseActions(np.array([0, len(actions)]), actions)
    priors, values = example["load"](STORED).evaluate(encoding.observe([board]), legal)
    assert [*priors[[0, -1]], *values] == pytest.approx([0.022298, 0.012880, 0.350815], abs=1e-5)


@pytest.mark.parametrize("name", ["version", "encoding_version"])
def test_a_network_of_a_later_version_is_refused(example, name, tmp_path, capsys, monkeypatch):
    torch.save(torch.load(STORED, weights_only=True) | {name: 2}, tmp_path / "later")
    monkeypatch.setattr(sys, "argv", [EXAMPLE, f"--load={tmp_path / 'later'}"])
    with pytest.raises(SystemExit, match="1"):
        example["main"]()
    assert f"its {name} is 2; this example reads 1" in capsys.readouterr().err
