"""Put an engine through the rule cases and steered games, and shrink what goes wrong."""

from collections import Counter
from collections.abc import Callable, Iterable
from random import Random

from hive_core import Board, IllegalMoveError, Piece
from hive_core._sampling.cases import RuleCase
from hive_core._sampling.steering import Pilot
from hive_core._text.narration import SPELLINGS
from hive_core.verify._coverage import hard_cases
from hive_core.verify._probes import doubtful_move, spell
from hive_core.verify._report import BESTMOVE_RULE, LOADING_RULE, Fault, Kind, signature
from hive_core.verify._session import GameStoppedError, Session
from hive_core.verify._shrink import shrink

_SHRINK_BUDGET = 400
_UNDO_RATE = 0.1
# A bot may ignore the depth and think for long, so it is asked for few moves.
_BESTMOVE_PERIOD = 49
_MOST_TIMED_MOVES = 10


class Examiner:
    """Tests an engine, and keeps one example of each distinct fault (see `signature`)."""

    def __init__(
        self, session: Session, random: Random, *, illegal_moves: bool, bestmove: bool
    ) -> None:
        self._session = session
        self._random = random
        self._illegal_moves = illegal_moves
        self._bestmove = bestmove
        self._moves_asked = 0
        self.faults: dict[tuple[Kind, str], Fault] = {}
        self.positions = 0
        self.coverage: Counter[str] = Counter()

    def attempt(self, steps: Callable[[], object]) -> bool:
        """Run steps that a fault may cut short. Return whether they all ran."""
        try:
            steps()
        except GameStoppedError as stop:
            self._note([stop.fault] if stop.fault else [])
            return False
        return True

    def run_case(self, case: RuleCase) -> None:
        """Compare the moves at each ply of a rule case, and offer its illegal moves at the end."""
        session, final = self._session, Board(case.game, repetition=False)

        def steps() -> None:
            session.start(final.game_type)
            for move in final.history:
                self._note(session.compare_moves())
                session.play(move)
            self._note(session.compare_moves())
            for text in case.illegal:
                self._probe(text)
            self._try_bestmove()
            session.try_undo()
            self._try_loading()

        self.attempt(steps)

    def run_game(self, pilot: Pilot, plies: int) -> None:
        """Compare up to `plies` positions of a steered game."""
        session = self._session

        def steps() -> None:
            session.start(pilot.game_type)
            legal = session.board.legal_moves()
            while legal and session.board.ply < plies:
                move = pilot.choose(session.board, legal)
                self.positions += 1
                session.play(move)
                self.coverage.update(hard_cases(session.board))
                self._note(session.compare_moves())
                legal = session.board.legal_moves()
                if text := spell(session.board, doubtful_move(self._random, session.board, legal)):
                    self._probe(text)
                if self._random.random() < _UNDO_RATE and not self._has("wrong after undo"):
                    session.try_undo()
                if self.positions % _BESTMOVE_PERIOD == 0:
                    self._try_bestmove()
            self._try_loading()

        self.attempt(steps)

    def _try_bestmove(self) -> None:
        session = self._session
        is_enough = session.thinks_by_time and self._moves_asked >= _MOST_TIMED_MOVES
        if not self._bestmove or is_enough or self._breaks(BESTMOVE_RULE) or session.board.outcome:
            return
        if not self._moves_asked:
            session.detect_limit()
        self._moves_asked += 1
        session.try_bestmove()

    def _try_loading(self) -> None:
        if not self._breaks(LOADING_RULE):
            self._session.try_loading()

    def _probe(self, text: str) -> None:
        """Offer the move if it is illegal by a rule that the engine isn't yet known to break."""
        session = self._session
        reason = _why_illegal(session.board, text)
        # An engine that bans opening with the Queen may still accept it, to load real games.
        if not self._illegal_moves or reason is None or "tournament" in reason:
            return
        known = (signature(kind, reason) for kind in ("accepted an illegal move", "extra move"))
        if any(key in self.faults for key in known):
            return
        board = session.board
        if not self.attempt(lambda: session.try_illegal(text, reason)):
            session.start(board.game_type, board.history)

    def _has(self, kind: Kind) -> bool:
        return any(fault.kind == kind for fault in self.faults.values())

    def _breaks(self, rule: str) -> bool:
        return any(fault.rule == rule for fault in self.faults.values())

    def _note(self, faults: Iterable[Fault]) -> None:
        for fault in faults:
            self.faults.setdefault(signature(fault.kind, fault.rule), fault)

    def shrunk(self, fault: Fault) -> Fault:
        """The same fault in the shortest game found."""
        is_timed = fault.rule == BESTMOVE_RULE and self._session.thinks_by_time
        if fault.kind == "time-out" or is_timed:
            return fault  # Each try would cost seconds.
        best = fault

        def still_fails(board: Board) -> bool:
            nonlocal best
            for other in self._replay(board, fault):
                if signature(other.kind, other.rule) == signature(fault.kind, fault.rule):
                    best = other
                    return True
            return False

        board = Board(fault.game, tournament=self._session.tournament, repetition=False)
        fails_on_a_move = fault.kind in ("refused a legal move", "crash")
        if fails_on_a_move and fault.move and board.is_legal(fault.move):
            board.push(fault.move)
        shrink(board, still_fails, budget=_SHRINK_BUDGET)
        return best

    def _replay(self, board: Board, fault: Fault) -> list[Fault]:
        """Replay a game, repeat the test that found `fault`, and return the faults that appear."""
        session = self._session
        try:
            session.start(board.game_type, board.history)
            if fault.kind == "wrong after undo":
                session.try_undo()
            elif fault.rule == LOADING_RULE:
                session.try_loading()
            elif fault.rule == BESTMOVE_RULE:
                session.try_bestmove()
            elif fault.move and fault.kind in ("accepted an illegal move", "crash"):
                for text, reason in _like_moves(board, fault):
                    session.try_illegal(text, reason)
            return session.compare_moves()
        except GameStoppedError as stop:
            return [stop.fault] if stop.fault else []


def _why_illegal(board: Board, text: str) -> str | None:
    try:
        board.parse_uhp(text)
    except IllegalMoveError as error:
        # Some engines move the top of the named piece's stack. That is one fault, whoever owns the
        # piece, so it always gets this reason.
        piece = text.split()[0]
        cell = None if piece == "pass" or board.outcome else board.location(piece)
        if cell is not None and (top := board.stack_at(cell)[-1]) != piece:
            return f"{piece} can't move: {top} is on top of it"
        return error.reason
    return None


def _like_moves(board: Board, fault: Fault) -> list[tuple[str, str]]:
    """A few moves, with their reasons, that break the same rule here as the fault's move did."""
    move = fault.move or ""
    original = _why_illegal(fault.board(), move)
    if original is None:
        return []
    tops = [stack[-1] for stack in board.stacks().values()]
    texts = [move] + [
        f"{piece} {spelling.format(top)}"
        for piece in Piece
        if piece[:2] == move[:2]
        for top in tops
        if top is not piece
        for spelling in ("{}", *SPELLINGS)
    ]
    wanted = signature(fault.kind, original)
    reasons = ((text, _why_illegal(board, text)) for text in texts)
    return [(t, why) for t, why in reasons if why and signature(fault.kind, why) == wanted][:8]
