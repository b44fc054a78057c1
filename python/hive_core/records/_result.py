from collections.abc import Mapping
from typing import Literal

Result = Literal["WhiteWins", "BlackWins", "Draw"]
_STATES: dict[str, Result] = {"WhiteWins": "WhiteWins", "BlackWins": "BlackWins", "Draw": "Draw"}


def result_of(tags: Mapping[str, str]) -> Result | None:
    return _STATES.get(tags.get("Result", ""))
