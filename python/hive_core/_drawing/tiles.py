"""The pieces: a tile, a stack, and a side's hand.

Each tile has its own background and outline, so that it is legible on a page of any colour.
"""

from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import NamedTuple

from hive_core._drawing.geometry import Point, hexagon
from hive_core._drawing.icons import icon
from hive_core._values import Bug, Color, Piece

HAND_PITCH = 64
FONT = "system-ui,'Segoe UI',Helvetica,Arial,sans-serif"


class _Paint(NamedTuple):
    face: str
    edge: str
    outline: str
    text: str


_PAINTS = {
    Color.WHITE: _Paint(face="#fbf4e2", edge="#d9caa5", outline="#a8976e", text="#4a4130"),
    Color.BLACK: _Paint(face="#292c33", edge="#14161a", outline="#737a88", text="#dfe2e8"),
}
# Each bug's colour on a white tile, and on a black one.
_INKS = {
    Bug.QUEEN: ("#c47f00", "#ffc83d"),
    Bug.SPIDER: ("#7d4526", "#d9976a"),
    Bug.BEETLE: ("#7446b5", "#bb98f5"),
    Bug.GRASSHOPPER: ("#31852f", "#74d162"),
    Bug.ANT: ("#1a6fc4", "#62b2ff"),
    Bug.MOSQUITO: ("#5d6570", "#c0c7d1"),
    Bug.LADYBUG: ("#cc2f2f", "#ff6f66"),
    Bug.PILLBUG: ("#0b8a88", "#45d6cd"),
}
_TILE = hexagon(46.5)
_CHIP = hexagon(18.5)
# Where the covered pieces are drawn, around the top piece. The tallest stack covers six.
_CHIP_PLACES = [Point(*p) for p in [(27, -25), (-2, -39), (-30, -25), (-35, 6), (-22, 33), (35, 6)]]


def definitions(pieces: Iterable[Piece]) -> str:
    """The `<defs>` that drawings of these pieces refer to."""
    one_of_each = {piece[:2]: piece for piece in sorted(pieces)}
    return f"<defs>{''.join(map(_definition, one_of_each.values()))}</defs>"


def tile(piece: Piece) -> str:
    """A piece with its number, about the origin."""
    digit = _text(piece[2:], Point(0, 38), 17, _PAINTS[piece.color].text) if piece[2:] else ""
    return _blank(piece) + digit


def stack(pieces: Sequence[Piece], at: Point) -> str:
    """The top piece of a cell. On a stack it is smaller, and stands on the piece below."""
    top = pieces[-1]
    drawing = tile(top)
    if len(pieces) > 1:
        drawing = f'<g transform="translate(0 -1)scale(.82)">{drawing}</g>'
    base = _slab(pieces[-2].color) if len(pieces) > 1 else ""
    return (
        f'<g class="upright" transform="translate({at})">'
        f"<title>{' on '.join(reversed(pieces))}</title>"
        f'{base}<g data-piece="{top}">{drawing}</g></g>'
    )


def covered(pieces: Sequence[Piece], at: Point) -> str:
    """A small named tile for each piece under the top one, anticlockwise from the highest."""
    chips = "".join(
        f'<g data-covered="{piece}" transform="translate({place})">'
        f'<path d="{_CHIP}" fill="{_PAINTS[piece.color].face}" stroke="{_ink(piece)}" '
        f'stroke-width="2"/>{_text(piece[1:], Point(0, 6), 17, _ink(piece))}</g>'
        for piece, place in zip(pieces[-2::-1], _CHIP_PLACES, strict=False)
    )
    return f'<g class="upright" transform="translate({at})">{chips}</g>'


def hand(pieces: Sequence[Piece], middle: Point) -> str:
    """A row of unplaced pieces: a small tile for each bug, with a count if there are several."""
    kinds = [list(alike) for _, alike in groupby(pieces, lambda piece: piece.bug)]
    drawings = []
    for index, alike in enumerate(kinds):
        at = Point(middle.x + (index - (len(kinds) - 1) / 2) * HAND_PITCH, middle.y)
        paint = _PAINTS[alike[0].color]
        times = _text(f"&#215;{len(alike)}", Point(25, 43), 21, paint.text)
        count = (
            f'<rect x="3" y="21" width="44" height="29" rx="14.5" fill="{paint.face}" '
            f'stroke="{paint.outline}" stroke-width="2"/>{times}'
        )
        drawings.append(
            f'<g data-hand="{" ".join(alike)}" transform="translate({at})scale(.64)">'
            f"<title>In hand: {', '.join(alike)}</title>"
            f"{_blank(alike[0])}{count if len(alike) > 1 else ''}</g>"
        )
    return "".join(drawings)


def _definition(piece: Piece) -> str:
    drawing = icon(piece.bug, _ink(piece), _PAINTS[piece.color].face)
    place = "translate(0 -7)scale(.98)" if piece[2:] else "translate(0 -1.5)scale(1.04)"
    return f'<g id="hive-{piece[:2]}">{_slab(piece.color)}<g transform="{place}">{drawing}</g></g>'


def _blank(piece: Piece) -> str:
    return f'<use xlink:href="#hive-{piece[:2]}"/>'


def _slab(color: Color) -> str:
    paint = _PAINTS[color]
    return (
        f'<g stroke="{paint.outline}" stroke-width="1.3">'
        f'<path d="{_TILE}" transform="translate(0 2.5)" fill="{paint.edge}"/>'
        f'<path d="{_TILE}" transform="translate(0 -1.5)" fill="{paint.face}"/></g>'
    )


def _ink(piece: Piece) -> str:
    return _INKS[piece.bug][piece.color is Color.BLACK]


def _text(text: str, at: Point, size: int, paint: str) -> str:
    return (
        f'<text x="{at.x}" y="{at.y}" font-size="{size}" font-weight="700" '
        f'text-anchor="middle" fill="{paint}">{text}</text>'
    )
