"""Searching a game's positions, and judging each move by them."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from tqdm import tqdm

from hive_core import Board, Color, Engine, SearchResult
from hive_core._native import WIN_SCORE
from hive_core._text.narration import line_text, opening
from hive_core.records import Game
from hive_core.review._review import Review
from hive_core.review._values import Evaluation, ReviewedMove, Verdict

_DEFAULT_SECONDS = 0.2
# In expected result.
_MISTAKE = 0.15
_BLUNDER = 0.3

_Search = Callable[[Board], SearchResult]


def analyse(
    game: Game | Board,
    *,
    time: float | None = None,
    depth: int | None = None,
    nodes: int | None = None,
    threads: int = 1,
    progress: bool = False,
    on_progress: Callable[[int, int], object] | None = None,
) -> Review:
    """Review a record, or the moves that were played on a board.

    The limits are those of `search`, for each position; with none, it gets 0.2 seconds. With
    `progress`, a terminal shows a bar on standard error.
    """
    if isinstance(game, Board):
        game = Game.from_board(game)
    elif isinstance(game, Game):
        game = game.with_board(game.board())
    else:
        raise TypeError(f"game must be a Board or a records.Game, not {type(game).__name__}")
    if time is None and depth is None and nodes is None:
        time = _DEFAULT_SECONDS
    search = partial(Engine(threads=threads).search, time=time, depth=depth, nodes=nodes)
    final = game.board()
    board = opening(final)
    for move in final.history:
        board.push(move)

    # From the end backwards, so that the engine's table already knows what each move led to.
    moves = []
    hidden = None if progress else True
    with tqdm(total=final.ply + 1, unit=" positions", disable=hidden, leave=False) as bar:
        after = _evaluate(final, search)
        bar.update()
        while board.ply:
            played = board.uhp(board.pop())
            moves.append(_review_move(board, played, after, search))
            after = moves[-1].before
            if on_progress:
                on_progress(len(moves), final.ply)
            bar.update()
    return Review(game=game, start=after, moves=tuple(reversed(moves)))


def _review_move(board: Board, played: str, after: Evaluation, search: _Search) -> ReviewedMove:
    mover, before = board.turn, _evaluate(board, search)
    best = after if before.line[0] == played else before
    if best.winner is not mover and _verdict(mover, best, after):
        # `after` looks a ply further than `before`, which alone can swing a score. So the
        # engine's choice gets the same look, and the move is blamed only if both agree.
        board.push(before.line[0])
        best = min(best, _evaluate(board, search), key=lambda view: view.expected(mover))
        board.pop()
    return ReviewedMove(
        ply=board.ply + 1,
        color=mover,
        move=played,
        before=before,
        after=after,
        loss=max(0.0, best.expected(mover) - after.expected(mover)),
        verdict=_verdict(mover, best, after),
    )


def _verdict(mover: Color, best: Evaluation, played: Evaluation) -> Verdict | None:
    if best.winner is mover and played.winner is not mover:
        return "missed_win"
    loss = best.expected(mover) - played.expected(mover)
    if loss >= _BLUNDER:
        return "blunder"
    return "mistake" if loss >= _MISTAKE else None


def _evaluate(board: Board, search: _Search) -> Evaluation:
    if board.legal_move_count() != 1:
        return _searched(board, search)
    # The engine spends little time on a forced move, so the position after it tells more.
    forced = board.uhp(board.legal_moves()[0])
    board.push(forced)
    view = _searched(board, search)
    board.pop()
    if view.win_in is not None:
        score = WIN_SCORE - view.win_in - 1
        view = replace(view, win_in=view.win_in + 1, score=score if view.score > 0 else -score)
    return replace(view, depth=view.depth + 1, line=(forced, *view.line))


def _searched(board: Board, search: _Search) -> Evaluation:
    if board.outcome:
        winner = board.outcome.winner
        score = {Color.WHITE: WIN_SCORE, Color.BLACK: -WIN_SCORE, None: 0}[winner]
        return Evaluation(score=score, winner=winner, win_in=0 if winner else None)
    result = search(board)
    winner = win_in = None
    if result.win_in is not None:
        winner, win_in = board.turn if result.win_in > 0 else board.turn.other, abs(result.win_in)
    return Evaluation(
        score=result.score if board.turn is Color.WHITE else -result.score,
        winner=winner,
        win_in=win_in,
        depth=result.depth,
        line=tuple(line_text(board, result.pv or [result.move])),
    )
