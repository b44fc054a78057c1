"""The public API is what `public_api.txt` lists."""

import inspect

import public_api
import pytest
from public_api import differences


@pytest.fixture(scope="module")
def changes():
    return differences(public_api.promised(), public_api.lines())


def test_nothing_promised_is_removed_or_changed(changes):
    assert changes[0] == [], "users rely on these: bring them back"


def test_nothing_is_public_by_accident(changes):
    assert changes[1] == [], "make these private, or promise them: python tests/public_api.py"


@pytest.mark.parametrize(
    ("now", "broken", "new"),
    [
        (["f(a, *, b=1)", "g"], [], ["g"]),
        (["f(a, *, c=2, b=1)"], [], ["f(*, c=2)"]),
        (["f(a)"], ["f(*, b=1)"], []),
        (["f(a, *, b=2)"], ["f(*, b=1)"], ["f(*, b=2)"]),
        (["f(a, *, c, b=1)"], ["f(a)"], ["f(a, *, c)"]),
        (["f(z, *, b=1)"], ["f(a)"], ["f(z)"]),
        ([], ["f", "f(*, b=1)", "f(a)"], []),
    ],
)
def test_a_removal_is_told_from_an_addition(now, broken, new):
    assert differences(["f(a, *, b=1)"], now) == (broken, new)


def test_a_flag_may_widen_but_not_narrow():
    whole, any_number = ["go --n <int>", "go --n 1"], ["go --n <float>"]
    assert differences(whole, any_number)[0] == []
    assert differences(whole, [*any_number, "go --n 2"])[0] == ["go --n 1"]
    assert differences(any_number, whole)[0] == any_number


def test_everything_public_has_a_docstring_and_a_public_home():
    for name, value in public_api.public_objects():
        is_code = (
            callable(value) or isinstance(value, property) or inspect.isgetsetdescriptor(value)
        )
        if is_code and not name.endswith("_"):
            assert value.__doc__, name
        # A pickle names its class by module.
        if isinstance(value, type):
            assert f"{value.__module__}.{value.__name__}" == name
