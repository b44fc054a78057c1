"""A game as the data that the page's script shows: a frame for each position.

All drawing is done here, by the code that draws single pictures. A position differs little from
the last, so each SVG element is stored once, and a frame lists its elements by number.
"""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from hive_core._narration import Step, opening, status, step
from hive_core._native import Board, Move
from hive_core._values import Color
from hive_core.records import Game
from hive_core.svg import _tiles
from hive_core.svg._geometry import Box, Point, centre
from hive_core.svg._scene import scene

# The view stands still while the hive stays within this much room, and never shows less than that.
_MOST = Point(1250, 1000)
_LEAST = Point(700, 560)


class Note(NamedTuple):
    """What a review says of a position, and of the move that led to it."""

    expected: float
    score: str
    best: Move | None
    line: Sequence[str]
    verdict: str | None
    sign: str
    remark: str


def frames(game: Game, notes: Sequence[Note]) -> dict[str, Any]:
    """The `elements` and the `frames` of a game. `notes` is empty, or has one for each position."""
    numbers: dict[str, int] = {}

    def store(element: str) -> int:
        return numbers.setdefault(element, len(numbers))

    shown: list[dict[str, Any]] = []
    boxes = []
    for board, last in _positions(game):
        note = notes[board.ply] if notes else None
        elements, box = scene(
            board,
            last=(last.start, last.end) if last else (None, None),
            pinned=True,
            arrows=[note.best] if note and note.best else [],
        )
        frame: dict[str, Any] = {
            "elements": [store(element) for element in elements],
            "hands": [store(_tiles.hand(board.hand(color), Point(0, 0))) for color in Color],
            "status": status(board),
        }
        if last:
            frame["move"] = last.text
        if last and last.start and last.end:
            start, end = centre(last.start), centre(last.end)
            frame["path"] = [round(end.x - start.x), round(end.y - start.y)]
        if board.ply in game.comments:
            frame["comment"] = game.comments[board.ply]
        if note:
            frame["note"] = {name: v for name, v in note._asdict().items() if name != "best"}
        shown.append(frame)
        boxes.append(box)
    for frame, view in zip(shown, _views(boxes), strict=True):
        frame["view"] = view
    return {"elements": list(numbers), "frames": shown}


def _positions(game: Game) -> Iterator[tuple[Board, Step | None]]:
    final = game.board()
    board, last = opening(final), None
    for move in final.history:
        yield board, last
        last = step(board, move)
        board.push(move)
    yield final, last


def _views(boxes: Sequence[Box]) -> Iterator[str]:
    """A `viewBox` for each position, shared by as long a run of them as fits."""
    view, length = boxes[0], 0
    for box in boxes:
        wider = view | box
        if wider.width > max(_MOST.x, view.width) or wider.height > max(_MOST.y, view.height):
            yield from [_roomy(view)] * length
            wider, length = box, 0
        view, length = wider, length + 1
    yield from [_roomy(view)] * length


def _roomy(box: Box) -> str:
    x, y = max(0, _LEAST.x - box.width) / 2, max(0, _LEAST.y - box.height) / 2
    return str(Box(box.left - x, box.top - y, box.right + x, box.bottom + y))
