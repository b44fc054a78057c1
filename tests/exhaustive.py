"""Compare the core with the reference on every small hive, and on random set-up positions.

    python tests/exhaustive.py --ledger proofs.jsonl
    python tests/exhaustive.py shapes --cells 7

The work comes in parts of a few seconds. The reference answers each case of a part once. A process
for each back end then checks the core against those answers. The ledger has a line for each part
that is done, so the same command resumes, and runs with `--share 1/2` and `--share 2/2` add up.
docs/testing.md says what each proof covers.
"""

import argparse
import hashlib
import json
import os
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from functools import cache
from itertools import product
from multiprocessing import get_context
from pathlib import Path
from random import Random
from time import process_time
from typing import NamedTuple

import hive_core
from hive_core import Board, Hex, HiveError, Move, Piece, _native, reference
from hive_core._sampling.scenes import random_set_up
from hive_core._sampling.shapes import NARROW, hole_count, neighbors, span
from hive_core._sampling.steering import GAME_TYPES
from hive_core.reference._legal import moves_of
from hive_core.reference._position import EXPANSIONS, Position, Rules

POLYHEXES = (1, 1, 3, 7, 22, 82, 333, 1448, 6572, 30490, 143552, 683101)
"""How many shapes have 1, 2, 3 and more cells, up to symmetry: A000228 of the OEIS."""
SHAPES_A_PART = 100
POSITIONS_A_PART = 5000
PIECES = tuple(Piece)
CENTRE = Hex(0, 0)
ORIENTATIONS = range(12)
ALL_BUGS = Rules(frozenset(EXPANSIONS), tournament=False)


class DisagreementError(AssertionError):
    pass


@cache
def turned(cell, orientation):
    """0 to 5 are turns by 60 degrees, and 6 to 11 their mirror images."""
    q, r = cell
    for _ in range(orientation % 6):
        q, r = -r, q + r
    return Hex(r, q) if orientation >= 6 else Hex(q, r)


class Case(NamedTuple):
    """A position with White to move, on its family's cells, and the reference's answer."""

    stacks: tuple
    last_moved: Piece | None
    asked: tuple | None
    """The pieces whose moves are compared. None is all, with the count and the pinned pieces."""
    moves: frozenset | None
    """Each as `number_of` gives it. None if the reference refuses the position."""
    pinned: set | None


def number_of(piece, cell):
    return -1 if piece is None else (PIECES.index(piece) * 100 + cell.q + 50) * 100 + cell.r + 50


class Numbers(dict):
    """For a move in one orientation, the number of that move before the hive was turned."""

    def __init__(self, orientation):
        probe = Hex(2, 1)
        self.back = next(o for o in ORIENTATIONS if turned(turned(probe, orientation), o) == probe)

    def __missing__(self, move):
        self[move] = number_of(move.piece, move.to and turned(move.to, self.back))
        return self[move]


NUMBERS = [Numbers(orientation) for orientation in ORIENTATIONS]


def answered(cells, stacks, last_moved=None):
    """The case with all its moves."""
    try:
        position = dict(zip(cells, stacks, strict=True))
        board = reference.Board.from_stacks(position, turn="white", last_moved=last_moved)
    except HiveError:
        return Case(stacks, last_moved, None, None, None)
    return Case(stacks, last_moved, None, numbers_of(board.legal_moves()), board.pinned())


def answered_for(asked, cells, stacks):
    """The case with the moves of a few pieces. Making a board would take most of the time."""
    position = Position(ALL_BUGS, dict(zip(cells, stacks, strict=True)), ply=2 * len(cells))
    moves = [move for piece in asked for move in moves_of(position, piece)]
    return Case(stacks, None, asked, numbers_of(moves), None)


def numbers_of(moves):
    return frozenset(map(NUMBERS[0].__getitem__, moves))


def check_families(families):
    """Check the core on each case in each orientation. This loop takes most of the time."""
    from_stacks, counts = Board.from_stacks, Counter()
    for (cells, cases), orientation in product(families, ORIENTATIONS):
        places = [turned(cell, orientation) for cell in cells]
        number = NUMBERS[orientation].__getitem__
        for stacks, last_moved, asked, expected, pinned in cases:
            position = dict(zip(places, stacks))  # noqa: B905
            try:
                board = from_stacks(position, turn="white", last_moved=last_moved)
            except HiveError as error:
                if expected is None:
                    continue
                raise DisagreementError(f"only the core refuses {position}: {error}") from None
            if expected is None:
                raise disagreement(board, "whether it is a position", "it is", "it isn't")
            if asked is None:
                moves = board.legal_moves()
                found, wanted = (board.legal_move_count(), board.pinned()), (len(expected), pinned)
                if found != wanted and len(moves) == len(expected):
                    raise disagreement(board, "the count and the pinned pieces", found, wanted)
            else:
                moves = []
                for piece in asked:
                    moves += board.moves_of(piece)
            if len(moves) != len(expected) or expected != set(map(number, moves)):
                raise move_disagreement(board, moves, expected, orientation)
        counts["comparisons"] += len(cases)
    return counts


def move_disagreement(board, moves, expected, orientation):
    extra = [move for move in moves if NUMBERS[orientation][move] not in expected]
    missing = [
        Move(PIECES[n // 10_000], turned(Hex(n // 100 % 100 - 50, n % 100 - 50), orientation))
        if n >= 0
        else Move.PASS
        for n in expected.difference(NUMBERS[orientation][move] for move in moves)
    ]
    counts = f"moves ({len(moves)} against {len(expected)})"
    return disagreement(board, counts, f"only {extra}", f"only {missing}")


def disagreement(board, topic, core, expected):
    return DisagreementError(
        f"core ({hive_core.backend()}) and reference disagree on {topic}\n"
        f"{board.position_string()}\n{board}\ncore:      {core}\nreference: {expected}"
    )


# Every shape


def normal_form(cells):
    """The same for all shifts, turns and mirror images of a shape."""
    forms = []
    for orientation in ORIENTATIONS:
        placed = sorted([turned(cell, orientation) for cell in cells])
        q0, r0 = placed[0]
        forms.append([(q - q0, r - r0) for q, r in placed])
    return tuple(min(forms))


@cache
def shapes(size):
    """Each shape of so many cells, once."""
    found = {((0, 0),)}
    if size > 1:
        found = {
            normal_form([*shape, cell])
            for shape in shapes(size - 1)
            for cell in {near for cell in shape for near in neighbors(cell)}.difference(shape)
        }
    if len(found) != POLYHEXES[size - 1]:
        raise DisagreementError(f"{len(found)} shapes of {size} cells, not {POLYHEXES[size - 1]}")
    return [tuple(map(Hex._make, shape)) for shape in sorted(found)]


MOVERS = [Piece(name) for name in ("wQ", "wS1", "wB1", "wG1", "wA1", "wM", "wL", "wP")]
BYSTANDERS = [piece for piece in PIECES if piece.color == "black" and piece is not Piece.bQ]


def shape_cases(cells, random):
    """Each bug of White's on each cell. The rest are Black's, at random, but for White's Queen."""
    for place, cell in enumerate(cells):
        # The first and last cells of a shape are on its edge, where the Queen isn't surrounded.
        queens_place = len(cells) - 1 if place == 0 else 0
        beside = [other for other, near in enumerate(cells) if near in neighbors(cell)]
        pieces = random.sample(BYSTANDERS, len(cells))
        pieces[queens_place] = Piece.wQ
        for mover in MOVERS:
            stacks = [(piece,) for piece in pieces]
            if mover is Piece.wQ:
                stacks[queens_place] = (next(p for p in BYSTANDERS if p not in pieces),)
                stacks[place] = (mover,)
                yield answered(cells, tuple(stacks))
            else:
                stacks[place] = (mover,)
                thrown = [pieces[other] for other in beside if mover[1] in "MP"]
                yield answered_for((mover, *thrown), cells, tuple(stacks))


def shape_families(size, first):
    chosen = shapes(size)[first : first + SHAPES_A_PART]
    random = Random(f"{size} {first}")
    return [(cells, list(shape_cases(cells, random))) for cells in chosen]


# Every pattern of heights

RING = neighbors(CENTRE)
OUTER_RING = sorted({far for near in RING for far in neighbors(near)} - {CENTRE, *RING})
CLIMBERS = [Piece(name) for name in ("bB1", "bB2", "bM", "wB1", "wB2", "wM")]
# Black's come first, so that the mover's neighbours can have moved last.
GROUNDED = [*sorted(piece for piece in PIECES if piece[1] in "SGA"), Piece.bL, Piece.bP]
CENTRES = [("wB1", level) for level in range(4)] + [("wM", level) for level in range(4)]
CENTRES += [("wL", 0), ("wP", 0)]


def height_stacks(mover, level, heights, is_joined, stunned_side, lender):
    """The stacks by cell, or None if there are too few climbers. Ground pieces never run out.

    `lender` is a side and a piece for it. An outer ring joins the neighbours, so none is pinned.
    """
    climbers = [piece for piece in CLIMBERS if piece is not mover]
    if sum(max(0, height - 1) for height in (*heights, level)) > len(climbers):
        return None
    grounded = [piece for piece in GROUNDED if not lender or piece is not lender[1]]
    stacks = {}
    for side in sorted(range(6), key=lambda side: side != stunned_side):
        if height := heights[side]:
            bottom = lender[1] if lender and lender[0] == side else grounded.pop(0)
            stacks[RING[side]] = (bottom, *reversed([climbers.pop(0) for _ in range(height - 1)]))
    below = [grounded.pop(0), *climbers[: level - 1]] if level else []
    stacks[CENTRE] = (*below, mover)
    if is_joined:
        spare = [
            Piece.wQ,
            Piece.bQ,
            *grounded,
            *(p for p in (Piece.wL, Piece.wP) if p is not mover),
        ]
        return stacks | {cell: (piece,) for cell, piece in zip(OUTER_RING, spare, strict=False)}
    return with_queens(stacks)


def with_queens(stacks):
    """The Queens go in a line beyond a neighbour. With no neighbour, White's is under the mover."""
    for side, cell in enumerate(RING):
        if cell in stacks:
            beyond = neighbors(cell)[side]
            return stacks | {beyond: (Piece.wQ,), neighbors(beyond)[side]: (Piece.bQ,)}
    stack = stacks[CENTRE]
    return {CENTRE: (Piece.wQ, *stack[1:])} if len(stack) > 1 else stacks


def height_families(mover, level, first_heights, top):
    """A Mosquito on the ground also has a Pillbug, and a Ladybug, as each lone neighbour."""
    mover, families = Piece(mover), []
    for rest in product(range(top + 1), repeat=6 - len(first_heights)):
        heights = (*first_heights, *rest)
        lenders = [None]
        if mover is Piece.wM and level == 0:
            lone = [side for side in range(6) if heights[side] == 1]
            lenders += product(lone, (Piece.bP, Piece.bL))
        occupied = [side for side in range(6) if heights[side]]
        for is_joined in (False, True) if occupied else (False,):
            cells, cases = None, []
            for lender, side in product(lenders, [None, *occupied]):
                if stacks := height_stacks(mover, level, heights, is_joined, side, lender):
                    cells = sorted(stacks)
                    last_moved = None if side is None else stacks[RING[side]][-1]
                    cases.append(answered(cells, tuple(map(stacks.get, cells)), last_moved))
            if cases:
                families.append((cells, cases))
    return families


# Random positions


def facts(board, is_thorough, choice):
    """What both boards must say alike. Moves are numbers, since those pickle quickly."""
    moves = board.legal_moves()
    found = {
        "moves": list(map(NUMBERS[0].__getitem__, moves)),
        "count": board.legal_move_count() if isinstance(board, Board) else len(moves),
        "pinned": board.pinned(),
        "stunned": board.stunned,
        "outcome": board.outcome,
        "ply": board.ply,
    }
    if is_thorough:
        found |= {"text": board.position_string(), "mobility": list(board.mobility())}
        if moves:
            board.push(moves[choice % len(moves)])
            found |= {f"{name}, a move on": fact for name, fact in facts(board, False, 0).items()}
            board.pop()
    return found


def random_cases(seed, count):
    """The arguments of `from_stacks`, and the reference's facts, or None where it refuses them.

    A position whose last moved piece is refused comes again without one. It counts once.
    """
    random, cases = Random(seed), []
    for number in range(count):
        arguments = random_set_up(random, GAME_TYPES)._asdict()
        arguments["tournament"] = random.random() < 0.5
        asked = number % 10 == 0, random.randrange(1000)
        for each in (arguments, arguments | {"last_moved": None}):
            try:
                board = reference.Board.from_stacks(**each)
            except HiveError:
                cases.append((each, asked, None))
            else:
                cases.append((each, asked, facts(board, *asked)))
                break
    return cases


def check_random(cases):
    for arguments, asked, expected in cases:
        try:
            board = Board.from_stacks(**arguments)
        except HiveError as error:
            if expected is None:
                continue
            raise DisagreementError(f"only the core refuses {arguments}: {error}") from None
        if expected is None:
            raise disagreement(board, f"whether {arguments} is a position", "it is", "it isn't")
        if (found := facts(board, *asked)) != expected:
            name = next(name for name in expected if found.get(name) != expected[name])
            raise disagreement(board, name, found.get(name), expected[name])
        text = board.position_string()
        if (again := Board(text)).stacks() != arguments["stacks"] or again.key != board.key:
            raise disagreement(board, "the position string", again.stacks(), arguments["stacks"])
    return Counter(comparisons=len(cases))


def random_counts(cases):
    counts = Counter(refused=sum(expected is None for _, _, expected in cases))
    for arguments, _, expected in cases:
        if expected:
            stacks = arguments["stacks"]
            counts["positions"] += 1
            counts["moves"] += len(expected["moves"])
            counts["with a stack"] += max(map(len, stacks.values())) > 1
            counts["with a hole"] += hole_count(set(stacks)) > 0
            counts["with a stunned piece"] += expected["stunned"] is not None
            counts[f"over {NARROW} cells wide"] += span(stacks) > NARROW
    return counts


# Parts, and running them


def parts_of(proof, *, cells=10, height=3, positions=1_000_000) -> Iterator[tuple]:
    """Each part is the proof's name, then arguments that say all about its cases."""
    if proof == "shapes":
        for size in range(1, cells + 1):
            yield from ((proof, size, n) for n in range(0, POLYHEXES[size - 1], SHAPES_A_PART))
    elif proof == "heights":
        for (mover, level), two in product(CENTRES, product(range(height + 1), repeat=2)):
            if level <= height:
                yield proof, mover, level, two, height
    else:
        for first in range(0, positions, POSITIONS_A_PART):
            yield proof, first, min(POSITIONS_A_PART, positions - first)


def prepared(part):
    """The reference's half of a part: the function for the core's half, its argument and counts."""
    proof, *arguments = part
    if proof == "random":
        cases = random_cases(*arguments)
        return check_random, cases, random_counts(cases)
    families = (shape_families if proof == "shapes" else height_families)(*arguments)
    answers = [case.moves for _, cases in families for case in cases]
    counts = Counter(refused=answers.count(None), moves=sum(map(len, filter(None, answers))))
    counts["positions"] = len(answers) - counts["refused"]
    counts["shapes" if proof == "shapes" else "patterns"] = len(families)
    return check_families, families, counts


def timed(check, cases):
    start = process_time()
    return check(cases), process_time() - start


class Backends(ExitStack):
    """A process for each back end that this processor runs."""

    def __init__(self):
        super().__init__()
        self.pools, before = {}, os.environ.get("HIVE_CORE_BACKEND")
        for name in available_backends():
            # A back end is chosen on import, by the variable that the new process inherits.
            os.environ["HIVE_CORE_BACKEND"] = name
            pool = self.enter_context(ProcessPoolExecutor(1, get_context("spawn")))
            assert pool.submit(backend_name).result() == name
            self.pools[name] = pool
        del os.environ["HIVE_CORE_BACKEND"]
        os.environ.update({"HIVE_CORE_BACKEND": before} if before else {})

    def prove(self, part):
        """The counts of one part. Raises `DisagreementError`."""
        start = process_time()
        check, cases, counts = prepared(part)
        for name, pool in self.pools.items():
            checked, seconds = pool.submit(timed, check, cases).result()
            counts[f"comparisons on {name}"] = checked["comparisons"]
            counts["CPU seconds"] += seconds
        counts["CPU seconds"] += process_time() - start
        return counts


def backend_name():
    return hive_core.backend()


def available_backends():
    """The fastest, which is the one chosen when none is named, and the portable one."""
    program = [sys.executable, "-c", "import hive_core; print(hive_core.backend())"]
    fastest = subprocess.check_output(
        program, env=os.environ | {"HIVE_CORE_BACKEND": ""}, text=True
    )
    return list(dict.fromkeys([fastest.strip(), "portable"]))


def fingerprint():
    """Of the code under test and of this file. A ledger's lines count only for the same code."""
    package = Path(hive_core.__file__).parent
    sources = sorted([*package.glob("reference/*.py"), *package.glob("_sampling/*.py")])
    files = [Path(_native.__file__), Path(__file__), *sources]
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()[:16]


def read_ledger(ledger, code):
    """The counts of each part that is done. A line that was cut short is done again."""
    done = {}
    for line in ledger.read_text("utf-8").splitlines() if ledger and ledger.exists() else ():
        try:
            entry = json.loads(line)
        except ValueError:
            continue
        if entry["code"] == code:
            done[entry["part"]] = entry["counts"]
    return done


def share(text):
    number, count = map(int, text.split("/"))
    if not 1 <= number <= count:
        raise ValueError(text)
    return slice(number - 1, None, count)


PROOFS = ("shapes", "heights", "random")


def parse(words):
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    add = parser.add_argument
    add("proofs", nargs="*", metavar="PROOF", help=f"{', '.join(PROOFS)} (default: all)")
    add("--cells", type=int, default=10, choices=range(1, 13), metavar="N", help="(default: 10)")
    add("--height", type=int, default=3, choices=range(1, 4), metavar="N", help="(default: 3)")
    add("--positions", type=int, default=1_000_000, metavar="N", help="(default: 1000000)")
    add("--ledger", type=Path, metavar="FILE", help="where to note the parts that are done")
    add("--share", type=share, default="1/1", metavar="K/N", help="do the Kth of every N parts")
    arguments = parser.parse_args(words)
    if unknown := set(arguments.proofs).difference(PROOFS):
        parser.error(f"no such proof: {', '.join(sorted(unknown))}")
    return arguments


def main(words=None):
    arguments, code = parse(words), fingerprint()
    sizes = {name: getattr(arguments, name) for name in ("cells", "height", "positions")}
    ledger, done = arguments.ledger, {}
    with Backends() as backends:
        for proof in arguments.proofs or PROOFS:
            parts = list(parts_of(proof, **sizes))
            done |= read_ledger(ledger, code)
            for part in parts[arguments.share]:
                if (name := repr(part)) not in done:
                    done[name] = backends.prove(part)
                    if ledger:
                        entry = json.dumps({"code": code, "part": name, "counts": done[name]})
                        with ledger.open("a", encoding="utf-8") as file:
                            file.write(f"\n{entry}")
            done |= read_ledger(ledger, code)
            report(proof, [done.get(repr(part)) for part in parts])


def report(proof, results):
    finished = [Counter(counts) for counts in results if counts is not None]
    print(f"{proof}: no disagreement in {len(finished)} of {len(results)} parts")
    for name, count in sum(finished, Counter()).items():
        print(f"{count:>14,.0f}  {name}", flush=True)


if __name__ == "__main__":
    try:
        main()
    except DisagreementError as error:
        sys.exit(str(error))
