"""Inputs of the kinds that the fuzzers in `fuzz/` found faults with."""

import io
import re

import pytest

from hive_core import RecordError
from hive_core.records import loads, read


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
@pytest.mark.parametrize("rest", ["\ud800\nBase;;;wB1\n", ""], ids=["surrogate", "half a letter"])
def test_the_games_before_damage_in_wide_text_are_read(encoding, rest):
    whole = 30 * "Base;;;wA1\nBase;;;wG1\n"
    data = f"{whole}Base;;;wS1{rest}".encode(encoding, "surrogatepass")
    errors = []
    games = loads(data if rest else data + b"w", on_error=errors.append)
    assert [game.moves[0].piece for game in games] == 30 * ["wA1", "wG1"]
    (error,) = errors
    assert re.match(f"its {encoding[:6].upper()}.* text is damaged", error.reason)


@pytest.mark.parametrize("size", range(1, 60, 7))
def test_json_in_a_comment_stays_there_wherever_a_block_ends(size):
    class Pipe(io.BytesIO):
        def read(self, _=-1):
            return super().read(size)

        read1 = read

    comment = 'engine\n{"depth": 3,\n"score": 12,\n"nodes": 5000\n}'
    text = f'[GameType "Base"]\n\n{{{comment}}}\n1. wA1\n2. bA1 wA1-\n'
    (game,) = read(Pipe(text.encode()))
    assert (len(game.moves), game.comments) == (2, {0: comment})


@pytest.mark.parametrize("ending", ["", "\n", "\n\n"])
def test_json_that_is_cut_short_is_refused_at_its_last_line(ending):
    with pytest.raises(RecordError, match="Expecting ':'") as refusal:
        loads('{\n"format": "hive-analysis",\n"nodes"' + ending)
    assert refusal.value.line == 3
