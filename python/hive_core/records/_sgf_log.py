"""BoardSpace's log of the user interface, played out on a board."""

import re
from functools import lru_cache
from typing import NamedTuple

from hive_core._errors import HiveError, RecordError
from hive_core._native import Board, Move, Renumbering
from hive_core._tree import is_repeated
from hive_core._values import Color
from hive_core.records._replay import renumbered
from hive_core.records._result import Result, win_for
from hive_core.records._syntax import quoted

# Old logs leave out the colour or give it apart, and then b1 is a Beetle. On a board that has
# grown, 2A is two columns before A, and 2Z two after Z.
_DROP = re.compile(
    r"(?:([wb]) )?([wb]?)([qsbgamlp][0-9]?) (?:([0-9]{1,4})(?=[az]))?([a-z]) (-?[0-9]{1,4})"
    r"(?: .*)?",
    re.IGNORECASE | re.ASCII,
)
_DROPS = {"dropb", "pdropb", "move", "pmove"}
# The site removes a move that was taken back from its log, so asking for that changes nothing.
_IDLE = {"start", "pick", "pickb", "peek", "pleaseundo", "allowundo", "dontundo"}
_CANCELS = {"drop", "reset", "undo"}
# Decisions that a Done confirms. That Done is then not a pass. Repeating a decision before the Done
# cancels it.
_DECISIONS = {"resign", "offerdraw", "acceptdraw", "declinedraw", "swap", "playwhite", "playblack"}
_TIMEOUTS = {"winontime", "loseontime"}
_ACTS = {"", "edit", "pass", *_DROPS, *_CANCELS, *_DECISIONS, *_TIMEOUTS}
_SYNONYMS = {"nullmove": "passdone"}

_LONGEST_DROP = 40
_OLD_BOARD_WIDTH = 26
_CACHED_DROPS = 4096

_Cell = tuple[int, int]


class _Pending(NamedTuple):
    """What Done will confirm: a drop, a pass or a decision. `earlier` is the drop behind it."""

    player: str
    verb: str
    drop: str = ""
    earlier: "_Pending | None" = None


class Log:
    """A game that is built from the commands of players "0" and "1".

    A piece may be picked up and dropped many times. Only Done makes the last drop a move. `wraps`
    says that the game is on the older board, whose opposite edges are joined. `may_swap` says
    that the players may change sides.
    """

    def __init__(self, game_type: str, *, wraps: bool, may_swap: bool) -> None:
        self._board = Board(game_type)
        self._wraps = wraps
        self._may_swap = may_swap
        self._names: dict[str, str] = {}
        self.used: list[str] = []
        """For each ply, the milliseconds that its player had used by then, or "" if not logged."""
        self._is_timing = False
        self._notes: dict[int, list[str]] = {}
        self._numbers = Renumbering()
        self._white = "0"
        self._origin: _Cell | None = None
        # Set while the fast path applies: no swapping of sides, and no renumbering.
        self._quick_moves: _MovesByDrop | None = None
        self._pending: _Pending | None = None
        self._ending: tuple[int, Result] | None = None  # With the ply at which it came.

    def play_turn(self, player: str, drop: str, used: str) -> None:
        """A drop that names its colour, such as "wA1 N 13", the Done after it, and its time."""
        if (moves := self._quick_moves) is not None and not self._pending:
            try:
                self._board.push(moves[drop])
                return self.used.append(used)
            except HiveError:
                pass  # The general path handles repetitions, wrapping and numbers, or reports it.
        self.obey(player, f"0 dropb {drop}")
        self._confirm(player)
        return self.time(used)

    def time(self, used: str) -> None:
        """The time of the last command, which counts if that command completed a move."""
        if self._is_timing:
            self.used[-1], self._is_timing = used, False

    def obey(self, player: str, command: str) -> None:
        """The value of a P0 or P1 property."""
        self._is_timing = False
        first, *words = command.split() or [""]
        if not first.isdigit():
            if first.lower() == "id":
                self._names[player] = (
                    command.strip()[2:].strip().removeprefix('"').removesuffix('"')
                )
            if first.isalpha() and first.lower().removesuffix("done") not in _ACTS:
                return  # A clock or a ranking.
            words = [first, *words]
        said = words[0].lower() if words else ""
        said = _SYNONYMS.get(said, said)
        verb = said.removesuffix("done")
        if verb in _DROPS or verb == "pass":
            if self._pending and self._pending.player != player:
                self._confirm(self._pending.player)
                self._is_timing = False  # This command's time is the other player's.
            self._pending = _Pending(player, verb, " ".join(words[1:6])[:_LONGEST_DROP])
        elif verb in _DECISIONS and (verb != "swap" or self._may_swap):
            self._decide(player, verb)
        elif verb in _TIMEOUTS:
            color = self._color(player)
            self._end(win_for(color if verb == "winontime" else color.other))
        elif verb in _CANCELS:
            self._pending = None
        elif verb == "edit":
            raise self._error("the position was edited ('Edit'), which isn't supported")
        elif verb not in _IDLE and said != "done":
            raise self._error(f"can't read {quoted(command)}: its verb is unknown")
        if said.endswith("done"):
            self._confirm(player)

    def comment(self, text: str) -> None:
        """A comment on the move that is being made, or else on the last one."""
        is_moving = self._pending is not None and self._pending.verb not in _DECISIONS
        self._notes.setdefault(self._board.ply + is_moving, []).append(text.strip())

    def board(self) -> Board:
        """The board after the confirmed moves."""
        return self._board

    def comments(self) -> dict[int, str]:
        """The comments by ply."""
        notes: dict[int, list[str]] = {}
        for ply, texts in self._notes.items():
            notes.setdefault(min(ply, self._board.ply), []).extend(texts)
        return {ply: renumbered("\n".join(texts), self._numbers) for ply, texts in notes.items()}

    def players(self) -> dict[str, str]:
        """The White and Black tags. White is whoever moved first, unless the sides were swapped."""
        sides = {"White": self._white, "Black": _other(self._white)}
        return {side: self._names[who] for side, who in sides.items() if who in self._names}

    def result(self) -> Result | None:
        """The result of a timeout, or of a resignation or a draw that was confirmed."""
        return self._ending[1] if self._ending and self._ending[0] == self._board.ply else None

    def pending_result(self) -> Result | None:
        """The result of a resignation or an accepted draw that still waits for its Done."""
        if self._pending and self._pending.verb == "resign":
            return win_for(self._color(self._pending.player).other)
        return "Draw" if self._pending and self._pending.verb == "acceptdraw" else None

    def _decide(self, player: str, verb: str) -> None:
        pending = self._pending
        earlier = pending.earlier if pending and pending.verb in _DECISIONS else pending
        is_repeated = pending is not None and (pending.player, pending.verb) == (player, verb)
        self._pending = earlier if is_repeated else _Pending(player, verb, earlier=earlier)

    def _end(self, result: Result) -> None:
        self._pending = None
        # Both players' clients may log the end. The first one counts.
        self._ending = self._board.ply, self.result() or result

    def _confirm(self, player: str) -> None:
        _, verb, drop, _ = self._pending or _Pending(player, "pass")
        if result := self.pending_result():
            self._end(result)
        self._pending = None
        if verb == "swap":
            self._white = _other(self._white)
        elif verb in ("playwhite", "playblack") and self._may_swap:
            self._white = player if verb == "playwhite" else _other(player)
        if verb in _DECISIONS:
            return
        if verb == "pass" and not self._is_to_move(player):
            return
        if is_repeated(self._board):
            self._board.decline_draw()
        try:
            if verb == "pass":
                self._board.push(Move.PASS)
            else:
                self._drop(player, drop)
        except HiveError as error:
            raise self._error(f"{quoted(drop or 'pass')}: {error}") from None
        self.used.append("")
        self._is_timing = True

    def _drop(self, player: str, drop: str) -> None:
        color = "w" if self._board.turn == Color.WHITE else "b"
        if self._origin is None:
            self._origin = _read_drop(drop, color)[1]
            self._quick_moves = None if self._may_swap else _moves_from(self._origin)
        if self._may_swap or self._board.ply == 0:
            self._white = player if color == "w" else _other(player)
        written = _move(drop, color, self._origin)
        if not self._numbers and self._board.is_legal(written):
            return self._board.push(written)
        assert written.piece is not None
        assert written.to is not None
        piece, cell = self._numbers.move(self._board, written.piece), self._unwrapped(written.to)
        if self._numbers:
            self._quick_moves = None
        # If the piece was put back where it stood, the Done is a pass.
        is_put_back = self._board.location(piece) == cell
        return self._board.push(Move.PASS if is_put_back else Move(piece, cell))

    def _unwrapped(self, cell: _Cell) -> _Cell:
        """On the older board, which wraps round, the cell at these coordinates nearest the hive."""
        if not self._wraps or self._board.ply == 0:
            return cell
        half = _OLD_BOARD_WIDTH // 2
        stacks = self._board.stacks()
        steps = [
            [(to - at + half) % _OLD_BOARD_WIDTH - half for to, at in zip(cell, near, strict=True)]
            for near in stacks
        ]
        (q, r), near = min(zip(steps, stacks, strict=True), key=lambda pair: _length(*pair[0]))
        return near.q + q, near.r + r

    def _color(self, player: str) -> Color:
        return Color.WHITE if player == self._white else Color.BLACK

    def _is_to_move(self, player: str) -> bool:
        """Whether this player may move. Logs hold stray Dones, out of turn or after the end."""
        is_over = (self._board.outcome and not is_repeated(self._board)) or self.result()
        return not is_over and self._color(player) is self._board.turn

    def _error(self, reason: str) -> RecordError:
        return RecordError(reason, ply=self._board.ply + 1)


def _other(player: str) -> str:
    return "1" if player == "0" else "0"


def _length(q: int, r: int) -> int:
    return max(abs(q), abs(r), abs(q + r))


class _MovesByDrop(dict[str, Move]):
    """A cache of `_move` for one origin, for drops that name their colour."""

    def __init__(self, origin: _Cell) -> None:
        self._origin = origin

    def __missing__(self, drop: str) -> Move:
        if len(self) >= _CACHED_DROPS:
            self.clear()
        move = self[drop] = _move(drop, "", self._origin)
        return move


_moves_from = lru_cache(maxsize=32)(_MovesByDrop)


def _move(drop: str, color: str, origin: _Cell) -> Move:
    """The move of a drop. The site's columns grow with `q`, and its rows as `r` falls."""
    piece, (column, row) = _read_drop(drop, color)
    return Move(piece, (column - origin[0], origin[1] - row))


def _read_drop(drop: str, color: str) -> tuple[str, _Cell]:
    found = _DROP.fullmatch(drop)
    if found is None:
        raise HiveError("can't read it as a piece and a cell, such as 'wA1 N 13'")
    said_color, own_color, bug, beyond, letter, row = found.groups("")
    column = ord(letter.upper()) + int(beyond or 0) * (-1 if letter in "aA" else 1)
    return (own_color or said_color or color) + bug, (column, int(row))
