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
from hive_core._tree import MAX_VARIATION_DEPTH, NO_TIMES, TOO_DEEP, Node, Times, is_repeated
from hive_core.records._game import Game
from hive_core.records._result import Result, leaves_draw_unclaimed, result_of_actions
from hive_core.records._shapes import renamed, shapes_of
from hive_core.records._syntax import ACTION, line_at, quoted

_TYPE = re.compile(r"(?:Base\+(?=.))?([MLP]+)|Base", re.IGNORECASE | re.ASCII)
_EXPANSION_PIECE = re.compile(r"\b[wb]([MLP])", re.IGNORECASE)
_UNICODE = re.compile(r"[^\ud800-\udfff]++")
_ACTION = re.compile(rf"\s*+{ACTION}[\s.]*+", re.IGNORECASE)


@dataclass(slots=True)
class Transcript:
    """A record's moves in the order of its text, not yet checked.

    The dicts' keys count these moves from 1, and 0 is the first position. Without variations, they
    are therefore plies.
    """

    moves: list[str] = field(default_factory=list)
    places: list[int] = field(default_factory=list)
    """The index of each move in the record's text, where that is known."""
    parents: dict[int, int] = field(default_factory=dict)
    """The move that each one follows, where that isn't the one written before it."""
    comments: dict[int, str] = field(default_factory=dict)
    prefaces: dict[int, str] = field(default_factory=dict)
    marks: dict[int, str] = field(default_factory=dict)
    times: dict[int, Times] = field(default_factory=dict)
    shapes: dict[int, list[str]] = field(default_factory=dict)
    """The commands for arrows and circles."""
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


def start_of_hop(hop: str) -> str:
    """The position string of a HOP."""
    if "," not in hop or ";" in hop:
        raise RecordError(f"can't read {quoted(hop)} as a HOP, such as QA-a,w")
    try:
        return Board(hop).start
    except HiveError as error:
        raise RecordError(str(error)) from None


def renumbered(comment: str, names: Renumbering) -> str:
    """A comment with its pieces renamed. It may hold lone surrogates, which the core refuses."""
    return _UNICODE.sub(lambda run: names.text(run[0]), comment) if names else comment


def replay_plain(game_type: str, moves: Sequence[str]) -> Board | None:
    """The board after `moves`, if they are all legal UHP text as they stand."""
    try:
        board = Board(f"{game_type};;;{';'.join(moves)}")
    except HiveError:
        return None
    # A move that is empty, or that holds a semicolon, changes the count.
    return board if board.ply == len(moves) else None


def replay(start: str, written: Transcript, tags: dict[str, str], text: str = "") -> Game:
    """The game that plays `written` from a game type or a position string.

    `text` is what `written.places` point into, and gives an error its line.
    """
    is_plain = not (written.parents or written.drawings or written.shapes) and ":" not in start
    if is_plain and (board := replay_plain(start, written.moves)):
        game = Game._owning(board, tags)
        game.comments, game.marks, game._timing = written.comments, written.marks, written.times
    else:
        try:
            game = Game._owning(Board(start), tags)
        except HiveError as error:
            raise RecordError(str(error)) from None
        _grow(game, written, text)
    if is_repeated(game._board) and leaves_draw_unclaimed(tags):
        play_on(game)
    return game


def play_on(game: Game) -> None:
    """Decline the draw by repetition at the end of a game that is being read."""
    game._board.decline_draw()
    if game._main:
        game._main[-1]._plays_on = True


def replay_list(start: str, entries: Sequence[str], tags: dict[str, str]) -> Game:
    """As `replay`, for a list that may also hold draw offers, and end in a resignation."""
    entries = list(entries)
    closing: list[str] = []
    while entries and (not entries[-1].strip() or _ACTION.fullmatch(entries[-1])):
        closing.append(entries.pop())
    moves = [entry for entry in entries if not _ACTION.fullmatch(entry) or ends_game(entry)]
    game = replay(start, Transcript(moves), tags)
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


def _grow(game: Game, written: Transcript, text: str) -> None:
    """Add the moves to an empty game, line by line, so the main line's error is reported first."""
    following: list[list[int]] = [[] for _ in range(len(written.moves) + 1)]
    for number in range(1, len(following)):
        following[written.parents.get(number, number - 1)].append(number)
    # For each line: the node that it leaves from, its first move, its pieces' names and its depth.
    pending = [(game.root, 0, Renumbering(), 0)]
    while pending:
        node, number, names, depth = pending.pop()
        if depth > MAX_VARIATION_DEPTH:
            raise RecordError(TOO_DEEP, ply=node.ply + 1)
        line: dict[int, Node] = {}
        while True:
            if number:
                try:
                    node = _played(game, node, written.moves[number - 1], names)
                except RecordError as error:
                    reason = error.reason + " (in a variation)" * (depth > 0)
                    place = line_at(text, written.places[number - 1]) if written.places else None
                    raise RecordError(reason, line=place, ply=node.ply + 1) from None
            line[number] = node
            if draw := written.drawings.get(number):
                node.comment = draw(game._cursor.at(node))
            if not following[number]:
                break
            number, *others = following[number]
            pending += [(node, other, names.copy(), depth + 1) for other in reversed(others)]
        # A comment may name a piece that enters later in its line.
        for number, node in line.items():
            if (comment := written.comments.get(number)) is not None:
                node.comment = renumbered(comment, names)
                if not depth:
                    game.comments.setdefault(node.ply, "")  # The dict keeps an empty comment too.
            if preface := written.prefaces.get(number):
                node.preface = renumbered(preface, names)
            if marks := written.marks.get(number):
                node.marks = marks
            if (times := written.times.get(number, NO_TIMES)) != NO_TIMES:
                node.clock, node.elapsed = times
            if commands := written.shapes.get(number):
                _draw(
                    node, [renamed(command, names) for command in commands], game._cursor.at(node)
                )


def _draw(node: Node, commands: Iterable[str], board: Board) -> None:
    """Give a node its shapes. A command that doesn't fit the position stays in the comment."""
    read = {command: shapes_of(command, board) for command in commands}
    node.shapes = [shape for shapes in read.values() for shape in shapes or ()]
    if unread := [f"[{command}]" for command, shapes in read.items() if shapes is None]:
        node.comment = " ".join(filter(None, [*unread, node.comment]))


def _played(game: Game, parent: Node, written: str, names: Renumbering) -> Node:
    # BoardSpace ends a climb with a dot, and hivegame.com wrote one after the first piece.
    tidy = " ".join(written.strip().removesuffix(".").split())
    board = game._cursor.at(parent)
    move = names.move(board, tidy)
    try:
        board.push(move)
    except HiveError as error:
        reason = str(error) if quoted(move) in str(error) else f"{quoted(move)}: {error}"
        reason += f" (renumbered from {quoted(tidy)})" * (move.lower() != tidy.lower())
        raise RecordError(reason) from None
    return game._attach(parent, board.pop())


def _with_expansions(letters: str) -> str:
    return f"Base+{''.join(bug for bug in 'MLP' if bug in letters.upper())}".removesuffix("+")
