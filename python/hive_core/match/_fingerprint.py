"""Tell whether a player is still the one that played the earlier games.

A fingerprint maps a label to a short text or a checksum, for each part of a player. A part that
changes while the player plays, such as a cache, a counter or a log, is its working state and not
its identity. Such a part maps to None.
"""

import contextlib
from typing import TypeAlias

from hive_core._errors import HiveError, printable
from hive_core._native import __version__
from hive_core._players.external import command_words
from hive_core.match._batches import is_mcts
from hive_core.match._fingerprint_files import Parts
from hive_core.match._fingerprint_objects import CODE, add_object, is_same_code
from hive_core.match._players import Player, command_of

Fingerprint: TypeAlias = dict[str, str | None]

_ID = "the UHP id"


class Watch:
    """Takes a player's fingerprint before it plays, and finds which parts are working state."""

    def __init__(self, player: Player) -> None:
        self.player = player
        self.has_played = False
        self._checksums: dict[tuple[object, ...], str] = {}
        self._id: str | None = None
        self._state: set[str] = set()
        self._first = self.snapshot()

    @property
    def fingerprint(self) -> Fingerprint:
        """What a ledger keeps."""
        return {**self._first.texts, **dict.fromkeys(sorted(self._state))}

    def snapshot(self) -> Parts:
        """The player's parts as they are now."""
        parts, player = Parts(self._checksums), self.player
        if (command := command_of(player)) is not None:
            with contextlib.suppress(ValueError):  # Starting the engine reports a bad command.
                parts.add_command(command_words(command), player.options)
        else:
            parts.add("the name", repr(player.name))
            if is_mcts(mcts := player.engine):
                parts.add("the settings", f"MCTS({sorted(mcts._options.items())}) {__version__}")
                parts.add("the network", str(mcts._network), is_code=True)
                if mcts._evaluate is not None:
                    add_object(parts, mcts._evaluate)
            else:
                add_object(parts, player.engine)
        return parts

    def started(self, uhp_id: str) -> None:
        """Check a new process of an engine, which would play with the files as they are now."""
        if self._id is None:
            self._id = uhp_id
            self._first.add(_ID, repr(uhp_id), is_code=True)
            return
        now = self.snapshot()
        now.add(_ID, repr(uhp_id))
        checked = self._first.code | (self._first.networks if self.has_played else set())
        earlier = {label: self._first.texts[label] for label in sorted(checked - self._state)}
        if change := _difference({**earlier}, now):
            raise HiveError(printable(f"{self._id or 'an engine'} changed during play: {change}"))

    def difference(self, saved: Fingerprint) -> str | None:
        """How the player differs from an earlier fingerprint, if it does."""
        return _difference(saved, self._first)

    def inherit(self, saved: Fingerprint) -> None:
        """Take over what an earlier run found to be working state."""
        self._state |= {label for label, text in saved.items() if text is None}

    def first_game_ended(self) -> None:
        """Count all that changed in the player's first game as working state, except its code."""
        self.has_played = True
        self._state |= _changed(self._first, self.snapshot())

    def closed(self, before: Parts) -> None:
        """Count the values that changed, and the files that changed since `before` it was closed.

        A file that changed earlier, but not in the first game, was replaced by someone else.
        """
        now = self.snapshot()
        self._state |= _changed(before, now) | (
            _changed(self._first, now) - self._first.files.keys()
        )


def _changed(before: Parts, after: Parts) -> set[str]:
    changed = {label for label, text in before.texts.items() if after.texts.get(label) != text}
    return changed - before.code


def _difference(saved: Fingerprint, parts: Parts) -> str | None:
    """A part that only one side has is no change: the part that refers to it shows any change."""
    for label, was in saved.items():
        now = parts.texts.get(label)
        if was is None or now is None or was == now:
            continue
        if label in parts.files:
            return f"the contents of {parts.files[label]} differ"
        if not label.startswith(CODE):
            return f"{label} was {was}, not {now}"
        if not is_same_code(was, now):
            return f"{label} differs"
    return None
