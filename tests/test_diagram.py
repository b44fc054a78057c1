"""Reading diagrams: a diagram is read as the hive that it shows, or is refused."""

import re
import textwrap
from random import Random

import pytest
from random_set_ups import set_ups

from hive_core import Board, Hex, HiveError, NotationError

BOARDS = set_ups(150, seed=5)


def anchored(stacks):
    """The stacks with the first in reading order on (0, 0)."""
    r0, q0 = min((r, q) for q, r in stacks)
    return {(q - q0, r - r0): stack for (q, r), stack in stacks.items()}


def read(text):
    return Board.from_diagram(text, turn="white").stacks()


def typed(stacks, half_cell, align, *, dots):
    """The hive as a person might type it, with cells of another width."""
    around = {near for cell in stacks for near in Hex(*cell).neighbors()} if dots else ()
    cells = dict.fromkeys(around, ()) | stacks
    margin, rows, notes = min(2 * q + r for q, r in cells), {}, []
    for (q, r), stack in sorted(cells.items(), key=lambda item: item[0][::-1]):
        name = f"{stack[-1]}{'*' * (len(stack) > 1)}" if stack else "."
        start = (2 * q + r - margin) * half_cell
        rows[r] = rows.get(r, "").rstrip().ljust(start) + f"{name:{align}{2 * half_cell}}"
        notes += ["* " + " on ".join(stack[::-1])] if len(stack) > 1 else []
    return "\n".join([*rows.values(), *notes])


def test_a_printed_diagram_reads_back(board_class):
    for board in BOARDS[:50]:
        keywords = {"turn": board.turn, "game": board.game_type, "last_moved": board.stunned}
        found = board_class.from_diagram(str(board), **keywords)
        assert found == board_class.from_stacks(anchored(board.stacks()), **keywords)
    assert board_class.from_diagram(str(Board()), turn="white") == board_class()


@pytest.mark.parametrize(
    "change",
    [
        str,
        str.upper,
        str.lower,
        str.strip,
        lambda text: textwrap.indent(f"\n{text}\n", "     "),
        lambda text: textwrap.indent(text, "\t"),
        lambda text: text.replace("\n", "  \r\n\r\n"),
        lambda text: text.replace(".", " "),
        lambda text: text.replace(" ", "\N{NO-BREAK SPACE}"),
    ],
)
def test_case_margins_and_dots_make_no_difference(change):
    for board in BOARDS:
        assert read(change(str(board))) == anchored(board.stacks()), change(str(board))


@pytest.mark.parametrize("dots", [False, True])
@pytest.mark.parametrize("align", "<^>")
@pytest.mark.parametrize("half_cell", [2, 3, 4, 7])
def test_cells_may_have_any_width(half_cell, align, dots):
    for board in BOARDS[:60]:
        if half_cell > 2 or all(len(stack) == 1 for stack in board.stacks().values()):
            text = typed(board.stacks(), half_cell, align, dots=dots)
            assert read(text) == anchored(board.stacks()), text


def test_a_distorted_diagram_is_never_misread():
    random, refused = Random(6), 0

    def jitter(spaces):
        return " " * max(1, len(spaces[0]) + random.choice([-1, 0, 0, 0, 1]))

    for board in BOARDS:
        text = str(board)
        for distorted in (
            text.replace(" ", "  "),
            text.replace("  ", " "),
            text.replace("    ", "\t"),
            re.sub(" +", " ", text),
            re.sub(" +", "\t", text),
            re.sub("(?m)^ +", "", text),
            re.sub(" +", jitter, text),
        ):
            try:
                assert read(distorted) == anchored(board.stacks()), distorted
            except HiveError as error:
                assert "ambiguous" in str(error), distorted  # noqa: PT017
                refused += 1
    assert refused > 100


def test_a_stack_may_be_written_in_its_cell():
    assert read("wQ    bQ+wB1\n   bA1") == read("wQ  wB1*\n  bA1\n* wB1 on bQ")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "has no pieces"),
        (". .", "has no pieces"),
        ("wQ\nbQ", "ambiguous: bQ is straight below wQ"),
        ("wQ wA", "can't read 'wA' as a piece"),
        ("wQ wB1*", "doesn't say what is under wB1"),
        ("wQ wB1*\n* wB1 under bQ", "as a stack"),
        ("wQ\n* wB1 on bQ", "under wB1, which tops no cell"),
        ("wQ wB1*\n* wB1 on bQ\n* wB1 on bA1", "wB1's stack twice"),
        pytest.param(". " * 5000 + "wQ", "far larger than any hive", id="many dots"),
        pytest.param(" " * 2**21 + "wQ", "far larger than any hive", id="many spaces"),
    ],
)
def test_an_unreadable_diagram_is_refused(board_class, text, message):
    with pytest.raises(NotationError, match=message):
        board_class.from_diagram(text, turn="white")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("wQ  bQ  .   wA1", "nothing joins wQ, bQ to wA1"),
        ("wQ  bQ      wA1", "nothing joins wQ, bQ to wA1"),
        ("wQ  wB1*\n* wB1 on wQ", "wQ is on the board twice"),
        ("wQ  wA1*\n* wA1 on bQ", "wA1 can't be on top of bQ"),
    ],
)
def test_a_diagram_of_an_impossible_hive_is_refused(board_class, text, message):
    with pytest.raises(HiveError, match=message):
        board_class.from_diagram(text, turn="white")
