"""Another program as a player: its command line, and its claims of a draw by repetition."""

import os
import shlex
import shutil
import sys
from collections.abc import Sequence
from typing import TypeAlias

from hive_core._native import Board

Command: TypeAlias = str | os.PathLike[str] | Sequence[str | os.PathLike[str]]


def command_text(command: Command) -> str:
    """The command as a person would type it."""
    if isinstance(command, str | os.PathLike):
        return os.fspath(command)
    return shlex.join(os.fspath(word) for word in command)


def command_words(command: Command) -> list[str]:
    """The program and its arguments. Raises `ValueError` if a quote is left open."""
    if not isinstance(command, str | os.PathLike):
        return [os.fspath(word) for word in command]
    if not isinstance(command, str) or os.path.isfile(command):
        # The system looks for a bare name only along PATH.
        return [os.fspath(command) if shutil.which(command) else os.path.abspath(command)]
    if sys.platform == "win32":
        return [word.strip('"') for word in shlex.split(command, posix=False)]
    return shlex.split(command)


def loose_occurrences(board: Board) -> int:
    """How often these stacks have stood with this side to move, by the loosest rule in use.

    Our rule tells positions apart by a stun that takes a move away, and by rotation and reflection.
    nokamute ignores the first, and hivegame.com the others.
    """
    shape, earlier = _shape(board), board.copy()
    count = 1
    for _ in range(len(board.history) // 2):
        earlier.pop()
        earlier.pop()
        count += _shape(earlier) == shape
    return count


def _shape(board: Board) -> list[tuple[int, int, str]]:
    """The stacks, in a form that is equal for all shifts, turns and mirror images of the hive."""
    cells = [(q, r, "".join(p[:2] for p in stack)) for (q, r), stack in board.stacks().items()]
    images = []
    for _ in range(6):
        cells = [(-r, q + r, bugs) for q, r, bugs in cells]
        for image in (cells, [(r, q, bugs) for q, r, bugs in cells]):
            q0, r0, _bugs = min(image, default=(0, 0, ""))
            images.append(sorted((q - q0, r - r0, bugs) for q, r, bugs in image))
    return min(images)
