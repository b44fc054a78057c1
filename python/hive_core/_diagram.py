"""The text diagram of a position."""

from collections.abc import Callable

from hive_core._values import Hex, Piece

# Each row is shifted by half a cell, and a cell holds a name, its stack mark and a margin.
_HALF_CELL = 3


def diagram(
    stacks: dict[Hex, tuple[Piece, ...]], *, style: Callable[[Hex, str], str] | None = None
) -> str:
    """Draw the hive with east to the right, and a dot on each empty cell that touches it.

    A stack shows its top piece and a `*`; a line below the picture lists what lies under it.
    `style(cell, text)` may change or colour a cell's text, but must keep its visible width.
    """
    if not stacks:
        return "(empty board)"
    cells = sorted(
        {near for cell in stacks for near in (cell, *cell.neighbors())},
        key=lambda cell: (cell.r, cell.q),
    )
    margin = min(map(_column, cells))
    rows: dict[int, str] = {}
    widths: dict[int, int] = {}
    notes = []
    for cell in cells:
        stack = stacks.get(cell, ())
        text = _label(stack)
        start = _column(cell) - margin + (0 if stack else 1)
        padding = " " * (start - widths.get(cell.r, 0))
        rows[cell.r] = rows.get(cell.r, "") + padding + (style(cell, text) if style else text)
        widths[cell.r] = start + len(text)
        if len(stack) > 1:
            notes.append("* " + " on ".join(reversed(stack)))
    return "\n".join([*rows.values(), *([""] if notes else []), *notes])


def _column(cell: Hex) -> int:
    return (2 * cell.q + cell.r) * _HALF_CELL


def _label(stack: tuple[Piece, ...]) -> str:
    if not stack:
        return "."
    return f"{stack[-1]}*" if len(stack) > 1 else str(stack[-1])
