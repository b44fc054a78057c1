"""What the files of `stored/` hold. Run this to write those that are missing.

A file that exists stands for what users have saved, and is never written again. A new version of a
format gets a new file beside it. No sample depends on the engine's weights.

`match-1-repetition` and `openings-1.json` can't be made here: their games go on past a draw by
repetition, which the release that wrote them didn't see.
"""

import hashlib
import json
import pickle
import runpy
from pathlib import Path

import numpy as np
from short_games import MUST_PASS, REPEATED, STACKED, TALLEST, WON

import hive_core
from hive_core import (
    Board,
    Bug,
    Color,
    Hex,
    MCTSResult,
    Move,
    Outcome,
    Piece,
    PlayoutResult,
    SearchResult,
    SparseActions,
    _native,
    database,
    encoding,
    match,
    records,
    review,
    selfplay,
    verify,
)

FOLDER = Path(__file__).with_name("stored")
THROWN = r"Base+MLP;;;wP;bS1 wP-;wQ -wP;bQ bS1-;wB1 \wQ;bA1 bQ-;wB1 wQ;bA1 wP/"
POSITIONS = ["Base+MLP", "Base;;;wS1;bG1 wS1-;wA1 -wS1", STACKED, THROWN, TALLEST, MUST_PASS, WON]


def game():
    tags = {"GameType": "Base+MLP", "White": 'Bee "蜂" \\ one', "Result": "BlackWins"}
    comments = {0: "Before the start", 7: "wB1 \\wQ, with a } and\na second line"}
    return records.Game.from_board(Board(STACKED), tags=tags, comments=comments)


def timed_game():
    """It has variations, a preface and times."""
    timed = game()
    timed.tags["TimeControl"] = "300+2"
    first, other = timed.root.children[0], timed.root.add("wA1")
    first.clock, first.elapsed, first.marks = 298.5, 3.5, "!"
    other.preface, other.comment, other.clock = "Or", "[%cal Ga1] Bold", 3600
    other.add("bQ wA1-").marks = "?? $18"
    other.add("bG1 wA1-").elapsed = 0.25
    return timed


def drawn_game():
    """It has arrows and circles, in a variation too."""
    drawn = timed_game()
    for node in drawn.root, *drawn.root.children:
        node.shapes = [((0, 0), (1, 0), "red"), ((0, 0), (0, 0)), ((3, -1), (0, -1), "blue")]
    return drawn


def reviewed():
    before = review.Evaluation(score=25, depth=3, line=("wG1", "bS1 wG1-"))
    after = review.Evaluation(score=-29996, winner=Color.BLACK, win_in=4, depth=5, line=("bQ wQ-",))
    move = review.ReviewedMove(
        ply=1, color=Color.WHITE, move="wQ", before=before, after=after, loss=0.5, verdict="blunder"
    )
    record = records.Game.from_board(Board("Base;;;wQ"), tags={"White": "é"})
    return review.Review(game=record, start=before, moves=(move,))


def reviewed_in_full():
    """Its lines are legal and its loss is true, so that it can be written into its game."""
    before = review.Evaluation(score=25, depth=3, line=("wG1", "bS1 wG1-"))
    after = review.Evaluation(score=-125, depth=5, line=("bQ wQ-",))
    loss = before.expected("white") - after.expected("white")
    move = review.ReviewedMove(
        ply=1,
        color=Color.WHITE,
        move="wQ",
        before=before,
        after=after,
        loss=loss,
        verdict="mistake",
    )
    record = records.Game.from_board(Board("Base;;;wQ"), comments={1: "Mine"})
    return review.Review(game=record, start=before, moves=(move,), limit={"nodes": 100})


def _boards(kind):
    return [kind(THROWN, tournament=True), kind(REPEATED), kind(REPEATED, repetition=False)]


def _results():
    move, timing = Move("wA1", (-1, 2)), match.Timing(moves=3, total=0.5, worst=0.25)
    ended = match.Game(
        number=1, score=1.0, reason="forfeit", detail="why", game_string=WON, timings=(timing,) * 2
    )
    sprt = match.Sprt(0, 10, alpha=0.1)
    fault = verify.Fault(kind="extra move", rule="a rule", game=WON, move="wQ", detail="words")
    counts = {"game_types": ("Base",), "cases": 1, "positions": 2, "coverage": {"forced pass": 1}}
    return [
        SearchResult(move, -29997, -3, 4, 500, [move, Move.PASS], 0.125, False),
        PlayoutResult(1, 2, 3, 4, 500),
        match.Player(["engine", "uhp"], name="ours", options={"NumThreads": 2}),
        match.Result(
            names=("a", "b"), seed=1, games=(ended,), pairs=(0,) * 5, sprt=sprt, verdict=None
        ),
        reviewed(),
        verify.Report(engine="e", faults=(fault,), tournament=True, repetition="third", **counts),
        selfplay.Summary(shards=1, games=9, positions=80, white_wins=2, draws=3, truncated=4),
    ]


def _arrays():
    actions = np.array([6, 203], np.int16)
    visits, policy = np.array([1, 3], np.int32), np.array([0.25, 0.75], np.float32)
    none = np.empty(0, np.float32)
    return [
        MCTSResult(Move("wS1", (0, 0)), 203, actions, visits, policy, -0.5, None, none, none, []),
        *selfplay.load(FOLDER / "selfplay-1"),
        SparseActions(np.array([2], np.int64), actions[:1]),
    ]


PICKLES = {
    "board-1.pickle": lambda: _boards(Board),
    "reference-board-1.pickle": lambda: _boards(hive_core.reference.Board),
    "values.pickle": lambda: [
        *(Move("bA3", (-40, 7)), Move.PASS, Color.BLACK, Bug.PILLBUG, Piece.wG2, Hex(1, -2)),
        Outcome(Color.WHITE, "surrounded"),
    ],
    "game-1.pickle": lambda: [game()],
    "game-3.pickle": lambda: [timed_game()],
    "game-4.pickle": lambda: [drawn_game()],
    "results-1.pickle": _results,
    "array-results-1.pickle": _arrays,
}


def _after_some_steps(env):
    env.reset(seed=7)
    for _ in range(5):
        env.step(env.sample_actions())
    return env


def _gymnasium_games():
    games = _after_some_steps(hive_core.gymnasium.vector_env(2, ["Base", THROWN], max_plies=7))
    games._np_random = None  # NumPy 1 can't open a generator that NumPy 2 pickled.
    return games


# These have no `==`. See `test_pickled_learners.py`.
STATEFUL_PICKLES = {
    "engine-1.pickle": lambda: hive_core.Engine(table_mb=2, threads=2, level=2.5, seed=7),
    "engine-2.pickle": lambda: hive_core.Engine(table_mb=2, level=2.5, seed=7),
    "vector-env-1.pickle": lambda: _after_some_steps(
        hive_core.VectorEnv(2, ["Base", THROWN], max_plies=7)
    ),
    "gymnasium-1.pickle": _gymnasium_games,
}


def _digest(array):
    return f"{array.dtype} {array.shape} {hashlib.sha256(array.tobytes()).hexdigest()[:16]}"


def numbers(game_string):
    """Every promised number of a position. The larger arrays are given by their digests."""
    board = Board(game_string)
    actions, table = encoding.legal_actions(board), encoding.observe(board)
    symmetries, moves = np.arange(12), map(board.uhp, board.legal_moves())
    return {
        "key": f"{board.key:016x}",
        "canonical_key": f"{board.canonical_key():016x}",
        "actions": "; ".join(f"{move} = {n}" for move, n in zip(moves, actions, strict=True)),
        "observation": "; ".join(" ".join(map(str, row)) for row in table.tolist()),
        "planes": _digest(encoding.planes(board)),
        "neighbors": _digest(encoding.neighbors(board)),
        "action_cells": _digest(encoding.action_cells(board)[actions]),
        "turned observations": _digest(encoding.transform_observation([table] * 12, symmetries)),
        "turned actions": _digest(encoding.transform_action([actions] * 12, symmetries)),
    }


def canonical_moves(game_string):
    board = Board(game_string)
    moves = board.legal_moves()
    return "; ".join(f"{board.uhp(m)} = {board.pack_move(m, canonical=True)}" for m in moves)


def book():
    """Each move of `THROWN`, with its ply from 1 as its weight."""
    _, plies, keys, moves = (column[:-1] for column in _native.position_rows([Board(THROWN)]))
    return _native.write_book(["Base+MLP"] * len(keys), keys, moves, plies + 1)


CANONICAL = [
    *POSITIONS,
    "Base;;;wS1",
    "Base;;;wS1;bS1 wS1-",
    "hive1:Base+P:2,wA1/wQ,wS1+bB1,bP,bQ:white:ply=20:stunned=wA1",
]

TEXTS = {
    "canonical-moves-1.json": lambda: (
        json.dumps({g: canonical_moves(g) for g in CANONICAL}, indent=1) + "\n"
    ),
    "game.pgn": lambda: records.dumps(game()),
    "game-timed.pgn": lambda: records.dumps(timed_game()),
    "game-drawn.pgn": lambda: records.dumps(drawn_game()),
    "game.uhp": lambda: records.dumps(game(), "uhp"),
    "review-3.json": lambda: reviewed().to_json(),
    "game-reviewed.pgn": lambda: reviewed_in_full().to_pgn(),
    "positions-1.json": lambda: json.dumps({g: numbers(g) for g in POSITIONS}, indent=1) + "\n",
}


def first_mover(board):
    return board.legal_moves()[0]


def resigner(board):
    return board.legal_moves()[-1] if board.ply < 7 else "resign"


def play_match(path):
    settings = {"game": "Base+P", "max_plies": 8, "seed": 7}
    return match.play(first_mover, resigner, games=4, output=path, resume=True, **settings)


def play_tournament(path, games=2):
    players, settings = [first_mover, resigner], {"game": "Base+P", "max_plies": 8, "seed": 7}
    return match.tournament(players, games=games, output=path, resume=True, **settings)


SHUFFLE = r"Base+M;;;wG1;bM /wG1;wQ \wG1;bQ -bM;wQ -wG1;bM -bQ;wG1 -wQ;bM bQ-;wG1 bM/"


def shuffler(board):
    """From `SHUFFLE`, it reaches a third occurrence at ply 13, but one of `key` only at ply 14."""
    return ["bM bQ-", "wG1 bM/", "bM -bQ", "wG1 -wQ"][(board.ply + 1) % 4]


def play_shuffles(path, games=2):
    settings = {"game": SHUFFLE, "opening_plies": 0, "seed": 7}
    return match.play(shuffler, shuffler, games=games, output=path, resume=True, **settings)


def uniform(observations, masks):
    return masks, np.zeros(len(masks))


def play_selfplay(path):
    settings = {"name": "uniform", "simulations": 4, "max_plies": 3, "seed": 7, "workers": 1}
    return selfplay.run(path, 2, evaluate=uniform, game="Base", resume=True, **settings)


def tree_search():
    return hive_core.MCTS(simulations=9, gumbel=True, temperature=0.5, cache_mb=3, seed=4)


def _save_tree_search(path):
    path.write_bytes(pickle.dumps(tree_search(), protocol=4))


def _save_network(path):
    example = runpy.run_path(str(FOLDER.parents[1] / "examples" / "alphazero.py"))
    example["save"](example["Network"](width=4, depth=1), path)


def database_games():
    """Enough games with one first move for it to be in `totals`, and one with annotations."""
    tags = {"White": "Zoë", "Black": "O'Neil", "Date": "2024.05.01", "Result": "1-0"}
    board = Board("Base;;;wG1;bA1 wG1-")
    plain = [records.Game.from_board(board, tags=tags | {"Round": str(n)}) for n in range(12)]
    return [reviewed().game, *records.read(FOLDER / "game-annotated.pgn"), *plain]


def _save_database(path):
    first, *others = database_games()
    with database.Database(path) as games:
        games.save_review(games.insert(first), reviewed(), {"nodes": 100})
        games.add(others)


def main():
    writers = {"match-1": play_match, "selfplay-1": play_selfplay, "alphazero-1.pt": _save_network}
    writers |= {"match-2.pgn": play_match, "tournament-2": play_tournament}
    writers["mcts-1.pickle"] = _save_tree_search
    writers["database-1.db"] = _save_database
    writers["book-1.book"] = lambda path: path.write_bytes(book())
    for name, write in writers.items():
        if not (FOLDER / name).exists():
            write(FOLDER / name)
    for name, make in (TEXTS | PICKLES | STATEFUL_PICKLES).items():
        if not (FOLDER / name).exists():
            contents = make().encode() if name in TEXTS else pickle.dumps(make(), protocol=4)
            (FOLDER / name).write_bytes(contents)


if __name__ == "__main__":
    main()
