"""HOP, hivegame.com's position string: a walk over the hive, such as `base,QSs+q2=B,b`."""

import re
from collections import Counter
from dataclasses import replace

from hive_core._errors import NotationError
from hive_core._values import Color, Hex, Piece
from hive_core.reference._hive import ORIGIN, Hive, neighbors, put
from hive_core.reference._notation import SPACE
from hive_core.reference._position import EXPANSIONS, Position, Rules
from hive_core.reference._set_up import set_up

_TURNS = {"+": -1, "-": 1}  # A heading is an index into `neighbors`.
_ALIASES = {"base": "QSSBBGGGAAA", "ultimate": "QSSBBGGGAAAMLP"}
_LETTER = "[QSBGAMLPqsbgamlp]"
_PIECES = f"(?:[0-9]*{_LETTER})+"


class _HopError(Exception):
    """Why text is no HOP."""


def is_hop(text: str) -> bool:
    """Whether text that is no position string is meant as a HOP."""
    return "," in text


def read_hop(text: str, tournament: bool) -> Position:
    """The position that the text sets up."""
    *game, walk, side = (field.strip(SPACE) for field in text.split(","))
    try:
        if len(game) > 1:
            raise _HopError("it must have two or three fields")
        rules = _read_rules("".join(game) or "ultimate", tournament)
        if not re.fullmatch("[wbWB][0-5]?[mM]?", side):
            raise _HopError(f"the side to move is w or b, not '{side}'")
        hive, marked = _read_walk(walk, rules)
    except _HopError as error:
        raise NotationError(f"can't read '{text}' as a HOP, such as QA-a,w: {error}") from None
    turn = Color.WHITE if side[0] in "wW" else Color.BLACK
    position = set_up(rules, hive, turn, None, None)
    # A mark may be on a piece that was only placed, which stuns nothing.
    stunned = replace(position, last_moved=marked).stunned if len(position.locations) > 2 else None
    return set_up(rules, hive, turn, stunned, None)


def _letter(piece: Piece) -> str:
    return piece.bug.upper() if piece.color is Color.WHITE else piece.bug.lower()


def _number(digits: str) -> int:
    """Read at most 20 digits, which is past every limit, because `int` refuses very long text."""
    return int(digits.lstrip("0")[:20] or 0)


def _read_rules(game: str, tournament: bool) -> Rules:
    """The game type is the one that has just the pieces that the field adds up to."""
    if re.fullmatch(r"base\+[mlp]+", game):  # An older form names only Black's.
        game += game[5:].upper()
    unknown = _HopError(f"'{game}' isn't one of the eight game types")
    counts: Counter[str] = Counter()
    first, *changes = re.split("(?=[+-])", game)
    if alias := _ALIASES.get(first.lower()):
        first = alias + alias.lower()
    for group in ["+" + first, *changes]:
        if not re.fullmatch(_PIECES, group[1:]):
            raise unknown
        for digits, letter in re.findall("([0-9]*)(.)", group[1:]):
            if (count := _number(digits or "1")) >= 2**32:
                raise unknown
            counts[letter] += count if group[0] == "+" else -count
    rules = Rules(frozenset(bug for bug in EXPANSIONS if counts[bug]), tournament)
    if counts != Counter(_letter(piece) for side in rules.pieces.values() for piece in side):
        raise unknown
    return rules


def _read_walk(walk: str, rules: Rules) -> tuple[Hive, Piece | None]:
    """The hive, and the marked piece."""
    hive: Hive = {}
    hand = [piece for side in rules.pieces.values() for piece in side]
    scopes: list[list[tuple[Hex, int]]] = [[]]
    cell, heading, latest, marked, is_branching = ORIGIN, 0, None, None, False
    for step in re.finditer("([0-9]+)(=?)(.?)|(.)", walk, re.DOTALL):
        digits, stacks, sign = step[1], step[2], step[3] or step[4] or ""
        if digits:
            if not 1 <= _number(digits) <= len(scopes[-1]):
                raise _HopError(f"there is no piece '{digits}' to go back to")
            cell, old_heading = scopes[-1][_number(digits) - 1]
            if not stacks:
                if sign not in _TURNS:
                    raise _HopError("a number must be followed by +, -, or = and a piece")
                heading, is_branching = old_heading, True
        if stacks or sign not in "+-!()":
            latest = next((piece for piece in hand if _letter(piece) == sign), None)
            if latest is None:
                raise _HopError(f"{rules.game_type} has no piece left for '{sign}'")
            if not stacks:
                cell, is_branching = neighbors(cell)[heading] if hive else cell, False
            hand.remove(latest)
            hive = put(hive, latest, cell)
            scopes[-1].append((cell, heading))
        elif sign in _TURNS:
            heading = (heading + _TURNS[sign]) % 6
        elif sign == "(":
            scopes.append([])
        elif sign == ")":
            if len(scopes) == 1 or not scopes.pop():
                raise _HopError("a parenthesis closes no pieces")
        elif (marked := latest) is None:
            raise _HopError("! must follow a piece")
    if len(scopes) > 1:
        raise _HopError("a parenthesis isn't closed")
    if is_branching or (walk and not hive):
        raise _HopError("a turn leads to no piece")
    return hive, marked


def write_hop(position: Position) -> str:
    """The HOP, which starts on the westmost cell, heading east."""
    hive, unvisited = position.hive, set(position.hive)

    def written(piece: Piece) -> str:
        return _letter(piece) + "!" * (piece is position.stunned)

    def branch(cell: Hex, heading: int) -> str:
        line, text, sign = [], "", ""
        while True:
            unvisited.remove(cell)
            line.append((cell, heading))
            text += sign + written(hive[cell][0])
            ways = [(s, (heading + turn) % 6) for s, turn in {"": 0, **_TURNS}.items()]
            if not (ways := [way for way in ways if neighbors(cell)[way[1]] in unvisited]):
                break
            sign, heading = ways[0]
            cell = neighbors(cell)[heading]
        for number, (stop, _) in enumerate(line, 1):
            text += "".join(f"{number}={written(piece)}" for piece in hive[stop][1:])
        for number, (stop, entered) in enumerate(line, 1):
            for sign, turn in _TURNS.items():
                aside = (entered + turn) % 6
                if neighbors(stop)[aside] in unvisited:
                    inner = branch(neighbors(stop)[aside], aside)
                    text += f"{number}{sign}" + (f"({inner})" if re.search(r"\d", inner) else inner)
        return text

    walk = branch(min(hive, key=lambda cell: (2 * cell.q + cell.r, cell.r)), 0) if hive else ""
    added = "".join(bug for bug in EXPANSIONS if bug in position.rules.expansions)
    game = {"": "base,", "MLP": ""}.get(added, f"base+{added}{added.lower()},")
    return f"{game}{walk},{position.turn[0]}"
