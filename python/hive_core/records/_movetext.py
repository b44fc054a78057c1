"""The moves of a PGN game or a pasted list, with their numbers, annotations and closing result."""

import re
from collections import defaultdict

from hive_core._errors import RecordError
from hive_core._tree import MARK, MAX_VARIATION_DEPTH, NO_TIMES, TOO_DEEP, usual_marks
from hive_core.records._clocks import take_times
from hive_core.records._escapes import COMMENT_TEXT, unescape_comment, without_commands
from hive_core.records._replay import Transcript, ends_game
from hive_core.records._result import result_in, says_unfinished
from hive_core.records._shapes import take_shapes
from hive_core.records._syntax import (
    ACTION,
    BLANK,
    GAME_IN_LINE,
    JSON,
    LINE_COMMENT,
    MOVES,
    PIECE,
    REMARK,
    RULE,
    TITLE_LINES,
    UNREAD_GAME,
    line_at,
    many,
    quoted,
)

_CELL = rf"[-/\\]?{PIECE}[-/\\]?"
_MARKED_CELL = rf"(?:[-/\\]{PIECE}|{PIECE}[-/\\])"
_END = r"(?=[!?+#]*+(?![^\s;,{()$]))"
_GAP = many(rf"[\s,]++|(?!{LINE_COMMENT});|(?<!\S){REMARK}|(?<=\S)[+#]++|\.\.++")
_ENTRY = rf"(?:{PIECE}|pass\b|{ACTION})"
# Most lines are a number and a move, which the first branch takes in one step.
_TOKEN = re.compile(
    rf"""{_GAP}
    (?: (?P<usual_number>[0-9]{{1,9}}+)\.[ ](?P<usual_move>{PIECE}[ ]{_CELL})(?=\n)
      | (?P<number>[0-9]{{1,9}}+)(?:[.):]++(?![0-9])|(?={BLANK}[;,]?{BLANK}{_ENTRY}))
      | (?P<piece>{PIECE}|pass){_END}
      | \{{(?P<comment>{COMMENT_TEXT})\}}
      | (?P<line_comment>{LINE_COMMENT})
      | (?P<mark>{MARK})
      | (?P<open>\()(?=\s*+(?:[0-9]++[.):]|[0-9]*+{BLANK}{_ENTRY}|\{{|\.\.))
      | (?P<close>\))
      | (?P<action>{ACTION})\.?(?={BLANK}(?:[\n;,{{)0-9]|{_ENTRY}|\Z))
      | (?P<end>\Z)
      | (?P<other>[^\n{{]+?(?=[\n{{]|\s;|\Z)|\{{) )""",
    re.IGNORECASE | re.VERBOSE,
)
# A pass and the first ply have no destination, but may have a dot in its place. Only a marked cell
# after the first ply is taken for a destination, to be refused: a bare piece is the next mover.
_NO_DESTINATION = re.compile(rf"{BLANK}()\.{_END}")
_FIRST_DESTINATION = re.compile(rf"{BLANK}(?:({_MARKED_CELL})|\.){_END}", re.IGNORECASE)
# A line may wrap inside a move, but a piece at the start of a line is usually the next mover.
_DESTINATION = re.compile(
    rf"(?:{BLANK}|\s++(?={_MARKED_CELL}|{PIECE}\s++[0-9]++\.))({_CELL})\.?{_END}", re.IGNORECASE
)
_LIKE_A_MOVE = re.compile(rf"\A[0-9]++[.):](?![0-9])|\A[0-9]+\s*\Z|\b{PIECE}|[{{}}\0]", re.I)
_HOLDS_A_GAME = re.compile(f"{GAME_IN_LINE}|{UNREAD_GAME}", re.IGNORECASE)
_MOVES = re.compile(MOVES, re.IGNORECASE)
_CLOSING_RESULT = re.compile(r"[^\n(){]{1,20}+(?=\))")


class _OpenLine:
    """A line of play that is being read. It begins with ply `first`, at `index` in the text.

    `last` is its latest move, as a `Transcript` counts them, or else the one that it follows.
    """

    def __init__(self, first: int, index: int, parent: int) -> None:
        self.first = first
        self.index = index
        self.ply = first - 1
        self.last = parent

    @property
    def has_moves(self) -> bool:
        return self.ply >= self.first


class Movetext:
    """The moves and annotations in a game's text, from the index `start` on.

    `transcript` has the moves, whose places are in `text`. `actions` are the resignations and draw
    offers after the last move, and `closing` the result that ends the text. `is_unfinished` says
    that it ends in `*` or `InProgress`.
    """

    def __init__(self, text: str, start: int, *, is_set_up: bool) -> None:
        self.text = text = text[:start] + without_commands(text[start:])
        self.actions: list[str] = []
        self.closing = ""
        self.closing_index = 0
        self.is_unfinished = False
        self._is_set_up = is_set_up
        self.transcript = Transcript()
        self._lines = [_OpenLine(1, start, 0)]
        self._comments: defaultdict[int, list[str]] = defaultdict(list)
        self._prefaces: defaultdict[int, list[str]] = defaultdict(list)
        self._marks: defaultdict[int, list[str]] = defaultdict(list)
        # For each move number: the number as written, its ply, the count of actions before it, and
        # its index in the text.
        self._numbers: list[tuple[int, int, int, int]] = []
        self._action_count = 0
        self._unused_number: int | None = None
        # Prose is a footer, or the next game's title, unless more moves follow it.
        prose: re.Match[str] | None = None
        at, prose_lines, numbers = start, 0, self._numbers
        while (token := _TOKEN.match(text, at)) and (kind := token.lastgroup or "") != "end":
            at, line = token.end(), self._lines[-1]
            if kind == "usual_move" and not prose:
                # Groups are found faster by number than by name.
                numbers.append((int(token[1]), line.ply + 1, self._action_count, token.start(1)))
                self._add_move(line, token[2], token.start(2))
            elif kind == "comment":
                if prose and re.match(JSON, "{" + token[kind]):
                    raise self._unreadable(prose.start("other"))  # It may be a game with a label.
                self._add_braced(line, token[kind])
            elif kind == "line_comment":
                if self._starts_comment(token.start(kind), token[kind]):
                    self._add_comment(line, token[kind][1:].strip())
                else:
                    at = token.start(kind) + 1
            elif kind == "other" and len(self._lines) > 1:
                at = self._skip_result(token.start(kind))
            elif kind == "other":
                self._add_prose(token, is_first=prose is None)
                prose, prose_lines = prose or token, prose_lines + 1
                if prose_lines > TITLE_LINES:
                    reason = f"text follows the moves past the limit of {TITLE_LINES} lines"
                    raise RecordError(reason, line=line_at(text, at))
            elif prose:
                if kind != "mark":
                    raise self._unreadable(prose.start("other"))
            elif kind == "number":
                number = int(token[kind])
                numbers.append((number, line.ply + 1, self._action_count, token.start(kind)))
                self._unused_number = token.start(kind)
            elif kind == "piece":
                at = self._read_move(line, token)
            elif kind == "mark":
                if line.has_moves:
                    self._marks[line.last].append(token[kind])
            elif kind == "open":
                self._open_variation(token.start(kind))
            elif kind == "close":
                self._close_variation(token.start(kind))
            else:
                self._add_action(token)
        self._finish()

    def check_numbers(self) -> None:
        """Check that the move numbers count plies or turns, so no move is missing or doubled."""
        faults = []
        for step in (1, 2):
            for actions_count in (False, True):
                for written, ply, actions, index in self._numbers:
                    if written != -(-(ply + actions_count * actions) // step):
                        faults.append((index, written, ply))
                        break
                else:
                    return
        index, written, ply = max(faults)
        reason = f"the move is numbered {written}, so one before it is missing or misnumbered"
        raise RecordError(reason, line=line_at(self.text, index), ply=ply)

    def _finish(self) -> None:
        if len(self._lines) > 1:
            raise self._error("a variation opens here and isn't closed", self._lines[-1].index)
        # A result may stand where the next move would.
        if (index := self._unused_number) is not None and not (
            index < self.closing_index < index + len(self._rest_of_line(index))
        ):
            raise self._unreadable(index)
        written = self.transcript
        written.comments = {n: "\n".join(texts) for n, texts in self._comments.items()}
        written.prefaces = {n: "\n".join(texts) for n, texts in self._prefaces.items()}
        written.marks = {n: usual_marks(marks) for n, marks in self._marks.items()}

    def _add_braced(self, line: _OpenLine, text: str) -> None:
        if "[%" in text and (line.has_moves or len(self._lines) == 1):
            known = self.transcript.times
            rest, times = take_times(text, known.get(line.last, NO_TIMES))
            if rest != text:
                known[line.last] = times
            rest, shapes = take_shapes(rest)
            if shapes:
                self.transcript.shapes.setdefault(line.last, []).extend(shapes)
            if rest != text:
                text = rest
                if not text.strip():
                    return
        self._add_comment(line, unescape_comment(text))

    def _add_comment(self, line: _OpenLine, text: str) -> None:
        if line.has_moves or len(self._lines) == 1:
            self._comments[line.last].append(text)
        else:
            self._prefaces[len(self.transcript.moves) + 1].append(text)

    def _starts_comment(self, index: int, rest: str) -> bool:
        """Whether a semicolon before words starts a comment, and doesn't separate a list."""
        before = self.text[self.text.rfind("\n", 0, index) + 1 : index]
        if ";" in before or not (self._numbers or before[-1:] in " \t"):
            return False
        words = _MOVES.sub("", rest[1:], count=1)
        return not (result_in(words) or says_unfinished(words))

    def _read_move(self, line: _OpenLine, token: re.Match[str]) -> int:
        """Add the move that begins with this piece, and give the index after it."""
        move, end, index = token["piece"], token.end(), token.start("piece")
        if move.lower() == "pass":
            pattern = _NO_DESTINATION
        else:
            pattern = _DESTINATION if line.ply or self._is_set_up else _FIRST_DESTINATION
        if found := pattern.match(self.text, end):
            move, end = f"{move} {found[1] or ''}".strip(), found.end()
        elif pattern is _DESTINATION and self._rest_of_line(end).strip()[:1] not in ";,{()":
            raise self._unreadable(index)
        self._add_move(line, move, index)
        return end

    def _add_move(self, line: _OpenLine, move: str, index: int) -> None:
        if self.actions and len(self._lines) == 1:
            if any(map(ends_game, self.actions)):
                raise self._error(f"a move follows {quoted(self.actions[-1])}", index)
            self.actions = []
        written = self.transcript
        count = len(written.moves)
        if line.last != count:
            written.parents[count + 1] = line.last
        written.moves.append(move)
        written.places.append(index)
        line.last = count + 1
        line.ply += 1
        self._unused_number = None

    def _add_action(self, token: re.Match[str]) -> None:
        self._unused_number = None
        if len(self._lines) == 1:
            self.actions.append(token["action"])
            self._action_count += 1

    def _open_variation(self, index: int) -> None:
        if not self._lines[-1].has_moves:
            raise self._error("a variation must follow the move that it replaces", index)
        if len(self._lines) > MAX_VARIATION_DEPTH:
            raise self._error(TOO_DEEP, index)
        line = self._lines[-1]
        before = self.transcript.parents.get(line.last, line.last - 1)
        self._lines.append(_OpenLine(line.ply, index, before))

    def _close_variation(self, index: int) -> None:
        if len(self._lines) == 1:
            raise self._error("a variation closes here, but none is open", index)
        if self._unused_number is not None:
            raise self._unreadable(self._unused_number)
        line = self._lines.pop()
        if not line.has_moves:
            raise self._error("the variation has no move", line.index)

    def _skip_result(self, index: int) -> int:
        """A variation may end in a result, and holds no other prose."""
        found = _CLOSING_RESULT.match(self.text, index)
        if found and (result_in(found[0]) or says_unfinished(found[0])):
            return found.end()
        if result_in(self._rest_of_line(index)):
            raise self._error("a variation opens here and isn't closed", self._lines[-1].index)
        raise self._unreadable(index)

    def _add_prose(self, token: re.Match[str], *, is_first: bool) -> None:
        words, index = token["other"].strip(" \t;,"), token.start("other")
        if result_in(words):
            if self.closing and result_in(self.closing) != result_in(words):
                raise self._unreadable(index)
            self.closing, self.closing_index = words, index
        elif words == "{":
            raise self._error("a comment opens here and isn't closed", index)
        elif says_unfinished(words):
            self.is_unfinished = True
        elif not re.fullmatch(RULE, words):
            # Among numbered moves a new line sets prose apart. Elsewhere it takes a blank one.
            newlines = self.text.count("\n", token.start(), index)
            is_apart = not is_first or newlines >= (1 if self._numbers else 2)
            if not is_apart or _LIKE_A_MOVE.search(words) or _HOLDS_A_GAME.search(words):
                raise self._unreadable(index)

    def _rest_of_line(self, index: int) -> str:
        return self.text[index : index + 80].partition("\n")[0]

    def _error(self, reason: str, index: int) -> RecordError:
        return RecordError(reason, line=line_at(self.text, index))

    def _unreadable(self, index: int) -> RecordError:
        reason = f"can't read {quoted(self._rest_of_line(index))} as a move, such as 'wA1 -bQ'"
        return RecordError(reason, line=line_at(self.text, index), ply=self._lines[-1].ply + 1)
