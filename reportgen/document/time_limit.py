"""Stops a user's template that never ends.

Nothing inside a process can stop one endless step, so such templates run in a process of their own.
"""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from reportgen.document.library import Library
from reportgen.errors import refusal
from reportgen.running.helper import run_within

# The built-in templates take under a second per question.
SECONDS = 10


def own_folder(library: Library, *parts: str) -> Path | None:
    """The user's template folder, if it changes any of these parts, such as `styles` or `zh`."""
    folder = library.own
    if folder and any((folder / part).is_dir() for part in parts):
        return folder
    return None


def in_time[T](folder: Path | None, step: Callable[..., T], *arguments: Any, units: int = 1) -> T:
    """Without a folder of the user's, the step simply runs. `units` multiplies its time."""
    if folder is None:
        return step(*arguments)
    seconds = SECONDS * units
    try:
        return run_within(seconds, partial(step, *arguments))
    except TimeoutError as error:
        raise refusal(
            f"A template in {folder} was still running after {seconds} seconds, and was stopped. "
            "Look for a loop or a number that is far too large.",
            f"{folder} 中的某个模板运行 {seconds} 秒仍未结束，已被中止。请检查其中过大的循环或数字。",
        ) from error
