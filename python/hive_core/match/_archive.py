"""A match or a tournament on disk: a file of games, and beside it a ledger from which to resume.

The ledger is JSON Lines: the version and the settings, then one `Game` on each line. A game is
written to the ledger first, so the file of games can always be completed from it. A full disk can
leave an unfinished last line. That line is cut off, and its game is played again.

The first line also has the players' fingerprints. When they change, the ledger is replaced whole.
"""

import json
import math
import os
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar, get_args

from hive_core._errors import HiveError, printable
from hive_core._native import Board
from hive_core._system.files import append, check_writable, drafting
from hive_core.match._fingerprint import Watch
from hive_core.match._old_identity import old_difference
from hive_core.match._players import Player, identity_of, own_limit
from hive_core.match._results import Game, MoveStats, Reason, Timing, pgn_of

_VERSION = 2
_START = b'{"version": '
# Some ledgers lack these settings, which then count as null.
_OPTIONAL = ("nodes", "clock", "openings", "own_settings", "time_margin", "adjudication")


class Archive:
    """The files of one match or tournament. The caller must hold their lock."""

    _KIND: ClassVar[str]
    _USUAL_FORMAT: ClassVar[str]
    """The format of the games, unless the ledger or the file's ending names one."""

    def __init__(
        self,
        path: str | os.PathLike[str],
        watches: Sequence[Watch],
        pairings: Sequence[tuple[int, int]],
        resume: bool,
    ) -> None:
        self._path, self._ledger = Path(path), Path(f"{os.fspath(path)}.{self._KIND}")
        self._watches, self._pairings = watches, pairings
        self._players = [watch.player for watch in watches]
        self.settings: dict[str, Any] = {}
        self.games: list[tuple[tuple[int, int], Game]] = []
        self._texts: list[str] = []
        self._has_added = False

        has_ledger = self._ledger.exists()
        contents = self._ledger.read_bytes() if has_ledger else b""
        if not resume and contents.startswith(_START) and len(contents.splitlines()) == 1:
            contents = b""  # That job ended before its first game did.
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

    @property
    def earlier_players(self) -> int:
        """How many of the players aren't being added to a saved tournament."""
        return len(self._saved_players() if self.settings else self._players)

    def open(self, settings: Mapping[str, object], accept_changes: bool) -> None:
        """Create the files. If they exist, check their players and settings, and repair them."""
        own = [_own_settings(player) for player in self._players]
        settings = {**settings, "own_settings": own if any(own) else None}
        if self.settings:
            self._check_players(accept_changes)
            earlier = own[: self.earlier_players]
            expected_settings = {**settings, "own_settings": earlier if any(earlier) else None}
            self._check_settings(json.loads(json.dumps(expected_settings)))
            self.settings["own_settings"] = json.loads(json.dumps(settings["own_settings"]))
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
            self.settings = self._header({**settings, "format": self._new_format()})
            append(self._ledger, _line(self.settings), at=0)
        elif self._is_cut:
            append(self._ledger, b"\n" * self._needs_line_end, at=self._whole_bytes)
        append(self._path, expected[len(written) :])

    def add(self, pairing: tuple[int, int], game: Game, names: tuple[str, str]) -> None:
        """Save a game."""
        timings = [(timing.moves, timing.total, timing.worst) for timing in game.timings]
        fields = {**vars(game), "timings": timings, **self._extra_fields(pairing)}
        fields["move_stats"] = [*map(_stats_row, game.move_stats)]
        if self._format == "pgn":
            # A later release might write the same game differently.
            fields["pgn"] = pgn_of(game, names) + "\n"
        if not self._has_added:
            self._has_added = True
            self.save_fingerprints()
        append(self._ledger, _line(fields))
        append(self._path, self._read_game(fields)[2].encode())

    def save_fingerprints(self) -> None:
        """Bring the first line up to date. A ledger that gains no game stays as it is."""
        header = self._header(self.settings)
        if self._has_added and header != self.settings:
            _, *games = self._ledger.read_bytes().splitlines(keepends=True)
            with drafting(self._ledger, ".hive-core-*.tmp") as file:
                file.writelines([_line(header), *games])
            self.settings = header

    def _header(self, settings: Mapping[str, object]) -> dict[str, Any]:
        # The version comes first, as that is how a ledger is recognised.
        header = {"version": _VERSION, **self._named_players()}
        header |= {k: v for k, v in settings.items() if k not in (*header, "sources")}
        header.setdefault("format", self._format)
        header["fingerprints"] = [watch.fingerprint for watch in self._watches]
        return dict(json.loads(json.dumps(header)))

    @property
    def _format(self) -> object:
        """What the file of games holds: "pgn", or "uhp" for game strings."""
        return self.settings.get("format", self._USUAL_FORMAT)

    def _new_format(self) -> str:
        return "pgn" if self._path.suffix.lower() == ".pgn" else self._USUAL_FORMAT

    def _named_players(self) -> dict[str, Any]:
        """The settings that say who plays."""
        raise NotImplementedError

    def _saved_players(self) -> list[Any]:
        """The ledger's name for each player, after checking that it has these pairings."""
        raise NotImplementedError

    def _extra_fields(self, pairing: tuple[int, int]) -> dict[str, object]:
        """What a line holds to say who played."""
        return {}

    def _take_pairing(self, fields: dict[str, Any]) -> tuple[int, int]:
        """Remove those fields from a line, and return its pairing."""
        return self._pairings[0]

    def _read_game(self, fields: dict[str, Any]) -> tuple[tuple[int, int], Game, str]:
        """A line's pairing, its game, and the text that the file of games has for it."""
        fields = dict(fields)
        pairing = self._take_pairing(fields)
        text = fields.pop("pgn") if self._format == "pgn" else f"{fields['game_string']}\n"
        if not isinstance(text, str):
            raise ValueError("its PGN isn't text")
        return pairing, _checked_game(fields), text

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
        changes = [
            f"{name} was {saved!r}, not {value!r}"
            for name, value in settings.items()
            if (saved := self._saved(name)) != value
        ]
        if changes:
            raise self._refusal("; ".join(changes))

    def _check_players(self, accept_changes: bool) -> None:
        names, is_old = self._saved_players(), self.settings["version"] == 1
        saved = self.settings.get("sources") if is_old else self._saved("fingerprints")
        if is_old and (not isinstance(saved, list) or len(saved) != len(names)):
            saved = [None] * len(names)
        if not isinstance(saved, list) or len(saved) != len(names):
            raise self._refusal(f"{self._ledger} lacks a fingerprint for each player")
        for index, watch in enumerate(self._watches[: len(names)]):
            if is_old:
                change = old_difference(watch.player, names[index], saved[index])
            elif _is_fingerprint(saved[index]):
                change = watch.difference(saved[index])
            else:
                raise self._refusal(f"the fingerprints in {self._ledger} are damaged")
            if not change and not is_old:
                watch.inherit(saved[index])
            if change and not accept_changes and any(index in pair for pair, _ in self.games):
                raise self._refusal(
                    f"player {index + 1} isn't the one that played its games: {change}. "
                    "Name another file, or, if it plays just as before, "
                    "use accept_changes=True (--accept-changes)"
                )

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
    """A match's files. The games are PGN in a `.pgn` file, and else game strings."""

    _KIND, _USUAL_FORMAT = "match", "uhp"

    def _named_players(self) -> dict[str, Any]:
        return dict(zip(("first", "second"), map(identity_of, self._players), strict=True))

    def _saved_players(self) -> list[Any]:
        return [self._saved("first"), self._saved("second")]


class TournamentArchive(Archive):
    """A tournament's files. The games are PGN."""

    _KIND, _USUAL_FORMAT = "tournament", "pgn"

    def _named_players(self) -> dict[str, Any]:
        return {"players": list(map(identity_of, self._players)), "pairings": self._pairings}

    def _saved_players(self) -> list[Any]:
        names = self._saved("players")
        if not isinstance(names, list) or not 2 <= len(names) <= len(self._players):
            raise self._refusal(f"its players were {names!r}")
        earlier = [list(pairing) for pairing in self._pairings if max(pairing) < len(names)]
        if self._saved("pairings") != earlier:
            raise self._refusal("one is a gauntlet and the other a round robin")
        if any(pairing not in self._pairings for pairing, _ in self.games):
            raise self._refusal(f"{self._ledger} has a game between players who don't meet")
        return names

    def _extra_fields(self, pairing: tuple[int, int]) -> dict[str, object]:
        return {"pairing": pairing}

    def _take_pairing(self, fields: dict[str, Any]) -> tuple[int, int]:
        one, other = fields.pop("pairing")
        return int(one), int(other)


def _is_fingerprint(saved: object) -> bool:
    return isinstance(saved, dict) and all(isinstance(text, str | None) for text in saved.values())


def _own_settings(player: Player) -> dict[str, object]:
    """A player's limit and scale, and a function's options. An engine's are in its fingerprint."""
    settings = own_limit(player).given()
    if player.scale is not None:
        settings["scale"] = player.scale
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
    if fields["version"] not in range(1, _VERSION + 1):
        found = fields["version"]
        raise ValueError(f"its version is {found!r}; this release reads up to {_VERSION}")
    if not isinstance(fields["seed"], int):
        raise ValueError("the seed isn't a whole number")
    return fields


def _stats_row(stats: MoveStats) -> list[object]:
    # JSON has no infinity.
    score = str(stats.score) if stats.score and math.isinf(stats.score) else stats.score
    return [stats.time, score, stats.win_in, stats.depth, stats.nodes]


def _checked_stats(row: list[Any]) -> MoveStats:
    time, score, *counts = row
    win_in, depth, nodes = (None if count is None else int(count) for count in counts)
    score = None if score is None else float(score)
    return MoveStats(time=float(time), score=score, win_in=win_in, depth=depth, nodes=nodes)


def _checked_game(fields: dict[str, Any]) -> Game:
    first, second = (
        Timing(moves=int(moves), total=float(total), worst=float(worst))
        for moves, total, worst in fields["timings"]
    )
    stats = tuple(map(_checked_stats, fields.get("move_stats", ())))
    game = Game(**{**fields, "timings": (first, second), "move_stats": stats})
    if not isinstance(game.number, int) or game.number < 1:
        raise ValueError(f"{game.number!r} is no game's number")
    if game.score not in (0, 0.5, 1) or game.reason not in get_args(Reason):
        raise ValueError(f"{game.score!r} by {game.reason!r} is no result")
    if not isinstance(game.detail, str) or not isinstance(game.game_string, str):
        raise ValueError("its detail or its game string isn't text")
    if len(stats) > len(Board(game.game_string).history):
        raise ValueError("it has statistics for more moves than were played")
    return game
