"""A position that is being set up by hand. It may break any rule until it is made a board."""

from collections.abc import Iterable

from hive_core._errors import HiveError
from hive_core._native import Board
from hive_core._values import Bug, Color, Hex, Piece

# No hive is wider than this. A piece farther away would make the view zoom out too far.
_WIDEST = 28
_CLIMBERS = (Bug.BEETLE, Bug.MOSQUITO)


class Draft:
    """A position being set up. It begins as a copy of a board's position."""

    def __init__(self, board: Board) -> None:
        self.stacks = {cell: list(pieces) for cell, pieces in board.stacks().items()}
        self.turn = board.turn
        self.game_type = board.game_type
        self.last_moved = board.stunned
        self.options = {"tournament": board.tournament, "repetition": board.repetition}

    def placed(self) -> list[Piece]:
        """The pieces on the board, covered ones too."""
        return sorted(piece for stack in self.stacks.values() for piece in stack)

    def hand(self, color: Color) -> list[Piece]:
        """The pieces of the game type that aren't on the board."""
        placed = self.placed()
        return [piece for piece in Board(self.game_type).hand(color) if piece not in placed]

    def suggestions(self) -> dict[Piece, list[Hex]]:
        """The likely cells for each piece that can be picked. `put` takes others too."""
        empty = sorted(around(self.stacks) - self.stacks.keys())
        pieces = [stack[-1] for stack in self.stacks.values()]
        pieces += [piece for color in Color for piece in self.hand(color)]
        return {
            piece: empty + [cell for cell, stack in self.stacks.items() if piece not in stack]
            if piece.bug in _CLIMBERS
            else empty
            for piece in pieces
        }

    def put(self, piece: Piece, cell: Hex) -> None:
        """Put a piece on top of a cell, from wherever it is."""
        first = min(self.stacks, default=Hex(0, 0))
        if max(abs(cell.q - first.q), abs(cell.r - first.r)) > _WIDEST:
            raise HiveError(f"{piece} can't go there: it is too far from the hive")
        self.remove(piece)
        self.stacks.setdefault(cell, []).append(piece)

    def remove(self, piece: Piece) -> None:
        """Put a piece back in its hand."""
        rest = {cell: [p for p in stack if p != piece] for cell, stack in self.stacks.items()}
        self.stacks = {cell: stack for cell, stack in rest.items() if stack}
        if piece == self.last_moved:
            self.last_moved = None

    def clear(self) -> None:
        """Put all pieces back."""
        self.stacks, self.turn, self.last_moved = {}, Color.WHITE, None

    def board(self) -> Board:
        """The position, or the core's `HiveError` that says what is wrong with it."""
        return Board.from_stacks(
            self.stacks,
            turn=self.turn,
            game=self.game_type,
            last_moved=self.last_moved,
            tournament=self.options["tournament"],
            repetition=self.options["repetition"],
        )


def around(hive: Iterable[Hex]) -> set[Hex]:
    """These cells and their neighbours, or the first piece's cell if there are none."""
    return {near for cell in hive for near in (cell, *cell.neighbors())} or {Hex(0, 0)}
