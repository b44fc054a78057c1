"""What is drawn over and beside the pieces, in colours that show on white and on black."""

import math

from hive_core._drawing.geometry import Point, hexagon
from hive_core._drawing.shapes import COLORS
from hive_core._drawing.tiles import tile
from hive_core._values import Piece

_LAST = "#f2790f"
_LEGAL = "#2f8fe8"
_ARROW = COLORS["green"]
_PIN = "#d6336c"
_RING = hexagon(49.5)
_CELL = hexagon(42)


def arrival(at: Point) -> str:
    """A ring around the piece that moved last."""
    return _mark("last", at, f'<path d="{_RING}" fill="none" stroke="{_LAST}" stroke-width="5"/>')


def departure(at: Point) -> str:
    """The cell that the last move left."""
    paint = f'fill="{_LAST}" fill-opacity=".12" stroke="{_LAST}" stroke-width="2.5"'
    return _mark("left", at, f'<path d="{_CELL}" {paint} stroke-dasharray="7 6.6"/>')


def destination(at: Point, *, occupied: bool) -> str:
    """A cell that a legal move reaches."""
    fill = "none" if occupied else _LEGAL
    outline = f'<path d="{_CELL}" fill="{fill}" fill-opacity=".14" stroke="{_LEGAL}"'
    if occupied:
        return _mark("legal", at, f'{outline} stroke-width="5"/>')
    return _mark("legal", at, f'{outline} stroke-opacity=".5"/><circle r="8" fill="{_LEGAL}"/>')


def pin(at: Point) -> str:
    """A padlock on a pinned piece."""
    return _mark(
        "pinned",
        at,
        '<g transform="translate(-26 23)">'
        f'<circle r="11.5" fill="{_PIN}" stroke="#fff" stroke-width="1.2"/>'
        '<path d="M-3-1V-3.5A3 3 0 0 1 3-3.5V-1" fill="none" stroke="#fff" stroke-width="1.8"/>'
        '<rect x="-5.2" y="-1.5" width="10.4" height="7.8" rx="1.5" fill="#fff"/></g>',
    )


def placement(piece: Piece, at: Point, *, occupied: bool) -> str:
    """A small piece on the cell where it would be placed, or at its corner if another is there."""
    paint = f'fill="{_ARROW}" fill-opacity=".25" stroke="{_ARROW}" stroke-width="5"'
    drawing = f'<path d="{_CELL}" {paint}/><g transform="scale(.62)">{tile(piece)}</g>'
    if occupied:
        paint = f'fill="{_ARROW}" stroke="#fff" stroke-width="2"'
        badge = f'<path d="{_RING}" {paint}/><g transform="scale(.8)">{tile(piece)}</g>'
        drawing = f'<g transform="translate(29 -26)scale(.54)">{badge}</g>'
    return _mark("placement", at, drawing)


def arrow(tail: Point, head: Point, color: str) -> str:
    """An arrow between two cells, or a circle if they are the same."""
    if tail == head:
        circle = f'<circle r="37" fill="none" stroke="{COLORS[color]}" stroke-width="6"/>'
        return _mark("circle", head, circle)
    tip = round(math.dist(tail, head)) - 6
    neck = tip - 27
    angle = math.degrees(math.atan2(head.y - tail.y, head.x - tail.x))
    return _mark(
        "arrow",
        tail,
        f'<path d="M26-5.5H{neck}V-16L{tip} 0L{neck} 16V5.5H26A5.5 5.5 0 0 1 26-5.5Z" '
        f'transform="rotate({angle:z.2f})" fill="{COLORS[color]}" stroke="#fff" stroke-width="1.5" '
        'stroke-linejoin="round" opacity=".9"/>',
    )


def _mark(kind: str, at: Point, drawing: str) -> str:
    return f'<g data-mark="{kind}" transform="translate({at})">{drawing}</g>'
