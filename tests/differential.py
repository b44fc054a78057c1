"""Compare the core with the reference over steered random games.

    python tests/differential.py --positions 100000 --seed 1

`HIVE_CORE_BACKEND` picks the back end. A disagreement is printed with a short game string.
For a run in parts, give each part its own seed and add up the counts. It needs only `hive_core`.
"""

import argparse
import sys
from collections import Counter
from random import Random
from time import process_time

import hive_core
from hive_core import Board, IllegalMoveError, NotationError, Piece, reference
from hive_core._sampling.steering import GAME_TYPES, pilots
from hive_core._text.narration import SPELLINGS
from hive_core.verify._coverage import HARD_CASES, hard_cases
from hive_core.verify._probes import doubtful_move
from hive_core.verify._shrink import shrink

PIECES = list(Piece)
ALWAYS = [("outcome",), ("stunned",), ("pinned",), ("stacks",)]
SOMETIMES = [
    *[(name,) for name in ("turn", "ply", "game_type", "history", "peek", "__str__")],
    *[(name, color) for name in ("hand", "queen_neighbors") for color in ("white", "black")],
    *[("location", piece) for piece in PIECES],
    *[("moves_of", piece) for piece in PIECES],
    *[(name,) for name in ("mobility", "position_string", "start")],
    ("is_legal", "pass"),
]


class DisagreementError(AssertionError):
    pass


def answer(board, question):
    """What the board says to `(member, *arguments)`: a value, or an error and its reason."""
    name, *arguments = question
    try:
        member = getattr(board, name)
        return member(*arguments) if callable(member) else member
    except IllegalMoveError as error:
        return IllegalMoveError, str(error), error.reason
    except (NotationError, IndexError) as error:
        return type(error)


class Pair:
    """One game on both implementations."""

    def __init__(self, game, **options):
        self.core = Board(game, **options)
        self.reference = reference.Board(game, **options)
        self.options = options

    def ask(self, *question):
        """Put a question to both, and return their common answer."""
        expected = answer(self.reference, question)
        self.expect(question, expected)
        return expected

    def expect(self, question, expected):
        if (actual := answer(self.core, question)) != expected:
            raise DisagreementError(self.describe(question, actual, expected))

    def compare(self):
        """Check what is checked in every position, and return the legal moves."""
        moves = self.ask("legal_moves")
        # The core counts moves by other code than it lists them.
        self.expect(("legal_move_count",), len(moves))
        if moves:
            self.expect(("perft", 1), len(moves))
        for question in ALWAYS:
            self.ask(*question)
        return moves

    def compare_thoroughly(self, moves):
        for question in SOMETIMES:
            self.ask(*question)
        for move in moves:
            self.expect(("is_legal", move), True)
        if moves:
            self.expect(("perft", 2), sum(self.reply_count(move) for move in moves))

    def reply_count(self, move):
        self.core.push(move)
        outcome = self.core.outcome
        repeated = outcome and outcome.reason == "repetition"
        count = self.core.perft(1) if repeated else len(self.core.legal_moves())
        self.core.pop()
        return count

    def try_move(self, move):
        """Offer a move that may be illegal, and return the reason if it is."""
        verdict = self.ask("uhp", move)
        if isinstance(verdict, str):
            self.expect(("is_legal", move), True)
            self.ask("parse_uhp", verdict)
            self.expect(("unpack_move", self.ask("pack_move", move)), self.core.parse_uhp(verdict))
            return None
        self.expect(("is_legal", move), False)
        self.expect(("push", move), verdict)
        return verdict[2]

    def describe(self, question, actual, expected):
        def answers(core):
            twin = reference.Board(core.game_string(), **self.options)
            return answer(core.copy(), question), answer(twin, question)

        def still_differ(core):
            try:
                first, second = answers(core)
            except IllegalMoveError:
                return False
            return first != second

        board = self.core
        if board.start == board.game_type and still_differ(board):
            board = shrink(board, still_differ, budget=300)
            actual, expected = answers(board)
        if question == ("legal_moves",) and set(actual) != set(expected):
            actual, expected = set(actual) - set(expected), set(expected) - set(actual)
        return (
            f"core ({hive_core.backend()}) and reference disagree on {question}, {self.options}\n"
            f"{board.game_string()}\n{board}\ncore:      {actual}\nreference: {expected}"
        )


def random_text(random):
    """Readable move text that may name any two pieces."""
    piece, landmark = random.choices(PIECES, k=2)
    if random.random() < 0.05:
        return str(piece)
    return f"{piece} {random.choice(('{}', *SPELLINGS)).format(landmark)}"


def play(pair, pilot, random, limit, counts):
    """Compare up to `limit` positions of one game, taking moves back now and then."""
    core = pair.core
    moves = pair.compare()
    for _ in range(limit):
        move = pilot.choose(core, moves)
        pair.ask("push", random.choice([move, pair.ask("uhp", move)]))
        moves = pair.compare()
        counts["positions"] += 1
        counts[pilot.game_type] += 1
        counts.update(hard_cases(core))
        probes = [doubtful_move(random, core, moves) for _ in range(2)] + [random_text(random)]
        counts["illegal moves explained"] += sum(bool(pair.try_move(probe)) for probe in probes)
        if random.random() < 0.05:
            pair.compare_thoroughly(moves)
            counts["perft(2) checks"] += 1
        if random.random() < (0.03 if moves else 0.7):
            for _ in range(min(len(core.history), random.randint(1, 3))):
                pair.ask("pop")
                counts["pops"] += 1
            moves = pair.compare()
        if not moves:
            break
    assert Board(pair.ask("game_string"), **pair.options) == core, core.game_string()


def run(positions, seed):
    """Compare so many positions, and return how often each kind of case came up."""
    random = Random(seed)
    counts = Counter()
    for pilot in pilots(random):
        if counts["positions"] >= positions:
            break
        options = {"tournament": random.random() < 0.5, "repetition": random.random() < 0.8}
        pair = Pair(pilot.game_type, **options)
        play(pair, pilot, random, min(pilot.style.plies, positions - counts["positions"]), counts)
    return counts


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--positions", type=int, default=10_000, metavar="N")
    parser.add_argument("--seed", type=int, default=0, metavar="N")
    arguments = parser.parse_args()
    try:
        counts = run(arguments.positions, arguments.seed)
    except DisagreementError as error:
        sys.exit(str(error))
    checks = ("positions", "pops", "illegal moves explained", "perft(2) checks")
    for name in (*checks, *GAME_TYPES, *HARD_CASES):
        print(f"{counts[name]:>9}  {name}")
    backend, seed = hive_core.backend(), arguments.seed
    print(f"no disagreement: {backend}, seed {seed}, {process_time():.0f} s of CPU")


if __name__ == "__main__":
    main()
