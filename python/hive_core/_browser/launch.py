"""Opens an address in the user's browser, without putting it on a command line.

Other users of the machine can read command lines, and the address holds the token. So the browser
is given a private file that redirects to it.
"""

import html
import os
import sys
import tempfile
import webbrowser
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import Event, Thread


@contextmanager
def browsing(address: str, visited: Event) -> Iterator[None]:
    """Start the browser. The file is removed once `visited` is set, or when the block ends."""
    try:
        path = _redirect_to(address)
    except (OSError, RuntimeError) as error:  # `Path.home` raises the second.
        print(f"Open the address yourself, as no browser can be started: {error}", file=sys.stderr)
        yield
        return

    def remove() -> None:
        with suppress(OSError):
            path.unlink()

    def launch() -> None:
        if not webbrowser.open(path.as_uri()):
            remove()

    def remove_after_visit() -> None:
        visited.wait()
        remove()

    try:
        # Some browsers don't return until they are closed.
        for work in (launch, remove_after_visit):
            Thread(target=work, daemon=True).start()
        yield
    finally:
        remove()


def _redirect_to(address: str) -> Path:
    # A browser in a snap, as on Ubuntu, can read neither /tmp nor the hidden folders of the home.
    descriptor, name = tempfile.mkstemp(".html", "hive-core-board-", Path.home())
    with os.fdopen(descriptor, "w", encoding="ascii") as file:
        target = html.escape(address)
        file.write(f'<!doctype html><meta http-equiv="refresh" content="0;url={target}">\n')
    return Path(name)
