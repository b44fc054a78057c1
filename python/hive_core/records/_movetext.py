"""The moves of a PGN game or a pasted list, with their numbers, comments and closing result."""

import re
from collections import Counter

from hive_core._errors import RecordError
from hive_core.records import _limits
from hive_core.records._escapes import unescape_comment
from hive_core.records._messages import line_at, quoted
from hive_core.records._patterns import BLANK, PIECE, REMARK, RULE, many
from hive_core.records._result import result_in, says_unfinished

# A comment that nobody closed ends at the next game, so that it spoils only its own.
_WORDS = r"[^{}\[]++|\[(?!GameType\b)"
# Inner braces that are open at the end of the text may close in the stream's next block.
COMMENT_TEXT = many(rf"{_WORDS}|\{{{many(_WORDS)}(?:\}}|\Z)")

_CELL = rf"[-/\\]?{PIECE}[-/\\]?"
_MARKED_CELL = rf"(?:[-/\\]{PIECE}|{PIECE}[-/\\])"
_END = r"[!?+#]*+(?![^\s;,{])"
_GAP = many(rf"[\s;,]++|(?<!\S){REMARK}|\$[0-9]++|[!?]++|\.\.++")
_TOKEN = re.compile(
    rf"""{_GAP}
    (?: \{{(?P<comment>{COMMENT_TEXT})\}}
      | (?P<number>[0-9]{{1,9}}+)(?:[.):]++(?![0-9])|(?={BLANK}[;,]?{BLANK}(?:{PIECE}|pass\b)))
      | (?P<piece>{PIECE}|pass){_END}
      | (?P<end>\Z)
      | (?P<other>[^\n{{]++|\{{) )""",
    re.IGNORECASE | re.VERBOSE,
)
# The first ply has no destination, so only a marked cell after it is taken for one.
_FIRST_DESTINATION = re.compile(rf"{BLANK}(?:({_MARKED_CELL})|\.){_END}", re.IGNORECASE)
# A line may wrap inside a move, but a piece at the start of a line is usually the next mover.
_DESTINATION = re.compile(
    rf"(?:{BLANK}|\s++(?={_MARKED_CELL}|{PIECE}\s++[0-9]++\.))({_CELL}){_END}", re.IGNORECASE
)
_LIKE_A_MOVE = re.compile(rf"\A[0-9]++[.):](?![0-9])|\A[0-9]+\s*\Z|\b{PIECE}|[{{}}\0]", re.I)
_NUMBERED_PIECE = re.compile(r"\b(?:[wb][SB][12]|[wb][GA][123])\b", re.IGNORECASE)


class Movetext:
    """What `text` holds from `start` on. `indexes` has the place of each of `moves` in it."""

    def __init__(self, text: str, start: int) -> None:
        self._text = text
        self._numbers: list[tuple[int, int, int]] = []
        self.moves: list[str] = []
        self.indexes: list[int] = []
        self.closing = ""
        self.closing_index = 0
        notes: dict[int, list[str]] = {}
        # Prose is a footer, or the next game's title, unless more moves follow it.
        prose: re.Match[str] | None = None
        at, prose_lines = start, 0
        while (token := _TOKEN.match(text, at)) and (kind := token.lastgroup or "") != "end":
            at = token.end()
            if kind == "comment":
                notes.setdefault(len(self.moves), []).append(unescape_comment(token[kind]))
            elif kind == "other":
                self._add_prose(token, is_first=prose is None)
                prose, prose_lines = prose or token, prose_lines + 1
                if prose_lines > _limits.TITLE_LINES:
                    reason = f"text follows the moves past the limit of {_limits.TITLE_LINES} lines"
                    raise RecordError(reason, line=line_at(text, at))
            elif prose:
                raise self._unreadable(prose.start("other"))
            elif kind == "number":
                self._numbers.append((int(token[kind]), len(self.moves) + 1, token.start(kind)))
            else:
                at = self._add_move(token)
        if self._numbers and self._numbers[-1][1] > len(self.moves):
            index = self._numbers[-1][2]
            if not index < self.closing_index < index + len(self._line_from(index)):
                raise self._unreadable(index)
        self.comments = {ply: "\n".join(texts) for ply, texts in notes.items()}

    def check_numbers(self) -> None:
        """Refuse numbers that count neither plies nor turns: a move was lost, or is there twice."""
        faults = [
            next((entry for entry in self._numbers if entry[0] != -(-entry[1] // step)), None)
            for step in (1, 2)
        ]
        if faults[0] and faults[1]:
            number, ply, index = max(faults[0], faults[1], key=lambda entry: entry[2])
            reason = f"the move is numbered {number}, so one before it is missing or misnumbered"
            raise RecordError(reason, line=line_at(self._text, index), ply=ply)

    def _add_move(self, token: re.Match[str]) -> int:
        move, end = token["piece"], token.end()
        pattern = _DESTINATION if self.moves else _FIRST_DESTINATION
        if move.lower() != "pass":
            if found := pattern.match(self._text, end):
                move, end = f"{move} {found[1] or ''}".strip(), found.end()
            elif self.moves and self._line_from(end).strip()[:1] not in ("", ";", ",", "{"):
                raise self._unreadable(token.start("piece"))
        self.moves.append(move)
        self.indexes.append(token.start("piece"))
        return end

    def _add_prose(self, token: re.Match[str], *, is_first: bool) -> None:
        words, index = token["other"].strip(" \t;,"), token.start("other")
        if result_in(words):
            if self.closing and result_in(self.closing) != result_in(words):
                raise self._unreadable(index)
            self.closing, self.closing_index = words, index
        elif words == "{":
            line = line_at(self._text, index)
            raise RecordError("a comment opens here and isn't closed", line=line)
        elif not says_unfinished(words) and not re.fullmatch(RULE, words):
            # Among numbered moves a new line sets prose apart. Elsewhere it takes a blank one.
            newlines = self._text.count("\n", token.start(), index)
            is_apart = not is_first or newlines >= (1 if self._numbers else 2)
            if not is_apart or _LIKE_A_MOVE.search(words):
                raise self._unreadable(index)

    def _line_from(self, index: int) -> str:
        return self._text[index : index + 80].partition("\n")[0]

    def _unreadable(self, index: int) -> RecordError:
        reason = f"can't read {quoted(self._line_from(index))} as a move, such as 'wA1 -bQ'"
        return RecordError(reason, line=line_at(self._text, index), ply=len(self.moves) + 1)


def renumbered(moves: list[str]) -> list[str]:
    """`moves`, with like pieces numbered in the order in which they enter."""
    names: dict[str, str] = {}
    entered: Counter[str] = Counter()

    def rename(found: re.Match[str]) -> str:
        name = found[0].lower()
        if name not in names:
            entered[name[:2]] += 1
            names[name] = str(entered[name[:2]])
        return found[0][:2] + names[name]

    return [_NUMBERED_PIECE.sub(rename, move) for move in moves]
