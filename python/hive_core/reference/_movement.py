"""How each bug moves by itself.

Each bug's function takes the hive with the mover already lifted, and the cell that it left.
"""

from collections.abc import Callable

from hive_core._values import Bug, Hex
from hive_core.reference._hive import Hive, can_step, neighbors, slides, tops_around


def queen(hive: Hive, start: Hex) -> set[Hex]:
    """One step on the ground. The Pillbug walks the same way."""
    return set(slides(hive, start))


def beetle(hive: Hive, start: Hex) -> set[Hex]:
    """One step: on the ground, up, across or down."""
    return {end for end in neighbors(start) if can_step(hive, start, end)}


def grasshopper(hive: Hive, start: Hex) -> set[Hex]:
    """In a straight line over one or more occupied cells, to the first empty one."""
    ends = set()
    for direction, cell in enumerate(neighbors(start)):
        if cell in hive:
            while cell in hive:
                cell = neighbors(cell)[direction]
            ends.add(cell)
    return ends


def spider(hive: Hive, start: Hex) -> set[Hex]:
    """Exactly three steps on the ground, visiting no cell twice on that path."""
    paths = [[start]]
    for _ in range(3):
        paths = [
            [*path, cell] for path in paths for cell in slides(hive, path[-1]) if cell not in path
        ]
    return {path[-1] for path in paths}


def ant(hive: Hive, start: Hex) -> set[Hex]:
    """One or more steps on the ground, to any cell but its start."""
    reached = {start}
    frontier = [start]
    while frontier:
        for cell in slides(hive, frontier.pop()):
            if cell not in reached:
                reached.add(cell)
                frontier.append(cell)
    return reached - {start}


def ladybug(hive: Hive, start: Hex) -> set[Hex]:
    """A step up, a step across the top, and a step down to an empty cell that isn't its start."""
    cells = {start}
    for lands_on_hive in (True, True, False):
        cells = {
            end
            for cell in cells
            for end in neighbors(cell)
            if (end in hive) == lands_on_hive and can_step(hive, cell, end)
        }
    return cells - {start}


def mosquito(hive: Hive, start: Hex) -> set[Hex]:
    """On the ground, as any bug that it touches; on top of the hive, as a Beetle."""
    if start in hive:
        return beetle(hive, start)
    return {end for bug in copied_bugs(hive, start) for end in WALKS[bug](hive, start)}


def copied_bugs(hive: Hive, cell: Hex) -> set[Bug]:
    """The bugs that top the cells around a Mosquito. Another Mosquito gives nothing."""
    return {piece.bug for piece in tops_around(hive, cell)} - {Bug.MOSQUITO}


WALKS: dict[Bug, Callable[[Hive, Hex], set[Hex]]] = {
    Bug.QUEEN: queen,
    Bug.SPIDER: spider,
    Bug.BEETLE: beetle,
    Bug.GRASSHOPPER: grasshopper,
    Bug.ANT: ant,
    Bug.MOSQUITO: mosquito,
    Bug.LADYBUG: ladybug,
    Bug.PILLBUG: queen,
}
