"""A run of generations in a folder: play games, fit a candidate to them, and match it."""

import hashlib
import json
import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from random import Random
from typing import Any

import torch
from tqdm import tqdm

from hive_core import _native, match, records
from hive_core._engine import Engine
from hive_core._errors import HiveError
from hive_core._frozen import Versioned
from hive_core._native import usable_cores
from hive_core._system.arguments import real, whole
from hive_core._system.files import drafting, exclusive, replacing
from hive_core.training._fit import count_positions, fit
from hive_core.training._model import Model, export, file_contents

_VERSION = 1
_STATE, _BEST, _CANDIDATE = "run.json", "best.network", "candidate.network"
# What the first trainer, in Rust, called its network.
_OLD_WEIGHTS = "weights.bin"
_GAMES_IN_A_SHARD = 250
_USUAL_SIZE = 32
_MATCH_PLIES = 160
_TEST = match.Sprt(0, 20)
# The test is checked between rounds, so that its verdict doesn't depend on the order of the games.
_GAMES_IN_A_ROUND = 100
# A network that already knows much is refined in smaller steps, and held closer to its start.
_REFINING: dict[str, Any] = {"learning_rate": 0.0005, "weight_decay": 3.2}


@dataclass(frozen=True)
class Generation(Versioned):
    """What one round of play, fit and match gave."""

    __module__ = "hive_core.training"

    number: int
    """It names the generation's files of games."""
    positions: int
    """How many the candidate was fitted to."""
    value_loss: float
    """As `Losses.value`."""
    order_loss: float
    """As `Losses.order`."""
    score: float
    """The candidate's share of the points against the best network before it."""
    is_kept: bool
    """Whether it passed the sequential test, and so became `best.network`."""

    def __str__(self) -> str:
        return (
            f"Generation {self.number}: {self.positions:,} positions, losses {self.value_loss:.4f} "
            f"and {self.order_loss:.2f}, match {self.score:.0%}, "
            + ("kept" if self.is_kept else "dropped")
        )


def train(
    folder: str | os.PathLike[str],
    *,
    generations: int = 6,
    games: int = 1000,
    nodes: int = 300,
    network: str | os.PathLike[str] | Model | None = None,
    width: int | None = None,
    hidden: int | None = None,
    positions: int = 3_000_000,
    epochs: int = 4,
    learning_rate: float | None = None,
    match_games: int = 1000,
    learn_from: Iterable[str | os.PathLike[str]] = (),
    seed: int = 0,
    threads: int | None = None,
    ray: bool | str = False,
    progress: bool = False,
) -> list[Generation]:
    """Train in a folder until it has so many generations, and give them all.

    The result is `best.network` in the folder. Called again, it goes on from where it stopped,
    under the new arguments.

    - `games`, `nodes`: Each generation's games of the best network against itself, and the nodes
      for each move. The match has the same nodes.
    - `network`: A file or a `Model` to start a new folder from. Without one it starts from nothing.
      A folder that holds a run refuses any but the network that it started from, or its best one.
    - `width`, `hidden`: The sizes of the candidates: 32, or those of a larger network that the run
      refines.
    - `positions`: A candidate is fitted to about so many of the latest.
    - `epochs`: How often it sees each.
    - `learning_rate`: That of `fit`. By default it is smaller in a run that refines a network.
    - `match_games`: The most games of the sequential test that a candidate must pass.
    - `learn_from`: Game records. The best network labels them, and the next generation adds them.
    - `threads`: For games and matches; by default, all cores.
    - `ray`: Make the games on Ray, as `selfplay.run` does: True, or a cluster's address.
    - `progress`: Show each step on standard error.
    """
    if isinstance(learn_from, str | os.PathLike):
        learn_from = [learn_from]
    run = _Run(
        Path(folder),
        nodes=whole("nodes", nodes, 1),
        seed=whole("seed", seed, 0, 2**64 - 1),
        threads=usable_cores() if threads is None else whole("threads", threads, 1, 1024),
        progress=progress,
    )
    generations, games = whole("generations", generations, 0), whole("games", games, 0)
    positions, epochs = whole("positions", positions, 1), whole("epochs", epochs, 1)
    match_games = whole("match_games", match_games, 2)
    if learning_rate is not None:
        learning_rate = real("learning_rate", learning_rate, 0)
    # So that bad sizes are refused before any game is played.
    Model._seeded(1 if width is None else width, 1 if hidden is None else hidden)
    run.folder.mkdir(parents=True, exist_ok=True)
    with exclusive(run.folder), ExitStack() as stack:
        run.open(network)
        play: Callable[..., Iterator[tuple[Path, str]]] = _play_on_threads
        if ray is not False and len(run.history) < generations:
            from hive_core._system.ray import session

            stack.enter_context(session(None if ray is True else ray, run.threads))
            play = _play_on_ray
        for source in learn_from:
            run.label(source)
        while len(run.history) < generations:
            run.play(games, play)
            if run.state["candidate"] is None:
                run.fit(width, hidden, positions, epochs, learning_rate)
            run.judge(match_games)
        return run.history


class _Run:
    """A run's folder. Each step leaves it whole, so that a kill loses only the step in hand."""

    def __init__(
        self, folder: Path, *, nodes: int, seed: int, threads: int, progress: bool
    ) -> None:
        self.folder, self.best, self.candidate = folder, folder / _BEST, folder / _CANDIDATE
        self.nodes, self.seed, self.threads, self.progress = nodes, seed, threads, progress
        self.state: dict[str, Any] = {}
        self.history: list[Generation] = []

    def open(self, network: str | os.PathLike[str] | Model | None) -> None:
        """Read the state, or start the run. The first trainer's folder starts from its weights."""
        path = self.folder / _STATE
        if network is None and not path.exists():
            network = next(filter(Path.exists, [self.best, self.folder / _OLD_WEIGHTS]), None)
        elif network is not None:
            self._check_start(network, path)
        if path.exists():
            return self._read_state(path)
        if network is None:
            model = Model._seeded(1, 1)
            for weights in model.parameters():
                torch.nn.init.zeros_(weights)  # With no weights, the core plays at random.
        else:
            model = _model_of(network)
        export(model, self.best)
        numbers = [
            int(found[0]) for file in self._shards() if (found := re.match(r"\d+", file.name))
        ]
        self.state = {
            "version": _VERSION,
            "generation": max(numbers, default=-1) + 1,
            "refines": network is not None,
            "start": _digest(model),
            "candidate": None,
        }
        return self._save()

    def _check_start(self, network: str | os.PathLike[str] | Model, state: Path) -> None:
        """Refuse a network that the run would ignore. The command that began it may be repeated."""
        given = _digest(_model_of(network))
        if state.exists():
            self._read_state(state)
        is_begun = state.exists() or self.best.exists()
        if (
            is_begun
            and given != self.state.get("start")
            and given != _digest(Model.load(self.best))
        ):
            raise HiveError(
                f"won't replace {str(self.best)!r} with another network: leave out the network "
                "to go on with this run, or start a new folder from it"
            )

    def _read_state(self, path: Path) -> None:
        try:
            state = json.loads(path.read_bytes())
            version = state["version"]
            if version == _VERSION:
                self.history = [Generation(**fields) for fields in state.pop("history")]
                whole("generation", state["generation"], 0)
                self.state = {
                    name: state[name] for name in ("version", "generation", "refines", "candidate")
                } | {"start": state.get("start")}
        except (ValueError, LookupError, TypeError) as error:
            raise HiveError(f"{str(path)!r} is damaged: {error!r}") from None
        if version != _VERSION:
            raise HiveError(f"{str(path)!r} has version {version!r}: it is from a later release")

    def _save(self) -> None:
        with replacing(self.folder / _STATE) as file:
            json.dump(self.state | {"history": list(map(vars, self.history))}, file, indent=1)

    def _shards(self) -> list[Path]:
        return sorted(self.folder.glob("[!.]*.games"))

    def _seed_of(self, name: object) -> int:
        return Random(f"{self.seed} {self.state['generation']} {name}").getrandbits(64)

    def _bar(self, step: str, total: int | None) -> "tqdm[Any]":
        return tqdm(total=total, desc=step, unit=" games", disable=not self.progress, leave=False)

    def play(self, games: int, player: Callable[..., Iterator[tuple[Path, str]]]) -> None:
        """Play the shards that this generation still lacks."""
        network, tasks = self.best.read_bytes(), {}
        Engine(network=self.best)  # Its error names the file.
        for number, first in enumerate(range(0, games, _GAMES_IN_A_SHARD)):
            path = self.folder / f"{self.state['generation']:04}-{number:04}.games"
            if not path.exists():
                tasks[path] = (
                    min(_GAMES_IN_A_SHARD, games - first),
                    self.nodes,
                    self._seed_of(number),
                )
        with self._bar("play", sum(count for count, _, _ in tasks.values())) as bar:
            for path, text in player(network, tasks, self.threads):
                _write(path, text.encode())
                bar.update(tasks[path][0])

    def label(self, source: str | os.PathLike[str]) -> None:
        """Add the games of some records. A shard is named by its games, so none is added twice."""
        boards = (game.board() for game in records.read(source))
        network = self.best.read_bytes()
        with self._bar("label", None) as bar:
            while batch := list(islice(boards, _GAMES_IN_A_SHARD)):
                digest = Random("\n".join(board.game_string() for board in batch)).getrandbits(64)
                if not any(self.folder.glob(f"*-records-{digest:016x}.games")):
                    name = f"{self.state['generation']:04}-records-{digest:016x}.games"
                    text = _native.label_games(network, batch, self.nodes, self.threads)
                    _write(self.folder / name, text.encode())
                bar.update(len(batch))

    def fit(
        self,
        width: int | None,
        hidden: int | None,
        positions: int,
        epochs: int,
        learning_rate: float | None,
    ) -> None:
        """Fit a candidate to the latest games, on a GPU if there is one."""
        files = []
        for path in reversed(self._shards()):
            if positions > 0:
                files.append(path)
                positions -= count_positions(path)
        model, seed = Model.load(self.best), self._seed_of("fit")
        old_hidden, old_width = model._hidden.weight.shape
        if width is None:
            width = max(_USUAL_SIZE, old_width if self.state["refines"] else 0)
        if hidden is None:
            hidden = max(_USUAL_SIZE, old_hidden if self.state["refines"] else 0)
        refines = self.state["refines"] and old_hidden <= hidden and old_width <= width
        model = model._grown(width, hidden, seed) if refines else Model._seeded(width, hidden, seed)
        model.to("cuda" if torch.cuda.is_available() else "cpu")
        plan = _REFINING if refines else {}
        if learning_rate is not None:
            plan = plan | {"learning_rate": learning_rate}
        losses = fit(model, files, epochs=epochs, seed=seed, progress=self.progress, **plan)
        _write(self.candidate, file_contents(model))
        self.state["candidate"] = [losses.positions, losses.value, losses.order]
        self._save()

    def judge(self, games: int) -> None:
        """Match the candidate against the best network, and end the generation."""
        contents = self.candidate.read_bytes()
        if len(self.state["candidate"]) == 3:
            # Saved first: once the best network is replaced, the match can't be played again.
            self.state["candidate"] += self._test(games)
            self._save()
        positions, value, order, score, *verdict = self.state["candidate"]
        is_kept = verdict[0] if verdict else score > 0.5  # Earlier releases saved only the score.
        if is_kept:
            _write(self.best, contents)
        self.history.append(
            Generation(self.state["generation"], positions, value, order, score, is_kept)
        )
        self.state |= {"generation": self.state["generation"] + 1, "candidate": None}
        self._save()
        if self.progress:
            print(self.history[-1], file=sys.stderr)

    def _test(self, most_games: int) -> tuple[float, bool]:
        """The candidate's score, and whether it passes. At the limit, the likelier case decides."""
        engines = [Engine(table_mb=2, network=path) for path in (self.candidate, self.best)]
        pairs, points, games = [0] * 5, 0.0, 0
        with self._bar("match", most_games) as bar:
            while games < most_games and _TEST.verdict(pairs) is None:
                result = match.play(
                    *engines,
                    games=(count := min(_GAMES_IN_A_ROUND, most_games - games)),
                    nodes=self.nodes,
                    max_plies=_MATCH_PLIES,
                    seed=self._seed_of(f"match {games}") >> 1,
                    concurrency=self.threads,
                )
                pairs = [old + new for old, new in zip(pairs, result.pairs, strict=True)]
                points, games = points + result.wins + result.draws / 2, games + count
                bar.update(count)
        return points / games, _TEST.llr(pairs) > 0


def _model_of(network: str | os.PathLike[str] | Model) -> Model:
    return network if isinstance(network, Model) else Model.load(network)


def _digest(model: Model) -> str:
    return hashlib.sha256(file_contents(model)).hexdigest()


def _write(path: Path, contents: bytes) -> None:
    with drafting(path, ".draft-*.tmp") as file:
        file.write(contents)


def _play_on_threads(
    network: bytes, tasks: dict[Path, tuple[int, int, int]], threads: int
) -> Iterator[tuple[Path, str]]:
    for path, task in tasks.items():
        yield path, _native.play_games(network, *task, threads)


def _play_on_ray(
    network: bytes, tasks: dict[Path, tuple[int, int, int]], threads: int
) -> Iterator[tuple[Path, str]]:
    """The games come back to the driver, so workers need no shared disk, and no PyTorch."""
    from hive_core._system.ray import results

    def play(network: bytes, number: int, task: tuple[int, int, int]) -> tuple[int, str]:
        from hive_core._native import play_games

        return number, play_games(network, *task, 1)

    paths = list(tasks)
    for number, text in results(play, network, enumerate(tasks.values())):
        yield paths[number], text
