"""Writing games as PGN and game strings."""

import re
from typing import Literal

from hive_core._errors import HiveError
from hive_core.records._escapes import escape_comment, escape_tag
from hive_core.records._game import Game
from hive_core.records._tags import NAME, usual_name


def dumps(game: Game, format: Literal["pgn", "uhp"] = "pgn") -> str:
    """`game` as PGN, which ends in a newline, or as a game string, which has none.

    A game string holds only the moves, and its state is the board's. Texts that are joined by
    newlines make a file of several games.
    """
    if not isinstance(game, Game):
        raise TypeError(f"game must be a records.Game, not {type(game).__name__}")
    if format not in ("pgn", "uhp"):
        raise HiveError(f"format must be 'pgn' or 'uhp', not {format!r}")
    game_string = game.board().game_string()
    if format == "uhp":
        return game_string
    moves = game_string.split(";")[3:]
    lines = [*_tag_lines(game), ""]
    comments = _comment_lines(game, len(moves))
    for ply, move in enumerate(["", *moves]):
        if ply:
            lines.append(f"{ply}. {move}")
        if ply in comments:
            lines.append(comments[ply])
    # Mzinga reads a result only as a state. A game without moves needs a line to end it.
    if closing := game.result or ("" if moves else "NotStarted"):
        lines += ["", closing] if lines[-1] else [closing]
    return "\n".join(lines) + "\n"


def _tag_lines(game: Game) -> list[str]:
    tags: dict[str, str] = {}
    for name, value in game.tags.items():
        if not isinstance(name, str) or not isinstance(value, str):
            raise TypeError(f"a tag's name and value must be str, not {name!r}: {value!r}")
        if not re.fullmatch(NAME, name):
            raise HiveError(f"a tag's name must be one word, not {name!r}")
        if usual_name(name) in tags:
            raise HiveError(f"the tag {usual_name(name)} is there twice, in different letter case")
        tags[usual_name(name)] = value
    tags.pop("GameType", None)
    tags = {"GameType": game.game_type, **tags}
    return [f'[{name} "{escape_tag(value)}"]' for name, value in tags.items()]


def _comment_lines(game: Game, plies: int) -> dict[int, str]:
    for ply, text in game.comments.items():
        if not isinstance(text, str):
            raise TypeError(f"a comment must be a str, not {type(text).__name__}")
        if ply not in range(plies + 1):
            raise HiveError(f"a comment's ply must be from 0 to {plies} in this game, not {ply!r}")
    return {ply: f"{{{escape_comment(text)}}}" for ply, text in game.comments.items()}
