"""The hive as an RGB image, for the render mode "rgb_array" and so for videos."""

import math

import numpy as np
from numpy.typing import NDArray

from hive_core._native import Board

_SIZE = 384
_LARGEST_RADIUS = 36
_BACKGROUND = (128, 140, 132)
_TILES = {"w": (243, 236, 218), "b": (36, 36, 40)}
# Each bug's colour, and the five rows of its letter.
_BUGS = {
    "Q": ((214, 158, 0), "01110 10001 10101 10010 01101"),
    "S": ((166, 98, 52), "01111 10000 01110 00001 11110"),
    "B": ((156, 98, 204), "11110 10001 11110 10001 11110"),
    "G": ((52, 158, 72), "01111 10000 10011 10001 01110"),
    "A": ((48, 132, 220), "01110 10001 11111 10001 10001"),
    "M": ((132, 132, 140), "10001 11011 10101 10001 10001"),
    "L": ((220, 58, 52), "10000 10000 10000 10000 11111"),
    "P": ((24, 168, 164), "11110 10001 11110 10000 10000"),
}


def frame(board: Board) -> NDArray[np.uint8]:
    """The top piece of each stack, scaled to fit a square of a fixed size."""
    image = np.full((_SIZE, _SIZE, 3), _BACKGROUND, np.uint8)
    if not (stacks := board.stacks()):
        return image
    centres = np.array([(math.sqrt(3) * (q + r / 2), 1.5 * r) for q, r in stacks])
    low, high = centres.min(axis=0), centres.max(axis=0)
    radius = min(_LARGEST_RADIUS, _SIZE / ((high - low).max() + 3))
    reach = math.ceil(radius)
    y, x = np.mgrid[-reach:reach, -reach:reach] / radius
    tile = np.maximum(abs(x), abs(x) / 2 + abs(y) * math.sqrt(3) / 2) < 0.82
    rows, columns = (np.floor(axis * 6 + 2.5).astype(int) for axis in (y, x))
    is_in_letter = (np.minimum(rows, columns) >= 0) & (np.maximum(rows, columns) < 5)
    corners = ((centres - (low + high) / 2) * radius + _SIZE / 2 - reach).round().astype(int)
    for (left, top), (*_, piece) in zip(corners, stacks.values(), strict=True):
        color, letter = _BUGS[piece[1]]
        dots = np.array([[dot == "1" for dot in row] for row in letter.split()])
        patch = image[top : top + 2 * reach, left : left + 2 * reach]
        patch[tile] = _TILES[piece[0]]
        patch[is_in_letter & dots[rows % 5, columns % 5]] = color
    return image
