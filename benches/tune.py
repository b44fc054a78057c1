"""Tune the search's margins by SPSA, and judge a change of margins or network by an SPRT.

The margins are those of `src/search/parameters.rs`. A move's budget is in processor time, which
each player turns into nodes at its own measured speed. So a change that makes nodes dearer pays
for it, and other jobs on the machine slow both players alike.
"""

import argparse
import json
import math
import time
from collections.abc import Mapping, Sequence
from itertools import count
from pathlib import Path
from random import Random

from hive_core import Board, Engine
from hive_core._native import Searcher
from hive_core.match import Sprt

OPENING_PLIES = 6
MAX_PLIES = 130
# A game ends early once both players agree on a lead of so many points.
DECISIVE_SCORE = 600
# SPSA moves each margin up or down by this share of its range.
PERTURBATION = 1 / 12
MARGINS = {name: (default, least, most) for name, default, least, most in Searcher.margins()}


class Contestant:
    """An engine that thinks for about `seconds` of processor time a move."""

    def __init__(self, engine: Engine, margins: Mapping[str, float], seconds: float) -> None:
        self.engine = engine._with_margins([(name, round(x)) for name, x in margins.items()])
        self.seconds, self.nodes, self.spent = seconds, 1000, 0.001

    def play(self, board: Board) -> int:
        """Make a move, and give its score."""
        started = time.thread_time()
        found = self.engine.search(board, nodes=math.ceil(self.seconds * self.nodes / self.spent))
        self.nodes += found.nodes
        self.spent += time.thread_time() - started
        board.push(found.move)
        return found.score


def white_points(white: Contestant, black: Contestant, board: Board) -> float:
    lead = 0
    while board.outcome is None and board.ply < MAX_PLIES:
        before, lead = lead, -black.play(board) if board.ply % 2 else white.play(board)
        if min(before, lead) >= DECISIVE_SCORE or max(before, lead) <= -DECISIVE_SCORE:
            return float(lead > 0)
    winner = board.outcome and board.outcome.winner
    return 0.5 if winner is None else float(winner == "white")


def pair_points(first: Contestant, second: Contestant, random: Random) -> float:
    """The first's points, out of 2, from one random opening played with both colours."""
    board = Board(random.choice(["Base", "Base+MLP", "Base+MLP"]), tournament=True)
    for _ in range(OPENING_PLIES):
        board.push(random.choice(board.legal_moves()))
    as_white = white_points(first, second, board.copy())
    first.engine.clear()
    second.engine.clear()
    return as_white + 1 - white_points(second, first, board)


def describe(pairs: Sequence[int]) -> str:
    """The Elo that counts of pairs worth 0, ½, 1, 1½ and 2 points imply, with its 95% error."""
    total = sum(pairs)
    mean = (sum(worth / 4 * number for worth, number in enumerate(pairs)) + 0.05) / (total + 0.1)
    spread = sum((worth / 4 - mean) ** 2 * number for worth, number in enumerate(pairs)) / total
    error = 1.96 * math.sqrt(spread / total) * 400 / math.log(10) / (mean * (1 - mean))
    return f"{2 * total} games, {400 * math.log10(mean / (1 - mean)):+.0f} ± {error:.0f} Elo"


def judge(first: Contestant, second: Contestant, test: Sprt, most: int, seed: int) -> str:
    """Play until the test decides, or for `most` pairs."""
    pairs, random, verdict = [0] * 5, Random(seed), None
    for played in count(1):
        pairs[round(2 * pair_points(first, second, random))] += 1
        if (verdict := test.verdict(pairs)) or played == most:
            break
    words = {"H1": "better", "H0": "not better", None: "undecided"}[verdict]
    return f"{words}: {describe(pairs)}, LLR {test.llr(pairs):.1f}"


def tune(
    engine: Engine, path: Path, start: Mapping[str, float], pairs: int, seconds: float, seed: int
) -> dict[str, float]:
    """SPSA on the margins in `start`. It saves its state in `path`, and goes on from there."""
    done, values = json.loads(path.read_text()) if path.exists() else (0, dict(start))
    for step in range(done, pairs):
        random = Random(f"{seed} {step}")
        shifts = {
            name: random.choice([-1, 1]) * PERTURBATION * (MARGINS[name][2] - MARGINS[name][1])
            for name in values
        }
        up, down = (
            Contestant(
                engine, {name: values[name] + sign * shifts[name] for name in values}, seconds
            )
            for sign in (1, -1)
        )
        gain = (pair_points(up, down, random) - 1) * (0.04 - 0.033 * step / pairs)
        for name, shift in shifts.items():
            values[name] = min(max(values[name] + gain * shift, MARGINS[name][1]), MARGINS[name][2])
        draft = path.with_suffix(".draft")
        draft.write_text(json.dumps([step + 1, values]))
        draft.replace(path)
    return values


def margin(text: str) -> tuple[str, float]:
    name, _, value = text.partition("=")
    if name not in MARGINS:
        raise argparse.ArgumentTypeError(f"no margin is called {name!r}")
    return name, float(value or MARGINS[name][0])


def main(words: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("margins", type=margin, nargs="*", help="NAME=VALUE: the change, or what SPSA starts from")
    add("--spsa", type=Path, metavar="STATE", help="tune those margins, or all, in place of a test")
    add("--network", help="the changed player's network file")
    add("--base", type=margin, nargs="+", default=[], help="margins for both players of a test")
    add("--base-network", help="the network file for both players")
    add("--seconds", type=float, default=0.004, help="for a move (default: %(default)s)")
    add("--pairs", type=int, default=3000, help="of games, at most (default: %(default)s)")
    add("--elo", type=float, nargs=2, default=[0, 20], help="the SPRT's bounds (default: 0 20)")
    add("--seed", type=int, default=0)
    given = parser.parse_args(words)
    engine = Engine(table_mb=4, network=given.network or given.base_network)
    if given.spsa:
        start = dict(given.margins or map(margin, MARGINS))
        values = tune(engine, given.spsa, start, given.pairs, given.seconds, given.seed)
        print(*(f"{name}={round(value)}" for name, value in values.items()))
    else:
        first = Contestant(engine, dict(given.base + given.margins), given.seconds)
        base = Engine(table_mb=4, network=given.base_network)
        second = Contestant(base, dict(given.base), given.seconds)
        print(judge(first, second, Sprt(*given.elo), given.pairs, given.seed))


if __name__ == "__main__":
    main()
