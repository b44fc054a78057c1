"""A position as one line: `hive1:Base+MLP:1,wA1/wQ,wS1+bB1,bQ:white:ply=8:stunned=bB1:at=-1,-1`."""

import re

from hive_core._errors import NotationError
from hive_core._values import Hex
from hive_core.reference._arguments import as_color
from hive_core.reference._hive import ORIGIN, Hive
from hive_core.reference._notation import SPACE, read_expansions, read_piece
from hive_core.reference._position import Position, Rules
from hive_core.reference._set_up import set_up

_NUMBER = f"[{SPACE}]*-?[0-9]+[{SPACE}]*"
_FIELDS = {"ply": _NUMBER, "stunned": "(?s:.*)", "at": f"{_NUMBER},{_NUMBER}"}


def is_position_string(text: str) -> bool:
    """Whether text is meant as a position string, of any version."""
    return text.lower().startswith("hive") and ":" in text


def read_position(text: str, tournament: bool) -> Position:
    """The position that the text sets up."""
    version, *fields = _split(text, ":")
    if re.fullmatch("hive[0-9]+", version.lower()) and version[4:] != "1":
        raise NotationError(
            f"the position string has version '{version[4:]}': "
            "it is damaged, or from a later release"
        )
    if version.lower() != "hive1" or len(fields) < 3:
        raise NotationError(
            f"can't read '{text}' as a position string, such as hive1:Base:wQ,bQ:white"
        )
    game_type, rows, turn, *rest = fields
    rules, color = Rules(read_expansions(game_type), tournament), as_color(turn.lower())
    named = _read_fields(rest)
    stunned = read_piece(named["stunned"]) if "stunned" in named else None
    ply = _integer(named["ply"]) if "ply" in named else None
    corner = Hex(*map(_integer, _split(named.get("at", "0,0"), ",")))
    return set_up(rules, _read_rows(rows, corner), color, stunned, ply)


def _split(text: str, separator: str) -> list[str]:
    return [part.strip(SPACE) for part in text.split(separator)]


def _integer(text: str) -> int:
    """Read at most 20 digits, which is past every limit, because `int` refuses very long text."""
    size = int(text.lstrip("-0")[:20] or 0)
    return -size if text.startswith("-") else size


def _read_fields(fields: list[str]) -> dict[str, str]:
    named: dict[str, str] = {}
    for field in fields:
        name, equals, value = (part.strip(SPACE) for part in field.partition("="))
        name = name.lower()
        if not equals or name not in _FIELDS or not re.fullmatch(_FIELDS[name], value):
            raise NotationError(
                f"can't read '{field}' as a field, such as ply=8, stunned=wA1 or at=-1,0"
            )
        if name in named:
            raise NotationError(f"the position string gives {name} twice")
        named[name] = value
    return named


def _read_rows(rows: str, corner: Hex) -> Hive:
    hive: Hive = {}
    if rows == "-":
        return hive
    for r, row in enumerate(rows.split("/"), corner.r):
        q = corner.q
        for cell in _split(row, ","):
            if not re.fullmatch("[0-9]+", cell):
                hive[Hex(q, r)] = tuple(map(read_piece, _split(cell, "+")))
                q += 1
            elif _integer(cell):
                q += _integer(cell)
            else:
                raise NotationError(f"can't read '{cell}' as a number of empty cells, from 1")
    if not hive:
        raise NotationError(f"can't read '{rows}' as rows of pieces, or - for the empty board")
    return hive


def write_position(position: Position) -> str:
    """The position string."""
    hive = position.hive
    corner = Hex(min(q for q, _ in hive), min(r for _, r in hive)) if hive else ORIGIN
    rows = []
    for r in sorted({cell.r for cell in hive}):
        cells, next_q = [], corner.q
        for q in sorted(cell.q for cell in hive if cell.r == r):
            if q > next_q:
                cells.append(str(q - next_q))
            cells.append("+".join(hive[Hex(q, r)]))
            next_q = q + 1
        rows.append(",".join(cells))
    fields = ["hive1", position.rules.game_type, "/".join(rows) or "-", position.turn]
    fields.append(f"ply={position.ply}")
    if position.stunned:
        fields.append(f"stunned={position.stunned}")
    if corner != ORIGIN:
        fields.append(f"at={corner.q},{corner.r}")
    return ":".join(fields)
