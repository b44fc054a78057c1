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

from hive_core import Board, Color, Move
from hive_core._players.limits import Limit
from hive_core._system.arguments import whole
from hive_core.records import Game
from hive_core.review._limits import limit_of
from hive_core.review._proofs import losing_line
from hive_core.review._review import Review
from hive_core.review._searches import Searches, one_ply_before
from hive_core.review._values import ALL_BUT_LOST, Evaluation, ReviewedMove, judged, loss_of, won

METHOD = 2
"""Raised when the same limit and network give other reviews, so that stored ones aren't reused."""

# A move that seems to lose this much is suspect. It is a little less than an inaccuracy loses.
_SUSPECT_LOSS = 0.06
# A suspect move is searched again with this many times the time or nodes, or one more ply.
_CHECK_EFFORT = 8
# The share of a review's time that the first searches usually take, and of the rest that each round
# of checks does.
_FIRST_SHARE = 0.25
_ROUND_SHARE = 0.75
# For a missed win, the solver must show that the move played leaves no win within this many plies.
_SOLVED_PLIES = 9
# The solver's depth for showing that every move loses. Most games need that proof, and at 8 plies
# it can take seconds.
_LOST_ANYWAY_PLIES = 6


def analyse(
    game: Game | Board,
    *,
    effort: str | None = None,
    time: float | None = None,
    depth: int | None = None,
    nodes: int | None = None,
    threads: int = 1,
    progress: bool = False,
    network: str | os.PathLike[str] | None = None,
    on_progress: Callable[[int, int], object] | None = None,
) -> Review:
    r"""Review the main line of a record, or the moves that were played on a board.

    `effort` is `"quick"`, `"normal"` (the default) or `"deep"`. In its place, `time`, `depth` and
    `nodes` limit the first search of each position. The positions before and after a suspect move
    are searched again, eight times as long or one ply deeper. Without `time`, a review is the same
    on any machine and with any number of `threads`. `network` is the path of a network file.

    With `progress`, a terminal shows a bar on standard error. `on_progress(done, total)` is called
    often, with `done` rising to the number of positions. An exception in it stops the review.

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
    limit = limit_of(effort, time, depth, nodes)
    total, hidden = len(game.moves) + 1, None if progress else True
    with (
        Searches(threads, network) as searches,
        tqdm(total=total, unit=" positions", disable=hidden, leave=False) as bar,
    ):

        def report(before: int, since: int) -> None:
            bar.update(before + since - bar.n)
            if on_progress:
                on_progress(before + since, total)

        moves: tuple[ReviewedMove, ...] = ()
        for board, final in reversed(_stages(game)):
            reviewer = _Reviewer(board, final, searches, limit, partial(report, len(moves)))
            start, earlier = reviewer.run()
            moves = earlier + moves
        report(0, total)
    return Review(game=game, start=start, moves=moves, limit=limit.given())


def accepts(
    review: Review, ply: int, move: Move | str, *, network: str | os.PathLike[str] | None = None
) -> bool:
    """Whether `move`, played in place of the move at `ply`, would get no verdict.

    A move other than the game's or the engine's is checked like a suspect move, at the review's
    limit. Raises `IllegalMoveError` or `NotationError`, as `Board.push` does.
    """
    if not isinstance(review, Review):
        raise TypeError(f"review must be a Review, not {type(review).__name__}")
    played = review.moves[whole("ply", ply, 1, len(review.moves)) - 1]
    board, game = review.game._board_at(played.ply - 1), review.game
    if any(drawn < played.ply for drawn in game._declined_draws()):
        board = Board(board.game_string(), tournament=board.tournament, repetition=False)
    final = board.copy()
    final.push(move)
    if final.peek() == board.parse_uhp(played.move):
        return played.verdict is None
    if final.peek() == board.parse_uhp(played.before.line[0]):
        return True
    limit = Limit(**review.limit) if review.limit else limit_of()  # type: ignore[arg-type]
    with Searches(1, network) as searches:
        reviewer = _Reviewer(board, final, searches, limit, lambda _: None)
        _, (tried,) = reviewer.run(suspect_loss=0)
    return tried.verdict is None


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
    is_deepened: bool = False
    is_solved: bool = False

    @property
    def is_open(self) -> bool:
        """Whether a longer search could tell more."""
        return bool(self.own.line) and not (self.is_deepened or self.own.winner)


class _Reviewer:
    """Searches every position, and then checks suspect moves in rounds until none is left."""

    def __init__(
        self,
        board: Board,
        final: Board,
        searches: Searches,
        limit: Limit,
        report: Callable[[int], object],
    ) -> None:
        self._final = final
        self._moves = final.history
        self._board = board  # `_at` moves it to any ply.
        self._first = self._ply = len(board.history)
        self._plies = range(self._first, len(self._moves))
        self._searches = searches
        self._limit = limit
        self._report = report
        self._share_done = 0.0
        self._positions: dict[int, _Position] = {}

    def run(
        self, suspect_loss: float = _SUSPECT_LOSS
    ) -> tuple[Evaluation, tuple[ReviewedMove, ...]]:
        plies = [*self._plies, len(self._moves)]
        for ply, view in zip(plies, self._evaluate(plies, self._limit, _FIRST_SHARE), strict=True):
            board = self._at(ply)
            played = board.uhp(self._moves[ply]) if ply in self._plies else None
            self._positions[ply] = _Position(board.turn, played, view, view)
        time, depth, nodes, _ = self._limit
        deeper = Limit(
            time and time * _CHECK_EFFORT, depth and depth + 1, nodes and nodes * _CHECK_EFFORT
        )
        # A check may change an evaluation, and so make the move on its other side suspect.
        while plies := self._settle_all(suspect_loss):
            for ply, view in zip(plies, self._evaluate(plies, deeper, _ROUND_SHARE), strict=True):
                self._positions[ply].own, self._positions[ply].is_deepened = view, True
        return self._positions[self._first].shown, tuple(map(self._judged, self._plies))

    def _settle_all(self, suspect_loss: float) -> list[int]:
        """Work out what to show, from the last move back. Return the plies to search again."""
        doubtful = set[int]()
        last = self._positions[len(self._moves)]
        last.shown = last.own
        for ply in reversed(self._plies):
            here, there = self._positions[ply], self._positions[ply + 1]
            self._solve(ply)
            loses_proof = here.own.winner is here.turn and there.shown.winner is not here.turn
            if loses_proof or loss_of(here.turn, here.own, there.shown) >= suspect_loss:
                doubtful.update(at for at in (ply, ply + 1) if self._positions[at].is_open)
            self._settle(ply)
        return sorted(doubtful)

    def _solve(self, ply: int) -> None:
        """Ask the solver about a move that seems to lose by force, or to give up a forced win."""
        here, there = self._positions[ply], self._positions[ply + 1]
        mover, after = here.turn, there.shown
        if here.is_solved:
            return
        if after.winner is mover.other and not here.own.winner:
            # The move loses by force, which is no fault if every other move does too.
            here.is_solved = True
            here.own = self._solved_loss(ply, _LOST_ANYWAY_PLIES) or here.own
        elif here.own.winner is mover and after.winner is not mover and after.line:
            if here.own.line[0] == here.played:
                there.own = there.shown = won(mover, here.own.line[1:], here.own.depth - 1)
            elif not there.is_open:  # A longer search is the cheaper way to find the win.
                here.is_solved = True
                if kept := self._solved_loss(ply + 1, _SOLVED_PLIES - 1):
                    there.own = there.shown = kept

    def _solved_loss(self, ply: int, plies: int) -> Evaluation | None:
        """The evaluation of a position, if the solver proves that its side to move loses."""
        board, likely = self._at(ply), self._positions[ply].own.line[0]
        line = losing_line(board, plies, likely, self._tick)
        return won(board.turn.other, tuple(board.uhp_line(line)), len(line)) if line else None

    def _settle(self, ply: int) -> None:
        """Choose the evaluation to show. Only a proof may raise the mover's own evaluation.

        A correction can therefore clear the previous move of blame, but never add any. Adding blame
        would judge that move with hindsight that its alternatives didn't get.
        """
        here, there = self._positions[ply], self._positions[ply + 1]
        assert here.played is not None
        mover, view = here.turn, here.own
        here.shown, played = view, one_ply_before(here.played, there.shown)
        if played.winner is mover:
            here.shown = view if view.winner is mover else played
        elif view.line[0] == here.played and loss_of(mover, view, played) and not view.winner:
            # The engine's own choice loses nothing, so one of the two evaluations must give way.
            if played.winner:
                # One move is proved to lose, which doesn't prove that they all do.
                score = -ALL_BUT_LOST if mover is Color.WHITE else ALL_BUT_LOST
                here.shown = Evaluation(score=score, depth=view.depth, line=played.line)
            elif here.is_deepened and there.is_open:
                there.shown = replace(there.shown, score=view.score)
            else:
                here.shown = played

    def _judged(self, ply: int) -> ReviewedMove:
        here = self._positions[ply]
        assert here.played is not None
        return judged(ply + 1, here.turn, here.played, here.shown, self._positions[ply + 1].shown)

    def _evaluate(self, plies: list[int], limit: Limit, share: float) -> list[Evaluation]:
        """Search these positions, which counts as this share of the work that is left."""
        views, step = [], share * (1 - self._share_done) / len(plies)
        for view in self._searches.evaluate(map(self._at, plies), limit, self._tick):
            views.append(view)
            self._share_done += step
        return views

    def _at(self, ply: int) -> Board:
        # The game may end in a repetition that a board without that rule doesn't see.
        if ply == len(self._moves) and self._final.outcome:
            return self._final
        for move in self._moves[self._ply : ply]:
            self._board.push(move)
        for _ in range(self._ply - ply):
            self._board.pop()
        self._ply = ply
        return self._board

    def _tick(self) -> None:
        self._report(int(self._share_done * len(self._plies)))
