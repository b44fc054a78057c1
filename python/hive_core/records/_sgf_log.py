"""BoardSpace's log of the user interface, played out on a board."""

import re
from functools import lru_cache

from hive_core._errors import HiveError, RecordError
from hive_core._native import Board, Move
from hive_core._values import Color
from hive_core.records._messages import quoted
from hive_core.records._result import Result

# Old logs leave out the colour or give it apart, and then b1 is a Beetle.
_DROP = re.compile(
    r"(?:([wb]) )?([wb]?)([qsbgamlp][0-9]?) ([a-z]) (-?[0-9]{1,4})(?: .*)?", re.I | re.A
)
_DROPS = {"dropb", "pdropb", "move", "pmove"}
_IDLE = {"start", "pick", "pickb", "playwhite", "playblack"}
_CANCELS = {"drop", "reset"}
# Each of these is confirmed by a Done of its own, which is then no pass.
_OFFERS = {"resign", "offerdraw", "acceptdraw", "declinedraw"}
_ACTS = {"", "edit", "pass", *_DROPS, *_CANCELS, *_OFFERS}

_LONGEST_DROP = 40

_Cell = tuple[int, int]


class Log:
    """A game that is built from the commands of players "0" and "1".

    A piece may be picked up and dropped many times. Only Done makes the last drop a move.
    """

    def __init__(self, game_type: str) -> None:
        self._board = Board(game_type)
        self._names: dict[str, str] = {}
        self._notes: dict[int, list[str]] = {}
        self._white = "0"
        self._origin: _Cell | None = None
        # What Done will confirm: whose it is, and a drop, a pass or an offer.
        self._pending: tuple[str, str, str] | None = None
        self._last_offer = ("", "", 0)  # Whose it was, its verb and its ply.

    def play_turn(self, player: str, drop: str) -> None:
        """A drop that names its colour, such as "wA1 N 13", and the Done after it."""
        if self._origin and not self._pending:
            try:
                return self._board.push(_move(drop, "", self._origin))
            except HiveError:
                pass  # The long way goes past a repetition, or names the fault.
        self.obey(player, f"0 dropb {drop}")
        return self._confirm(player)

    def obey(self, player: str, command: str) -> None:
        """The value of a P0 or P1 property."""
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
        verb = said.removesuffix("done")
        if verb in _DROPS or verb == "pass":
            if self._pending and self._pending[0] != player:
                self._confirm(self._pending[0])
            self._pending = player, verb, " ".join(words[1:6])[:_LONGEST_DROP]
        elif verb in _OFFERS:
            self._pending = player, verb, ""
            self._last_offer = player, verb, self._board.ply
        elif verb in _CANCELS:
            self._pending = None
            self._last_offer = ("", "", 0)
        elif verb == "edit":
            raise self._error("the position was edited ('Edit'), which isn't supported")
        elif verb not in _IDLE and said != "done":
            raise self._error(f"can't read {quoted(command)}: its verb is unknown")
        if said.endswith("done"):
            self._confirm(player)

    def comment(self, text: str) -> None:
        """A comment on the move that is being made, or else on the last one."""
        is_moving = self._pending is not None and self._pending[1] not in _OFFERS
        self._notes.setdefault(self._board.ply + is_moving, []).append(text.strip())

    def board(self) -> Board:
        """The board after the confirmed moves."""
        if self._board.repetition:
            return self._board
        return Board(self._board.game_string().replace(";InProgress;", ";;", 1))

    def comments(self) -> dict[int, str]:
        """The comments by ply."""
        notes: dict[int, list[str]] = {}
        for ply, texts in self._notes.items():
            notes.setdefault(min(ply, self._board.ply), []).extend(texts)
        return {ply: "\n".join(texts) for ply, texts in notes.items()}

    def players(self) -> dict[str, str]:
        """The White and Black tags. White is whoever moved first."""
        sides = {"White": self._white, "Black": "1" if self._white == "0" else "0"}
        return {side: self._names[who] for side, who in sides.items() if who in self._names}

    def result(self) -> Result | None:
        """The result that a resignation or an accepted draw gives."""
        player, verb, ply = self._last_offer
        if ply != self._board.ply:
            return None
        if verb == "resign":
            return "BlackWins" if player == self._white else "WhiteWins"
        return "Draw" if verb == "acceptdraw" else None

    def _confirm(self, player: str) -> None:
        _, verb, drop = self._pending or (player, "pass", "")
        self._pending = None
        if verb in _OFFERS:
            return
        if (outcome := self._board.outcome) and outcome.reason == "repetition":
            self._board = Board(self._board.game_string(), repetition=False)
        try:
            if verb != "pass":
                self._drop(player, drop)
            elif self._is_to_move(player):
                self._board.push(Move.PASS)
        except HiveError as error:
            raise self._error(f"{quoted(drop or 'pass')}: {error}") from None

    def _drop(self, player: str, drop: str) -> None:
        color = "w" if self._board.turn == Color.WHITE else "b"
        if self._origin is None:
            self._white, self._origin = player, _read_drop(drop, color)[1]
        move = _move(drop, color, self._origin)
        if move.piece and self._board.location(move.piece) == move.to:
            move = Move.PASS  # The piece was put back, so Done stands alone.
        self._board.push(move)

    def _is_to_move(self, player: str) -> bool:
        """Logs hold stray Dones, from the side that waits or after the end."""
        is_over = self._board.outcome or self.result()
        return not is_over and (player == self._white) == (self._board.turn == Color.WHITE)

    def _error(self, reason: str) -> RecordError:
        return RecordError(reason, ply=self._board.ply + 1)


@lru_cache(maxsize=1 << 13)
def _move(drop: str, color: str, origin: _Cell) -> Move:
    """Columns grow to the east. Rows grow to the north-west, against the board's `r`."""
    piece, (column, row) = _read_drop(drop, color)
    return Move(piece, (column - origin[0], origin[1] - row))


def _read_drop(drop: str, color: str) -> tuple[str, _Cell]:
    found = _DROP.fullmatch(drop)
    if found is None:
        raise HiveError("can't read it as a piece and a cell, such as 'wA1 N 13'")
    said_color, own_color, bug, column, row = found.groups()
    return (own_color or said_color or color) + bug, (ord(column.upper()), int(row))
