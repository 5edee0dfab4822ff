"""Users' regular expressions. Some, such as (a+)+$, would search one cell for years."""

import re
from functools import partial

from reportgen.errors import refusal
from reportgen.running.helper import run_within

# Ordinary patterns search several million characters a second.
CHARACTERS_PER_SECOND = 200_000
LEAST_SECONDS = 3


def compiled(pattern: str) -> re.Pattern[str]:
    """The pattern ready for searching; a faulty one is refused."""
    try:
        return re.compile(pattern)
    except (re.error, OverflowError, RecursionError) as error:
        raise refusal(
            f"The pattern “{pattern}” is wrong: {error}.", f"正则表达式“{pattern}”有误：{error}。"
        ) from error


def capturing(pattern: str) -> str:
    """The pattern with a group to extract: its own first, or else the whole match."""
    return pattern if compiled(pattern).groups else f"({pattern})"


def check_ends(pattern: str, texts: list[str]) -> None:
    """A search cannot be interrupted, so it is tried first in a process that can be ended."""
    seconds = LEAST_SECONDS + sum(map(len, texts)) / CHARACTERS_PER_SECOND
    try:
        run_within(seconds, partial(_search, compiled(pattern), texts))
    except TimeoutError as error:
        raise refusal(
            f"The pattern “{pattern}” was still searching after {seconds:.0f} seconds, and was "
            "stopped. A repeat inside a repeat, as in (a+)+, can take for ever: simplify it.",
            f"正则表达式“{pattern}”运行 {seconds:.0f} 秒仍未结束，已被中止。"
            "像 (a+)+ 这样嵌套的重复可能永远算不完，请简化。",
        ) from error


def _search(pattern: re.Pattern[str], texts: list[str]) -> None:
    for text in texts:
        pattern.findall(text)
