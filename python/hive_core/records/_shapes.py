r"""Arrows and circles in PGN: `[%cal GwA1>-bQ,RwQ>wQ\]` and `[%csl GbQ]`.

A record has no coordinates, so a cell is named from a piece, as a move's destination is. A cell
that touches no piece adds its offset from one, as in `wQ@2:-1`, or on an empty board `@2:-1`.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby

from hive_core._drawing.shapes import COLORS, Shape, checked_shape
from hive_core._errors import HiveError
from hive_core._native import Board, Renumbering
from hive_core._text.narration import SPELLINGS
from hive_core._values import Hex, Piece

_PIECE = r"[wb][QSBGAMLP][1-3]?"
_CELL = rf"(?:(?:{_PIECE})?@-?[0-9]{{1,3}}:-?[0-9]{{1,3}}|[-\\/]{_PIECE}|{_PIECE}[-\\/]?)"
_SHAPE = rf"[GRBY]{_CELL}(?:>{_CELL})?"
SHAPES = rf"%c(?:al|sl) {_SHAPE}(?:,{_SHAPE})*+"
_COMMAND = re.compile(rf"\[({SHAPES})\][^\S\n]?")
_COLOR_OF_LETTER = {color[0].upper(): color for color in COLORS}


def shape_commands(shapes: Iterable[Shape], board: Board) -> list[str]:
    """The commands for the shapes on a position, without their brackets."""
    stacks, commands = board.stacks(), []
    for is_circle, run in groupby(shapes, lambda shape: shape.tail == shape.head):
        texts = (
            color[0].upper() + ">".join(_name(end, stacks) for end in dict.fromkeys(ends))
            for *ends, color in ((shape.tail, shape.head, shape.color) for shape in run)
        )
        commands.append(f"%{'csl' if is_circle else 'cal'} {','.join(texts)}")
    return commands


def take_shapes(comment: str) -> tuple[str, list[str]]:
    """The comment without its commands for shapes, and those commands."""
    return _COMMAND.sub("", comment), _COMMAND.findall(comment)


def renamed(command: str, names: Renumbering) -> str:
    """A command with its pieces renumbered. A colour's letter would hide a name in plain text."""
    return re.sub(_PIECE, lambda piece: names.text(piece[0]), command)


def shapes_of(command: str, board: Board) -> list[Shape] | None:
    """What a command draws, or None if it names a piece that isn't on the board, or a far cell."""
    shapes = []
    for text in command.partition(" ")[2].split(","):
        ends = [_cell(name, board) for name in text[1:].split(">")]
        if None in ends:
            return None
        try:
            shape = ends[0], ends[-1], _COLOR_OF_LETTER[text[0]]
            shapes.append(checked_shape(shape, board.stacks()))
        except HiveError:
            return None
    return shapes


def _name(cell: Hex, stacks: Mapping[Hex, Sequence[Piece]]) -> str:
    if cell in stacks:
        return stacks[cell][-1]
    # A neighbour sees the cell in the opposite direction.
    for side, neighbor in enumerate(cell.neighbors()):
        if neighbor in stacks:
            return SPELLINGS[(side + 3) % 6].format(stacks[neighbor][-1])
    offsets = [(cell.q - q, cell.r - r, stack[-1]) for (q, r), stack in sorted(stacks.items())]
    q, r, piece = min(offsets, key=lambda way: max(abs(way[0]), abs(way[1])), default=(*cell, ""))
    return f"{piece}@{q}:{r}"


def _cell(name: str, board: Board) -> Hex | None:
    near, _, offset = name.partition("@")
    piece = near.strip("-\\/")
    places = {str(piece): cell for cell, stack in board.stacks().items() for piece in stack}
    if (cell := (places or {"": Hex(0, 0)}).get(piece)) is None:
        return None
    if offset:
        q, r = map(int, offset.split(":"))
        return Hex(cell.q + q, cell.r + r)
    return cell if near == piece else cell.neighbors()[SPELLINGS.index(near.replace(piece, "{}"))]
