"""The state of the live board, and each thing that its user can do to it.

A method that raises `HiveError` has changed nothing. There are no threads, sockets or files here.
"""

from collections.abc import Callable
from contextlib import suppress
from copy import copy
from dataclasses import replace
from datetime import date
from typing import Literal, NamedTuple

from hive_core import records
from hive_core._browser.contest import Clock, Contest
from hive_core._browser.draft import Draft
from hive_core._browser.store import Slot, contents_of
from hive_core._errors import HiveError, IllegalMoveError
from hive_core._native import Board, Move
from hive_core._page.outline import Note, Outline
from hive_core._system.arguments import real
from hive_core._text.narration import status
from hive_core._values import Color, Hex, Piece
from hive_core.records import Game, Node

Mode = Literal["play", "analyse", "setup"]
MARKS = ("!!", "!", "!?", "?!", "?", "??")
_LONGEST_CLOCK = 24 * 3600


class Findings(NamedTuple):
    """A review: a note for each position of the main line, and each side's accuracy."""

    notes: list[Note]
    accuracy: dict[Color, float | None]


class _Snapshot(NamedTuple):
    game: Game
    outline: Outline
    node: Node
    contest: Contest | None
    accuracy: dict[Color, float | None]
    slot: Slot


class Study:
    """A game with a cursor, and perhaps a game in play or a position being set up."""

    def __init__(self, game: Game, ply: int | None = None) -> None:
        self.game = copy(game)
        self.outline = Outline(self.game.root)
        self.node = self.game.root.line()[-1 if ply is None else ply]
        self.mode: Mode = "analyse"
        self.contest: Contest | None = None
        # The first game is the user's own file or argument, so it is saved only once it changes.
        self.slot = Slot()
        with suppress(HiveError):
            self.slot.contents = contents_of(self.record())
        self._begin_draft(Draft(self.board()))
        self.options = {"engine": True, "pinned": False}
        self.under_review: tuple[Node, ...] = ()
        self.accuracy: dict[Color, float | None] = {}
        self.earlier: _Snapshot | None = None
        """What `restore` brings back."""

    def board(self) -> Board:
        """A new board at the cursor."""
        return self.node.board()

    def record(self) -> Game:
        """A copy of the game to save, with a review's marks and remarks, and the board's result."""
        game = copy(self.game)
        if self.outline.notes:
            for node, twin in zip(self.game.root.walk(), game.root.walk(), strict=True):
                if note := self.outline.notes.get(node):
                    twin.marks = self.outline.sign(node)
                    if note.remark not in node.comment:  # An earlier review may have said it.
                        twin.comment = "\n".join(filter(None, [node.comment, note.remark]))
        if (outcome := game.board().outcome) and outcome.reason != "repetition":
            game.tags["Result"] = f"{outcome.winner.title()}Wins" if outcome.winner else "Draw"
        return game

    def shown(self) -> Board:
        """A new board of what the page shows. An impossible set-up raises `HiveError`."""
        return self.draft.board() if self.mode == "setup" else self.board()

    def find(self, id: int) -> Node:
        """The node that a page names."""
        if not (node := self.outline.nodes().get(id)):
            raise HiveError("that move is no longer in the game")
        return node

    def switch(self, mode: Mode) -> None:
        """Change to another of the page's tabs. A set-up is kept until the cursor has moved."""
        if mode == "setup" and self._drafted_from is not self.node:
            self._begin_draft(Draft(self.board()))
        if mode == "play" and self.contest:
            self.node, self.under_review = self.contest.tip, ()
        self.mode = mode

    def _begin_draft(self, draft: Draft, slot: Slot | None = None) -> None:
        self.draft, self._drafted_from = draft, self.node
        self.draft_slot = slot or Slot(contents_of(draft))

    # Moves

    def obstacle(self) -> str:
        """Why the user can't move at the cursor, or "" if they can."""
        if self.mode == "play" and self.contest:
            if self.contest.ending:
                return "the game is over"
            if self.node is not self.contest.tip:
                return "this is an earlier position: go to the last move to play on"
            if self.contest.awaits_engine:
                return "it is the engine's turn"
        return "the game is over" if self.board().outcome else ""

    def move(self, at: Node, move: Move) -> None:
        """Play the user's move. `at` is the position that their page showed."""
        if at is not self.node:
            raise HiveError("the position has changed")
        if obstacle := self.obstacle():
            raise HiveError(obstacle)
        if self.mode == "play" and self.contest:
            self.advance(self.contest, move)
        else:
            self.node = at.add(move)

    def follow(self, at: Node, moves: list[str]) -> None:
        """Add a line that the engine showed, and go to its end."""
        self.node = at.add_line(moves)

    def why_stuck(self, piece: Piece) -> str:
        """The rule that keeps a piece from moving at all, in the core's words."""
        if obstacle := self.obstacle():
            return obstacle
        board = self.board()
        stacks, start = board.stacks(), board.location(piece)
        near = start.neighbors() if start else {n for cell in stacks for n in cell.neighbors()}
        reasons = set()
        for cell in [cell for cell in near if cell not in stacks] or near or [Hex(0, 0)]:
            try:
                board.uhp(Move(piece, cell))
            except IllegalMoveError as error:
                reasons.add(error.reason.replace(" there:", ":"))
        return reasons.pop() if len(reasons) == 1 else f"{piece} has no legal move"

    # Annotations

    def mark(self, node: Node, sign: str) -> None:
        """Give a move one of `MARKS`, or with "" none. Its numeric glyphs stay."""
        if not node.parent or sign not in (*MARKS, ""):
            raise HiveError(f"a mark goes on a move, and is one of {' '.join(MARKS)}")
        glyphs = [word for word in node.marks.split() if word not in MARKS]
        node.marks = " ".join([sign, *glyphs]).strip()

    def name(self, color: Color, name: str) -> None:
        """Set a player's name, or with "" remove it."""
        self.game.tags[color.title()] = name
        if not name:
            del self.game.tags[color.title()]

    def delete(self, node: Node) -> None:
        """Remove a move and all that follows it. A game in play that had that move is given up."""
        if not node.parent:
            raise HiveError("there is no move to delete")
        self._remember()
        # The edit is made on a copy, so that `restore` has the game as it was.
        earlier, self.game = self.outline, copy(self.game)
        self.outline = earlier.for_copy(self.game.root)
        self.find(earlier.id(node)).remove()
        nodes = self.outline.nodes()
        self.node, self.under_review = nodes[earlier.id(node.parent)], ()
        if contest := self.contest:
            first, tip = (nodes.get(earlier.id(n)) for n in (contest.first, contest.tip))
            self.contest = replace(contest, first=first, tip=tip) if first and tip else None

    def begin_review(self) -> None:
        """Ask for a review of the main line."""
        if not self.game.root.children:
            raise HiveError("there are no moves to review")
        self.mode, self.under_review = "analyse", tuple(self.game.root.line())

    def end_review(self, findings: Findings) -> None:
        """Take the review's notes, and add the better line at each turning point."""
        notes = self.outline.notes = dict(zip(self.under_review, findings.notes, strict=True))
        for node, note in notes.items():
            if note.verdict and node.parent and notes[node.parent].best != node.move:
                node.parent.add_line(notes[node.parent].line)
        self.under_review, self.accuracy = (), findings.accuracy

    # Whole games

    def open(self, game: Game, slot: Slot | None = None) -> None:
        """Analyse another game, from its last position."""
        game = copy(game)
        self._remember()
        self._show(
            _Snapshot(game, Outline(game.root), game.root.line()[-1], None, {}, slot or Slot())
        )

    def resume(self, slot: Slot, work: Game | Draft) -> None:
        """Go on with a saved game or set-up."""
        if isinstance(work, Draft):
            self._begin_draft(work, slot)
            self.mode = "setup"
        else:
            self.open(work, slot)

    def restore(self) -> None:
        """Go back to before the last game was opened or begun, or the last move was deleted."""
        if not (earlier := self.earlier):
            raise HiveError("there is nothing to undo")
        self._remember()
        self._show(earlier)

    def exports(self) -> dict[str, dict[str, str]]:
        """The game in each export format, as its `text`, or an `error` if it can't be written."""
        writers: dict[str, Callable[[], str]] = {
            "pgn": lambda: records.dumps(self.record()),
            "game": lambda: self.shown().game_string(),
            "position": lambda: self.shown().position_string(),
            "link": self._link,
        }
        forms = {}
        for form, write in writers.items():
            try:
                forms[form] = {"text": write()}
            except HiveError as error:
                forms[form] = {"error": str(error)}
        return forms

    def _link(self) -> str:
        board = self.shown()
        if board.start != board.game_type:  # A link can't hold moves from a set-up position.
            board = Board(board.position_string())
        return records.dumps(Game.from_board(board), "link")

    def _remember(self) -> None:
        self.run_clock(False)
        self.earlier = _Snapshot(
            self.game, self.outline, self.node, self.contest, self.accuracy, self.slot
        )

    def _show(self, snapshot: _Snapshot) -> None:
        self.game, self.outline, self.node, self.contest, self.accuracy, self.slot = snapshot
        self.mode, self.under_review = "analyse", ()

    # A game in play

    def begin(
        self, board: Board, engine: Color | None, level: float, clock: tuple[float, float] | None
    ) -> None:
        """Play on from a board. `clock` is each side's seconds, and the increment."""
        if board.outcome:
            raise HiveError("the game is over in this position")
        level = real("the level", level, 1, 5)
        timer = None
        if clock:
            seconds = real("the clock's seconds", clock[0], 1, _LONGEST_CLOCK)
            timer = Clock(seconds, real("the increment", clock[1], 0, _LONGEST_CLOCK))
        tags = {"Date": f"{date.today():%Y.%m.%d}"}
        if engine:
            tags[engine.title()] = f"hive-core level {level:g}"
        self.open(Game.from_board(board, tags=tags))
        self.contest = Contest(self.node, self.node, board.turn, engine, level, timer)
        self.mode = "play"

    def advance(self, contest: Contest, move: Move) -> None:
        """Play either side's move. It goes on the main line."""
        self.node = contest.tip = contest.tip.add(move)
        with suppress(HiveError):  # At the limit of nesting, play goes on in a variation.
            self.node.promote()
        if contest.clock:
            contest.clock.credit(contest.turn)
        contest.turn = contest.turn.other
        board = self.board()
        if board.outcome:
            self._end(contest, board.outcome.winner, status(board))

    def take_back(self) -> None:
        """Return to the user's last turn, also after the game's end. The clock keeps its time."""
        contest = self.contest
        if not contest or not (plies := contest.take_back_plies()):
            raise HiveError("there is no move to take back")
        for _ in range(plies):
            assert contest.tip.parent is not None
            taken, contest.tip = contest.tip, contest.tip.parent
            contest.turn = contest.turn.other
            # A move that has been analysed stays, as a variation once play goes on.
            if not (taken.children or taken.comment or taken.marks or taken in self.outline.notes):
                taken.remove()
        if contest.clock and not all(map(contest.clock.left, Color)):
            contest.clock = None
        self.node, contest.ending, self.under_review = contest.tip, "", ()
        for tag in ("Result", "Termination"):
            self.game.tags.pop(tag, None)

    def resign(self) -> None:
        """The user gives up; between friends, the side to move."""
        contest = self._unfinished()
        winner = contest.engine or contest.turn.other
        words = f"{winner.title()} wins: {winner.other.title()} resigned"
        self._end(contest, winner, words, "resignation")

    def agree_draw(self) -> None:
        """End a game between friends."""
        contest = self._unfinished()
        if contest.engine:
            raise HiveError("the engine plays on")
        self._end(contest, None, "Draw by agreement", "agreement")

    def run_clock(self, watched: bool) -> None:
        """Run or pause the clock. It runs from the first move on, while a page shows the game."""
        if (contest := self.contest) and contest.clock:
            live = watched and self.mode == "play" and not contest.ending
            contest.clock.run(contest.turn if live and contest.tip is not contest.first else None)

    def check_flag(self) -> bool:
        """End the game if the mover's time has run out, and say whether it had."""
        contest = self.contest
        if not contest or contest.ending or not contest.clock or contest.clock.left(contest.turn):
            return False
        winner = contest.turn.other
        self._end(contest, winner, f"{winner.title()} wins on time", "time forfeit")
        return True

    def _unfinished(self) -> Contest:
        if not self.contest or self.contest.ending:
            raise HiveError("no game is in play")
        return self.contest

    def _end(self, contest: Contest, winner: Color | None, words: str, cause: str = "") -> None:
        contest.ending = words
        self.game.tags["Result"] = f"{winner.title()}Wins" if winner else "Draw"
        if cause:
            self.game.tags["Termination"] = cause
