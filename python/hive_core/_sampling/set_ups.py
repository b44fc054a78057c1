"""Positions without a history, as plain data, and the ways to make one smaller."""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from hive_core import Board, Color, Hex, HiveError, Piece
from hive_core._sampling.shapes import neighbors, parts, shore

Stacks = dict[Hex, tuple[Piece, ...]]

CLIMBERS = "BM"
LIKE_PIECES = {piece[:2]: [like for like in Piece if like[:2] == piece[:2]] for piece in Piece}
"""The pieces of each colour and bug, such as `wA`, in the order in which they enter."""
_PREVIOUS = {later: earlier for like in LIKE_PIECES.values() for earlier, later in pairwise(like)}


class SetUp(NamedTuple):
    """The arguments of `Board.from_stacks`, which may refuse them."""

    stacks: Stacks
    turn: Color
    game: str
    last_moved: Piece | None = None
    ply: int | None = None

    @classmethod
    def of(cls, board: Board) -> "SetUp":
        """The board's position without its history."""
        return cls(board.stacks(), board.turn, board.game_type, board.stunned, board.ply)

    def board(self, *, tournament: bool = False) -> Board | None:
        """The board, or None if the game is over or correct programs could differ on its moves.

        They could differ where `from_stacks` makes rulings of its own: on a Queen that is still in
        hand after she was due, a lone piece after the first ply, and pieces of one kind out of
        order.
        """
        try:
            board = Board.from_stacks(**self._asdict(), tournament=tournament)
        except HiveError:
            return None
        present = set(self.pieces())
        is_queen_late = board.ply >= 8 and self.turn[0] + "Q" not in present
        is_alone_late = len(present) == 1 and board.ply != 1
        is_out_of_order = any(_PREVIOUS.get(piece, piece) not in present for piece in present)
        return None if board.outcome or is_queen_late or is_alone_late or is_out_of_order else board

    def pieces(self) -> list[Piece]:
        return [piece for stack in self.stacks.values() for piece in stack]

    def without(self, gone: Piece) -> "SetUp":
        """With one piece back in hand. Parts of the hive that it joined close up, if they can."""
        cell = self._cell_of(gone)
        stacks = self.stacks | {cell: tuple(each for each in self.stacks[cell] if each is not gone)}
        if not stacks[cell]:
            del stacks[cell]
            stacks = _closed_up(stacks, cell)
        last_moved = None if self.last_moved is gone else self.last_moved
        return self._replace(stacks=stacks, last_moved=last_moved, ply=None)

    def displacing(self, mover: Piece, gone: Piece) -> "SetUp":
        """Put `gone` back in hand, and `mover` on its cell, stunned if `gone` was."""
        swap = {mover: gone, gone: mover}
        stacks = {cell: tuple(swap.get(p, p) for p in stack) for cell, stack in self.stacks.items()}
        last_moved = mover if self.last_moved is gone else self.last_moved
        return self._replace(stacks=stacks, last_moved=last_moved).without(gone)

    def tidied(self) -> "SetUp":
        """With like pieces numbered from 1, and the hive on (0, 0)."""
        present = set(self.pieces())
        names = {
            piece: name
            for like in LIKE_PIECES.values()
            for piece, name in zip(filter(present.__contains__, like), like, strict=False)
        }
        first = min(self.stacks, key=lambda cell: cell[::-1], default=Hex(0, 0))
        stacks = {
            Hex(q - first.q, r - first.r): tuple(map(names.__getitem__, stack))
            for (q, r), stack in self.stacks.items()
        }
        return self._replace(stacks=stacks, last_moved=self.last_moved and names[self.last_moved])

    def smaller(self) -> Iterator["SetUp"]:
        """Positions like this one with a piece fewer, the least changed first. Some are invalid."""
        pieces = self.pieces()
        fewer = [self.without(piece) for piece in pieces]
        yield from fewer
        yield from (self.displacing(a, b) for a in pieces for b in pieces if a is not b)
        for set_up in fewer:
            yield from set_up._rearranged()

    def plainer(self, game_types: Iterable[str]) -> Iterator["SetUp"]:
        """Simpler versions: with no stunned piece, the least ply, or fewer expansions."""
        yield self._replace(last_moved=None)
        yield self._replace(ply=None)
        yield from (self._replace(game=game) for game in game_types if len(game) < len(self.game))

    def _rearranged(self) -> Iterator["SetUp"]:
        """Each way to put one lone piece somewhere else."""
        for cell, stack in self.stacks.items():
            if len(stack) == 1:
                rest = {other: pieces for other, pieces in self.stacks.items() if other != cell}
                yield from (self._replace(stacks=rest | {to: stack}) for to in shore(set(rest)))

    def _cell_of(self, piece: Piece) -> Hex:
        return next(cell for cell, stack in self.stacks.items() if piece in stack)


def _closed_up(stacks: Stacks, gap: Hex) -> Stacks:
    """Keep the largest part, and shift each other one by a step, into the gap or up to the rest."""
    largest, *others = sorted(parts(stacks), key=len, reverse=True) or [[]]
    joined = {cell: stacks[cell] for cell in largest}
    for part in others:
        edge = next(cell for cell in neighbors(gap) if cell in part)
        for to in (gap, *neighbors(edge), edge):
            q, r = to.q - edge.q, to.r - edge.r
            shifted = {Hex(cell.q + q, cell.r + r): stacks[cell] for cell in part}
            if joined.keys().isdisjoint(shifted) and len(parts(joined | shifted)) == 1:
                joined |= shifted
                break
        else:
            return stacks
    return joined
