"""Waits that Ctrl-C can end. On Windows, a wait without a timeout does not notice it."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future, wait
from typing import TypeVar

T = TypeVar("T")
POLL_SECONDS = 0.2


def wait_for(future: Future[T]) -> Future[T]:
    while not future.done():
        wait([future], POLL_SECONDS)
    return future


class Pending(Future[T]):
    """A future that can be interrupted while it is waited for."""

    def result(self, timeout: float | None = None) -> T:
        if timeout is None:
            wait_for(self)
        return super().result(timeout)

    def exception(self, timeout: float | None = None) -> BaseException | None:
        if timeout is None:
            wait_for(self)
        return super().exception(timeout)


def in_background(step: Callable[[], T]) -> Pending[T]:
    """A daemon thread, so that Ctrl-C need not wait for a fit to finish."""
    future: Pending[T] = Pending()

    def run() -> None:
        try:
            future.set_result(step())
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return future


def together(steps: Sequence[Callable[[], T]]) -> list[T]:
    """Run steps that mostly wait for workers side by side, so that the queue never runs dry."""
    started = [in_background(step) for step in steps]
    return [future.result() for future in started]
