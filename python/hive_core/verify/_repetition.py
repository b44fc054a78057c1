"""Tell a draw by repetition, under anyone's definition, from a draw for no reason."""

from hive_core import Board


def loose_occurrences(board: Board) -> int:
    """How often these stacks have stood: turned or mirrored too, and whoever was to move."""
    shape, past = _shape(board), board.copy()
    count = 1
    while past.ply > 1:
        past.pop()
        count += _shape(past) == shape
    return count


def _shape(board: Board) -> list[tuple[int, int, str]]:
    cells = [(q, r, "".join(p[:2] for p in stack)) for (q, r), stack in board.stacks().items()]
    images = []
    for _ in range(6):
        cells = [(-r, q + r, bugs) for q, r, bugs in cells]
        for image in (cells, [(r, q, bugs) for q, r, bugs in cells]):
            q0, r0, _bugs = min(image)
            images.append(sorted((q - q0, r - r0, bugs) for q, r, bugs in image))
    return min(images)
