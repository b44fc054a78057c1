"""A review and its settings as JSON, for the table `reviews`."""

import json
from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from hive_core import Color, HiveError, records, review


def settings_text(settings: Mapping[str, object]) -> str:
    """The same text for the same settings. One whose value is None is left out.

    An effort, or the lack of any limit, is written as its nodes, as a release may change them.
    """
    given: dict[str, Any] = {k: v for k, v in settings.items() if v is not None}
    if not given.keys() & {"time", "depth", "nodes"}:
        if (effort := given.pop("effort", "normal")) not in review.EFFORTS:
            raise HiveError(f"effort must be one of {', '.join(review.EFFORTS)}, not {effort!r}")
        given["nodes"] = review.EFFORTS[effort]
    return json.dumps(given, sort_keys=True)


def dumps(reviewed: review.Review) -> str:
    """All of a review but its game. A move has `before` only if that isn't the last `after`."""
    moves = []
    for move, previous in zip(reviewed.moves, reviewed.evaluations, strict=False):
        fields = asdict(move)
        del fields["better"]
        if move.before == previous:
            del fields["before"]
        moves.append(fields)
    document = {"start": asdict(reviewed.start), "moves": moves, "limit": reviewed.limit}
    return json.dumps(document, separators=(",", ":"))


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
    return review.Review(game=game, start=start, moves=tuple(moves), limit=document.get("limit"))


def _evaluation(fields: dict[str, Any]) -> review.Evaluation:
    fields |= {
        "winner": fields["winner"] and Color(fields["winner"]),
        "line": tuple(fields["line"]),
    }
    return review.Evaluation(**fields)
