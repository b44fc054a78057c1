"""Translates piece names for a host that lets `wA2` enter before `wA1`, as hivegame.com does."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from hive_core._errors import HiveError
from hive_core._native import Board

_NUMBERED_PIECE = r"(?i)\b[wb][SBGA][1-3]\b"


class HostNames:
    """Maps the host's piece names to ours. On our board, pieces of one kind enter in order.

    The protocol requires that order too, so the map is `in_use` only for a game that broke it.
    """

    def __init__(self, *, in_use: bool = False) -> None:
        self._in_use = in_use
        self._ours: dict[str, str] = {}

    def entering(self, board: Board, moves: Iterable[str]) -> HostNames:
        """The names once the host has made these moves on `board`, in its own text."""
        if not self._in_use:
            return self
        hand = [str(piece) for color in ("white", "black") for piece in board.hand(color)]
        movers = [_usual_case("".join(move.split()[:1])) for move in moves]
        theirs = {name: self.theirs(name) for name in hand}
        names = HostNames(in_use=True)
        names._ours = dict(self._ours)
        for bug in {name[:2] for name in hand}:
            alike = [name for name in hand if name[:2] == bug]
            unplaced = sorted(theirs[name] for name in alike)
            in_order = dict.fromkeys([*(name for name in movers if name in unplaced), *unplaced])
            names._ours.update(zip(in_order, sorted(alike), strict=True))
        return names

    def ours(self, text: str) -> str:
        """The host's text in our names."""
        return _renamed(text, self._ours)

    def theirs(self, text: str) -> str:
        """Our text in the host's names."""
        return _renamed(text, {ours: theirs for theirs, ours in self._ours.items()})

    @contextmanager
    def in_errors(self) -> Iterator[None]:
        """Rewrite an error from the block with the host's piece names."""
        try:
            yield
        except HiveError as error:
            raise type(error)(self.theirs(str(error))) from None


def _renamed(text: str, names: dict[str, str]) -> str:
    if not names:
        return text
    return re.sub(_NUMBERED_PIECE, lambda found: names.get(_usual_case(found[0]), found[0]), text)


def _usual_case(name: str) -> str:
    return name[:1].lower() + name[1:].upper()
