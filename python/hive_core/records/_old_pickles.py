"""Version 2 of a pickled game, whose variations were nested objects of the class `Variation`."""

from collections.abc import Iterator
from typing import Any

from hive_core._frozen import Versioned
from hive_core._tree import Branch


class PickledVariation(Versioned):
    """What such a pickle finds under the name `records.Variation`."""

    moves: list[Any]
    comments: dict[int, str]
    marks: dict[int, str]
    variations: "dict[int, list[PickledVariation]]"

    def __init__(self, *_: object, **__: object) -> None:
        raise TypeError("variations are nodes: use game.root.line()[ply - 1].add_line(moves)")


def branches_of(variations: dict[int, list[PickledVariation]], plies: int) -> list[Branch]:
    """The variations of a game of this length, as flat rows."""
    rows: list[Branch] = []
    pending = [*_forks(variations, dict(enumerate(range(plies + 1))))][::-1]
    while pending:
        line, first, parent = pending.pop()
        numbers = {first - 1: parent}
        for ply, move in enumerate(line.moves, first):
            notes = {"comments": line.comments.get(ply), "marks": line.marks.get(ply)}
            preface = line.comments.get(first - 1, "") if ply == first else ""
            rows.append(
                Branch(numbers[ply - 1], move, preface, {k: v for k, v in notes.items() if v})
            )
            numbers[ply] = plies + len(rows)
        pending += [*_forks(line.variations, numbers)][::-1]
    return rows


def _forks(
    variations: dict[int, list[PickledVariation]], numbers: dict[int, int]
) -> Iterator[tuple[PickledVariation, int, int]]:
    """Each variation, with its first ply and the number of the node that it leaves from."""
    for ply, lines in variations.items():
        for line in lines:
            yield line, ply, numbers[ply - 1]
