"""`render --watch`."""

import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from reportgen.cli.display import show
from reportgen.errors import ReportgenError, say

POLL_SECONDS = 0.3


def _state(places: list[Path | None]) -> dict[Path, int]:
    """When each file last changed. A build creates empty slot files, so those do not count."""
    state = {}
    for path in (file for place in places if place for file in (place, *place.rglob("*"))):
        with suppress(OSError):  # Editors replace a file while saving it.
            if path.is_file() and path.stat().st_size:
                state[path] = path.stat().st_mtime_ns
    return state


def rebuild_on_change(build: Callable[[], object], places: list[Path | None]) -> None:
    built = None
    while True:
        if (now := _state(places)) != built:
            built = now
            try:
                build()
            except ReportgenError as error:
                show(str(error), "red", error=True)
            show(say("Watching for changes. Ctrl-C stops.", "正在监视改动，按 Ctrl-C 结束。"))
        time.sleep(POLL_SECONDS)
