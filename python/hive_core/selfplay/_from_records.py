"""`from_records`: shards of recorded games, with the moves played or the engine's as labels."""

import os
from collections.abc import Iterable, Iterator
from itertools import chain, groupby, islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from hive_core import encoding, records
from hive_core._engine import Engine
from hive_core._errors import HiveError, printable
from hive_core._native import SCORE_SCALE, Board, Move, usable_cores
from hive_core._system.arguments import whole
from hive_core._system.files import drafting, exclusive, is_hidden
from hive_core._values import Color
from hive_core.selfplay._folder import Summary, combined, summary_of
from hive_core.selfplay._shard import Shard, dumps, read

_RESULTS = {"WhiteWins": 1, "BlackWins": -1, "Draw": 0, None: None}
_WINNERS = {Color.WHITE: 1, Color.BLACK: -1, None: 0}
_DRAFTS = ".shard-*.tmp"
# The boards that the engine's threads share at a time. Each is a copy, with its history.
_SEARCHED_TOGETHER = 256


class _Record(NamedTuple):
    number: int
    start: Board
    moves: list[Move]
    text: bytes
    result: int | None


def from_records(
    games: str | os.PathLike[str] | records.Game | Board | Iterable[records.Game | Board],
    folder: str | os.PathLike[str],
    *,
    nodes: int | None = None,
    shard_games: int = 64,
    workers: int | None = None,
    resume: bool = False,
) -> Summary:
    """Save the main lines of `games` as shards in `folder`.

    `games` holds `records.Game`s or boards, or is a path for `records.read`. Each policy is 1 for
    the move that was played, and each value is the game's outcome. With `nodes`, the engine
    searches that many for each position, on `workers` threads, and gives the policy and the value.

    A game with no result is marked `truncated`, and its positions lack `has_outcome`. A game with
    no moves is left out. With `resume`, the shards that an earlier call saved are checked and kept.

    >>> from hive_core import records, selfplay
    >>> summary = selfplay.from_records(records.loads("1. wL 2. bP wL- 0-1"), "recorded")
    >>> summary.positions, summary.black_wins
    (2, 1)
    """
    shard_games = whole("shard_games", shard_games, 1)
    threads = usable_cores() if workers is None else whole("workers", workers, 1)
    engine = None
    if nodes is not None:
        nodes = whole("nodes", nodes, 1)
        # The table is cleared for each position, so a short search is quicker with a small one.
        engine = Engine(threads=threads, table_mb=min(32, 1 + nodes // 30_000))
    path, shown = Path(folder), printable(os.fspath(folder))
    if path.exists() and not path.is_dir():
        raise HiveError(f"can't write shards to {shown}: it isn't a folder")
    groups = _groups(_records(games), shard_games)
    if (first := next(groups, None)) is None:
        raise HiveError("there is no game with a move, so there is nothing to save")

    path.mkdir(parents=True, exist_ok=True)
    summary = Summary()
    with exclusive(path):
        saved = {file for file in path.glob("*.npz") if not is_hidden(file.name)}
        if saved and not resume:
            raise HiveError(f"{shown} holds shards: resume that job, or name another folder")
        for draft in path.glob(_DRAFTS):
            draft.unlink(missing_ok=True)
        for number, group in enumerate(chain([first], groups)):
            file = path / f"shard-{number:08}.npz"
            rules = {"tournament": group[0].start.tournament, "repetition": False}
            settings = {"source": "records", "nodes": nodes, **rules}
            if file in saved:
                shard = _kept(file, group, settings)
                saved.remove(file)
            else:
                shard = _shard(group, settings, engine)
                with drafting(file, _DRAFTS) as output:
                    output.write(dumps(shard))
            summary = combined(summary, summary_of(shard))
    if saved:
        raise HiveError(f"{printable(str(min(saved)))} holds games that weren't given")
    return summary


def _records(games: Any) -> Iterator[_Record]:
    if isinstance(games, str | os.PathLike):
        games = records.read(games)
    elif isinstance(games, records.Game | Board):
        games = [games]
    for number, given in enumerate(games):
        if not isinstance(given, records.Game | Board):
            kind = type(given).__name__
            raise TypeError(f"game {number} must be a records.Game or a Board, not {kind}")
        game = records.Game.from_board(given) if isinstance(given, Board) else given
        if not (moves := list(game.moves)):
            continue
        # Real games play on past a third repetition, and a shard's games share their rules.
        first = game.board(0)
        start = Board(first.game_string(), tournament=first.tournament, repetition=False)
        end = start.copy()
        for move in moves:
            end.push(move)
        # Only the record's own board knows whether a last repetition ended the game.
        outcome = end.outcome or (None if game.result else game.board().outcome)
        result = _WINNERS[outcome.winner] if outcome else _RESULTS[game.result]
        yield _Record(number, start, moves, end.game_string().encode(), result)


def _groups(games: Iterable[_Record], size: int) -> Iterator[list[_Record]]:
    for _, alike in groupby(games, lambda game: game.start.tournament):
        while group := list(islice(alike, size)):
            yield group


def _game_arrays(games: list[_Record]) -> dict[str, Any]:
    return {
        "game_numbers": np.array([game.number for game in games], np.int64),
        "game_strings": np.array([game.text for game in games], np.bytes_),
        "results": np.array([game.result or 0 for game in games], np.int8),
        "truncated": np.array([game.result is None for game in games]),
        "game_offsets": np.cumsum([0, *(len(game.moves) for game in games)], dtype=np.int64),
    }


def _kept(file: Path, games: list[_Record], settings: dict[str, Any]) -> Shard:
    """A saved shard, if it is the one that these games would give."""
    shard, refusal = read(file), f"can't resume from {printable(str(file))}"
    for name, value in settings.items():
        if (found := shard.settings.get(name)) != value:
            raise HiveError(f"{refusal}: it has {name}={found!r}, not {value!r}")
    for name, array in _game_arrays(games).items():
        if not np.array_equal(getattr(shard, name), array):
            raise HiveError(f"{refusal}: it holds other games")
    return shard


def _positions(games: list[_Record]) -> Iterator[tuple[Board, Move, int]]:
    """Each board, valid until the next, with the move played and the mover's outcome."""
    for game in games:
        board, result = game.start.copy(), game.result or 0
        for move in game.moves:
            yield board, move, result if board.turn == Color.WHITE else -result
            board.push(move)


def _searched(games: list[_Record], engine: Engine, nodes: int) -> Iterator[tuple[int, int]]:
    """The engine's action and score in each position."""
    copies = (board.copy() for board, _, _ in _positions(games))
    while boards := list(islice(copies, _SEARCHED_TOGETHER)):
        for board, found in zip(boards, engine.search_many(boards, nodes=nodes), strict=True):
            yield encoding.encode_move(board, found.move), found.score


def _shard(games: list[_Record], settings: dict[str, Any], engine: Engine | None) -> Shard:
    rows = (
        (encoding.observe(b), encoding.legal_actions(b), encoding.encode_move(b, move), outcome)
        for b, move, outcome in _positions(games)
    )
    observations, legal, actions, outcomes = zip(*rows, strict=True)
    labels, values = actions, np.array(outcomes)
    if engine is not None:
        labels, scores = zip(*_searched(games, engine, settings["nodes"]), strict=True)
        values = np.tanh(np.array(scores) / (2 * SCORE_SCALE))
    counts, legal_actions = list(map(len, legal)), np.concatenate(legal)
    return Shard(
        settings=settings,
        **_game_arrays(games),
        observations=np.array(observations),
        actions=np.array(actions, np.int16),
        values=values.astype(np.float32),
        outcomes=np.array(outcomes, np.int8),
        legal_offsets=np.cumsum([0, *counts], dtype=np.int64),
        legal_actions=legal_actions,
        policies=(legal_actions == np.repeat(labels, counts)).astype(np.float32),
    )
