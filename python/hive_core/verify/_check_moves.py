"""Check a function from a position to its moves, on set-up positions."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from itertools import islice

from hive_core import Board, IllegalMoveError, Move
from hive_core._sampling.cases import CASES, in_one_of
from hive_core._sampling.scenes import playable_set_up
from hive_core._sampling.set_ups import SetUp
from hive_core._sampling.steering import chosen_game_types, seeded
from hive_core._system.arguments import whole
from hive_core.verify._coverage import HARD_CASES, HISTORY_CASES, hard_cases
from hive_core.verify._listing import Listed, differences, words_of
from hive_core.verify._report import CRASH_RULE, ENOUGH_FAULTS, Fault, Kind, Report, signature

# Shrinking can get stuck in a local minimum, so it is tried from several of a fault's examples.
_STARTS = 3
_TRIES_A_START = 1500

_Signature = tuple[Kind, str]


def check_moves(
    function: Callable[[Board], Iterable[Listed]],
    *,
    positions: int = 5000,
    seed: int = 0,
    game_types: Iterable[str] | None = None,
    tournament: bool = False,
    on_progress: Callable[[int], object] | None = None,
) -> Report:
    """Compare a move generator with hive-core's, on the rule cases and on random positions.

    Each fault is reported in the smallest position found for it. `game_types` defaults to all
    eight. `on_progress` is called with the count of random positions so far. The same `seed` gives
    the same report.

    >>> from hive_core import verify
    >>> def no_ants(board):
    ...     return [move for move in board.legal_moves() if move.piece != "wA1"]
    >>> verify.check_moves(no_ants, positions=10).faults[0].kind
    'missing move'
    """
    if not callable(function):
        raise TypeError(f"function must be callable, not {type(function).__name__}")
    positions, types = whole("positions", positions, 0), chosen_game_types(game_types)
    random = seeded(seed)
    checker = _Checker(function, types, Board(tournament=tournament).tournament)
    cases = [SetUp.of(case.board()) for each in CASES if (case := in_one_of(each, types))]
    case_count = sum(checker.examine(set_up) is not None for set_up in cases)
    for game in types:
        checker.examine(SetUp.of(Board(game)))  # No random position is the empty board.
    done, coverage = 0, Counter[str]()
    while done < positions and len(checker.examples) < ENOUGH_FAULTS:
        if board := checker.examine(playable_set_up(random, types)):
            coverage.update(hard_cases(board))
        done += 1
        if on_progress:
            on_progress(done)
    return Report(
        engine=getattr(function, "__name__", type(function).__name__),
        faults=tuple(map(checker.smallest, islice(checker.examples, ENOUGH_FAULTS))),
        tournament=tournament,
        repetition="unknown",
        game_types=types,
        cases=case_count,
        positions=done,
        coverage={case: coverage[case] for case in HARD_CASES if case not in HISTORY_CASES},
    )


class _Checker:
    def __init__(
        self,
        function: Callable[[Board], Iterable[Listed]],
        game_types: tuple[str, ...],
        tournament: bool,
    ) -> None:
        self._function = function
        self._game_types = game_types
        self._tournament = tournament
        self.examples: dict[_Signature, list[tuple[SetUp, Fault]]] = defaultdict(list)
        """For each signature of a fault, the few smallest positions that showed it."""

    def examine(self, set_up: SetUp) -> Board | None:
        """Note the position's faults, and return its board, unless it can't be played."""
        if board := self._board(set_up):
            for key, fault in self._faults(board).items():
                examples = [*self.examples[key], (set_up, fault)]
                self.examples[key] = sorted(examples, key=_size)[:_STARTS]
        return board

    def smallest(self, key: _Signature) -> Fault:
        return min((self._shrunk(key, *start) for start in self.examples[key]), key=_size)[1]

    def _shrunk(self, key: _Signature, set_up: SetUp, fault: Fault) -> tuple[SetUp, Fault]:
        tries = _TRIES_A_START

        def adopt(candidates: Iterable[SetUp]) -> bool:
            nonlocal set_up, fault, tries
            for candidate in map(SetUp.tidied, candidates):
                if candidate != set_up and (board := self._board(candidate)):
                    if found := self._faults(board).get(key):
                        set_up, fault = candidate, found
                        return True
                    if (tries := tries - 1) == 0:
                        break
            return False

        while tries > 0 and adopt(set_up.smaller()):
            pass
        tries = _TRIES_A_START
        while adopt(set_up.plainer(self._game_types)):
            pass
        return set_up, fault

    def _board(self, set_up: SetUp) -> Board | None:
        return set_up.board(tournament=self._tournament)

    def _faults(self, board: Board) -> dict[_Signature, Fault]:
        """The first fault of each signature."""
        try:
            listed = list(self._function(board.copy()))
        except Exception as error:
            # If the function pushed an illegal move on its board, it has generated an extra move.
            kind, rule = _blame(error)
            faults = [Fault(kind=kind, rule=rule, game=board.game_string(), detail=words_of(error))]
        else:
            must_pass = not listed and board.is_legal(Move.PASS)
            faults = [] if must_pass else differences(board, listed)
        return {signature(fault.kind, fault.rule): fault for fault in reversed(faults)}


def _blame(error: Exception) -> _Signature:
    if isinstance(error, IllegalMoveError):
        return "extra move", error.reason
    return "crash", CRASH_RULE


def _size(example: tuple[SetUp, Fault]) -> int:
    return len(example[0].pieces())
