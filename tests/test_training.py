"""`hive_core.training` and `hive-core train`."""

import json
import shutil
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from other_network import FIRST_VERSION
from short_games import PAST_REPETITION, STACKED, WON
from steered_games import positions

from hive_core import Board, Engine, HiveError, _native, evaluate, records
from hive_core._system.files import exclusive
from hive_core.cli import main

torch = pytest.importorskip("torch")
from hive_core import training  # noqa: E402
from hive_core.training import Model, _run, export, fit, train  # noqa: E402

STORED = Path(__file__).with_name("stored")
BUILT_IN = _native.write_network(*_native.read_network(None))
SMALL = {"games": 6, "nodes": 20, "epochs": 1, "match_games": 2, "threads": 2}


@pytest.fixture(scope="module")
def boards():
    return [board for board in positions()[::10] if not board.outcome]


@pytest.fixture(scope="module")
def games(tmp_path_factory):
    path = tmp_path_factory.mktemp("games") / "0000.games"
    path.write_text(_native.play_games(BUILT_IN, 1200, 100, 1, 2))
    return path


def test_a_loaded_model_is_the_file(boards, tmp_path):
    model = Model.load()
    assert np.abs(model.scores(boards).detach().numpy() - evaluate(boards)).max() < 3
    export(model, tmp_path / "same.network")
    assert (tmp_path / "same.network").read_bytes() == BUILT_IN
    indices, offsets = training.features(boards)
    assert len(offsets) == len(boards)
    assert 0 <= indices.min() <= indices.max() < training.NUM_FEATURES


def test_a_fit_learns_and_the_core_scores_as_the_model_does(boards, games, tmp_path):
    torch.manual_seed(0)
    model = Model(width=40, hidden=12)
    before = fit(model, [games], epochs=1, learning_rate=0)
    after = fit(model, [games], epochs=3, learning_rate=0.01)
    assert after.value < 0.8 * before.value
    assert after.order < before.order - 0.3
    export(model, tmp_path / "new.network")
    scores = model.scores(boards).detach().numpy()
    assert scores.std() > 50
    assert np.abs(scores - evaluate(boards, network=tmp_path / "new.network")).max() < 8


def test_the_core_orders_moves_as_the_model_does(games):
    header, game = games.read_text().splitlines()[:2]
    start, _, *labels = game.split(";")
    samples, board, model = _native.Samples(), Board(start), Model.load()
    samples.read(f"{header}\n{start};-;{';'.join(labels[:90])}\n")
    expected = []
    for move in labels[:90:3]:
        expected[:0] = _native.move_priors(board, None)  # Samples run from the end of a game.
        board.push(move)
    logits = model._move_logits(list(map(torch.from_numpy, samples.choices(0, 30))))
    assert len(expected) > 500
    assert np.abs(256 * logits.detach().numpy() - expected).max() < 1.1


def test_the_quick_gradient_is_pytorchs_own(boards):
    model, (indices, offsets) = Model(), training.features(boards)
    gradients = []
    for kind in (torch.int32, torch.int64):
        model.zero_grad()
        model(indices.to(kind), offsets.to(kind)).square().sum().backward()
        gradients.append(model._embeddings.factors.grad.clone())
    assert gradients[0].abs().max() > 0.01
    assert torch.allclose(*gradients, atol=1e-4)
    for rows, starts in [([3], [0]), ([-1], [0]), ([0, 1], [0, 3]), ([0, 1], [1])]:
        with pytest.raises(HiveError, match="out of range"):
            _native.transposed(np.int32(rows), np.int32(starts), 3)


def test_a_grown_model_scores_as_before(boards):
    small = Model.load(FIRST_VERSION)
    assert torch.allclose(small._grown(50, 40).scores(boards), small.scores(boards), atol=0.01)


def test_the_built_in_network_predicts_its_own_games(games):
    # It would not, if a target were the wrong side's or a best move had the wrong index.
    trained, blank = (fit(m, [games], epochs=1, learning_rate=0) for m in (Model.load(), Model()))
    assert trained.value < blank.value / 3
    assert trained.order < blank.order - 0.7


@pytest.mark.parametrize(
    ("result", "plies", "target"),
    [("1", 160, 0.798), ("0", 160, 0.548), ("-", 160, 0.673), ("-", 159, 0.731)],
)
def test_a_target_leans_toward_the_result_and_a_stall_is_a_draw(games, result, plies, target):
    header, *lines = games.read_text().splitlines()
    start, _, *labels = max(lines, key=lambda line: line.count(";")).split(";")
    moves = labels[: 3 * plies : 3]
    assert len(moves) == plies
    # Every search says that White leads by 200, which is an expected result of 0.731.
    labelled = (f"{move};{move};{200 * (-1) ** ply}" for ply, move in enumerate(moves))
    samples = _native.Samples()
    samples.read(f"{header}\n{start};{result};{';'.join(labelled)}\n")
    assert samples.values(plies - 1, 1)[2] == pytest.approx([target], abs=0.001)


def test_games_depend_on_the_seed_and_not_on_the_threads():
    texts = [_native.play_games(BUILT_IN, 5, 50, seed, n) for seed, n in [(1, 1), (1, 3), (2, 1)]]
    assert texts[0] == texts[1] != texts[2]


def test_a_nan_is_refused(games, tmp_path):
    model = Model()
    with torch.no_grad():
        next(model.parameters()).fill_(float("nan"))
    with pytest.raises(HiveError, match="NaN"):
        fit(model, [games])
    with pytest.raises(HiveError, match="NaN"):
        export(model, tmp_path / "nan.network")
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (lambda text: text[5:], "doesn't begin"),
        (lambda text: text[:-2], "cut short"),
        (lambda text: text + "Base;-;wQ;wQ\n", "line 1202: it is cut short"),
        (lambda text: text + "Base;2\n", "line 1202: can't read '2' as a result"),
        (lambda text: text + "Base;-;wQ;bQ;0\n", "line 1202: bQ can't be placed"),
        (lambda text: text + "Base;-;wQ;wQ;x\n", "line 1202: can't read 'x' as a score"),
    ],
)
def test_damaged_games_are_refused_by_file_and_line(games, tmp_path, damage, words):
    (tmp_path / "bad.games").write_text(damage(games.read_text()))
    with pytest.raises(HiveError, match=f"bad.games.*{words}"):
        fit(Model(), [tmp_path / "bad.games"])


def test_the_command_trains_from_nothing_and_resumes(tmp_path, capsys):
    flags = [word for name, n in SMALL.items() for word in (f"--{name.replace('_', '-')}", str(n))]
    assert main(["train", str(tmp_path), "--generations", "1", *flags]) == 0
    out, err = capsys.readouterr()
    assert "Generation 0: " in err
    assert Board().is_legal(Engine(network=out.strip()).search(Board(), depth=2).move)
    first = (tmp_path / "0000-0000.games").read_bytes()
    assert [done.number for done in train(tmp_path, generations=2, width=8, **SMALL)] == [0, 1]
    assert (tmp_path / "0000-0000.games").read_bytes() == first


def test_a_run_that_is_killed_at_any_write_ends_the_same(tmp_path, monkeypatch):
    monkeypatch.setattr(_run, "_GAMES_IN_A_SHARD", 3)
    options = {"generations": 1, "width": 4, "hidden": 4, **SMALL}
    expected = train(tmp_path / "whole", **options)
    saves, real_save, real_write = [], _run._Run._save, _run._write

    def then_die(function):
        def wrapper(*arguments):
            function(*arguments)
            saves.append(1)
            if function is real_save or len(saves) % 2:
                raise KeyboardInterrupt

        return wrapper

    monkeypatch.setattr(_run._Run, "_save", then_die(real_save))
    monkeypatch.setattr(_run, "_write", then_die(real_write))
    for _ in range(20):
        try:
            found = train(tmp_path / "killed", **options)
            break
        except KeyboardInterrupt:
            continue
    assert len(saves) > 5
    assert found == expected
    for name in ("0000-0001.games", "candidate.network"):
        assert (tmp_path / "killed" / name).read_bytes() == (tmp_path / "whole" / name).read_bytes()


def test_a_folder_of_the_first_trainer_goes_on(tmp_path):
    shutil.copy(STORED / "labelled-1.games", tmp_path / "0007.games")
    shutil.copy(FIRST_VERSION, tmp_path / "weights.bin")
    assert train(tmp_path, generations=0) == []
    converted = _native.write_network(*_native.read_network(FIRST_VERSION))
    assert (tmp_path / "best.network").read_bytes() == converted
    (done,) = train(tmp_path, generations=1, **SMALL | {"games": 0})
    assert (done.number, done.positions > 50) == (8, True)


def test_the_stored_run_resumes(tmp_path):
    shutil.copy(STORED / "run-1.json", tmp_path / "run.json")
    shutil.copy(STORED / "network-2.network", tmp_path / "best.network")
    first, second = train(tmp_path, generations=2, width=4, **SMALL)
    assert vars(first) == json.loads((STORED / "run-1.json").read_text())["history"][0]
    assert second.number == 1


def test_it_learns_from_records_once(tmp_path):
    set_up = Board.from_stacks(Board(STACKED).stacks(), turn="black")
    set_up.push(set_up.legal_moves()[0])
    source, folder = tmp_path / "games.pgn", tmp_path / "run"
    games = map(records.Game.from_board, [Board(WON), Board(PAST_REPETITION), set_up])
    source.write_text("\n".join(map(records.dumps, games)))
    for _ in range(2):
        train(folder, generations=0, network=Model.load(), learn_from=[source], nodes=20)
    (shard,) = folder.glob("*.games")
    won = shard.read_text().splitlines()[1].split(";")
    assert Board(";".join(["Base;;", *won[2::3]])) == Board(WON)
    assert (won[1], won[-1]) == ("1", "29999")
    assert fit(Model(), [shard], epochs=1).positions == 9


def test_bad_runs_are_refused(tmp_path):
    with pytest.raises(HiveError, match="width"):
        train(tmp_path / "new", width=0)
    assert not (tmp_path / "new").exists()
    with exclusive(tmp_path), pytest.raises(HiveError, match="another job"):
        train(tmp_path)
    for text, words in [
        ("{", "damaged"),
        ('{"version": 1}', "damaged"),
        ('{"version": 2}', "later"),
    ]:
        (tmp_path / "run.json").write_text(text)
        with pytest.raises(HiveError, match=f"run.json.*{words}"):
            train(tmp_path)


def test_a_run_refuses_a_network_that_it_would_ignore(tmp_path):
    train(tmp_path, generations=0, network=FIRST_VERSION)
    shutil.copy(STORED / "network-2.network", tmp_path / "best.network")  # As if it were kept.
    for same in (FIRST_VERSION, tmp_path / "best.network", None):
        assert train(tmp_path, generations=0, network=same) == []
    with pytest.raises(HiveError, match="another network"):
        train(tmp_path, generations=0, network=Model.load())
    with pytest.raises(FileNotFoundError, match="missing"):
        train(tmp_path, generations=0, network=tmp_path / "missing")


def test_the_built_in_network_is_refined_and_a_rate_changes_only_the_rate(tmp_path, monkeypatch):
    plans = []
    monkeypatch.setattr(
        _run, "fit", lambda *given, **plan: plans.append(plan) or fit(*given, **plan)
    )
    state = torch.get_rng_state()
    train(tmp_path, generations=1, network=Model.load(), learning_rate=0, **SMALL)
    assert (tmp_path / "candidate.network").read_bytes() == BUILT_IN
    assert (plans[0]["learning_rate"], plans[0]["weight_decay"]) == (0, 3.2)
    assert torch.equal(torch.get_rng_state(), state)


def test_a_run_from_nothing_leaves_the_callers_generators_alone(tmp_path, monkeypatch):
    monkeypatch.setattr(torch.cuda, "manual_seed_all", pytest.fail)
    state = torch.get_rng_state()
    train(tmp_path, generations=1, **SMALL)
    assert torch.equal(torch.get_rng_state(), state)


@pytest.mark.parametrize(("elo", "passes", "mean_games"), [(-18, 0, 750), (100, 200, 300)])
def test_the_match_is_a_sequential_test(tmp_path, monkeypatch, elo, passes, mean_games):
    random, played = np.random.default_rng(0), []

    def play(*engines, games, **options):
        won = random.binomial(2, 1 / (1 + 10 ** (-elo / 400)), games // 2)
        played.append(games)
        return SimpleNamespace(pairs=np.bincount(2 * won, minlength=5), wins=won.sum(), draws=0)

    monkeypatch.setattr(_run.match, "play", play)
    monkeypatch.setattr(_run, "Engine", dict)
    run = _run._Run(tmp_path, nodes=1, seed=0, threads=1, progress=False)
    run.state["generation"] = 0
    most = train.__kwdefaults__["match_games"]
    assert sum(run._test(most)[1] for _ in range(200)) == pytest.approx(passes, abs=4)
    assert sum(played) / 200 < mean_games


def test_a_model_can_be_exported_by_pytorch(boards):
    model, examples = Model.load(FIRST_VERSION), tuple(training.features(boards[:5]))
    sizes = [{0: torch.export.Dim(name)} for name in ("features", "positions")]
    program = torch.export.export(model, examples, dynamic_shapes=sizes)
    others = training.features(boards[5:])
    assert torch.allclose(program.module()(*others), model(*others), atol=1e-5)
