"""How hard a review searches: the named efforts, and the limit that a call's keywords mean."""

from collections.abc import Mapping
from types import MappingProxyType

from hive_core._errors import HiveError
from hive_core._players.limits import Limit

EFFORTS: Mapping[str, int] = MappingProxyType({"quick": 5_000, "normal": 20_000, "deep": 200_000})
"""The nodes of each position's first search, by the name of the effort."""


def limit_of(
    effort: str | None = None,
    time: float | None = None,
    depth: int | None = None,
    nodes: int | None = None,
) -> Limit:
    """The limit on each position's first search. With no argument, that of the normal effort."""
    if (limit := Limit(time, depth, nodes)).given():
        if effort is not None:
            raise HiveError("give an effort, or else a time, a depth or nodes, but not both")
        return limit.checked()
    if effort not in (None, *EFFORTS):
        raise HiveError(f"effort must be one of {', '.join(map(repr, EFFORTS))}, not {effort!r}")
    return Limit(nodes=EFFORTS[effort or "normal"])
