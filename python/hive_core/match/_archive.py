"""A match or a tournament on disk: a file of games, and beside it a ledger from which to resume.

The ledger is JSON Lines: the version and the settings, then one `Game` on each line. A game is
written to the ledger first, so the file of games can always be completed from it. A full disk can
leave an unfinished last line. That line is cut off, and its game is played again.
"""

import json
import os
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar, get_args

from hive_core._errors import HiveError, printable
from hive_core._native import Engine
from hive_core._system.files import append, check_writable
from hive_core.match._identity import UNKNOWN, is_known_by_name, source_of
from hive_core.match._players import Player, identity_of, own_limit
from hive_core.match._results import Game, Reason, Timing, pgn_of

_VERSION = 1
_START = b'{"version": '
# The first release's ledgers lack these settings, which then count as null.
_OPTIONAL = ("nodes", "clock", "openings", "own_settings")


class Archive:
    """The files of one match or tournament. The caller must hold their lock."""

    _KIND: ClassVar[str]

    def __init__(
        self,
        path: str | os.PathLike[str],
        players: Sequence[Player],
        pairings: Sequence[tuple[int, int]],
        resume: bool,
    ) -> None:
        self._path, self._ledger = Path(path), Path(f"{os.fspath(path)}.{self._KIND}")
        self._players, self._pairings = players, pairings
        self.settings: dict[str, Any] = {}
        self.games: list[tuple[tuple[int, int], Game]] = []
        self._texts: list[str] = []

        has_ledger = self._ledger.exists()
        contents = self._ledger.read_bytes() if has_ledger else b""
        self._whole_bytes = _without_cut_line(contents)
        self._is_cut = has_ledger and not contents.endswith(b"\n")
        self._needs_line_end = not contents[: self._whole_bytes].endswith(b"\n")
        # A ledger that was cut within its first line holds nothing to lose.
        is_void = not self._whole_bytes and _START.startswith(contents[: len(_START)].strip(b"\0"))
        if not resume and self._path.exists() and (not has_ledger or self._path.stat().st_size):
            raise self._taken(self._path)
        if not resume and not is_void:
            raise self._taken(self._ledger)
        if not has_ledger and self._path.exists():
            raise self._refusal(f"its ledger {self._ledger} is missing")
        if not is_void and not self._whole_bytes:
            raise self._refusal(f"{self._ledger} isn't a ledger")
        self._read_ledger(contents[: self._whole_bytes])

    def open(self, settings: Mapping[str, object]) -> None:
        """Create the files. If they exist, check their players and settings, and repair them."""
        own = [_own_settings(player) for player in self._players]
        settings = {**settings, "own_settings": own if any(own) else None}
        if self.settings:
            self._check_players()
            self._check_settings(json.loads(json.dumps(settings)))
        expected = "".join(self._texts).encode(errors="replace")
        written = self._path.read_bytes() if self._path.exists() else b""
        written = written.replace(b"\r\n", b"\n")  # An editor or Git may have changed these.
        surplus = written[len(expected) :]
        if not expected.startswith(written[: len(expected)]) or (surplus and not self._is_cut):
            advice = "move it away, and resuming writes it again"
            raise self._refusal(f"it differs from {self._ledger}: {advice}")

        check_writable(self._ledger)
        check_writable(self._path)
        if surplus:
            self._set_aside(surplus, expected)
        if not self.settings:
            sources = [_source(player) for player in self._players]
            header = {"version": _VERSION, **self._named_players(), **settings, "sources": sources}
            append(self._ledger, _line(header), at=0)
        elif self._is_cut:
            append(self._ledger, b"\n" * self._needs_line_end, at=self._whole_bytes)
        append(self._path, expected[len(written) :])

    def add(self, pairing: tuple[int, int], game: Game, names: tuple[str, str]) -> None:
        """Save a game."""
        timings = [(timing.moves, timing.total, timing.worst) for timing in game.timings]
        fields = {**vars(game), "timings": timings, **self._extra_fields(pairing, game, names)}
        append(self._ledger, _line(fields))
        append(self._path, self._read_game(fields)[2].encode())

    def _named_players(self) -> dict[str, Any]:
        """The settings that say who plays."""
        raise NotImplementedError

    def _saved_players(self) -> list[Any]:
        """The ledger's name for each player, after checking that it has these pairings."""
        raise NotImplementedError

    def _extra_fields(
        self, pairing: tuple[int, int], game: Game, names: tuple[str, str]
    ) -> dict[str, object]:
        """What a line holds besides the fields of its `Game`."""
        return {}

    def _read_game(self, fields: dict[str, Any]) -> tuple[tuple[int, int], Game, str]:
        """A line's pairing, its game, and the text that the file of games has for it."""
        raise NotImplementedError

    def _read_ledger(self, contents: bytes) -> None:
        seen = set()
        for index, line in enumerate(contents.splitlines()):
            try:
                if index == 0:
                    self.settings = _read_settings(json.loads(line))
                if index == 0 or not line.strip():
                    continue
                pairing, game, text = self._read_game(json.loads(line))
                if (pairing, game.number) in seen:
                    raise ValueError(f"game {game.number} is there twice")
            except (ValueError, TypeError, KeyError, RecursionError, OverflowError) as error:
                message = f"can't read line {index + 1} of {self._ledger}: {error}"
                raise HiveError(printable(message)) from None
            seen.add((pairing, game.number))
            self.games.append((pairing, game))
            self._texts.append(text)

    def _saved(self, name: str) -> Any:
        if name not in self.settings and name not in _OPTIONAL:
            raise self._refusal(f"{self._ledger} lacks {name!r}")
        return self.settings.get(name)

    def _check_settings(self, settings: Mapping[str, object]) -> None:
        for name, value in settings.items():
            if (saved := self._saved(name)) != value:
                raise self._refusal(f"{name} was {saved!r}, not {value!r}")

    def _check_players(self) -> None:
        names, sources = self._saved_players(), self.settings.get("sources")
        if not isinstance(sources, list) or len(sources) != len(names):
            sources = [None] * len(names)
        for index, player in enumerate(self._players):
            if fault := _difference(player, names[index], sources[index]):
                advice = (
                    ". Name such players with match.Player(player, name=...); "
                    f"if this is the same one, go on with name={names[index]!r}"
                )
                raise self._refusal(f"player {index + 1} {fault}{advice * _is_in_process(player)}")

    def _set_aside(self, surplus: bytes, expected: bytes) -> None:
        """Move the games that the ledger has lost to another file, as they will be replayed."""
        old = Path(f"{self._path}.old")
        append(old, surplus)
        append(self._path, expected, at=0)
        message = f"{self._ledger} was cut short: the games that it lacks were moved to {old}"
        warnings.warn(printable(f"{message}, and are played again"), stacklevel=5)

    def _taken(self, file: Path) -> HiveError:
        advice = f"resume that {self._KIND}, or name another file"
        return HiveError(printable(f"{file} exists: {advice}"))

    def _refusal(self, cause: str) -> HiveError:
        return HiveError(printable(f"can't resume {self._path}: {cause}"))


class MatchArchive(Archive):
    """A match's files. The games are game strings, one on each line."""

    _KIND = "match"

    def _named_players(self) -> dict[str, Any]:
        return dict(zip(("first", "second"), map(identity_of, self._players), strict=True))

    def _saved_players(self) -> list[Any]:
        return [self._saved("first"), self._saved("second")]

    def _read_game(self, fields: dict[str, Any]) -> tuple[tuple[int, int], Game, str]:
        game = _checked_game(fields)
        return self._pairings[0], game, f"{game.game_string}\n"


class TournamentArchive(Archive):
    """A tournament's files. The games are PGN.

    The ledger stores that text too, because a later release might write the same game differently.
    """

    _KIND = "tournament"

    def _named_players(self) -> dict[str, Any]:
        return {"players": list(map(identity_of, self._players)), "pairings": self._pairings}

    def _saved_players(self) -> list[Any]:
        names = self._saved("players")
        if not isinstance(names, list) or len(names) != len(self._players):
            raise self._refusal(f"its players were {names!r}")
        if self._saved("pairings") != [list(pairing) for pairing in self._pairings]:
            raise self._refusal("one is a gauntlet and the other a round robin")
        if any(pairing not in self._pairings for pairing, _ in self.games):
            raise self._refusal(f"{self._ledger} has a game between players who don't meet")
        return names

    def _extra_fields(
        self, pairing: tuple[int, int], game: Game, names: tuple[str, str]
    ) -> dict[str, object]:
        return {"pairing": pairing, "pgn": pgn_of(game, names) + "\n"}

    def _read_game(self, fields: dict[str, Any]) -> tuple[tuple[int, int], Game, str]:
        fields = dict(fields)
        (one, other), text = fields.pop("pairing"), fields.pop("pgn")
        if not isinstance(text, str):
            raise ValueError("its PGN isn't text")
        return (int(one), int(other)), _checked_game(fields), text


def _is_in_process(player: Player) -> bool:
    return callable(player.engine) or isinstance(player.engine, Engine)


def _source(player: Player) -> str | None:
    """What identifies a player that has neither a command nor a name from the user."""
    return source_of(player.engine) if _is_in_process(player) and not player.name else None


def _difference(player: Player, saved_name: object, saved_source: object) -> str | None:
    """How `player` differs from the ledger's player, or None if it is the same one."""
    name, source = identity_of(player), _source(player)
    if name != saved_name:
        return f"was {saved_name!r}, not {name!r}"
    if source is None or (saved_source is None and is_known_by_name(player.engine)):
        return None
    if saved_source is None or UNKNOWN in (source, saved_source):
        return f"is {name!r}, and can't be told from others of that name"
    return None if source == saved_source else f"was {saved_source}, not {source}"


def _own_settings(player: Player) -> dict[str, object]:
    """A player's own limit, and a function's options. An engine's are part of its identity."""
    settings = own_limit(player).given()
    if callable(player.engine) and player.options:
        settings["options"] = {name: str(value) for name, value in player.options.items()}
    return settings


def _line(fields: Mapping[str, object]) -> bytes:
    return json.dumps(fields).encode() + b"\n"


def _without_cut_line(contents: bytes) -> int:
    """The ledger's size without an unfinished last line. A missing newline doesn't count."""
    start = max(contents.rfind(b"\n"), contents.rfind(b"\r")) + 1
    try:
        json.loads(contents[start:])
    except (ValueError, RecursionError):
        return start
    return len(contents)


def _read_settings(fields: dict[str, Any]) -> dict[str, Any]:
    if fields["version"] != _VERSION:
        raise ValueError(f"its version is {fields['version']!r}; this release reads {_VERSION}")
    if not isinstance(fields["seed"], int):
        raise ValueError("the seed isn't a whole number")
    return fields


def _checked_game(fields: dict[str, Any]) -> Game:
    first, second = (
        Timing(moves=int(moves), total=float(total), worst=float(worst))
        for moves, total, worst in fields["timings"]
    )
    game = Game(**{**fields, "timings": (first, second)})
    if not isinstance(game.number, int) or game.number < 1:
        raise ValueError(f"{game.number!r} is no game's number")
    if game.score not in (0, 0.5, 1) or game.reason not in get_args(Reason):
        raise ValueError(f"{game.score!r} by {game.reason!r} is no result")
    if not isinstance(game.detail, str) or not isinstance(game.game_string, str):
        raise ValueError("its detail or its game string isn't text")
    return game
