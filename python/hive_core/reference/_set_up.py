"""Which positions may be set up without a history."""

from dataclasses import replace
from itertools import pairwise

from hive_core._errors import HiveError
from hive_core._values import Bug, Color, Piece
from hive_core.reference._hive import Hive, neighbors
from hive_core.reference._position import QUEENS, Position, Rules
from hive_core.reference._throw import throwers_beside

MAX_COORDINATE = MAX_PLY = 10**9


def set_up(
    rules: Rules, hive: Hive, turn: Color, last_moved: Piece | None, ply: int | None
) -> Position:
    """The position, or an error that says what is impossible. It need not be reachable in play."""
    _check_pieces(rules, hive)
    position = Position(rules, hive, _checked_ply(hive, turn, ply), last_moved)
    if last_moved and (why := _why_not_last_moved(position, last_moved)):
        raise HiveError(f"{last_moved} can't have moved last: {why}")
    return replace(position, last_moved=position.stunned)


def too_far(hive: Hive) -> set[Piece]:
    """The pieces beyond the limit on coordinates."""
    return {
        p for cell, stack in hive.items() if max(map(abs, cell)) > MAX_COORDINATE for p in stack
    }


def _names(pieces: set[Piece]) -> str:
    return ", ".join(piece for piece in Piece if piece in pieces)


def _check_pieces(rules: Rules, hive: Hive) -> None:
    placed: set[Piece] = set()
    for stack in hive.values():
        for piece in stack:
            if piece in placed:
                raise HiveError(f"{piece} is on the board twice")
            placed.add(piece)
    if far := too_far(hive):
        bounds = f"from -{MAX_COORDINATE} to {MAX_COORDINATE}"
        raise HiveError(f"the coordinates of {_names(far)} must be {bounds}")
    if foreign := {piece for piece in placed if piece not in rules.pieces[piece.color]}:
        raise HiveError(f"{rules.game_type} has no {_names(foreign)}")
    below = {up: down for stack in hive.values() for down, up in pairwise(stack)}
    for piece in Piece:
        if piece in below and piece.bug not in (Bug.BEETLE, Bug.MOSQUITO):
            raise HiveError(
                f"{piece} can't be on top of {below[piece]}: only a Beetle or a Mosquito climbs"
            )
    if placed and (part := _part_with(hive, next(p for p in Piece if p in placed))) != placed:
        raise HiveError(
            f"the hive isn't connected: nothing joins {_names(part)} to {_names(placed - part)}"
        )


def _part_with(hive: Hive, piece: Piece) -> set[Piece]:
    """The pieces that this one reaches from neighbour to neighbour."""
    cells = [cell for cell, stack in hive.items() if piece in stack]
    for cell in cells:
        cells += [near for near in neighbors(cell) if near in hive and near not in cells]
    return {piece for cell in cells for piece in hive[cell]}


def _checked_ply(hive: Hive, turn: Color, ply: int | None) -> int:
    if not hive:
        if turn is not Color.WHITE or ply not in (None, 0):
            raise HiveError("an empty board is the start of a game: white is to move, at ply 0")
        return 0
    white, black = ({p for s in hive.values() for p in s if p.color is color} for color in Color)
    # Each piece took its side a turn. White's nth turn is ply 2n - 1, and Black's is ply 2n.
    least = max(2 * len(white) - 1, 2 * len(black))
    parity = int(turn is Color.BLACK)
    least += least % 2 != parity
    if ply is None:
        return least
    if ply < least:
        slowest = white if len(white) - parity >= len(black) else black
        raise HiveError(
            f"ply must be {least} or more, to place {_names(slowest)} with {turn} to move"
        )
    if ply > MAX_PLY:
        raise HiveError(f"ply must be {MAX_PLY} or less")
    if ply % 2 != parity:
        raise HiveError(f"ply {ply} is {turn.other}'s turn, not {turn}'s")
    return ply


def _why_not_last_moved(position: Position, piece: Piece) -> str | None:
    mover = position.turn.other
    if piece not in position.locations:
        return "it isn't on the board"
    cell = position.locations[piece]
    if (top := position.hive[cell][-1]) is not piece:
        return f"{top} is on top of it"
    if QUEENS[mover] not in position.locations:
        return f"{mover} had the last turn, and {QUEENS[mover]} isn't placed"
    if len(position.locations) == 1:
        return "it is the only piece"
    if piece in position.pinned:
        return "the hive would have been split without it"
    can_be_thrown = position.is_alone(piece) and throwers_beside(position.after_null(), cell)
    if piece.color is not mover and not can_be_thrown:
        return f"{mover} had the last turn, and has nothing that could have thrown it there"
    return None
