"""From the moves as a record writes them to a checked game.

The core checks a whole game string in one call, which is enough for most records. The others are
played move by move: those with variations, with unusual spellings, or with a fault to report.
"""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from hive_core._errors import HiveError, RecordError
from hive_core._native import Board, Renumbering
from hive_core.records._game import Game, Variation, is_repeated
from hive_core.records._result import Result, leaves_draw_unclaimed, result_of_actions
from hive_core.records._syntax import ACTION, line_at, quoted

_TYPE = re.compile(r"(?:Base\+(?=.))?([MLP]+)|Base", re.IGNORECASE | re.ASCII)
_EXPANSION_PIECE = re.compile(r"\b[wb]([MLP])", re.IGNORECASE)
_ACTION = re.compile(rf"\s*+{ACTION}[\s.]*+", re.IGNORECASE)


@dataclass(slots=True)
class WrittenLine:
    """A line of play that isn't checked yet. Its keys are those of a `Variation`."""

    moves: list[str] = field(default_factory=list)
    places: list[int] = field(default_factory=list)
    """The index of each move in the record's text, where that is known."""
    comments: dict[int, str] = field(default_factory=dict)
    marks: dict[int, str] = field(default_factory=dict)
    variations: "dict[int, list[WrittenLine]]" = field(default_factory=dict)
    drawings: dict[int, Callable[[Board], str]] = field(default_factory=dict)
    """Comments that can be put into words only once the position is known."""


@lru_cache(maxsize=32)
def game_type_named(name: str) -> str:
    """The usual spelling of a game type, which may be given by its letters alone."""
    found = _TYPE.fullmatch(name.replace(" ", ""))
    if found is None:
        raise RecordError(f"can't read {quoted(name)} as a game type, such as Base or Base+MLP")
    return _with_expansions(found[1] or "")


def game_type_shown(moves: Iterable[str]) -> str:
    """The smallest game type that has every piece in `moves`."""
    return _with_expansions("".join(_EXPANSION_PIECE.findall(" ".join(moves))))


def all_moves(line: WrittenLine) -> Iterable[str]:
    """The moves of a line and of all its variations."""
    yield from line.moves
    for others in line.variations.values():
        for other in others:
            yield from all_moves(other)


def replay_plain(game_type: str, moves: Sequence[str]) -> Board | None:
    """The board after `moves`, if they are all legal UHP text as they stand."""
    try:
        board = Board(f"{game_type};;;{';'.join(moves)}")
    except HiveError:
        return None
    # A move that is empty, or that holds a semicolon, changes the count.
    return board if board.ply == len(moves) else None


def replay(start: str, line: WrittenLine, tags: dict[str, str], text: str = "") -> Game:
    """The game that plays `line` from a game type or a position string.

    `text` is what `line.places` point into, and gives an error its line.
    """
    is_plain = not line.variations and not line.drawings and ":" not in start
    if is_plain and (board := replay_plain(start, line.moves)):
        checked = Variation((), line.comments, line.marks)
    else:
        try:
            board = Board(start, repetition=False)
        except HiveError as error:
            raise RecordError(str(error)) from None
        checked, moves = _played(board, line, 1, Renumbering(), text)
        board = Board(f"{start};;;{';'.join(moves)}")
    return Game._owning(settled(board, tags), tags, checked)


def replay_list(start: str, entries: Sequence[str], tags: dict[str, str]) -> Game:
    """As `replay`, for a list that may also hold draw offers, and end in a resignation."""
    entries = list(entries)
    closing: list[str] = []
    while entries and (not entries[-1].strip() or _ACTION.fullmatch(entries[-1])):
        closing.append(entries.pop())
    moves = [entry for entry in entries if not _ACTION.fullmatch(entry) or ends_game(entry)]
    game = replay(start, WrittenLine(moves), tags)
    add_result(game, [entry for entry in reversed(closing) if entry.strip()])
    return game


def ends_game(action: str) -> bool:
    """Whether an action is a resignation or an accepted draw, which no move may follow."""
    return action.strip().lower().startswith(("resign", "accept"))


def add_result(game: Game, actions: Sequence[str]) -> None:
    """Where the record names no result, take it from the actions that follow the last move."""
    result: Result | None = result_of_actions(game._board, actions)
    if result and game.result is None:
        game.tags["Result"] = result


def settled(board: Board, tags: Mapping[str, str]) -> Board:
    """`board`, after declining a last repetition that the record says wasn't drawn."""
    if is_repeated(board) and leaves_draw_unclaimed(tags):
        board.decline_draw()
    return board


def _played(
    board: Board, line: WrittenLine, first: int, names: Renumbering, text: str, depth: int = 0
) -> tuple[Variation, list[str]]:
    """The checked line, and its moves as UHP text. The board ends as it began."""
    checked = Variation((), marks=line.marks)
    moves = []
    names_before: dict[int, Renumbering] = {}
    if draw := line.drawings.get(first - 1):
        checked.comments[first - 1] = draw(board)
    for ply, written in enumerate(line.moves, first):
        if ply in line.variations:
            names_before[ply] = names.copy()
        # BoardSpace ends a climb with a dot, and hivegame.com wrote one after the first piece.
        tidy = " ".join(written.strip().removesuffix(".").split())
        move = names.move(board, tidy)
        try:
            board.push(move)
        except HiveError as error:
            reason = str(error) if quoted(move) in str(error) else f"{quoted(move)}: {error}"
            reason += f" (renumbered from {quoted(tidy)})" * (move.lower() != tidy.lower())
            reason += " (in a variation)" * (depth > 0)
            number = line_at(text, line.places[ply - first]) if line.places else None
            raise RecordError(reason, line=number, ply=ply) from None
        moves.append(move)
        if draw := line.drawings.get(ply):
            checked.comments[ply] = draw(board)
    checked.comments |= {ply: names.text(comment) for ply, comment in line.comments.items()}
    # Variations are checked last, while undoing, so that an error in this line is reported first.
    checked.variations = {ply: [] for ply in names_before}
    for ply in reversed(range(first, first + len(moves))):
        checked.moves.append(board.pop())
        for other in line.variations.get(ply, ()):
            branch, _ = _played(board, other, ply, names_before[ply].copy(), text, depth + 1)
            checked.variations[ply].append(branch)
    checked.moves.reverse()
    return checked, moves


def _with_expansions(letters: str) -> str:
    return f"Base+{''.join(bug for bug in 'MLP' if bug in letters.upper())}".removesuffix("+")
