"""From a stream of text to games: find where each one starts and ends, and have it parsed.

Each format has `end_of(text, start)`, which takes in a damaged game too, and `parse(text)`, whose
errors count lines from the game's first. Only one game's text and one block are held at a time.
"""

import re
from collections.abc import Callable, Iterator

from hive_core._errors import RecordError
from hive_core.records import _analysis_json, _game_string, _limits, _patterns, _pgn, _sgf
from hive_core.records._game import Game
from hive_core.records._messages import quoted

_TITLE_IN_BRACES = rf"(?!{_patterns.JSON})\{{[^{{}}]*+\}}(?=\s*+\[)"
_GAP = _patterns.many(
    rf"\s++|{_patterns.REMARK}|{_patterns.RULE}{_patterns.BLANK}\n|{_TITLE_IN_BRACES}"
)
_NEXT = re.compile(
    rf"""{_GAP}
    (?: (?P<json>{_patterns.JSON}) | (?P<sgf>{_patterns.SGF}) | (?P<tags>[\[{{])
      | (?P<string>{_patterns.GAME_STRING})
      | (?P<type>{_patterns.GAME_TYPE_LINE}) | (?P<moves>{_patterns.FIRST_MOVE})
      | (?P<end>\Z) | (?P<prose>) )""",
    re.IGNORECASE | re.VERBOSE,
)
# What a title doesn't hold, and the remains of a game do.
_DEBRIS = re.compile(r'"\]|\b(?:GM|P[01])\[|"(?:nodes|move_delta|node_id)"|;[^;]*;[^;]+;|\0')
_MORE = re.compile(r"\S")
_FORMATS_READ = "PGN, SGF, hivegame.com's JSON, game strings or a list of moves"


def _refuse(text: str) -> Game:
    first_line = text.partition("\n")[0]
    raise RecordError(f"can't read {quoted(first_line)} as the start of a game")


_FORMATS: dict[str, tuple[Callable[[str, int], int], Callable[[str], Game]]] = {
    "string": (_game_string.end_of, _game_string.parse),
    "tags": (_pgn.end_of, _pgn.parse),
    "type": (_pgn.end_of, _pgn.parse),
    "moves": (_pgn.end_of, _pgn.parse),
    "sgf": (_sgf.end_of, _sgf.parse),
    "json": (_analysis_json.end_of, _analysis_json.parse),
    "prose": (_game_string.end_of, _refuse),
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
        missing = min(len(parts[0]), _limits.GAME_CHARACTERS - len(parts[0]))
        try:
            for block in self._blocks:
                parts.append(block)
                missing -= len(block)
                if missing < 0:
                    break
            else:
                self.is_last = True
        except Exception as failure:
            self.failure = failure  # The whole games before the damage come first.
        self.text, self.at, self._counted = "".join(parts), 0, 0


def games_in_text(blocks: Iterator[str], name: str | None) -> Iterator[Game | RecordError]:
    """Each game in blocks of whole lines, or its error. A fault of the whole stream is raised."""
    window = _Window(blocks)
    count = titles = 0
    last_kind = None
    while True:
        text = window.text
        found = _NEXT.match(text, window.at)
        assert found is not None
        kind = found.lastgroup or ""
        start = found.start(kind)
        if kind == "prose" and last_kind != "string" and _is_debris(text, start):
            kind = "debris"
        elif kind == "moves" and last_kind == "string" and start == window.at:
            kind = "debris"  # The rest of a game string that was broken across lines.
        end_of, parse = _FORMATS[kind]
        end = end_of(text, start)
        if end - window.at > _limits.GAME_CHARACTERS:
            raise _too_long(count + 1, window.line_of(start))
        if kind != "string" and not window.is_last and not _MORE.search(text, end):
            if len(text) - window.at > _limits.GAME_CHARACTERS:
                raise _too_long(count + 1, window.line_of(start))
            window.extend()
            continue
        if kind == "end":
            break
        window.at = end
        # Among game strings every line is a game, so prose there is a damaged one.
        if kind == "prose" and last_kind != "string":
            titles += 1
            if titles > _limits.TITLE_LINES:
                reason = f"no game starts within the limit of {_limits.TITLE_LINES} lines of text"
                raise RecordError(reason, line=window.line_of(start))
            continue
        count += 1
        titles = 0
        if kind != "prose":
            last_kind = kind
        try:
            yield parse(text[start:end])
        except RecordError as error:
            line = window.line_of(start) + (error.line or 1) - 1
            yield RecordError(error.reason, file=name, game=count, line=line, ply=error.ply)
    if count == 0:
        raise RecordError(f"found no game: expected {_FORMATS_READ}")


def _is_debris(text: str, start: int) -> bool:
    return bool(_DEBRIS.search(text, start, _game_string.end_of(text, start)))


def _too_long(game: int, line: int) -> RecordError:
    limit = f"the limit of {_limits.GAME_CHARACTERS:,} characters"
    reason = f"the game doesn't end within {limit}, so the rest of the file is unread"
    return RecordError(reason, game=game, line=line)
