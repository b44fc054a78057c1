"""The project's own rule cases. `cases.toml` holds them, and says what each field means."""

import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from importlib.resources import files

from hive_core import Board, Hex


@dataclass(frozen=True)
class RuleCase:
    """A position that shows one rule, with answers that were worked out from the rules."""

    __module__ = "hive_core.testing"

    name: str
    """The rule, as words joined by underscores."""
    game: str
    """The game string of a game that leads to the position from the usual start."""
    diagram: str
    """A drawing in which each row lies half a cell east of the one above. `*` is a destination."""
    mover: str | None = None
    """The piece whose moves the case is about, if there is one."""
    stunned: str | None = None
    """The stunned piece, if there is one."""
    illegal: Mapping[str, str] = field(default_factory=dict)
    """Moves in UHP text that must be refused, each with its reason."""

    def board(self) -> Board:
        """A new board in the position, with the game's history."""
        return Board(self.game, repetition=False)

    def destinations(self) -> set[Hex]:
        """The cells that the side to move can bring `mover` to, as `diagram` marks them."""
        rows = enumerate(self.diagram.splitlines())
        cells = {(q, r): text for r, row in rows for q, text in enumerate(row.split())}
        q0, r0 = min(cell for cell, text in cells.items() if text.strip("*."))
        q1, r1 = min(self.board().stacks())
        return {Hex(q - q0 + q1, r - r0 + r1) for (q, r), text in cells.items() if text[0] == "*"}

    def __str__(self) -> str:
        return self.name


def in_one_of(case: RuleCase, game_types: Sequence[str]) -> RuleCase | None:
    """The case in the smallest of `game_types` that has its bugs, or None if none has."""
    own, _, rest = case.game.partition(";")
    fitting = [name for name in game_types if set(own) <= set(name)]
    return replace(case, game=f"{min(fitting, key=len)};{rest}") if fitting else None


_TABLES = tomllib.loads(files("hive_core._sampling").joinpath("cases.toml").read_text("utf-8"))
CASES = tuple(RuleCase(name, **fields) for name, fields in _TABLES.items())
