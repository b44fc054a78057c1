"""The table of ratios, made from the measurements that pytest-benchmark keeps."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from statistics import median
from typing import Any, NamedTuple

TIMES = "\N{MULTIPLICATION SIGN}"

Measurement = dict[str, Any]
"""An entry of `benchmarks` in pytest-benchmark's JSON."""


class Ratio(NamedTuple):
    """A row of the table. It compares a benchmark with another one of the same group."""

    work: str
    """What the row is called."""
    baseline: str
    """The name of the other benchmark."""
    called: str
    """What the row calls the other benchmark."""
    is_cost: bool = False
    """If so the ratio is one of times. Otherwise it is one of speeds."""


def cost(work: str, baseline: str, called: str) -> Ratio:
    return Ratio(work, baseline, called, is_cost=True)


def seconds_each(measurements: Iterable[Measurement]) -> dict[tuple[str, str], dict[int, float]]:
    """For each group and benchmark, the median seconds of one unit of its work in each round."""
    times: dict[tuple[str, str], dict[int, float]] = defaultdict(dict)
    for measurement in measurements:
        info, seconds = measurement["extra_info"], measurement["stats"]["median"]
        times[measurement["group"], info["name"]][info["round"]] = seconds / info["units"]
    return times


def rows(measurements: list[Measurement]) -> Iterator[tuple[str, ...]]:
    """A row for each ratio. Where the baseline wasn't run, the row has only its time."""
    times = seconds_each(measurements)
    infos = {(each["group"], each["extra_info"]["name"]): each for each in measurements}
    for (group, name), measurement in infos.items():
        info, ours = measurement["extra_info"], times[group, name]
        time = f"{_duration(median(ours.values()))} {info['unit']}"
        for ratio in (Ratio(*fields) for fields in info["ratios"]):
            theirs = times.get((group, ratio.baseline), {})
            yield ratio.work, time, *_compared(ratio, ours, theirs)


def _compared(ratio: Ratio, ours: dict[int, float], theirs: dict[int, float]) -> tuple[str, ...]:
    slow, fast = (ours, theirs) if ratio.is_cost else (theirs, ours)
    ratios = [slow[number] / fast[number] for number in ours.keys() & theirs.keys()]
    if not ratios:
        return f"No measurement of {ratio.called}", ""
    low, middle, high = (_figure(pick(ratios)) for pick in (min, median, max))
    comparison = f"{middle}{TIMES} {'the time of ' * ratio.is_cost}{ratio.called}"
    return comparison, f"{low} to {high}"


def _figure(value: float) -> str:
    return f"{value:.3g}" if value < 100 else f"{value:,.0f}"


def _duration(seconds: float) -> str:
    return f"{seconds * 1e9:,.0f} ns" if seconds < 1e-3 else f"{seconds * 1e3:,.0f} ms"


def markdown(heads: tuple[str, ...], body: Iterable[tuple[str, ...]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in (heads, ("---",) * len(heads), *body))


def ratio_table(measurements: list[Measurement]) -> str:
    return markdown(("Work", "Time", "Ratio", "Range"), rows(measurements))
