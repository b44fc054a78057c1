"""Seeded arguments for `from_stacks`, of any shape and whether or not play could reach them."""

from random import Random

from hive_core import Board, Bug, Hex, HiveError, Piece

GAME_TYPES = ["Base", "Base+M", "Base+LP", "Base+MP", "Base+MLP", "Base+MLP"]


def random_stacks(random, game):
    pieces = Board(game).hand("white") + Board(game).hand("black")
    if random.random() < 0.05:
        pieces = [piece for piece in pieces if piece.color == pieces[-random.randint(0, 1)].color]
    count = random.choice([random.randint(1, 5), random.randint(1, 28), random.randint(12, 28)])
    pieces = random.sample(pieces, min(count, len(pieces)))
    reach = random.choice([0, 0, 40, 2**25, 10**9 - 100])
    first = Hex(random.choice([-reach, reach]), random.choice([-reach, reach]))
    is_long, climbs = random.random() < 0.15, random.random()
    stacks = {first: [pieces[0]]}
    for piece in sorted(pieces[1:], key=lambda piece: piece.bug in (Bug.BEETLE, Bug.MOSQUITO)):
        if piece.bug in (Bug.BEETLE, Bug.MOSQUITO) and random.random() < climbs:
            stacks[random.choice(list(stacks)[-4:])].append(piece)
            continue
        around = [near for cell in stacks for near in cell.neighbors() if near not in stacks]
        stacks[max(around) if is_long else random.choice(around)] = [piece]
    return {cell: tuple(stack) for cell, stack in stacks.items()}


def random_arguments(random):
    """The stacks and the keywords. `last_moved` and `ply` are often impossible."""
    game = random.choice(GAME_TYPES)
    stacks = random_stacks(random, game)
    tops = [stack[-1] for stack in stacks.values()]
    return stacks, {
        "turn": random.choice(["white", "black"]),
        "game": game,
        "last_moved": random.choice([None, random.choice(list(Piece)), *random.choices(tops, k=3)]),
        "ply": random.choice([None, None, None, random.randint(-1, 60)]),
        "tournament": random.random() < 0.5,
    }


def set_ups(count, seed):
    """So many boards."""
    random, boards = Random(seed), []
    while len(boards) < count:
        stacks, keywords = random_arguments(random)
        try:
            boards.append(Board.from_stacks(stacks, **keywords))
        except HiveError:
            continue
    return boards
