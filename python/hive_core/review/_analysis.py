"""Searching a game's positions, and judging each move by them.

Each position gets one evaluation, and a move's loss is the fall from the evaluation before it to
the one after it. So the graph, the losses and the verdicts can't disagree. Where the first searches
show a fall that would earn a verdict, the evaluations on both sides of it are checked, and what
the checks find replaces them.
"""

import os
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from tqdm import tqdm

from hive_core import Board, Color, Engine
from hive_core._native import WIN_SCORE
from hive_core._players.base import BasePlayer
from hive_core._players.engine import EnginePlayer
from hive_core._players.limits import Limit
from hive_core.records import Game
from hive_core.review._proofs import after_move, losing_line
from hive_core.review._review import Review
from hive_core.review._values import Evaluation, ReviewedMove, Verdict

_DEFAULT_SECONDS = 0.2
# A suspect move is searched again with this many times the time or nodes, or one more ply.
_CHECK_EFFORT = 4
# The least fall in the mover's expected result that earns each verdict.
_MISTAKE = 0.15
_BLUNDER = 0.3
# A missed win is reported only if it was this short, in plies, and the solver shows that the move
# played leaves no win within `_SOLVED_PLIES`, which is one turn longer.
_LONGEST_MISSED_WIN = 7
_SOLVED_PLIES = 9
# The solver's depth for showing that every move loses. Most games need that proof, and at 8 plies
# it can take seconds.
_LOST_ANYWAY_PLIES = 6
# The score of a position whose best-looking move loses by force, while another may still hold.
_ALL_BUT_LOST = 3000


def analyse(
    game: Game | Board,
    *,
    time: float | None = None,
    depth: int | None = None,
    nodes: int | None = None,
    threads: int = 1,
    progress: bool = False,
    network: str | os.PathLike[str] | None = None,
    on_progress: Callable[[int, int], object] | None = None,
) -> Review:
    r"""Review the main line of a record, or the moves that were played on a board.

    `time`, `depth` and `nodes` limit the search of each position. The default is 0.2 seconds. The
    positions before and after a suspect move are searched again, four times as long or one ply
    deeper. `network` is the path of a network file for the engine.

    With `progress`, a terminal shows a bar on standard error. `on_progress(done, total)` is called
    between searches, with counts of positions. An exception in it stops the review.

    >>> board = Board(r"Base;;;wG1;bG1 \wG1;wA1 /wG1;bQ -bG1;wA2 -wA1;bQ -wG1;wQ -wA2;bG2 -bG1")
    >>> board.push("wQ /wA2")
    >>> [(move.ply, move.better) for move in analyse(board, depth=2).missed_wins]
    [(9, 'wQ -bQ')]
    """
    if isinstance(game, Board):
        game = Game.from_board(game)
    elif isinstance(game, Game):
        game = game._with_board(game.board())
    else:
        raise TypeError(f"game must be a Board or a records.Game, not {type(game).__name__}")
    if on_progress is not None and not callable(on_progress):
        raise TypeError(f"on_progress must be a function, not {type(on_progress).__name__}")
    if time is None and depth is None and nodes is None:
        time = _DEFAULT_SECONDS
    engine = Engine(threads=threads, network=network)
    player, limit = EnginePlayer(lambda: engine), Limit(time, depth, nodes).checked()
    total, hidden = len(game.moves) + 1, None if progress else True
    with tqdm(total=total, unit=" positions", disable=hidden, leave=False) as bar:

        def report(before: int, since: int) -> None:
            bar.update(before + since - bar.n)
            if on_progress:
                on_progress(before + since, total)

        moves: tuple[ReviewedMove, ...] = ()
        for board, final in reversed(_stages(game)):
            reviewer = _Reviewer(board, final, player, limit, partial(report, len(moves)))
            start, earlier = reviewer.run()
            moves = earlier + moves
        report(0, total)
    return Review(game=game, start=start, moves=moves)


def _stages(game: Game) -> list[tuple[Board, Board]]:
    """The parts of a game that are reviewed apart: each one's first and last board.

    The repetition rule holds up to the first draw that the players passed by, so the move that
    reached it is judged as a draw. The later moves are judged as they were played, without it.
    """
    start, final = game._board_at(0), game.board()
    if not (declined := game._declined_draws()):
        return [(start, final)]
    drawn = game._board_at(declined[0] - 1)
    drawn.push(game.moves[declined[0] - 1])
    if declined[0] == len(game.moves):
        return [(start, drawn)]
    played_on = Board(drawn.game_string(), tournament=drawn.tournament, repetition=False)
    return [(start, drawn), (played_on, final)]


@dataclass
class _Position:
    """What is known of one position of the game, and of the move that was played in it."""

    turn: Color
    played: str | None
    own: Evaluation
    """From a search of this position, or from a proof."""
    shown: Evaluation
    """`own`, corrected by what is known of the positions that follow."""
    choice: Evaluation | None = None
    """From a search of the position after the engine's choice."""
    is_deepened: bool = False
    is_solved: bool = False


class _Reviewer:
    """Reviews from the last position to the first, so that each move's consequences are known."""

    def __init__(
        self,
        board: Board,
        final: Board,
        player: BasePlayer,
        limit: Limit,
        report: Callable[[int], object],
    ) -> None:
        self._final = final
        self._moves = final.history
        self._board = board  # `_at` moves it to any ply.
        self._first = self._ply = len(board.history)
        self._player = player
        self._limit = limit
        self._report = report
        self._positions: dict[int, _Position] = {}

    def run(self) -> tuple[Evaluation, tuple[ReviewedMove, ...]]:
        last = len(self._moves)
        for ply in range(last, self._first - 1, -1):
            board = self._at(ply)
            played = board.uhp(self._moves[ply]) if ply < last else None
            view = self._evaluate(board, self._limit)
            self._positions[ply] = _Position(board.turn, played, view, view)
            # A check may change the next position's evaluation, and so the next move's loss.
            unsettled = [ply]
            while unsettled:
                at = unsettled.pop()
                if at < last and (changed := self._check(at)) is not None:
                    unsettled += range(at, changed + 1)
                else:
                    self._settle(at)
        return self._positions[self._first].shown, tuple(
            map(self._judged, range(self._first, last))
        )

    def _check(self, ply: int) -> int | None:
        """Do the next check of a suspect move. Return the ply whose evaluation changed, if any."""
        here, there = self._positions[ply], self._positions[ply + 1]
        mover, after = here.turn, there.shown
        if after.winner is mover.other and not (here.own.winner or here.is_solved):
            # The move loses by force, which is no fault if every other move does too.
            here.is_solved = True
            here.own = self._solved_loss(ply, _LOST_ANYWAY_PLIES) or here.own
            return ply
        loses_proof = here.own.winner is mover and after.winner is not mover
        if not loses_proof and _loss(mover, here.own, after) < _MISTAKE:
            return None
        for at in ply + 1, ply:
            position = self._positions[at]
            if not (position.is_deepened or position.own.winner or not position.own.line):
                position.own = self._evaluate(self._at(at), self._deeper_limit())
                position.is_deepened = True
                return at
        if loses_proof:
            if here.is_solved or not after.line:
                return None
            here.is_solved = True
            there.own = self._kept_win(ply) or there.own
            return ply + 1
        if here.choice is None and here.own.line[0] != here.played:
            # `after` was searched one ply further on than `own`, and that alone can swing a score.
            # So search the position after the engine's choice too, and blame the move only if it is
            # worse in both comparisons.
            with after_move(self._at(ply), here.own.line[0]) as board:
                view = self._evaluate(board, self._deeper_limit())
            here.choice = _one_ply_before(here.own.line[0], view)
            return ply
        return None

    def _kept_win(self, ply: int) -> Evaluation | None:
        """The evaluation after a move in a won position, if it is proved to keep a win."""
        here = self._positions[ply]
        if here.own.line[0] == here.played:
            return _won(here.turn, here.own.line[1:], here.own.depth - 1)
        return self._solved_loss(ply + 1, _SOLVED_PLIES - 1)

    def _solved_loss(self, ply: int, plies: int) -> Evaluation | None:
        """The evaluation of a position, if the solver proves that its side to move loses."""
        board, likely = self._at(ply), self._positions[ply].own.line[0]
        line = losing_line(board, plies, likely, self._tick)
        return _won(board.turn.other, tuple(board.uhp_line(line)), len(line)) if line else None

    def _settle(self, ply: int) -> None:
        """Choose the evaluation to show. Only a proof may raise the mover's own evaluation.

        A correction can therefore clear the previous move of blame, but never add any. Adding blame
        would judge that move with hindsight that its alternatives didn't get.
        """
        here = self._positions[ply]
        here.shown = view = here.own
        if here.played is None:
            return
        mover = here.turn
        played = _one_ply_before(here.played, self._positions[ply + 1].shown)
        if played.winner is mover:
            here.shown = view if view.winner is mover else played
            return
        closer_look = played if view.line[0] == here.played else here.choice
        if (
            closer_look
            and closer_look.expected(mover) < view.expected(mover)
            and (view.winner is not mover.other)
        ):
            here.shown = closer_look
            if closer_look.winner:
                # One move is proved to lose, which doesn't prove that they all do.
                score = -_ALL_BUT_LOST if mover is Color.WHITE else _ALL_BUT_LOST
                here.shown = Evaluation(score=score, depth=view.depth, line=closer_look.line)

    def _judged(self, ply: int) -> ReviewedMove:
        here, after = self._positions[ply], self._positions[ply + 1].shown
        assert here.played is not None
        return ReviewedMove(
            ply=ply + 1,
            color=here.turn,
            move=here.played,
            before=here.shown,
            after=after,
            loss=_loss(here.turn, here.shown, after),
            verdict=_verdict(here.turn, here.shown, after),
        )

    def _evaluate(self, board: Board, limit: Limit) -> Evaluation:
        # The game may end in a repetition that a board without that rule doesn't see.
        if board is self._board and self._ply == len(self._moves) and self._final.outcome:
            board = self._final
        if board.legal_move_count() != 1:
            return self._searched(board, limit)
        # The engine spends little time on a forced move, so the position after it tells more.
        forced = board.uhp(board.legal_moves()[0])
        with after_move(board, forced):
            return _one_ply_before(forced, self._searched(board, limit))

    def _searched(self, board: Board, limit: Limit) -> Evaluation:
        if board.outcome:
            return (
                _won(board.outcome.winner, (), 0) if board.outcome.winner else Evaluation(score=0)
            )
        self._tick()
        result = self._player.choose(board, limit)
        assert result.score is not None, "a review needs a player that gives scores"
        depth = result.depth or 0
        line = tuple(board.uhp_line(result.pv or [result.move]))
        if result.win_in is not None:
            return _won(board.turn if result.win_in > 0 else board.turn.other, line, depth)
        score = round(result.score if board.turn is Color.WHITE else -result.score)
        return Evaluation(score=score, depth=depth, line=line)

    def _deeper_limit(self) -> Limit:
        time, depth, nodes, _ = self._limit
        return Limit(
            time and time * _CHECK_EFFORT, depth and depth + 1, nodes and nodes * _CHECK_EFFORT
        )

    def _at(self, ply: int) -> Board:
        for move in self._moves[self._ply : ply]:
            self._board.push(move)
        for _ in range(self._ply - ply):
            self._board.pop()
        self._ply = ply
        return self._board

    def _tick(self) -> None:
        self._report(max(0, len(self._positions) - 1))


def _won(winner: Color, line: tuple[str, ...], depth: int) -> Evaluation:
    """A proven win, whose `line` ends the game."""
    score = (WIN_SCORE - len(line)) * (1 if winner is Color.WHITE else -1)
    return Evaluation(score=score, winner=winner, win_in=len(line), depth=max(depth, 0), line=line)


def _one_ply_before(move: str, view: Evaluation) -> Evaluation:
    """The evaluation of the position before `move`, given `view` of the position after it."""
    if view.winner:
        return _won(view.winner, (move, *view.line), view.depth + 1)
    return replace(view, depth=view.depth + 1, line=(move, *view.line))


def _loss(mover: Color, before: Evaluation, after: Evaluation) -> float:
    return max(0.0, before.expected(mover) - after.expected(mover))


def _verdict(mover: Color, before: Evaluation, after: Evaluation) -> Verdict | None:
    # The solver can't rule out a longer win. If the score is still overwhelming, one is likely.
    is_solved = before.winner is mover and len(before.line) <= _LONGEST_MISSED_WIN
    if is_solved and after.score * (1 if mover is Color.WHITE else -1) < _ALL_BUT_LOST:
        return "missed_win"
    loss = _loss(mover, before, after)
    if loss >= _BLUNDER:
        return "blunder"
    return "mistake" if loss >= _MISTAKE else None
