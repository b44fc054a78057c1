"""How many cores this process may use, which in a container is often fewer than it sees."""

import math
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath


def usable_cores(root: Path = Path("/")) -> int:
    """The cores that it may run on, or its CPU quota rounded up, whichever is less.

    `root` is the folder that holds `proc` and `sys`.
    """
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    try:
        quota = min(map(_quota, _control_groups(root)), default=math.inf)
    except (OSError, ValueError):  # Only Linux has these files.
        quota = math.inf
    return max(1, math.ceil(min(cores or 1, quota)))


def _control_groups(root: Path) -> Iterator[Path]:
    """The folders of this process's CPU cgroups and their parents, whose quotas all apply."""
    groups = {}
    for line in (root / "proc/self/cgroup").read_text("utf-8", "replace").splitlines():
        _, controllers, group = line.split(":", 2)
        if not controllers or "cpu" in controllers.split(","):
            groups["cgroup" if controllers else "cgroup2"] = PurePosixPath(group)
    for line in (root / "proc/self/mountinfo").read_text("utf-8", "replace").splitlines():
        mount, _, system = (part.split() for part in line.partition(" - "))
        if system and (own := groups.get(system[0])):
            # A container's mount starts at its own group, and shows nothing above.
            top_group, folder = mount[3:5]
            inner = own.relative_to(top_group) if own.is_relative_to(top_group) else PurePosixPath()
            yield from (root / folder.lstrip("/") / part for part in (inner, *inner.parents))


def _quota(group: Path) -> float:
    """A group's quota in cores. For no quota, version 2 writes `max` and version 1 writes -1."""
    for names in (["cpu.max"], ["cpu.cfs_quota_us", "cpu.cfs_period_us"]):
        with suppress(OSError, ValueError):
            quota, period = map(int, " ".join((group / name).read_text() for name in names).split())
            if quota > 0 and period > 0:
                return quota / period
    return math.inf
