"""From text to games: find where each game starts and ends, and have it parsed.

Each format has two functions. `end_of(text, start)` finds where a game ends, even a damaged one.
`parse(text)` reads one game, and its errors count lines from that game's first line. Only one
game's text and one block are held in memory at a time.
"""

import re
from collections.abc import Callable, Iterator

from hive_core._errors import RecordError
from hive_core.records import _game_string, _json, _pgn, _sgf, _syntax
from hive_core.records._game import Game
from hive_core.records._syntax import GAME_CHARACTERS, TITLE_LINES, quoted

_TITLE_IN_BRACES = rf"(?!{_syntax.JSON})\{{[^{{}}]*+\}}(?=\s*+\[)"
_GAP = _syntax.many(rf"\s++|{_syntax.REMARK}|{_syntax.RULE}{_syntax.BLANK}\n|{_TITLE_IN_BRACES}")
_LINK_IN_MARKDOWN = rf'\[[^\]"\n]*+\]\({_syntax.LINK}'
_NEXT = re.compile(
    rf"""{_GAP}
    (?: (?P<json>(?:\[\s*+)?{_syntax.JSON}|{_syntax.JSON_LIST}) | (?P<sgf>{_syntax.SGF})
      | (?P<tags>(?!{_LINK_IN_MARKDOWN})[\[{{]) | (?P<string>{_syntax.GAME_STRING})
      | (?P<type>{_syntax.GAME_TYPE_LINE}) | (?P<moves>{_syntax.FIRST_MOVE})
      | (?P<line>[^\n]*?{_syntax.GAME_IN_LINE}) | (?P<end>\Z) | (?P<prose>) )""",
    re.IGNORECASE | re.VERBOSE,
)
# Signs that a line is the remains of a damaged game, and not a title.
_DEBRIS = re.compile(r'"\]|\b(?:GM|P[01])\[|"(?:nodes|move_delta|node_id)"|;[^;]*;[^;]+;|\0')
_UNREAD_GAME = re.compile(_syntax.UNREAD_GAME, re.IGNORECASE)
_MORE = re.compile(r"\S")
_FORMATS_READ = "PGN, SGF, JSON, links to hivegame.com, game strings or a list of moves"


def _refuse(text: str) -> Game:
    first_line = text.partition("\n")[0]
    raise RecordError(f"can't read {quoted(first_line)} as the start of a game")


# One JSON document or line may hold several games, each of which is good or bad by itself.
_Parsed = Game | list[Game | RecordError]
_FORMATS: dict[str, tuple[Callable[[str, int], int], Callable[[str], _Parsed]]] = {
    "line": (_game_string.end_of, _game_string.parse_line),
    "string": (_game_string.end_of, _game_string.parse_line),
    "tags": (_pgn.end_of, _pgn.parse),
    "type": (_pgn.end_of, _pgn.parse),
    "moves": (_pgn.end_of, _pgn.parse),
    "sgf": (_sgf.end_of, _sgf.parse),
    "json": (_json.end_of, _json.parse),
    "prose": (_game_string.end_of, _refuse),
    "unread": (_game_string.end_of, _refuse),
    "debris": (_pgn.end_of, _refuse),
    "end": (lambda text, start: start, _refuse),
}


class _Window:
    """The part of a stream that is being scanned. `at` is where the text not yet used begins."""

    def __init__(self, blocks: Iterator[str]) -> None:
        self._blocks = blocks
        self._line = 1
        self._counted = 0
        self.text = ""
        self.at = 0
        self.is_last = False
        self.failure: Exception | None = None

    def line_of(self, index: int) -> int:
        """The number of the line that holds `text[index]`. Indexes must be asked for in order."""
        self._line += self.text.count("\n", self._counted, index)
        self._counted = index
        return self._line

    def extend(self) -> None:
        """Read on. The unused text at least doubles, so a long game is scanned only a few times."""
        if self.failure:
            raise self.failure
        self.line_of(self.at)
        parts = [self.text[self.at :]]
        missing = min(len(parts[0]), GAME_CHARACTERS - len(parts[0]))
        try:
            for block in self._blocks:
                parts.append(block)
                missing -= len(block)
                if missing < 0:
                    break
            else:
                self.is_last = True
        except Exception as failure:
            self.failure = failure  # Raised later, after the complete games before it.
        self.text, self.at, self._counted = "".join(parts), 0, 0


def games_in_text(blocks: Iterator[str], name: str | None) -> Iterator[Game | RecordError]:
    """Yield each game or its error, from blocks of whole lines. A stream's error is raised."""
    window = _Window(blocks)
    count = titles = 0
    last_kind = None
    while True:
        text = window.text
        found = _NEXT.match(text, window.at)
        assert found is not None
        kind = found.lastgroup or ""
        start = found.start(kind)
        if kind == "prose" and last_kind != "string" and _line_has(_DEBRIS, text, start):
            kind = "debris"
        elif kind == "prose" and last_kind != "string" and _line_has(_UNREAD_GAME, text, start):
            kind = "unread"
        elif kind == "moves" and last_kind == "string" and start == window.at:
            kind = "debris"  # The rest of a game string that was broken across lines.
        end_of, parse = _FORMATS[kind]
        end = end_of(text, start)
        if end - window.at > GAME_CHARACTERS:
            raise _too_long(count + 1, window.line_of(start))
        if kind != "string" and not window.is_last and not _MORE.search(text, end):
            if len(text) - window.at > GAME_CHARACTERS:
                raise _too_long(count + 1, window.line_of(start))
            window.extend()
            continue
        if kind == "end":
            break
        window.at = end
        # Among game strings every line is a game, so prose there is a damaged one.
        if kind == "prose" and last_kind != "string":
            titles += 1
            if titles > TITLE_LINES:
                reason = f"no game starts within the limit of {TITLE_LINES} lines of text"
                raise RecordError(reason, line=window.line_of(start))
            continue
        titles = 0
        if kind != "prose":
            last_kind = kind
        try:
            parsed = parse(text[start:end])
        except RecordError as error:
            parsed = [error]
        for item in parsed if isinstance(parsed, list) else (parsed,):
            count += 1
            if isinstance(item, Game):
                item.file = name
                item.number = count
                yield item
            else:
                line = window.line_of(start) + (item.line or 1) - 1
                yield RecordError(item.reason, file=name, game=count, line=line, ply=item.ply)
    if count == 0:
        raise RecordError(f"found no game: expected {_FORMATS_READ}")


def _line_has(sign: re.Pattern[str], text: str, start: int) -> bool:
    return bool(sign.search(text, start, _game_string.end_of(text, start)))


def _too_long(game: int, line: int) -> RecordError:
    limit = f"the limit of {GAME_CHARACTERS:,} characters"
    reason = f"the game doesn't end within {limit}, so the rest of the file is unread"
    return RecordError(reason, game=game, line=line)
