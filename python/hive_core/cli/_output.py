"""`--format` and `--output`, for the commands that write one document about a GAME."""

import argparse
import sys
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import TextIO

from hive_core._errors import printable
from hive_core._system.console import document_output
from hive_core._system.files import accumulating, replacing

_FORMAT_OF_SUFFIX = {"": "text", ".txt": "text", ".htm": "html"}


def add_output_arguments(parser: argparse.ArgumentParser, formats: Sequence[str]) -> None:
    """Add both options."""
    parser.add_argument("--format", choices=formats, help="(default: by FILE's ending, else text)")
    parser.add_argument("-o", "--output", metavar="FILE", help="(default: standard output)")
    parser.set_defaults(formats=formats)


def chosen_format(arguments: argparse.Namespace) -> str:
    """The format that was asked for, by name or by the output file's ending."""
    suffix = Path(arguments.output or "").suffix.lower()
    format: str = arguments.format or _FORMAT_OF_SUFFIX.get(suffix, suffix[1:])
    if format not in arguments.formats:
        formats = "|".join(arguments.formats)
        arguments.refuse(f"can't tell a format from the ending {suffix!r}: give --format {formats}")
    return format


def open_output(arguments: argparse.Namespace) -> AbstractContextManager[TextIO]:
    """Standard output, or a file that is replaced only when it is whole."""
    if arguments.output in (None, "-"):
        return nullcontext(sys.stdout if chosen_format(arguments) == "text" else document_output())
    return replacing(arguments.output, inputs=[arguments.game])


def open_parts(path: str, inputs: Iterable[str]) -> AbstractContextManager[Callable[[str], object]]:
    """A function that adds to a file. The parts are kept even if the command stops early."""

    def report(older: str | None) -> None:
        moved = f", and the older file is now {older}" if older else ""
        said = f"stopped early: {path} holds what was finished{moved}"
        print(f"hive-core: {printable(said)}", file=sys.stderr)

    return accumulating(path, inputs=inputs, on_stop=report)


def counted(count: int, noun: str) -> str:
    """Such as `1 game` or `2 games`."""
    return f"{count} {noun}{'' if count == 1 else 's'}"
