"""The board: a game's positions in order, behind the interface of `hive_core.Board`."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from copy import copy
from functools import partial
from itertools import islice
from operator import index
from typing import ClassVar

from hive_core import _native
from hive_core._errors import HiveError, IllegalMoveError, NotationError
from hive_core._frozen import damaged, unpickled
from hive_core._native import Move
from hive_core._values import Color, Hex, Outcome, Piece
from hive_core.reference import _legal
from hive_core.reference._arguments import as_cell, as_color, as_hive, as_piece, checked, in_range
from hive_core.reference._canonical import canonical_packer
from hive_core.reference._explain import why_illegal
from hive_core.reference._hop import is_hop, read_hop, write_hop
from hive_core.reference._notation import read_expansions, read_game, read_move, resolve, write_move
from hive_core.reference._position import Position, Rules, pack
from hive_core.reference._position_string import is_position_string, read_position, write_position
from hive_core.reference._set_up import MAX_COORDINATE, MAX_PLY, set_up, too_far

_MAX_DEPTH = 64
_MAX_THREADS = 1024
_PICKLE_VERSION = 1


class Board:
    """A game of Hive, from a game type, a whole UHP game string, a position string or a HOP.

    `tournament` bans the Queen on each side's first turn. `repetition` draws the game at the third
    occurrence of a position.

    >>> from hive_core import Board, reference
    >>> reference.Board("Base").perft(2) == Board("Base").perft(2)
    True
    """

    __module__ = "hive_core.reference"
    __hash__: ClassVar[None]  # type: ignore[assignment]

    def __init__(
        self, game: str = "Base+MLP", *, tournament: bool = False, repetition: bool = True
    ) -> None:
        text = read_game(checked("game", game, str))
        checked("tournament", tournament, bool)
        if is_position_string(text.start):
            self._begin(read_position(text.start, tournament), repetition)
        elif is_hop(text.start):
            self._begin(read_hop(text.start, tournament), repetition)
        else:
            self._begin(Position(Rules(read_expansions(text.start), tournament), {}), repetition)
        for ply, move in enumerate(text.moves, 1):
            self._drawn_by_repetition = False  # The game went on, so nobody claimed the draw.
            try:
                self.push(move)
            except IllegalMoveError as error:
                raise IllegalMoveError(f"ply {ply} ('{move}'): {error}", error.reason) from None
            except NotationError as error:
                raise NotationError(f"ply {ply} ('{move}'): {error}") from None
        if text.in_progress:
            self._drawn_by_repetition = False

    def _begin(self, start: Position, repetition: bool) -> None:
        self._repetition = checked("repetition", repetition, bool)
        self._positions = [start]
        self._moves: list[Move] = []
        # The index in the history of each null move. Positions are counted since the last.
        self._nulls: list[int] = []
        # Only positions with the same arrangement can be the same, so they are kept together.
        self._seen: dict[Hashable, tuple[Position, ...]] = {self._group_of(start): (start,)}
        self._drawn_by_repetition = False

    def _group_of(self, position: Position) -> Hashable:
        return len(self._nulls), position.arrangement

    @classmethod
    def from_stacks(
        cls,
        stacks: Mapping[Hex, Sequence[str]] | Mapping[tuple[int, int], Sequence[str]],
        *,
        turn: Color | str,
        game: str = "Base+MLP",
        last_moved: Piece | str | None = None,
        ply: int | None = None,
        tournament: bool = False,
        repetition: bool = True,
    ) -> "Board":
        """A board that starts from these stacks, given as `stacks()` gives them."""
        hive = as_hive(stacks)
        expansions = read_expansions(checked("game", game, str))
        start = set_up(
            Rules(expansions, checked("tournament", tournament, bool)),
            hive,
            as_color(checked("turn", turn, str)),
            None if last_moved is None else as_piece(last_moved),
            None if ply is None else index(ply),
        )
        board = object.__new__(cls)
        board._begin(start, repetition)
        return board

    @classmethod
    def from_diagram(
        cls,
        text: str,
        *,
        turn: Color | str,
        game: str = "Base+MLP",
        last_moved: Piece | str | None = None,
        ply: int | None = None,
        tournament: bool = False,
        repetition: bool = True,
    ) -> "Board":
        """Like `from_stacks`, from what `str(board)` prints, or the like typed by hand."""
        # Reading and drawing a diagram involves no rules, so the core does it for both boards.
        return cls.from_stacks(
            _native.Board._read_diagram(text),
            turn=turn,
            game=game,
            last_moved=last_moved,
            ply=ply,
            tournament=tournament,
            repetition=repetition,
        )

    @property
    def _now(self) -> Position:
        return self._positions[-1]

    def legal_moves(self) -> list[Move]:
        """Each legal move once: `[Move.PASS]` when stuck, and none when the game is over."""
        return [] if self.outcome else _legal.legal_moves(self._now)

    def legal_move_count(self) -> int:
        """The length of `legal_moves()`."""
        return len(self.legal_moves())

    def moves_of(self, piece: Piece | str) -> list[Move]:
        """The legal moves of one piece: its placements, its walks, and throws of it."""
        piece = as_piece(piece)
        return [] if self.outcome else _legal.moves_of(self._now, piece)

    def mobility(self) -> list[int]:
        """How many legal moves each piece on the board has on its own side's turn."""
        return [0] * len(Piece) if self.outcome else _legal.mobility(self._now)

    def is_legal(self, move: Move | str) -> bool:
        """Whether `push` would take the move. Unreadable text raises `NotationError`."""
        try:
            self._validated(move)
        except IllegalMoveError:
            return False
        return True

    def push(self, move: Move | str) -> None:
        """Play a move, or raise and leave the board as it was."""
        move = self._validated(move)
        position = self._now.after(move)
        self._positions.append(position)
        self._moves.append(move)
        earlier = self._seen.get(self._group_of(position), ())
        self._seen[self._group_of(position)] = (*earlier, position)
        same = (other for other in earlier if _legal.is_same_position(other, position))
        self._drawn_by_repetition = self._repetition and len(list(islice(same, 2))) == 2

    def decline_draw(self) -> None:
        """Play on from a draw by repetition, as players do who don't claim it."""
        if self.outcome != Outcome(None, "repetition"):
            raise HiveError("there is no draw by repetition to decline")
        self._drawn_by_repetition = False

    def push_null(self) -> None:
        """Give the turn away. The count of repetitions starts afresh with the move after it."""
        if self.outcome:
            raise IllegalMoveError("the game is over")
        if not self._now.queen_is_placed:
            turn = self.turn
            raise IllegalMoveError(
                f"{turn} can't give the turn away: {turn}'s Queen isn't placed yet"
            )
        self._nulls.append(len(self._moves))
        self._positions.append(self._now.after_null())
        self._moves.append(Move.PASS)

    def pop(self) -> Move:
        """Take back the last move and return it. Raises `IndexError` at the start."""
        move = self.peek()
        self._moves.pop()
        position = self._positions.pop()
        if self._nulls and self._nulls[-1] == len(self._moves):
            self._nulls.pop()
        else:
            self._seen[self._group_of(position)] = self._seen[self._group_of(position)][:-1]
        self._drawn_by_repetition = False
        return move

    def peek(self) -> Move:
        """The last move. Raises `IndexError` at the start."""
        if not self._moves:
            raise IndexError("no move has been played")
        return self._moves[-1]

    def _validated(self, move: Move | str) -> Move:
        if not isinstance(move, Move | str):
            raise TypeError(f"a move must be a Move or a str, not {type(move).__name__}")
        given = read_move(move) if isinstance(move, str) else move
        if self.outcome:
            raise IllegalMoveError("the game is over")
        meant = given if isinstance(given, Move) else resolve(self._now, given)
        if not _legal.is_legal(self._now, meant):
            raise IllegalMoveError(why_illegal(self._now, meant))
        return meant

    def uhp(self, move: Move | str) -> str:
        """A legal move as UHP text."""
        return write_move(self._now, self._validated(move))

    def parse_uhp(self, text: str) -> Move:
        """The legal move that UHP text means in this position."""
        return self._validated(checked("text", text, str))

    def uhp_line(self, moves: Iterable[Move | str]) -> list[str]:
        """Moves that follow one another from this position, as UHP text."""
        if isinstance(moves, str):
            raise TypeError("moves must be a sequence of moves, not str")
        board, texts = self.copy(), []
        for number, move in enumerate(moves, 1):
            board._drawn_by_repetition = False  # A line may play on, as a game string may.
            try:
                texts.append(board.uhp(move))
            except IllegalMoveError as error:
                message = f"move {number} of the line: {error}"
                raise IllegalMoveError(message, error.reason) from None
            board.push(move)
        return texts

    def pack_move(self, move: Move | str, *, canonical: bool = False) -> int:
        """A legal move as a number that ignores drift and the numbers of like pieces.

        With `canonical` it also ignores rotations and mirror images.
        """
        return self._packer(canonical)(self._validated(move))

    def unpack_move(self, code: int, *, canonical: bool = False) -> Move | None:
        """The first legal move that a number from `pack_move` means here, or None."""
        code, packed = index(code), self._packer(canonical)
        return next((move for move in self.legal_moves() if packed(move) == code), None)

    def _packer(self, canonical: bool) -> Callable[[Move], int]:
        if checked("canonical", canonical, bool):
            return canonical_packer(self._now)
        return partial(pack, self._now)

    def game_string(self) -> str:
        """The game as `Start;State;Turn;move;move;...`, where `Start` is `board.start`."""
        if self._nulls:
            ply = self._positions[self._nulls[0]].ply + 1
            raise HiveError(
                f"the game can't be written out: ply {ply} is a null move, which no notation has. "
                "Take it back with pop(), or write the position with position_string()"
            )
        if self.outcome is None:
            state = "InProgress" if self.ply else "NotStarted"
        else:
            state = f"{self.outcome.winner.title()}Wins" if self.outcome.winner else "Draw"
        turn = f"{self.turn.title()}[{self.ply // 2 + 1}]"
        moves = map(write_move, self._positions, self._moves)
        return ";".join([self.start, state, turn, *moves])

    def position_string(self) -> str:
        """The position as one line, without its history. `Board(text)` reads it back."""
        if too_far(self._now.hive) or self.ply > MAX_PLY:
            raise HiveError(
                f"a position string holds coordinates up to {MAX_COORDINATE} and plies up to "
                f"{MAX_PLY}: this game has gone further"
            )
        return write_position(self._now)

    def hop(self) -> str:
        """The position as a HOP, hivegame.com's position string. `Board(text)` reads it back."""
        return write_hop(self._now)

    @property
    def start(self) -> str:
        """What `history` starts from: the game type, or the position string of a set-up."""
        first = self._positions[0]
        return write_position(first) if first.hive else self.game_type

    @property
    def turn(self) -> Color:
        """The side to move."""
        return self._now.turn

    @property
    def ply(self) -> int:
        """How many moves have been played, passes included. A set-up board starts above 0."""
        return self._now.ply

    @property
    def game_type(self) -> str:
        """`Base` to `Base+MLP`."""
        return self._now.rules.game_type

    @property
    def tournament(self) -> bool:
        """Whether the Queen is banned on each side's first turn."""
        return self._now.rules.tournament

    @property
    def repetition(self) -> bool:
        """Whether the third occurrence of a position draws the game."""
        return self._repetition

    @property
    def outcome(self) -> Outcome | None:
        """How the game ended, or None while it goes on."""
        if self._drawn_by_repetition and not self._now.outcome:
            return Outcome(None, "repetition")
        return self._now.outcome

    @property
    def history(self) -> list[Move]:
        """The moves played so far."""
        return list(self._moves)

    @property
    def stunned(self) -> Piece | None:
        """The piece that can't move, throw or be thrown on this ply, as it has just moved.

        It is None unless that piece belongs to the side to move, or touches a Pillbug or Mosquito
        of that side.
        """
        return self._now.stunned

    def location(self, piece: Piece | str) -> Hex | None:
        """The piece's cell, or None if it isn't on the board."""
        return self._now.locations.get(as_piece(piece))

    def stack_at(self, cell: tuple[int, int]) -> tuple[Piece, ...]:
        """The pieces on a cell, from the bottom up."""
        return self._now.hive.get(as_cell(cell), ())

    def stacks(self) -> dict[Hex, tuple[Piece, ...]]:
        """The pieces on each occupied cell, from the bottom up."""
        return dict(self._now.hive)

    def hand(self, color: Color | str) -> list[Piece]:
        """The side's pieces that aren't placed yet."""
        return self._now.hand(as_color(color))

    def pinned(self) -> set[Piece]:
        """The pieces of both sides that can't be lifted without splitting the hive."""
        return set(self._now.pinned)

    def queen_neighbors(self, color: Color | str) -> int:
        """How many cells beside the side's Queen are occupied; 0 while she is in hand."""
        return self._now.queen_neighbors(as_color(color))

    def perft(self, depth: int, *, threads: int = 1) -> int:
        """Count the sequences of `depth` moves, ignoring repetition. It uses one thread."""
        in_range("threads", threads, 1, _MAX_THREADS)
        return _legal.perft(self._now, in_range("depth", depth, 0, _MAX_DEPTH))

    def divide(self, depth: int, *, threads: int = 1) -> dict[Move, int]:
        """The count of `perft(depth)`, divided by first move."""
        in_range("threads", threads, 1, _MAX_THREADS)
        rest = in_range("depth", depth, 1, _MAX_DEPTH) - 1
        now = self._now
        return {move: _legal.perft(now.after(move), rest) for move in _legal.legal_moves(now)}

    def copy(self) -> "Board":
        """An independent board with the same history and rule options."""
        twin = object.__new__(type(self))
        # Positions never change, so the two boards can share them.
        vars(twin).update({name: copy(value) for name, value in vars(self).items()})
        return twin

    def __copy__(self) -> "Board":
        return self.copy()

    def __deepcopy__(self, memo: object, /) -> "Board":
        return self.copy()

    def __getstate__(self) -> tuple[int, str, bool, bool]:
        return _PICKLE_VERSION, self.game_string(), self.tournament, self.repetition

    def __setstate__(self, state: object) -> None:
        match unpickled("board", state, _PICKLE_VERSION):
            case str(game), bool(tournament), bool(repetition):
                vars(self).update(vars(Board(game, tournament=tournament, repetition=repetition)))
            case _:
                raise damaged("board")

    def __eq__(self, other: object, /) -> bool:
        if not isinstance(other, Board):
            return NotImplemented
        return self._contents() == other._contents()

    def _contents(self) -> tuple[object, ...]:
        return self.start, self._moves, self._nulls, self.outcome, self.tournament, self.repetition

    def __str__(self) -> str:
        return _native.Board._draw_diagram(self.stacks())

    def __repr__(self) -> str:
        if self._nulls:
            position = write_position(self._now)
            return f"<reference.Board with a null move in its history, at {position}>"
        options = f"tournament={self.tournament}, repetition={self.repetition}"
        return f"reference.Board({self.game_string()!r}, {options})"
