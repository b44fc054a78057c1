"""The whole check, from an engine to a report."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack
from os import PathLike
from typing import Any

from hive_core import Move
from hive_core._players.external import Command
from hive_core._sampling.cases import CASES, in_one_of
from hive_core._sampling.steering import GAME_TYPES, chosen_game_types, pilots, seeded
from hive_core._system.arguments import whole
from hive_core.uhp import Client
from hive_core.verify._coverage import HARD_CASES
from hive_core.verify._examiner import Examiner
from hive_core.verify._report import ENOUGH_FAULTS, Repetition, Report
from hive_core.verify._session import Session, Subject


def check(
    engine: Command | Subject,
    *,
    positions: int = 5000,
    seed: int = 0,
    game_types: Iterable[str] | None = None,
    illegal_moves: bool = True,
    bestmove: bool = True,
    timeout: float = 10.0,
    on_progress: Callable[[int], object] | None = None,
) -> Report:
    """Compare an engine's rules with hive-core's, on the rule cases and on steered games.

    `engine` is a `Subject`, or the command of a UHP engine, which gets `timeout` seconds for each
    reply. A steered game is a random game that is biased toward rare situations, and `positions` is
    how many of their positions are compared. A UHP engine must also load game strings, and answer
    `bestmove` with a legal move unless `bestmove` is false.

    `game_types` defaults to all that the engine's `capabilities` allow, or to all eight if it has
    no such attribute. With `illegal_moves=False`, only legal moves are sent. `on_progress` is
    called with the count of positions after each game. The same `seed` gives the same report.

    >>> import sys
    >>> from hive_core import verify
    >>> engine = [sys.executable, "-m", "hive_core", "uhp"]
    >>> verify.check(engine, positions=20, game_types=["Base"]).ok
    True
    """
    positions = whole("positions", positions, 0)
    with ExitStack() as clients:

        def connect() -> Subject:
            if isinstance(engine, Subject):
                return engine
            clients.close()
            return clients.enter_context(Client(engine, timeout=timeout))

        _check_engine_type(engine)
        session, random = Session(connect), seeded(seed)
        types = _game_types(session.engine, game_types)
        examiner = Examiner(session, random, illegal_moves=illegal_moves, bestmove=bestmove)
        cases = 0

        def can_go_on() -> bool:
            kinds = [fault.kind for fault in examiner.faults.values()]
            is_lost = isinstance(engine, Subject) and getattr(engine, "closed", False)
            return len(kinds) < ENOUGH_FAULTS and "time-out" not in kinds and not is_lost

        if examiner.attempt(lambda: _detect_tournament_rule(session, types[0])):
            for case in CASES:
                if can_go_on() and (fitted := in_one_of(case, types)):
                    examiner.run_case(fitted)
                    cases += 1
            for pilot in pilots(random, types):
                before = examiner.positions
                if before >= positions or not can_go_on():
                    break
                examiner.run_game(pilot, min(pilot.style.plies, positions - before))
                if on_progress:
                    on_progress(examiner.positions)
                if examiner.positions == before:
                    break  # It can't even start a game, and that fault is noted.
        repetition = _repetition_rule(session.repetitions)
        return Report(
            engine=str(getattr(session.engine, "name", type(session.engine).__name__)),
            faults=tuple(map(examiner.shrunk, examiner.faults.values())),
            tournament=session.tournament,
            repetition=repetition,
            game_types=types,
            cases=cases,
            positions=examiner.positions,
            coverage={case: examiner.coverage[case] for case in HARD_CASES if case != "repetition"},
        )


def assert_correct(engine: Command | Subject, **options: Any) -> None:
    """Run `check` in a test. A fault raises `AssertionError`, with the report as its message."""
    __tracebackhide__ = True
    report = check(engine, **options)
    if not report.ok:
        raise AssertionError(f"the engine breaks the rules\n\n{report}")


def _check_engine_type(engine: object) -> None:
    is_subject = isinstance(engine, Subject) and not isinstance(engine, type)
    if not is_subject and not isinstance(engine, str | PathLike | Sequence):
        raise TypeError(
            "an engine is a UHP command, or an instance with newgame, play and validmoves,"
            f" not {engine!r}"
        )


def _game_types(engine: Subject, asked: Iterable[str] | None) -> tuple[str, ...]:
    if asked is not None:
        return chosen_game_types(asked)
    bugs = getattr(engine, "capabilities", ("Mosquito", "Ladybug", "Pillbug"))
    letters = {bug[0] for bug in bugs if bug in ("Mosquito", "Ladybug", "Pillbug")}
    return tuple(name for name in GAME_TYPES if set(name.partition("+")[2]) <= letters)


def _detect_tournament_rule(session: Session, game_type: str) -> None:
    session.start(game_type)
    session.tournament = Move("wQ", (0, 0)) not in session.meanings()


def _repetition_rule(seen: Counter[str]) -> Repetition:
    if seen["drew early"] or (seen["drew"] and seen["played on"]):
        return "other"
    if seen["drew"]:
        return "third"
    return "never" if seen["played on"] else "unknown"
