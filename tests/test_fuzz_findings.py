"""Inputs of the kinds that the fuzzers in `fuzz/` found faults with."""

import pytest

from hive_core.records import loads


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
@pytest.mark.parametrize("rest", ["\ud800\nBase;;;wB1\n", ""], ids=["surrogate", "half a letter"])
def test_the_games_before_damage_in_wide_text_are_read(encoding, rest):
    data = f"Base;;;wA1\nBase;;;wG1\nBase;;;wS1{rest}".encode(encoding, "surrogatepass")
    errors = []
    games = loads(data if rest else data + b"w", on_error=errors.append)
    assert [game.moves[0].piece for game in games] == ["wA1", "wG1"]
    (error,) = errors
    assert error.reason.startswith(f"its {encoding[:6].upper()} text is damaged")
