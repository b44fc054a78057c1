"""What a check found: each fault with the rule that it breaks, and the report of them all."""

import re
from dataclasses import dataclass
from textwrap import fill, indent
from typing import Literal

from hive_core import Board, Bug, Move
from hive_core._errors import printable
from hive_core._frozen import Versioned

Kind = Literal[
    "missing move",
    "extra move",
    "duplicate move",
    "unreadable move",
    "refused a legal move",
    "accepted an illegal move",
    "wrong result",
    "wrong after undo",
    "wrong after newgame",
    "wrong bestmove",
    "crash",
    "time-out",
]

# Past this many faults an engine is too broken for more examples to help.
ENOUGH_FAULTS = 30

_WALKS = {
    Bug.QUEEN: "a Queen Bee slides one step",
    Bug.SPIDER: "a Spider slides three steps, visiting no cell twice on that one path",
    Bug.BEETLE: "a Beetle takes one step: on the ground, up, across or down",
    Bug.GRASSHOPPER: "a Grasshopper jumps straight over pieces, to the first empty cell",
    Bug.ANT: "an Ant slides any number of steps",
    Bug.MOSQUITO: "a Mosquito on the ground moves as any bug that tops a neighbouring cell",
    Bug.LADYBUG: "a Ladybug takes two steps on top of the hive, then one down",
    Bug.PILLBUG: "a Pillbug slides one step",
}
CRASH_RULE = "an engine answers in every position"
LOADING_RULE = "newgame with a game string plays that game's moves"
BESTMOVE_RULE = "bestmove names a legal move, and doesn't play it"
_THROW = "a Pillbug, or a Mosquito beside one, throws a lone neighbour to an empty cell beside it"
_PARTICULARS = re.compile(r"\b([wb][QSBGAMLP]\d?|white|black|Base\S*|Mosquito$|Ladybug$|Pillbug$)")


@dataclass(frozen=True, kw_only=True)
class Fault(Versioned):
    """One way in which an engine breaks the rules, with a position that shows it."""

    __module__ = "hive_core.verify"

    kind: Kind
    """What the engine did."""
    rule: str
    """The rule that it broke."""
    game: str
    """The game string of the position."""
    move: str | None = None
    """The move in question: UHP text, or its piece and cell if it is too far off for that."""
    detail: str = ""
    """The engine's own message, if there was one."""

    def board(self) -> Board:
        """The position."""
        return Board(self.game, repetition=False)

    def __str__(self) -> str:
        lines = [f"rule: {self.rule}"]
        if self.detail:
            lines.append("engine: " + "\n".join(map(_shown, self.detail.splitlines()[:12])))
        lines += [f"game: {self.game}", "", str(self.board())]
        title = f"{self.kind}: {_shown(self.move)}" if self.move else self.kind
        return title + "\n" + indent("\n".join(lines), "  ")


def signature(kind: Kind, rule: str) -> tuple[Kind, str]:
    """A key that is equal for faults that differ only in their position, pieces or side."""
    return kind, _PARTICULARS.sub("", rule)


def rule_allowing(board: Board, move: Move) -> str:
    """The rule that makes a legal move legal."""
    piece, to = move.piece, move.to
    if piece is None or to is None:
        return "a side with no legal move passes"
    start = board.location(piece)
    if start is None:
        return "a piece is placed on any empty cell that touches only its own colour"
    if len(board.stack_at(start)) > 1:
        return "a piece on top of a stack is never pinned, and moves as a Beetle"
    if piece.color is not board.turn:
        return _THROW
    # A move is only its piece and its destination, so it may be a walk, a throw or both.
    around = set(start.neighbors()) & set(to.neighbors())
    if not board.stack_at(to) and any(board.location(piece[0] + bug) in around for bug in "PM"):
        return f"a piece moves by itself, or {_THROW}"
    return _WALKS[piece.bug]


def _shown(text: str) -> str:
    """An engine's words, cut short and made safe for a terminal."""
    return printable(text[:300])


Repetition = Literal["third", "never", "other", "unknown"]

_REPETITION_WORDS = {
    "third": "draws at the third occurrence of a position",
    "never": "never draws",
    "other": "draws, but by another definition of the same position",
    "unknown": "not reached",
}


@dataclass(frozen=True, kw_only=True)
class Report(Versioned):
    """The result of a check: the faults, and the rule options that the engine plays by.

    It is true if there is no fault, and `str(report)` describes it all.
    """

    __module__ = "hive_core.verify"

    engine: str
    """The engine's name."""
    faults: tuple[Fault, ...]
    """One example of each kind of fault and broken rule."""
    tournament: bool
    """Whether the engine bans the Queen on the first turn."""
    repetition: Repetition
    """When it draws: at the `third` occurrence, `never`, by some `other` rule, or `unknown`."""
    game_types: tuple[str, ...]
    """The game types that the check could use."""
    cases: int
    """How many rule cases were played."""
    positions: int
    """How many positions of steered games, or random set-ups, were compared."""
    coverage: dict[str, int]
    """How many of those showed each hard case."""

    @property
    def ok(self) -> bool:
        """Whether no fault was found."""
        return not self.faults

    def __bool__(self) -> bool:
        return self.ok

    def __str__(self) -> str:
        count = len(self.faults)
        verdict = f"{count or 'no'} fault{'' if count == 1 else 's'}"
        missed = [case for case, times in self.coverage.items() if not times]
        reached = f"{len(self.coverage) - len(missed)} of {len(self.coverage)}"
        if missed:
            reached += f" (not: {'; '.join(missed)})"
        summary = [
            f"{self.engine}: {verdict} in {self.cases} rule cases and {self.positions} positions",
            f"  game types: {' '.join(self.game_types)}",
            fill(f"  hard cases reached: {reached}", 100, subsequent_indent="    "),
            "Rule options, which are not faults:",
            f"  Queen on the first turn: {'banned (tournament)' if self.tournament else 'allowed'}",
            f"  repetition: {_REPETITION_WORDS[self.repetition]}",
        ]
        faults = [f"{number}. {fault}" for number, fault in enumerate(self.faults, 1)]
        return "\n\n".join([*faults, "\n".join(summary)])
