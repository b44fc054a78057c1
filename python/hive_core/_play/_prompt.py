"""Reading the player's lines, from a terminal or a pipe."""

import io
import sys
from collections.abc import Callable

from hive_core import HiveError
from hive_core._errors import printable
from hive_core._play._game import TerminalGame
from hive_core._system.exit import is_broken_pipe

_LONGEST_LINE = 10_000


def converse(game: TerminalGame) -> bool:
    """Run lines until `quit` or the end of the input. False if a piped line was refused."""
    if isinstance(sys.stdin, io.TextIOWrapper):
        sys.stdin.reconfigure(errors="replace")
    typing = sys.stdin.isatty()
    if typing:
        _complete_on_tab(game.completions)
    clean = True
    while game.running:
        sys.stdout.flush()
        try:
            line = input(f"{game.side}> ") if typing else _piped_line()
        except EOFError:
            break
        try:
            game.obey(line)
        except (HiveError, OSError) as error:
            if is_broken_pipe(error):
                raise
            print(printable(str(error)), file=sys.stderr)
            clean = False
    return clean or typing


def _piped_line() -> str:
    line = sys.stdin.readline(_LONGEST_LINE + 1)
    if not line:
        raise EOFError
    if len(line) > _LONGEST_LINE:
        raise HiveError(f"a line of the input is over {_LONGEST_LINE} characters long")
    return line.removeprefix("\ufeff")


def _complete_on_tab(completions: Callable[[str], list[str]]) -> None:
    try:
        import readline
    except ImportError:
        return  # Windows has none.
    found: list[str] = []

    def complete(typed: str, index: int) -> str | None:
        if index == 0:
            found[:] = completions(typed)
        return found[index] if index < len(found) else None

    # A move has a space and punctuation in it, so the whole line is completed.
    readline.set_completer_delims("")
    readline.set_completer(complete)
    if "libedit" in (readline.__doc__ or ""):
        readline.parse_and_bind("bind ^I rl_complete")
    else:
        readline.parse_and_bind("tab: complete")
        readline.parse_and_bind("set show-all-if-ambiguous on")
