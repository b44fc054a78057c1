"""Every numeric argument of the public API takes NumPy's numbers, with the result of Python's.

Where it is cheap, a value is near the top of `int8`, so that arithmetic on it would overflow.
"""

import ast
import dataclasses
import inspect
import pickle
import re
import tempfile
from functools import cache, partial
from pathlib import Path

import numpy as np
import public_api
import pytest
from short_games import STACKED, TALLEST, WIN_IN_ONE, WON
from test_match import OURS, essence, wanderer

import hive_core
from hive_core import (
    MCTS,
    Board,
    Engine,
    Hex,
    Move,
    RecordError,
    VectorEnv,
    encoding,
    match,
    records,
    reference,
    review,
    selfplay,
    svg,
    uhp,
    verify,
)
from hive_core.database import Database

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
DTYPES = [np.int8, np.int16, np.uint64, np.float16, np.float32]
ACTION = encoding.encode_move(Board(), "wA1")
CASES = {}


def case(name, call, **arguments):
    """`call` uses `arguments` on the public object of that name, and returns what to compare."""
    CASES.setdefault(name, []).append((call, arguments))


def board():
    return Board(STACKED)


def found(result):
    return result.move, result.score, result.depth


for prefix, kind in [("", Board), ("reference.", reference.Board)]:
    far = {(127, 127): ["wA1"], (126, 127): ["bA1"]}
    diagram = partial(kind.from_diagram, "wA1 bA1", turn="white")
    case(f"{prefix}Board.perft", kind(STACKED).perft, depth=1, threads=2)
    case(f"{prefix}Board.divide", kind(STACKED).divide, depth=1, threads=2)
    case(f"{prefix}Board.stack_at", kind(STACKED).stack_at, cell=(1, 0))
    case(f"{prefix}Board.unpack_move", kind(STACKED).unpack_move, code=127)
    case(f"{prefix}Board.from_diagram", lambda f=diagram, **a: f(**a).game_string(), ply=126)
    case(
        f"{prefix}Board.from_stacks",
        lambda kind=kind, **a: kind.from_stacks(turn="white", **a).legal_moves(),
        stacks=far,
        ply=126,
    )
case("Hex", lambda **a: Hex(**a).neighbors(), q=127, r=0)
case("Move", lambda to: Move("wQ", to).to.neighbors(), to=(127, 0))
case("RecordError", lambda **a: str(RecordError("why", **a)), game=127, line=127, ply=127)

LIMITS = [{"depth": 2}, {"nodes": 127}, {"time": 100.5, "depth": 1}]
case("Engine", lambda **a: found(Engine(**a).search(board(), depth=1)), table_mb=2, threads=1)
case("Engine", lambda **a: found(Engine(table_mb=1, **a).search(board())), level=1.5, seed=127)
case("Engine", lambda **a: repr(Engine(**a)), level=2)
case("Engine", lambda **a: repr(Engine(evaluate=len, **a)), scale=100)
case("Engine.search", lambda **a: found(Engine().search(Board(WIN_IN_ONE), **a)), clock=(127, 0.5))
for limit in LIMITS:
    case(
        "Engine.search_many",
        lambda **a: list(map(found, Engine(table_mb=1).search_many([board()], **a))),
        **limit,
    )
    case("search", lambda **a: found(hive_core.search(board(), **a)), threads=1, **limit)
    case("Engine.search", lambda **a: found(Engine(table_mb=1).search(board(), **a)), **limit)
    case(
        "Engine.analyse",
        lambda **a: list(map(found, Engine(table_mb=1).analyse(board(), **a))),
        lines=2,
        **limit,
    )
    case("review.analyse", lambda **a: review.analyse(Board(WIN_IN_ONE), **a).to_json(), **limit)
case(
    "review.analyse", lambda **a: review.analyse(Board("Base;;;wA1"), depth=1, **a).start, threads=2
)
case(
    "review.Review.puzzles",
    lambda plies: len(review.analyse(Board(WON), depth=1).puzzles(plies)),
    plies=3,
)
case("solve", partial(hive_core.solve, Board(WIN_IN_ONE)), plies=3)
case("playouts", partial(hive_core.playouts, board()), n=127, max_plies=127, seed=127, threads=2)


def visits(tree, **arguments):
    return tree.search([board()], **arguments)[0].visits


def stepped(env):
    env.reset()
    return env.step(env.sample_actions())[0]


TREE = {"simulations": 127, "leaves": 4, "c_puct": 1.5, "fpu_reduction": 0.25, "temperature": 0.5}
case(
    "MCTS", lambda **a: visits(MCTS(**a)), **TREE, noise=0.25, noise_alpha=0.5, seed=127, threads=2
)
case("MCTS", lambda **a: visits(MCTS(gumbel=True, seed=1, simulations=9, **a)), considered=127)
case("MCTS.search", lambda **a: visits(MCTS(seed=1), **a), simulations=127, temperature=0.5)
case("MCTS", lambda **a: visits(MCTS(seed=1, simulations=9, **a)), cache_mb=127)
case("MCTS.search", lambda **a: visits(MCTS(), simulations=9, **a), time=127, seeds=[127])
case("VectorEnv", lambda **a: stepped(VectorEnv(**a)), n=127, max_plies=127, seed=127, threads=2)
case("VectorEnv.board", lambda i: VectorEnv(200).board(i).game_string(), i=127)


def seeded(seed):
    env = VectorEnv(3)
    env.reset(seed=seed)
    return env.sample_actions()


case("VectorEnv.reset", seeded, seed=127)
case("encoding.action_cells", partial(encoding.action_cells, Board(TALLEST)), size=19)
case("encoding.planes", partial(encoding.planes, Board(TALLEST)), size=19)
case(
    "encoding.to_board",
    lambda ply: encoding.to_board(encoding.observe(board()), ply=ply).ply,
    ply=127,
)
case("encoding.decode_move", partial(encoding.decode_move, Board()), action=ACTION)


def zoo_game(make, max_plies=127, seed=0, action=ACTION):
    env = getattr(pytest.importorskip("hive_core.pettingzoo"), make)(max_plies=max_plies)
    env.reset(seed=seed)
    env.step(action)
    return env.last()[:4]


case("pettingzoo.env", partial(zoo_game, "env"), max_plies=127)
case("pettingzoo.HiveEnv", partial(zoo_game, "HiveEnv"), max_plies=127)
case("pettingzoo.HiveEnv.reset", partial(zoo_game, "HiveEnv"), seed=127)
case("pettingzoo.HiveEnv.step", partial(zoo_game, "HiveEnv"), action=ACTION)


def gym_game(make, *, seed=0, i=None, **arguments):
    env = getattr(pytest.importorskip("hive_core.gymnasium"), make)(**arguments)
    if make == "sb3_env":
        env.seed(seed)
        return env.reset()
    observations, _ = env.reset(seed=seed)
    return observations if i is None else env.board(i).game_string()


def sb3_game(**arguments):
    pytest.importorskip("stable_baselines3")
    return gym_game("sb3_env", **arguments)


GYM = {"opponent": 1.5, "max_plies": 127}
case("gymnasium.env", partial(gym_game, "env", color="black"), **GYM | {"opponent": 2})
case("gymnasium.HiveEnv", partial(gym_game, "HiveEnv", color="black"), **GYM)
case("gymnasium.HiveEnv.reset", partial(gym_game, "HiveEnv"), seed=127)
case("gymnasium.vector_env", partial(gym_game, "vector_env"), n=127, **GYM)
case("gymnasium.sb3_env", sb3_game, n=3, **GYM)
case(
    "gymnasium.HiveVectorEnv",
    partial(gym_game, "HiveVectorEnv"),
    num_envs=127,
    threads=2,
    max_episode_steps=127,
    **GYM,
)
case("gymnasium.HiveVectorEnv.board", partial(gym_game, "vector_env", n=200), i=127)
for seed in (127, [127, 126, 125]):
    case("gymnasium.HiveVectorEnv.reset", partial(gym_game, "vector_env", n=3), seed=seed)


def shards(**arguments):
    with tempfile.TemporaryDirectory() as folder:
        summary = selfplay.run(folder, **arguments)
        return summary, selfplay.run(folder, resume=True, **arguments)


SELFPLAY = {"max_plies": 2, "temperature_plies": 127, "shard_games": 100, "seed": 127, "workers": 1}
case("selfplay.run", shards, games=127, **SELFPLAY, **TREE | {"simulations": 2})
case(
    "selfplay.run",
    partial(shards, games=2, simulations=2, seed=1, max_plies=9),
    cache_mb=127,
    concurrency=127,
    resign=-0.5,
    play_out=0.5,
)


def data_set(size=8, seed=0, window=1, buffer=9, part=(0, 1), **arguments):
    with tempfile.TemporaryDirectory() as folder:
        summary = selfplay.from_records(board(), folder, **arguments)
        found = selfplay.batches(folder, size, seed=seed, window=window, buffer=buffer, part=part)
        return summary, [batch.actions.tolist() for batch in found]


case("selfplay.from_records", data_set, nodes=127, shard_games=127, workers=1)
case("selfplay.batches", data_set, size=127, seed=127, window=127, buffer=127, part=(0, 1))


@cache
def reviewed():
    return review.analyse(board(), depth=1)


def in_database(method, *others, **arguments):
    """The result of a method, and then the games. The one with the id 2 has a review."""
    with tempfile.TemporaryDirectory() as folder, Database(Path(folder, "games.db")) as games:
        for _ in range(3):
            games.insert(records.Game.from_board(board(), tags={"White": "me"}))
        games.save_review(2, reviewed(), {})
        if method == "write_book":
            others = (Path(folder, "book"),)
        result = getattr(games, method)(*others, **arguments)
        return result, list(games.find()), games.review(1)


for method in ("get", "delete", "review"):
    case(f"database.Database.{method}", partial(in_database, method), id=2)
case(
    "database.Database.replace",
    lambda id: in_database("replace", id, records.Game.from_board(Board(WON))),
    id=2,
)
case(
    "database.Database.save_review",
    lambda id: in_database("save_review", id, reviewed(), {}),
    id=1,
)
case("database.Database.entries", partial(in_database, "entries"), limit=127, offset=1)
case("database.Database.report", partial(in_database, "report", player="me"), opening_moves=127)
case("database.Database.write_book", partial(in_database, "write_book"), plies=127, min_games=2)
case("review.Review.costliest", lambda count: reviewed().costliest("white", count), count=127)
case("review.accepts", lambda ply: review.accepts(reviewed(), ply, board().history[1]), ply=2)


def annotated(**notes):
    return records.dumps(records.Game.from_board(board(), **notes))


case("records.Game.from_board", annotated, comments={1: "text"}, marks={2: "!"})
case("records.Game.board", lambda ply: records.loads(TALLEST)[0].board(ply).game_string(), ply=3)
case("svg.board", partial(svg.board, board()), size=127, arrows=[((0, 0), (1, 0))])


def saved(play, *players, **arguments):
    """The ledger's settings and the games."""
    with tempfile.TemporaryDirectory() as folder:
        played = play(*players, output=Path(folder, "games"), **arguments)
        settings = next(Path(folder).glob("games.*")).read_text().partition("\n")[0]
    results = played.matches.values() if hasattr(played, "matches") else [played]
    return settings, list(map(essence, results))


def limited(board, time=None, depth=None, nodes=None, clock=None, width=None):
    assert all(type(value) in (int, float) for value in (time, depth, nodes) if value is not None)
    return wanderer(board)


EVENT = {"opening_plies": 2, "max_plies": 3, "seed": 127, "timeout": 127, "stop_after": 127}
for name, players in [("play", [limited] * 2), ("tournament", [[limited] * 2])]:
    call = partial(saved, getattr(match, name), *players)
    case(f"match.{name}", call, games=3, concurrency=2, **EVENT)
    case(f"match.{name}", partial(call, stop_after=0, seed=1), games=127)
    for limit in [{"time": 0.5}, {"depth": 127}, {"nodes": 127}, {"clock": (127, 0.5)}]:
        case(f"match.{name}", partial(call, games=1, max_plies=6, seed=1), **limit)
for own in [
    {"time": 0.5},
    {"depth": 9},
    {"nodes": 9},
    {"clock": (9, 1)},
    {"options": {"width": 9}},
    {"scale": 100},
]:
    case(
        "match.Player",
        lambda **a: saved(match.play, match.Player(limited, **a), wanderer, games=1, **EVENT),
        **own,
    )
case(
    "match.play",
    lambda **a: saved(match.play, wanderer, wanderer, games=1, **EVENT, **a),
    time_margin=2,
)
case(
    "match.tournament",
    lambda **a: saved(match.tournament, [wanderer, wanderer], games=1, **EVENT, **a),
    time_margin=2,
)
case(
    "match.Adjudication",
    lambda **a: repr(match.Adjudication(**a)),
    win_score=127,
    win_moves=127,
    draw_score=2,
    draw_moves=127,
    draw_after=127,
)
PAIRS = [100, 100, 120, 127, 127]
case("match.Sprt", lambda **a: match.Sprt(**a).llr(PAIRS), elo0=1, elo1=127, alpha=0.25, beta=0.125)
case("match.Sprt.llr", match.Sprt(0, 10).llr, pairs=PAIRS)
case("match.Sprt.verdict", match.Sprt(0, 10).verdict, pairs=PAIRS)


@cache
def shared_client():
    return uhp.Client(OURS)


def client():
    shared_client().newgame(WIN_IN_ONE)
    return shared_client()


def greeted(timeout):
    with uhp.Client(OURS, timeout=timeout) as engine:
        return engine.newgame(WIN_IN_ONE), engine.bestmove(time=1)


def option_set(value):
    client().set_option("TableSizeMiB", value)
    return client().options()


case("uhp.Client", greeted, timeout=127)
for limit in [{"time": 0.5}, {"time": 1}, {"depth": 2}, {"nodes": 127}, {"clock": (127, 0.5)}]:
    case("uhp.Client.bestmove", lambda **a: client().bestmove(**a), timeout=127, **limit)
case("uhp.Client.send", lambda **a: client().send("info", **a), timeout=127)
case("uhp.Client.undo", lambda plies: client().undo(plies), plies=2)
case("uhp.Client.set_option", option_set, value=2)
case(
    "verify.check",
    lambda **a: str(verify.check(client(), game_types=["Base"], illegal_moves=False, **a)),
    positions=3,
    seed=127,
    timeout=127,
)
case(
    "verify.check_moves",
    lambda **a: str(verify.check_moves(Board.legal_moves, game_types=["Base"], **a)),
    positions=3,
    seed=127,
)


def drawn(strategy, **arguments):
    hypothesis, seen = pytest.importorskip("hypothesis"), []

    @hypothesis.seed(1)
    @hypothesis.settings(
        max_examples=3,
        database=None,
        suppress_health_check=list(hypothesis.HealthCheck),
        deadline=None,
    )
    @hypothesis.given(getattr(pytest.importorskip("hive_core.testing"), strategy)(**arguments))
    def draw(board):
        seen.append(board.game_string())

    draw()
    return seen


case("testing.games", partial(drawn, "games"), max_plies=127)
case("testing.positions", partial(drawn, "positions"), max_pieces=28)


def unpacked(code):
    return pytest.importorskip("hive_core.jit").Board(board()).unpack_move(code)


def model_size(**arguments):
    model = pytest.importorskip("hive_core.training").Model(**arguments)
    return [weights.shape for weights in model.parameters()]


def fitted(**arguments):
    training = pytest.importorskip("hive_core.training")
    games = Path(__file__).with_name("stored") / "labelled-1.games"
    return vars(training.fit(training.Model.load(), [games], **arguments))


def trained(**arguments):
    with tempfile.TemporaryDirectory() as folder:
        return repr(pytest.importorskip("hive_core.training").train(folder, **arguments))


case("jit.Board.unpack_move", unpacked, code=board().pack_move(board().legal_moves()[0]))
case("training.Model", model_size, width=100, hidden=127)
case("training.fit", fitted, epochs=2, learning_rate=2**-10, weight_decay=0.5, seed=127)
SIZES = {"games": 2, "nodes": 9, "width": 2, "hidden": 2, "positions": 127, "match_games": 2}
FITTING = {"epochs": 1, "learning_rate": 2**-10}
case("training.train", trained, generations=1, seed=127, threads=1, **SIZES, **FITTING)


@pytest.fixture(scope="module", autouse=True)
def close_the_client():
    yield
    shared_client().close()


def converted(value, dtype):
    """`value` with each number as that dtype, if it is of that kind and fits."""
    if isinstance(value, dict):
        return {converted(key, dtype): converted(item, dtype) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return type(value)(converted(item, dtype) for item in value)
    if issubclass(dtype, np.floating):
        return dtype(value) if type(value) is float else value
    return dtype(value) if type(value) is int and value <= np.iinfo(dtype).max else value


@pytest.mark.parametrize("name", CASES)
def test_numpy_numbers_give_the_same_result(name):
    for call, arguments in CASES[name]:
        expected = call(**arguments)
        for dtype in DTYPES:
            given = converted(arguments, dtype)
            if b"numpy" in pickle.dumps(given):
                np.testing.assert_equal(call(**given), expected, err_msg=f"with {dtype.__name__}")


def numeric_parameters():
    """Each public parameter whose annotation holds a number, but for callbacks and results."""
    stubs = ast.parse(Path(hive_core.__file__).with_name("_native.pyi").read_text("utf-8"))
    native = {node.name: node for node in stubs.body if isinstance(node, ast.FunctionDef)}
    for kind in (node for node in stubs.body if isinstance(node, ast.ClassDef)):
        for node in (node for node in kind.body if isinstance(node, ast.FunctionDef)):
            native[f"{kind.name}.{node.name}".removesuffix(".__new__")] = node
    for name, value in public_api.public_objects():
        is_result = dataclasses.is_dataclass(value) and value.__name__ not in MADE_BY_USERS
        if is_result or not callable(value):
            continue
        is_python = inspect.isfunction(value) or value.__qualname__ not in native
        if is_python or "reference" in name:
            annotations = python_annotations(value)
        else:
            arguments = native[value.__qualname__].args
            annotations = {
                a.arg: ast.unparse(a.annotation)
                for a in (*arguments.args, *arguments.kwonlyargs)
                if a.annotation
            }
        for parameter, annotation in annotations.items():
            # Some versions of NumPy spell out `ArrayLike`, with the numbers that it takes.
            is_other = "Callable" in annotation or "_SupportsArray" in annotation
            if re.search(r"\b(int|float)\b", annotation) and not is_other:
                yield name.removeprefix("hive_core."), parameter


MADE_BY_USERS = ("Player", "Sprt")


def python_annotations(value):
    try:
        return {p.name: str(p.annotation) for p in inspect.signature(value).parameters.values()}
    except ValueError:
        return {}


def test_no_numeric_argument_is_left_out():
    wanted = set(numeric_parameters())
    assert {("Board.perft", "depth"), ("match.play", "clock")} <= wanted
    swept = {(name, key) for name in CASES for _, arguments in CASES[name] for key in arguments}
    assert not wanted - swept, f"add a case for each of these: {sorted(wanted - swept)}"
