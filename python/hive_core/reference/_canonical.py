"""Packed moves that mean the same in every rotation and mirror image of a position."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import product

from hive_core._native import Move
from hive_core._values import Bug, Color, Hex
from hive_core.reference._position import Position, anchor_of, pack

_WORD = 2**64


def canonical_packer(position: Position) -> Callable[[Move], int]:
    """A function that packs a move in each orientation of least key, and gives the least number."""
    images = list(_images(position))
    least = min(key for key, _, _ in images)

    def packed(move: Move) -> int:
        if move.piece is None or move.to is None:
            return pack(position, move)
        return min(
            pack(image, Move(move.piece, _turned(move.to, *symmetry)))
            for key, image, symmetry in images
            if key == least
        )

    return packed


def _images(position: Position) -> Iterator[tuple[int, Position, tuple[int, int]]]:
    for mirrors, sixths in product(range(2), range(6)):
        hive = {_turned(cell, mirrors, sixths): stack for cell, stack in position.hive.items()}
        image = replace(position, hive=hive)
        yield _key(image), image, (mirrors, sixths)


def _turned(cell: Hex, mirrors: int, sixths: int) -> Hex:
    q, r = (cell.r, cell.q) if mirrors else cell
    for _ in range(sixths):
        q, r = -r, q + r
    return Hex(q, r)


def _key(position: Position) -> int:
    """Version 1 of `hive_core.Board.key`: a sum over the pieces, of kind and level times cell."""
    anchor = anchor_of(position)

    def cell_number(cell: Hex) -> int:
        return _random(((cell.r - anchor.r) * 64 + cell.q - anchor.q) % 4096)

    total = _random(8193) if position.turn is Color.BLACK else 0
    for cell, stack in position.hive.items():
        for level, piece in enumerate(stack):
            kind = 8 * (piece.color is Color.BLACK) + list(Bug).index(piece.bug)
            total += (_random(4096 + 16 * level + kind) | 1) * cell_number(cell)
    if position.stunned:
        total += (_random(8192) | 1) * cell_number(position.locations[position.stunned])
    return _mix(total % _WORD)


def _random(index: int) -> int:
    return _mix((index + 1) * 0x9E3779B97F4A7C15 % _WORD)


def _mix(bits: int) -> int:
    """SplitMix64's output function."""
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9 % _WORD
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EB % _WORD
    return bits ^ bits >> 31
