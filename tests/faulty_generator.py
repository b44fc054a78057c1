"""A small move generator, of the kind that a user would write, with faults to switch on.

It takes only the position from the board, and shares no code with the core or the reference.
"""

from hive_core import Board

SIDES = [(1, 0), (0, 1), (-1, 1), (-1, 0), (0, -1), (1, -1)]

# Each fault, with the fewest pieces of a position that is known to show it.
FAULTS = {
    "a Beetle ignores gates above the ground": 6,
    "a Ladybug ignores gates": 6,
    "a throw ignores gates": 6,
    "a Spider's paths share their visited cells": 8,
    "the top of a stack can be pinned": 4,
    "a Beetle loses touch during its step": 5,
    "an Ant squeezes through gates": 6,
    "a stunned piece can be thrown": 3,
    "a Mosquito on a stack still copies": 3,
    "a stack has the colour of its bottom piece": 2,
    "a piece in a ring is pinned": 6,
    "the grid wraps at 16 cells": 15,
}


class Generator:
    """Call it with a board for the (piece, cell) pairs of its moves. A pass is no pair."""

    def __init__(self, fault=None):
        assert fault is None or fault in FAULTS
        self.fault = fault

    def __call__(self, board: Board):
        self.side, self.stunned = board.turn[0], board.stunned
        self.stacks = {tuple(cell): list(stack) for cell, stack in board.stacks().items()}
        hand = board.hand(board.turn)
        moves = set(self.placements(board, hand))
        if self.side + "Q" not in hand:
            for cell in list(self.stacks):
                moves.update(self.moves_from(cell))
        return moves

    def around(self, cell):
        return [(cell[0] + q, cell[1] + r) for q, r in SIDES]

    def height(self, cell):
        return len(self.stacks.get(cell, ()))

    def placements(self, board, hand):
        level = 0 if self.fault == "a stack has the colour of its bottom piece" else -1
        own, enemy = set(), set()
        for cell, stack in self.stacks.items():
            (own if stack[level][0] == self.side else enemy).update(self.around(cell))
        if self.fault == "the grid wraps at 16 cells" and board.ply > 1:
            enemy |= {(q + 16 * a, r + 16 * b) for q, r in enemy for a, b in SIDES}
        cells = {0: {(0, 0)}, 1: own | enemy}.get(board.ply, own - enemy) - self.stacks.keys()
        pieces = {piece[1]: piece for piece in reversed(hand)}
        if board.tournament and board.ply < 2:
            pieces.pop("Q", None)
        if board.ply >= 6 and "Q" in pieces:
            pieces = {"Q": pieces["Q"]}
        return [(piece, cell) for piece in pieces.values() for cell in cells]

    def moves_from(self, cell):
        stack = self.stacks[cell]
        piece, is_alone = stack[-1], len(stack) == 1
        can_be_pinned = is_alone or self.fault == "the top of a stack can be pinned"
        if can_be_pinned and self.splits_hive(cell):
            return []
        throwers = [near for near in self.around(cell) if is_alone and self.can_throw(near)]
        is_free = piece != self.stunned
        stack.pop()
        ends = set()
        if piece[0] == self.side and is_free:
            ends |= self.walks(piece[1], cell)
        if is_free or self.fault == "a stunned piece can be thrown":
            for thrower in throwers:
                ends |= self.throws(cell, thrower)
        stack.append(piece)
        return [(piece, end) for end in ends - {cell}]

    def splits_hive(self, cell):
        if self.fault == "a piece in a ring is pinned":
            rest = self.stacks.keys() & self.around(cell)
        else:
            rest = self.stacks.keys() - {cell}
        frontier = [rest.pop()] if rest else []
        while frontier:
            reached = rest.intersection(self.around(frontier.pop()))
            rest -= reached
            frontier += reached
        return bool(rest)

    def bugs_beside(self, cell):
        return {self.stacks[near][-1][1] for near in self.around(cell) if self.height(near)}

    def can_throw(self, cell):
        if self.height(cell) != 1:
            return False
        (piece,) = self.stacks[cell]
        has_power = piece[1] == "P" or (piece[1] == "M" and "P" in self.bugs_beside(cell))
        return has_power and piece[0] == self.side and piece != self.stunned

    def steps(self, cell, *, gates=True, high_gates=True, touch=True):
        """The cells that a lifted piece can step to, at any height."""
        around = self.around(cell)
        for side, end in enumerate(around):
            level = max(self.height(cell), self.height(end))
            flanks = self.height(around[side - 1]), self.height(around[side - 5])
            is_barred = min(flanks) > level and (high_gates if level else gates)
            if not is_barred and (level or any(flanks) or not touch):
                yield end

    def slides(self, cell, **options):
        return [end for end in self.steps(cell, **options) if not self.height(end)]

    def throws(self, cell, thrower):
        high_gates = self.fault != "a throw ignores gates"
        if thrower not in self.steps(cell, high_gates=high_gates):
            return set()
        return set(self.slides(thrower, high_gates=high_gates))

    def walks(self, bug, cell):
        if bug != "M":
            walk = {"S": self.spider, "B": self.beetle, "G": self.grasshopper, "A": self.ant}
            return set((walk | {"L": self.ladybug}).get(bug, self.slides)(cell))
        bugs = self.bugs_beside(cell) - {"M"}
        if self.height(cell):
            bugs = {"B"} | (bugs if self.fault == "a Mosquito on a stack still copies" else set())
        return {end for bug in bugs for end in self.walks(bug, cell)}

    def beetle(self, cell):
        high_gates = self.fault != "a Beetle ignores gates above the ground"
        touch = self.fault != "a Beetle loses touch during its step"
        ends = self.steps(cell, high_gates=high_gates, touch=touch)
        return [end for end in ends if self.height(end) or self.bugs_beside(end)]

    def grasshopper(self, cell):
        for side, end in enumerate(self.around(cell)):
            if self.height(end):
                while self.height(end):
                    end = self.around(end)[side]
                yield end

    def spider(self, cell):
        paths, visited = [[cell]], {cell}
        for _ in range(3):
            paths = [[*p, end] for p in paths for end in self.slides(p[-1]) if end not in p]
            if self.fault == "a Spider's paths share their visited cells":
                paths = [path for path in paths if path[-1] not in visited]
                visited.update(path[-1] for path in paths)
        return [path[-1] for path in paths]

    def ant(self, cell):
        reached, gates = [cell], self.fault != "an Ant squeezes through gates"
        for here in reached:
            reached += [end for end in self.slides(here, gates=gates) if end not in reached]
        return reached

    def ladybug(self, cell):
        cells, high_gates = {cell}, self.fault != "a Ladybug ignores gates"
        for is_on_top in (True, True, False):
            ends = {end for here in cells for end in self.steps(here, high_gates=high_gates)}
            cells = {end for end in ends if bool(self.height(end)) == is_on_top}
        return cells
