"""Writing games as PGN, game strings and links."""

import re
from typing import Literal

from hive_core._errors import HiveError
from hive_core._tree import NO_TIMES, Cursor, Node
from hive_core.records._clocks import time_commands
from hive_core.records._escapes import annotation, escape_tag, inner_comment
from hive_core.records._game import Game
from hive_core.records._game_string import link
from hive_core.records._pgn import NAME, sets_up, usual_name
from hive_core.records._shapes import shape_commands


def dumps(game: Game, format: Literal["pgn", "uhp", "link"] = "pgn") -> str:
    """`game` as PGN, as a UHP game string, or as a link to hivegame.com's analysis board.

    PGN holds all of the game, and ends in a newline. The other two hold only the main line and the
    board's state. Texts that are joined by newlines make a file of several games.

    >>> from hive_core import Board
    >>> print(dumps(Game.from_board(Board("Base;;;wG1;bA1 wG1-"), marks={2: "?!"})), end="")
    [GameType "Base"]
    <BLANKLINE>
    1. wG1
    2. bA1 wG1-
    {[%mark ?!]}
    """
    if not isinstance(game, Game):
        raise TypeError(f"game must be a records.Game, not {type(game).__name__}")
    if format not in ("pgn", "uhp", "link"):
        raise HiveError(f"format must be 'link', 'pgn' or 'uhp', not {format!r}")
    if format == "link":
        return link(game.board())
    game_string = game.board().game_string()
    if format == "uhp":
        return game_string
    start, _, _, *moves = game_string.split(";")
    lines = [*_tag_lines(game, start), ""]
    annotations = _annotations(game)
    for ply, move in enumerate(["", *moves]):
        if ply:
            lines.append(f"{ply}. {move}")
        if ply in annotations:
            lines.append(annotations[ply])
    # Mzinga reads a result only as a state. A game without moves needs a line to end it.
    closing: str = game.result or ("" if moves else "NotStarted")
    if not closing and len(moves) in game._declined_draws():
        closing = "InProgress"  # Or the game would be read as drawn.
    if closing:
        lines += ["", closing] if lines[-1] else [closing]
    return "\n".join(lines) + "\n"


def _tag_lines(game: Game, start: str) -> list[str]:
    tags: dict[str, str] = {}
    for name, value in game.tags.items():
        if not isinstance(name, str) or not isinstance(value, str):
            raise TypeError(f"a tag's name and value must be str, not {name!r}: {value!r}")
        if not re.fullmatch(NAME, name):
            raise HiveError(f"a tag's name must be one word, not {name!r}")
        if usual_name(name) in tags:
            raise HiveError(f"the tag {usual_name(name)} is there twice, in different letter case")
        tags[usual_name(name)] = value
    # The start is taken from the board, since the tags may have been copied from another game.
    tags.pop("GameType", None)
    if sets_up(tags):
        del tags["Position"]
    if start != game.game_type:
        if "Position" in tags:
            raise HiveError("a game from a set-up position needs the Position tag for itself")
        tags = {"Position": start, **tags}
    tags = {"GameType": game.game_type, **tags}
    return [f'[{name} "{escape_tag(value)}"]' for name, value in tags.items()]


def _annotations(game: Game) -> dict[int, str]:
    """What follows each ply of the main line that has an annotation or a variation."""
    variations: dict[int, list[str]] = {}
    if forks := [node for node in game._main if len(node.children) > 1]:
        cursor = Cursor(game.root)
        variations = {fork.ply + 1: _variation_texts(cursor, fork) for fork in forks}
    times = game._times
    shapes: dict[int, list[str]] = {}
    if game._shapes:
        cursor = Cursor(game.root)
        for ply, drawn in sorted(game._shapes.items()):
            shapes[ply] = shape_commands(drawn, cursor.at(game._main[ply]))
    if not (game.comments or game.marks or times or shapes or variations):
        return {}
    comments, marks = game._checked_notes()
    return {
        ply: annotation(
            comments.get(ply),
            marks.get(ply),
            time_commands(times.get(ply, NO_TIMES)) + shapes.get(ply, []),
            variations.get(ply, []),
        )
        for ply in {*comments, *marks, *times, *shapes, *variations}
    }


def _variation_texts(cursor: Cursor, fork: Node) -> list[str]:
    """The text of each variation that leaves from `fork`."""
    texts = []
    for first in fork.children[1:]:
        words, parent = [inner_comment(first.preface)] * bool(first.preface), fork
        for node in first.line():
            assert node.move is not None
            words.append(f"{node.ply}. {cursor.at(parent).uhp(node.move)} {node.marks}".rstrip())
            words += [f'"{command}"' for command in time_commands((node.clock, node.elapsed))]
            if node.shapes:
                words += [f'"{text}"' for text in shape_commands(node.shapes, cursor.at(node))]
            if node.comment:
                words.append(inner_comment(node.comment))
            if node is not first:
                words += [f"({text})" for text in _variation_texts(cursor, parent)]
            parent = node
        texts.append(" ".join(words))
    return texts
