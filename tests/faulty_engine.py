"""A UHP engine for tests, with the faults that its arguments name.

It plays the first legal move. `pids=DIR` makes it leave a file there for each of its processes.
`Rules` holds its faults of the rules, and is also an engine in the form of a Python object.
"""

import os
import shlex
import subprocess
import sys
import time
from pathlib import Path

from hive_core import Board, HiveError, IllegalMoveError, Move

# A draw in Base+M at the last move, though `stunned` differs between the three occurrences.
IDLE_STUN = ["wG1", "bM /wG1", r"wQ \wG1", "bQ -bM", "wQ -wG1"]
IDLE_STUN += 2 * ["bM -bQ", "wG1 -wQ", "bM bQ-", "wG1 bM/"]


def command(*faults):
    return [sys.executable, __file__, *map(str, faults)]


def command_line(words):
    """One string, quoted as this system splits it."""
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)


def is_running(pid):
    if sys.platform == "win32":
        import _winapi

        try:
            process = _winapi.OpenProcess(_winapi.SYNCHRONIZE, False, int(pid))
        except OSError:
            return False
        state = _winapi.WaitForSingleObject(process, 0)
        _winapi.CloseHandle(process)
        return state == _winapi.WAIT_TIMEOUT
    # A killed orphan stays a zombie until init reaps it, which in a container may be never.
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True)
    return state.stdout.strip()[:1] not in ("", "Z")


def wait_until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)


def assert_all_ended(folder, at_least):
    pids = [int(file.name) for file in folder.iterdir() if file.name.isdigit()]
    assert len(pids) >= at_least
    wait_until(lambda: not any(map(is_running, pids)))


def bestmove(board, arguments, faults):
    if "pids" in faults:
        Path(faults["pids"], f"thinking-{os.getpid()}").touch()
    if faults.get("only", board.turn) == board.turn:
        if "crash" in faults:
            sys.exit(faults["crash"] or "out of cheese")
        if "hang" in faults:
            time.sleep(60)
        while "flood" in faults:
            print("thinking " * 1000)
        if "say" in faults:
            return faults["say"]
    if "never-passes" in faults and board.is_legal(Move.PASS):
        return "wQ"
    if "plays-its-move" in faults:
        board.push(text := board.uhp(board.legal_moves()[0]))
        return text
    if "no-depth" in faults and arguments.startswith("depth"):
        return "err no such limit"
    if "no-seconds" in faults and arguments.startswith("seconds"):
        return "err no such limit"
    if "no-fraction" in faults and "." in arguments:
        return "err no such time"
    return arguments if "echo" in faults else board.uhp(board.legal_moves()[0])


def newgame(rules, game, faults):
    if ";" in game:
        if "refuses-games" in faults:
            return "err no such game type"
        if "ignores-games" in faults:
            return game
        if "ignores-moves" in faults:
            game = game.partition(";")[0]
        if "loads-no-stun" in faults:
            board = Board(game)
            rules.newgame(game)
            rules.board = Board.from_stacks(
                board.stacks(),
                turn=board.turn,
                game=board.game_type,
                ply=board.ply,
                tournament=True,
            )
            return game
    return rules.newgame(game)


class Rules:
    def __init__(self, *faults):
        self.faults = faults

    def newgame(self, game):
        tournament, repetition = "queen-first" not in self.faults, "no-draws" not in self.faults
        self.board = Board(game, tournament=tournament, repetition=repetition)
        self.keys, self.has_undone = [], False
        return self.board.game_string()

    def play(self, text):
        board = self.board
        if "no-throws" in self.faults and text[0] == board.turn.other[0]:
            raise HiveError("that isn't your piece")
        try:
            board.push(text)
        except IllegalMoveError as error:
            if not ("moves-covered" in self.faults and "on top of it" in error.reason):
                raise
        self.keys.append(board.repetition_key)
        self.has_undone = False
        game = board.game_string()
        if "early-draw" in self.faults and self.keys.count(board.repetition_key) == 2:
            return game.replace("InProgress", "Draw")
        if "no-double-loss" in self.faults and board.outcome == (None, "both_surrounded"):
            return game.replace("Draw", "WhiteWins")
        return game

    def undo(self):
        self.board.pop()
        self.keys.pop()
        self.has_undone = True
        return self.board.game_string()

    def validmoves(self):
        board, faults = self.board, self.faults
        moves = [move for move in board.legal_moves() if not self.overlooks(move)]
        texts = [self.spell(move) for move in moves]
        if "twice" in faults:
            texts += [text for text in texts if text[1] == "M" and board.location(text[:2])]
        if "late-queen" in faults and board.ply == 6 and {"wQ", "wB1"} <= {*board.hand("white")}:
            texts.append(texts[0].replace("wQ", "wB1"))
        if "gibberish" in faults and board.ply > 4:
            texts.append("\x1b[2Jresign")
        if "tower-crash" in faults and max(map(len, board.stacks().values()), default=0) > 2:
            raise RuntimeError("the stack overflowed")
        if "tower-hang" in faults and max(map(len, board.stacks().values()), default=0) > 2:
            time.sleep(60)
        return texts

    def overlooks(self, move):
        board, faults = self.board, self.faults
        start = move.piece and board.location(move.piece)
        if not start:
            return False
        return (
            ("pinned-beetle" in faults and len(board.stack_at(start)) > 1)
            or ("small-board" in faults and max(map(abs, move.to)) > 20)
            or ("bad-undo" in faults and self.has_undone and move.piece[1] == "G")
        )

    def spell(self, move):
        """With `odd-spelling`, by the last piece that can name the cell, and in lower case."""
        text = self.board.uhp(move)
        if "odd-spelling" in self.faults and move != Move.PASS:
            marks = ["-{}", "\\{}", "{}/", "{}-", "{}\\", "/{}"]
            for cell, mark in zip(move.to.neighbors(), marks, strict=True):
                for landmark in self.board.stack_at(cell):
                    text = f"{move.piece} {mark.format(landmark)}".lower()
        return text


def main(faults):
    for stream in sys.stdout, sys.stderr:
        stream.reconfigure(encoding="utf-8")
    rules = Rules(*faults)
    if "pids" in faults:
        Path(faults["pids"], str(os.getpid())).touch()
    if "fork" in faults:
        child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(60)"])
        Path(faults["pids"], str(child.pid)).touch()
    if "noisy" in faults:
        print("Welcome!\n")
        print("chatter\n" * 100_000 + "last words", file=sys.stderr)
    print(f"id {faults.get('id', 'faulty 1.0')}")
    print(f"{faults.get('bugs', 'Mosquito;Ladybug;Pillbug')}\nok", flush=True)
    if "deaf" in faults:
        time.sleep(60)
    for line in sys.stdin:
        name, _, arguments = line.strip().partition(" ")
        if name == "newgame":
            print(newgame(rules, arguments, faults))
        elif name == "play":
            try:
                game = rules.play(arguments)
            except HiveError as error:
                game = f"invalidmove {error}"
            claims = rules.board.ply >= int(faults.get("claim-at", 9999))
            print(game.replace("InProgress", "Draw" if claims else "InProgress"))
        elif name == "undo":
            print(rules.undo())
        elif name == "validmoves":
            print(";".join(rules.validmoves()))
        elif name == "bestmove":
            print(bestmove(rules.board, arguments, faults))
        elif name == "exit":
            time.sleep(60 if "stubborn" in faults else 0)
            return
        print("ok", flush=True)


if __name__ == "__main__":
    main(dict(argument.partition("=")[::2] for argument in sys.argv[1:]))
