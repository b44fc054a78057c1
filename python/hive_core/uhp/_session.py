"""The protocol's commands, from the side that answers them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Protocol

from hive_core._errors import HiveError, IllegalMoveError
from hive_core._native import Board
from hive_core._players.limits import EXTENSIONS, Limit, read_count, read_limit
from hive_core._system.exit import is_broken_pipe
from hive_core.uhp._host_names import HostNames
from hive_core.uhp._options import Option

_MAX_ERROR_LENGTH = 400


class Thinker(Protocol):
    """What chooses the moves of an engine."""

    name: str
    options: Sequence[Option]

    def choose(self, board: Board, limit: Limit, host: Host) -> str:
        """A legal move in UHP text. The board is left as it was."""

    def forget(self) -> None:
        """Discard what was learned in earlier searches, because an unrelated game begins."""

    def interrupt(self) -> None:
        """Cut `choose` short, if it is running. A signal handler calls this."""


class Host(Protocol):
    """The program that sends the commands, as seen during a search."""

    @property
    def cancelled(self) -> bool:
        """Whether it wants the answer now."""

    def say(self, line: str) -> None:
        """Send it a line of the reply."""


class Session:
    """One engine's game and options. A command that fails changes neither."""

    def __init__(self, thinker: Thinker, host: Host, *, tournament: bool, repetition: bool) -> None:
        self._thinker = thinker
        self._host = host
        self._board: Board | None = None
        self._names = HostNames()
        self._has_searched_here = False
        self._tournament = Option("TournamentRule", bool(tournament), apply=self._reload)
        self._repetition = Option("RepetitionDraw", bool(repetition), apply=self._reload)
        self._options = [*thinker.options, self._repetition, self._tournament]
        names = [option.name.lower() for option in self._options]
        for option in thinker.options:
            if names.count(option.name.lower()) > 1:
                raise HiveError(f"there are two options named {option.name}, in any letter case")
        self._commands: dict[str, Callable[[str], str]] = {
            "info": self._info,
            "newgame": self._newgame,
            "play": self._play,
            "pass": self._pass,
            "undo": self._undo,
            "validmoves": self._validmoves,
            "bestmove": self._bestmove,
            "options": self._list_or_set_options,
            "extensions": self._extensions,
        }

    def answer(self, line: str) -> str:
        """The reply to a line, without the closing `ok`."""
        name, *rest = line.split(maxsplit=1) or [""]
        try:
            if name.lower() not in self._commands:
                known = ", ".join([*self._commands, "exit"])
                raise HiveError(f"unknown command {name[:40]!r}: the commands are {known}")
            return self._commands[name.lower()]("".join(rest).strip())
        except IllegalMoveError as error:
            return f"invalidmove {_one_line(str(error))}"
        except (HiveError, MemoryError, OSError) as error:
            if is_broken_pipe(error):
                raise
            return f"err {_one_line(str(error) or 'out of memory')}"

    def _info(self, arguments: str) -> str:
        _expect_none("info", arguments)
        return f"id {_one_line(self._thinker.name)}\nMosquito;Ladybug;Pillbug"

    def _extensions(self, arguments: str) -> str:
        _expect_none("extensions", arguments)
        return ";".join(EXTENSIONS)

    def _newgame(self, arguments: str) -> str:
        board, names = self._load_in_any_order(arguments or "Base")
        # Some hosts send the whole game before each move, so a game that continues the current one
        # keeps the engine's table. But the position that was just searched, sent again, starts a
        # new game: that is the second game of a pair in a match.
        if self._board is not None and (
            not _continues(board, self._board)
            or (self._has_searched_here and board.ply == self._board.ply)
        ):
            self._thinker.forget()
        return self._go_to(board, names)

    def _play(self, arguments: str) -> str:
        board = _past_repetition(self._game())
        names = self._names.entering(board, [arguments])
        with names.in_errors():
            board.push(names.ours(arguments))
        return self._go_to(board, names)

    def _pass(self, arguments: str) -> str:
        _expect_none("pass", arguments)
        return self._play("pass")

    def _undo(self, arguments: str) -> str:
        board = self._game()
        plies = read_count(arguments or "1", "the number of moves to undo")
        played = len(board.history)
        if not 1 <= plies <= played:
            raise HiveError(f"can't undo {plies} of the {played} moves played")
        for _ in range(plies):
            board.pop()
        return self._go_to(board, self._names.entering(board, []))

    def _go_to(self, board: Board, names: HostNames) -> str:
        self._board, self._names, self._has_searched_here = board, names, False
        return names.theirs(board.game_string())

    def _validmoves(self, arguments: str) -> str:
        _expect_none("validmoves", arguments)
        board = self._unfinished_game()
        return self._names.theirs(";".join(map(board.uhp, board.legal_moves())))

    def _bestmove(self, arguments: str) -> str:
        board, limit = self._unfinished_game(), read_limit(arguments)
        self._has_searched_here = True
        host = _RenamingHost(self._host, self._names)
        return self._names.theirs(self._thinker.choose(board, limit, host))

    def _list_or_set_options(self, arguments: str) -> str:
        match arguments.split(maxsplit=2):
            case []:
                return "\n".join(map(str, self._options))
            case [verb, name] if verb.lower() == "get":
                return str(self._option(name))
            case [verb, name, value] if verb.lower() == "set":
                option = self._option(name)
                option.set(value)
                return str(option)
        raise HiveError(f"options takes nothing, 'get NAME' or 'set NAME VALUE', not {arguments!r}")

    def _option(self, name: str) -> Option:
        for option in self._options:
            if option.name.lower() == name.lower():
                return option
        raise HiveError(f"there is no option {name!r}")

    def _game(self) -> Board:
        if self._board is None:
            raise HiveError("there is no game: send newgame first")
        return self._board

    def _unfinished_game(self) -> Board:
        board = _past_repetition(self._game())
        if board.outcome is not None:
            raise HiveError("the game is over")
        return board

    def _load_in_any_order(self, game: str) -> tuple[Board, HostNames]:
        try:
            return self._load(game), HostNames()
        except IllegalMoveError:
            start, *fields = game.split(";")
            names = HostNames(in_use=True).entering(Board(start), fields[2:])
        with names.in_errors():
            return self._load(names.ours(game)), names

    def _load(self, game: str) -> Board:
        repetition = bool(self._repetition.value)
        try:
            return Board(game, tournament=bool(self._tournament.value), repetition=repetition)
        except IllegalMoveError:
            # A game that opened with the Queen loads all the same; other faults are raised again.
            return Board(game, repetition=repetition)

    def _reload(self) -> None:
        self._thinker.forget()
        if self._board is not None:
            self._board = self._load(self._board.game_string())


class _RenamingHost:
    """A host that is told of a search's progress in its own names."""

    def __init__(self, host: Host, names: HostNames) -> None:
        self._host, self._names = host, names

    @property
    def cancelled(self) -> bool:
        return self._host.cancelled

    def say(self, line: str) -> None:
        self._host.say(self._names.theirs(line))


def _past_repetition(board: Board) -> Board:
    """`board`, or a copy that plays on if it is drawn by repetition, as some hosts expect."""
    if board.outcome is None or board.outcome.reason != "repetition":
        return board
    board = board.copy()
    board.decline_draw()
    return board


def _continues(later: Board, earlier: Board) -> bool:
    moves = earlier.history
    return later.start == earlier.start and later.history[: len(moves)] == moves


def _expect_none(command: str, arguments: str) -> None:
    if arguments:
        raise HiveError(f"{command} takes no arguments, not {arguments!r}")


def _one_line(text: str) -> str:
    """Errors quote the input, which must not break the line or the host's decoder."""
    line = "".join(c if " " <= c <= "~" else ascii(c)[1:-1] for c in text[:_MAX_ERROR_LENGTH])
    return line if len(text) <= _MAX_ERROR_LENGTH else f"{line}..."
