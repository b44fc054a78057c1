"""The systems that have wheels, and how a wheel is built for each from Linux on x86-64."""

import os
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from wheels.tools import CACHE, ROOT, builders, conda, run

# conda-forge has this version's standard library for each target with `has_std`.
RUST = "1.94.0"
OLDEST_PYTHON = "3.11"


class Target(NamedTuple):
    triple: str
    tag: str
    """The wheel's platform tag, which names the oldest system that it runs on."""
    has_std: bool = True
    """If not, Rust's standard library is compiled from its source."""


TARGETS = {
    "linux-x86_64": Target("x86_64-unknown-linux-gnu", "manylinux_2_17_x86_64"),
    "linux-aarch64": Target("aarch64-unknown-linux-gnu", "manylinux_2_17_aarch64"),
    "musl-x86_64": Target("x86_64-unknown-linux-musl", "musllinux_1_2_x86_64", has_std=False),
    "musl-aarch64": Target("aarch64-unknown-linux-musl", "musllinux_1_2_aarch64", has_std=False),
    "macos-x86_64": Target("x86_64-apple-darwin", "macosx_11_0_x86_64"),
    "macos-arm64": Target("aarch64-apple-darwin", "macosx_11_0_arm64"),
    "windows-x86_64": Target("x86_64-pc-windows-gnullvm", "win_amd64", has_std=False),
}


def target_of(wheel: Path) -> str:
    """The name of the target that a wheel's file name gives."""
    tags = wheel.stem.split("-")[-1].split(".")
    names = [name for name, target in TARGETS.items() if target.tag in tags]
    return names[0] if names else sys.exit(f"{wheel.name} has the tag of no target")


def python_of(wheel: Path) -> str:
    """The oldest Python that takes a wheel, such as `3.11`, or `3.14t` if it is free-threaded."""
    python, abi, _ = wheel.stem.split("-")[-3:]
    return f"3.{python.removeprefix('cp3')}{'t' * abi.endswith('t')}"


def build(name: str, python: str) -> Path:
    """Build a wheel for a version of Python, or for `abi3`. Zig links it, so no SDK is needed."""
    target = TARGETS[name]
    libraries = [f"rust-std-{each.triple}={RUST}" for each in TARGETS.values() if each.has_std]
    rust = conda("rust", f"rust={RUST}", f"rust-src={RUST}", *libraries, alone=True)
    tools = builders()
    variables = {
        "PATH": os.pathsep.join([str(tools), str(rust / "bin"), os.environ["PATH"]]),
        "CARGO_TARGET_DIR": str(ROOT / "target" / "wheels"),
    }
    options = ["--release", "--locked", "--zig", "--target", target.triple]
    options += ["--interpreter", f"python{python.replace('abi3', OLDEST_PYTHON)}"]
    options += ["--features", "abi3" if python == "abi3" else "python"]
    system, *version, _ = target.tag.replace("x86_64", "x86").split("_")
    if "linux" in system:
        options += ["--compatibility", "_".join([system, *version]), "--auditwheel", "check"]
    if system == "macosx":
        variables["MACOSX_DEPLOYMENT_TARGET"] = ".".join(version)
    if system == "win":
        options += ["--", "-C", f"linker={Path(__file__).with_name('windows-linker')}"]
    if not target.has_std:
        variables |= {"RUSTC_BOOTSTRAP": "1", "CARGO_UNSTABLE_BUILD_STD": "std,panic_unwind"}
    with TemporaryDirectory(dir=CACHE) as folder:
        run(tools / "maturin", "build", "--out", folder, *options, env=variables, cwd=ROOT)
        (wheel,) = Path(folder).glob("*.whl")
        return wheel.replace(CACHE / wheel.name)
