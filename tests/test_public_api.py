"""The public API is what `public_api.txt` lists."""

import inspect

import public_api


def test_no_public_name_comes_goes_or_changes_by_accident():
    advice = "if this is meant, run python tests/public_api.py, and put any break in CHANGELOG.md"
    assert set(public_api.lines()) == set(public_api.listed()), advice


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
