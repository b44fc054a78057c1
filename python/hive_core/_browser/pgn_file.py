"""Saving one game back into a PGN file. All the file's other text stays as it is."""

import hashlib
import re
from pathlib import Path

from hive_core import records
from hive_core._errors import HiveError, RecordError
from hive_core._system.files import drafting, exclusive
from hive_core.records import Game

_TAGS = re.compile(r'(?:(?:^|(?<=[\r\ufeff]))[ \t]*\[\w+\s+"[^\r\n]*\s*)+', re.MULTILINE)
# A game runs from the first of these lines to the last. Titles and separators round it are kept.
_OF_A_GAME = re.compile(
    r"\b[wb][QSBGAMLP][1-3]?\b|[{}]|^\W*Base\b|^\W*\d*\W*(pass|resign|\w+-draw)\b|^\s*\[\w+\s+\""
    r"|^\s*(\w+Wins|Draw|InProgress|NotStarted|1-0|0-1|1/2-1/2|[*)]+)\s*$"
)


class ChangedFileError(HiveError):
    """The file isn't as the board last saw it."""


class PgnFile:
    """A file that the command line named. It remembers what the file held."""

    def __init__(self, path: Path, encoding: str | None = None) -> None:
        self._path, self._encoding = path.absolute(), encoding or "utf-8"
        with path.open("rb") as file:
            self._digest = hashlib.file_digest(file, "sha256").digest()

    def replace(self, number: int, old: Game, new: Game, *, anyway: bool) -> None:
        """Put `new` in the place of `old`, which was the game of that number.

        A file that has changed is written only `anyway`. If it lacks `old`, `new` is added to it.
        """
        name = self._path.name
        try:
            with exclusive(self._path):
                contents = self._path.read_bytes() if self._path.exists() else b""
                has_changed = hashlib.sha256(contents).digest() != self._digest
                if has_changed and not anyway:
                    raise ChangedFileError(f"{name} has changed on disk since it was opened")
                text = _spliced(contents.decode(self._encoding), number, old, new, has_changed)
                contents = text.encode(self._encoding)
                with drafting(self._path, ".*.tmp") as file:
                    file.write(contents)
        except OSError as error:
            raise HiveError(f"can't write {name}: {error.strerror}") from None
        except UnicodeError:
            reason = f"{name} and this game aren't both {self._encoding} text"
            raise HiveError(f"{reason}: name its --encoding, or download the game") from None
        self._digest = hashlib.sha256(contents).digest()


def _spliced(text: str, number: int, old: Game, new: Game, may_add: bool) -> str:
    ending = next((each for each in ("\r\n", "\r") if each in text), "\n")
    written = records.dumps(new).replace("\n", ending)
    starts = [found.start() for found in _TAGS.finditer(text)] or [0]
    spans = [*zip(starts, [*starts[1:], len(text)], strict=True)]
    for start, end in [*spans[number - 1 : number], *spans]:
        if _holds_only(text[start:end], old):
            lines = text[start:end].splitlines(keepends=True)
            own = [n for n, line in enumerate(lines) if _OF_A_GAME.search(line)] or [0]
            written = "".join([*lines[: own[0]], written, *lines[own[-1] + 1 :]])
            if not _holds_only(written, new):
                raise HiveError("the text round this game can't be told from it: download the game")
            return text[:start] + written + text[end:]
    if not may_add:
        raise HiveError("this game's text can't be told from the others': download the game")
    return text + ending * 2 * bool(text) + written


def _holds_only(text: str, game: Game) -> bool:
    try:
        return records.loads(text) == [game]
    except RecordError:
        return False
