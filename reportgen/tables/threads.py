"""Spreads the reading of a long table over threads: NumPy and pandas let go of the interpreter."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from reportgen.waiting import wait_for

Item = TypeVar("Item")
Result = TypeVar("Result")

MOST_THREADS = 4
# On shorter columns the threads would mostly wait for each other.
LEAST_ROWS = 50_000


def threaded(function: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    pool = ThreadPoolExecutor(min(os.cpu_count() or 1, MOST_THREADS))
    try:
        started = [pool.submit(function, item) for item in items]
        return [wait_for(future).result() for future in started]
    finally:
        pool.shutdown(cancel_futures=True)


def by_column(
    function: Callable[[str], Result], names: Iterable[str], n_rows: int
) -> dict[str, Result]:
    listed = list(names)
    results = threaded(function, listed) if n_rows >= LEAST_ROWS else map(function, listed)
    return dict(zip(listed, results, strict=True))
