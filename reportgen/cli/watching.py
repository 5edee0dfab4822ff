"""`render --watch`."""

import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from reportgen.cli.display import show
from reportgen.errors import ReportgenError, say

POLL_SECONDS = 0.3


def _paths(places: list[Path | None]) -> Iterator[Path]:
    for place in places:
        if place:
            yield place
            yield from place.rglob("*")


def _state(places: list[Path | None]) -> dict[Path, int]:
    """When each file last changed. A build creates empty slot files, so those do not count."""
    state = {}
    for path in _paths(places):
        with suppress(OSError):  # Editors replace a file while saving it.
            if path.is_file() and path.stat().st_size:
                state[path] = path.stat().st_mtime_ns
    return state


def rebuild_on_change(build: Callable[[], object], places: list[Path | None]) -> None:
    """Build at once, and again whenever a file in these places changes, until interrupted."""
    built = None
    while True:
        now = _state(places)
        if now != built:
            built = now
            try:
                build()
            except ReportgenError as error:
                show(str(error), "red", error=True)
            show(say("Watching for changes. Ctrl-C stops.", "正在监视改动，按 Ctrl-C 结束。"))
        time.sleep(POLL_SECONDS)
