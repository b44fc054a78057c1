"""JSON documents, and the games that hivegame.com's bot API and bots' authors keep in them."""

import json
import re
from typing import Any

from hive_core._errors import RecordError
from hive_core._values import Color
from hive_core.records import _game_string
from hive_core.records._game import Game
from hive_core.records._json_analysis import analysis, stated_game_type, stated_start
from hive_core.records._replay import (
    game_type_named,
    game_type_shown,
    replay_list,
    settled,
    start_of_hop,
)
from hive_core.records._result import Result, result_in, win_for
from hive_core.records._syntax import BLANK, GAME_TYPE, JSON, LINK, POSITION, quoted

# It only finds where a document ends, so it leaves numbers as text, which can't be too long.
_SKIPPER = json.JSONDecoder(parse_int=str)
_OPENING = re.compile(JSON)
# The lines of a document are indented, or begin with a bracket or a key.
_NEXT_DOCUMENT = re.compile(r'\n(?=[^\s\[\]}"]|\[[^\s\[])')

_GAME_TYPE = re.compile(GAME_TYPE, re.IGNORECASE)
_GAME_STRING = re.compile(
    rf"{BLANK}(?:{GAME_TYPE}{BLANK};|{POSITION}[^;]*+;|({LINK}))", re.IGNORECASE
)
_POSITION = re.compile(rf"{POSITION}[^;]*+", re.IGNORECASE)
_START = re.compile("start|initial|opening")
_MOVE_LISTS = ("history", "moves", "move_list", "movelist", "move_history")
_RESULTS = ("result", "outcome", "game_status", "tournament_game_result")
_TAGS = {
    "white": "White",
    "black": "Black",
    "nanoid": "GameId",
    "white_id": "WhiteId",
    "black_id": "BlackId",
    "conclusion": "Termination",
}
_DATE = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}")
_NO_GAME = "the JSON isn't an analysis from hivegame.com, and has no game string or 'moves'"


def end_of(text: str, start: int) -> int:
    """Where the JSON object or list at `start` ends. A damaged one ends at the next document."""
    try:
        return _SKIPPER.raw_decode(text, start)[1]
    except RecursionError:
        damage = start
    except json.JSONDecodeError as error:
        damage = error.pos
    if damage >= len(text):
        return len(text)  # The rest may be in the stream's next block.
    # A line that is cut short may have swallowed the next one, which begins as it does.
    opening = _OPENING.match(text, start)
    if opening and (sibling := text.find("\n" + opening[0], start, damage)) >= 0:
        return sibling
    following = _NEXT_DOCUMENT.search(text, max(start, damage - 1))
    return following.start() if following else len(text)


def parse(text: str) -> list[Game | RecordError]:
    """The game of a document, or each game of its list."""
    document = _load(text)
    for key in ("data", "games"):
        if isinstance(document, dict) and _wraps_games(document, key):
            document = document[key]
    if document == []:
        raise RecordError("the JSON's list of games is empty")
    is_list_of_games = isinstance(document, list) and not _is_list_of_moves(document)
    found: list[Game | RecordError] = []
    for entry in document if is_list_of_games else [document]:
        try:
            found.append(_game(entry))
        except RecordError as error:
            found.append(error.with_traceback(None))
    return found


def _wraps_games(document: dict[str, Any], key: str) -> bool:
    return isinstance(document.get(key), dict | list) and document.keys().isdisjoint(_MOVE_LISTS)


def _is_list_of_moves(entries: list[Any]) -> bool:
    return all(isinstance(entry, str) and not re.search("[;:]", entry) for entry in entries)


def _game(entry: object) -> Game:
    if isinstance(entry, list):
        entry = {"moves": entry}
    elif not isinstance(entry, dict):
        entry = {"game": entry}
    if entry.get("format") == "hive-analysis" or "tree" in entry:
        return analysis(entry)
    fields: dict[str, Any] = {key.lower(): value for key, value in entry.items()}
    tags: dict[str, str] = {}
    if date := _DATE.match(str(fields.get("created_at"))):
        tags["Date"] = date[0].replace("-", ".")
    tags |= {name: fields[key] for key, name in _TAGS.items() if isinstance(fields.get(key), str)}
    game = _longest(_written_games(fields))
    if result := _result(fields, game):
        tags["Result"] = result
    return Game._owning(settled(game.board(), tags), {"GameType": game.game_type} | tags)


def _written_games(fields: dict[str, Any]) -> dict[str, Game]:
    """The game that each field holds, as a game string, a link, a list of moves or a position."""
    texts = {key: value for key, value in fields.items() if isinstance(value, str)}
    games = {
        key: _game_string.parse_link(text) if found[1] else _game_string.parse(text)
        for key, text in texts.items()
        if (found := _GAME_STRING.match(text))
    }
    positions = {key: text for key, text in texts.items() if _POSITION.fullmatch(text)}
    if texts.get("hop"):
        positions["hop"] = start_of_hop(texts["hop"])
    if set_up := stated_start(fields):
        positions["start_hop"] = set_up
    start = set_up or next((text for key, text in positions.items() if _START.search(key)), None)
    if games:
        start = next(iter(games.values())).board().start
        if set_up not in (None, start):
            raise RecordError("the game string doesn't start from the position in 'start_hop'")
    for key in _MOVE_LISTS:
        if key not in games and (moves := _moves(fields.get(key))) is not None:
            games[key] = _listed_game(fields, start, moves)
    return games or {key: _game_string.parse(text) for key, text in positions.items()}


def _moves(listed: object) -> list[str] | None:
    """The moves of a field, unless it holds something else, such as their number."""
    if isinstance(listed, str):
        return listed.split(";")
    if not isinstance(listed, list):
        return None
    moves = [entry.get("move") if isinstance(entry, dict) else entry for entry in listed]
    texts = [move for move in moves if isinstance(move, str)]
    return texts if len(texts) == len(moves) else None


def _listed_game(fields: dict[str, Any], start: str | None, moves: list[str]) -> Game:
    named = (
        text for text in fields.values() if isinstance(text, str) and _GAME_TYPE.fullmatch(text)
    )
    start = (
        start
        or stated_game_type(fields)
        or game_type_named(next(named, "") or game_type_shown(moves))
    )
    is_unfinished = str(fields.get("game_status")) == "InProgress"
    return replay_list(start, moves, {"Result": "*"} if is_unfinished else {})


def _longest(games: dict[str, Game]) -> Game:
    """The game of which the others, such as its opening, are the first moves."""
    if not games:
        raise RecordError(_NO_GAME)
    name, longest = max(games.items(), key=lambda item: (len(item[1].moves), bool(item[1].result)))
    for key, game in games.items():
        has_its_start = game.board().start == longest.board().start
        if not has_its_start or game.moves != longest.moves[: len(game.moves)]:
            raise RecordError(f"{quoted(key)} and {quoted(name)} hold different games")
    return longest


def _result(fields: dict[str, Any], game: Game) -> Result | None:
    """The result, from words that name a side. A number doesn't say whose score it is."""
    said = {result_in(text) for key in _RESULTS if isinstance(text := fields.get(key), str)}
    if isinstance(winner := fields.get("winner"), str):
        # A player may have the name of the other colour.
        sides = [side for side in Color if winner.lower() == side or winner == fields.get(side)]
        said.add(win_for(sides[0]) if len(sides) == 1 else result_in(winner))
    results = sorted(result for result in {*said, game.result} if result)
    if len(results) > 1:
        raise RecordError(f"the game's result is both {results[0]} and {results[1]}")
    return results[0] if results else None


def _load(text: str) -> Any:
    try:
        # Without the trailing newline, a truncated text reports its error on its own last line.
        return json.loads(text.rstrip(), object_pairs_hook=_without_repeats)
    except json.JSONDecodeError as error:
        reason = f"the JSON is damaged at column {error.colno}: {error.msg}"
        raise RecordError(reason, line=error.lineno) from None
    except RecursionError:
        raise RecordError("the JSON is nested past Python's recursion limit") from None
    except RecordError:
        raise
    except ValueError:
        raise RecordError("the JSON holds a number that is too long") from None


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for name, value in pairs:
        if name in fields and fields[name] != value:
            raise RecordError(f"an object has two values for {quoted(name)}")
        fields[name] = value
    return fields
