"""The state of the live board, and each thing that its user can do to it.

A method that raises `HiveError` has changed nothing. There are no threads, sockets or files here.
"""

import re
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from copy import copy, deepcopy
from dataclasses import replace
from datetime import date
from typing import Literal, NamedTuple

from hive_core import records
from hive_core._browser.contest import Clock, Contest
from hive_core._browser.draft import Draft
from hive_core._browser.store import Slot, game_of
from hive_core._browser.training import Task, Training, mistakes_in
from hive_core._errors import HiveError, IllegalMoveError
from hive_core._native import Board, Move
from hive_core._page.outline import Outline
from hive_core._page.puzzle import recorded
from hive_core._system.arguments import real
from hive_core._text.narration import status
from hive_core._values import Color, Hex, Piece
from hive_core.records import Game, Node
from hive_core.review import Review

Mode = Literal["play", "analyse", "setup", "puzzle"]
MARKS = ("!!", "!", "!?", "?!", "?", "??")
_LONGEST_CLOCK = 24 * 3600
_MOST_STEPS = 200
_REVIEW_COMMAND = re.compile(r"\[%(?:eval|pv|review)\s[^\[\]]*\] ?")


class _Snapshot(NamedTuple):
    game: Game
    outline: Outline
    node: Node
    contest: Contest | None
    slot: Slot
    mode: Mode = "analyse"
    draft: tuple[Draft, Slot] | None = None


class Study:
    """A game with a cursor, and perhaps a game in play or a position being set up.

    `programs` names the UHP engines of the command line. An engine's number is 0 for our own, and
    counts those from 1.
    """

    def __init__(self, game: Game, ply: int | None = None, programs: Sequence[str] = ()) -> None:
        self.engines = ["hive-core", *programs]
        self.analyst = 0
        self.options = {"engine": True, "pinned": False, "explorer": False}
        self.effort = "normal"
        self.contest: Contest | None = None
        self.mode: Mode = "analyse"
        self.under_review: tuple[Node, ...] = ()
        self.done: deque[_Snapshot] = deque(maxlen=_MOST_STEPS)
        self.undone: list[_Snapshot] = []
        self.review: Review | None = None
        """What the main line's comments hold of a review."""
        self.accuracy: dict[Color, float | None] = {}
        self.training: Training | None = None
        self._typing: object = None
        self.open(game, ply=ply)
        self.take_as_saved()
        self._begin_draft(Draft(self.board()))

    def take_as_saved(self) -> None:
        """Have the game saved only once it changes."""
        self.slot.contents = self.record()

    def board(self) -> Board:
        """A new board at the cursor."""
        return self.node.board()

    def record(self) -> Game:
        """A copy of the game to save, with the board's result."""
        game = copy(self.game)
        if (outcome := game.board().outcome) and outcome.reason != "repetition":
            game.tags["Result"] = f"{outcome.winner.title()}Wins" if outcome.winner else "Draw"
        return game

    def shown(self) -> Board:
        """A new board of what the page shows. An impossible set-up raises `HiveError`."""
        if self.solving:
            return self.solving.board.copy()
        return self.draft.board() if self.mode == "setup" else self.board()

    @property
    def solving(self) -> Training | None:
        """The puzzles, if the page shows one."""
        return self.training if self.mode == "puzzle" else None

    def find(self, id: int) -> Node:
        """The node that a page names."""
        if not (node := self.outline.nodes().get(id)):
            raise HiveError("that move is no longer in the game")
        return node

    def go(self, node: Node) -> None:
        """Move the cursor. In play it stops short of moves that were taken back."""
        tip = self.contest.tip if self.mode == "play" and self.contest else None
        self.node = tip if tip and node in tip.walk() else node

    def switch(self, mode: Mode) -> None:
        """Change to another of the page's tabs. A set-up is kept until the cursor has moved."""
        if mode == "puzzle":
            if not self.training:
                raise HiveError("there is no puzzle to solve")
            self.training.begin(self.training.index)
            self.node, self.under_review = self.training.task.node, ()
        if mode == "setup" and self._drafted_from is not self.node:
            self._begin_draft(Draft(self.board()))
        if mode == "play" and self.contest:
            self.node, self.under_review = self.contest.tip, ()
        self.mode = mode

    def _begin_draft(self, draft: Draft, slot: Slot | None = None) -> None:
        self.draft, self._drafted_from = draft, self.node
        self.draft_slot = slot or Slot(game_of(draft))

    # Moves

    def obstacle(self) -> str:
        """Why the user can't move at the cursor, or "" if they can."""
        if self.solving:
            return "" if self.solving.is_asking else "it isn't your turn"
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
        if self.solving:
            self.solving.attempt(move)
        elif self.mode == "play" and self.contest:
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
        board = self.shown() if self.solving else self.board()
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

    def own_comment(self, node: Node) -> str:
        """A node's comment, without what the review that is shown wrote in it."""
        if not (note := self.outline.notes.get(node)):
            return node.comment
        lines = _REVIEW_COMMAND.sub("", node.comment).split("\n")
        return "\n".join(line for line in lines if not line or line != note.remark)

    def comment(self, node: Node, text: str) -> None:
        """Replace what `own_comment` gives."""
        if note := self.outline.notes.get(node):
            commands = [command.strip() for command in _REVIEW_COMMAND.findall(node.comment)]
            remark = note.remark if note.remark in node.comment else ""
            words = "\n".join(filter(None, [_REVIEW_COMMAND.sub("", text), remark]))
            text = " ".join(filter(None, [*commands, words]))
        node.comment = text

    def promote(self, node: Node) -> None:
        """Make a line the main line."""
        node.promote()
        self._read_review()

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
        parent, doomed = node.parent, {*node.walk()}
        node.remove()
        self.node, self.under_review = parent, ()
        if self.contest and self.contest.tip in doomed:
            self.contest = None
        self._read_review()

    def begin_review(self, effort: str | None = None) -> None:
        """Ask for a review of the main line, by default with the last effort."""
        if not self.game.root.children:
            raise HiveError("there are no moves to review")
        self.effort = effort or self.effort
        self.mode, self.under_review = "analyse", tuple(self.game.root.line())

    def end_review(self, review: Review) -> None:
        """Write the review into the game, in the place of any earlier one."""
        reviewed, self.under_review = self.under_review, ()
        if tuple(self.game.root.line()[: len(reviewed)]) != reviewed:
            return
        with self.step():
            review.annotate(self.game)
        # The earlier review's lines are gone, perhaps from under the cursor.
        kept = {*self.game.root.walk()}
        while self.node not in kept and self.node.parent:
            self.node = self.node.parent
        if self.contest and self.contest.tip not in kept:
            self.contest = None
        self._read_review()

    def _read_review(self) -> None:
        review = self.review = Review.from_annotated(self.game)
        notes = review._notes() if review else ()
        self.outline.notes = dict(zip(self.game.root.line(), notes, strict=False))
        self.accuracy = {color: review.accuracy(color) for color in Color} if review else {}
        if not self.solving:
            self.training = None

    # Puzzles

    def retry(self, side: Color | None) -> None:
        """Set a side's mistakes as puzzles. By default it is the user's, or the first to err."""
        self._read_review()
        if not self.review or not (mistakes := mistakes_in(self.review)):
            raise HiveError("there are no mistakes to retry")
        if side is None:
            engine = self.contest.engine if self.contest else None
            is_user_s = engine and any(move.color is not engine for move in mistakes)
            side = engine.other if engine and is_user_s else mistakes[0].color
        self.training = Training.of_mistakes(self.review, self.game.root, side)
        self.switch("puzzle")

    def show_solution(self) -> None:
        """Leave the puzzle for the game, at the first move of its solution."""
        if not (training := self.solving):
            raise HiveError("there is no puzzle to solve")
        start, line = training.task.node, training.solution()
        start.add_line(line)
        self.node, self.mode = start.add_line(line[:1]), "analyse"

    # Whole games

    def open(self, game: Game, slot: Slot | None = None, ply: int | None = None) -> None:
        """Analyse another game at that ply. Without one, it opens on its puzzle, or at its end."""
        game = copy(game)
        line = game.root.line()
        node = line[ply if ply is not None and 0 <= ply < len(line) else -1]
        self._show(_Snapshot(game, Outline(game.root), node, None, slot or Slot()))
        if ply is None and (found := recorded(game.root, game.tags)):
            self.training = Training([Task(*found)])
            self.switch("puzzle")

    def resume_draft(self, draft: Draft, slot: Slot) -> None:
        """Go on with a saved set-up."""
        self._begin_draft(draft, slot)
        self.mode = "setup"

    # Undo and redo

    @contextmanager
    def step(self, typing: object = None) -> Iterator[None]:
        """What the block changes is one step. Keystrokes with the same `typing` share it."""
        before = self._snapshot()
        yield
        is_same_draft = not before.draft or vars(before.draft[0]) == vars(self.draft)
        is_same_mode = bool(before.draft) or self.mode != "setup"
        is_same_game = before.slot is self.slot and before.game == self.game
        if is_same_draft and is_same_mode and is_same_game:
            return
        if typing is None or typing != self._typing:
            self.done.append(before)
        self._typing = typing
        self.undone.clear()

    def undo(self) -> None:
        """Go back one step."""
        if not self.done:
            raise HiveError("there is nothing to undo")
        self.undone.append(self._snapshot())
        self._show(self.done.pop())

    def redo(self) -> None:
        """Do the last undone step again."""
        if not self.undone:
            raise HiveError("there is nothing to redo")
        self.done.append(self._snapshot())
        self._show(self.undone.pop())

    def _snapshot(self) -> _Snapshot:
        game = copy(self.game)
        twins = dict(zip(self.game.root.walk(), game.root.walk(), strict=True))
        contest = self.contest
        if contest:
            contest = replace(contest, first=twins[contest.first], tip=twins[contest.tip])
        outline = self.outline.for_copy(game.root)
        draft = (deepcopy(self.draft), self.draft_slot) if self.mode == "setup" else None
        node = twins[self.node]
        return _Snapshot(game, outline, node, contest, self.slot, self.mode, draft)

    def _show(self, snapshot: _Snapshot) -> None:
        self.run_clock(False)
        self.game, self.outline, self.node, self.contest, self.slot = snapshot[:5]
        self.mode = "analyse" if snapshot.mode == "puzzle" else snapshot.mode
        self.under_review, self._typing = (), None
        self._read_review()
        if snapshot.draft:
            self._begin_draft(*snapshot.draft)

    # Exports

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

    # A game in play

    def begin(
        self,
        board: Board,
        engine: Color | None,
        level: float,
        clock: tuple[float, float] | None,
        program: int = 0,
    ) -> None:
        """Play on from a board. `clock` is each side's seconds, and the increment.

        For a `program`, the level is its seconds for a move.
        """
        if board.outcome:
            raise HiveError("the game is over in this position")
        name = self.engines[self.checked_engine(program)]
        level = real("the seconds", level, 1, 600) if program else real("the level", level, 1, 5)
        timer = None
        if clock:
            seconds = real("the clock's seconds", clock[0], 1, _LONGEST_CLOCK)
            timer = Clock(seconds, real("the increment", clock[1], 0, _LONGEST_CLOCK))
        tags = {"Date": f"{date.today():%Y.%m.%d}"}
        if engine:
            tags[engine.title()] = name if program else f"{name} level {level:g}"
        self.open(Game.from_board(board, tags=tags))
        self.contest = Contest(self.node, self.node, board.turn, engine, level, timer, program)
        self.mode = "play"

    def checked_engine(self, number: int) -> int:
        """The number, if an engine has it."""
        if number not in range(len(self.engines)):
            raise HiveError("there is no such engine: name it with --engine on the command line")
        return number

    def advance(self, contest: Contest, move: Move) -> None:
        """Play either side's move. It goes on the main line."""
        self.node = contest.tip = contest.tip.add(move)
        with suppress(HiveError):  # At the limit of nesting, play goes on in a variation.
            if not self.node.is_main:
                self.promote(self.node)
        if contest.clock:
            contest.clock.credit(contest.turn)
            self.node.clock = round(contest.clock.left(contest.turn), 1)
        self.node.elapsed = round(contest.stopwatch.lap(), 1)
        self.undone.clear()
        contest.turn = contest.turn.other
        board = self.board()
        if board.outcome:
            self._end(contest, board.outcome.winner, status(board))

    def take_back(self) -> None:
        """Return to the user's last turn, also after the game's end. The clock keeps its time.

        The moves stay in the game, as a variation once play goes on.
        """
        contest = self.contest
        if not contest or not (plies := contest.take_back_plies()):
            raise HiveError("there is no move to take back")
        for _ in range(plies):
            assert contest.tip.parent is not None
            contest.tip, contest.turn = contest.tip.parent, contest.turn.other
        contest.stopwatch.lap()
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
        if contest := self.contest:
            live = watched and self.mode == "play" and not contest.ending
            contest.stopwatch.run(live)
            if contest.clock:
                has_begun = contest.tip is not contest.first
                contest.clock.run(contest.turn if live and has_begun else None)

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
        if (tip := contest.tip).children and tip.parent and tip.move is not None:
            # Moves that were taken back aren't the game's. A variation must replace some move, so
            # it repeats the last one.
            last = self.game._attach(tip.parent, tip.move)
            last.comment, last.marks = tip.comment, tip.marks
            last.clock, last.elapsed = tip.clock, tip.elapsed
            with suppress(HiveError):
                self.promote(last)
            self.node = contest.tip = last
            contest.first = last if contest.first is tip else contest.first
        self.game.tags["Result"] = f"{winner.title()}Wins" if winner else "Draw"
        if cause:
            self.game.tags["Termination"] = cause
