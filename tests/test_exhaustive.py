"""The proofs of `exhaustive.py` at small sizes, and that they can fail."""

import json
from collections import Counter
from itertools import product

import exhaustive
import pytest
from exhaustive import DisagreementError, parts_of

from hive_core import Board, Bug
from hive_core.reference import _hive, _legal, _movement


@pytest.fixture(scope="module")
def backends():
    with exhaustive.Backends() as running:
        yield running


def proved(backends, parts):
    return sum(map(backends.prove, parts), Counter())


def comparisons(counts):
    return {name: count for name, count in counts.items() if name.startswith("comparisons")}


def test_every_shape_of_up_to_five_cells(backends):
    counts = proved(backends, parts_of("shapes", cells=5))
    cells = 1 * 1 + 1 * 2 + 3 * 3 + 7 * 4 + 22 * 5
    assert (counts["shapes"], counts["positions"], counts["refused"]) == (34, 8 * cells, 0)
    assert "comparisons on portable" in counts
    assert set(comparisons(counts).values()) == {12 * 8 * cells}


def test_the_shapes_are_counted_as_in_the_oeis():
    assert [len(exhaustive.shapes(size)) for size in (7, 8)] == [333, 1448]
    assert sum(exhaustive.POLYHEXES[:10]) == 38_959


def test_the_orientations_are_those_of_one_position():
    images = {tuple(exhaustive.turned(cell, o) for cell in ((1, 0), (1, 1))) for o in range(12)}
    assert len(images) == 12
    stacks = {(0, 0): ["wQ"], (1, 0): ["bQ"], (1, 1): ["wA1"], (1, 2): ["bA1"]}
    boards = [
        Board.from_stacks({exhaustive.turned(c, o): s for c, s in stacks.items()}, turn="white")
        for o in range(12)
    ]
    assert len({board.key for board in boards}) == 12
    assert len({board.canonical_key() for board in boards}) == 1


# With the first three heights given, a part holds the patterns of the other three.
GATES = [
    ("heights", *centre, (2, 0, 2), 2) for centre in [("wB1", 0), ("wM", 1), ("wL", 0), ("wP", 0)]
]


def test_patterns_of_heights_round_a_gate(backends):
    counts = proved(backends, GATES)
    assert counts["patterns"] > 4 * 2 * 25
    assert counts["positions"] > 3 * counts["refused"]
    assert set(comparisons(counts).values()) == {12 * (counts["positions"] + counts["refused"])}


def test_each_pattern_that_the_pieces_allow_has_each_neighbour_stunned():
    """Beside a Pillbug, with the ring that leaves nothing pinned."""
    found = set()
    for cells, cases in exhaustive.height_families("wP", 0, (3, 3, 1), 3):
        for case in cases if len(cells) > 12 else ():
            stacks = dict(zip(cells, case.stacks, strict=True))
            around = [stacks.get(cell, ()) for cell in exhaustive.RING]
            stunned = [side for side, stack in enumerate(around) if case.last_moved in stack]
            assert case.moves is not None
            found.add((tuple(map(len, around)), *stunned))
    patterns = [(3, 3, 1, *rest) for rest in product(range(4), repeat=3)]
    allowed = [heights for heights in patterns if sum(max(h - 1, 0) for h in heights) <= 6]
    stunned = {(heights, side) for heights in allowed for side in range(6) if heights[side]}
    assert found == stunned | {(heights,) for heights in allowed}


def test_random_set_ups(backends):
    counts = proved(backends, parts_of("random", positions=1000))
    assert counts["positions"] == 1000
    assert min(counts[name] for name in ("refused", "with a hole", "over 14 cells wide")) > 50


def gates_only_on_the_ground(patch):
    patch.setattr(_hive, "is_gate", lambda *_: False)


def spiders_walk_as_ants(patch):
    patch.setitem(_movement.WALKS, Bug.SPIDER, _movement.ant)


def nothing_is_stunned(patch):
    def can_be_lifted(position, piece):
        is_top = position.hive[position.locations[piece]][-1] is piece
        return is_top and piece not in position.pinned

    patch.setattr(_legal, "can_be_lifted", can_be_lifted)


@pytest.mark.parametrize(
    ("break_reference", "part"),
    [
        (spiders_walk_as_ants, ("shapes", 3, 0)),
        (gates_only_on_the_ground, ("heights", "wL", 0, (2, 1, 2, 0, 0), 1)),
        (nothing_is_stunned, ("heights", "wP", 0, (1, 1, 0, 0, 0), 1)),
        (gates_only_on_the_ground, ("random", 0, 100)),
    ],
)
def test_a_broken_rule_is_caught(backends, monkeypatch, break_reference, part):
    break_reference(monkeypatch)
    with pytest.raises(DisagreementError, match=r"disagree on moves.*\nhive1:"):
        backends.prove(part)


def test_a_run_resumes_and_its_shares_add_up(tmp_path, capsys):
    ledger = tmp_path / "ledger"
    words = ["shapes", "--cells=4", f"--ledger={ledger}"]
    exhaustive.main([*words, "--share=2/2"])
    assert "no disagreement in 2 of 4 parts" in capsys.readouterr().out
    stale = json.dumps({"code": "other", "part": repr(("shapes", 1, 0)), "counts": {"shapes": 99}})
    ledger.write_text(f'{ledger.read_text()}\n{stale}\n{{"code": "cut sh')
    exhaustive.main(words)
    assert "4 of 4 parts\n" in (output := capsys.readouterr().out)
    assert " 12  shapes" in output
    assert ledger.read_text().count(exhaustive.fingerprint()) == 4
