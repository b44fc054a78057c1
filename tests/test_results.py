"""What every result is: immutable, comparable, picklable, and no tuple, so that it can grow."""

import copy
import dataclasses
import pickle
import pprint
import typing
from importlib import import_module

import pytest

from hive_core import (
    MCTS,
    Board,
    HiveError,
    PlayoutResult,
    SearchResult,
    match,
    playouts,
    review,
    search,
    selfplay,
    verify,
)

KINDS = [
    *("SearchResult", "PlayoutResult", "MCTSResult"),
    *("Result", "Game", "Timing", "Sprt", "Player"),
    *("Review", "ReviewedMove", "Evaluation"),
    *("Report", "Fault", "Summary", "Shard"),
]


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    board, folder = Board("Base;;;wS1;bS1 wS1-"), tmp_path_factory.mktemp("run")
    players = [lambda board: board.legal_moves()[0]] * 2
    played = match.play(*players, games=2, max_plies=6, sprt=match.Sprt(0, 10))
    reviewed = review.analyse(board, depth=1)
    fault = verify.Fault(kind="crash", rule="an engine answers", game="Base")
    counts = {"game_types": ("Base",), "cases": 1, "positions": 0, "coverage": {}}
    made = [
        search(board, depth=2),
        playouts(board, 3),
        MCTS(simulations=4).search(board),
        *(played, played.games[0], played.timings[0], played.sprt, match.Player("engine")),
        *(reviewed, reviewed.moves[0], reviewed.start),
        verify.Report(engine="e", faults=(fault,), tournament=True, repetition="never", **counts),
        fault,
        selfplay.run(folder, 1, simulations=2, max_plies=2, workers=1),
        *selfplay.load(folder),
    ]
    return {type(result).__name__: result for result in made}


@pytest.fixture(params=KINDS)
def result(request, results):
    return results[request.param]


def test_it_cannot_be_unpacked_or_indexed(result):
    with pytest.raises(TypeError):
        iter(result)
    with pytest.raises(TypeError):
        result[0]


def test_it_cannot_be_changed(result):
    name = next(iter(vars(result)))
    with pytest.raises(AttributeError):
        setattr(result, name, None)
    with pytest.raises(AttributeError):
        delattr(result, name)


def test_copies_are_equal_and_others_are_not(result):
    assert pickle.loads(pickle.dumps(result)) == copy.deepcopy(result) == result
    other = copy.copy(result)
    vars(other)[next(iter(vars(result)))] = None
    assert other != result != tuple(vars(result).values())


def test_it_works_as_a_dataclass(result):
    names = [field.name for field in dataclasses.fields(result)]
    assert names == list(dataclasses.asdict(result))
    assert set(names) <= vars(result).keys()
    assert dataclasses.replace(result) == result
    assert type(result).__name__ in pprint.pformat(result, width=1)


def test_a_search_result_can_be_replaced_in_part(results):
    found = results["SearchResult"]
    changed = dataclasses.replace(found, score=found.score + 1)
    assert dataclasses.asdict(changed) == vars(found) | {"score": found.score + 1}


def test_it_goes_by_its_public_name(result):
    kind = type(result)
    assert "._" not in kind.__module__
    assert kind.__name__ in import_module(kind.__module__).__all__
    assert repr(result).lstrip("<").startswith(kind.__name__)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda version, fields: (version + 1, fields), "format 2: .* from a later release"),
        (lambda version, fields: fields, "damaged: its state has the wrong shape"),
        (lambda version, fields: (version, 0), "damaged: its state has the wrong shape"),
    ],
)
def test_a_strange_pickle_is_refused(result, change, words):
    with pytest.raises(HiveError, match=words):
        object.__new__(type(result)).__setstate__(change(*result.__getstate__()))


def test_fields_are_typed_and_given_by_place_or_by_name():
    tally = PlayoutResult(1, 2, 3, plies=5, unfinished=4)
    assert (
        repr(tally) == "PlayoutResult(white_wins=1, black_wins=2, draws=3, unfinished=4, plies=5)"
    )
    assert typing.get_type_hints(SearchResult)["win_in"] == int | None
    for values, named in [((1,) * 4, {}), ((1,) * 6, {}), ((1,) * 5, {"draws": 1})]:
        with pytest.raises(TypeError, match="PlayoutResult takes white_wins, black_wins"):
            PlayoutResult(*values, **named)
