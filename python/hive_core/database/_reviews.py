"""A review and its settings as JSON, for the table `reviews`."""

import json
from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from hive_core import Color, records, review


def settings_text(settings: Mapping[str, object]) -> str:
    """The same text for the same settings. One whose value is None is left out."""
    return json.dumps({k: v for k, v in settings.items() if v is not None}, sort_keys=True)


def dumps(reviewed: review.Review) -> str:
    """All of a review but its game. A move has `before` only if that isn't the last `after`."""
    moves = []
    for move, previous in zip(reviewed.moves, reviewed.evaluations, strict=False):
        fields = asdict(move)
        del fields["better"]
        if move.before == previous:
            del fields["before"]
        moves.append(fields)
    return json.dumps({"start": asdict(reviewed.start), "moves": moves}, separators=(",", ":"))


def loads(text: str, game: records.Game) -> review.Review:
    """The review that `dumps` was given."""
    document = json.loads(text)
    start = previous = _evaluation(document["start"])
    moves = []
    for fields in document["moves"]:
        before = _evaluation(fields["before"]) if "before" in fields else previous
        previous = _evaluation(fields["after"])
        fields |= {"color": Color(fields["color"]), "before": before, "after": previous}
        moves.append(review.ReviewedMove(**fields))
    return review.Review(game=game, start=start, moves=tuple(moves))


def _evaluation(fields: dict[str, Any]) -> review.Evaluation:
    fields |= {
        "winner": fields["winner"] and Color(fields["winner"]),
        "line": tuple(fields["line"]),
    }
    return review.Evaluation(**fields)
