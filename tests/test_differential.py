"""The core against the reference. For a long run, see differential.py."""

import os
import platform
import re
import subprocess
import sys
from random import Random

import differential
import pytest
from differential import DisagreementError, Pair
from hypothesis import given, settings
from hypothesis import strategies as st

import hive_core
from hive_core import Board, Bug, Hex, Move, Piece
from hive_core._sampling.cases import CASES, in_one_of
from hive_core._sampling.shapes import hole_count
from hive_core._sampling.steering import GAME_TYPES, Pilot
from hive_core._sampling.styles import STYLES, View
from hive_core.reference import _hive, _movement, _placement, _position, _throw
from hive_core.reference._one_hive import pinned_pieces
from hive_core.verify._coverage import HARD_CASES, hard_cases

seeded = settings(max_examples=12, derandomize=True, deadline=None, database=None)
AT_A_POCKET = ["free Ant and a pocket", "free Ant beside a pocket"]
indices = st.integers(0, 1000)
steps = st.lists(
    st.one_of(
        st.tuples(st.just("push"), indices),
        st.tuples(st.just("steer"), st.sampled_from(list(STYLES)), st.integers(1, 12), indices),
        st.tuples(st.just("pop"), st.integers(1, 6)),
        st.tuples(st.just("try"), st.sampled_from(Piece), indices),
    ),
    min_size=4,
    max_size=12,
)


def follow(pair, steps):
    """Take the steps on both boards, and compare them after each ply."""
    core, moves = pair.core, pair.compare()
    for step in steps:
        match step:
            case "push", index if moves:
                pair.ask("push", moves[index % len(moves)])
            case "steer", style, plies, seed:
                pilot = Pilot(style, core.game_type, Random(seed))
                for _ in range(plies):
                    if moves:
                        pair.ask("push", pilot.choose(core, moves))
                        moves = pair.compare()
            case "pop", plies:
                for _ in range(plies):
                    pair.ask("pop")
            case "try", piece, index:
                around = (near for cell in core.stacks() for near in cell.neighbors())
                cells = sorted({Hex(0, 0), *around})
                pair.try_move(Move(piece, cells[index % len(cells)]))
        moves = pair.compare()
    pair.compare_thoroughly(moves)
    pair.ask("game_string")


@pytest.mark.parametrize("game_type", GAME_TYPES)
@seeded
@given(steps=steps, tournament=st.booleans(), repetition=st.booleans())
def test_push_and_pop_from_the_start(game_type, steps, tournament, repetition):
    follow(Pair(game_type, tournament=tournament, repetition=repetition), steps)


@settings(seeded, max_examples=50)
@given(case=st.sampled_from(CASES), steps=steps)
def test_push_and_pop_around_the_rule_cases(case, steps):
    follow(Pair(in_one_of(case, ["Base+MLP"]).game), steps)


@pytest.mark.parametrize("style", ["line", "lasso", "walk"])
def test_a_wide_or_wandering_game_is_taken_back_to_its_start(style):
    pair, pilot = Pair("Base+MLP", repetition=False), Pilot(style, "Base+MLP", Random(2))
    while pair.core.ply < pilot.style.plies and not pair.core.outcome:
        pair.ask("push", pilot.choose(pair.core, pair.core.legal_moves()))
    reached = set()
    while pair.core.ply:
        reached.update(hard_cases(pair.core))
        pair.ask("pop")
        pair.compare()
    assert reached & {"over 14 cells wide", "over 32 cells from the origin"}


def python(*arguments, backend):
    environment = {**os.environ, "HIVE_CORE_BACKEND": backend}
    command = [sys.executable, *arguments]
    return subprocess.run(command, env=environment, capture_output=True, text=True, timeout=300)


@pytest.mark.parametrize("backend", ["avx512", "avx2", "neon", "portable"])
def test_each_back_end_agrees_in_every_game_type_and_hard_case(backend):
    if "this machine runs" in python("-c", "import hive_core", backend=backend).stderr:
        assert backend not in ("portable", hive_core.backend())
        pytest.skip(f"this {platform.machine()} processor has no {backend}")
    done = python(differential.__file__, "--positions", "3500", "--seed", "0", backend=backend)
    assert done.returncode == 0, done.stderr
    assert f"no disagreement: {backend}," in done.stdout
    counts = {name: int(count) for count, name in re.findall(r"(?m)^ *(\d+)  (.+)", done.stdout)}
    assert [name for name in (*GAME_TYPES, *HARD_CASES, "pops") if not counts[name]] == []


def test_an_unknown_back_end_is_refused_on_import():
    last_line = python("-c", "import hive_core", backend="abacus").stderr.splitlines()[-1]
    assert re.fullmatch("ImportError: HIVE_CORE_BACKEND is 'abacus', but .*portable", last_line)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("an_ant_slides_anywhere_but_to_its_start", []),
        ("a_piece_of_a_ring_is_free", ["one-cell hole", *AT_A_POCKET, "free Ant in a ring"]),
        ("an_ant_cannot_enter_a_pocket", ["free Ant and a pocket"]),
        ("a_gate_keeps_an_ant_out_of_a_bay", ["free Ant and a gated bay", "free Ant and a pocket"]),
        ("two_stacks_stop_a_beetle_going_down", ["Beetle at a gate of stacks"]),
        ("stacks_as_high_as_a_beetles_start_are_no_gate", []),
        ("two_stacks_stop_a_ladybug_going_across", ["Ladybug near a gate of stacks"]),
        ("two_stacks_stop_a_throw_on_its_way_down", ["thrower at a gate of stacks"]),
        ("all_28_pieces_stand_in_a_line", ["over 14 cells wide", "28 in a line"]),
    ],
)
def test_hard_cases_are_counted_where_they_are_and_nowhere_else(name, expected):
    (case,) = (case for case in CASES if case.name == name)
    assert set(hard_cases(Board(case.game))) == set(expected)


def flooded_holes(cells):
    """The empty regions at the hive's shore, but for the one outside."""
    unseen, regions = {near for cell in cells for near in cell.neighbors()} - cells, 0
    while unseen:
        region, regions = [unseen.pop()], regions + 1
        for cell in region:
            region += unseen.intersection(cell.neighbors())
            unseen.difference_update(cell.neighbors())
    return regions - 1


def test_holes_are_counted_as_a_flood_finds_them():
    board, pilot, seen = Board(), Pilot("holes", "Base+MLP", Random(1)), set()
    while board.ply < pilot.style.plies and not board.outcome:
        view, moves = View(board, Hex(1, 0)), board.legal_moves()
        for move in moves[::5]:
            cells = set(view.after(move.piece, move.to).stacks())
            holes = flooded_holes(cells)
            assert hole_count(cells) == holes
            assert view.shape_after(move.piece, move.to) == (cells, holes)
            seen.add(holes)
        board.push(pilot.choose(board, moves))
    assert seen >= {0, 1, 2, 3}


def spider_of_two_steps(hive, start):
    return {end for cell in _hive.slides(hive, start) for end in _hive.slides(hive, cell)} - {start}


def no_pins_beside_a_hole(hive):
    return set() if hole_count(set(hive)) else pinned_pieces(hive)


BROKEN_RULES = {
    "Spider": lambda patch: patch.setitem(_movement.WALKS, Bug.SPIDER, spider_of_two_steps),
    "gates of stacks": lambda patch: patch.setattr(_hive, "is_gate", lambda *step: False),
    "pins": lambda patch: patch.setattr(_position, "pinned_pieces", no_pins_beside_a_hole),
    "Queen due": lambda patch: patch.setattr(_placement, "queen_is_due", lambda position: False),
    "Mosquito's throw": lambda patch: patch.setattr(_throw, "copied_bugs", lambda *cell: set()),
}


@pytest.mark.parametrize("rule", BROKEN_RULES)
def test_a_broken_rule_is_caught_with_a_game_that_shows_it(rule, monkeypatch):
    with monkeypatch.context() as patch:
        BROKEN_RULES[rule](patch)
        with pytest.raises(DisagreementError) as error:
            differential.run(3000, seed=0)
        game = str(error.value).splitlines()[1]
        assert Board(game).ply <= 30
        with pytest.raises(DisagreementError):
            Pair(game).compare()
    Pair(game).compare()
