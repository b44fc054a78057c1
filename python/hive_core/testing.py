"""For the tests of your own Hive code: Hypothesis strategies of boards, and the rule cases.

The strategies need Hypothesis, which the `testing` extra installs.
"""

from collections import deque
from collections.abc import Iterable, Sequence
from functools import lru_cache
from importlib.util import find_spec
from itertools import cycle, product, takewhile
from random import Random
from typing import TYPE_CHECKING

from hive_core import Board, Move, Piece
from hive_core._sampling.cases import CASES, RuleCase
from hive_core._sampling.scenes import playable_set_up
from hive_core._sampling.set_ups import LIKE_PIECES, SetUp
from hive_core._sampling.steering import Pilot, chosen_game_types
from hive_core._sampling.styles import STYLES
from hive_core._system.arguments import whole

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy

__all__ = ["RuleCase", "games", "positions", "rule_cases"]

_PIECES = tuple(Piece)
# A strategy draws a seed, from which it makes a whole position or game, and a byte (a "mark") for
# each piece. Hypothesis shrinks marks toward 0, and a mark of 0 removes its piece.
#
# A position has four rounds of marks. In the middle two, a Queen moves to the removed piece's cell.
# A side can't move without its Queen, so otherwise her own cell could never be shrunk away.
_HEIRS = (None, Piece.wQ, Piece.bQ, None)
_POSITION_MARKS = len(_HEIRS) * len(_PIECES)


def rule_cases() -> list[RuleCase]:
    """Positions that each show one rule, for `pytest.mark.parametrize(..., ids=str)`.

    >>> case = rule_cases()[0]
    >>> case.destinations() == {move.to for move in case.board().moves_of(case.mover)}
    True
    """
    return list(CASES)


def positions(
    *,
    game_types: Iterable[str] | None = None,
    max_pieces: int = 28,
    tournament: bool = False,
) -> "SearchStrategy[Board]":
    """A strategy of set-up boards, with no history, in which the game isn't over.

    They often have stacks, gates, rings, throws and wide hives, and need not be reachable in
    play. They shrink by losing pieces. `game_types` defaults to all eight.

    >>> from hypothesis import find
    >>> board = find(positions(), lambda board: len(board.pinned()) > 0)
    >>> len(board.stacks())
    3
    """
    _require_hypothesis()
    from hypothesis import strategies

    types, max_pieces = chosen_game_types(game_types), whole("max_pieces", max_pieces, 1, 28)
    tournament = Board(tournament=tournament).tournament

    def position(seed: int, marks: bytes) -> Board:
        return _playable(_reduced(_set_up(seed, types, max_pieces), marks).tidied(), tournament)

    return strategies.builds(position, _seeds(), _marks(_POSITION_MARKS))


def games(
    *,
    game_types: Iterable[str] | None = None,
    max_plies: int = 100,
    tournament: bool = False,
    set_up: bool = False,
) -> "SearchStrategy[Board]":
    """A strategy of boards whose `history` is a legal game from the usual start. It may be over.

    Each game is steered toward one thing, such as stacks, gates, rings, throws or a wide hive. It
    shrinks by losing its last moves, single moves, and pieces with all their moves.

    With `set_up`, a game may begin from any position, which `board.start` then gives. Such games
    shrink much further, because the opening moves and the starting pieces can be dropped too.

    >>> from hypothesis import find
    >>> find(games(max_plies=10), lambda board: board.ply >= 2).ply
    2
    """
    _require_hypothesis()
    from hypothesis import strategies

    types, max_plies = chosen_game_types(game_types), whole("max_plies", max_plies, 0, 1000)
    tournament = Board(tournament=tournament).tournament

    def game(seed: int, plies: int, kept: int, start_marks: bytes, marks: bytes) -> Board:
        board = _steered(seed, types, min(plies, max_plies), tournament, set_up).copy()
        moves = zip(_taken_back(board, max_plies), marks[len(_PIECES) :], strict=False)
        kept_moves = [move if mark else None for move, mark in moves]
        board = _replayed(board, kept_moves, _unmarked(marks[: len(_PIECES)]))
        if not set_up:
            return board
        # The game is cut last, so that a later start leads to the same final position. It starts
        # after the last move of each piece that the start loses. Otherwise those marks could all
        # shrink to 0 while the start is the empty board, and no later start would keep a piece.
        gone = _unmarked(start_marks)
        spared = takewhile(lambda move: move.piece not in gone, reversed(board.history))
        last_moves = _taken_back(board, min(kept, len(list(spared))))
        start = _reduced(SetUp.of(board), start_marks)
        board = _playable(start if last_moves else start.tidied(), tournament)
        return _replayed(board, last_moves, set())

    # Most drawn lengths exceed `max_plies`, so that most games are long enough to reach their goal.
    lengths = strategies.integers(0, 4 * max_plies)
    kept = lengths if set_up else strategies.just(max_plies)
    marks = _marks(set_up * _POSITION_MARKS), _marks(len(_PIECES) + max_plies)
    return strategies.builds(game, _seeds(), lengths, kept, *marks)


def _require_hypothesis() -> None:
    if find_spec("hypothesis") is None:
        raise ImportError("the strategies need Hypothesis: pip install 'hive-core[testing]'")


def _seeds() -> "SearchStrategy[int]":
    from hypothesis import strategies

    return strategies.integers(0, 2**32)


def _marks(count: int) -> "SearchStrategy[bytes]":
    from hypothesis import strategies

    return strategies.binary(min_size=count, max_size=count)


# While it shrinks, Hypothesis asks for the same seed hundreds of times.
@lru_cache(maxsize=16)
def _set_up(seed: int, game_types: tuple[str, ...], max_pieces: int) -> SetUp:
    return playable_set_up(Random(seed), game_types, max_pieces)


def _reduced(set_up: SetUp, marks: bytes) -> SetUp:
    for mark, (heir, piece) in zip(marks, product(_HEIRS, _PIECES), strict=True):
        if mark == 0 and piece in (present := set_up.pieces()):
            has_heir = heir is not None and heir is not piece and heir in present
            set_up = set_up.displacing(heir, piece) if heir and has_heir else set_up.without(piece)
    return set_up


def _playable(set_up: SetUp, tournament: bool) -> Board:
    from hypothesis import reject

    board = set_up.board(tournament=tournament)
    return reject() if board is None else board


@lru_cache(maxsize=16)
def _steered(
    seed: int, game_types: tuple[str, ...], plies: int, tournament: bool, may_set_up: bool
) -> Board:
    random = Random(seed)
    game_type = random.choice([max(game_types, key=len)] * 2 + [random.choice(game_types)])
    pilot = Pilot(random.choice(list(STYLES)), game_type, random)
    board = Board(game_type, tournament=tournament)
    if may_set_up and random.random() < 0.5:
        board = _playable(playable_set_up(random, game_types), tournament)
        plies = min(plies, 10)  # A set-up is already a rare position, so a few plies will do.
    for _ in range(min(plies, pilot.style.plies)):
        if moves := board.legal_moves():
            board.push(pilot.choose(board, moves))
    return board


def _taken_back(board: Board, plies: int) -> list[Move]:
    return [board.pop() for _ in board.history[:plies]][::-1]


def _unmarked(marks: bytes) -> set[Piece]:
    """The pieces that have a mark of 0 in any round."""
    return {piece for mark, piece in zip(marks, cycle(_PIECES)) if mark == 0}


def _replayed(board: Board, moves: Sequence[Move | None], gone: set[Piece]) -> Board:
    """Replay all moves but those of `gone`. Each side skips those that have become illegal."""
    queues = deque[Move](), deque[Move]()
    for ply, move in enumerate(moves, board.ply):
        if move is not None and move.piece not in gone:
            queues[ply % 2].append(move)
    names = {piece: piece for stack in board.stacks().values() for piece in stack}
    while queue := queues[board.ply % 2]:
        move = queue.popleft()
        piece, to = move.piece, move.to
        if piece is None or to is None:
            if board.is_legal(move):
                board.push(move)
            continue
        # Pieces of one kind enter in order, so a piece that now enters earlier is renumbered.
        in_hand = (like for like in LIKE_PIECES[piece[:2]] if board.location(like) is None)
        name = names.get(piece) or next(in_hand, piece)
        if board.is_legal(move := Move(name, to)):
            board.push(move)
            names[piece] = name
    return board
