"""The syntax of SGF, and the properties that BoardSpace puts at the head of a game."""

import re
from collections.abc import Iterator
from functools import partial
from itertools import islice

from hive_core._errors import RecordError
from hive_core._native import Board
from hive_core.records._clocks import control_tags, logged_times
from hive_core.records._game import Game
from hive_core.records._replay import game_type_named, game_type_shown, settled
from hive_core.records._result import Result, result_in_prose, result_on
from hive_core.records._sgf_log import Log
from hive_core.records._syntax import NESTING, line_at, many, quoted

_VALUE = r"[^\]\\]*+" + many(r"\\.[^\]\\]*+")
_ROOT = re.compile(r"\(\s*+;\s*+(?:\w++\[[^\](]*+\]\s*+){0,8}?GM\[[0-9]++\]", re.IGNORECASE)
_PARENTHESIS = re.compile(many(rf"[^\[()]++|\[{_VALUE}\]") + "([()])", re.DOTALL)
_ESCAPE = re.compile(r"\\(?:\n|(.))")

# Nearly every turn is a pick, a drop and Done, so one match takes all three, and captures the
# player and the drop. Any other property is captured as a name and a value. Either may be followed
# by its time. The last group captures text that is neither, which is an error.
_GAP = r"[\n ;(\t\r\f\v]*+"
_BETWEEN = rf"(?>TM\[[0-9]*+\]|){_GAP}"
_DROP = r"(?:[Dd]ropb|[Mm]ove[ ][WB])[ ]([wb][A-Z][0-9]?[ ][A-Z][ ][0-9][0-9]?)"
_ENTRY = re.compile(
    rf"""{_GAP}
    (?: (?: (?>P[01]\[[0-9]++[ ][Pp]ickb?[ ][^\]\\]*+\]{_BETWEEN}|)
            P([01])\[[0-9]++[ ]{_DROP}[ ][^\]\\]*+(?>\\\\[^\]\\]*+|)\]{_BETWEEN}
            P\1\[[0-9]++[ ][Dd]one[ ]?\]
          | ([A-Za-z][A-Za-z0-9-]*+\s*+|)\[({_VALUE})\] )
        (?>\s*+TM\[([0-9]{{1,10}}+)\]|)
      | \Z | (.++) )""",
    re.VERBOSE | re.DOTALL | re.ASCII,
)
_TAGS = {
    "EV": "Event",
    "PC": "Site",
    "RO": "Round",
    "DT": "SgfDate",
    "GN": "SgfGameName",
    "RE": "SgfResult",
}
_SWALLOWED_NODE = re.compile(r";\s?P[01]\[[0-9]")
_ACT = re.compile(r"[\W0-9]*[0-9] (?:p?dropb|p?move|done|pass|edit)", re.IGNORECASE)
# The variant, and then the number of players, a random seed and the revision of the rules.
_SETUP = re.compile(r"hive(?:-(pielm|[mlp]+))?(?:\s.*)?", re.IGNORECASE | re.DOTALL | re.ASCII)
_REVISION = re.compile(r"\S++\s++\S++\s++\S++\s++([0-9]{1,9}+)")
_FIRST_GROWING_BOARD = 101
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = rf"\b(?P<month>{'|'.join(_MONTHS)})[a-z]*+"
_DATES = [
    re.compile(rf"(?:\w++ )?{_MONTH} (?P<day>[0-9]{{1,2}})\b.* (?P<year>[0-9]{{4}})", re.I | re.A),
    re.compile(rf"(?P<day>[0-9]{{1,2}})\.? {_MONTH} (?P<year>[0-9]{{4}})", re.I | re.A),
]


def end_of(text: str, start: int) -> int:
    """Where the game at `start` ends: at its closing parenthesis, or else at the next game."""
    # Most games have no other parenthesis, and then the values need no scanning.
    close = text.find(")", start)
    if close > 0 and text.find("(", start + 1, close) < 0:
        last_value_end = text.rfind("]", start, close)
        if text.rfind("[", start, close) < last_value_end and text[last_value_end - 1] != "\\":
            return close + 1
    closings = (end for end, depth in _depths(text, start) if depth == 0)
    end = next(closings, len(text))
    following = _ROOT.search(text, start + 1, end)
    return following.start() if following else end


def parse(text: str) -> Game:
    """The main line of the one game in `text`."""
    main_line = text[: _end_of_main_line(text)]
    entries = _ENTRY.findall(main_line)
    head: dict[str, str] = {}
    for _, _, name, value, _, _ in entries:
        if name and (name := name.strip().upper()) in ("P0", "P1") and value[:1].isdigit():
            break
        head.setdefault(name, value)
    variant = head.get("SU", "").strip().lower()
    revision = _REVISION.match(variant)
    wraps = revision is None or int(revision[1]) < _FIRST_GROWING_BOARD
    log = Log(_game_type(head, main_line), wraps=wraps, may_swap=variant.startswith("hive-pie"))
    properties: dict[str, str] = {}
    name, play_turn = "", log.play_turn
    for entry in entries:
        player, drop, given_name, value, used, fault = entry
        try:
            if drop:
                play_turn(player, drop, used)
            elif fault:
                raise RecordError(f"can't read {quoted(fault.splitlines()[0])} as SGF")
            elif given_name or value:
                name = given_name.strip().upper() or name
                value = _ESCAPE.sub(r"\1", value) if "\\" in value else value
                if name in ("C", "GC"):
                    log.comment(value)
                elif _SWALLOWED_NODE.search(value):
                    raise RecordError("a value isn't closed: its ']' is missing")
                elif name in ("P0", "P1"):
                    log.obey(name[1], value)
                    log.time(used)
                elif name in _TAGS and value.strip():
                    properties[_TAGS[name]] = value.strip()
                elif _ACT.match(value):
                    raise RecordError(f"{quoted(value)} belongs to neither P0 nor P1")
        except RecordError as error:
            index = next(index for index, other in enumerate(entries) if other is entry)
            found = next(islice(_ENTRY.finditer(main_line), index, None))
            error.line = line_at(text, found.start(2 if drop else 6 if fault else 4))
            raise
    board = log.board()
    tags = _tags(board, properties, log)
    if control := head.get("TC", "").strip():
        tags |= control_tags(control)
    game = Game._owning(settled(board, tags), tags)
    game._timing = partial(logged_times, log.used, control)
    game.comments = log.comments()
    return game


def _depths(text: str, start: int) -> Iterator[tuple[int, int]]:
    """The index after each parenthesis that isn't in a value, and the depth there."""
    depth = 0
    while found := _PARENTHESIS.match(text, start):
        depth += 1 if found[1] == "(" else -1
        start = found.end()
        yield start, depth
        if depth > NESTING:
            return


def _end_of_main_line(text: str) -> int:
    """The main line takes the first variation each time, so it ends at the first to close."""
    if text.rfind("(") == 0 and text.find(")") == len(text) - 1:
        return len(text) - 1
    first_close, last_depth = 0, 0
    for end, depth in _depths(text, 0):
        if depth > NESTING:
            reason = f"variations are nested past the limit of {NESTING}"
            raise RecordError(reason, line=line_at(text, end - 1))
        if depth < last_depth:
            first_close = first_close or end - 1
        last_depth = depth
    if last_depth:
        line = line_at(text, len(text.rstrip()))
        raise RecordError("the game is cut short: its closing ')' is missing", line=line)
    return first_close


def _game_type(head: dict[str, str], text: str) -> str:
    if (number := head.get("GM", "").strip()) != "27" and (number or "SU" not in head):
        raise RecordError(f"the SGF isn't of Hive, which is GM[27]: it has GM[{number[:20]}]")
    if "SU" not in head:
        return game_type_shown(re.findall(r"(?i)(?:dropb|move\w*+ [WB]) (\w++)", text))
    if setup := _SETUP.fullmatch(head["SU"].strip()):
        return game_type_named((setup[1] or "Base").lower().replace("pie", "p"))
    raise RecordError(f"the variant {quoted(head['SU'])} isn't supported")


def _tags(board: Board, properties: dict[str, str], log: Log) -> dict[str, str]:
    tags = {"GameType": board.game_type}
    written = " ".join(properties.get("SgfDate", "")[:60].split())
    if date := _DATES[0].fullmatch(written) or _DATES[1].fullmatch(written):
        month = _MONTHS.index(date["month"].lower()) + 1
        tags["Date"] = f"{date['year']}.{month:02}.{date['day']:0>2}"
    tags |= log.players()
    if result := _result(board, log, properties.get("SgfResult", ""), tags):
        tags["Result"] = result
    return tags | properties


def _result(board: Board, log: Log, prose: str, tags: dict[str, str]) -> Result | None:
    """The result, from the most reliable evidence. The site's sentence can be ambiguous."""
    if board.outcome and board.outcome.reason != "repetition":
        return result_on(board)
    # Players may go on after a repetition, so it decides only a game that nothing else does.
    return log.result() or result_in_prose(prose, tags) or log.pending_result() or result_on(board)
