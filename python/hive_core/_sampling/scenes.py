"""Random set-up positions, each built around a scene: a pattern that is rare in random play."""

from collections.abc import Callable, Sequence
from functools import cache
from random import Random

from hive_core import Color, Hex, Piece
from hive_core._sampling.set_ups import CLIMBERS, SetUp
from hive_core._sampling.shapes import NARROW, arcs_around, neighbors

_CENTRE = Hex(0, 0)


@cache
def _pieces_of(game: str) -> tuple[Piece, ...]:
    bugs = "QSBGA" + game.partition("+")[2]
    return tuple(piece for piece in Piece if piece[1] in bugs)


class _Builder:
    """A hive that is being laid out, and the pieces that are left for it."""

    def __init__(self, random: Random, game: str, size: int) -> None:
        self.random = random
        self.turn = random.choice((Color.WHITE, Color.BLACK))
        self.stacks: dict[Hex, tuple[Piece, ...]] = {}
        self.cells: list[Hex] = []
        self.hand = list(_pieces_of(game))
        random.shuffle(self.hand)
        self.room = min(size, len(self.hand))
        self.keep_empty: set[Hex] = set()
        self.sides = self._sides()
        """The directions, turned and mirrored at random, so that scenes face every way."""

    def _sides(self) -> list[int]:
        first, way = self.random.randrange(6), self.random.choice((1, -1))
        return [(first + way * side) % 6 for side in range(6)]

    def step(self, cell: Hex, side: int) -> Hex:
        return neighbors(cell)[self.sides[side % 6]]

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def put(self, cell: Hex, bugs: str = "", *, own: bool = False) -> None:
        """Add a piece on top of the cell: one of these bugs and the mover's, if the hand allows.

        A piece that would leave the hive in two parts, or one too many, is left out.
        """
        stack = self.stacks.get(cell, ())
        if not self.room or (self.cells and not stack and not self._touches(cell)):
            return
        fitting = [piece for piece in self.hand if piece[1] in CLIMBERS] if stack else self.hand
        if not fitting:
            return
        side = self.turn[0] if own else "wb"
        wanted = (piece for piece in fitting if piece[1] in bugs and piece[0] in side)
        piece = next(wanted, fitting[0]) if bugs else fitting[0]
        self.hand.remove(piece)
        self.room -= 1
        self.stacks[cell] = (*stack, piece)
        if not stack:
            self.cells.append(cell)

    def pile(self, cell: Hex, height: int) -> None:
        """Stack the cell up to this height. The bottom piece is a non-climber, to save climbers."""
        for _ in range(height - len(self.stacks.get(cell, ()))):
            self.put(cell, "QSGALP")

    def _touches(self, cell: Hex) -> bool:
        return not self.stacks.keys().isdisjoint(neighbors(cell))

    def free_cell(self) -> Hex:
        """An empty cell beside the hive, more often one that touches much of it."""
        while self.cells:
            cell = self.random.choice(neighbors(self.random.choice(self.cells)))
            if cell not in self.stacks and (cell not in self.keep_empty or self.chance(0.02)):
                return cell
        return _CENTRE

    def enter_queen(self, color: Color) -> None:
        """Until a side's Queen is placed it can't move, and so can't have moved last."""
        queen = Piece(color[0] + "Q")
        if queen in self.hand:
            self.hand.remove(queen)
            self.hand.insert(0, queen)
            self.put(self.free_cell())

    def grow(self, rate: Callable[[set[Hex], Hex], float] | None, climbing: float) -> None:
        """Add the remaining pieces, each on the best of a few free cells, or on top."""
        while self.room:
            if self.cells and self.chance(climbing):
                self.put(self.random.choice(self.cells))
            elif rate:
                cells = set(self.cells)
                choices = (self.free_cell() for _ in range(3))
                self.put(max(choices, key=lambda cell: rate(cells, cell)))
            else:
                self.put(self.free_cell())


def _open_ground(hive: _Builder) -> None:
    """No particular pattern: the hive just grows at random."""


def _gate_of_stacks(hive: _Builder) -> None:
    """One of the mover's climbers or throwers, facing a step between two stacks."""
    bug, beyond = hive.random.choice("BMLLPP"), hive.step(_CENTRE, 0)
    level = hive.random.choice((0, 0, 0, 1, 1, 2)) if bug in CLIMBERS else 0
    height = hive.random.choice((0, 1, 1, 1, 2) if bug in CLIMBERS else (0, 1, 1))
    hive.pile(_CENTRE, level)
    hive.put(_CENTRE, bug, own=True)
    for side in (1, -1):
        hive.pile(hive.step(_CENTRE, side), hive.random.choice((2, 2, 2, 2, 3)))
    hive.pile(beyond, height)
    if bug == "L":
        hive.put(hive.step(beyond, 0), "QSGAP")
    if not height:
        hive.keep_empty.add(beyond)
        hive.put(hive.step(_CENTRE, 2), "QSGAL")


def _tower(hive: _Builder) -> None:
    hive.pile(_CENTRE, hive.random.randint(2, 7))


def _wall(hive: _Builder, hollow: list[Hex], door: Hex | None) -> None:
    """Pieces on all the cells round the hollow but the door."""
    hive.keep_empty.update([*hollow, door] if door else hollow)
    wall = [near for cell in hollow for near in neighbors(cell) if near not in hive.keep_empty]
    # `put` skips a cell that doesn't touch the hive yet, so it takes several passes to fill them
    # all.
    for cell in wall * 4:
        if cell not in hive.stacks:
            hive.put(cell, hive.random.choice(("", "", "Q", "GL")), own=True)


def _ring(hive: _Builder) -> None:
    """A wall round a hole of one to three cells. With a piece missing, it is a gated pocket."""
    hole = [_CENTRE, hive.step(_CENTRE, 0), hive.step(_CENTRE, 1)]
    hole = hole[: hive.random.choice((1, 1, 1, 1, 1, 2, 3))]
    _wall(hive, hole, hive.step(_CENTRE, 4) if hive.chance(0.4) else None)
    hive.put(hive.random.choice((hive.free_cell(), hive.free_cell(), _CENTRE)), "AS", own=True)


def _bay(hive: _Builder) -> None:
    """A piece at the mouth of a bay, where paths can loop and steps can lose touch."""
    hollow, door = [_CENTRE, hive.step(_CENTRE, 0)], hive.step(_CENTRE, 1)
    _wall(hive, hollow, door)
    outside = hive.step(door, hive.random.choice((1, 2)))
    if hive.chance(0.5):
        hive.put(hive.random.choice([*hollow, outside]), hive.random.choice("SSSSSQB"), own=True)
    else:
        hive.put(outside, "B", own=True)
        hive.keep_empty.update(neighbors(outside))


def _throw(hive: _Builder) -> None:
    """A thrower of the mover's amid a few pieces, among them often the other side's Pillbug."""
    thrower = hive.random.choice("PPM")
    hive.put(_CENTRE, thrower, own=True)
    sides = hive.random.sample(range(6), hive.random.randint(1, 4))
    for side in sides:
        is_lender = side == sides[0] and (thrower == "M" or hive.chance(0.5))
        hive.put(hive.step(_CENTRE, side), "P" if is_lender else "")


def _long_line(hive: _Builder) -> None:
    """Nearly straight, and wider than the core's small window where the pieces allow."""
    cell = _CENTRE
    for _ in range(hive.random.randint(NARROW - 1, NARROW + 8) if hive.chance(0.9) else 28):
        hive.put(cell)
        cell = hive.step(cell, hive.random.choice((0, 0, 0, 0, 0, 1)))


def _wide_ring(hive: _Builder) -> None:
    """A hole with a long tail, so that the large window meets holes too."""
    _ring(hive)
    cell = hive.step(_CENTRE, 3)
    for _ in range(NARROW):
        cell = hive.step(cell, 3)
        hive.pile(cell, 1)


def _many_moves(hive: _Builder) -> None:
    """A thin hive of the other side's pieces, whose long coast the mover's Ants can all walk.

    The mover keeps most other pieces in hand, since each kind there adds a move for each free cell.
    """
    own = [piece for piece in hive.hand if piece.color is hive.turn]
    hive.hand = [piece for piece in hive.hand if piece not in own]
    cell = _CENTRE
    while hive.hand and hive.room:
        hive.put(cell)
        cell = hive.step(cell, hive.random.choice((0, 0, 0, 1)))
    spine, hive.hand = list(hive.cells), own
    ants = [cell for cell in spine if hive.stacks[cell][0][1] == "A"]
    for bug in "MAAAQ" + "".join(hive.random.sample("SBGG", hive.random.randint(0, 4))):
        cells = set(hive.cells)
        bases = ants if bug == "M" and ants else spine
        shore = [near for base in bases for near in neighbors(base) if near not in cells]
        if shore and any(piece[1] == bug for piece in own):
            hive.random.shuffle(shore)
            hive.put(min(shore, key=lambda near: _crowding(cells, near)), bug)
    hive.room = -1  # This cancels the place that is kept for the Queen, so nothing is added.


def _crowding(cells: set[Hex], cell: Hex) -> float:
    return len(cells.intersection(neighbors(cell)))


def _sprawling(cells: set[Hex], cell: Hex) -> float:
    return -_crowding(cells, cell)


# For each scene: the least number of pieces, and how often it is chosen.
_SCENES: dict[Callable[[_Builder], None], tuple[int, int]] = {
    _open_ground: (1, 3),
    _gate_of_stacks: (8, 8),
    _tower: (5, 1),
    _ring: (8, 3),
    _bay: (9, 5),
    _throw: (5, 3),
    _long_line: (NARROW + 6, 2),
    _wide_ring: (NARROW + 10, 1),
    _many_moves: (24, 1),
}
_WEIGHTS = [weight for _, weight in _SCENES.values()]
_GROWTHS = (None, None, _crowding, _sprawling, arcs_around)


def random_set_up(random: Random, game_types: Sequence[str], max_pieces: int = 28) -> SetUp:
    """A position of one piece or more, reachable in play or not.

    `from_stacks` may refuse its `last_moved`, but always accepts the position without that.
    """
    fullest = max(game_types, key=len)
    game = fullest if random.random() < 0.7 else random.choice(game_types)
    scene = random.choices(list(_SCENES), _WEIGHTS)[0]
    least = min(_SCENES[scene][0], max_pieces)
    size = least + int((max_pieces + 1 - least) * random.random() ** 1.5)
    hive = _Builder(random, game, size)
    hive.room -= 1  # For the Queen.
    scene(hive)
    hive.room += 1
    if hive.chance(0.93):
        hive.enter_queen(hive.turn)
    if hive.chance(0.8):
        hive.enter_queen(hive.turn.other)
    hive.grow(random.choice(_GROWTHS), random.choice((0, 0.1, 0.3)))
    return SetUp(hive.stacks, hive.turn, game, _last_moved(hive))


def _last_moved(hive: _Builder) -> Piece | None:
    """Choose the piece that moved last, most often one beside a thrower, where that matters."""
    if hive.chance(0.25):
        return None
    throwers = [cell for cell, stack in hive.stacks.items() if stack in _THROWERS]
    near = [cell for thrower in throwers for cell in neighbors(thrower) if cell in hive.stacks]
    return hive.stacks[hive.random.choice(near if near and hive.chance(0.8) else hive.cells)][-1]


_THROWERS = {(Piece.wP,), (Piece.bP,), (Piece.wM,), (Piece.bM,)}


def playable_set_up(random: Random, game_types: Sequence[str], max_pieces: int = 28) -> SetUp:
    """A `random_set_up`, tidied, for which `SetUp.board` gives a board."""
    while True:
        set_up = random_set_up(random, game_types, max_pieces).tidied()
        for candidate in (set_up, set_up._replace(last_moved=None)):
            if candidate.board() is not None:
                return candidate
