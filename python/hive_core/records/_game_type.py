"""The game type that a record names, or that its moves show."""

import re
from collections.abc import Iterable
from functools import lru_cache

from hive_core._errors import RecordError
from hive_core.records._messages import quoted

_TYPE = re.compile(r"(?:Base\+(?=.))?([MLP]+)|Base", re.IGNORECASE | re.ASCII)
_EXPANSION_PIECE = re.compile(r"\b[wb]([MLP])", re.IGNORECASE)


@lru_cache(maxsize=32)
def game_type_named(name: str) -> str:
    """The usual spelling of a game type, which may be given by its letters alone."""
    found = _TYPE.fullmatch(name.replace(" ", ""))
    if found is None:
        raise RecordError(f"can't read {quoted(name)} as a game type, such as Base or Base+MLP")
    return _with_expansions(found[1] or "")


def game_type_shown(moves: Iterable[str]) -> str:
    """The smallest game type that has every piece in `moves`."""
    return _with_expansions("".join(_EXPANSION_PIECE.findall(" ".join(moves))))


def _with_expansions(letters: str) -> str:
    return f"Base+{''.join(bug for bug in 'MLP' if bug in letters.upper())}".removesuffix("+")
