"""What must hold for any input. Each target takes bytes, and raises at a fault."""

import contextlib
import io
import json
import pickle
from collections.abc import Callable

from hive_core import Board, HiveError, RecordError, records, reference

OPENING = "Base+MLP;;;wL;bP wL-"


def record(data: bytes) -> None:
    """Bytes give games or `RecordError`s, however they arrive, and each game can be written."""
    errors: list[RecordError] = []
    games = records.loads(data, on_error=errors.append)
    assert games or errors
    for error in errors:
        # The reader calls a stray ValueError damage, so that would hide a fault of its own.
        assert not error.reason.startswith("can't read it:") or packed(data)
        assert len(str(error).encode().splitlines()) == 1
        assert 1 <= (error.line or 1) <= data.count(b"\n") + data.count(b"\r") + 1 or packed(data)
    # An early NUL marks a binary file, but the games of the blocks before it are already read.
    if not packed(data) and b"\0" not in data[Trickle.BYTES :]:
        again: list[RecordError] = []
        assert list(records.read(Trickle(data), on_error=again.append)) == games
        assert list(map(str, again)) == list(map(str, errors))
    for game in games:
        board = game.board(0)
        for move in game.moves:
            board.push(move)
        assert board.stacks() == game.board().stacks()
        assert records.loads(records.dumps(game, "uhp"))[0].moves == game.moves
        assert pickle.loads(pickle.dumps(game)) == game
        survives_as_pgn(game)


def pgn(data: bytes) -> None:
    """As `record`. Any text also survives as a tag and as a comment."""
    record(data)
    text = data[:80].decode(errors="surrogateescape")
    tags, comments = {"Event": text}, {0: text, 2: text}
    game = records.Game.from_board(Board(OPENING), tags=tags, comments=comments, marks={2: "!"})
    other = game.root.children[0].add("bQ wL-")
    other.preface = other.comment = text
    other.clock = len(data)
    survives_as_pgn(game)


def survives_as_pgn(game: records.Game) -> None:
    text = records.dumps(game)
    assert records.loads(f"{text}\n{text}".encode()) == [game, game]


def packed(data: bytes) -> bool:
    return data.startswith((b"\x1f\x8b", b"PK"))


class Trickle(io.BytesIO):
    """A pipe that gives a few bytes at a time."""

    BYTES = 61

    def read(self, size: int | None = -1) -> bytes:
        return super().read(self.BYTES)


def pickled(data: bytes) -> None:
    """A state, given as one value a line, loads as just what it says or changes nothing."""
    state = tuple(map(value_of, data.decode(errors="surrogateescape").split("\n")))
    load_state(state[0] if len(state) == 1 else state)
    # Few changes to the moves would get past the key, so it is put right too.
    if len(state) == 5 and isinstance(state[1], str):
        with contextlib.suppress(HiveError):
            load_state((*state[:4], Board(state[1]).key))


def load_state(state: object) -> None:
    board = Board(OPENING)
    try:
        board.__setstate__(state)  # type: ignore[attr-defined]
    except HiveError as error:
        message = str(error)
    else:
        assert isinstance(state, tuple)
        assert state[0] == 1
        assert board == Board(state[1], tournament=state[2], repetition=state[3])
        assert board.key == state[4]
        assert pickle.loads(pickle.dumps(board)) == board
        return
    assert "pickled board" in message
    assert board == Board(OPENING)


def value_of(line: str) -> object:
    try:
        return json.loads(line.lower())
    except (ValueError, RecursionError):
        return line


def set_up(data: bytes) -> None:
    """The core and the reference read a position string alike, or both refuse it."""
    text = data.decode(errors="replace")

    def read(kind: type[Board] | type[reference.Board]) -> object:
        try:
            board = kind(text)
        except HiveError:
            return None  # Text with two faults may be refused for either.
        return board.position_string(), board.stacks(), board.legal_move_count()

    assert read(Board) == read(reference.Board)


TARGETS: dict[str, Callable[[bytes], None]] = {
    "pgn": pgn,
    "sgf": record,
    "json": record,
    "pickled": pickled,
    "set_up": set_up,
}
