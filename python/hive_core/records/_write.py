"""Writing games as PGN, game strings and links."""

import re
from typing import Literal

from hive_core._errors import HiveError
from hive_core._native import Board
from hive_core._text.narration import opening
from hive_core.records._escapes import annotation, escape_tag, inner_comment
from hive_core.records._game import Game, Variation, checked_line
from hive_core.records._game_string import link
from hive_core.records._pgn import NAME, sets_up, usual_name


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
    """What follows each ply of the main line that has a comment, a mark or a variation."""
    if not (game.comments or game.marks or game.variations):
        return {}
    board = opening(game.board())
    line = checked_line(board, Variation(game.moves, game.comments, game.marks, game.variations))
    variations = {}
    for ply, move in enumerate(line.moves, 1):
        if ply in line.variations:
            variations[ply] = [_variation_text(board, other, ply) for other in line.variations[ply]]
        board.push(move)
    return {
        ply: annotation(line.comments.get(ply), line.marks.get(ply), variations.get(ply, []))
        for ply in {*line.comments, *line.marks, *variations}
    }


def _variation_text(board: Board, line: Variation, first: int) -> str:
    words = [inner_comment(line.comments[first - 1])] if first - 1 in line.comments else []
    for ply, move in enumerate(line.moves, first):
        words.append(f"{ply}. {board.uhp(move)}")
        if ply in line.marks:
            words.append(line.marks[ply])
        if ply in line.comments:
            words.append(inner_comment(line.comments[ply]))
        for other in line.variations.get(ply, ()):
            words.append(f"({_variation_text(board, other, ply)})")
        board.push(move)
    for _ in line.moves:
        board.pop()
    return " ".join(words)
