"""Starting Ray on this machine alone, or joining the user's cluster, and running tasks."""

import logging
import os
import signal
import socket
import sys
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, contextmanager
from itertools import islice
from typing import Any, TypeVar
from unittest.mock import patch
from urllib.parse import urlsplit

from hive_core._errors import HiveError

try:
    import ray
    from ray.exceptions import RayError, RayTaskError
except ModuleNotFoundError as error:
    if error.name != "ray":
        raise
    raise ModuleNotFoundError(
        "running on Ray needs the package ray: run `pip install ray`, "
        "or `pip install '.[ray]'` in hive-core's source folder",
        name="ray",
    ) from None

_T = TypeVar("_T")

_LOOPBACK = {"localhost", "127.0.0.1", "::1"}
_CONNECT_SECONDS = 10
# `ray.init` replaces the handler of this signal, and `ray.shutdown` leaves it so.
if sys.platform == "win32":
    _END_SIGNAL = signal.SIGBREAK
else:
    _END_SIGNAL = signal.SIGTERM
# Enough to keep each core busy and to show an autoscaler the demand; few enough for flat memory.
_TASKS_PER_CPU = 2
# The releases in which the patches below are known to do their job. Another may have the same
# private names, and ask from elsewhere. The `ray` extra in pyproject.toml has the same bounds.
_CHECKED_RELEASES = ("2.61",)


def results(
    function: Callable[..., _T],
    shared: bytes,
    arguments: Iterable[tuple[object, ...]],
    most: int | None = None,
    options: Mapping[str, Any] | None = None,
) -> Generator[_T, None, None]:
    """Run `function(shared, *each)` as a task for each of `arguments`. Yields results as they come.

    At most `most` are pending at a time, and those are cancelled when the generator ends. Ray runs
    a task again if its worker dies. A task's own exception is raised as it is.
    """
    try:
        # Not by `.options()`, which can't set `max_calls`. Here Ray makes that 1 for a task with
        # a GPU, so that the worker ends and gives the GPU's memory back.
        task = ray.remote(**options)(function) if options else ray.remote(function)
    except (TypeError, ValueError) as error:
        raise HiveError(f"Ray refuses ray_options: {error}") from None
    stored = ray.put(shared)
    tasks = (task.remote(stored, *each) for each in arguments)
    pending: list[Any] = []
    try:
        while True:
            limit = most or _TASKS_PER_CPU * max(1, int(ray.cluster_resources().get("CPU", 0)))
            pending.extend(islice(tasks, max(0, limit - len(pending))))
            if not pending:
                return
            ready, pending = ray.wait(pending)
            yield ray.get(ready[0])
    except RayError as error:
        if isinstance(error, RayTaskError) and not isinstance(error.cause, RayError):
            raise error.cause from error
        raise HiveError(f"Ray gave up on a shard; resume the run to go on: {error}") from error
    finally:
        for unfinished in pending:
            ray.cancel(unfinished)


@contextmanager
def session(address: str | None, cpus: int) -> Iterator[None]:
    """A connection to `address`. Without one: the open connection, or else the cluster that
    `RAY_ADDRESS` names, or else a new local instance.
    """
    if ray.is_initialized():
        if address is not None:
            raise HiveError("this process is already connected to Ray: pass ray=True to use that")
        yield
        return
    # Ray would read the variable for these too, and start an unpatched instance if it said "local".
    if address in (None, "auto"):
        address = os.environ.get("RAY_ADDRESS") or address
    with ExitStack() as stack:
        stack.enter_context(patch.dict(os.environ, RAY_USAGE_STATS_ENABLED="0"))
        own_handler = signal.getsignal(_END_SIGNAL)
        stack.callback(_restore, own_handler)
        stack.callback(ray.shutdown)
        if address is None or address == "local":
            stack.enter_context(_on_loopback())
            _start(cpus)
        else:
            if address != "auto" and _reachable_host(address) in _LOOPBACK:
                stack.enter_context(_on_loopback())
            _join(address)
        # Ray's handler exits cleanly, so meanwhile it may stand in for the system's default.
        if own_handler != signal.SIG_DFL:
            _restore(own_handler)
        yield


def _restore(handler: Any) -> None:
    # Off the main thread, Ray can't have changed it. None stands for a handler outside Python.
    if handler is not None and signal.getsignal(_END_SIGNAL) != handler:
        signal.signal(_END_SIGNAL, handler)


def _start(cpus: int) -> None:
    if ".".join(ray.__version__.split(".")[:2]) not in _CHECKED_RELEASES:
        raise _refusal(f"that is checked for Ray {', '.join(_CHECKED_RELEASES)} only")
    # With the dashboard and usage statistics both off, Ray still starts the dashboard's process,
    # which asks the cloud providers' metadata addresses where it runs. No option prevents that,
    # and tasks don't need the process.
    with _patched("ray._private.node.Node.start_api_server", lambda *_, **__: None):
        ray.init(
            "local",
            num_cpus=cpus,
            resources={"TPU": 0},  # Ray would look up any that it found at such an address, too.
            include_dashboard=False,
            logging_level=logging.WARNING,
        )


def _join(address: str) -> None:
    try:
        ray.init(address, logging_level=logging.WARNING)
    except (ConnectionError, ImportError, RuntimeError, ValueError) as error:
        raise HiveError(f"can't join Ray at {address!r}: {error}") from error


@contextmanager
def _on_loopback() -> Iterator[None]:
    """Ray's one-machine mode, its default on macOS and Windows.

    Otherwise Ray swaps a loopback address for the one that has a route to a public DNS server, and
    listens there. It reads the variable only on import, which the user may have done already, and
    a later session may join a real cluster. So this process needs the constant patched as well.
    """
    with (
        patch.dict(os.environ, RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0"),
        _patched("ray._private.ray_constants.ENABLE_RAY_CLUSTER", False),
    ):
        yield


def _patched(name: str, value: object) -> AbstractContextManager[Any]:
    """Replace one of Ray's private names until the block ends, or refuse to go on."""
    stack = ExitStack()
    try:
        stack.enter_context(patch(name, value))
    except (AttributeError, ImportError):
        raise _refusal(f"it has no {name} to patch") from None
    return stack


def _refusal(cause: str) -> HiveError:
    return HiveError(
        f"won't use Ray {ray.__version__} on this machine alone, since it can't be kept from "
        f"asking outside addresses: {cause}. Install ray=={_CHECKED_RELEASES[-1]}.*, or call "
        "ray.init() yourself before you pass ray=True"
    )


def _reachable_host(address: str) -> str:
    """The host of an address that answers. Ray itself would retry a wrong one for minutes."""
    try:
        parts = urlsplit(address if "://" in address else f"//{address}")
        # Another scheme, such as local://, could have Ray start an instance.
        host, port = (parts.hostname, parts.port) if parts.scheme in ("", "ray") else (None, None)
    except ValueError:
        host = port = None
    if not host or not port:
        raise HiveError(f"Ray's address is HOST:PORT, ray://HOST:PORT or auto, not {address!r}")
    try:
        socket.create_connection((host, port), _CONNECT_SECONDS).close()
    except (OSError, UnicodeError) as error:
        raise HiveError(f"can't join Ray at {address!r}: {error}") from None
    return host
