"""The old home of `hive_core._text.narration`, until nothing imports it."""

from hive_core._text.narration import (
    SPELLINGS,
    Step,
    last_step,
    line_text,
    opening,
    status,
    step,
    title,
)

__all__ = ["SPELLINGS", "Step", "last_step", "line_text", "opening", "status", "step", "title"]
