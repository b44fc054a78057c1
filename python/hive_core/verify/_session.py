"""An engine under test, kept in step with a board of our own that checks its answers."""

from collections import Counter
from collections.abc import Callable, Iterable
from typing import Protocol, TypeVar, runtime_checkable

from hive_core import Board, IllegalMoveError, Move, NotationError
from hive_core._players.external import loose_occurrences
from hive_core.uhp import Client, EngineError, EngineTimeoutError, RefusedError
from hive_core.verify._listing import Listed, differences, meaning, words_of
from hive_core.verify._report import (
    BESTMOVE_RULE,
    CRASH_RULE,
    LOADING_RULE,
    Fault,
    Kind,
    rule_allowing,
)

_T = TypeVar("_T")
_RESULTS = ("WhiteWins", "BlackWins", "Draw")
_ENDING = "a surrounded Queen loses, both at once is a draw, and until then the game goes on"


@runtime_checkable
class Subject(Protocol):
    """What a Python object needs in order to be checked. `hive_core.uhp.Client` is one.

    If it also has `undo()`, taking a move back is checked too.
    """

    def newgame(self, game_type: str, /) -> object:
        """Start a game of a type from `Base` to `Base+MLP`."""

    def play(self, move: str, /) -> object:
        """Play UHP move text, or raise. To have results checked, return the game string."""

    def validmoves(self) -> Iterable[Listed]:
        """The legal moves, in any order: UHP text in any spelling, `Move`s or (piece, cell)."""


Subject.__module__ = "hive_core.verify"


class GameStoppedError(Exception):
    """The game can't go on. `fault` says why, and is None if the engine claimed a repetition."""

    def __init__(self, fault: Fault | None = None) -> None:
        super().__init__(fault)
        self.fault = fault


class Session:
    """Plays games on an engine. `connect` gives the engine, and a fresh one after a crash."""

    def __init__(self, connect: Callable[[], Subject]) -> None:
        self._connect = connect
        self.engine = connect()
        self.board = Board(repetition=False)
        self.tournament = False
        self.thinks_by_time = False
        """Whether the engine has no `bestmove depth`, so that each of its moves costs a second."""
        self.repetitions: Counter[str] = Counter()
        """At how many repetitions the engine `drew`, `drew early`, or `played on`."""
        self._keys: Counter[int] = Counter()
        self._gave_state = False

    def start(self, game_type: str, moves: Iterable[Move] = ()) -> None:
        """Begin a game, and play its first moves."""
        if getattr(self.engine, "closed", False):
            self.engine = self._connect()
        self.board = Board(game_type, tournament=self.tournament, repetition=False)
        self._keys.clear()
        self._gave_state = False
        self._call(lambda: self.engine.newgame(game_type))
        for move in moves:
            self.play(move)

    def play(self, move: Move) -> None:
        """Play a legal move on both boards, and check the result that the engine gives."""
        text = self.board.uhp(move)
        reply = self._offer(text)
        if isinstance(reply, Exception):
            rule = rule_allowing(self.board, move)
            raise self._stop("refused a legal move", rule, text, words_of(reply))
        self.board.push(move)
        self._keys[self.board.repetition_key] += 1
        fields = [field.strip() for field in reply.split(";")] if isinstance(reply, str) else []
        self._gave_state = len(fields) > 1
        if self._gave_state:
            self._check_state(fields[1])

    def _check_state(self, state: str) -> None:
        if outcome := self.board.outcome:
            expected = f"{outcome.winner.title()}Wins" if outcome.winner else "Draw"
            if state != expected:
                raise self._stop("wrong result", _ENDING, None, f"{state}, not {expected}")
        elif state == "Draw":
            raise self._claimed_draw()
        elif state in _RESULTS:
            raise self._stop("wrong result", _ENDING, None, f"{state}, not InProgress")

    def _claimed_draw(self) -> GameStoppedError:
        if (count := loose_occurrences(self.board)) < 3:
            rule = "only the third occurrence of a position can draw the game"
            return self._stop("wrong result", rule, None, f"Draw, at occurrence {count}")
        is_third = self._keys[self.board.repetition_key] >= 3
        self.repetitions["drew" if is_third else "drew early"] += 1
        return GameStoppedError()

    def listed(self) -> list[object]:
        """The engine's moves, as it gives them."""
        try:
            return list(self.engine.validmoves())
        except IllegalMoveError as error:
            # The engine uses one of our boards to write its moves as text, and that refused a move.
            raise self._stop("extra move", error.reason, None, words_of(error)) from error
        except Exception as error:
            raise self._broke(error, None) from error

    def compare_moves(self) -> list[Fault]:
        """Every difference between the engine's moves and the legal ones."""
        board = self.board
        if board.outcome and self._gave_state:
            return []  # The result was right, and the protocol leaves open what is listed now.
        listed = self.listed()
        if not listed and not board.outcome and board.ply and loose_occurrences(board) > 1:
            raise self._claimed_draw()
        self.repetitions["played on"] += self._keys[board.repetition_key] == 3
        return differences(board, listed)

    def try_illegal(self, text: str, reason: str) -> None:
        """Offer a move that must be refused."""
        if not isinstance(self._offer(text), Exception):
            raise self._stop("accepted an illegal move", reason, text)

    def try_undo(self) -> None:
        """Check that the engine's moves are the same after it plays one and takes it back."""
        undo = getattr(self.engine, "undo", None)
        if undo is None or self.board.outcome:
            return
        before = self.meanings()
        text = self.board.uhp(self.board.legal_moves()[0])
        if isinstance(self._offer(text), Exception):
            return
        self._call(undo)
        rule = "undo restores the position, with the piece that moved before"
        self._expect_moves(before, "wrong after undo", rule, f"changed by '{text}' and undo")

    def try_loading(self) -> None:
        """Check that a UHP engine's moves are the same after it loads this game's string."""
        engine, board = self.engine, self.board
        if not isinstance(engine, Client) or board.outcome:
            return
        before = self.meanings()
        # Without this, an engine that ignored the whole command would still have the right game.
        self._call(lambda: engine.newgame(board.game_type))
        reply = self._ask(lambda: engine.newgame(board), "wrong after newgame", LOADING_RULE)
        self._expect_moves(before, "wrong after newgame", LOADING_RULE, f"answered {reply}")

    def detect_limit(self) -> None:
        """Find out whether a UHP engine takes `bestmove depth`."""
        if isinstance(self.engine, Client):
            try:
                self.engine.bestmove(depth=1)
            except EngineError as error:
                if self.engine.closed:
                    raise self._broke(error, None, BESTMOVE_RULE) from error
                self.thinks_by_time = True

    def try_bestmove(self) -> None:
        """Check that a UHP engine's move is legal, and that its position stays as it was."""
        engine = self.engine
        if not isinstance(engine, Client) or self.board.outcome:
            return
        before = self.meanings()
        time, depth = (1, None) if self.thinks_by_time else (None, 1)
        text = self._ask(
            lambda: engine.bestmove(time=time, depth=depth), "wrong bestmove", BESTMOVE_RULE
        )
        try:
            self.board.parse_uhp(text)
        except (IllegalMoveError, NotationError) as error:
            # If the engine lists the move too, its rules are at fault, and that is noted already.
            if text not in before:
                raise self._stop("wrong bestmove", BESTMOVE_RULE, text, str(error)) from None
        self._expect_moves(before, "wrong bestmove", BESTMOVE_RULE, f"changed by choosing '{text}'")

    def _expect_moves(self, moves: set[Move | str], kind: Kind, rule: str, detail: str) -> None:
        if changed := moves ^ self.meanings():
            move = min(self.board.uhp(m) if isinstance(m, Move) else m for m in changed)
            raise self._stop(kind, rule, move, detail)

    def meanings(self) -> set[Move | str]:
        """The listed moves: each legal one as a `Move`, so that its spelling doesn't matter."""
        meanings: set[Move | str] = set()
        for item in self.listed():
            try:
                meanings.add(meaning(self.board, item))
            except (IllegalMoveError, NotationError):
                meanings.add(str(item))
        return meanings

    def _offer(self, text: str) -> object:
        """The engine's reply to a move, or the exception with which it refused."""
        try:
            return self.engine.play(text)
        except Exception as error:
            if isinstance(error, EngineError) and not isinstance(error, RefusedError):
                raise self._broke(error, text) from error
            return error

    def _call(self, request: Callable[[], _T]) -> _T:
        try:
            return request()
        except Exception as error:
            raise self._broke(error, None) from error

    def _ask(self, request: Callable[[], str], kind: Kind, rule: str) -> str:
        """A UHP engine's reply. A refusal or an empty reply is a fault of this kind."""
        try:
            return request()
        except EngineError as error:
            if getattr(self.engine, "closed", False):
                raise self._broke(error, None, rule) from error
            raise self._stop(kind, rule, None, words_of(error)) from error

    def _broke(
        self, error: Exception, move: str | None, rule: str = CRASH_RULE
    ) -> GameStoppedError:
        kind: Kind = "time-out" if isinstance(error, EngineTimeoutError) else "crash"
        return self._stop(kind, rule, move, words_of(error))

    def _stop(self, kind: Kind, rule: str, move: str | None, detail: str = "") -> GameStoppedError:
        return GameStoppedError(self._fault(kind, rule, move, detail))

    def _fault(self, kind: Kind, rule: str, move: str | None, detail: str = "") -> Fault:
        return Fault(kind=kind, rule=rule, game=self.board.game_string(), move=move, detail=detail)
