"""Timing in turns, so that a slow spell of the machine hits both sides of a ratio."""

from collections.abc import Callable
from statistics import median
from time import perf_counter

Timer = Callable[[], float]
"""Returns the seconds that one unit of its work takes."""

Row = tuple[str, str, str, str]
"""The work, its own figure, the median ratio to a baseline, and that ratio's range."""


def timer(work: Callable[[], int], at_least: float = 0.3) -> Timer:
    """`work` returns how many units it did. It repeats for so long, and the best time counts."""

    def seconds_each() -> float:
        times, end = [], perf_counter() + at_least
        while not times or perf_counter() < end:
            start = perf_counter()
            units = work()
            times.append((perf_counter() - start) / units)
        return min(times)

    return seconds_each


def in_turns(rounds: int, *timers: Timer) -> list[tuple[float, ...]]:
    """Each timer's results, one for each round."""
    return list(zip(*([each() for each in timers] for _ in range(rounds)), strict=True))


def speed_row(
    work: str, times: tuple[float, ...], baseline: str, their_times: tuple[float, ...], unit: str
) -> Row:
    ratios = [theirs / ours for ours, theirs in zip(times, their_times, strict=True)]
    low, middle, high = (f"{pick(ratios):.3g}" for pick in (min, median, max))
    figure = f"{median(times) * 1e9:,.0f} ns a {unit}"
    return work, figure, f"{middle}\N{MULTIPLICATION SIGN} {baseline}", f"{low} to {high}"
