"""UHP text: pieces, moves, game types and game strings."""

import re
from typing import NamedTuple

from hive_core._errors import IllegalMoveError, NotationError
from hive_core._native import Move
from hive_core._values import Bug, Piece
from hive_core.reference._hive import ORIGIN, neighbors
from hive_core.reference._position import Position

SPACE = " \t\n\r\f"
_NO_WIDTH = re.compile("[\xad\u200b-\u200f\u2060\ufeff]")
_OTHER_SPACE = re.compile(r"(?![\0-\x7f])\s")
_ANY_CASE = re.ASCII | re.IGNORECASE
_GAME_TYPE = re.compile(r"Base(?:\+([MLP]+))?", _ANY_CASE)
_STATE = re.compile("|NotStarted|InProgress|Draw|WhiteWins|BlackWins", _ANY_CASE)
_TURN = re.compile(r"|(White|Black)\[\d+\]", _ANY_CASE)
_DESTINATION = re.compile(r"([-/\\]?)(\w+)([-/\\]?)", re.ASCII)

# The marks before and after a piece that name its neighbours, clockwise from east.
_MARKS = (("", "-"), ("", "\\"), ("/", ""), ("-", ""), ("\\", ""), ("", "/"))

_PIECES = {piece.lower(): piece for piece in Piece}
_PIECES |= {f"{name}1": piece for name, piece in _PIECES.items() if len(name) == 2}


class MoveText(NamedTuple):
    """A move as written: a piece (None for a pass), on top of or on one side of a landmark."""

    piece: Piece | None
    landmark: Piece | None = None
    side: int | None = None


class GameText(NamedTuple):
    """The fields of a game string that matter."""

    start: str
    in_progress: bool
    moves: list[str]


def as_it_looks(text: str) -> str:
    """The text with plain spaces, and without characters of no width, such as a byte order mark."""
    return _OTHER_SPACE.sub(" ", _NO_WIDTH.sub("", text))


def read_piece(text: str) -> Piece:
    """The piece of this name, in any letter case."""
    if text.lower() not in _PIECES:
        raise NotationError(f"can't read {text!r} as a piece, such as wQ or bA2")
    return _PIECES[text.lower()]


def read_move(text: str) -> MoveText:
    """Read a move without looking at any position."""
    words = re.split(f"[{SPACE}]+", as_it_looks(text).strip(SPACE))
    if len(words) == 1:
        return MoveText(None if words[0].lower() == "pass" else read_piece(words[0]))
    destination = _DESTINATION.fullmatch(words[1])
    if len(words) > 2 or not destination or (destination[1] and destination[3]):
        raise NotationError(f"can't read '{text}' as a move, such as 'wA1 -bQ' or 'pass'")
    before, landmark, after = destination.groups()
    side = _MARKS.index((before, after)) if before or after else None
    return MoveText(read_piece(words[0]), read_piece(landmark), side)


def resolve(position: Position, text: MoveText) -> Move:
    """The move that the text means here, legal or not."""
    piece, landmark, side = text
    if piece is None:
        return Move.PASS
    if landmark is None:
        if position.ply > 0:
            raise IllegalMoveError(f"{piece} needs a destination after the first move")
        return Move(piece, ORIGIN)
    if landmark not in position.locations:
        raise IllegalMoveError(f"{landmark} isn't on the board")
    cell = position.locations[landmark]
    return Move(piece, cell if side is None else neighbors(cell)[side])


def write_move(position: Position, move: Move) -> str:
    """A legal move in the spelling that every engine reads."""
    piece, to, hive = move.piece, move.to, position.hive
    if piece is None or to is None:
        return "pass"
    if not hive:
        return str(piece)
    if to in hive:
        return f"{piece} {hive[to][-1]}"
    start = position.locations.get(piece)
    landmarks = [hive[cell][-1] for cell in neighbors(to) if cell in hive and cell != start]
    landmark = landmarks[0] if landmarks else hive[position.locations[piece]][-2]
    before, after = _MARKS[neighbors(position.locations[landmark]).index(to)]
    return f"{piece} {before}{landmark}{after}"


def read_expansions(game_type: str) -> frozenset[Bug]:
    """The expansions of a game type."""
    match = _GAME_TYPE.fullmatch(as_it_looks(game_type).strip(SPACE))
    letters = (match[1] or "").upper() if match else ""
    if not match or len(set(letters)) < len(letters):
        raise NotationError(f"can't read '{game_type}' as a game type, such as Base or Base+MLP")
    return frozenset(map(Bug, letters))


def read_game(text: str) -> GameText:
    """Split a game string, or its first field alone, and check its state and turn."""
    fields = [field.strip(SPACE) for field in as_it_looks(text).split(";")]
    while fields and not fields[-1]:
        fields.pop()
    start, state, turn = [*fields[:3], "", "", ""][:3]
    if not _STATE.fullmatch(state):
        raise NotationError(f"can't read '{state}' as a game state, such as InProgress")
    if not _TURN.fullmatch(turn):
        raise NotationError(f"can't read '{turn}' as a turn, such as White[1]")
    return GameText(start, state.lower() == "inprogress", fields[3:])
