"""`selfplay.batches` beside `load`, by processor time, and its memory at ten times the shards.

    python benches/batches.py

The shards are copies of one from self-play. Each memory figure is the peak of a new process, which
needs Linux.
"""

import argparse
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Sized
from pathlib import Path

from hive_core import selfplay

SIZE = 1024
EPOCH = f"""
import pathlib, sys
from hive_core import selfplay
positions = sum(map(len, selfplay.batches(sys.argv[1], {SIZE}, seed=0)))
print(positions, pathlib.Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0])
"""


def rate(parts: Iterable[Sized]) -> float:
    start = time.process_time()
    return sum(map(len, parts)) / (time.process_time() - start)


def copies(shard: Path, folder: Path, count: int) -> Path:
    folder.mkdir()
    for number in range(count):
        shutil.copy(shard, folder / f"shard-{number:08}.npz")
    return folder


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--shards", type=int, default=16, help="in the smaller folder")
    parser.add_argument("--rounds", type=int, default=5)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        root = Path(name)
        selfplay.run(root / "played", 64, simulations=8, seed=0, workers=1)
        (shard,) = (root / "played").glob("*.npz")
        few, many = (copies(shard, root / str(k), k * arguments.shards) for k in (1, 10))
        rounds = [
            (rate(selfplay.load(few)), rate(selfplay.batches(few, SIZE, seed=seed)))
            for seed in range(arguments.rounds)
        ]
        loaded, batched = map(statistics.median, zip(*rounds, strict=True))
        ratios = sorted(ours / alone for alone, ours in rounds)
        print(f"positions a second of processor time: load {loaded:.0f}, batches {batched:.0f}")
        print(f"ratio {statistics.median(ratios):.2f} ({ratios[0]:.2f} to {ratios[-1]:.2f})")
        for folder in few, many:
            output = subprocess.check_output([sys.executable, "-c", EPOCH, folder])
            positions, kilobytes = map(int, output.split())
            print(f"{positions:9} positions: a peak of {kilobytes * 1024 / 1e6:.0f} MB")


if __name__ == "__main__":
    main()
