"""The game in progress, and what each typed line does to it."""

import os
import sys
import textwrap
from collections.abc import Collection
from datetime import date
from itertools import groupby
from pathlib import Path

from hive_core import Board, Color, Engine, Hex, HiveError, Move, NotationError, records
from hive_core._drawing.scene import destinations
from hive_core._errors import printable
from hive_core._play._completion import legal_texts, meant_move
from hive_core._players.engine import EnginePlayer
from hive_core._players.limits import Limit
from hive_core._system.files import replacing
from hive_core._text import terminal
from hive_core._text.narration import status

_HELP = r"""A move names a piece, then its cell by a piece beside it. The first needs no cell.

       \bQ   bQ/           wA1 bQ-   wA1 goes east of bQ
     -bQ   bQ   bQ-        wB1 bQ    wB1 climbs onto bQ
       /bQ   bQ\           pass      when there is no other move

Leave out a colour or a number where only one move can be meant: A -Q for wA1 -bQ.
Tab completes a move or a command.

  moves [PIECE]  list the legal moves, and mark a piece's on the board
  hint           ask the engine for a move
  undo           take back your last move
  board          draw the position again
  level [N]      show or set the engine's level, any number from 1 to 5
  save [FILE]    write the game as PGN
  resign, quit, help"""
_HINT_PLIES = 5
_HINT_LIMIT = Limit(nodes=300_000)


class TerminalGame:
    """A game in which the person plays `side`. It is saved to `autosave` after each change."""

    def __init__(
        self, board: Board, side: Color, level: float, seed: int, autosave: str | None = None
    ) -> None:
        self.board = board
        self.side = side
        self.running = True
        self._seed = seed
        self._set_level(level)
        self._autosave = autosave
        self._saved: list[Path] = []
        self._resigned = False
        self._plain_commands = {
            "board": self._draw,
            "exit": self._quit,
            "help": lambda: print(_HELP),
            "hint": self._hint,
            "quit": self._quit,
            "resign": self._resign,
            "undo": self._undo,
        }
        self._commands_with_argument = {
            "level": self._level,
            "moves": self._moves,
            "save": self._save,
        }

    @property
    def over(self) -> bool:
        """Whether the game has ended. It can still be saved or taken back."""
        return self._resigned or self.board.outcome is not None

    def begin(self) -> None:
        """Greet the player, and make the engine's move if it is due."""
        if self._autosave:
            self._write(self._autosave)
        print(
            f"You play {self.side.title()} against level {self._engine_level:g}, "
            f"in {self.board.game_type}. Type help for the notation and the commands."
        )
        self._go_on()

    def obey(self, line: str) -> None:
        """Carry out a command or a move. Raises `HiveError` or `OSError` if that can't be done."""
        if not line.strip():
            return
        word, *rest = line.strip().split(maxsplit=1)
        word = word.lower()
        if word in self._commands_with_argument:
            self._commands_with_argument[word]("".join(rest))
        elif word not in self._plain_commands:
            self._move(line.strip())
        elif rest:
            raise HiveError(f"{word} takes nothing after it")
        else:
            self._plain_commands[word]()

    def completions(self, typed: str) -> list[str]:
        """The whole lines that begin with `typed`."""
        moves = [] if self.over else legal_texts(self.board, typed)
        if not typed.strip() and moves:
            return sorted({text.split()[0] for text in moves})
        commands = [*self._plain_commands, *self._commands_with_argument]
        return moves + [name for name in commands if name.startswith(typed.lstrip().lower())]

    def _move(self, text: str) -> None:
        self._require_play()
        try:
            self.board.push(meant_move(self.board, text))
        except NotationError as error:
            raise HiveError(f"{error}; type help for the commands") from None
        self._go_on()

    def _go_on(self) -> None:
        if not self.over and self.board.turn is not self.side:
            self._keep()
            sys.stdout.flush()
            moves = self.board.legal_moves()
            move = moves[0] if len(moves) == 1 else self._opponent.choose(self.board, Limit()).move
            print(f"{self.board.turn.title()} plays {self.board.uhp(move)}")
            self.board.push(move)
        self._draw()
        if self.over:
            print("The game is over. You can save, undo or quit.")
        elif self.board.is_legal(Move.PASS):
            print("You have no move: type pass.")
        self._keep()

    def _draw(self, marked: Collection[Hex] = ()) -> None:
        color = terminal.takes_color(sys.stdout)
        print(f"\n{terminal.position(self.board, color=color, destinations=marked)}")

    def _moves(self, name: str) -> None:
        self._require_play()
        moves = self.board.legal_moves()
        if name:
            piece = Move(name, (0, 0)).piece
            moves = [move for move in moves if move.piece is piece]
            if not moves:
                print(f"{piece} has no legal move.")
                return
            self._draw(destinations(self.board, name))
        for _, group in groupby(moves, lambda move: move.piece):
            # A move isn't split over two lines.
            texts = ", ".join(self.board.uhp(move).replace(" ", "_") for move in group)
            lines = textwrap.fill(texts, 79, subsequent_indent="  ", break_on_hyphens=False)
            print(lines.replace("_", " "))

    def _hint(self) -> None:
        self._require_play()
        result = EnginePlayer(Engine).choose(self.board, _HINT_LIMIT)
        if result.win_in is None:
            outlook = f"score {result.score:+}"
        else:
            outlook = f"you {'win' if result.win_in > 0 else 'lose'} in {abs(result.win_in)}"
        line = "; ".join(self.board.uhp_line(result.pv[:_HINT_PLIES]))
        print(f"Hint: {self.board.uhp(result.move)} ({outlook}: {line})")

    def _undo(self) -> None:
        if self._resigned:
            self._resigned = False
        else:
            plies = 2 if self.board.turn is self.side else 1
            if plies > len(self.board.history):
                raise HiveError("you have no move to take back")
            for _ in range(plies):
                self.board.pop()
        self._go_on()

    def _level(self, text: str) -> None:
        if text:
            try:
                self._set_level(float(text))
            except ValueError:
                raise HiveError(f"a level is a number from 1 to 5, not '{text}'") from None
        print(f"The engine plays at level {self._engine_level:g}.")

    def _set_level(self, level: float) -> None:
        engine = Engine(level=level, seed=self._seed)
        self._opponent, self._engine_level = EnginePlayer(lambda: engine), level

    def _resign(self) -> None:
        self._require_play()
        self._resigned = True
        print(f"{self.side.title()} resigns. You can save, undo or quit.")
        self._keep()

    def _quit(self) -> None:
        self.running = False

    def _require_play(self) -> None:
        if self.over:
            ending = f"{self.side.title()} resigned" if self._resigned else status(self.board)
            raise HiveError(f"the game is over ({ending})")

    def _save(self, name: str) -> None:
        if not name and not self._saved:
            raise HiveError("name a file, as in: save game.pgn")
        name = name or str(self._saved[-1])
        self._write(name)
        print(f"Saved in {printable(name)}.")

    def _keep(self) -> None:
        if self._autosave:
            try:
                self._write(self._autosave)
            except (HiveError, OSError) as error:
                print(f"The game wasn't saved: {printable(str(error))}", file=sys.stderr)

    def _write(self, name: str) -> None:
        if "\0" in name:
            raise HiveError("a file's name can't hold a null character")
        path = Path(os.path.expanduser(name)).absolute()
        if path.is_file() and path not in self._saved:
            raise HiveError(f"won't write {printable(name)}: it exists, so choose another name")
        with replacing(path) as file:
            file.write(records.dumps(records.Game.from_board(self.board, tags=self._tags())))
        self._saved = [*(other for other in self._saved if other != path), path]

    def _tags(self) -> dict[str, str]:
        names = {self.side: "Player", self.side.other: f"hive-core level {self._engine_level:g}"}
        tags = {"Date": f"{date.today():%Y.%m.%d}", **{c.title(): names[c] for c in Color}}
        if self.over:
            winner = self.board.outcome.winner if self.board.outcome else self.side.other
            tags["Result"] = f"{winner.title()}Wins" if winner else "Draw"
        return tags
