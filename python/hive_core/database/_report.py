"""The report for one player: how their openings score, and where they make mistakes."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from hive_core import Board, Color, Move, records, review
from hive_core._errors import printable
from hive_core._frozen import Versioned
from hive_core._text.narration import opening

_PHASES = ("opening", "middlegame", "endgame")
_VERDICTS = ("inaccuracy", "mistake", "blunder", "missed_win")
_OPENING_PLIES = 12
_ENDGAME_NEIGHBORS = 5
_SHOWN_OPENINGS = 10


@dataclass(frozen=True, kw_only=True)
class Opening(Versioned):
    """The bugs of a player's first moves with one colour, and that player's results.

    `games` also counts those without a result.
    """

    __module__ = "hive_core.database"

    color: Color
    bugs: tuple[str, ...]
    games: int
    wins: int
    draws: int
    losses: int

    @property
    def score(self) -> float | None:
        """The player's share of the points, from 0 to 1, or None if no game has a result."""
        decided = self.wins + self.draws + self.losses
        return (self.wins + self.draws / 2) / decided if decided else None


@dataclass(frozen=True, kw_only=True)
class Mistakes(Versioned):
    """How many reviewed moves of one kind a player made, and how many got each verdict."""

    __module__ = "hive_core.database"

    moves: int
    verdicts: dict[str, int]


@dataclass(frozen=True, kw_only=True)
class Report(Versioned):
    """The result of `Database.report`. `str(report)` is its tables as text.

    `openings` has the most played first. The mistakes are those of the `reviewed` games.
    """

    __module__ = "hive_core.database"

    player: str
    games: int
    reviewed: int
    openings: tuple[Opening, ...]
    by_color: dict[str, Mistakes]
    by_phase: dict[str, Mistakes]
    by_bug: dict[str, Mistakes]

    def __str__(self) -> str:
        parts = [f"{printable(self.player)}: games {self.games}, reviewed {self.reviewed}"]
        for color in Color:
            if rows := [_opening_row(o) for o in self.openings if o.color is color]:
                head = [f"Openings as {color.title()}", "Games", "Wins", "Draws", "Losses", "Score"]
                parts.append(table([head, *rows[:_SHOWN_OPENINGS]]))
        given = {verdict for m in self.by_color.values() for verdict in m.verdicts}
        verdicts = [v for v in _VERDICTS if v in given] + sorted(given.difference(_VERDICTS))
        names = [verdict.replace("_", " ").capitalize() for verdict in verdicts]
        groups = {"Colour": self.by_color, "Phase": self.by_phase, "Bug": self.by_bug}
        for title, group in groups.items():
            if rows := [_mistakes_row(kind, found, verdicts) for kind, found in group.items()]:
                parts.append(table([[title, "Moves", *names, "Per 100 moves"], *rows]))
        return "\n\n".join(parts)


def report_of(
    player: str,
    games: Iterable[tuple[records.Game, Color, str | None, review.Review | None]],
    opening_moves: int,
) -> Report:
    """Sum up games, each with the player's side, its result and its review."""
    results: defaultdict[tuple[Color, tuple[str, ...]], Counter[str | None]] = defaultdict(Counter)
    groups: list[defaultdict[str, Counter[str | None]]] = [defaultdict(Counter) for _ in range(3)]
    count = reviewed_count = 0
    for game, color, result, reviewed in games:
        count += 1
        board, moves = opening(game.board()), game.moves
        own = moves[color is Color.BLACK :: 2][:opening_moves]
        if own and board.start == board.game_type:
            results[color, tuple(map(_bug, own))][result] += 1
        if reviewed:
            reviewed_count += 1
            for move, judged in zip(moves, reviewed.moves, strict=True):
                if judged.color is color:
                    kinds = color.lower(), _phase(board), _bug(move)
                    for group, kind in zip(groups, kinds, strict=True):
                        group[kind][judged.verdict] += 1
                board.push(move)
    openings = [
        Opening(
            color=color,
            bugs=bugs,
            games=found.total(),
            wins=found[f"{color.title()}Wins"],
            draws=found["Draw"],
            losses=found[f"{color.other.title()}Wins"],
        )
        for (color, bugs), found in results.items()
    ]
    return Report(
        player=player,
        games=count,
        reviewed=reviewed_count,
        openings=tuple(sorted(openings, key=lambda o: (-o.games, o.bugs))),
        by_color=_mistakes(groups[0], [color.lower() for color in Color]),
        by_phase=_mistakes(groups[1], _PHASES),
        by_bug=_mistakes(groups[2], sorted(groups[2])),
    )


def table(rows: Sequence[Sequence[object]]) -> str:
    """Rows as text, with the first column aligned left, and the others right."""
    widths = [max(len(str(cell)) for cell in column) for column in zip(*rows, strict=True)]
    sides = "<" + ">" * (len(widths) - 1)
    return "\n".join(
        "  ".join(f"{c!s:{side}{width}}" for c, side, width in zip(row, sides, widths, strict=True))
        for row in rows
    )


def _bug(move: Move) -> str:
    return move.piece.bug.name.lower() if move.piece else "pass"


def _phase(board: Board) -> str:
    if any(board.queen_neighbors(color) >= _ENDGAME_NEIGHBORS for color in Color):
        return "endgame"
    return "opening" if board.ply < _OPENING_PLIES else "middlegame"


def _mistakes(group: dict[str, Counter[str | None]], order: Iterable[str]) -> dict[str, Mistakes]:
    return {
        kind: Mistakes(
            moves=group[kind].total(), verdicts={v: n for v, n in group[kind].items() if v}
        )
        for kind in order
        if kind in group
    }


def _opening_row(o: Opening) -> list[object]:
    score = "-" if o.score is None else f"{o.score:.0%}"
    return [", ".join(o.bugs).title(), o.games, o.wins, o.draws, o.losses, score]


def _mistakes_row(kind: str, found: Mistakes, verdicts: list[str]) -> list[object]:
    counts = [found.verdicts.get(verdict, 0) for verdict in verdicts]
    return [kind.title(), found.moves, *counts, f"{100 * sum(counts) / found.moves:.1f}"]
