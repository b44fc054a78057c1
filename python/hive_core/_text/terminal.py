"""A position as a terminal shows it: the diagram in colour, the hands and the state of play."""

import os
from collections.abc import Collection
from typing import TextIO

from hive_core._native import Board
from hive_core._text.narration import last_step, status
from hive_core._values import Bug, Color, Hex, Piece

# Colours from the 256-colour palette. Each piece sets its background, so it suits any theme.
_GROUNDS = {Color.WHITE: 230, Color.BLACK: 236}
# Each bug's colour on a white piece, and on a black one.
_INKS = {
    Bug.QUEEN: (130, 220),
    Bug.SPIDER: (94, 173),
    Bug.BEETLE: (91, 141),
    Bug.GRASSHOPPER: (28, 77),
    Bug.ANT: (25, 75),
    Bug.MOSQUITO: (240, 250),
    Bug.LADYBUG: (160, 203),
    Bug.PILLBUG: (30, 44),
}
_UNDERLINED = "4"
_FAINT = "2"
_LEFT = "1;38;5;208"
_LEGAL = "1;38;5;33"


def takes_color(stream: TextIO) -> bool:
    """Whether the stream is a terminal whose user hasn't turned colour off."""
    return stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def position(board: Board, *, color: bool, destinations: Collection[Hex] = ()) -> str:
    """Describe the board. An empty cell among `destinations` is drawn as `o`."""
    stacks, last = board.stacks(), last_step(board)

    def paint(text: str, *codes: str) -> str:
        return f"\x1b[{';'.join(codes)}m{text}\x1b[0m" if color else text

    def style(cell: Hex, text: str) -> str:
        if cell in stacks:
            moved = [_UNDERLINED] if last and cell == last.end else []
            return paint(text, _codes(stacks[cell][-1]), *moved)
        if cell in destinations:
            return paint("o", _LEGAL)
        return paint(text, _LEFT if last and cell == last.start else _FAINT)

    lines = [Board._draw_diagram(stacks, style), ""]
    if climbs := sorted(stacks[cell][-1] for cell in destinations if cell in stacks):
        lines.append(f"Can climb onto: {' '.join(climbs)}")
    for side in Color:
        held = " ".join(paint(piece, _codes(piece)) for piece in board.hand(side))
        lines.append(f"{side.title()} holds: {held or 'nothing'}")
    lines.append(
        f"After ply {board.ply} ({last.text}). {status(board)}." if last else f"{status(board)}."
    )
    return "\n".join(lines)


def _codes(piece: Piece) -> str:
    return f"1;48;5;{_GROUNDS[piece.color]};38;5;{_INKS[piece.bug][piece.color is Color.BLACK]}"
