"""Finding a game's puzzles. The solver proves each one, and the engine plays no part."""

from collections.abc import Iterator

from hive_core import Board, Color, Move
from hive_core.records import Game
from hive_core.review._proofs import after_move, losing_line, loss_after, quickest_wins
from hive_core.review._values import Puzzle

_COPIED_TAGS = ("Event", "Site", "Date", "Round", "White", "Black")
# A defence must hold for at least this many plies after it, so that it does more than delay.
_HOLDING_PLIES = 7


def puzzles_of(game: Game, plies: int) -> list[Puzzle]:
    """The puzzles in which a win, or the win to be stopped, takes up to `plies`."""
    found: list[Puzzle] = []
    solutions: set[Move] = set()
    # The kind of each side's last puzzle, while its turns go on being of that kind.
    runs: dict[Color, str | None] = dict.fromkeys(Color)
    for board, played in _positions(game):
        win_in, wins = quickest_wins(board, plies)
        defence = None if wins else _only_defence(board, plies)
        kind = "win" if wins else "defence" if defence else None
        if kind == runs[board.turn]:
            continue
        runs[board.turn] = None
        # A win in one is worth setting only if a player overlooked it.
        if len(wins) == 1 and (win_in > 1 or played not in (None, wins[0])):
            solution, puzzle = wins[0], _win(game, board, wins[0], win_in)
        elif defence:
            solution, puzzle = defence[0], _defence(game, board, *defence)
        else:
            continue
        runs[board.turn] = kind
        if solution not in solutions:
            solutions.add(solution)
            found.append(puzzle)
    return found


def _positions(game: Game) -> Iterator[tuple[Board, Move | None]]:
    """One board at each position that isn't over, with the move that was played there."""
    board = game._board_at(0)
    for played in *game.moves, None:
        # The players may have gone on past a draw by repetition.
        if board.outcome and (played is not None or not game.board().outcome):
            board.decline_draw()
        if not board.outcome:
            yield board, played
        if played is not None:
            board.push(played)


def _only_defence(board: Board, plies: int) -> tuple[Move, int] | None:
    """The one move that doesn't lose by force, and the plies within which all others do."""
    defence, longest = None, 0
    for move in board.legal_moves():
        if (length := loss_after(board, move, plies)) is not None:
            longest = max(longest, length + 1)
        elif defence is None:
            defence = move
        else:
            return None
    if defence is None or not longest:
        return None
    is_delay = plies < _HOLDING_PLIES and loss_after(board, defence, _HOLDING_PLIES) is not None
    return None if is_delay else (defence, longest)


def _win(game: Game, board: Board, solution: Move, win_in: int) -> Puzzle:
    with after_move(board, solution):
        rest = [] if board.outcome else losing_line(board, win_in - 1)
    assert rest is not None, "the solver has just proved this win"
    line = tuple(board.uhp_line([solution, *rest]))
    tags = {"Result": f"{board.turn.title()}Wins", "WinIn": str(win_in)}
    record = _record(game, board, line, tags, f"win in {win_in}")
    return Puzzle(game=record, ply=len(board.history), win_in=win_in, line=line)


def _defence(game: Game, board: Board, solution: Move, plies: int) -> Puzzle:
    line = (board.uhp(solution),)
    record = _record(game, board, line, {"DefendFor": str(plies)}, "find the only defence")
    return Puzzle(game=record, ply=len(board.history), win_in=None, line=line, defend_for=plies)


def _record(
    game: Game, board: Board, line: tuple[str, ...], tags: dict[str, str], task: str
) -> Game:
    solved, ply = board.copy(), len(board.history)
    for move in line:
        solved.push(move)
    copied = {name: text for name, text in game.tags.items() if name in _COPIED_TAGS}
    return Game.from_board(
        solved,
        tags=copied | {"PuzzlePly": str(ply)} | tags,
        comments={ply: f"{board.turn.title()} to play, and {task}."},
        marks={ply + 1: "!"},
    )
