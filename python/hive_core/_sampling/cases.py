"""The project's own rule cases. `cases.toml` holds them, and says what each field means."""

import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from importlib.resources import files


@dataclass(frozen=True)
class Case:
    """A position that shows one rule."""

    name: str
    game: str
    diagram: str
    mover: str | None = None
    stunned: str | None = None
    illegal: Mapping[str, str] = field(default_factory=dict)

    def in_one_of(self, game_types: Sequence[str]) -> "Case | None":
        """This case in the smallest of the game types that has its bugs, if any has."""
        own, _, rest = self.game.partition(";")
        fitting = [name for name in game_types if set(own) <= set(name)]
        return replace(self, game=f"{min(fitting, key=len)};{rest}") if fitting else None


_TABLES = tomllib.loads(files("hive_core._sampling").joinpath("cases.toml").read_text("utf-8"))
CASES = tuple(Case(name, **fields) for name, fields in _TABLES.items())
